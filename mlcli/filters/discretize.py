"""Numbers as intervals, cut as WEKA cuts them."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mlcli.core.arrays import Floats, Ints, midpoints
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, require
from mlcli.core.filter import Transform
from mlcli.core.options import compat_option, option
from mlcli.core.rounding import levelled, safe_unit
from mlcli.core.threads import parallel_map
from mlcli.filters.columns import (
    NUMBERS,
    ColumnFilter,
    known_values,
    replace_columns,
    stored_columns,
)
from mlcli.filters.mdl import CutRule, Supervisor
from mlcli.filters.nominal import DECIMALS, number_labels

MAX_BINS = 10_000
MDL_RULES: dict[str, CutRule] = {
    "fayyad": "mdl_rows",
    "candidates": "mdl_candidates",
    "kononenko": "kononenko",
}


def interval_labels(cuts: Floats, decimals: int = DECIMALS) -> list[str]:
    """`(-inf-a]`, `(a-b]` and `(b-inf)`, or `All`."""
    if not len(cuts):
        return ["All"]
    edges = ["-inf", *number_labels(cuts.tolist(), decimals)]
    return [*(f"({low}-{high}]" for low, high in pairwise(edges)), f"({edges[-1]}-inf)"]


def equal_width_cuts(values: Floats, bins: int) -> Floats:
    unit = safe_unit(values)
    low, high = values.min() / unit, values.max() / unit
    return np.unique((low + (high - low) / bins * np.arange(1, bins)) * unit)


def _sorted_with_totals(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The values in order, and the weight up to and including each."""
    if (weights == weights[0]).all():
        return np.sort(values), np.cumsum(weights)
    order = values.argsort()
    return values[order], np.cumsum(weights[order])


def likeliest_bins(values: Floats, weights: Floats, most: int) -> int:
    """The number of equal bins whose histogram best predicts each row from the others."""
    values, running = _sorted_with_totals(values, weights)
    totals = np.append(0, running)

    def likelihood(bins: int) -> float:
        ends = np.searchsorted(values, equal_width_cuts(values[[0, -1]], bins), "right")
        sizes = np.diff(totals[ends], prepend=0, append=totals[-1])
        return float((sizes * np.log((sizes - 1) * bins)).sum()) if sizes.min() >= 2 else -math.inf

    return max(range(1, min(most, _most_bins(values, totals)) + 1), key=likelihood)


def _most_bins(values: Floats, totals: Floats) -> int:
    """With more equal bins than this, one must hold less than two rows' weight."""
    places = values / safe_unit(values)
    places = (places - places[0]) / (places[-1] - places[0])
    # Less than that weight lies strictly between each row and the one that it reaches.
    reached = np.minimum(np.searchsorted(totals, totals[1:] + 2 - 1e-9) - 1, len(values) - 1)
    return int(2 / (places[reached] - places).max()) + 1


def equal_frequency_cuts(values: Floats, weights: Floats, bins: int, first: float) -> Floats:
    """`first` is the weight to aim at in the first bin; the others share what is left."""
    values, running = _sorted_with_totals(values, weights)
    gaps = np.flatnonzero(values[:-1] < values[1:])
    below, total = running[gaps], running[-1]
    chosen: list[int] = []
    binned, target, start, passed = 0.0, first, 0, None
    while len(chosen) < bins - 1:
        gap = max(start, int(np.searchsorted(below, binned + target)))
        passed = min(gap, len(gaps)) - 1 if min(gap, len(gaps)) > start else passed
        if gap >= len(gaps):
            chosen += [] if passed is None else [passed]
            break
        if passed is not None and target - (below[passed] - binned) < below[gap] - binned - target:
            chosen.append(passed)
            passed = gap
        else:
            chosen.append(gap)
            passed = None
        binned, start = below[chosen[-1]], gap + 1
        target = (total - binned) / (bins - len(chosen))
    return midpoints(values[gaps[chosen]], values[gaps[chosen] + 1])


@dataclass(frozen=True, eq=False)
class Binning(Transform):
    """Each column's ascending `cuts`. A value equal to a cut belongs to the lower bin."""

    columns: Ints
    cuts: tuple[Floats, ...]
    binary: bool
    numbered: bool
    decimals: int
    spread: bool = False

    def apply(self, data: Dataset) -> Dataset:
        old = stored_columns(data, self.columns, NUMBERS, self.cuts)
        require(
            0 <= self.decimals <= 17
            and all(
                cuts.ndim == 1 and np.isfinite(cuts).all() and (cuts[:-1] < cuts[1:]).all()
                for cuts in self.cuts
            ),
            "a filter's cuts are damaged",
        )

        def fill(k: int, column: Floats, out: Floats) -> None:
            if self.binary and len(self.cuts[k]):
                np.greater(column, self.cuts[k][:, None], out=out)
            else:
                out[0] = np.searchsorted(self.cuts[k], column)
            out[:, np.isnan(column)] = np.nan

        new = [self._columns(a.name, cuts) for a, cuts in zip(old, self.cuts, strict=True)]
        return replace_columns(data, self.columns, new, fill)

    def _columns(self, name: str, cuts: Floats) -> list[Attribute]:
        if self.binary and len(cuts):
            each = [self._column(f"{name}_{k + 1}", cuts[k : k + 1]) for k in range(len(cuts))]
            return [replace(one, weight=1 / len(cuts)) for one in each] if self.spread else each
        return [self._column(name, cuts)]

    def _column(self, name: str, cuts: Floats) -> Attribute:
        labels = interval_labels(cuts, self.decimals)
        if self.numbered and len(cuts):
            labels = [f"B{k + 1}of{len(labels)}" for k in range(len(labels))]
        return Attribute(name, "nominal", tuple(f"'{label}'" for label in labels))


@dataclass(frozen=True)
class Discretize(ColumnFilter):
    name = "discretize"
    purpose = "Turn numbers into intervals."
    transform = Binning
    types = NUMBERS

    method: str = option(
        "width",
        "Bins of equal width or equal frequency, or cuts where the class changes (MDL)",
        choices=("width", "frequency", "mdl"),
    )
    bins: int = option(10, "How many bins; MDL finds its own number", low=1, high=MAX_BINS)
    find_bins: bool = option(
        False, "For width: choose up to `bins` by leave-one-out likelihood", advanced=True
    )
    bin_weight: float | None = option(
        None, "For frequency: rows per bin, in place of `bins`", above=0, advanced=True
    )
    criterion: str = option(
        "fayyad",
        "For mdl: Fayyad and Irani's test, the same counting only candidate cuts, or Kononenko's",
        choices=tuple(MDL_RULES),
        advanced=True,
    )
    binary: bool = option(False, "Make a two-valued attribute for each cut", advanced=True)
    spread: bool = option(
        False, "With binary, share an attribute's weight among them", advanced=True
    )
    numbered: bool = option(False, "Label the bins B1of3, B2of3 and so on", advanced=True)
    decimals: int = option(DECIMALS, "Decimals in the labels", low=0, high=17, advanced=True)
    compat: str = compat_option(
        "makes find_bins keep the width of `bins` bins, but for the last, "
        "and makes mdl count unlabelled rows as the first class"
    )

    @property
    def uses_class(self) -> bool:
        return self.method == "mdl"

    def fit(self, data: Dataset) -> Binning:
        self._refuse_idle_options()
        columns = self.chosen(data)
        if self.compat != "weka":
            data = levelled(data.labelled() if self.uses_class else data)
        if self.uses_class:
            if self.compat == "weka" and np.isnan(data.target).any():
                data = data.retargeted(data.class_attribute, np.nan_to_num(data.target))
            supervisor = Supervisor(data, "discretize:method=mdl")
            cuts = supervisor.each(columns, MDL_RULES[self.criterion], lambda _, cuts: cuts)
        else:
            cuts = parallel_map(lambda index: self._cuts(*known_values(data, index)), columns)
        return Binning(
            np.array(columns, np.int32),
            tuple(cuts),
            self.binary,
            self.numbered,
            self.decimals,
            self.spread,
        )

    def _refuse_idle_options(self) -> None:
        methods = {
            "bins": ("width", "frequency"),
            "find_bins": ("width",),
            "bin_weight": ("frequency",),
            "criterion": ("mdl",),
        }
        for name, needed in methods.items():
            if self.method not in needed and getattr(self, name) != getattr(Discretize, name):
                raise UsageError(f"discretize: {name} needs method={' or '.join(needed)}")

    def _cuts(self, values: Floats, weights: Floats) -> Floats:
        if not len(values) or values.min() == values.max():
            return np.empty(0)
        if self.method == "width":
            bins = likeliest_bins(values, weights, self.bins) if self.find_bins else self.bins
            return equal_width_cuts(values, self.bins if self.compat == "weka" else bins)[
                : bins - 1
            ]
        total = float(weights.sum())
        if self.bin_weight is None:
            return equal_frequency_cuts(values, weights, self.bins, total / self.bins)
        if total / self.bin_weight >= MAX_BINS:
            raise UsageError(f"discretize: bin_weight would make over {MAX_BINS:,} bins, the limit")
        bins = int(total / self.bin_weight) + 1
        return equal_frequency_cuts(values, weights, bins, self.bin_weight)
