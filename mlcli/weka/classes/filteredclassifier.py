"""FilteredClassifier: a classifier behind a filter that is fitted to the training rows."""

from dataclasses import dataclass, replace
from typing import Any

from mlcli.core.learner import Learner, Predictor
from mlcli.learners.pipeline import Pipeline
from mlcli.weka.declaration import Classifier, Holds
from mlcli.weka.files import arff_header
from mlcli.weka.filter_declaration import FilterSetup
from mlcli.weka.flags import Flags
from mlcli.weka.scheme import Flag, Inert, Options, Value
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
    own = FilterSetup.parse(setup.flags.given.get("-F", _DEFAULT))
    inner = setup.inner
    pipeline = replace(inner.pipeline, filters=(*own.steps_in_classifier, *inner.pipeline.filters))
    filter_draws = own.draws
    learner_draws = inner.draws and not inner.keeps_seed
    if not (filter_draws or learner_draws):
        return replace(setup, pipeline=pipeline, seed=inner.seed)
    from mlcli.learners.ensembles.filtered import Filtered

    reseed = "both" if filter_draws and learner_draws else "filters" if filter_draws else "learner"
    base = replace(pipeline, seed=inner.seed if inner.draws and inner.keeps_seed else None)
    return replace(
        setup, pipeline=Pipeline(Filtered(base, reseed, not own.kind.takes_weights)), reseeds=True
    )


def _inner(predictor: Any, view: View) -> tuple[str, View]:
    """The filter's command, and the classifier behind it, each with the seed that it was given."""
    own, setup = FilterSetup.parse(str(view.setup.read.get("-F", _DEFAULT))), view.setup.inner
    if view.setup.reseeds:
        own = own.seeded(predictor.filter_seed)
        setup = replace(setup, seed=predictor.learner_seed)
        view = replace(view, fitted=predictor.members[0])
        if predictor.moved:
            past = replace(view, given=view.given.class_last()).past_filters(1)
            view = replace(past, setup=view.setup)
    own = own.having_seen(view.given, view.fitted.chain.transforms)
    relation = own.relation_after(view.relation)
    return own.command(), replace(view.past_filters(len(own.steps)), setup=setup, relation=relation)


def filtered(_: Learner, predictor: Predictor, view: View) -> str:
    command, inner = _inner(predictor, view)
    header = arff_header(inner.relation, inner.given.attributes)
    return (
        f"FilteredClassifier using {inner.trained().command()} on data filtered through "
        f"{command}\n\nFiltered Header\n{header}\n\nClassifier Model\n{inner.text()}"
    )


class _Seed(Value):
    """Listed as given, since a setup that derives no seeds has that of its classifier."""

    def read(self, text: str, flags: Flags) -> Options:
        return {self.name: flags.number(self.name, 1)}

    def spell(self, options: Options) -> list[str]:
        return [self.name, str(options.get(self.name, 1))]


CLASSIFIER = Classifier(
    "weka.classifiers.meta.FilteredClassifier",
    "",
    filtered,
    (
        _Filter("-F"),
        Inert("-doNotCheckForModifiedClassAttribute"),
        _Seed("-S", "seed", "SEED"),
        Holds("-W", "", "J48"),
    ),
    after_training=lambda predictor, view: replace(
        view.setup, held={"-W": (_inner(predictor, view)[1].trained(),)}
    ),
    finish=_behind_filter,
    graph=lambda _, predictor, view: _inner(predictor, view)[1].drawn(),
)
