"""From Arrow arrays to cells. `to_numpy` would do it, but it imports pandas, which is slow."""

from typing import Any

import numpy as np

from mlcli.core.arrays import Floats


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


def copy_codes(array: Any, codes: dict[str, int], out: Floats) -> None:
    """Copy a dictionary array as indices into `codes`, which gains the texts that are new."""
    texts = array.dictionary.to_pylist()
    ours = [np.nan if text is None else codes.setdefault(text, len(codes)) for text in texts]
    copy_numbers(array.indices, np.int32, out)
    out[:] = np.array([*ours, np.nan])[np.fmin(out, len(texts)).astype(np.intp)]
