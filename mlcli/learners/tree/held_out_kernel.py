"""Judging the nodes of a finished tree on rows that it was not grown on."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

if cython.compiled:
    from cython.cimports.mlcli.learners.tree.walk_kernel import Walker
else:
    from mlcli.learners.tree.walk_kernel import Walker


def held_out_errors(
    tree: Walker,
    rows: cython.const[cython.int][::1],
    weights: cython.const[cython.double][::1],
    targets: cython.const[cython.double][::1],
    parents: cython.const[cython.int][::1],
    squared: cython.bint,
) -> tuple[Any, Any]:
    """Each node's loss if it were a leaf, and its loss on the rows that end there now."""
    as_leaf: cython.double[::1] = np.zeros(tree.attribute.shape[0])
    ending: cython.double[::1] = np.zeros(tree.attribute.shape[0])
    i: cython.Py_ssize_t
    end: cython.int
    node: cython.int
    miss: cython.double
    tree.rows = rows
    with cython.nogil:
        for i in range(rows.shape[0]):
            for end in range(tree.reach_next(i)):
                node = tree.ends[end]
                while node >= 0:
                    miss = targets[i] - tree.answer[node]
                    miss = miss * miss if squared else cython.cast(cython.double, miss != 0)
                    miss *= weights[i] * tree.end_shares[end]
                    as_leaf[node] += miss
                    if node == tree.ends[end]:
                        ending[node] += miss
                    node = parents[node]
    return np.asarray(as_leaf), np.asarray(ending)


def add_gains(
    tree: Walker,
    rows: cython.const[cython.int][::1],
    weights: cython.const[cython.double][::1],
    targets: cython.const[cython.double][::1],
    parents: cython.const[cython.int][::1],
    squared: cython.bint,
    gains: cython.double[::1],
) -> None:
    """Credit each attribute with how far its tests move these rows' answers toward the truth.

    A step earns the rise in the true class's probability, or the change in the mean times the
    error before it. On training rows, these add up to the fall in impurity.
    """
    i: cython.Py_ssize_t
    end: cython.int
    node: cython.int
    parent: cython.int
    after: cython.double
    before: cython.double
    tree.rows = rows
    with cython.nogil:
        for i in range(rows.shape[0]):
            for end in range(tree.reach_next(i)):
                node = tree.ends[end]
                before = _belief(tree, node, targets[i], squared)
                while node:
                    parent, after = parents[node], before
                    before = _belief(tree, parent, targets[i], squared)
                    after = (after - before) * (targets[i] - before if squared else 1)
                    gains[tree.attribute[parent]] += weights[i] * tree.end_shares[end] * after
                    node = parent


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _belief(
    tree: Walker, node: cython.int, label: cython.double, mean: cython.bint
) -> cython.double:
    if mean:
        return tree.answer[node]
    return tree.tally(node, cython.cast(cython.int, label)) / tree.weight[node]
