"""The two matrix products that BLAS lacks: of sparse matrices, and of some lines of a table."""

# mypy: disable-error-code="valid-type, index"
from typing import Any

import cython
import numpy as np

Real = cython.fused_type(cython.float, cython.double)


def add_lines(
    table: Real[:, ::1],
    lines: cython.const[cython.int][::1],
    factors: cython.const[cython.double][::1],
    sums: cython.double[::1],
) -> None:
    """`sums += factors @ table[lines]`, in double precision and with no copy."""
    i: cython.Py_ssize_t
    column: cython.Py_ssize_t
    line: cython.Py_ssize_t
    factor: cython.double
    with cython.nogil:
        for i in range(lines.shape[0]):
            line, factor = lines[i], factors[i]
            for column in range(sums.shape[0]):
                sums[column] += factor * cython.cast(cython.double, table[line, column])


def sparse_products(left: Any, right_by_column: Any) -> Any:
    """A dense table with a line per row of `left`. Only cells in the same column ever meet."""
    starts: cython.const[cython.longlong][::1] = left.starts
    columns: cython.const[cython.int][::1] = left.indices
    values: cython.const[cython.double][::1] = left.values
    column_starts: cython.const[cython.longlong][::1] = right_by_column.starts
    other_rows: cython.const[cython.int][::1] = right_by_column.indices
    other_values: cython.const[cython.double][::1] = right_by_column.values
    assert left.width == len(right_by_column)
    table = np.zeros((len(left), right_by_column.width))
    products: cython.double[:, ::1] = table
    row: cython.Py_ssize_t
    cell: cython.longlong
    other: cython.longlong
    value: cython.double
    with cython.nogil:
        for row in range(products.shape[0]):
            for cell in range(starts[row], starts[row + 1]):
                value = values[cell]
                for other in range(column_starts[columns[cell]], column_starts[columns[cell] + 1]):
                    products[row, other_rows[other]] += value * other_values[other]
    return table
