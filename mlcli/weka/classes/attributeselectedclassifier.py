"""AttributeSelectedClassifier: a classifier behind a selection made on the training rows."""

from dataclasses import replace
from itertools import groupby

from mlcli.core.dataset import Dataset
from mlcli.core.filter import Transform
from mlcli.core.learner import Learner
from mlcli.filters.selected import Selection
from mlcli.weka.declaration import Classifier, Holds
from mlcli.weka.files import arff_header
from mlcli.weka.selection_text import column_numbers, selection_text
from mlcli.weka.selector import SelectorFlag, selector_in
from mlcli.weka.setup import Setup, View

_FILTER = "-weka.filters.unsupervised.attribute."


def _behind_selection(setup: Setup) -> Setup:
    selector = selector_in(setup.read, setup.flags)
    step, inner = selector.step, setup.inner
    if selector.options["by"] == "correlation" and selector.has("-D"):
        raise setup.flags.error("CorrelationAttributeEval's -D (details) is not supported here")
    if step.name == "select":
        step = step.with_options({"order": "rank_if_fewer"})
    pipeline = replace(inner.pipeline, filters=(step, *inner.pipeline.filters))
    return replace(setup, pipeline=pipeline, seed=inner.seed)


def _ranges(numbers: list[int]) -> str:
    """`1,4-5`, from 1, 4 and 5."""
    runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    listed = ([number for _, number in run] for _, run in runs)
    return ",".join(f"{run[0]}" + f"-{run[-1]}" * (len(run) > 1) for run in listed)


def _history(found: Transform, data: Dataset, scaled: bool) -> str:
    """What WEKA adds to the relation's name: the filters that it uses on the way."""
    numbers = column_numbers(data)
    if isinstance(found, Selection):
        chosen = (found.columns if found.ranked is None else found.ranked).tolist()
        chosen = [*(index for index in chosen if index != data.class_index), data.class_position]
        return f"{_FILTER}Remove-V-R{_ranges([numbers[index] for index in chosen])}"
    from mlcli.filters.projection import Projection

    assert isinstance(found, Projection)
    coding, constant = found.coding, {numbers[data.class_position]: [True]}
    for k, index in enumerate(coding.columns.tolist()):
        first = coding.starts[k] + (coding.sizes[k] == 2)
        constant[numbers[index]] = (coding.factors[first : coding.starts[k + 1]] == 0).tolist()
    dropped = (each for number in sorted(constant) for each in constant[number])
    steps = [
        "ReplaceMissingValues",
        "NominalToBinary-Rfirst-last",
        f"Remove-R{_ranges([number for number, drops in enumerate(dropped, 1) if drops])}",
        f"{'Standardize' if scaled else 'Center'}_principal components",
        f"Remove-V-R{_ranges([*range(1, len(found.names) + 1), len(found.shares) + 1])}",
    ]
    return "".join(_FILTER + step for step in steps)


def attribute_selected(_: Learner, __: object, view: View) -> str:
    options, found = (
        selector_in(view.setup.read, view.flags).options,
        view.fitted.chain.transforms[0],
    )
    relation = view.relation + _history(found, view.given, bool(options.get("scale")))
    inner = replace(view.past_filters(1), relation=relation)
    attributes = inner.given.attributes
    if isinstance(found, Selection) and len(attributes) == len(view.given.attributes):
        numbered = zip(column_numbers(view.given), view.given.attributes, strict=True)
        attributes = tuple(attribute for _, attribute in sorted(numbered))
    return (
        f"AttributeSelectedClassifier:\n\n{selection_text(options, found, view.given)}\n\n"
        f"Header of reduced data:\n{arff_header(relation, attributes)}\n\n"
        f"Classifier Model\n{inner.text()}"
    )


CLASSIFIER = Classifier(
    "weka.classifiers.meta.AttributeSelectedClassifier",
    "",
    attribute_selected,
    (SelectorFlag("-E"), SelectorFlag("-S"), Holds("-W", "", "J48")),
    finish=_behind_selection,
    graph=lambda _, __, view: view.past_filters(1).drawn(),
    keeps_seed=True,
)
