"""FilteredClassifier: a classifier behind a filter that is fitted to the training rows."""

from dataclasses import dataclass, replace

from mlcli.core.filter import Filter
from mlcli.core.learner import Learner
from mlcli.weka.declaration import Classifier, Holds
from mlcli.weka.files import arff_header
from mlcli.weka.filters import COLUMN_FILTERS, SUPERVISED_DISCRETIZE, relation_after
from mlcli.weka.flags import Flags, join_words, resolve, split_words
from mlcli.weka.scheme import (
    Flag,
    Inert,
    Options,
    Scheme,
)
from mlcli.weka.setup import Setup, View


def _filter(text: str) -> tuple[Scheme[Filter], Filter]:
    name, *words = split_words(text)
    scheme = COLUMN_FILTERS[resolve(name, COLUMN_FILTERS, "filter")]
    return scheme, scheme.build(Flags.parse(scheme.name, words, scheme.arguments))


@dataclass(frozen=True)
class _Filter(Flag):
    argument: str = '"FILTER FLAGS"'

    def read(self, text: str, flags: Flags) -> Options:
        return {self.name: text}

    def spell(self, options: Options) -> list[str]:
        scheme, step = _filter(str(options.get(self.name, SUPERVISED_DISCRETIZE)))
        return [self.name, f"{scheme.name} {join_words(scheme.spell(step))}"]


def _behind_filter(setup: Setup) -> Setup:
    _, step = _filter(setup.flags.given.get("-F", SUPERVISED_DISCRETIZE))
    pipeline = replace(setup.pipeline, filters=(step, *setup.pipeline.filters))
    return replace(setup, pipeline=pipeline, seed=setup.inner.seed)


def filtered(_: Learner, __: object, view: View) -> str:
    command = view.setup.words()[1]
    name, *words = split_words(command)
    inner = replace(view.past_filter(), relation=relation_after(view.relation, name, words))
    header = arff_header(inner.relation, inner.given.attributes)
    return (
        f"FilteredClassifier using {inner.setup.command()} on data filtered through {command}\n\n"
        f"Filtered Header\n{header}\n\nClassifier Model\n{inner.text()}"
    )


CLASSIFIER = Classifier(
    "weka.classifiers.meta.FilteredClassifier",
    "",
    filtered,
    (_Filter("-F"), Inert("-S", "1"), Holds("-W", "", "J48")),
    finish=_behind_filter,
)
