"""Make the benchmark's texts and sparse rows: `texts.py FOLDER NAME`.

`texts-ROWS` is a TSV file of 70 words a row; `bags-ROWS` has their counts, as LIBSVM and ARFF.
`texts-test-ROWS` and `bags-test-ROWS` have a tenth as many other rows.
Words follow Zipf's law over a vocabulary of 100,000; in spam, one in ten is swapped for another.
"""

import sys
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import scipy.sparse

import mlcli
from mlcli.io.write import save

VOCABULARY, WORDS = 100_000, 70


def draw(random, rows):
    shares = np.cumsum(1 / np.arange(1, VOCABULARY + 1))
    words = np.searchsorted(shares / shares[-1], random.random((rows, WORDS)))
    is_spam = random.random(rows) < 0.5
    swapped = is_spam[:, None] & (random.random(words.shape) < 0.1)
    return (words + 7 * swapped) % VOCABULARY, is_spam


def main(folder, name):
    kind, _, rows = name.rpartition("-")
    held_out, stem = kind.endswith("-test"), Path(folder) / name
    words, is_spam = draw(
        np.random.default_rng(int(held_out)), int(rows) // (10 if held_out else 1)
    )
    if kind.startswith("bags"):
        places = np.repeat(np.arange(len(words)), WORDS), words.ravel()
        counts = scipy.sparse.coo_array((np.ones(words.size), places), (len(words), VOCABULARY))
        data = mlcli.from_arrays(counts, is_spam.astype(int))
        for suffix in ".libsvm", ".arff":
            save(data, stem.with_suffix(suffix))
        return
    random = np.random.default_rng(2)
    letters = random.choice(list(ascii_lowercase), (VOCABULARY, 8))
    spellings = ["".join(each[: random.integers(4, 9)]) for each in letters]
    with stem.with_suffix(".tsv").open("w") as file:
        file.write("text\tlabel\n")
        for row, spam in zip(words, is_spam, strict=True):
            text = " ".join([spellings[word] for word in row.tolist()])
            file.write(f"{text}\t{'spam' if spam else 'ham'}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
