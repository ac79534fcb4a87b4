"""WEKA's attribute selection, where it differs from the textbook's."""

from typing import TYPE_CHECKING

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.limits import check_cells
from mlcli.core.order_kernel import weka_order
from mlcli.filters.cfs import Cfs, class_uncertainties
from mlcli.filters.correlation import Correlations
from mlcli.filters.impute import Impute
from mlcli.filters.scores import DECIMALS, scorable, supervise
from mlcli.filters.selected import Selection
from mlcli.filters.uncertainty import Uncertainties

if TYPE_CHECKING:
    from mlcli.filters.selection import Select

_NEARLY_ZERO = 1e-6


def select_as_weka(select: "Select", data: Dataset) -> Selection:
    """The columns that WEKA's AttributeSelection keeps, with the figures that it prints."""
    labelled, top = scorable(data), select.top if isinstance(select.top, int) else None
    if select.by == "cfs":
        cfs = _cfs(labelled, select.missing == "value")
        if select.direction == "backward" or (select.search == "ranking" and top is None):
            check_cells(len(cfs.columns), len(cfs.columns), "this search", data.source)
        if select.search != "ranking":
            found = select.best_subset(cfs, labelled, list(range(len(cfs.columns))))
            columns = select.arranged(list(found.subset), data)
            return Selection(columns, None, None, found.merit, found.evaluated)
        merits = select.stepwise(cfs, labelled, top)
        ranked, scores = np.array(list(merits), int), np.array(list(merits.values()))
    else:
        if select.by == "correlation":
            scores = Averages.for_ranking(labelled).with_class()
        else:
            scores = select.scores(data if select.by == "relief" else labelled)
        ranked = np.array(data.feature_indices, int)
        considered = ~np.isin(ranked, data.listed(select.start or ""))
        ranked, scores = ranked[considered], scores[considered].round(DECIMALS)
        order = weka_order(scores)[::-1][:top]
        ranked, scores = ranked[order], scores[order]
    if top is None and select.threshold is not None:
        count = int((scores > select.threshold).sum())
        ranked, scores = ranked[:count], scores[:count]
    return Selection(select.arranged(ranked.tolist(), data), ranked.astype(np.int32), scores)


class Averages(Correlations):
    """A nominal attribute's correlation is the mean of its values', weighted by their shares."""

    @staticmethod
    def for_ranking(data: Dataset) -> "Averages":
        return Averages(Impute().fit(data).apply(data).reweighted(np.ones(len(data))))

    @property
    def _weights(self) -> Floats:
        return np.where(self.is_value, self.shares, 1)

    def columns_with_class(self) -> Floats:
        """Only two numbers keep their sign. A constant class goes with all that vary."""
        own, live = self.span(self.target), self.coding.factors > 0
        found = np.where(live[own], self.of_columns(self.target), live[:, None])
        signed = ~self.is_value[:, None] & ~self.is_value[own]
        return np.asarray(np.where(signed, found, np.abs(found)) @ self._weights[own])

    def with_class(self) -> Floats:
        return self.by_attribute(self.columns_with_class() * self._weights)[:-1]

    def with_attribute(self, attribute: int) -> Floats:
        """As CFS has it, where a constant goes with every attribute, but not with the class."""
        own, live = self.span(attribute), self.coding.factors > 0
        found, weights = self.of_columns(attribute), np.outer(self._weights, self._weights[own])
        spreads = np.sqrt(np.abs(self.shares * (1 - self.shares)))
        # Two values are weighted by the share of the rows that have both.
        weights += found * np.outer(spreads, spreads[own])
        sizes = np.where(live[:, None] & live[own], np.abs(found), attribute != self.target)
        averages = self.by_attribute((sizes * weights).sum(axis=1))
        nominal = (self.coding.sizes > 0) | (self.coding.sizes[attribute] > 0)
        return np.where(nominal & (averages < 1e-15) & (attribute != self.target), 1, averages)

    def scales(self) -> Floats:
        coding, live = self.coding, self.coding.factors > 0
        numbers = np.divide(coding.units[coding.owners], np.where(live, coding.factors, np.inf))
        values = np.sqrt(np.abs(self.by_attribute(self.shares**2 * (1 - self.shares) * live)))
        scales = np.where(coding.sizes, values, numbers[coding.starts[:-1]])
        return np.where(scales > 0, np.clip(scales, 1e-140, 1e140), 1)[:-1]


def _cfs(data: Dataset, missing_is_value: bool) -> Cfs:
    def single(correlations: Floats) -> Floats:
        return correlations.astype(np.float32).astype(np.float64)

    columns = data.feature_indices
    if data.task == "regression":
        means = Averages(data, missing_is_value)
        relevance = single(means.with_attribute(means.target)[:-1])
        return Cfs(
            columns, relevance, lambda k: single(means.with_attribute(k)[:-1]), means.scales()
        )
    relevance, cuts = class_uncertainties(data, missing_is_value)
    uncertainties = Uncertainties(supervise(data), columns, cuts, missing_is_value)

    def pairs(attribute: int) -> Floats:
        found = uncertainties.with_attribute(attribute)
        return single(np.where(found < _NEARLY_ZERO, 1, found))

    return Cfs(columns, single(np.where(relevance < _NEARLY_ZERO, 0, relevance)), pairs)
