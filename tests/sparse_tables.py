"""Tables that are mostly zeros, for the tests of several learners."""

import numpy as np

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.learner import Context
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable
from mlcli.learners.catalogue import LEARNERS

LABELS = ("a", "b", "c")


def awkward(labels=3, rows=150, seed=0):
    """Mostly zeros, with negative and missing cells, a constant, a time and a nominal column."""
    random = np.random.default_rng(seed)
    cells = random.integers(-1, 4, (80, rows)) * (random.random((80, rows)) < 0.05) / 1
    signal = random.normal(size=(3, 80)) @ cells + random.normal(size=(3, rows))
    cells[:20][random.random((20, rows)) < 0.02] = np.nan
    cells[70], cells[71] = 0.1, 1.7e12 + random.integers(0, 99, rows)
    cells[72] = np.where(random.random(rows) < 0.1, np.nan, random.integers(0, 3, rows))
    attributes = [Attribute(f"x{j}") for j in range(80)]
    attributes[72] = Attribute("colour", "nominal", LABELS)
    attributes.append(Attribute("y", "nominal", LABELS[:labels]) if labels else Attribute("y"))
    cells = np.vstack([cells, signal[:labels].argmax(axis=0) if labels else signal[0]])
    return Dataset(attributes, cells, random.integers(1, 4, rows) / 1)


def held_sparse(data):
    nominal = [j for j, each in enumerate(data.attributes) if each.is_nominal]
    table = SparseTable.of(Sparse.of_dense(data.cells)).with_dense(nominal)
    return Dataset(data.attributes, table, data.weights)


def texts(labels=3, rows=200):
    """Counts of 100 words, of which word k is frequent in class k."""
    random = np.random.default_rng(1)
    y = random.integers(0, labels or 3, rows)
    counts = random.poisson(0.05 + 2 * (np.arange(100)[:, None] == y)) / 1
    attributes = [Attribute(f"text:w{j}", is_word=True) for j in range(100)]
    attributes.append(Attribute("y", "nominal", LABELS[:labels]) if labels else Attribute("y"))
    return held_sparse(Dataset(attributes, np.vstack([counts, y]))), counts.T, y


def fit(data, spec):
    model = LEARNERS.parse(spec).fit(data, Context())
    model.check(data.attributes)
    return model
