"""How often each text of a column has each word. Nothing is learnt, so all folds share it."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from threading import Lock
from typing import Literal

import numpy as np

from mlcli.core import scripts
from mlcli.core.arrays import Ints, Longs, offsets
from mlcli.core.attribute import Attribute
from mlcli.core.errors import require
from mlcli.core.sparse import Sparse
from mlcli.core.threads import jobs, parallel_map
from mlcli.filters.bags_kernel import Lexicon, count_runs

MAX_NGRAMS = 5
PIECE_CHARACTERS = 1 << 19
_GAP, _LETTER, _UNSPACED = range(3)
_CUTTING = Lock()
_LINE_FEED = "\ufdd0"

Gaps = Literal["spaces", "scripts", "weka"]
"""Words end at space and punctuation; also after each character of an unspaced script; or where
WEKA ends them."""


@dataclass(frozen=True, eq=False)
class Bags:
    """`counts` has a row for each text, and then an empty one; its columns are the `words`."""

    words: list[str]
    counts: Sparse

    @cached_property
    def number_of(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))


@dataclass(frozen=True)
class Splitter:
    """How texts are cut into words, and into runs of up to `ngrams` words."""

    lowercase: bool
    gaps: Gaps
    ngrams: int = 1
    stop: tuple[str, ...] = ()
    edges: tuple[int, ...] = ()
    """In place of `gaps`, the code points at which a run of gaps starts or stops, in turn."""

    def bags(self, attribute: Attribute) -> Bags:
        require(1 <= self.ngrams <= MAX_NGRAMS, "a filter's runs of words are too long")
        points = [0, *self.edges, 0x110000]
        require(points == sorted(points), "a filter's delimiters are damaged")
        with _CUTTING:
            if not isinstance(bags := attribute.cache.get(self), Bags):
                bags = attribute.cache[self] = self._with_lines((*attribute.values, ""))
        return bags

    def _with_lines(self, texts: Sequence[str]) -> Bags:
        """Count the words. A line feed within one gets a stand-in, as the kernel parts by those."""
        if _kinds(self.gaps, self.edges)[10] == _GAP:
            return self._count(texts)
        bags = self._count([text.replace("\n", _LINE_FEED) for text in texts])
        return Bags([word.replace(_LINE_FEED, "\n") for word in bags.words], bags.counts)

    def _count(self, texts: Sequence[str]) -> Bags:
        """Count the words on threads. Each numbers them in its own way, so they are then sorted."""
        starts = offsets(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
        cuts = np.searchsorted(starts, np.arange(0, starts[-1], PIECE_CHARACTERS))
        pieces = [slice(*ends) for ends in pairwise(sorted({*cuts.tolist(), len(texts)}))]
        size = max(4, -(-len(pieces) // jobs()))
        shares = [pieces[start : start + size] for start in range(0, len(pieces), size)]
        found = parallel_map(lambda share: self._cut([texts[piece] for piece in share]), shares)
        words = sorted({word for own, _ in found for word in own})
        number_of = dict(zip(words, range(len(words)), strict=True))
        room = sum(len(numbers) for _, cut in found for numbers, _ in cut)
        # Room that is never written takes no memory.
        indices, counts, sizes = np.empty(room, np.int32), np.empty(room), []
        stored = 0
        for own, cut in found:
            places = np.fromiter(map(number_of.__getitem__, own), np.uint32, len(own))
            while cut:
                numbers, ends = cut.pop(0)
                sizes.append(np.empty_like(ends))
                keys, mask = _sorted_by_text(places.take(numbers), ends, len(words))
                stored += count_runs(keys, ends, mask, indices[stored:], counts[stored:], sizes[-1])
        starts = offsets(np.concatenate(sizes))
        return Bags(words, Sparse(starts, indices[:stored], counts[:stored], len(words)))

    def _cut(self, pieces: list[Sequence[str]]) -> tuple[list[str], list[tuple[Ints, Longs]]]:
        """The words met, and for each piece their numbers in turn, with where each text ends."""
        stop = [word for word in set(self._encoded(self.stop)) if word and b"\n" not in word]
        kinds = _kinds(self.gaps, self.edges)
        letters = bytes(byte * (byte < 128 and kinds[byte] == _LETTER) for byte in range(256))
        lexicon = Lexicon(kinds, letters.lower() if self.lowercase else letters, self.ngrams, stop)
        cut = []
        for texts in pieces:
            # The kernel itself makes ASCII letters small.
            plain = (joined := "".join(texts)).isascii()
            encoded = [joined.encode()] if plain else self._encoded(texts)
            sizes = np.fromiter(map(len, texts if plain else encoded), np.int64)
            ends = np.empty_like(sizes)
            cut.append((lexicon.cut(b"".join(encoded), offsets(sizes).data, ends.data), ends))
        return lexicon.words(), cut

    def _encoded(self, texts: Sequence[str]) -> list[bytes]:
        plain: Iterable[str] = map(str.lower, texts) if self.lowercase else texts
        if self.gaps != "weka":
            plain = (unicodedata.normalize("NFC", text) for text in plain)
        return [text.encode("utf-8", "surrogatepass") for text in plain]


def _sorted_by_text(numbers: np.ndarray, ends: Longs, words: int) -> tuple[np.ndarray, int]:
    """Sort each text's word numbers. With the text in the spare bits, one sort does many texts."""
    bits = words.bit_length()
    sizes, step = np.diff(ends, prepend=0), min(1 << (32 - bits), 32)
    numbers |= np.repeat((np.arange(len(ends)) % step << bits).astype(np.uint32), sizes)
    for start, end in pairwise([0, *ends[step - 1 :: step].tolist(), len(numbers)]):
        numbers[start:end].sort()
    return numbers, (1 << bits) - 1


@cache
def _kinds(gaps: Gaps, edges: tuple[int, ...]) -> bytes:
    """What each code point is to the kernel."""
    kinds = np.full(0x110000, _LETTER, np.uint8)
    if edges:
        for low, high in zip(edges[::2], edges[1::2], strict=False):
            kinds[low:high] = _GAP
        kinds[ord(_LINE_FEED)] = kinds[10]
        return kinds.tobytes()
    if gaps == "weka":
        kinds[list(b" \t\r\n.,;:'\"()?!")] = _GAP
        return kinds.tobytes()
    ranges = [(scripts.GAPS, _GAP)]
    if gaps == "scripts":
        ranges += [(scripts.UNSPACED, _UNSPACED), (scripts.UNSPACED_GAPS, _GAP)]
    for spans, kind in ranges:
        for low, high in spans:
            kinds[low : high + 1] = kind
    return kinds.tobytes()
