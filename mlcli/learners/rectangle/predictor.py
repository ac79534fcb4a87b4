"""The boxes that the rectangle learner found, and how they label a row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.digits import Numbers
from mlcli.core.errors import listing, require
from mlcli.core.learner import Predictor, Schema
from mlcli.core.threads import blocks, parallel_map
from mlcli.learners.rectangle.box import Box, halfway
from mlcli.learners.rectangle.box_kernel import nearest_boxes
from mlcli.learners.rectangle.version_space import ROWS_PER_TASK, Border, maximal_rectangles

HYPOTHESES = ("margin", "specific", "general")
REJECTED = -1


@dataclass(frozen=True, eq=False)
class Concept:
    """One class against the rest.

    If it is not `consistent`, the boxes agree with the rows that the search did not give up on.
    `border` holds `nearest_negatives`, kept in the plane and where doubt is rejected exactly.
    """

    label: int
    specific: Box
    general: Box
    border: Floats | None
    consistent: bool

    @property
    def margin(self) -> Box:
        return halfway(self.specific, self.general)

    def hypothesis(self, name: str) -> Box:
        return self.margin if name == "margin" else getattr(self, name)

    def all_general(self) -> list[Box] | None:
        """The whole of G: None in over two dimensions, or if it is too large to list."""
        if len(self.specific.low) < 2:
            return [self.general]
        if len(self.specific.low) > 2 or self.border is None:
            return None
        return maximal_rectangles(self.specific, self.border)

    def verdicts(self, points: Floats) -> Ints:
        """1 if every consistent box holds the point, 0 if none does, and otherwise `REJECTED`."""
        verdicts = np.ones(points.shape[1], np.int32)
        outside = ~self.specific.contains(points)
        verdicts[outside] = np.where(self._border.takes_in(points[:, outside]), 0, REJECTED)
        return verdicts

    @cached_property
    def _border(self) -> Border:
        assert self.border is not None
        return Border(self.specific, self.border)


@dataclass(frozen=True, eq=False)
class Boxes(Predictor):
    """A box for each class, or `one_sided`: one box, with the label `otherwise` outside it.

    A class has no box if every box found errs more than none; with no box at all, every row gets
    `otherwise`. `errors` has each label's wrong answers on the training rows, by weight.
    """

    concepts: tuple[Concept, ...]
    one_sided: bool
    otherwise: int
    hypothesis: str
    reject: bool
    units: Floats
    errors: Floats

    def predict(self, data: Dataset) -> Floats:
        labels = self.labels(data.features)
        answered = np.flatnonzero(labels != REJECTED)
        probabilities = np.zeros((len(data), len(self.errors)))
        probabilities[answered, labels[answered]] = 1
        return probabilities

    def labels(self, points: Floats) -> Ints:
        """The label of each column of `points`, or `REJECTED`."""
        if not self.concepts:
            answer = REJECTED if self.reject and not self.one_sided else self.otherwise
            return np.full(points.shape[1], answer, np.int32)
        if self.one_sided:
            concept = self.concepts[0]
            inside = concept.verdicts(points) if self.reject else self._boxes[0].contains(points)
            labels = np.array([self.otherwise, concept.label, REJECTED], np.int32)
            return labels[inside.astype(np.intp)]
        chosen = np.empty(points.shape[1], np.int32)

        def choose(block: slice) -> None:
            chosen[block] = self._choose(np.ascontiguousarray(points[:, block]))

        parallel_map(choose, blocks(len(chosen), ROWS_PER_TASK))
        return np.array([*(each.label for each in self.concepts), REJECTED], np.int32)[chosen]

    @cached_property
    def _boxes(self) -> list[Box]:
        return [concept.hypothesis(self.hypothesis).closed() for concept in self.concepts]

    def _choose(self, points: Floats) -> Ints:
        claims = np.array([box.contains(points) for box in self._boxes])
        doubtful = claims.sum(axis=0) != 1
        chosen = np.where(doubtful, REJECTED, claims.argmax(axis=0)).astype(np.int32)
        if not self.reject:
            # Halved, like the units, so that no difference overflows.
            hypotheses = np.array([[box.low, box.high] for box in self._boxes]) / 2
            cores = np.array([[c.specific.low, c.specific.high] for c in self.concepts]) / 2
            bounded = np.isfinite(cores).all(axis=1, keepdims=True)
            middles = cores.sum(axis=1, keepdims=True, where=bounded) / 2
            centres = np.where(bounded, middles, cores)
            rows = np.ascontiguousarray(points[:, doubtful].T) / 2
            nearest = np.empty(len(rows), np.int32)
            nearest_boxes(rows, hypotheses, cores, centres, self.units, nearest)
            chosen[doubtful] = nearest
        return chosen

    def check(self, schema: Schema) -> None:
        shape, labels = (len(schema) - 1,), len(schema[-1].values)
        require(all(each.is_number for each in schema[:-1]), "boxes need numeric attributes")
        require(self.hypothesis in HYPOTHESES, "the kind of hypothesis is unknown")
        require(self.units.shape == shape and (self.units > 0).all(), "the units are damaged")
        require(
            self.errors.shape == (labels,)
            and 0 <= self.otherwise < labels
            and all(0 <= concept.label < labels for concept in self.concepts)
            and len(self.concepts) <= (1 if self.one_sided else labels),
            "the boxes do not fit the class",
        )
        for concept in self.concepts:
            inner, outer, border = concept.specific, concept.general, concept.border
            require(
                inner.low.shape == inner.high.shape == outer.low.shape == outer.high.shape == shape
                and ((inner.low <= inner.high) & (inner.low < np.inf)).all()
                and ((inner.faces <= outer.faces) & (inner.faces > -np.inf)).all(),
                "a box is damaged",
            )
            if border is None:
                require(not (self.one_sided and self.reject), "the negative examples are missing")
            else:
                require(border.shape[:-1] == shape, "the negative examples are damaged")

    def describe(self, schema: Schema) -> Iterator[str]:
        target = schema[-1]
        sides = _sides([c.hypothesis(name) for c in self.concepts for name in HYPOTHESES], schema)
        for concept in self.concepts:
            yield f"{target.name} = {target.values[concept.label]}"
            yield from (f"  {line}" for line in self._concept_lines(concept, schema, sides))
        boxed = {concept.label for concept in self.concepts}
        for label in np.flatnonzero(self.errors):
            if label not in boxed:
                yield f"{target.name} = {target.values[label]}: no box errs less than an empty one"
        yield self._rule(target)
        yield f"Total empirical error (wrong answers over rows and boxes): {self.errors.sum():.10g}"

    def _concept_lines(
        self, concept: Concept, schema: Schema, sides: list[Numbers]
    ) -> Iterator[str]:
        if not concept.consistent:
            yield (
                "No box is consistent; a heuristic search over the faces left "
                f"{self.errors[concept.label]:.10g} wrong. S and G fit the other rows."
            )
        yield f"S (most specific): {box_text(concept.specific, schema, sides)}"
        yield f"largest margin:    {box_text(concept.margin, schema, sides)}"
        general = concept.all_general()
        if general is None:
            yield f"G (one member):    {box_text(concept.general, schema, sides)}"
            return
        # The member that decides, and that the margin is measured to, comes first.
        general.sort(key=lambda box: (box.faces != concept.general.faces).any())
        for place, box in enumerate(general):
            title = f"G ({place + 1} of {len(general)}):" if general[1:] else "G (most general):"
            yield f"{title:<18} {box_text(box, schema, sides)}"

    def _rule(self, target: Attribute) -> str:
        otherwise = f"{target.name} = {target.values[self.otherwise]}"
        box = {"margin": "the margin box", "specific": "S", "general": "the first G"}[
            self.hypothesis
        ]
        if not self.one_sided and (self.concepts or self.reject):
            doubt = "is rejected" if self.reject else "goes to the nearest"
            return f"Each class claims the rows in {box}; a row with none or several {doubt}."
        if not self.concepts:
            return f"Every row gets {otherwise}."
        if self.reject:
            return f"A row outside every member of G gets {otherwise}; from S to G it is rejected."
        return f"A row outside {box} gets {otherwise}."

    def summary(self, schema: Schema) -> str:
        boxes = "1 box" if len(self.concepts) == 1 else f"{len(self.concepts)} boxes"
        return f"{boxes}, total empirical error {self.errors.sum():.10g}"

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        points, names = data.features, schema[-1].values
        if self.one_sided and self.reject and self.concepts:
            reasons = [
                "a box around S and this row would take in a negative example",
                "inside S",
                "between S and G: some consistent boxes hold it and some do not",
            ]
            return [reasons[verdict] for verdict in self.concepts[0].verdicts(points)]
        claims = np.array([box.contains(points) for box in self._boxes], bool)
        doubt = "; rejected" if self.reject else "; the nearest decides" * bool(self.concepts)
        lines = []
        for claimed in claims.reshape(len(self.concepts), len(data)).T:
            owners = [names[self.concepts[k].label] for k in np.flatnonzero(claimed)]
            place = f"inside the box of {listing(owners)}" if owners else "inside no box"
            lines.append(place if self.one_sided or len(owners) == 1 else place + doubt)
        return lines

    @property
    def size(self) -> int:
        return 2 * len(self.units) * len(self.concepts)

    def work_per_row(self) -> int:
        return self.size + sum(2 * c.border.size for c in self.concepts if c.border is not None)


def _sides(boxes: Sequence[Box], schema: Schema) -> list[Numbers]:
    """Where the boxes end in each attribute."""
    ends = np.array([end for box in boxes for end in (box.low, box.high)])
    return [Numbers(attribute, own) for attribute, own in zip(schema, ends.T, strict=False)]


def box_text(box: Box, schema: Schema, sides: Sequence[Numbers] = ()) -> str:
    """Such as `1 <= price <= 2 and power > 3`. `sides` are those of all the boxes on show."""
    less, more = ("<", ">") if box.open else ("<=", ">=")
    terms = []
    for j, side in enumerate(sides or _sides([box], schema)):
        name, low, high = schema[j].name, float(box.low[j]), float(box.high[j])
        if low == high:
            terms.append(f"{name} = {side.cell(low)}")
        elif high < np.inf:
            start = f"{side.cell(low)} {less} " if low > -np.inf else ""
            terms.append(f"{start}{name} {less} {side.cell(high)}")
        elif low > -np.inf:
            terms.append(f"{name} {more} {side.cell(low)}")
    return " and ".join(terms) or "everywhere"
