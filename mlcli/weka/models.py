"""WEKA's text for a fitted model. For `-l`, the classifier is worked out from the model alone."""

from dataclasses import replace

from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.learners.pipeline import Pipeline
from mlcli.model.model import Model
from mlcli.weka.classifiers import classifier_named, classifiers_on
from mlcli.weka.filters import filters_giving
from mlcli.weka.setup import Setup, View


def _setup_behind(pipeline: Pipeline, seed: int) -> Setup | None:
    """The classifier that gives `pipeline`, if one does."""
    seed = seed if pipeline.seed is None else pipeline.seed
    for kind in classifiers_on(pipeline.learner.name):
        if kind.covers(pipeline):
            held = {}
            for flag in kind.holders:
                members = getattr(pipeline.learner, flag.place)
                found = [_setup_behind(m, 1) for m in (members if flag.several else [members])]
                if None in found:
                    return None
                held[flag.name] = tuple(filter(None, found))
            return Setup(kind, pipeline, seed, held=held)
    if pipeline.filters and pipeline.filters[0].options().get("order") == "rank_if_fewer":
        return _selected_behind(pipeline, seed)
    if not pipeline.filters or not (giving := next(filters_giving(pipeline.filters[0]), None)):
        return None
    inner = _setup_behind(replace(pipeline, filters=pipeline.filters[1:]), seed)
    read = {"-F": giving.command_for(pipeline.filters[0])}
    kind = classifier_named("FilteredClassifier")
    return inner and Setup(kind, pipeline, seed, read=read, held={"-W": (inner,)})


def _selected_behind(pipeline: Pipeline, seed: int) -> Setup | None:
    from mlcli.weka.selector import flags_giving

    step, *rest = pipeline.filters
    if step.options()["compat"] != "weka" or step.options()["by"] in ("auto", "accuracy"):
        return None
    inner = _setup_behind(replace(pipeline, filters=tuple(rest)), seed)
    kind = classifier_named("AttributeSelectedClassifier")
    return inner and Setup(kind, pipeline, seed, read=flags_giving(step), held={"-W": (inner,)})


def view_of(model: Model, setup: Setup | None, training: Dataset | None = None) -> View | None:
    decision = model.preparation.decision
    if setup is None:
        setup = _setup_behind(model.fitted.pipeline, model.origin.seed)
        if setup and decision.costs:
            kind, held = classifier_named("CostSensitiveClassifier"), {"-W": (setup,)}
            setup = Setup(kind, setup.pipeline, held=held, reweight=decision.reweight)
    given, relation = model.blank_rows(0), model.origin.relation
    return View(setup, model.fitted, given, relation, training, decision.costs) if setup else None


def model_text(model: Model, setup: Setup | None, training: Dataset | None) -> str:
    """A model that no WEKA class gives, from `mlcli train`, is shown in its own way."""
    view = view_of(model, setup, training)
    return view.text() if view else f"{model.spec()}: {model.summary()}\n\n{model}\n"


def check_drawable(setup: Setup | None) -> None:
    if not (setup and setup.core.kind.graph):
        raise UsageError("-g cannot draw this classifier; it draws trees, such as J48's")


def model_graph(model: Model, setup: Setup | None) -> str:
    view = view_of(model, setup)
    check_drawable(view.setup if view else None)
    assert view is not None
    return view.drawn() + "\n"
