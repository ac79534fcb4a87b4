"""Naming one figure of a result (`--metric`), and holding it to a bound (`--require`)."""

import operator
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from mlcli.core.errors import DataError, RequirementError, UsageError, unknown
from mlcli.evaluate.classification import OF_POSITIVE, Classification
from mlcli.evaluate.evaluation import Evaluation
from mlcli.evaluate.regression import Regression

HELD_OUT_PARTS = ("test", "validation", "crossval")
_PARTS = ("train", *HELD_OUT_PARTS)
_ALIASES = {"error": "zero_one_loss", "mse": "squared_loss", "mae": "absolute_loss"}
_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}


@dataclass(frozen=True)
class Metric:
    """With no `part`, the most held-out one that there is."""

    part: str | None
    name: str

    @staticmethod
    def parse(text: str) -> "Metric":
        part, _, name = text.strip().lower().rpartition(".")
        if part and part not in _PARTS:
            raise unknown("part", part, _PARTS)
        known = dict.fromkeys([*Classification.figure_names, *Regression.figure_names, *_ALIASES])
        if name not in known:
            raise unknown("metric", name, known)
        return Metric(part or None, _ALIASES.get(name, name))

    @staticmethod
    def to_judge_by(text: str) -> str:
        """The figure that `--by` names."""
        metric = Metric.parse(text)
        if metric.part or metric.name == "rows":
            raise UsageError(f"--by takes a held-out figure of merit, such as kappa, not {text!r}")
        return metric.name

    def __str__(self) -> str:
        return f"{self.part}.{self.name}" if self.part else self.name

    def part_among(self, parts: Collection[str]) -> str:
        for part in [self.part] if self.part else HELD_OUT_PARTS:
            if part in parts:
                return part
        if self.part:
            raise UsageError(f"there is no {self}: this run has only {', '.join(parts)} figures")
        raise UsageError(
            f"{self} is a held-out figure, but no rows are held out; "
            f"add --split or --test, or ask for train.{self}"
        )

    def read(self, results: Mapping[str, Evaluation]) -> float:
        return results[self.part_among(results)].figure(self.name)

    def undefined(self, results: Mapping[str, Evaluation]) -> str:
        return f"{self} is undefined: {results[self.part_among(results)].why_undefined(self.name)}"

    def value(self, results: Mapping[str, Evaluation]) -> float:
        """The figure, which must mean something."""
        if (value := self.read(results)) != value:
            raise DataError(self.undefined(results))
        return value


@dataclass(frozen=True)
class Requirement:
    metric: Metric
    comparison: str
    bound: float

    @staticmethod
    def parse(text: str) -> "Requirement":
        signs = "|".join(_COMPARISONS)
        number = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
        match = re.fullmatch(rf"\s*([\w.]+)\s*({signs})\s*({number})(%?)\s*", text)
        if not match:
            raise UsageError(f"write the requirement {text!r} like 'accuracy>=0.9', in quotes")
        bound = float(match[3]) / (100 if match[4] else 1)
        metric = Metric.parse(match[1])
        if metric.name == "zero_one_loss" and match[2].startswith("<") and bound > 1:
            raise UsageError(f"{text!r} cannot fail, as the error is at most 1; write {match[3]}%")
        return Requirement(metric, match[2], bound)

    def failure(self, results: Mapping[str, Evaluation]) -> str | None:
        """Why the requirement is not met. An undefined figure meets none."""
        value = self.metric.read(results)
        if value != value:
            return self.metric.undefined(results)
        if _COMPARISONS[self.comparison](value, self.bound):
            return None
        result = results[self.metric.part_among(results)]
        positive = getattr(result, "positive", None) if self.metric.name in OF_POSITIVE else None
        figure = self.metric if positive is None else f"{self.metric} of {positive!r}"
        return f"{figure} is {value:.10g}, not {self.comparison} {self.bound:.10g}"


def failures(requirements: Sequence[Requirement], results: Mapping[str, Evaluation]) -> list[str]:
    return [failure for each in requirements if (failure := each.failure(results))]


def enforce(unmet: Sequence[str]) -> None:
    if unmet:
        raise RequirementError(f"requirement not met: {'; '.join(unmet)}")
