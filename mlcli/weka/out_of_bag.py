"""The out-of-bag estimates of Bagging and RandomForest."""

import numpy as np

from mlcli.core.predictions import Predictions
from mlcli.learners.ensembles.bootstrap import OutOfBag
from mlcli.weka.scheme import Inert, Switch
from mlcli.weka.setup import View
from mlcli.weka.statistics import summary_text

_COMPLEXITY = "-output-out-of-bag-complexity-statistics"
OUT_OF_BAG_FLAGS = (
    Switch("-O", "keep_out_of_bag"),
    Inert("-store-out-of-bag-predictions"),
    Inert(_COMPLEXITY),
)


def out_of_bag_text(rows: OutOfBag | None, view: View) -> str:
    """The summary for the rows that have an answer, against the prior of all."""
    if rows is None:
        return ""
    target, actual, weights = view.schema[-1], rows.target, rows.weights
    known = ~np.isnan(actual)
    if target.is_number:
        prior = np.full(len(actual), np.average(actual[known], weights=weights[known]))
        voted = ~np.isnan(rows.answers)
        both = [Predictions(target, actual, each, weights, prior) for each in (rows.answers, prior)]
    else:
        counts = np.bincount(actual[known].astype(np.intp), weights[known], len(target.values)) + 1
        prior = np.broadcast_to(counts / counts.sum(), rows.answers.shape)
        voted = rows.answers.sum(axis=1) > 0
        both = [
            Predictions(target, actual, each.argmax(axis=1).astype(float), weights, actual, each)
            for each in (rows.answers, prior)
        ]
    own, zero_r = (each.take(np.flatnonzero(voted).astype(np.int32)) for each in both)
    summary = summary_text(own, zero_r, None, complexity=_COMPLEXITY in view.flags)
    return f"\n\n*** Out-of-bag estimates ***\n\n{summary}"
