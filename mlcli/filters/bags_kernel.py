"""Cutting UTF-8 texts into words, and numbering each distinct word through a hash table."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

GAP = cython.declare(cython.int, 0)
LETTER = cython.declare(cython.int, 1)
UNSPACED = cython.declare(cython.int, 2)
LOW_BITS = cython.declare(cython.ulonglong, 0xFFFFFFFF)


@cython.final
@cython.cclass
class Lexicon:
    """Word `n` is `spellings[starts[n]:starts[n + 1] - 1]`; a line feed follows each.

    A slot holds a word's hash above its number plus 1, or is 0. `kinds` says of each code point
    whether it is a GAP, a LETTER, or a word by itself in an UNSPACED script.
    """

    kinds: cython.const[cython.uchar][::1]
    spellings: cython.uchar[::1]
    starts: cython.longlong[::1]
    slots: cython.ulonglong[::1]
    line: cython.uchar[::1]
    word_starts: cython.longlong[::1]
    numbers: cython.int[::1]
    seed: cython.ulonglong
    size: cython.int
    stopped: cython.int
    ngrams: cython.int
    found: cython.longlong

    def __init__(self, kinds: Any, ngrams: int, stop: list[bytes]) -> None:
        """The `stop` words, which are distinct, get the lowest numbers and are never reported."""
        self.kinds, self.ngrams, self.size = kinds, ngrams, 0
        # No file can be made to collide in the table. The numbers do not depend on the seed.
        self.seed = hash("lexicon") & 0xFFFFFFFF
        self.spellings, self.starts = np.empty(1024, np.uint8).data, np.zeros(513, np.int64).data
        self.slots, self.word_starts = np.zeros(1024, np.uint64).data, np.zeros(16, np.int64).data
        for word in stop:
            self.line = bytearray(word)
            self._number(0, len(word))
        self.stopped = self.size

    def words(self) -> list[str]:
        spellings = bytes(self.spellings[: self.starts[self.size]])
        return spellings.decode(errors="surrogatepass").split("\n")[: self.size]

    def cut(
        self,
        texts: cython.const[cython.uchar][::1],
        text_starts: cython.const[cython.longlong][::1],
        ends: cython.longlong[::1],
    ) -> Any:
        """The numbers of all the texts' words, end to end; `ends` gets where each text's stop."""
        numbers = np.empty((texts.shape[0] + 1) * (self.ngrams + 1), np.int32)
        self.numbers, self.found = numbers.data, 0
        self.line = np.empty(2 * texts.shape[0] + 2, np.uint8).data
        text: cython.Py_ssize_t
        with cython.nogil:
            for text in range(ends.shape[0]):
                self._cut_text(texts, text_starts[text], text_starts[text + 1])
                ends[text] = self.found
        return numbers[: self.found].copy()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _cut_text(
        self, texts: cython.const[cython.uchar][::1], at: cython.longlong, end: cython.longlong
    ) -> cython.int:
        """Copy the words to `line`, one space apart, so that a run of words is a span of it."""
        length: cython.longlong = 0
        count: cython.longlong = 0
        start: cython.longlong
        before: cython.int = GAP
        kind: cython.int
        size: cython.int
        number: cython.int
        run: cython.int
        longest: cython.int
        while at < end:
            kind, size = self._kind(texts, at), _size(texts[at])
            if kind == GAP:
                at, before = at + size, GAP
                continue
            # Neighbours in an unspaced script are always paired, since most words there are two.
            longest = max(self.ngrams, 2) if kind == before == UNSPACED else self.ngrams
            start = length + (0 if kind == before == UNSPACED else 1)
            self.line[length], length = 32, start
            while True:
                for run in range(size):
                    self.line[length + run] = texts[at + run]
                at, length = at + size, length + size
                if kind == UNSPACED or at == end or self._kind(texts, at) != LETTER:
                    break
                size = _size(texts[at])
            number = self._number(start, length)
            if number < self.stopped:
                length, before = start - (0 if kind == before == UNSPACED else 1), GAP
                continue
            self.numbers[self.found], self.word_starts[count & 15] = number, start
            self.found, count, before = self.found + 1, count + 1, kind
            for run in range(2, min(longest, count) + 1):
                number = self._number(self.word_starts[(count - run) & 15], length)
                self.numbers[self.found] = number
                self.found += number >= self.stopped
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _kind(self, texts: cython.const[cython.uchar][::1], at: cython.longlong) -> cython.int:
        point: cython.int = texts[at]
        if point < 128:
            return self.kinds[point]
        size: cython.int = _size(point)
        k: cython.int
        point &= 127 >> size
        for k in range(1, size):
            point = (point << 6) | (texts[at + k] & 63)
        return self.kinds[point]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _number(self, start: cython.longlong, end: cython.longlong) -> cython.int:
        """The number of the word `line[start:end]`, which is added if it is new."""
        code: cython.ulonglong = self.seed
        at: cython.longlong
        for at in range(start, end):
            code = ((code ^ self.line[at]) * 0x01000193) & LOW_BITS
        code = ((code ^ (code >> 15)) * 0x2C1B3C6D) & LOW_BITS
        code ^= code >> 16
        mask: cython.ulonglong = self.slots.shape[0] - 1
        slot: cython.ulonglong = code & mask
        number: cython.int
        shift: cython.longlong
        while self.slots[slot]:
            if self.slots[slot] >> 32 == code:
                number = cython.cast(cython.int, self.slots[slot] & LOW_BITS) - 1
                shift, at = self.starts[number] - start, start
                # The line feed after the spelling differs from every byte of a word.
                while at < end and self.line[at] == self.spellings[at + shift]:
                    at += 1
                if at == end and self.spellings[at + shift] == 10:
                    return number
            slot = (slot + 1) & mask
        self.slots[slot] = (code << 32) | (self.size + 1)
        return self._add(start, end)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _add(self, start: cython.longlong, end: cython.longlong) -> cython.int:
        shift: cython.longlong = self.starts[self.size] - start
        at: cython.longlong
        if end + shift >= self.spellings.shape[0]:
            with cython.gil:
                self.spellings = np.resize(self.spellings, 2 * (end + shift)).data
        for at in range(start, end):
            self.spellings[at + shift] = self.line[at]
        self.spellings[end + shift] = 10
        self.size += 1
        self.starts[self.size] = end + shift + 1
        if 2 * self.size >= self.slots.shape[0]:
            with cython.gil:
                self._grow()
        return self.size - 1

    @cython.cfunc
    def _grow(self) -> None:
        old: cython.ulonglong[::1] = self.slots
        self.slots = np.zeros(2 * old.shape[0], np.uint64).data
        self.starts = np.resize(self.starts, old.shape[0] + 1).data
        mask: cython.ulonglong = self.slots.shape[0] - 1
        slot: cython.ulonglong
        k: cython.Py_ssize_t
        for k in range(old.shape[0]):
            if old[k]:
                slot = (old[k] >> 32) & mask
                while self.slots[slot]:
                    slot = (slot + 1) & mask
                self.slots[slot] = old[k]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _size(byte: cython.int) -> cython.int:
    """How many bytes a UTF-8 character has, by its first."""
    return 1 if byte < 128 else 2 if byte < 224 else 3 if byte < 240 else 4


def count_runs(
    keys: cython.const[cython.uint][::1],
    ends: cython.const[cython.longlong][::1],
    mask: cython.uint,
    words: cython.int[::1],
    counts: cython.double[::1],
    sizes: cython.longlong[::1],
) -> int:
    """Turn each text's sorted keys, whose `mask` bits are a word, into words and their counts."""
    text: cython.Py_ssize_t
    at: cython.longlong = 0
    start: cython.longlong
    size: cython.longlong = 0
    with cython.nogil:
        for text in range(ends.shape[0]):
            sizes[text] = -size
            while at < ends[text]:
                start = at
                while at < ends[text] and keys[at] == keys[start]:
                    at += 1
                words[size], counts[size] = keys[start] & mask, at - start
                size += 1
            sizes[text] += size
    return size
