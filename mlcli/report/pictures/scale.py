"""An attribute along one side of a picture: numbers, dates or labels."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from mlcli.core.arrays import Floats
from mlcli.core.attribute import EPOCH, Attribute
from mlcli.core.random_kernel import Random
from mlcli.report.pictures.style import drawable
from mlcli.report.pictures.text import distinct, ems, inches, short

MOST_VALUES = 32
_DAY = 86_400_000


class Scale:
    """Labels stand at 0, 1, 2 and so on. Of very many, only the commonest get a place."""

    def __init__(self, attribute: Attribute, cells: Floats, margin: float = 0.06) -> None:
        self.attribute = attribute
        known = drawable(cells)
        known = known[~np.isnan(known)]
        if attribute.is_nominal:
            size = len(attribute.values)
            counts = np.bincount(known.astype(np.intp), minlength=max(size, 1))[: max(size, 1)]
            self.values = np.sort(np.argsort(-counts, kind="stable")[:MOST_VALUES])
            self.low, self.high = -0.5, len(self.values) - 0.5
        else:
            low, high = (known.min(), known.max()) if len(known) else (0.0, 1.0)
            room = max((high - low) * margin, abs(low) * 1e-12) if high > low else abs(low) / 10
            self.low, self.high = float(low - (room or 1)), float(high + (room or 1))

    def places(self, cells: Floats, scatter_seed: int | None = None) -> Floats:
        """NaN where there is none. Rows that share a label can be scattered around its place."""
        if not self.attribute.is_nominal:
            return drawable(cells)
        at = np.searchsorted(self.values, cells).clip(max=len(self.values) - 1)
        places = np.where(self.values[at] == cells, at, np.nan)
        if scatter_seed is not None:
            noise = np.empty(len(cells))
            Random(scatter_seed).fill_uniform(noise)
            places += (noise - 0.5) * 0.6
        return places

    @property
    def slant_room(self) -> float:
        """The inches of height that the labels need if they have to be turned."""
        words = inches([short(value, 11) for value in self.attribute.values[:MOST_VALUES]])
        return 0.7 * words * (words * len(self.attribute.values) > 4.5)

    def steps(self, count: int) -> Floats:
        """The cells at the centres of about `count` equal stretches of the side."""
        if self.attribute.is_nominal:
            return self.values.astype(np.float64)
        return self.low + (np.arange(count) + 0.5) / count * (self.high - self.low)

    def label(
        self, axes: Axes, side: Literal["x", "y"], length: float = 5, *, small: bool = False
    ) -> None:
        """`length` is about that of the side, in inches."""
        attribute, axis = self.attribute, axes.xaxis if side == "x" else axes.yaxis
        name = short(attribute.name, 14 if small else 26 if side == "x" else 20)
        if attribute.is_nominal:
            if len(self.values) < len(attribute.values):
                name += "\n" if small else " "
                name += f"({len(self.values)} of {len(attribute.values):,} values)"
            names = distinct(
                [attribute.values[i] for i in self.values if attribute.values], 8 if small else 11
            )
            axis.set_ticks(range(len(names)), names)
        elif attribute.type == "date":
            ticks, names = self._dates()
            axis.set_ticks(ticks, names)
        else:
            names = []
            if max(-self.low, self.high) >= (100 if small else 1e5):
                axis.set_major_locator(MaxNLocator(4 if small else 5, steps=[1, 2, 2.5, 5, 10]))
        points = min(8 if small else 10, length * 72 / 1.1 / max(len(names), 1))
        axes.tick_params(side, labelsize=points)
        if side == "x":
            slant_if_crowded(axes, names, length, points)
        axes.set(**{f"{side}lim": (self.low, self.high), f"{side}label": name})

    def _dates(self) -> tuple[list[float], list[str]]:
        from datetime import UTC, datetime

        from matplotlib.dates import AutoDateLocator, num2date

        first, last = ((day - EPOCH).days * _DAY for day in (datetime(1000, 1, 1), datetime.max))
        low, high = np.clip([self.low, self.high], first, last).tolist()
        ends = [self.attribute.value(cell).replace(tzinfo=UTC) for cell in (low, high)]  # type: ignore[union-attr, call-arg]
        days = AutoDateLocator(UTC, minticks=3, maxticks=7).tick_values(*ends) if low < high else []  # type: ignore[no-untyped-call]
        ticks = [round(num2date(day, UTC).timestamp() * 1000) for day in days]  # type: ignore[no-untyped-call]
        ticks = [tick for tick in ticks if low <= tick <= high]
        return ticks, [self.attribute.text(tick) for tick in ticks]


def slant_if_crowded(axes: Axes, names: list[str], length: float, points: float = 10) -> None:
    """Turn the labels under an axis of `length` inches if they would touch."""
    if names and (max(map(ems, names)) + 0.25) * points / 72 * len(names) > length:
        for text in axes.get_xticklabels():
            upright = length * 72 / len(names) < 1.5 * points
            angle, level = (90, "center") if upright else (45, "top")
            text.set(rotation=angle, ha="right", va=level, rotation_mode="anchor")
