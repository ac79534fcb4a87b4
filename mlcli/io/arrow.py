"""From Arrow arrays to cells. `to_numpy` would do it, but it imports pandas, which is slow."""

from typing import Any

import numpy as np

from mlcli.core.arrays import Floats

_LONG_TEXT = 64


def copy_numbers(array: Any, dtype: type[np.generic], out: Floats) -> None:
    """Copy an array whose buffer holds `dtype`, with NaN for null."""
    if not len(array):
        return
    validity, data = array.buffers()
    end = array.offset + len(array)
    out[:] = np.frombuffer(data, dtype, end)[array.offset :]
    if array.null_count:
        valid = np.unpackbits(np.frombuffer(validity, np.uint8), count=end, bitorder="little")
        out[valid[array.offset :] == 0] = np.nan


def copy_codes(arrays: list[Any], out: Floats) -> tuple[str, ...]:
    """Copy dictionary arrays end to end, as indices into the texts that are returned."""
    import pyarrow as pa

    sizes = [(each.dictionary.nbytes, len(each.dictionary)) for each in arrays]
    if len(arrays) > 1 and all(size >= _LONG_TEXT * count for size, count in sizes):
        return _copy_long_texts(arrays, out)
    if len(arrays) > 1:
        arrays = pa.chunked_array(arrays).unify_dictionaries().chunks
    start = 0
    for array in arrays:
        copy_numbers(array.indices, np.int32, out[start : start + len(array)])
        start += len(array)
    return tuple(arrays[0].dictionary.to_pylist()) if arrays else ()


def _copy_long_texts(arrays: list[Any], out: Floats) -> tuple[str, ...]:
    """Unifying would hold every text three times more. This empties `arrays` as it goes."""
    import pyarrow as pa

    codes: dict[str, int] = {}
    start = 0
    while arrays:
        array = arrays.pop(0)
        own = [codes.setdefault(text, len(codes)) for text in array.dictionary.to_pylist()]
        copy_numbers(array.indices, np.int32, cells := out[start : start + len(array)])
        cells[:] = np.append(own, np.nan)[np.fmin(cells, len(own)).astype(np.intp)]
        start += len(array)
    pa.default_memory_pool().release_unused()
    return tuple(codes)
