"""SciPy's sparse matrices, which stay sparse if they are wide and mostly zeros."""

from typing import Any

import numpy as np

from mlcli.core.errors import DataError
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import is_worth_sparse
from mlcli.io.limits import check_attributes


def sparse_block(X: Any) -> Sparse | None:
    """A copy of `X`, or None if it is no sparse matrix or is better held dense."""
    if not hasattr(X, "tocsr") or X.ndim != 2 or X.dtype.kind not in "fiub":
        return None
    if not is_worth_sparse(X.shape[0], X.shape[1], X.nnz):
        return None
    check_attributes(X.shape[1], "X")
    rows = X.tocsr().astype(np.float64)
    try:
        rows.check_format(full_check=True)
    except ValueError as problem:
        raise DataError(f"X is a damaged sparse matrix: {problem}") from None
    rows.sum_duplicates()
    rows.eliminate_zeros()
    if np.isinf(rows.data).any():
        raise DataError("X holds an infinite number")
    indices = rows.indices.astype(np.int32, copy=False)
    return Sparse(rows.indptr.astype(np.int64), indices, rows.data, X.shape[1])
