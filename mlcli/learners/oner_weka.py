"""Where WEKA's OneR departs from Holte's, for `compat=weka`."""

import numpy as np

from mlcli.core.arrays import Ints
from mlcli.core.dataset import Dataset


def unseen_as_first(labels: Ints, data: Dataset, attribute: int) -> Ints:
    """A rule's labels, with the first class for each value that no training row has."""
    if data.attributes[attribute].is_number:
        return labels
    seen = np.isin(np.arange(len(labels)), data.column(attribute))
    return np.where(seen, labels, 0).astype(np.int32)
