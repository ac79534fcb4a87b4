"""The filters that change the values or the types of columns."""

from dataclasses import dataclass

from mlcli.weka.filter_classes.ranges import ALL, COLUMNS, INVERT, Range
from mlcli.weka.filter_declaration import Batch, FilterSetup, WekaFilter, through_steps
from mlcli.weka.scheme import Flag, Inert, Switch, Value, as_double

_PLAIN = "weka.filters.unsupervised.attribute."
_LABELS = Switch("-D", "binary"), Switch("-Y", "numbered")
_PRECISION = Value("-precision", "decimals")
_SPREAD = Switch("-spread-attribute-weight", "spread")
_CODING = Switch("-N", "nominal"), Switch("-A", "every_value")
_CLASS_TOO = "-unset-class-temporarily"


@dataclass(frozen=True)
class _Inverted(Switch):
    """StringToNominal's -V takes a value, and does nothing with it."""

    argument: str = "ANYTHING"


def _with_class_too(setup: FilterSetup, batch: Batch) -> Batch:
    if _CLASS_TOO not in setup.flags:
        return through_steps(setup, batch)
    filtered = through_steps(setup, [each.with_class(None) for each in batch])
    return [
        each.with_columns(each.attributes, each.stored, batch[0].class_index) for each in filtered
    ]


def _may_ignore_class(name: str, recipe: str, *flags: Flag) -> WekaFilter:
    return WekaFilter(
        f"{_PLAIN}{name}",
        recipe,
        (*flags, Inert(_CLASS_TOO)),
        check=lambda given: given.exclusive("-D", _CLASS_TOO),
        alone=_with_class_too,
        only_alone=[_CLASS_TOO],
    )


NORMALIZE = _may_ignore_class(
    "Normalize",
    "normalize",
    Value("-S", "scale", "X", text=as_double),
    Value("-T", "offset", "X", text=as_double),
)
STANDARDIZE = _may_ignore_class("Standardize", "standardize")
CENTER = _may_ignore_class("Center", "standardize:divide=false")
NOMINAL_TO_BINARY = WekaFilter(
    f"{_PLAIN}NominalToBinary",
    "binarize",
    (*_CODING, COLUMNS, INVERT, _SPREAD),
)
SUPERVISED_NOMINAL_TO_BINARY = WekaFilter(
    "weka.filters.supervised.attribute.NominalToBinary",
    "binarize:ordered=true",
    (*_CODING, _SPREAD),
)
STRING_TO_NOMINAL = WekaFilter(
    f"{_PLAIN}StringToNominal",
    "nominal:columns=last,strings=true",
    (COLUMNS, _Inverted("-V", "invert")),
)
NOMINAL_TO_STRING = WekaFilter(f"{_PLAIN}NominalToString", "strings:columns=last", (Range("-C"),))
NUMERIC_TO_NOMINAL = WekaFilter(
    f"{_PLAIN}NumericToNominal", f"nominal:columns={ALL}", (COLUMNS, INVERT)
)
REPLACE_MISSING_VALUES = _may_ignore_class("ReplaceMissingValues", "impute")
SUPERVISED_DISCRETIZE = WekaFilter(
    "weka.filters.supervised.attribute.Discretize",
    "discretize:method=mdl,compat=weka",
    (
        *_LABELS,
        Switch("-E", "criterion", "candidates"),
        Switch("-K", "criterion", "kononenko"),
        *(INVERT, COLUMNS, _PRECISION, _SPREAD),
    ),
    check=lambda flags: flags.exclusive("-E", "-K"),
)
DISCRETIZE = _may_ignore_class(
    "Discretize",
    "discretize:compat=weka",
    *(
        *_LABELS,
        Switch("-F", "method", "frequency"),
        Switch("-O", "find_bins"),
        INVERT,
        Value("-B", "bins"),
        Value("-M", "bin_weight", "X", {"-1.0": None}, text=as_double),
        *(COLUMNS, _PRECISION, _SPREAD),
    ),
)
