"""Leave-one-out for the few rows that a learner's shortcut cannot answer."""

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.learner import Context, Learner
from mlcli.core.progress import tracked
from mlcli.core.threads import parallel_stream


def with_refits(
    output: Floats, rows: Ints, learner: Learner, data: Dataset, context: Context
) -> Floats:
    """`output`, in which each of `rows` now has its prediction from a fit to all other rows."""
    everyone = np.arange(len(data), dtype=np.int32)

    def refit(row: int) -> Floats:
        others = learner.fit(data.take(np.delete(everyone, row)), context)
        return others.predict(data.take(everyone[row : row + 1]))

    answers = tracked(parallel_stream(refit, rows.tolist()), len(rows), "folds")
    for row, answer in zip(rows, answers, strict=True):
        output[row] = answer[0]
    return output
