"""Data that is in memory already: pandas frames, Arrow tables and NumPy arrays."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute, numeric_attributes
from mlcli.core.columns import listed_columns
from mlcli.core.dataset import Dataset, Task
from mlcli.core.errors import DataError, UsageError
from mlcli.core.limits import check_cells
from mlcli.core.sparse import Sparse
from mlcli.core.sparse_table import SparseTable
from mlcli.core.threads import blocks, parallel_map
from mlcli.io.arrow import copy_codes, copy_numbers
from mlcli.io.column import Column
from mlcli.io.dates import in_range, iso_pattern
from mlcli.io.options import ReadOptions
from mlcli.io.scipy_matrix import sparse_block
from mlcli.io.settle import likes_by_position, settle

_IN_A_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def read_table(
    table: Any,
    options: ReadOptions,
    *,
    name: str = "data",
    file: str | None = None,
    declared: bool = False,
) -> Dataset:
    """A pandas DataFrame, whose index is left out, or anything that Arrow takes for a table.

    Unless the types are `declared`, text and a class of whole numbers are read as in a CSV file.
    """
    names, columns = _named_columns(table)
    unwanted = set(listed_columns(names, *options.ignore))
    if options.like:
        unwanted |= set(range(len(names))).difference(likes_by_position(names, options))
    try:
        cells = _room(len(columns), len(columns[0]) if columns else 0)
        attributes = [
            _copy(names[index], column, cells[index], needed=index not in unwanted)
            for index, column in enumerate(columns)
        ]
    except DataError as error:
        raise DataError(error.cause, file) from None
    if options.as_typed:
        options, declared = ReadOptions(options.class_column, ignore=options.ignore), True
    return _settle(Dataset(attributes, cells, name=name, source=file), options, declared)


def from_arrays(
    X: ArrayLike,
    y: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    weights: ArrayLike | None = None,
    task: Task | None = None,
    *,
    like: Sequence[Attribute] = (),
) -> Dataset:
    """`X` is `rows x features`, with NaN or None for missing; `y` is the class.

    `names` are those of the features, and perhaps then of the class: by default `x1`, `x2`, ...
    and `y`. Whole numbers in `y` are labels as they are in a CSV file, unless `task` says.
    `like` is a model's attributes, for test data.
    """
    if (block := sparse_block(X)) is not None:
        # The class is read as it is beside an empty table.
        given = _all_names(names, [], block.width, y is not None)
        empty, few = np.full((len(block), 1), np.nan), [given[0], *given[block.width :]]
        beside = from_arrays(empty, y, few, weights, task, like=like)
        return _with_block(block, given, beside, like)
    matrix = None if _is_table(X) else _matrix(X)
    own_names, columns = _named_columns(X) if matrix is None else ([], list(matrix.T))
    rows = len(matrix) if matrix is not None else len(columns[0]) if columns else 0
    features = len(columns)
    given = _all_names(names, own_names, features, y is not None)
    if y is not None:
        columns.append(y if hasattr(y, "iloc") and np.ndim(y) == 1 else _vector(y, "y"))
        if len(columns[-1]) != rows:
            raise DataError(f"X has {rows} rows, but y has {len(columns[-1])}")
    cells = _room(len(columns), rows)
    attributes = []
    if matrix is not None and matrix.dtype.kind in "fiub":
        # Turning the matrix block by block stays within the cache.
        pieces = blocks(rows, max(64, 100_000 // max(features, 1)))
        parallel_map(lambda piece: np.copyto(cells[:features, piece], matrix[piece].T), pieces)
        attributes = [Attribute(str(name)) for name in given[:features]]
    for index in range(len(attributes), len(columns)):
        attributes.append(_copy(str(given[index]), columns[index], cells[index]))
    target = None if y is None else "last" if "last" not in given else given[-1]
    options = ReadOptions(class_column=target, task=task, like=tuple(like))
    found = Dataset(attributes, cells, None if weights is None else _weights(weights, rows))
    return _settle(found, options)


def _all_names(
    names: Sequence[str] | None, own: list[str], features: int, has_class: bool
) -> list[str]:
    given = (own or [f"x{i + 1}" for i in range(features)]) if names is None else list(names)
    if has_class and len(given) == features:
        given.append("class" if "y" in given else "y")
    if len(given) != features + has_class:
        raise UsageError(f"there are {len(given)} names for {features + has_class} columns")
    return given


def _with_block(
    block: Sparse, names: list[str], beside: Dataset, like: Sequence[Attribute]
) -> Dataset:
    """The block's columns in place of the first of `beside`."""
    attributes = [*numeric_attributes(map(str, names[: block.width])), *beside.attributes[1:]]
    table = SparseTable.of(replace(block, width=len(attributes)))
    table = table.with_dense(range(block.width, len(attributes)), beside.cells[1:])
    found = Dataset(attributes, table, beside.weights, class_index=None)
    target = None if beside.class_index is None else names[-1]
    return _settle(found, ReadOptions(class_column=target, like=tuple(like)), declared=True)


def _is_table(value: object) -> bool:
    return hasattr(value, "columns") or hasattr(value, "__arrow_c_stream__")


def _named_columns(table: Any) -> tuple[list[str], list[Any]]:
    if hasattr(table, "iloc") and hasattr(table, "columns"):
        return [str(name) for name in table.columns], [column for _, column in table.items()]
    import pyarrow as pa

    try:
        table = pa.table(table)
    except (TypeError, ValueError, pa.ArrowException):
        kind = type(table).__name__
        raise UsageError(
            f"cannot read a {kind}; give a path or a table, or use from_arrays"
        ) from None
    return list(table.column_names), list(table.columns)


def _matrix(X: ArrayLike) -> Any:
    dense: Any = X
    if hasattr(dense, "toarray"):
        check_cells(dense.shape[0], dense.shape[-1], "the table")
        dense = dense.toarray()
    try:
        matrix = np.asarray(dense)
    except ValueError:
        raise DataError("the rows of X differ in length") from None
    if matrix.ndim != 2:
        raise DataError(f"X must be rows x features, but its shape is {matrix.shape}")
    return matrix


def _vector(values: ArrayLike, name: str) -> Any:
    vector = np.asarray(values)
    if vector.ndim != 1 and vector.shape[1:] != (1,):
        raise DataError(f"{name} must be one column, but its shape is {vector.shape}")
    return vector.reshape(-1)


def _weights(weights: ArrayLike, rows: int) -> Floats:
    vector = _vector(weights, "weights")
    usable = vector.dtype.kind in "fiub" and ((vector >= 0) & np.isfinite(vector)).all()
    if len(vector) != rows or not usable:
        raise DataError(f"the weights must be {rows} finite numbers of 0 or more")
    return np.array(vector, np.float64)


def _room(columns: int, rows: int) -> Floats:
    if not columns:
        raise DataError("the table has no columns")
    check_cells(rows, columns, "the table")
    return np.empty((columns, rows))


def _copy(name: str, values: Any, out: Floats, needed: bool = True) -> Attribute:
    """Fill `out` from one column of any library. Text is left untyped, as a string attribute.

    A column of lists or records is refused if it is `needed`, and otherwise is all missing.
    """
    if isinstance(getattr(values, "dtype", None), np.dtype) and values.dtype.kind in "fiu":
        out[:] = values
        return Attribute(name)
    import pyarrow as pa

    try:
        return _copy_arrow(name, _as_arrow(values), out)
    except pa.ArrowException:
        if needed:
            cause = f"column {name!r} holds neither numbers, text nor dates; --ignore leaves it out"
            raise DataError(cause) from None
        out[:] = np.nan
        return Attribute(name)


def _as_arrow(values: Any) -> Any:
    import pyarrow as pa

    kind = str(getattr(values, "dtype", ""))
    if kind.startswith("Sparse"):
        values = values.sparse.to_dense()
    elif kind.startswith("period"):
        values = values.dt.to_timestamp()
    elif kind.startswith("interval"):
        values, kind = values.astype("category"), "category"
    if kind == "category" and values.cat.categories.dtype.kind in "Om":
        values = values.cat.rename_categories(str)
    if not isinstance(values, pa.ChunkedArray):
        try:
            values = pa.array(values, from_pandas=True)
        except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
            # A column of objects may mix numbers and words.
            values = pa.array([None if x is None else str(x) for x in _without_nan(values)])
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def _without_nan(values: Any) -> list[object]:
    missing = (
        values.isna()
        if hasattr(values, "isna")
        else [isinstance(x, float) and x != x for x in values]
    )
    return [None if absent else x for x, absent in zip(values, missing, strict=True)]


def _copy_arrow(name: str, array: Any, out: Floats) -> Attribute:
    import pyarrow as pa

    if getattr(array.type, "extension_name", "") == "pandas.period":
        # Without pandas, Arrow gives only the periods' numbers; so it must with pandas.
        array = array.storage
    kind, types = array.type, pa.types
    if types.is_timestamp(kind) or types.is_date(kind):
        micro = array.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=False)
        copy_numbers(micro, np.int64, out)
        out /= 1000
        if not (in_range(out) | np.isnan(out)).all():
            raise DataError(f"column {name!r} has a date outside the years 1 to 9999")
        return Attribute(name, "date", date_format=iso_pattern(out))
    if types.is_duration(kind):
        copy_numbers(array, np.int64, out)
        out /= _IN_A_SECOND[kind.unit]
        return Attribute(name)
    if types.is_time(kind) or str(kind) == "extension<arrow.uuid>":
        array = pa.array([None if x is None else str(x) for x in array.to_pylist()], pa.string())
    numeric = (types.is_integer, types.is_floating, types.is_decimal, types.is_null)
    if any(is_kind(kind) for is_kind in numeric):
        copy_numbers(array.cast(pa.float64(), safe=False), np.float64, out)
        return Attribute(name)
    declared = types.is_dictionary(kind)
    coded = array if declared else array.dictionary_encode()
    texts = coded.dictionary.cast(pa.string())
    if types.is_boolean(coded.dictionary.type):
        texts = pa.array([str(flag) for flag in coded.dictionary.to_pylist()], pa.string())
    found = copy_codes([pa.DictionaryArray.from_arrays(coded.indices.cast(pa.int32()), texts)], out)
    column = Column(Attribute(name, "nominal" if declared else "string", found), out, None, None)
    if None in found or len(set(found)) < len(found):
        column.merge(found)
    return column.attribute


def _settle(found: Dataset, options: ReadOptions, declared: bool = False) -> Dataset:
    for name, count in Counter(found.names).items():
        if count > 1:
            raise DataError(f"two columns are named {name!r}")
    ignored = set(listed_columns(found.names, *options.ignore))
    for index in found.sparse.dense_columns if found.sparse else range(len(found.attributes)):
        attribute, cells = found.attributes[index], found.column(index)
        if index not in ignored and (infinite := np.isinf(cells)).any():
            column = Column(attribute, cells, found.source, None)
            raise column.error_at(infinite, "is not a finite number")
    return settle(found, options, declared=declared)
