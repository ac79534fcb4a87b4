"""InputMappedClassifier: what a test file lacks, or cannot match by name, is missing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.learner import Learner
from mlcli.weka.declaration import Classifier, Holds
from mlcli.weka.files import read_data
from mlcli.weka.flags import Flags
from mlcli.weka.scheme import (
    Inert,
    Refused,
)
from mlcli.weka.setup import View


def _places(names: Sequence[str], among: Sequence[str], flags: Flags) -> list[int | None]:
    def key(name: str) -> str:
        name = name.strip() if "-trim" in flags else name
        return name.lower() if "-I" in flags else name

    places = {key(name): place for place, name in enumerate(among)}
    return [places.get(key(name)) for name in names]


def _mapped(flags: Flags, known: Dataset) -> Dataset:
    test = read_data(flags.given["-T"], None)
    cells = np.full((len(known.attributes), len(test)), np.nan)
    attributes = list(known.attributes)
    for index, place in enumerate(_places(known.names, test.names, flags)):
        own = attributes[index]
        if place is None or test.attributes[place].type != own.type:
            continue
        cells[index] = test.column(place)
        if own.is_nominal:
            labels = np.array(
                [*_places(test.attributes[place].values, own.values, flags), None], float
            )
            cells[index] = labels[np.nan_to_num(cells[index], nan=-1).astype(np.intp)]
        elif own.type == "string":
            attributes[index] = replace(test.attributes[place], name=own.name)
    return test.with_columns(attributes, cells, known.class_index)


def _mappings(model: Dataset, incoming: Dataset, flags: Flags) -> Iterator[str]:
    width = max(max(map(len, model.names)) + 12, 16)
    yield "Attribute mappings:\n"
    yield f"{'Model attributes':<{width}}\t    Incoming attributes"
    yield f"{'-' * width}\t    {'-' * 16}"
    for own, place in zip(
        model.attributes, _places(model.names, incoming.names, flags), strict=True
    ):
        match = "- missing (no match)"
        if place is not None:
            other = incoming.attributes[place]
            match = (
                f"({other.type}) {other.name}"
                if other.type == own.type
                else "missing (type mis-match)"
            )
            match = f"{place + 1} {match}"
        yield f"{f'({own.type}) {own.name}':<{width}}\t--> {match}"


def _reports(flags: Flags, known: Dataset, method: str, folds: int) -> str:
    """Before all else, WEKA shows the mapping of each fold, or of a test file that differs."""
    if "-M" in flags:
        return ""
    incoming = read_data(flags.given["-T"], None) if "-T" in flags else known
    report = "\n".join([*_mappings(known, incoming, flags), "", ""])
    differs = incoming.attributes != known.attributes
    return report * {"folds": folds, "split": 1}.get(method, differs)


def input_mapped(_: Learner, __: object, view: View) -> str:
    text = f"InputMappedClassifier:\n\n{view.unwrapped().text()}"
    if "-M" in view.flags:
        return text
    return "\n".join([text, *_mappings(view.given, view.given, view.flags), ""])


CLASSIFIER = Classifier(
    "weka.classifiers.misc.InputMappedClassifier",
    "",
    input_mapped,
    (
        Inert("-I"),
        Inert("-M"),
        Inert("-trim"),
        Refused("-L", "a Java-serialised model; load mlcli's own with -l", "MODEL"),
        Holds("-W", "", "ZeroR"),
    ),
    finish=lambda setup: replace(setup, seed=setup.inner.seed),
    outermost=True,
    preamble=_reports,
    test_reader=_mapped,
    graph=lambda _, __, view: view.unwrapped().drawn(),
)
