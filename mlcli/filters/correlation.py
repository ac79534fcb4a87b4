"""How strongly attributes go together, from the correlations of their coded columns."""

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.limits import check_cells
from mlcli.filters.coding import Coding


class Correlations:
    """Pearson's r for two numbers, the correlation ratio for one, and Cramér's V for none.

    An attribute is known by its place among the features, and the class comes after them. The
    rows must be labelled.
    """

    def __init__(self, data: Dataset, missing_is_value: bool = False) -> None:
        self.data, self.target = data, len(data.attributes) - 1
        columns = [*data.feature_indices, data.class_position]
        coding = self.coding = Coding.of(data, columns, missing_is_value)
        self._coded = coding.coded(data)
        self.is_value = coding.sizes[coding.owners] > 0
        self.shares = np.where(self.is_value, coding.means, 0)
        """For each nominal value's column, the share of the rows that have it."""

    def span(self, attribute: int) -> slice:
        return slice(*self.coding.starts[attribute : attribute + 2].tolist())

    def of_columns(self, attribute: int) -> Floats:
        """Pearson's r of every coded column with each of this attribute's; 0 if one is constant."""
        own, weights = np.arange(len(self.shares))[self.span(attribute)], self.data.weights
        name = self.data.attributes[self.coding.columns[attribute]].name
        size = len(weights) + len(self.shares)
        check_cells(size, 3 * len(own), f"correlating {name!r}", self.data.source)
        weighted = self._coded.part(own) * (weights / weights.sum())
        return np.clip(self._coded.transposed_times(weighted.T), -1, 1)

    def by_attribute(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.coding.starts[:-1])

    def with_attribute(self, attribute: int) -> Floats:
        """From 0 to 1, for each attribute and then the class."""
        others = 1 - self.shares
        squares = others * (self.of_columns(attribute) ** 2 @ others[self.span(attribute)])
        freedom = np.maximum(self.by_attribute(np.sign(self.shares)) - 1, 1)
        # Each value after the second gains this much by chance, which would favour names and IDs.
        extra = np.maximum(freedom * freedom[attribute] - freedom[self.target], 0)
        earned = self.by_attribute(squares) - extra / max(len(self.data) - 1, 1)
        return np.asarray(np.sqrt(np.clip(earned / np.minimum(freedom, freedom[attribute]), 0, 1)))

    def with_class(self) -> Floats:
        return self.with_attribute(self.target)[:-1]

    def signs(self) -> Floats:
        """For a number and a numeric class, whether they rise together (1) or not (-1); else 0."""
        if self.coding.sizes[self.target]:
            return np.zeros(self.target)
        signs = np.sign(self.of_columns(self.target)[:, 0].round(12)) * ~self.is_value
        return np.asarray(signs[self.coding.starts[:-2]])
