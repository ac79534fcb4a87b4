"""Where WEKA's NaiveBayes departs from the textbook, for `compat=weka`."""

from collections.abc import Callable

import numpy as np

from mlcli.core.arrays import Floats, Ints, sums_in_order
from mlcli.core.dataset import Dataset
from mlcli.core.threads import parallel_map
from mlcli.learners.bayes.gaussians import GAP_IN_DEVIATIONS, SMALLEST_DEVIATION, Gaussians
from mlcli.learners.bayes.weka_kernel import multiply_in, write_bin_likelihoods
from mlcli.learners.sums.blocks import window
from mlcli.learners.sums.slots import Slots
from mlcli.learners.sums.sums_kernel import write_shares

_LEAST_FACTOR = 1e-75


def rounded_gaussians(data: Dataset, columns: Ints, classes: Ints, count: int) -> Gaussians:
    """WEKA's estimates, from values rounded to the mean gap between the distinct ones."""
    means, deviations, totals = np.zeros((3, count, len(columns)))
    precisions = np.zeros(len(columns))

    def estimate(position: int) -> None:
        values = data.column(columns[position])
        known = ~np.isnan(values)
        values, groups, weights = values[known], classes[known], data.weights[known]
        with np.errstate(all="ignore"):
            gaps = np.diff(np.sort(values))
            precision = sums_in_order(gaps) / np.count_nonzero(gaps) if gaps.any() else 0.01
            values = np.rint(values / precision) * precision
            total, first, second = (
                np.bincount(groups, each, count)
                for each in (weights, values * weights, values * values * weights)
            )
            divisor = np.where(total > 0, total, 1)
            spread = np.sqrt(np.abs(second - first / divisor * first) / divisor)
        precisions[position], totals[:, position] = precision, total
        means[:, position] = first / divisor
        floor = max(precision / GAP_IN_DEVIATIONS, SMALLEST_DEVIATION)
        deviations[:, position] = np.maximum(spread, floor)

    parallel_map(estimate, range(len(columns)))
    return Gaussians(columns, means, deviations, totals, precisions)


def log_bin_likelihoods(gaussians: Gaussians, places: Ints, values: Floats) -> Floats:
    """`labels x values`: the log factors of `by_products`, for the attributes at `places`."""
    assert gaussians.precisions is not None
    by_value = np.ones((len(values), 1, len(gaussians.means)))
    for i in np.flatnonzero(~np.isnan(values)):
        at, precision = places[i], gaussians.precisions[places[i]]
        curves = gaussians.means[:, at].copy(), gaussians.deviations[:, at].copy()
        rounded = np.rint(values[i : i + 1] / precision) * precision
        write_bin_likelihoods(rounded, *curves, precision, by_value[i])
    return np.asarray(np.log(np.maximum(by_value[:, 0].T, _LEAST_FACTOR)))


def running_counts(data: Dataset, slots: Slots, smoothing: float) -> tuple[Floats, Floats]:
    """The slots' counts and each attribute's smoothed totals, for rows with fractional weights.

    WEKA's sums start from the smoothing, which decides their last bits.
    """
    labels, classes = len(data.class_attribute.values), data.target.astype(np.intp)
    counts, totals = np.zeros((labels, slots.size)), np.zeros((labels, len(slots.attributes)))
    for at, index in enumerate(slots.attributes.tolist()):
        values, known = len(data.attributes[index].values), ~np.isnan(data.column(index))
        table, weights = np.full((labels, values), smoothing), data.weights[known]
        np.add.at(table, (classes[known], data.column(index)[known].astype(np.intp)), weights)
        counts[:, slots.declared(at)], totals[:, at] = table - smoothing, max(values, 1) * smoothing
        np.add.at(totals[:, at], classes[known], weights)
    return counts, totals


def attribute_powers(data: Dataset) -> Floats | None:
    """The attributes' weights. WEKA counts the class among them, so those after it slip by one."""
    if all(each.weight == 1 for each in data.attributes):
        return None
    weights = [each.weight for each in data.attributes[:-1]]
    columns, target = data.reading.columns, data.class_attribute
    if target.name in columns:
        earlier = set(columns[: columns.index(target.name)])
        weights.insert(sum(name in earlier for name in data.names), target.weight)
    return np.array(weights[: len(data.attributes) - 1])


def by_products(
    priors: Floats,
    gaussians: Gaussians,
    slots: Slots,
    likelihoods: Floats,
    powers: Floats | None,
    data: Dataset,
    out: Floats,
) -> Callable[[slice], None]:
    """Bayes' rule for a block of rows: the prior times each cell's likelihood.

    The factors come in the order of the attributes, since the last bits decide ties.
    """
    places, missing, by_slot = gaussians.places(slots).items(), slots.missing, likelihoods.T.copy()
    means, deviations = gaussians.means.T.copy(), gaussians.deviations.T.copy()

    def work(rows: slice) -> None:
        assert gaussians.precisions is not None
        cells, start = window(data, rows)
        products = np.tile(priors, (rows.stop - rows.start, 1))
        row_slots = slots.find(cells, start, len(products))
        row_slots[row_slots == missing[:, None]] = -1
        for index, (is_number, at) in places:
            power = 1 if powers is None else powers[index]
            if not is_number:
                multiply_in(by_slot if power == 1 else by_slot**power, row_slots[at], products)
                continue
            precision = gaussians.precisions[at]
            values = cells[gaussians.attributes[at], start : start + len(products)]
            bins, row_bins = np.unique(np.rint(values / precision), return_inverse=True)
            by_bin = np.empty((len(bins), len(priors)))
            write_bin_likelihoods(bins * precision, means[at], deviations[at], precision, by_bin)
            by_bin **= power
            multiply_in(by_bin, np.where(np.isnan(values), -1, row_bins).astype("i4"), products)
        write_shares(products.T.copy(), out[rows])

    return work
