"""From a table as it was read to the examples that are learnt from."""

from collections.abc import Iterable, Sequence

from mlcli.core.dataset import Dataset
from mlcli.core.roles import grouped_by, ordered_by
from mlcli.evaluate.identifiers import note_unique_labels, without_counters
from mlcli.model.recipe import Recipe


def examples_for(
    recipes: Sequence[Recipe],
    data: Dataset,
    group: str | int | None,
    order: str | int | None = None,
    naming: Iterable[str] = (),
) -> Dataset:
    """Without the `group` column and row counters. `naming` lists columns that options name."""
    named = [listed for recipe in recipes for listed in recipe.column_lists()]
    data = without_counters(ordered_by(grouped_by(data, group), order), [*named, *naming])
    if not any(each.filters or (each.chosen and each.chosen.takes_strings) for each in recipes):
        note_unique_labels(data)
    return data
