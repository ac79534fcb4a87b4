"""A fitted k-NN model: search, then vote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from mlcli.core.arrays import Floats, Ints, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.errors import require
from mlcli.core.learner import Predictor, Schema
from mlcli.core.progress import tracked
from mlcli.core.sparse import Sparse
from mlcli.core.threads import blocks, parallel_stream
from mlcli.learners.knn.examples import Examples
from mlcli.learners.knn.explanation import Explainer
from mlcli.learners.knn.finders import CoordinateFinder, CosineFinder, EditFinder, Finder, Ranges
from mlcli.learners.knn.tallies import ClassTally, Election, MeanTally, Tally, VoteRule
from mlcli.learners.knn.vote_kernel import Poll
from mlcli.learners.knn.voters import Neighbours, Voters
from mlcli.learners.knn.weka import WekaClassTally, WekaMeanTally, widened_ranges

_NEIGHBOURS_AT_ONCE = 1_000_000
_MOST_KEPT = 25_000_000


class _Batch(NamedTuple):
    """The neighbours of some consecutive queries."""

    queries: slice
    voters: Voters
    neighbours: Neighbours


class _Count(NamedTuple):
    """A tally whose polls have been counted up to `k`."""

    tally: Tally
    polls: list[Poll]
    k: int


@dataclass(frozen=True, eq=False)
class FittedKnn(Predictor):
    """The stored rows, and how the nearest of them vote.

    `widening` is WEKA's way, in which test rows widen the ranges that scale the attributes.
    """

    examples: Examples
    election: Election
    widening: bool

    @cached_property
    def _ranges(self) -> Ranges:
        return Ranges.of(self.examples)

    @cached_property
    def _finder(self) -> Finder:
        return finder_for(self.examples, self._ranges)

    def predict(self, data: Dataset) -> Floats:
        return next(self.predict_each(data, [self.election]))

    def predict_each(
        self, data: Dataset, elections: Sequence[Election], own_rows: Ints | None = None
    ) -> Iterator[Floats]:
        """The predictions under each election: find each row's neighbours, then count their votes.

        For leave-one-out, `own_rows` says which example each row is, and that one does not vote.
        One search for the largest k serves all elections, unless it finds too much to keep,
        and each count goes on from that of a smaller k.
        """

        def needs_search(election: Election) -> bool:
            everyone_alike = election.k >= len(self.examples) and election.rule == "equal"
            return own_rows is not None or not everyone_alike

        sharing = [e.k for e in elections if needs_search(e) and e.k * len(data) <= _MOST_KEPT]
        largest = max(sharing, default=0)
        shared = list(self._search(data, largest, own_rows)) if len(sharing) > 1 else []
        electorate = len(self.examples) - (own_rows is not None)
        running: dict[VoteRule, _Count] = {}
        for election in elections:
            k, rule = election.k, election.rule
            tally_for_it = partial(self._tally_kind(election), self.examples, len(data), electorate)
            if shared and k <= largest and needs_search(election):
                count = running.get(rule)
                if count is None or count.k > k or not count.tally.can_go_on():
                    tally = tally_for_it()
                    count = _Count(tally, [tally.open(*batch, rule) for batch in shared], k)
                running[rule], tally, polls = count._replace(k=k), count.tally, iter(count.polls)
            elif needs_search(election):
                tally = tally_for_it()
                polls = (tally.open(*batch, rule) for batch in self._search(data, k, own_rows))
            else:
                tally, polls = tally_for_it(), iter(())
                tally.totals += tally.all_votes()
            for poll in polls:
                poll.count(k)
            yield tally.answers()

    def _tally_kind(self, election: Election) -> type[Tally]:
        if self.widening or election.rule == "signed_similarity":
            return WekaClassTally if self.examples.classes else WekaMeanTally
        return ClassTally if self.examples.classes else MeanTally

    def _search(self, data: Dataset, k: int, own_rows: Ints | None) -> Iterator[_Batch]:
        """The k nearest examples of every row, found on threads."""

        def search(finder: Finder, rows: Ints) -> _Batch:
            found = finder.find(data.take(rows), k, None if own_rows is None else own_rows[rows])
            return _Batch(slice(rows[0], rows[-1] + 1), finder.voters, found)

        for finder, run in self._finders(data, widen=self.widening and own_rows is None):
            batches = _batches(finder, run, k)
            yield from tracked(
                parallel_stream(partial(search, finder), batches), len(batches), "batches"
            )

    def _finders(self, data: Dataset, *, widen: bool) -> Iterator[tuple[Finder, slice]]:
        """A finder for each run of rows that are scaled alike: without `widen`, one for all."""
        if not widen:
            yield self._finder, slice(0, len(data))
            return
        for ranges, run in widened_ranges(self.examples, self._ranges, data):
            yield self._finder if ranges is self._ranges else finder_for(self.examples, ranges), run

    def rows_that_set_a_range(self) -> Ints:
        """The examples without which some numeric attribute would have a narrower range."""
        if self.examples.sparse is not None:
            return self._sparse_rows_that_set_a_range(self.examples.sparse)
        cells, alone = self.examples.cells, np.zeros(len(self.examples), np.bool_)
        for j in np.flatnonzero(self.examples.value_counts == 0):
            for end in self._ranges.low[j], self._ranges.high[j]:
                at_end = cells[j] == end
                if np.count_nonzero(at_end) == 1:
                    alone |= at_end
        return row_numbers(alone)

    def _sparse_rows_that_set_a_range(self, matrix: Sparse) -> Ints:
        rows, at = matrix.row_of_cells(), matrix.indices
        is_numeric, alone = self.examples.value_counts == 0, np.zeros(len(matrix), np.bool_)
        for ends in self._ranges.low, self._ranges.high:
            at_end = (matrix.values == ends[at]) & is_numeric[at]
            alone[rows[at_end & (np.bincount(at[at_end], minlength=matrix.width)[at] == 1)]] = True
            has_one_zero = matrix.stored_per_column() == len(matrix) - 1
            for column in np.flatnonzero(has_one_zero & is_numeric & (ends == 0)):
                alone[np.setdiff1d(np.arange(len(matrix)), rows[at == column])] = True
        return row_numbers(alone)

    def check(self, schema: Schema) -> None:
        self.examples.check(schema)
        require(not self.widening or self.examples.sparse is None, "sparse rows cannot widen")
        require(1 <= self.election.k <= len(self.examples), "k is out of range")

    def summary(self, schema: Schema) -> str:
        return f"{len(self.examples)} stored rows, k = {self.election.k}"

    def describe(self, schema: Schema) -> Iterator[str]:
        examples, k = self.examples, self.election.k
        scaling = ", on attributes scaled to 0..1" if examples.scaled and not examples.texts else ""
        scaling += " (but for words)" * bool(scaling and examples.words is not None)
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
        if examples.sparse is not None:
            return width + 40 * len(examples) + 2 * len(examples.sparse.values)
        if examples.metric == "cosine":
            width += int(examples.value_counts.sum())
        # Widening may rebuild the index for every row, and many neighbours must be sorted.
        steps = width * (30 if self.widening else 1) + 40 * self.election.k // len(examples)
        return len(examples) * steps

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        reasons: list[str] = []
        for finder, run in self._finders(data, widen=self.widening):
            explainer = Explainer(self.examples, finder, schema[-1])
            for rows in _batches(finder, run, self.election.k):
                reasons += explainer.lines(finder.find(data.take(rows), self.election.k))
        return reasons


def _batches(finder: Finder, run: slice, k: int) -> list[Ints]:
    """The rows of a run, in pieces whose neighbours fit in memory."""
    rows = np.arange(run.start, run.stop, dtype=np.int32)
    size = max(1, min(finder.queries_at_once, _NEIGHBOURS_AT_ONCE // k))
    return [rows[block] for block in blocks(len(rows), size)]


def finder_for(examples: Examples, ranges: Ranges) -> Finder:
    if examples.metric == "edit":
        return EditFinder(examples)
    if examples.sparse is not None:
        from mlcli.learners.knn.sparse_finders import SparseCosineFinder, SparseFinder

        return (SparseCosineFinder if examples.metric == "cosine" else SparseFinder)(
            examples, ranges
        )
    return (CosineFinder if examples.metric == "cosine" else CoordinateFinder)(examples, ranges)
