"""The filters that select attributes, or replace them by their principal components."""

from dataclasses import replace

from mlcli.weka.filter_declaration import Batch, FilterSetup, WekaFilter, through_steps
from mlcli.weka.scheme import Value
from mlcli.weka.selector import CENTRE, PCA, SELECT, TERMS, VARIANCE, SelectorFlag, selector_in


def _with_selector(setup: FilterSetup) -> FilterSetup:
    return replace(setup, steps=(selector_in(setup.options, setup.flags).step,))


def _selected(setup: FilterSetup, batch: Batch) -> Batch:
    """With no class named, a selection takes the last column for it."""
    if batch[0].class_index is None and setup.steps[0].uses_class:
        batch = [each.with_class(len(each.attributes)) for each in batch]
    return through_steps(setup, batch)


ATTRIBUTE_SELECTION = WekaFilter(
    "weka.filters.supervised.attribute.AttributeSelection",
    SELECT,
    (SelectorFlag("-E"), SelectorFlag("-S")),
    finish=_with_selector,
    alone=_selected,
    finds_class=True,
)
PRINCIPAL_COMPONENTS = WekaFilter(
    "weka.filters.unsupervised.attribute.PrincipalComponents",
    PCA,
    (VARIANCE, TERMS, Value("-M", "top", words={"-1": None}), CENTRE),
    suffix="_principal components",
)
