"""Reading `--costs`: a CSV matrix with actual classes down the side and predictions on top."""

import os

import numpy as np

from mlcli.core.align import match_names
from mlcli.core.errors import DataError, listing
from mlcli.io.labelled import read_labelled_numbers
from mlcli.model.decision import Costs


def read_costs(path: str | os.PathLike[str]) -> Costs:
    actual, predicted, numbers = read_labelled_numbers(path)
    found = match_names(actual, predicted)
    if None in found or len(actual) != len(predicted):
        raise DataError(
            "a cost matrix needs the same labels down the side and along the top, but has "
            f"{listing(actual)} against {listing(predicted)}",
            os.fspath(path),
        )
    return Costs(tuple(actual), numbers[:, np.array(found, np.intp)])
