"""Feature weights that the user gives in a file."""

import threading
from pathlib import Path
from typing import Any

import numpy as np

from mlcli.core.align import match_names
from mlcli.core.arrays import Floats
from mlcli.core.errors import DataError, MlcliError, listing, unknown

LEARNT_WEIGHTS = ("info_gain", "gain_ratio")

_reading = threading.Lock()


class WeightsFile(str):
    """The file's name, as an option's value, which carries the content once it has been read.

    It is read once: at the first fit, or when it is pickled for a worker that may lack the file.
    Opening a saved model does neither.
    """

    _content: tuple[list[str], Floats] | MlcliError | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {"_content": self._read()}

    def weighted_names(self) -> list[str]:
        """The attributes that the file gives some weight. Reporting a bad file is left to a fit."""
        content = self._read()
        if isinstance(content, MlcliError):
            return []
        return [name for name, weight in zip(*content, strict=True) if weight > 0]

    def weights_of(self, names: list[str]) -> Floats:
        content = self._read()
        if isinstance(content, MlcliError):
            raise content
        listed, numbers = content
        found = match_names(names, listed)
        if absent := [repr(name) for name, at in zip(names, found, strict=True) if at is None]:
            raise DataError(f"there is no weight for {listing(absent)}", str(self))
        weights: Floats = numbers[np.array(found, np.intp)]
        if (weights < 0).any() or not weights.any():
            raise DataError("feature weights cannot be negative, or all zero", str(self))
        return weights

    def _read(self) -> tuple[list[str], Floats] | MlcliError:
        """A failure is kept too, so that a fit reports it and not the pickler."""
        from mlcli.io.labelled import read_weights

        with _reading:
            if self._content is None:
                try:
                    if not Path(self).exists() and not Path(self).suffix:
                        raise unknown("feature_weights", str(self), LEARNT_WEIGHTS)
                    self._content = read_weights(str(self))
                except MlcliError as error:
                    self._content = error
            return self._content
