"""Sharing a row's score out among the columns that its paths test."""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

if cython.compiled:
    from cython.cimports.mlcli.learners.boost.routing_kernel import Router
else:
    from mlcli.learners.boost.routing_kernel import Router


def add_effects(
    router: Router,
    trees: Any,
    outputs: cython.int,
    asked: cython.const[cython.int][::1],
    effects: cython.double[:, ::1],
) -> None:
    """Credit each test with the step from its node's mean value to that of the side taken.

    `asked` is the output to explain for each row, and `effects` is `rows x columns`.
    """
    right_share: cython.const[cython.double][::1] = trees.right_share
    means: cython.double[::1] = np.empty(256)
    tree: cython.Py_ssize_t
    first: cython.Py_ssize_t
    split: cython.Py_ssize_t
    row: cython.Py_ssize_t
    old: cython.int
    new: cython.Py_ssize_t
    gap: cython.double
    with cython.nogil:
        for tree in range(router.first.shape[0] - 1):
            first = router.first[tree]
            router.route(tree, 0, asked.shape[0])
            for new in range(router.first[tree + 1] - first + 1):
                means[new] = router.value[first + tree + new]
            # Undo the splits, last first, which takes every row back up its path.
            for split in range(router.first[tree + 1] - 1, first - 1, -1):
                old, new = router.leaf[split], split - first + 1
                gap = means[new] - means[old]
                means[old] += right_share[split] * gap
                for row in range(asked.shape[0]):
                    if asked[row] != tree % outputs:
                        continue
                    if router.reached[row] == new:
                        effects[row, router.column[split]] += (1 - right_share[split]) * gap
                        router.reached[row] = cython.cast(cython.uchar, old)
                    elif router.reached[row] == old:
                        effects[row, router.column[split]] -= right_share[split] * gap
