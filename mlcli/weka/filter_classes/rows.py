"""The filters that choose, reorder or reweight rows. The second file of a batch keeps its own."""

from dataclasses import replace

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.folds import deal
from mlcli.core.random_kernel import Random
from mlcli.filters.nominal import recoded
from mlcli.filters.sample import Drop
from mlcli.weka.filter_classes.ranges import Places
from mlcli.weka.filter_declaration import Batch, FilterSetup, WekaFilter, through_steps
from mlcli.weka.flags import Flags
from mlcli.weka.scheme import Inert, Switch, Value, as_double

_PLAIN, _BY_CLASS = "weka.filters.unsupervised.instance.", "weka.filters.supervised.instance."
_SEED, _INVERT = Value("-S", "seed", "SEED"), Switch("-V", "invert")
_SAMPLE = "sample:percent=100,replace=true,compat=weka"


def _real(flag: str, option: str) -> Value:
    return Value(flag, option, "X", text=as_double)


_SAMPLING = _SEED, _real("-Z", "percent"), Switch("-no-replacement", "replace", False), _INVERT


def _check_sampling(flags: Flags) -> None:
    if "-V" in flags and "-no-replacement" not in flags:
        raise flags.error("-V needs -no-replacement")


def _fold_numbers(flags: Flags) -> tuple[int, int, int]:
    folds = flags.number("-N", 10, low=2)
    return flags.number("-S", 0), folds, flags.number("-F", 1, 1, folds)


def _one_fold(setup: FilterSetup, batch: Batch) -> Batch:
    (seed, folds, fold), data = _fold_numbers(setup.flags), batch[0]
    if folds > len(data):
        raise data.error(f"{folds} folds need as many rows, but there are {len(data)}")
    rows = np.arange(len(data), dtype=np.int32)
    if seed > 0:
        Random(seed).shuffle(rows)
    parts = deal(data, rows, folds)
    chosen = parts.pop(fold - 1)
    return [data.take(np.concatenate(parts) if "-V" in setup.flags else chosen), *batch[1:]]


def _with_values(setup: FilterSetup, batch: Batch) -> Batch:
    """Unlike the others, it drops rows of the second file too, unless -F is given."""
    (step,) = setup.steps
    assert isinstance(step, Drop)
    if "-F" in setup.flags:
        kept = through_steps(setup, batch)
    else:
        kept = [step.training_rows(each, setup.seed) for each in batch]
    index = step.position(batch[0])
    if "-H" not in setup.flags or not (old := batch[0].attributes[index]).is_nominal:
        return kept
    labels = tuple(old.values[code] for code in np.flatnonzero(~step.dropped_labels(batch[0])))

    def without_labels(data: Dataset) -> Dataset:
        cells = recoded(data.column(index), data.attributes[index].values, labels)
        attributes = list(data.attributes)
        attributes[index] = replace(old, values=labels)
        return data.with_columns(
            attributes, data.replacing([index], cells[None]).stored, data.class_index
        )

    return list(map(without_labels, kept))


RANDOMIZE = WekaFilter(f"{_PLAIN}Randomize", "sample:percent=100", (_SEED,), default_seed=42)
RESAMPLE = WekaFilter(f"{_PLAIN}Resample", _SAMPLE, _SAMPLING, _check_sampling, takes_weights=False)
SUPERVISED_RESAMPLE = WekaFilter(
    f"{_BY_CLASS}Resample",
    f"{_SAMPLE},by_class=true",
    (_real("-B", "bias"), *_SAMPLING),
    _check_sampling,
    takes_weights=False,
)
SPREAD_SUBSAMPLE = WekaFilter(
    f"{_BY_CLASS}SpreadSubsample",
    "balance:method=under,ratio=0,compat=weka",
    (_real("-M", "ratio"), _real("-X", "most"), _SEED, Switch("-W", "keep_weight")),
    takes_weights=False,
)
CLASS_BALANCER = WekaFilter(
    f"{_BY_CLASS}ClassBalancer", "balance:compat=weka", (Value("-num-intervals", "bins"),)
)
SMOTE = WekaFilter(
    f"{_BY_CLASS}SMOTE",
    "balance:method=smote,compat=weka",
    (Value("-C", "label"), Value("-K", "k"), _real("-P", "percent"), _SEED),
)
REMOVE_PERCENTAGE = WekaFilter(
    f"{_PLAIN}RemovePercentage", "drop:first=50", (_real("-P", "first"), _INVERT)
)
REMOVE_WITH_VALUES = WekaFilter(
    f"{_PLAIN}RemoveWithValues",
    "drop:column=last",
    (
        *(_real("-S", "below"), Places("-C", "column", "COLUMN"), Places("-L", "labels", "LABELS")),
        *(_INVERT, Switch("-M", "missing"), Inert("-H"), Inert("-F")),
    ),
    alone=_with_values,
    only_alone=["-H"],
    needs_in_classifier="-F",
)
STRATIFIED_REMOVE_FOLDS = WekaFilter(
    f"{_BY_CLASS}StratifiedRemoveFolds",
    "",
    (Inert("-S", "0"), Inert("-V"), Inert("-N", "10"), Inert("-F", "1")),
    check=_fold_numbers,
    alone=_one_fold,
    only_alone=True,
)
