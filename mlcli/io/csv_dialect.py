"""How the lines of a delimited file are cut into cells: by which delimiter, and which quotes."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from mlcli.core.errors import UsageError
from mlcli.io import numbers
from mlcli.io.limits import MAX_LINE_BYTES, check_attributes
from mlcli.io.source import Text

Row = list[str]

_DELIMITERS = "\t;|,"
"""In order of preference, since a comma is the likeliest to occur inside a cell."""
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_ODD_QUOTES = re.compile(rb'"(?<!"")(?:"")*+(?!")')
_OPEN_AT_TAB = re.compile(rb'"(?<![^\t\n]")(?!(?:[^"\t\n]++|"")*+" *+[\t\n])')
_QUOTED_CELL = re.compile(rb'"(?:[^"]++|"")*+"(?=[\t\n])')


def is_filled(row: Row) -> bool:
    return any(map(str.strip, row))


@dataclass(frozen=True)
class Dialect:
    """The delimiter " " stands for any run of blanks and tabs."""

    delimiter: str
    loose: bool = False
    """Cells are padded in a way that pyarrow cannot skip, such as blanks before a quote."""
    quoting: bool = True
    """A quote at the start of a cell opens it. Otherwise quotes are text like any other."""
    tab_runs: bool = False
    """Tabs line the columns up, so a run of them is one delimiter."""

    def records(
        self, text: Text, start: int, end: int, keep: Callable[[Row], bool] = is_filled
    ) -> Iterator[tuple[int, Row]]:
        """The rows to `keep`, each with the offset at which it begins."""
        position = start

        def lines() -> Iterator[str]:
            nonlocal position
            while position < end:
                begin, position = position, text.content.index(b"\n", position) + 1
                yield self._plain(text.content[begin:position].decode())

        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
        reader = csv.reader(
            lines(),
            delimiter=self.delimiter,
            skipinitialspace=self.loose,
            strict=not self.loose,
            quoting=csv.QUOTE_MINIMAL if self.quoting else csv.QUOTE_NONE,
        )
        try:
            for row in reader:
                if position == end and self.ends_in_quotes(text.content, start, end):
                    raise csv.Error
                if keep(row):
                    yield start, row
                start = position
        except csv.Error:
            raise text.error("a quote is not closed where its cell ends", start) from None

    def _plain(self, line: str) -> str:
        if self.delimiter == " ":
            return line.replace("\t", " ").strip() + "\n"
        return "\t".join(_between_tabs(line[:-1])) + "\n" if self.tab_runs else line

    def ends_in_quotes(self, content: bytes, start: int, end: int) -> bool:
        """Is a quoted cell open at `end`, if none is at `start`?

        A pair of quotes changes nothing. An unpaired quote at the start of a cell opens it, or
        closes an open one. Anywhere else it closes an open cell or is text, as in `5"`, so no cell
        is open after it. It is thus enough to look back to the last such quote.
        """
        if not self.quoting or content.find(b'"', start, end) < 0:
            return False
        for begin in (max(start, content.rfind(b"\n", start, max(start, end - 4096))), start):
            is_open = False
            for run in reversed(list(_ODD_QUOTES.finditer(content, begin, end))):
                if not self._starts_cell(content, run.start()):
                    return is_open
                is_open = not is_open
        return is_open

    def row_end(self, content: bytes, start: int, least: int) -> int:
        """The first end of a row past `least`, given that a row begins at `start`."""
        end = content.find(b"\n", least) + 1 or len(content)
        while self.ends_in_quotes(content, start, end):
            if not (closing := _ODD_QUOTES.search(content, end)):
                return len(content)
            start, end = closing.end(), content.index(b"\n", closing.end()) + 1
        return end

    def _starts_cell(self, content: bytes, offset: int) -> bool:
        while self.loose and self.delimiter != " " and content[offset - 1 : offset] == b" ":
            offset -= 1
        before = content[offset - 1 : offset] if offset else b"\n"
        return before in (b" \t\n" if self.delimiter == " " else f"{self.delimiter}\n".encode())


def stated_delimiter(text: Text, given: str | None) -> tuple[str | None, int]:
    """The delimiter that the user or Excel's `sep=;` line gives, and the offset past that line."""
    given = _DELIMITER_NAMES.get(given or "", given)
    if given is not None and (len(given) != 1 or not given.isascii() or given in '"\r\n\0'):
        raise UsageError(f"the delimiter must be one ASCII character, tab or space, not {given!r}")
    if stated := re.match(rb'(?i)"?sep=([ -~\t])"?[,;\t]*\n', text.content):
        return given or stated[1].decode(), stated.end()
    return given, 0


def guess_dialect(text: Text, head: str, delimiter: str | None) -> Dialect:
    """`head` is the first lines of `text`, and `delimiter` the stated one, if any."""
    unquoted = re.sub(r'(?<![^\s,;|])"(?:[^"]++|"")*+"', "q", head)
    lines = [line for line in unquoted.split("\n") if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    delimiter = delimiter or _guess_delimiter(lines)
    check_attributes(max(line.count(delimiter) for line in head.split("\n")) + 1, text.file)
    gap = re.escape(delimiter)
    padded = re.search(rf'(?m)(^|{gap}) ++"|" ++({gap}|$)', head) is not None
    if delimiter != "\t":
        return Dialect(delimiter, loose=padded or delimiter == " ")
    quoting = not _quotes_are_text(text.content, head)
    tabbed = [line for line in (lines if quoting else head.split("\n")) if "\t" in line]
    runs = not _all_equal(line.rstrip().count("\t") for line in tabbed) and _all_equal(
        len(_between_tabs(line)) for line in tabbed
    )
    return Dialect(delimiter, runs or (padded and quoting), quoting, runs)


def _all_equal(counts: Iterator[int]) -> bool:
    return len(set(counts)) == 1


def _between_tabs(line: str) -> list[str]:
    return [cell for cell in line.split("\t") if cell.strip()]


def _guess_delimiter(lines: list[str]) -> str:
    """The one that cuts the most lines into the same number of cells, or else blanks."""

    def agreement(delimiter: str) -> int:
        counts = Counter(line.count(delimiter) for line in lines if delimiter in line)
        return max(counts.values(), default=0)

    best = max(_DELIMITERS, key=agreement)
    if best == "\t" and agreement(best) and _tabs_are_blanks(lines):
        return " "
    if 2 * agreement(best) < len(lines) and _blanks_cut_alike(lines):
        return " "
    return best if agreement(best) else ","


def _blanks_cut_alike(lines: list[str]) -> bool:
    """Do four lines in five have as many words as the last? The header may be one short."""
    first, *others = counts = [len(line.split()) for line in lines] or [0]
    alike = others.count(counts[-1]) >= 0.8 * len(others)
    return first > 1 and alike and counts[-1] - first in (0, 1)


def _tabs_are_blanks(lines: list[str]) -> bool:
    """Do blanks and tabs together cut the table evenly, where tabs alone do not?

    Tabs alone fail if they cut unevenly, or leave two numbers in one cell. Titles and footers have
    no say: only the lines with numbers count, and the one above them.
    """
    counted = [i for i, line in enumerate(lines) if any(map(numbers.is_number, line.split()[:20]))]
    table = lines[max(counted[0] - 1, 0) : counted[-1] + 1] if counted else []
    if not _all_equal(len(line.split()) for line in table):
        return False
    cells = [_between_tabs(line) for line in table]
    if not _all_equal(map(len, cells)) and not _all_equal(line.count("\t") for line in table):
        return True
    return any(
        numbers.is_number(left) and numbers.is_number(right) and not numbers.is_number(cell.strip())
        for cell in cells[-1]
        for left, right in pairwise(cell.split())
    )


def _quotes_are_text(content: bytes, head: str) -> bool:
    """Was this tab file written without quoting, as most are?

    It was if some cell begins with a quote that the cell does not close, and the lines that such
    quotes would join are whole rows as they stand. A file that quotes on every line is not.
    """
    lines = [line for line in head.split("\n") if "\t" in line]
    if all(re.search(r'(^|\t)"[^\t]*"(\t|$)', line) for line in lines[:-1] or lines):
        return False
    tabs = Counter(line.count("\t") for line in lines).most_common(1)[0][0]
    unclosed = [match.start() for match in islice(_OPEN_AT_TAB.finditer(content), 100)]
    for start in unclosed:
        end = cell.end() if (cell := _QUOTED_CELL.match(content, start)) else start
        joined = content[content.rfind(b"\n", 0, start) + 1 : content.index(b"\n", end)]
        if any(line.count(b"\t") != tabs for line in joined.split(b"\n") if line):
            return False
    return bool(unclosed)
