"""Scoring predictions, and a model on a data set."""

from dataclasses import replace

import numpy as np

from mlcli.core.arrays import row_numbers
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, listing
from mlcli.core.predictions import Predictions
from mlcli.evaluate.classification import Classification
from mlcli.evaluate.evaluation import Evaluation
from mlcli.evaluate.regression import Regression
from mlcli.model.decision import Costs
from mlcli.model.model import Model
from mlcli.model.positive import choose_positive

_FEWEST_ROWS = 5


def score(predictions: Predictions, costs: Costs | None = None) -> Evaluation:
    return (Regression if predictions.target.is_number else Classification)(predictions, costs)


def require_labelled(evaluation: Evaluation, source: str | None) -> Evaluation:
    if not evaluation.rows:
        name = evaluation.predictions.target.name
        raise DataError(
            f"the class {name!r} is absent, or unknown in every row, so there is nothing to score; "
            "`predict` labels new rows",
            source,
        )
    return evaluation


def require_known_label(data: Dataset, trained: Attribute) -> None:
    """With none of training's labels in aligned `data`, no answer could be right."""
    labels = data.target[~np.isnan(data.target)]
    if trained.is_nominal and len(labels) and labels.min() >= len(trained.values):
        given = data.class_attribute.values[len(trained.values) :]
        raise data.error(
            f"no value of {trained.name!r} here is known to the model: it answers "
            f"{listing(map(repr, trained.values), 4)}, not {listing(map(repr, given), 4)}"
        )


def require_repeated_label(data: Dataset) -> None:
    """Before rows are held out: where each has a label of its own, no answer could be right."""
    labels = data.target[~np.isnan(data.target)]
    if data.task == "regression" or not _FEWEST_ROWS <= len(labels) <= len(
        data.class_attribute.values
    ):
        return
    if np.bincount(labels.astype(np.intp)).max() == 1:
        raise data.error(
            f"every row has a value of {data.class_attribute.name!r} of its own, so no "
            "held-out row could be answered right; name the class with -c"
        )


def evaluate(model: Model, data: Dataset) -> Evaluation:
    data = model.preparation.aligned(data)
    require_known_label(data, model.target)
    predictions = model.predictions(data)
    # A model of format 1 names no positive class.
    if predictions.positive is None and len(model.labels) == 2:
        known = data.take(row_numbers(data.target < 2))
        predictions = replace(predictions, positive=choose_positive(known))
    return require_labelled(score(predictions, model.preparation.decision.costs), data.source)
