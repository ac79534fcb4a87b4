"""The filters that change the values or the types of columns."""

from mlcli.weka.filter_classes.ranges import ALL, COLUMNS, INVERT
from mlcli.weka.filter_declaration import WekaFilter
from mlcli.weka.scheme import Switch, Value, as_double

_PLAIN = "weka.filters.unsupervised.attribute."
_LABELS = Switch("-D", "binary"), Switch("-Y", "numbered")
_PRECISION = Value("-precision", "decimals")

NORMALIZE = WekaFilter(
    f"{_PLAIN}Normalize",
    "normalize",
    (Value("-S", "scale", "X", text=as_double), Value("-T", "offset", "X", text=as_double)),
)
STANDARDIZE = WekaFilter(f"{_PLAIN}Standardize", "standardize")
NOMINAL_TO_BINARY = WekaFilter(
    f"{_PLAIN}NominalToBinary",
    "binarize",
    (Switch("-N", "nominal"), Switch("-A", "every_value"), COLUMNS, INVERT),
)
NUMERIC_TO_NOMINAL = WekaFilter(
    f"{_PLAIN}NumericToNominal", f"nominal:columns={ALL}", (COLUMNS, INVERT)
)
REPLACE_MISSING_VALUES = WekaFilter(f"{_PLAIN}ReplaceMissingValues", "impute")
SUPERVISED_DISCRETIZE = WekaFilter(
    "weka.filters.supervised.attribute.Discretize",
    "discretize:method=mdl,compat=weka",
    (
        *_LABELS,
        Switch("-E", "criterion", "candidates"),
        Switch("-K", "criterion", "kononenko"),
        *(INVERT, COLUMNS, _PRECISION),
    ),
    check=lambda flags: flags.exclusive("-E", "-K"),
)
DISCRETIZE = WekaFilter(
    f"{_PLAIN}Discretize",
    "discretize:compat=weka",
    (
        *_LABELS,
        Switch("-F", "method", "frequency"),
        Switch("-O", "find_bins"),
        INVERT,
        Value("-B", "bins"),
        Value("-M", "bin_weight", "X", {"-1.0": None}, text=as_double),
        *(COLUMNS, _PRECISION),
    ),
)
