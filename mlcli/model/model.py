"""A fitted recipe: it takes data as the user has it and gives answers."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mlcli.core.align import align
from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute, Value
from mlcli.core.dataset import Dataset, Task
from mlcli.core.errors import UsageError
from mlcli.core.learner import Learner, Predictor, Schema
from mlcli.core.limits import check_cells
from mlcli.core.predictions import Predictions
from mlcli.core.reading import Reading
from mlcli.core.threads import using_jobs
from mlcli.learners.pipeline import Chain, Fitted
from mlcli.model.decision import Decision
from mlcli.model.origin import Origin

if TYPE_CHECKING:
    from mlcli.io.options import ReadOptions

Rows = Any
"""A `Dataset`, a path, a pandas or Arrow table or, for a model, an array of the attributes."""


@dataclass(frozen=True)
class Preparation(Chain):
    """The steps around the predictor: align and filter before it, decide after it."""

    attributes: tuple[Attribute, ...]
    class_index: int
    decision: Decision
    baseline: float
    reading: Reading

    def aligned(self, data: Dataset) -> Dataset:
        return align(data, self.attributes, self.class_index)

    def filtered(self, data: Dataset) -> Dataset:
        labels = len(self.attributes[self.class_index].values)
        check_cells(len(data), labels, "a probability per row and label", data.source)
        return super().filtered(data)

    def apply(self, data: Dataset) -> Dataset:
        return self.filtered(self.aligned(data))

    def answer(self, data: Dataset, output: Floats) -> Predictions:
        """Turn what a predictor returned for unfiltered `data` into predictions."""
        target, output = data.class_attribute, self.restored(output)
        probabilities = None if target.is_number else output
        predicted = output if target.is_number else self.decision.choose(output, target)
        baseline = np.broadcast_to(self.baseline, len(data))
        positive = self.decision.positive_number(target)
        return Predictions(
            target, data.target, predicted, data.weights, baseline, probabilities, positive
        )


@dataclass(frozen=True, repr=False)
class Model:
    learner: Learner
    predictor: Predictor
    preparation: Preparation
    origin: Origin

    def __repr__(self) -> str:
        return f"<Model {self.spec()} for {self.target.name!r}: {self.summary()}>"

    def __str__(self) -> str:
        return "\n".join(self.describe())

    def __reduce__(self) -> tuple[Any, ...]:
        from mlcli.model.file import reduce_model

        return reduce_model(self)

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        """The columns of the training data, the class among them."""
        return self.preparation.attributes

    @property
    def reading(self) -> Reading:
        return self.preparation.reading

    @property
    def target(self) -> Attribute:
        return self.attributes[self.preparation.class_index]

    @property
    def labels(self) -> tuple[str, ...]:
        return self.target.values

    @property
    def task(self) -> Task:
        return "regression" if self.target.is_number else "classification"

    @property
    def fitted(self) -> Fitted:
        return Fitted(self.preparation, self.learner, self.predictor)

    @cached_property
    def schema(self) -> Schema:
        """The columns as the predictor sees them, after the filters."""
        return self.preparation.filtered(self.blank_rows(0)).attributes

    def blank_rows(self, count: int) -> Dataset:
        """Rows in the model's columns, with every cell missing."""
        cells = np.full((len(self.attributes), count), np.nan)
        return Dataset(self.attributes, cells, class_index=self.preparation.class_index)

    def spec(self) -> str:
        return self.fitted.pipeline.spec()

    @property
    def shown(self) -> Predictor:
        """The predictor, stated for the positive class."""
        return self.predictor.stated_for(self.preparation.decision.positive_number(self.target))

    def summary(self) -> str:
        return self.predictor.summary(self.schema) + self.preparation.units(self.target)

    def describe(self) -> Iterator[str]:
        yield from self.preparation.remarks()
        yield from self.shown.describe(self.schema)

    def read(self, data: Rows, options: "ReadOptions | None" = None) -> Dataset:
        """Rows in any form, read as the training data was."""
        if isinstance(data, Dataset):
            return data
        if isinstance(data, np.ndarray | list | tuple) or hasattr(data, "toarray"):
            from mlcli.io.tables import from_arrays

            names = [each.name for each in self.attributes if each.name != self.target.name]
            if isinstance(data, np.ndarray) and data.shape[1:] == (len(names),):
                # With a blank class in place, matching the columns to the model's copies nothing.
                blank, names = np.full(len(data), np.nan), [*names, self.target.name]
                return from_arrays(data, blank, names, like=self.attributes)
            return from_arrays(data, names=names, like=self.attributes)
        from mlcli.io.later import read_later

        return read_later(data, self, options)

    def predictions(self, data: Rows) -> Predictions:
        with using_jobs(None):
            aligned = self.preparation.aligned(self.read(data))
            output = self.predictor.predict(self.preparation.filtered(aligned))
            return self.preparation.answer(aligned, output)

    def predict(self, data: Rows) -> list[Value]:
        """A label or a number for each row; None where the model rejects the row."""
        predicted = self.predictions(data).predicted
        if self.target.type == "numeric":
            return list(predicted.tolist())
        if self.target.type == "date":
            return [self.target.value(cell) for cell in predicted.tolist()]
        answers = np.array([*self.labels, None], dtype=object)
        return list(answers[np.nan_to_num(predicted, nan=-1).astype(np.intp)].tolist())

    def probabilities(self, data: Rows) -> Floats:
        """A row of probabilities for each row, in the order of `labels`."""
        probabilities = self.predictions(data).probabilities
        if probabilities is None:
            raise UsageError(f"{self.target.name!r} is numeric, so there are no probabilities")
        return probabilities

    def explain(self, data: Rows) -> list[str]:
        rows, decision = self.preparation.apply(self.read(data)), self.preparation.decision
        endings = [self.preparation.units(self.target)] * len(rows)
        if decision.costs or decision.reject_below or decision.threshold is not None:
            output = self.preparation.restored(self.predictor.predict(rows))
            endings = decision.overrulings(output, self.target)
        reasons = self.shown.explain(rows, self.schema)
        return [reason + ending for reason, ending in zip(reasons, endings, strict=True)]

    def deciding(self, decision: Decision) -> "Model":
        """The same model, with those parts of `decision` that are set in place of its own."""
        own = self.preparation.decision
        merged = own.overridden_by(decision)
        merged.check(self.target)
        keeps_threshold = decision.threshold is None and merged.threshold is not None
        if keeps_threshold and merged.positive_number(self.target) != own.positive_number(
            self.target
        ):
            raise UsageError(
                f"the model's threshold is about {own.positive!r}, "
                "so another --positive needs a --threshold of its own"
            )
        return replace(self, preparation=replace(self.preparation, decision=merged))

    def save(self, path: str | os.PathLike[str]) -> None:
        from mlcli.model.file import save

        save(self, path)
