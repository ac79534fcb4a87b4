"""The rectangle learner of the family-car example, in any number of dimensions."""

from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.errors import listing, note, unknown
from mlcli.core.learner import Context, Learner
from mlcli.core.options import option
from mlcli.core.rounding import levelled
from mlcli.core.threads import parallel_map
from mlcli.learners.rectangle.box import Box, half_ranges, tightest, widest
from mlcli.learners.rectangle.left_out import deciding_rows
from mlcli.learners.rectangle.predictor import HYPOTHESES, Boxes, Concept
from mlcli.learners.rectangle.search import FaceSearch
from mlcli.learners.rectangle.version_space import nearest_negatives
from mlcli.learners.refits import with_refits


@dataclass(frozen=True)
class Rectangle(Learner):
    name = "rectangle"
    bias = "A class is an axis-aligned box: an interval in each attribute."
    parameters = "The faces of S, the tightest box, and of G, a widest one."
    predictor = Boxes
    tasks = ("classification",)

    hypothesis: str = option(
        "margin", "The box that decides: halfway between S and G, S, or G", choices=HYPOTHESES
    )
    doubt: str = option(
        "decide", "Whether to label doubtful rows or reject them", choices=("decide", "reject")
    )
    positive: str | None = option(
        None, "The one class to draw a box around; of two, by default the one that fits better"
    )

    def idle_options(self) -> dict[str, str]:
        exact = self.doubt == "reject" and self.positive is not None
        return (
            {"hypothesis": "doubt=reject refuses the rows that S and G disagree on"}
            if exact
            else {}
        )

    def check(self, data: Dataset) -> None:
        super().check(data)
        nominal = [each.name for each in data.feature_attributes if each.is_nominal]
        if nominal:
            raise data.error(
                f"rectangle cannot take nominal attributes ({listing(nominal)}); "
                "turn them into numbers with -f binarize or leave them out with --ignore"
            )
        self._positive_label(data)

    def _positive_label(self, data: Dataset) -> int | None:
        labels = data.class_attribute.values
        if self.positive is not None and self.positive not in labels:
            raise unknown("positive label", self.positive, labels)
        return None if self.positive is None else labels.index(self.positive)

    def fit(self, data: Dataset, context: Context) -> Boxes:
        data = levelled(data.labelled())
        sizes = data.class_weights()
        present = np.flatnonzero(sizes).tolist()
        positive = self._positive_label(data)
        one_sided = positive is not None or len(present) == 2
        labels = present if positive is None else [each for each in present if each == positive]
        points, target = data.features, data.target
        units = half_ranges(points)
        exact_doubt = one_sided and self.doubt == "reject"

        def learn(label: int) -> tuple[Concept | None, float]:
            is_positive, specific = target == label, cores[label]
            if specific is None:
                return None, sizes[label]
            negatives = points.compress(~is_positive & ~specific.contains(points), axis=1)
            general = widest(specific, negatives, units)
            keep_border = exact_doubt or len(points) == 2
            border = nearest_negatives(specific, negatives) if keep_border else None
            concept = Concept(label, specific, general, border, label not in noisy)
            wrong = concept.hypothesis(self.hypothesis).contains(points) != is_positive
            return concept, data.weights[wrong].sum()

        cores, noisy = _cores(data, labels, one_sided, context.seed)
        learnt = dict(zip(cores, parallel_map(learn, cores), strict=True))
        if one_sided and len(learnt) == 2:
            # Of two classes that fit equally well, the rarer is the more natural concept.
            positive = min(learnt, key=lambda label: (learnt[label][1], sizes[label]))
            learnt = {positive: learnt[positive]}
        elif one_sided and learnt:
            [positive] = learnt
        if noisy.intersection(learnt):
            note(
                "no box is consistent with the training rows, so rectangle lowered the error by a "
                "heuristic search, which may miss the best box"
            )
        errors = np.zeros(len(sizes))
        errors[list(learnt)] = [error for _, error in learnt.values()]
        others = np.where(np.arange(len(sizes)) == positive, -1, sizes)
        return Boxes(
            concepts=tuple(concept for concept, _ in learnt.values() if concept),
            one_sided=one_sided,
            otherwise=int(others.argmax()),
            hypothesis=self.hypothesis,
            reject=self.doubt == "reject",
            units=units,
            errors=errors,
        )

    def leave_one_out(self, data: Dataset, context: Context) -> Floats | None:
        """Refit only for the rows that consistent boxes rest on. A search may turn on any row."""
        is_whole = data.is_labelled().all() and not np.isnan(data.features).any()
        if self.doubt == "reject" or not is_whole or levelled(data) is not data:
            return None
        fitted = self.fit(data, context)
        wanted = 1 if fitted.one_sided else np.count_nonzero(data.class_weights())
        if sum(concept.consistent for concept in fitted.concepts) < wanted or fitted.errors.any():
            return None
        return with_refits(fitted.predict(data), deciding_rows(data), self, data, context)


def _cores(
    data: Dataset, labels: list[int], one_sided: bool, seed: int
) -> tuple[dict[int, Box | None], set[int]]:
    """S for each label still in question, and the labels for which it had to be searched for."""
    points, target = data.features, data.target

    def consistent_box(label: int) -> Box | None:
        box = tightest(points.compress(target == label, axis=1))
        return None if (box.contains(points) & (target != label)).any() else box

    cores = dict(zip(labels, parallel_map(consistent_box, labels), strict=True))
    noisy = [label for label in labels if cores[label] is None]
    if not noisy or (one_sided and len(noisy) < len(labels)):
        return {label: box for label, box in cores.items() if box}, set()
    search = FaceSearch(points, data.weights, len(noisy), seed)
    found = parallel_map(lambda label: search.best_box(target == label), noisy)
    return cores | dict(zip(noisy, found, strict=True)), set(noisy)
