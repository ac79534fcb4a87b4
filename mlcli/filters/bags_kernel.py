"""Cutting UTF-8 texts into words, and numbering each distinct word through a hash table."""

# mypy: disable-error-code="valid-type, no-any-return"
import os
from typing import Any

import cython
import numpy as np

GAP = cython.declare(cython.int, 0)
LETTER = cython.declare(cython.int, 1)
UNSPACED = cython.declare(cython.int, 2)
LOW_BITS = cython.declare(cython.ulonglong, 0xFFFFFFFF)
ALL_BITS = cython.declare(cython.ulonglong, 0xFFFFFFFFFFFFFFFF)
SHORT = cython.declare(cython.int, 8)


@cython.final
@cython.cclass
class Lexicon:
    """Word `n` is `spellings[starts[n]:starts[n + 1] - 1]`; a line feed follows each.

    A slot is two numbers: a key, which is a SHORT word's bytes or a longer one's hash, and the
    word's size above its number. `kinds` says of each code point whether it is a GAP, a LETTER, or
    a word by itself in an UNSPACED script. `letters` has for each byte that is an ASCII letter the
    one to put in its place, and otherwise 0.
    """

    kinds: cython.const[cython.uchar][::1]
    letters: cython.const[cython.uchar][::1]
    spellings: cython.uchar[::1]
    starts: cython.longlong[::1]
    slots: cython.ulonglong[::1]
    line: cython.uchar[::1]
    word_starts: cython.longlong[::1]
    numbers: cython.int[::1]
    seed: cython.ulonglong
    spare_bits: cython.int
    size: cython.int
    stopped: cython.int
    ngrams: cython.int
    found: cython.longlong

    def __init__(self, kinds: Any, letters: Any, ngrams: int, stop: list[bytes]) -> None:
        """The `stop` words, which are distinct, get the lowest numbers and are never reported."""
        self.kinds, self.letters, self.ngrams, self.size = kinds, letters, ngrams, 0
        # No file can be made to collide in the table. The numbers do not depend on the seed.
        self.seed, self.spare_bits = int.from_bytes(os.urandom(8)) | 1, 64 - 9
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
        starts: cython.const[cython.longlong][::1],
        ends: cython.longlong[::1],
    ) -> Any:
        """The numbers of all the texts' words, end to end; `ends` gets where each text's stop."""
        numbers = np.empty((len(texts) + 1) * (self.ngrams + 1), np.int32)
        self.numbers, self.found = numbers.data, 0
        self.line = np.empty(2 * len(texts) + 2, np.uint8).data
        text: cython.Py_ssize_t
        with cython.nogil:
            for text in range(ends.shape[0]):
                self._cut_text(texts, self.letters, self.line, starts[text], starts[text + 1])
                ends[text] = self.found
        return numbers[: self.found].copy()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _cut_text(
        self,
        texts: cython.const[cython.uchar][::1],
        letters: cython.const[cython.uchar][::1],
        line: cython.uchar[::1],
        at: cython.longlong,
        end: cython.longlong,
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
        key: cython.ulonglong
        plain: cython.bint
        letter: cython.uchar
        while at < end:
            kind, size = self._kind(texts, at), _size(texts[at])
            if kind == GAP:
                at, before = at + size, GAP
                continue
            # Neighbours in an unspaced script are always paired, since most words there are two.
            longest = max(self.ngrams, 2) if kind == before == UNSPACED else self.ngrams
            start = length + (0 if kind == before == UNSPACED else 1)
            line[length], length = 32, start
            key, plain = 0, True
            while True:
                while at < end and (letter := letters[texts[at]]):
                    line[length], key = letter, ((key << 8) | letter) & ALL_BITS
                    at, length = at + 1, length + 1
                if length > start and (at == end or self._kind(texts, at) != LETTER):
                    break
                size, plain = _size(texts[at]), False
                for run in range(size):
                    line[length + run] = texts[at + run]
                at, length = at + size, length + size
                if kind == UNSPACED:
                    break
            if plain and length - start <= SHORT:
                number = self._find(key, start, length)
            else:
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
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _number(self, start: cython.longlong, end: cython.longlong) -> cython.int:
        """The number of the word `line[start:end]`, which is added if it is new."""
        key: cython.ulonglong = 0
        at: cython.longlong
        for at in range(start, end):
            if end - start <= SHORT:
                key = (key << 8) | self.line[at]
            else:
                key = (((key ^ (key >> 29)) + self.line[at]) * self.seed) & ALL_BITS
        return self._find(key, start, end)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _find(
        self, key: cython.ulonglong, start: cython.longlong, end: cython.longlong
    ) -> cython.int:
        size: cython.ulonglong = end - start
        slot: cython.ulonglong = self._home(key)
        number: cython.int
        shift: cython.longlong
        at: cython.longlong
        while self.slots[slot + 1]:
            if self.slots[slot] == key and self.slots[slot + 1] >> 32 == size:
                number = cython.cast(cython.int, self.slots[slot + 1] & LOW_BITS)
                if end - start <= SHORT:
                    return number
                shift, at = self.starts[number] - start, start
                while at < end and self.line[at] == self.spellings[at + shift]:
                    at += 1
                if at == end:
                    return number
            slot = (slot + 2) & (self.slots.shape[0] - 1)
        self.slots[slot], self.slots[slot + 1] = key, (size << 32) | self.size
        return self._add(start, end)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _home(self, key: cython.ulonglong) -> cython.ulonglong:
        """The first slot to try, by multiply-shift hashing."""
        return (((key * self.seed) & ALL_BITS) >> self.spare_bits) << 1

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
        if 4 * self.size >= self.slots.shape[0]:
            with cython.gil:
                self._grow()
        return self.size - 1

    @cython.cfunc
    def _grow(self) -> None:
        old: cython.ulonglong[::1] = self.slots
        self.slots = np.zeros(2 * old.shape[0], np.uint64).data
        self.starts = np.resize(self.starts, old.shape[0] // 2 + 1).data
        self.spare_bits -= 1
        slot: cython.ulonglong
        k: cython.Py_ssize_t
        for k in range(0, old.shape[0], 2):
            if old[k + 1]:
                slot = self._home(old[k])
                while self.slots[slot + 1]:
                    slot = (slot + 2) & (self.slots.shape[0] - 1)
                self.slots[slot], self.slots[slot + 1] = old[k], old[k + 1]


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
