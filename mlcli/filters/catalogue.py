"""Every filter, by name."""

from mlcli.core.filter import Filter
from mlcli.core.options import Catalogue

FILTERS: Catalogue[Filter] = Catalogue("filter", {})
