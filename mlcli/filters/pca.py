"""Principal components: the directions in which the rows vary most."""

from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Floats, Longs, row_numbers
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import FEWER_COLUMNS, Dataset
from mlcli.core.limits import check_cells
from mlcli.core.options import compat_option, option
from mlcli.core.progress import tracked
from mlcli.core.threads import adopt_blas, blocks, parallel_stream
from mlcli.filters.coding import Coded, Coding
from mlcli.filters.columns import ColumnFilter
from mlcli.filters.impute import Impute
from mlcli.filters.projection import Projection

# Finding every component takes the cube of the rows or of the columns, whichever are fewer.
MOST_FOR_ALL = 4000
MOST_FOR_SOME = 500
_CELLS_PER_TASK = 1_000_000
_WIDEST_SPREAD = 1e80


@dataclass(frozen=True)
class Pca(ColumnFilter):
    name = "pca"
    purpose = "Replace the attributes by their principal components."
    transform = Projection
    types = Impute.types
    keeps_sparse = True
    takes_strings = False

    variance: float = option(0.95, "The share of the variance to keep", above=0, high=1)
    top: int | None = option(None, "How many components to keep, in place of `variance`", low=1)
    scale: bool = option(True, "First give each column, other than a word's, a variance of 1")
    terms: int = option(5, "The terms shown of each component; 0 for all", low=0, advanced=True)
    compat: str = compat_option(
        "takes `top` as a limit on `variance`, scales words, and has WEKA's signs and names"
    )

    def idle_options(self) -> dict[str, str]:
        idle = self.top is not None and self.compat != "weka"
        return {"variance": "top says how many components to keep"} if idle else {}

    def fit(self, data: Dataset) -> Projection:
        data = data if data.weights.all() else data.take(row_numbers(data.weights > 0))
        columns = self.chosen(data)
        if len(data) < 2 or not columns:
            raise data.error("pca needs at least two rows and a numeric or nominal attribute")
        # Weights that are shares, not counts, leave no room for the sample correction.
        weight = float(data.weights.sum())
        freedom = weight - 1 if weight > 1 else weight
        coding, total = self._scaled(Coding.of(data, columns), data, weight / freedom)
        live = np.flatnonzero(coding.factors)
        if not len(live):
            raise data.error("pca needs an attribute that varies, but all are constant")
        spread = _Spread(coding.coded(data), live, np.sqrt(data.weights / freedom), data)
        labels = column_labels(coding, data.attributes)
        if self.compat == "weka":
            from mlcli.filters.pca_weka import components_as_weka

            found = components_as_weka(self, coding, spread.covariances(), labels)
        else:
            variances, vectors = spread.axes(self)
            # The sign is arbitrary, so the largest term is made positive.
            largest = np.abs(vectors).round(9).argmax(axis=0)
            vectors *= np.sign(vectors[largest, np.arange(len(variances))])
            names = tuple(f"pc{k + 1}" for k in range(len(variances)))
            formulas = tuple(_formula(vector, labels, self.terms) for vector in vectors.T)
            shares = variances / total
            found = Projection(coding.columns, coding, vectors, shares, total, names, formulas)
        others = {a.name for a in data.attributes} - {data.attributes[i].name for i in columns}
        if len(others | set(found.names)) < len(others) + len(found.names):
            raise data.error("pca would give two columns the same name")
        return found

    def how_many(self, variances: Floats) -> int:
        """Of all the variances, which fall, the fewest that make up the share `variance`."""
        running = np.cumsum(variances)
        return int(np.searchsorted(running, self.variance * running[-1])) + 1

    def _scaled(self, unit: Coding, data: Dataset, correction: float) -> tuple[Coding, float]:
        """The coding to use, and the total variance that it leaves."""
        words = np.array([data.attributes[index].is_word for index in unit.columns.tolist()])
        scaled = (self.scale & ~(words & (self.compat != "weka")))[unit.owners]
        live = unit.factors > 0
        # The second of two values says everything.
        live[unit.starts[:-1][unit.sizes == 2]] = False
        factors = np.where(scaled, unit.factors / np.sqrt(correction), unit.units[unit.owners])
        if (factors[live] > _WIDEST_SPREAD).any():
            raise data.error("the numbers are too large for pca:scale=false")
        total = float(((factors[live] / unit.factors[live]) ** 2).sum() * correction)
        return replace(unit, factors=factors * live), total


@dataclass(frozen=True, eq=False)
class _Spread:
    """Z.T @ Z is the covariance matrix of the `live` columns, where Z is `coded` times `roots`."""

    coded: Coded
    live: Longs
    roots: Floats
    data: Dataset

    def axes(self, pca: Pca) -> tuple[Floats, Floats]:
        """The variances that are kept, falling, and a column for each one's direction."""
        rows, width = len(self.roots), self.coded.sparse.width
        order, wide = min(rows, len(self.live)), rows < len(self.live)
        few = pca.top is not None and pca.top <= min(MOST_FOR_SOME, order // 20)
        iterate = order > MOST_FOR_ALL or (few and order > MOST_FOR_ALL // 4)
        if iterate:
            variances, found = self._leading(pca.top)
        else:
            variances, found = np.linalg.eigh(self._gram() if wide else self.covariances())
        real = np.flatnonzero(variances > variances[-1] * order * np.finfo(float).eps)[::-1]
        if not len(real):
            raise self.data.error("the numbers are too small for pca:scale=false")
        kept = real[: pca.top or pca.how_many(variances[real])]
        check_cells(width, len(kept), "pca", self.data.source, "give a smaller top")
        variances, found = variances[kept], found[:, kept]
        if iterate:
            return variances, found
        if wide:
            lifted = self.coded.transposed_times(found * self.roots[:, None])
            return variances, lifted / np.sqrt(variances)
        vectors = np.zeros((width, len(kept)))
        vectors[self.live] = found
        return variances, vectors

    def covariances(self) -> Floats:
        if len(self.live) > MOST_FOR_ALL:
            raise self.data.error(f"pca:compat=weka is limited to {MOST_FOR_ALL:,} columns")

        def product(rows: slice) -> Floats:
            part = self.coded.part(self.live, rows) * self.roots[rows]
            return part @ part.T

        pieces = blocks(len(self.roots), max(_CELLS_PER_TASK // len(self.live), len(self.live)))
        return np.asarray(sum(tracked(parallel_stream(product, pieces), len(pieces), "blocks")))

    def _gram(self) -> Floats:
        """Z @ Z.T, which has the same eigenvalues and is smaller if the table is wide."""
        coded = self.coded
        every, count = np.arange(coded.sparse.width), len(self.roots)
        gram = coded.dense.T @ coded.dense
        if len(coded.sparse.values):
            rest = replace(coded, dense_at=coded.dense_at[:0], dense=coded.dense[:0])
            pieces = blocks(count, max(_CELLS_PER_TASK // len(every), 1))
            for rows in tracked(pieces, len(pieces), "blocks"):
                gram[:, rows] += rest.times(rest.part(every, rows))
        return gram * np.outer(self.roots, self.roots)

    def _leading(self, count: int | None) -> tuple[Floats, Floats]:
        """The largest eigenvalues, rising, by Lanczos's method, which needs only products."""
        width = self.coded.sparse.width
        if count is None or count > MOST_FOR_SOME:
            raise self.data.error(
                f"pca cannot find every component of {len(self.roots):,} rows and "
                f"{len(self.live):,} columns; give pca:top={MOST_FOR_SOME} or less, "
                f"or {FEWER_COLUMNS}"
            )
        check_cells(width, 3 * count + 20, "pca", self.data.source, "give a smaller top")
        from scipy.sparse.linalg import LinearOperator, eigsh

        def product(vector: Floats) -> Floats:
            scores = self.coded.times(vector.reshape(-1, 1))
            return self.coded.transposed_times(scores * self.roots[:, None] ** 2)

        adopt_blas()
        operator = LinearOperator((width, width), product, dtype=float)
        variances, vectors = eigsh(operator, count, v0=np.sin(np.arange(1.0, width + 1)), tol=1e-10)
        return variances, vectors


def column_labels(coding: Coding, attributes: tuple[Attribute, ...]) -> list[str]:
    labels = []
    for index, size in zip(coding.columns.tolist(), coding.sizes.tolist(), strict=True):
        name, values = attributes[index].name, attributes[index].values
        labels += [f"{name}={value}" for value in values[:size]] or [name]
    return labels


def _formula(vector: Floats, labels: list[str], terms: int) -> str:
    used = np.flatnonzero(np.abs(vector) >= 0.0005)
    shown = used[np.argsort(-np.abs(vector[used]).round(9), kind="stable")[: terms or None]]
    signs = ("+", "-")
    parts = [f"{signs[int(vector[k] < 0)]} {abs(vector[k]):.3f} {labels[k]}" for k in shown]
    return " ".join(parts + ["..."] * (len(shown) < len(used))).removeprefix("+ ")
