"""Numbers, names and rows as WEKA spells them. Some of its learners take a seed from a row."""

import math
import re
from functools import lru_cache

import numpy as np

from mlcli.core.arrays import Ints
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.random_kernel import Random
from mlcli.filters.nominal import number_labels

_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "\\'\"%"}
    | {"\t": "\\t", "\n": "\\n", "\r": "\\r", "\x1e": "\\u001E"}
)
_NEEDS_QUOTES = re.compile(r"[\\'\"%{},\x00-\x20]|^\??$")


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def quoted(text: str) -> str:
    """A name or label in an ARFF file."""
    return f"'{escaped(text)}'" if _NEEDS_QUOTES.search(text) else text


def in_full(number: float) -> str:
    """As Java writes a double: `10.0`, `1.0E-4`."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "-Infinity" if number < 0 else "Infinity"
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(float(number))
    digits, _, exponent = np.format_float_scientific(number, trim="0").partition("e")
    return f"{digits}E{int(exponent)}"


def rounded(number: float, decimals: int) -> str:
    """Half up, without trailing zeros, and with no more digits than tell the number apart."""
    if not math.isfinite(number):
        return in_full(number)
    if abs(number) * 10**decimals > 1e15:
        shortest = np.format_float_positional(float(number), trim="-")
        if len(shortest.partition(".")[2]) <= decimals:
            return shortest
    return number_labels([number], decimals)[0]


class RowSeeds:
    """WEKA's data-seeded generators: the seed is added to the hash of a random row's text."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        # The class stands where it stood in the file.
        place = {name: number for number, name in enumerate(data.reading.columns)}
        names = data.names
        self._columns = sorted(range(len(names)), key=lambda a: place.get(names[a], 0))
        self._hashes: dict[int, int] = {}

    def generator(self, seed: int, rows: Ints | None = None) -> Random:
        """For a learner that trains on these rows of the data; by default on all."""
        row = Random(seed).below(len(self._data if rows is None else rows))
        row = row if rows is None else int(rows[row])
        if row not in self._hashes:
            self._hashes[row] = _java_hash(self._text(row))
        return Random(self._hashes[row] + seed)

    def _text(self, row: int) -> str:
        attributes, cells = self._data.attributes, self._data.take(np.array([row])).cells[:, 0]
        values = [(attributes[a], cells.item(a)) for a in self._columns]
        if self._data.sparse is None and not self._data.reading.sparse_rows:
            return ",".join(_cell_text(*value) for value in values)
        stored = (f"{i} {_cell_text(each, cell)}" for i, (each, cell) in enumerate(values) if cell)
        return f"{{{','.join(stored)}}}"


def _cell_text(attribute: Attribute, cell: float) -> str:
    if math.isnan(cell):
        return "?"
    if attribute.type == "date":
        from mlcli.io.arff_header import DEFAULT_DATE_FORMAT
        from mlcli.io.dates import DatePattern

        pattern = DatePattern(attribute.date_format or DEFAULT_DATE_FORMAT)
        return quoted(pattern.format_all(np.array([cell]))[0])
    if attribute.type != "numeric":
        return quoted(attribute.values[int(cell)])
    return _number_text(cell.hex())


@lru_cache(maxsize=4096)
def _number_text(bits: str) -> str:
    """Keyed by the bits, since 0 and -0 are equal but are spelt apart."""
    return rounded(float.fromhex(bits), 6)


def _java_hash(text: str) -> int:
    """The sum of each UTF-16 unit times a falling power of 31, wrapped to signed 32 bits."""
    units = np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2")
    powers = np.full(len(units), 31, np.uint32)
    powers[0] = 1
    total = int(units[::-1] @ powers.cumprod(dtype=np.uint32))
    return (total + 2**31) % 2**32 - 2**31
