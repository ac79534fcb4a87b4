"""WEKA's inputs: missing values replaced, then every column scaled, the 0/1 ones too.

Each sum is taken in row order, as WEKA takes it.
"""

import numpy as np

from mlcli.core.arrays import Floats, Longs, row_numbers, sums_in_order
from mlcli.core.dataset import Dataset
from mlcli.learners.inputs import Inputs
from mlcli.learners.linear.indicators import Indicators
from mlcli.learners.linear.terms import Terms
from mlcli.learners.sums.moments import numeric_columns
from mlcli.learners.sums.slots import Slots
from mlcli.learners.svm.space import Rescaling, Space
from mlcli.learners.svm.weka.values_kernel import running_squares


def weka_space(data: Dataset, scale: str) -> Space:
    numeric, binary = numeric_columns(data), _indicators(data)
    numbers = data.cells[numeric]
    fills = _replacement_means(numbers, data.weights)
    numbers = np.where(np.isnan(numbers), fills[:, None], numbers)
    shifts, divisors = shifts_and_divisors(numbers, data.weights, scale)
    # A power of two brings the numbers into the range that `Inputs` allows, and changes no digit.
    reach = np.abs(numbers - shifts[:, None]).max(axis=1)
    units = np.ldexp(1.0, -np.frexp(reach)[1].clip(0, 1000))
    inputs = Inputs(
        Terms(numeric, np.full(len(numeric), -1, np.int32), fills, shifts, units), binary
    )
    ones = np.ascontiguousarray(inputs.block(data, slice(0, len(data)))[len(numeric) :])
    binary_shifts, binary_divisors = shifts_and_divisors(ones, data.weights, scale)
    rescaling = Rescaling(
        np.append(0 * shifts, binary_shifts), np.append(divisors * units, binary_divisors)
    )
    everything = np.arange(len(data.attributes), dtype=np.int32)
    return Space(everything[:0], np.empty(0), everything, inputs, rescaling)


def column_order(space: Space) -> Longs:
    """The coordinates in the order of their attributes, which is WEKA's."""
    binary = space.inputs.indicators
    nominal = binary.slots.attributes[binary.owners]
    return np.argsort(np.append(space.inputs.terms.attributes, nominal), kind="stable")


def shifts_and_divisors(columns: Floats, weights: Floats, scale: str) -> tuple[Floats, Floats]:
    """Under `range` a constant column is always 0, and under `standard` it is only centred."""
    if scale == "none":
        return np.zeros(len(columns)), np.ones(len(columns))
    if scale == "range":
        spans = np.ptp(columns, axis=1)
        return columns.min(axis=1), np.where(spans > 0, spans, np.inf)
    total, weights = sums_in_order(weights), np.ascontiguousarray(weights)
    squares = np.array([running_squares(column, weights) for column in columns])
    deviations = np.sqrt(np.maximum(squares, 0) / (total - 1 if total > 1 else np.inf))
    return sums_in_order(columns * weights) / total, np.where(deviations > 0, deviations, 1)


def _replacement_means(numbers: Floats, weights: Floats) -> Floats:
    is_missing, known = np.isnan(numbers), np.full(len(numbers), sums_in_order(weights))
    for column in np.flatnonzero(is_missing.any(axis=1)):
        known[column] = sums_in_order(np.append(known[column], -weights[is_missing[column]]))
    totals = sums_in_order(np.where(is_missing, 0, numbers) * weights)
    return np.asarray(np.divide(totals, known, out=np.zeros(len(known)), where=known > 1e-6))


def _indicators(data: Dataset) -> Indicators:
    """A column for each declared value, or of two for the second. Missing is the mode."""
    slots = Slots.of(data.attributes)
    counts = slots.totals(data, data.weights)[0]
    is_declared, is_mode = np.zeros(slots.size, bool), np.zeros(slots.size)
    has_column = is_declared.copy()
    for own in map(slots.declared, range(len(slots.attributes))):
        if own.stop > own.start:
            is_declared[own] = has_column[own] = True
            has_column[own.start] = own.stop - own.start > 2
            is_mode[own.start + counts[own].argmax()] = 1
    values = row_numbers(has_column)
    means = counts[values] / data.weights.sum()
    return Indicators(slots, is_declared, values, is_mode[values], means, ordered=False)
