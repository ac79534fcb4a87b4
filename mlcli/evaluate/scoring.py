"""Scoring predictions, and a model on a data set."""

from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError
from mlcli.core.predictions import Predictions
from mlcli.evaluate.classification import Classification
from mlcli.evaluate.evaluation import Evaluation
from mlcli.evaluate.regression import Regression
from mlcli.model.decision import Costs
from mlcli.model.model import Model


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


def evaluate(model: Model, data: Dataset) -> Evaluation:
    evaluation = score(model.predictions(data), model.preparation.decision.costs)
    return require_labelled(evaluation, data.source)
