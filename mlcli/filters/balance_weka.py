"""The rows and weights of WEKA's ClassBalancer and SpreadSubsample, for `balance:compat=weka`."""

from typing import TYPE_CHECKING

import numpy as np

from mlcli.core.arrays import Ints, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.random_kernel import Random
from mlcli.filters.discretize import equal_width_cuts
from mlcli.filters.sample import rows_by_class

if TYPE_CHECKING:
    from mlcli.filters.balance import Balance


def class_balanced(data: Dataset, bins: int) -> Dataset:
    """ClassBalancer: each declared class gets an equal share of the weight, even if empty."""
    target, known = data.target, ~np.isnan(data.target)
    count = len(data.class_attribute.values)
    if data.class_attribute.is_number and known.any():
        cuts = equal_width_cuts(target[known], bins)
        count = len(cuts) + 1 if np.ptp(target[known]) else 1
        target = np.searchsorted(cuts, target).astype(np.float64)
    labels = np.where(known, target, 0).astype(np.intp)
    totals = np.bincount(labels, data.weights)
    share = sum(totals.tolist()) / max(count, 1)
    return data.reweighted(share * data.weights / np.where(totals > 0, totals, 1)[labels])


def spread_out(options: "Balance", data: Dataset, random: Random) -> Dataset:
    """SpreadSubsample: draw each class's quota. Rows without a class may be drawn for the last."""
    known = row_numbers(~np.isnan(data.target))
    classes = [known[rows] for rows in rows_by_class(data.take(known), options.name)]
    if not classes:
        return data.take(known)
    sizes = np.array([len(rows) for rows in classes])
    quotas = np.minimum(sizes, options.ratio * sizes.min() or sizes).astype(np.intp)
    quotas[sizes.argmin()] = sizes.min()
    quotas = np.minimum(quotas, int(options.most)) if options.most else quotas
    totals = np.array([data.weights[rows].sum() for rows in classes])
    classes[-1] = np.append(classes[-1], row_numbers(np.isnan(data.target)))
    drawn = (_distinct(*each, random) for each in zip(classes, quotas.tolist(), strict=True))
    kept = data.take(np.concatenate(list(drawn)))
    if options.keep_weight:
        return kept.reweighted(np.repeat(totals / np.maximum(quotas, 1), quotas))
    return kept


def _distinct(rows: Ints, count: int, random: Random) -> Ints:
    """Draw until there are `count` different rows."""
    drawn: dict[int, None] = {}
    while len(drawn) < count:
        # No more than are lacking, so that the generator is never ahead.
        places = np.empty(count - len(drawn), np.int32)
        random.fill_below(places, len(rows))
        drawn.update(dict.fromkeys(places.tolist()))
    return rows[list(drawn)]
