"""Every filter, by name."""

from mlcli.core.filter import Filter
from mlcli.core.options import Catalogue

FILTERS: Catalogue[Filter] = Catalogue(
    "filter",
    {
        "remove": "mlcli.filters.subset:Remove",
        "keep": "mlcli.filters.subset:Keep",
        "normalize": "mlcli.filters.rescale:Normalize",
        "standardize": "mlcli.filters.rescale:Standardize",
        "binarize": "mlcli.filters.binarize:Binarize",
        "nominal": "mlcli.filters.nominal:Nominal",
        "log": "mlcli.filters.log:Log",
        "balance": "mlcli.filters.balance:Balance",
        "sample": "mlcli.filters.sample:Sample",
        "drop": "mlcli.filters.sample:Drop",
        "strings": "mlcli.filters.strings:Strings",
        "impute": "mlcli.filters.impute:Impute",
        "discretize": "mlcli.filters.discretize:Discretize",
        "select": "mlcli.filters.selection:Select",
        "pca": "mlcli.filters.pca:Pca",
        "words": "mlcli.filters.words:Words",
    },
)
