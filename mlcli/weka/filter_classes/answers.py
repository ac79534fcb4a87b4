"""AddClassification: a classifier's answers as further columns."""

from dataclasses import replace

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.filters.columns import replace_columns
from mlcli.model.model import Model
from mlcli.weka.classifiers import classifier_named
from mlcli.weka.filter_classes.ranges import Text
from mlcli.weka.filter_declaration import Batch, FilterSetup, WekaFilter
from mlcli.weka.flags import Flags, split_words
from mlcli.weka.scheme import Inert
from mlcli.weka.setup import Setup
from mlcli.weka.trials import Trial

_SWITCHES = "-classification", "-remove-old-class", "-distribution", "-error"


def _classifier(flags: Flags) -> Setup:
    name, *words = split_words(flags.given.get("-W", "ZeroR"))
    kind = classifier_named(name)
    return kind.setup(Flags.parse(kind.name, words, kind.arguments))


def _listed(setup: FilterSetup) -> FilterSetup:
    command = "" if "-serialized" in setup.flags else _classifier(setup.flags).command()
    return replace(setup, options={**setup.options, "classifier": command})


def _model(flags: Flags, training: Dataset) -> Model:
    if "-serialized" in flags:
        from mlcli.model.loading import load

        model = load(flags.given["-serialized"])
        if model.target != training.class_attribute:
            raise training.error(f"the class differs from the model's, {model.target.name!r}")
        return model
    setup = _classifier(flags)
    return setup.recipe(training).fit(training, setup.seed)


def _new_columns(flags: Flags, model: Model, data: Dataset) -> list[tuple[Attribute, Floats]]:
    target, found = model.target, Trial.of(model, data, None).predictions
    columns = {"-classification": [(replace(target, name="classification"), found.predicted)]}
    if found.probabilities is None:
        columns["-distribution"] = [(Attribute("distribution"), found.predicted)]
        columns["-error"] = [(Attribute("error"), found.predicted - data.target)]
    else:
        names = (Attribute(f"distribution_{label}") for label in target.values)
        columns["-distribution"] = list(zip(names, found.probabilities.T, strict=False))
        wrong = (found.predicted != data.target).astype(np.float64)
        columns["-error"] = [(Attribute("error", "nominal", ("no", "yes")), wrong)]
    return [column for flag, each in columns.items() if flag in flags for column in each]


def _with_answers(setup: FilterSetup, batch: Batch) -> Batch:
    flags, model = setup.flags, _model(setup.flags, batch[0])

    def extended(data: Dataset) -> Dataset:
        at, last = data.class_position, len(data.attributes) - 1
        own = replace(data.attributes[last], weight=1.0), data.column(last)
        attributes, cells = zip(own, *_new_columns(flags, model, data), strict=True)
        after = np.array([last], np.int32)
        grown = replace_columns(data, after, [attributes], lambda _, __, out: np.copyto(out, cells))
        if "-remove-old-class" not in flags:
            return grown.with_columns(grown.attributes, grown.stored, at)
        grown = grown.select([i for i in range(len(grown.attributes)) if i != at])
        return grown.with_class("classification" if "-classification" in flags else None)

    return list(map(extended, batch))


ADD_CLASSIFICATION = WekaFilter(
    "weka.filters.supervised.attribute.AddClassification",
    "",
    (
        *map(Inert, _SWITCHES),
        Text("-W", "classifier", '"CLASSIFIER FLAGS"'),
        Text("-serialized", "model", "MODEL"),
    ),
    finish=_listed,
    alone=_with_answers,
    only_alone=True,
)
