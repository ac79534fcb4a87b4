"""Which test row each line of a file of predictions is for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from mlcli.core.arrays import Bools, Longs
from mlcli.core.dataset import Dataset
from mlcli.core.errors import DataError, listing
from mlcli.experiments.sheet import TRUTH_NAMES, Column, texts_of
from mlcli.experiments.spelling import Lookup, is_fraction, meaning

_ROW_NUMBER_NAMES = ("row", "inst#")
_NAMELESS_IN_TEST = "column1"


@dataclass(frozen=True, eq=False)
class Match:
    """The line for each test row, or -1. `problems` says which keys are not there exactly once."""

    lines: Longs
    problems: str

    @property
    def in_order(self) -> bool:
        return bool((np.diff(self.lines[self.lines >= 0]) > 0).all())


@dataclass(frozen=True, eq=False)
class Key:
    """A name for each test row: the cells of one of its columns, or a count from 0 or from 1."""

    name: str
    lookup: Lookup
    rule: str

    def match(self, column: Column) -> Match:
        texts = self.lookup.texts
        lines, repeated, extra = np.full(len(texts), -1), [], []
        for line, cell in enumerate(column.cells):
            row = self.lookup.find(cell)
            if row is None:
                # A line with nothing in it, for an empty test row, is written with a ? first.
                extra += [cell] * (cell not in ("", "?"))
            elif lines[row] >= 0:
                repeated.append(cell)
            else:
                lines[row] = line
        missing = [texts[row] for row in np.flatnonzero(lines < 0).tolist() if texts[row]]
        kinds = {"missing": missing, "repeated": repeated, "extra": extra}
        found = [
            f"{kind} rows: {listing((cell[:40] for cell in dict.fromkeys(cells)), 3)}"
            for kind, cells in kinds.items()
            if cells
        ]
        return Match(lines, "; ".join([self.rule, *found]) if found else "")


class Roster:
    """The test rows. `typed` has all of the file's columns, and `scored` rows have a class."""

    def __init__(self, typed: Dataset, class_name: str, scored: Bools) -> None:
        self._typed, self._scored, self._count = typed, scored, len(typed)
        self.features = {name.strip().casefold(): i for i, name in enumerate(typed.names)}
        self._class_name = class_name.strip().casefold()
        self._class_index = typed.names.index(class_name)
        del self.features[self._class_name]
        self._key = cache(self._make_key)

    def lines(self, columns: Sequence[Column], count: int) -> Longs:
        """The line for each test row, or -1. `columns` stand beside the `count` answers.

        The surest sign decides: a column of the test file that tells its rows apart, then one
        named `row`, then any other that is named as IDs and counters are, then the order.
        """
        own = {
            column: key.match(column)
            for column in columns
            if column.name not in _ROW_NUMBER_NAMES and (key := self._key(column.name))
        }
        for match in own.values():
            if not match.problems:
                return match.lines
        numbered = [each for each in columns if each.name in _ROW_NUMBER_NAMES]
        for column, match in own.items():
            if column.names_rows or (not numbered and self._key(column.name) in self._ids):
                raise DataError(match.problems)
        others = [each for each in columns if each.name not in self.features]
        keyed = numbered or [each for each in others if each.names_rows or self._holds_ids(each)]
        lines = self._by_columns(keyed) if keyed else self._by_order(others, count)
        for column in columns:
            self._check_order(column, lines, exactly=column.names_rows and not keyed)
        return lines

    def _holds_ids(self, column: Column) -> bool:
        """Whatever its name, it has each of the test file's IDs, and these are no mere count."""

        def is_one_of(keys: list[Key]) -> bool:
            return any(not key.match(column).problems for key in keys)

        is_truth = column.name in (*TRUTH_NAMES, self._class_name)
        return not is_truth and is_one_of(self._ids) and not is_one_of(self._counters)

    def _make_key(self, name: str) -> Key | None:
        """The test file's column of this name, if it tells all rows apart."""
        if name not in self.features:
            return None
        texts = texts_of(self._typed, self.features[name])
        named, lookup = np.array(list(map(bool, texts))), Lookup(texts)
        if len(lookup) < named.sum() or not named[self._scored].all():
            return None
        return Key(name, lookup, f"{name!r} should be as in the test file")

    @cached_property
    def _ids(self) -> list[Key]:
        names = (n for n, at in self.features.items() if at == 0 or Column(n, []).names_rows)
        return [key for key in map(self._key, names) if key]

    @cached_property
    def _counters(self) -> list[Key]:
        return [
            Key("", Lookup(list(map(str, numbers))), f"the rows should be {start} to {numbers[-1]}")
            for start in (1, 0)
            for numbers in [range(start, start + self._count)]
        ]

    def _by_columns(self, columns: Sequence[Column]) -> Longs:
        matches = list(map(self._by_column, columns))
        # A counter in order may have been added after the lines were sorted.
        first, *others = [each for each in matches if not each.in_order] or matches[:1]
        if any((each.lines != first.lines).any() for each in others):
            names = listing(repr(each.name) for each in columns)
            raise DataError(f"the columns {names} disagree on which test row each line is for")
        return first.lines

    def _by_column(self, column: Column) -> Match:
        """A column may count the rows, or hold the test file's IDs under another name."""
        from_zero = any(meaning(cell) == 0 for cell in column.cells)
        counted = self._counters[from_zero].match(column)
        ids = self._ids
        if column.name in _ROW_NUMBER_NAMES:
            ids = [key for key in ids if key.name == column.name]
        elif column.name in ("", "index") and counted.in_order and not counted.problems:
            # This is how pandas and R number the lines that they write.
            ids = [key for key in ids if key.name == _NAMELESS_IN_TEST]
        for key in ids:
            match = key.match(column)
            if match.problems:
                continue
            if counted.problems or match.in_order:
                return match
            if (match.lines != counted.lines).any():
                raise DataError(
                    f"{repr(column.name) if column.name else 'the nameless column'} could count "
                    f"the rows, or hold the test file's {key.name!r}, in another order"
                )
        if counted.problems:
            raise DataError(counted.problems)
        return counted

    def _by_order(self, columns: Sequence[Column], count: int) -> Longs:
        for column in columns:
            distinct = len(set(column.cells)) == count and not any(map(is_fraction, column.cells))
            if distinct and column.name not in (*TRUTH_NAMES, self._class_name):
                raise DataError(
                    f"{column.name!r} may name the rows in a way of its own, and there is no "
                    "column named row to say which test row each line is for"
                )
        if count != self._count:
            hint = "; if the first line is a header, make it predicted" * (count == self._count + 1)
            raise DataError(f"{count} predictions for {self._count} test rows{hint}")
        return np.arange(count)

    def _check_order(self, column: Column, lines: Longs, exactly: bool) -> None:
        """A copy of a test column shows whether the rows were numbered after a shuffle."""
        is_truth = column.name in (*TRUTH_NAMES, self._class_name)
        index = self.features.get(column.name, self._class_index if is_truth else None)
        if index is None or column.name in _ROW_NUMBER_NAMES:
            return
        theirs = [column.cells[line] if line >= 0 else "" for line in lines.tolist()]
        ours = texts_of(self._typed, index)
        if theirs == ours:
            return
        given, wanted = (list(map(cache(meaning), cells)) for cells in (theirs, ours))
        if given != wanted and (exactly or Counter(given) == Counter(wanted)):
            raise DataError(
                f"{column.name!r} shows that the lines are not in the order of the test rows, "
                "and no column says which row each is for"
            )
