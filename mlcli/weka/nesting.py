"""A classifier's command line, with the classifiers and filters nested in it, as a recipe."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.filter import Filter
from mlcli.core.learner import Learner
from mlcli.model.decision import Decision
from mlcli.model.recipe import Recipe
from mlcli.weka.classifiers import CLASSIFIERS
from mlcli.weka.filters import COLUMN_FILTERS, SUPERVISED_DISCRETIZE, on_columns
from mlcli.weka.flags import Flags, resolve, split_words

FILTERED = "weka.classifiers.meta.FilteredClassifier"
COST_SENSITIVE = "weka.classifiers.meta.CostSensitiveClassifier"

_WRAPPING = {"-S": "SEED", "-W": "CLASSIFIER", "--": "ITS FLAGS"}
ARGUMENTS = {name: scheme.arguments for name, scheme in CLASSIFIERS.items()} | {
    FILTERED: {"-F": '"FILTER FLAGS"', **_WRAPPING},
    COST_SENSITIVE: {"-M": "", "-C": "FILE", "-cost-matrix": '"[0 1; 5 0]"', **_WRAPPING},
}


@dataclass(frozen=True, eq=False)
class Setup:
    """A recipe that has yet to meet its data. `seed` is the learner's own."""

    learner: Learner
    seed: int
    filters: tuple[Filter, ...] = ()
    costs: Floats | None = None
    costs_file: str | None = None
    reweight: bool = False

    @staticmethod
    def of(name: str, flags: Flags) -> "Setup":
        if name == FILTERED:
            return _filtered(flags)
        if name == COST_SENSITIVE:
            return _cost_sensitive(flags)
        return Setup(CLASSIFIERS[name].build(flags), CLASSIFIERS[name].seed(flags))

    def recipe(self, data: Dataset) -> Recipe:
        decision = Decision()
        if self.costs is not None:
            from mlcli.weka.costs import costs_for

            decision = Decision(costs_for(self.costs, data.class_attribute), None, self.reweight)
        filters = tuple(on_columns(step, data.names) for step in self.filters)
        return Recipe(self.learner, filters, decision, literal=True)


def _wrapped(flags: Flags, default: str) -> Setup:
    # Nothing that can be wrapped draws on the wrapper's seed.
    flags.number("-S", 1)
    name, *words = split_words(flags.given.get("-W", default))
    name = resolve(name, ARGUMENTS, "classifier")
    if name == COST_SENSITIVE:
        raise flags.error("CostSensitiveClassifier is supported only as the outermost classifier")
    return Setup.of(name, Flags.parse(name, [*words, *(flags.nested or ())], ARGUMENTS[name]))


def _filter(words: Sequence[str]) -> Filter:
    scheme = COLUMN_FILTERS[resolve(words[0], COLUMN_FILTERS, "filter")]
    return scheme.build(Flags.parse(scheme.name, words[1:], scheme.arguments))


def _filtered(flags: Flags) -> Setup:
    step = _filter(split_words(flags.given.get("-F", SUPERVISED_DISCRETIZE)))
    inner = _wrapped(flags, "J48")
    return replace(inner, filters=(step, *inner.filters))


def _cost_sensitive(flags: Flags) -> Setup:
    from mlcli.weka.costs import inline_matrix, read_matrix

    flags.exclusive("-C", "-cost-matrix")
    inner, path = _wrapped(flags, "ZeroR"), flags.get("-C")
    if path is None:
        matrix = inline_matrix(flags.need("-cost-matrix", "a cost file with -C, or the matrix"))
    else:
        matrix = read_matrix(path)
    return replace(inner, costs=matrix, costs_file=path, reweight="-M" not in flags)
