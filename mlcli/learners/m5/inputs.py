"""The numeric columns that a model tree tests and regresses on.

A number stands for itself, and a nominal attribute for a 0/1 column at each cut in its values,
ordered by their mean target. A missing or unknown value is the mean or the commonest value.
"""

from dataclasses import replace

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.learner import Schema
from mlcli.core.limits import check_cells
from mlcli.filters.impute import Impute
from mlcli.learners.linear.design import checked_moments
from mlcli.learners.linear.equations import Equations
from mlcli.learners.linear.indicators import Indicators, indicators
from mlcli.learners.linear.linear_weka import OrderedCoding
from mlcli.learners.linear.terms import standardised
from mlcli.learners.sums.moments import numeric_columns

MAX_COLUMNS = 2_000


def blank_equations(data: Dataset) -> Equations:
    """No equation yet, over the columns that suit these training rows."""
    filled = Impute().fit(data).apply(data) if np.isnan(data.cells).any() else data
    numbers = numeric_columns(filled)
    moments = checked_moments(filled, numbers)
    terms, _, _ = standardised(filled, numbers, moments, np.full(len(numbers), np.nan))
    binary, _ = indicators(filled, OrderedCoding)
    if (width := len(terms) + len(binary)) > MAX_COLUMNS:
        raise data.error(
            f"m5 would have {width:,} columns, one per number and nominal value; the limit is "
            f"{MAX_COLUMNS:,}, so leave attributes out with --ignore or -f select"
        )
    check_cells(len(data), 2 * width, "m5", data.source)
    totals = binary.slots.totals(filled, filled.weights)[0]
    stretches = map(binary.slots.declared, range(len(binary.slots.attributes)))
    modes = np.array([[own.start + totals[own].argmax()] for own in stretches], np.int32)
    fills = np.empty((len(binary), 1))
    binary.expand(modes.reshape(-1, 1), fills)
    binary = replace(binary, fills=fills[:, 0], means=fills[:, 0])
    return Equations(terms, binary, np.empty((0, width)), np.empty(0))


def columns_of(equations: Equations, data: Dataset) -> Floats:
    """`columns x rows` in the user's units: the terms, and then the indicators."""
    terms, binary = equations.terms, equations.indicators
    cells = np.empty((len(terms) + len(binary), len(data)))
    cells[: len(terms)] = terms.unscaled().values(data.cells, 0, len(data))
    slots = binary.slots.find(data.cells, 0, len(data))
    slots = np.where(binary.known[slots], slots, binary.slots.missing[:, None])
    binary.expand(slots, cells[len(terms) :])
    return cells


def scaled(equations: Equations, cells: Floats) -> Floats:
    """Standardise the terms among `cells`, in place, as the coefficients expect them."""
    terms = equations.terms
    cells[: len(terms)] -= terms.shifts[:, None]
    cells[: len(terms)] *= terms.scales[:, None]
    return cells


def column_attributes(equations: Equations, schema: Schema) -> list[Attribute]:
    numbers = [schema[index] for index in equations.terms.attributes.tolist()]
    return numbers + [Attribute(name) for name in equations.indicators.names(schema)]


def values_of(binary: Indicators, column: int) -> tuple[int, set[int]]:
    """The attribute behind an indicator, and the values for which the indicator is 1."""
    owner = binary.owners[column]
    own = binary.values[column:][binary.owners[column:] == owner] - binary.slots.starts[owner]
    return int(binary.slots.attributes[owner]), set(own.tolist())
