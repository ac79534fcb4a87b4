"""FilteredClassifier: a classifier behind a filter that is fitted to the training rows."""

from dataclasses import dataclass, replace

from mlcli.core.learner import Learner
from mlcli.weka.declaration import Classifier, Holds
from mlcli.weka.files import arff_header
from mlcli.weka.filter_declaration import FilterSetup
from mlcli.weka.flags import Flags
from mlcli.weka.scheme import (
    Flag,
    Inert,
    Options,
)
from mlcli.weka.setup import Setup, View

_DEFAULT = "weka.filters.supervised.attribute.Discretize"


@dataclass(frozen=True)
class _Filter(Flag):
    argument: str = '"FILTER FLAGS"'

    def read(self, text: str, flags: Flags) -> Options:
        return {self.name: text}

    def spell(self, options: Options) -> list[str]:
        return [self.name, FilterSetup.parse(str(options.get(self.name, _DEFAULT))).command()]


def _behind_filter(setup: Setup) -> Setup:
    steps = FilterSetup.parse(setup.flags.given.get("-F", _DEFAULT)).steps
    pipeline = replace(setup.pipeline, filters=(*steps, *setup.pipeline.filters))
    return replace(setup, pipeline=pipeline, seed=setup.inner.seed)


def filtered(_: Learner, __: object, view: View) -> str:
    command = view.setup.words()[1]
    own = FilterSetup.parse(command)
    inner = replace(view.past_filters(len(own.steps)), relation=own.relation_after(view.relation))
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
