"""A fitted k-NN model: search, then vote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress, pairwise
from typing import Literal

import numpy as np

from mlcli.core.arrays import Floats, Ints, offsets
from mlcli.core.dataset import Dataset
from mlcli.core.digits import cell_text
from mlcli.core.errors import require
from mlcli.core.learner import Predictor, Schema
from mlcli.core.progress import tracked
from mlcli.core.threads import blocks, parallel_stream
from mlcli.learners.knn.examples import Examples
from mlcli.learners.knn.finders import Finder, Ranges, finder_for
from mlcli.learners.knn.vote_kernel import vote
from mlcli.learners.knn.voters import Neighbours, Voters

VoteRule = Literal["equal", "inverse", "similarity", "signed_similarity"]

MOST_SHOWN = 10
_NEIGHBOURS_AT_ONCE = 1_000_000
_MOST_KEPT = 25_000_000


@dataclass(frozen=True)
class Election:
    k: int
    rule: VoteRule


@dataclass(frozen=True, eq=False)
class FittedKnn(Predictor):
    """With `widening`, each test row stretches the ranges for itself and all later rows."""

    examples: Examples
    election: Election
    widening: bool

    @cached_property
    def _ranges(self) -> Ranges:
        return Ranges.of(self.examples.cells)

    @cached_property
    def _finder(self) -> Finder:
        return finder_for(self.examples, self._ranges)

    def predict(self, data: Dataset) -> Floats:
        return next(self.hold(data, [self.election]))

    def hold(
        self, data: Dataset, elections: Sequence[Election], own_rows: Ints | None = None
    ) -> Iterator[Floats]:
        """The outcome of each election, from one search unless the neighbours are too many to keep.

        With `own_rows`, the rows of `data` are those examples, and each is left out of its vote.
        """
        voters = len(self.examples) - (own_rows is not None)
        # WEKA adds votes singly to the smoothed counts and to their sum, in a last column.
        singly = self.widening and self.examples.classes > 0
        needs_search = [
            e.k < voters or e.rule != "equal" or own_rows is not None for e in elections
        ]
        sharing = [e.k for e in compress(elections, needs_search) if e.k * len(data) <= _MOST_KEPT]
        kept = list(self._search(data, max(sharing), own_rows)) if len(sharing) > 1 else None
        for election, searches in zip(elections, needs_search, strict=True):
            totals = self._empty_totals(len(data), voters, singly)
            if not searches:
                votes = self._all_votes()
                totals += np.append(votes, votes.sum()) if singly else votes
            else:
                shares = election.k in sharing
                found = kept if kept and shares else self._search(data, election.k, own_rows)
                for rows, points, neighbours in found:
                    vote(neighbours, points, election.k, election.rule, singly, totals[rows])
            yield self._outcome(totals, voters, singly)

    def _search(
        self, data: Dataset, k: int, own_rows: Ints | None
    ) -> Iterator[tuple[slice, Voters, Neighbours]]:
        def search(finder: Finder, rows: Ints) -> tuple[slice, Voters, Neighbours]:
            found = finder.find(data.take(rows), k, None if own_rows is None else own_rows[rows])
            return slice(rows[0], rows[-1] + 1), finder.voters, found

        for finder, stretch in self._stretches(data, widen=self.widening and own_rows is None):
            batches = _batches(finder, stretch, k)
            yield from tracked(
                parallel_stream(partial(search, finder), batches), len(batches), "batches"
            )

    def _empty_totals(self, rows: int, voters: int, singly: bool) -> Floats:
        classes = self.examples.classes
        if singly:
            return np.tile([*[1 / voters] * classes, classes / voters], (rows, 1))
        return np.zeros((rows, classes or 2))

    def _outcome(self, totals: Floats, voters: int, singly: bool) -> Floats:
        # WEKA's similarities can be zero or negative. It leaves votes with such a sum undivided.
        if not self.examples.classes:
            return totals[:, 1] / np.where(totals[:, 0] > 0, totals[:, 0], 1)
        if singly:
            return totals[:, :-1] / np.where(totals[:, -1:] > 0, totals[:, -1:], 1)
        # The votes are summed first: that is exact for counts, so equal shares stay equal.
        everything = np.einsum("ij->i", totals) + self.examples.classes / voters
        totals += 1 / voters
        totals /= everything[:, None]
        return totals

    def _all_votes(self) -> Floats:
        target, weights = self.examples.target, self.examples.weights
        if not self.examples.classes:
            return np.array([weights.sum(), (weights * target).sum()])
        return np.asarray(
            np.bincount(target.astype(np.intp), weights, self.examples.classes), float
        )

    def _stretches(self, data: Dataset, *, widen: bool) -> Iterator[tuple[Finder, slice]]:
        """Runs of rows that are measured with the same ranges."""
        if not widen:
            yield self._finder, slice(0, len(data))
            return
        low = np.fmin.accumulate(np.column_stack([self._ranges.low, data.features]), axis=1)
        high = np.fmax.accumulate(np.column_stack([self._ranges.high, data.features]), axis=1)
        numeric = (self.examples.value_counts == 0) & (self.examples.feature_weights > 0)
        outside = ~((data.features >= low[:, :-1]) & (data.features <= high[:, :-1]))
        widens = (outside & ~np.isnan(data.features))[numeric].any(axis=0)
        for start, end in pairwise(sorted({0, *np.flatnonzero(widens).tolist(), len(data)})):
            ranges = Ranges(low[:, start + 1], high[:, start + 1])
            finder = finder_for(self.examples, ranges) if widens[start] else self._finder
            yield finder, slice(start, end)

    def rows_that_set_a_range(self) -> Ints:
        """The examples without which some numeric attribute would have a narrower range."""
        cells, alone = self.examples.cells, np.zeros(len(self.examples), np.bool_)
        for j in np.flatnonzero(self.examples.value_counts == 0):
            for end in self._ranges.low[j], self._ranges.high[j]:
                at_end = cells[j] == end
                if np.count_nonzero(at_end) == 1:
                    alone |= at_end
        return np.flatnonzero(alone).astype(np.int32)

    def check(self, schema: Schema) -> None:
        self.examples.check(schema)
        require(1 <= self.election.k <= len(self.examples), "k is out of range")

    def summary(self, schema: Schema) -> str:
        return f"{len(self.examples)} stored rows, k = {self.election.k}"

    def describe(self, schema: Schema) -> Iterator[str]:
        examples, k = self.examples, self.election.k
        scaling = ", on attributes scaled to 0..1" if examples.scaled and not examples.texts else ""
        rows = "row votes" if k == 1 else f"{k} rows vote"
        yield f"The nearest {rows}, with any that tie; {examples.metric} distance{scaling}."
        if self.election.rule != "equal":
            weight = "1 / distance" if self.election.rule == "inverse" else "1 - distance"
            yield f"A vote counts {weight}."
        if (examples.feature_weights != 1).any():
            yield "Feature weights:"
            for j in np.argsort(-examples.feature_weights, kind="stable"):
                factor = examples.feature_weights[j]
                style = "g" if 0 < factor < 1e-4 or factor >= 1e15 else "f"
                yield f"{factor:10.4{style}}  {schema[j].name}"

    @property
    def size(self) -> int:
        return len(self.examples)

    def details(self) -> dict[str, float | None]:
        return {"k": self.election.k}

    def work_per_row(self) -> int:
        examples = self.examples
        width = len(examples.cells) + 1 + sum(max(map(len, t), default=0) for t in examples.texts)
        if examples.metric == "cosine":
            width += int(examples.value_counts.sum())
        # Widening may rebuild the index for every row, and many neighbours must be sorted.
        steps = width * (30 if self.widening else 1) + 40 * self.election.k // len(examples)
        return len(examples) * steps

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        reasons = []
        for finder, stretch in self._stretches(data, widen=self.widening):
            members = np.argsort(finder.voters.point_of, kind="stable")
            starts = offsets(finder.voters.rows_at)
            for rows in _batches(finder, stretch, self.election.k):
                found = finder.find(data.take(rows), self.election.k)
                distances = finder.as_reported(found.distances)
                for start, end in pairwise(found.starts.tolist()):
                    points = found.points[start:end]
                    order = np.lexsort((points, distances[start:end]))[:MOST_SHOWN]
                    near = [
                        self._neighbour(int(row), distances[start + i], schema)
                        for i in order
                        for row in members[starts[points[i]] :][
                            : min(finder.voters.rows_at[points[i]], MOST_SHOWN)
                        ]
                    ][:MOST_SHOWN]
                    more = finder.voters.rows_at[points].sum() - len(near)
                    reasons.append("; ".join(near) + (f"; and {more} more" if more else ""))
        return reasons

    def _neighbour(self, row: int, distance: float, schema: Schema) -> str:
        examples, name = self.examples, f"training row {self.examples.row_numbers[row] + 1}"
        for j in examples.used_columns() if examples.texts else ():
            cell = examples.cells[j, row]
            name += f" {examples.texts[j][int(cell)]!r}" if cell == cell else " ?"
        return f"{name} ({cell_text(schema[-1], examples.target[row])}) at {distance:.4g}"


def _batches(finder: Finder, stretch: slice, k: int) -> list[Ints]:
    rows = np.arange(stretch.start, stretch.stop, dtype=np.int32)
    size = max(1, min(finder.queries_at_once, _NEIGHBOURS_AT_ONCE // k))
    return [rows[block] for block in blocks(len(rows), size)]
