"""A model seen along one or two attributes, with the others held at typical values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from mlcli.core.align import align, stack
from mlcli.core.arrays import Bools, Floats, row_numbers
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.threads import blocks
from mlcli.learners.rectangle.predictor import Boxes
from mlcli.model.model import Model
from mlcli.report.pictures.axes import axis_columns
from mlcli.report.pictures.sampling import MOST_POINTS, sample, sample_remark
from mlcli.report.pictures.scale import Scale
from mlcli.report.pictures.text import short

_CELLS_AT_ONCE = 4_000_000
_STEPS_TO_SPEND = 2_000_000_000


class View:
    """`columns` are the attributes drawn: those `named`, or all of a model that fits in a plane."""

    def __init__(self, model: Model, parts: Mapping[str, Dataset], named: Sequence[str]) -> None:
        self.spec = model.spec()
        datasets = [model.preparation.aligned(part) for part in parts.values()]
        self.after_filters = _needs_filtered_columns(model, named)
        if self.after_filters:
            datasets = list(map(model.preparation.filtered, datasets))
            columns = {"attributes": tuple(model.schema), "class_index": len(model.schema) - 1}
            bare = replace(model.preparation, filters=(), transforms=(), **columns)  # type: ignore[arg-type]
            model = replace(model, preparation=bare)
        self.model, self.train = model, datasets[0].labelled()
        self._parts = [self.train]
        for part in datasets[1:]:
            # Each part may bring values that those before it lack, so the last knows them all.
            known = self._parts[-1]
            self._parts.append(align(part, known.attributes, known.class_index).labelled())
        self._attributes = self._parts[-1].attributes
        self.columns = axis_columns(self.train, named) if named else self.train.feature_indices
        self.scales = [
            Scale(self._attributes[i], np.concatenate([p.column(i) for p in self._parts]))
            for i in self.columns
        ]
        self.others = [i for i in self.train.feature_indices if i not in self.columns]
        self._typical = np.full(len(model.attributes), np.nan)
        for index in self.others:
            self._typical[index] = _typical(model.attributes[index], self.train.column(index))

    def points(self) -> tuple[Dataset, list[Floats], Bools, str]:
        """The rows to draw, their places, which of them are held out, and what is left out."""
        placed = []
        for part in self._parts:
            places = [
                s.places(part.column(i)) for s, i in zip(self.scales, self.columns, strict=True)
            ]
            placed.append(row_numbers(~np.isnan(np.sum(places, axis=0))))
        total = sum(map(len, placed))
        share = MOST_POINTS / max(total, MOST_POINTS)
        drawn = [
            part.take(rows[sample(len(rows), round(len(rows) * share))])
            for part, rows in zip(self._parts, placed, strict=True)
        ]
        data = drawn[0]
        for part in drawn[1:]:
            data = stack(data, part)
        places = [
            scale.places(data.column(index), scatter_seed=1000 * index + 7)
            for scale, index in zip(self.scales, self.columns, strict=True)
        ]
        remark = sample_remark(total)
        if lost := sum(map(len, self._parts)) - total:
            remark += f" Rows with no place on these axes are left out: {lost:,}."
        return data, places, np.arange(len(data)) >= len(drawn[0]), remark.strip()

    def grid(self) -> list[Floats]:
        """The cells along each axis: as fine as costs little more than scoring the rows did."""
        work = max(self.model.predictor.work_per_row(), 100 * len(self._typical), 1)
        affordable = max(_STEPS_TO_SPEND // work, len(self.train))
        numbers = sum(scale.attribute.is_number for scale in self.scales)
        side = int(np.clip(affordable**0.5, 100, 500)) if numbers == 2 else 600
        return [scale.steps(side) for scale in self.scales]

    def answers(self, grid: list[Floats], model: Model | None = None) -> Floats:
        """The prediction at each crossing, with a row for each cell of the second axis."""
        chosen = model or self.model
        return self.measured(grid, lambda rows: chosen.predictions(rows).predicted)

    def measured(self, grid: list[Floats], measure: Callable[[Dataset], Floats]) -> Floats:
        """Any figure of a row, laid out as `answers` are."""
        model, mesh = self.model, np.meshgrid(*grid)
        found = np.empty(mesh[0].size)
        width = len(self._typical) + len(model.schema) + len(model.labels)
        for block in blocks(len(found), max(_CELLS_AT_ONCE // width, 1)):
            cells = np.repeat(self._typical[:, None], len(found[block]), axis=1)
            cells[self.columns] = [each.ravel()[block] for each in mesh]
            rows = Dataset(self._attributes, cells, class_index=self.train.class_index)
            found[block] = measure(rows)
        return found.reshape(-1, len(grid[0]))

    def title(self, whole: str) -> str:
        return f"A slice of the {whole.lower()}" if self.others else whole

    def slice_remark(self, subject: str) -> str:
        """Says where the attributes that are not drawn are held."""
        remark = "The axes are columns that the filters made. " * self.after_filters
        if not self.others:
            return remark.strip()
        held = f"the other {len(self.others):,} attributes at their training median or mode"
        if len(self.others) <= 3:
            attributes = self.model.attributes
            values = ", ".join(
                f"{short(attributes[i].name)} = {short(attributes[i].text(self._typical[i]))}"
                for i in self.others
            )
            held = f"{values} (the training median or mode)"
        return f"{remark}{subject} a slice of the model, with {held}."


def fits_in_a_plane(model: Model) -> bool:
    """Whether one or two axes show the whole model, before its filters or after them."""
    columns = model.schema if _needs_filtered_columns(model, ()) else model.attributes
    return _can_be_axes(columns)


def _can_be_axes(columns: Sequence[Attribute]) -> bool:
    """The class is among the `columns`."""
    return len(columns) in (2, 3) and all(each.type != "string" for each in columns)


def _needs_filtered_columns(model: Model, named: Sequence[str]) -> bool:
    """Boxes are learnt in the filters' units, and filters may leave few enough columns."""
    if not model.preparation.filters:
        return False
    before, after = ({each.name for each in side} for side in (model.attributes, model.schema))
    if isinstance(model.predictor, Boxes) or set(named) & (after - before):
        return True
    return not named and not _can_be_axes(model.attributes)


def _typical(attribute: Attribute, cells: Floats) -> float:
    known = cells[~np.isnan(cells)]
    if not len(known) or attribute.type == "string":
        return np.nan
    if attribute.is_nominal:
        return float(np.bincount(known.astype(np.intp)).argmax())
    return float(np.median(known))
