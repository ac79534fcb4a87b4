"""The words and values of WEKA's StringToWordVector, for `words:compat=weka`."""

import re
import warnings
from bisect import bisect
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from mlcli.core.arrays import row_numbers
from mlcli.core.attribute import numeric_attributes
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.core.sparse import Sparse
from mlcli.filters.columns import replace_by_sparse

if TYPE_CHECKING:
    from mlcli.filters.vocabulary import Vocabulary
    from mlcli.filters.words import Words


@cache
def gap_edges(delimiters: str | None) -> tuple[int, ...]:
    """Where the runs of code points in a regular expression's set start and stop."""
    if delimiters is None:
        return ()
    try:
        if not re.fullmatch(r"(?s)(\\.|[^][\\&]|&(?!&))+", delimiters):
            raise re.error("write [ and ] with a backslash before them")
        with warnings.catch_warnings(action="ignore"):
            gaps = re.compile(f"[{delimiters}]+", re.ASCII)
    except re.error as problem:
        raise UsageError(
            f"the delimiters {delimiters!r} are no set of characters: {problem}"
        ) from None
    every = np.arange(0x110000, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    return tuple(edge for run in gaps.finditer(every) for edge in run.span()) or (0, 0)


def fit_pooled(options: "Words", blank: "Vocabulary", every: Dataset) -> "Vocabulary":
    """Each class keeps its own most frequent words, ties and all. Row weights do not count."""
    by_class = options.per_class and every.has_nominal_class
    data = every.with_known_class() if by_class else every
    groups = data.target.astype(np.int32) if by_class else np.zeros(len(data), np.int32)
    met = {word for i in blank.columns for word in blank.splitter.bags(data.attributes[i]).words}
    blank_is_gap = not blank.edges or bisect(blank.edges, ord(" ")) % 2
    if options.shortest > 1 and not blank_is_gap:
        raise UsageError("words: a shortest run above 1 needs the blank among the delimiters")
    stop = {line.strip() for line in options.stop_lines if not line.strip().startswith("#")}
    if stop or options.shortest > 1:
        met = {w for w in met if w.count(" ") >= options.shortest - 1 and w.lower() not in stop}
    words = sorted(met, key=lambda word: word.encode("utf-16-be", "surrogatepass"))
    counts = _pooled_counts(replace(blank, words=(tuple(words),)), data)
    rows_with, kept = np.zeros(len(words)), []
    for group in np.unique(groups):
        rows = row_numbers(groups == group)
        times = counts.transposed_times(np.ones(len(rows)), rows)
        least = max(options.min_rows, np.sort(times)[-options.most_words :][:1].sum())
        kept += np.flatnonzero((times >= least) & (rows_with == 0)).tolist()
        rows_with += counts.stored_per_column(rows) * (times >= least)
    weighed = options.value in ("idf", "tfidf")
    factors = np.log(len(data) / rows_with[kept]) if weighed else np.ones(len(kept))
    fitted = replace(blank, words=(tuple(words[k] for k in kept),), factors=(factors,), pooled=True)
    fitted = replace(fitted, prefix=options.prefix or "")
    if options.length != "mean":
        return replace(fitted, length=0.0 if options.length == "none" else float(options.length))
    norms = np.sqrt(fitted.values(_pooled_counts(fitted, every), 0).squared_norms())
    return replace(fitted, length=float(norms.sum() / max(len(norms), 1)))


def pooled_table(vocabulary: "Vocabulary", data: Dataset) -> Dataset:
    """The other attributes come first, and then the words, under their bare names."""
    texts = vocabulary.columns.tolist()
    values = vocabulary.values(_pooled_counts(vocabulary, data), 0)
    others = sorted(set(range(len(data.attributes))).difference(texts))
    last = np.array([len(others)], np.int32)
    words = [numeric_attributes((vocabulary.prefix + w for w in vocabulary.words[0]), is_word=True)]
    return replace_by_sparse(data.select([*others, *texts[:1]]), last, words, lambda _: values)


def _pooled_counts(vocabulary: "Vocabulary", data: Dataset) -> Sparse:
    parts = [vocabulary.counts(data, index, 0) for index in vocabulary.columns.tolist()]
    if len(parts) == 1:
        return parts[0]
    width = len(vocabulary.words[0])
    places = np.concatenate([p.row_of_cells().astype(np.int64) * width + p.indices for p in parts])
    distinct, numbers = np.unique(places, return_inverse=True)
    sums = np.bincount(numbers, np.concatenate([part.values for part in parts]))
    return Sparse.of_cells(*np.divmod(distinct, max(width, 1)), sums, (len(data), width))
