"""What becomes of string attributes before a step that cannot take them."""

from collections.abc import Sequence

from mlcli.core.dataset import Dataset
from mlcli.core.errors import listing, note
from mlcli.core.filter import Filter
from mlcli.core.learner import Learner


def string_columns(data: Dataset) -> list[int]:
    dense = data.sparse.dense_columns.tolist() if data.sparse else range(len(data.attributes))
    return [i for i in dense if data.attributes[i].type == "string" and i != data.class_index]


def steps_for_strings(data: Dataset, learner: Learner, *, quietly: bool = False) -> list[Filter]:
    """Filters that leave out names, codes and paths, and then count the words of the texts."""
    strings = string_columns(data)
    if not strings:
        return []
    from mlcli.filters.subset import Remove
    from mlcli.filters.words import Words, holds_text

    texts = [index for index in strings if holds_text(data, index)]
    others = [index for index in strings if index not in texts]
    steps: list[Filter] = []
    notes = []
    if others:
        found = f"{_names(data, others)} holds names, codes or paths, not sentences"
        asking = f"-f 'words:columns={column_list(data, others[:1])}'"
        if len(others) == len(data.feature_indices):
            raise data.error(
                f"{found}, and there is nothing else for {learner.name} to learn from; "
                f"read it as labels with --nominal, or count its words with {asking}"
            )
        notes.append(f"{found}, so it is left out; to count its words, give {asking}")
        steps.append(Remove(column_list(data, others)))
    if texts:
        # Without a list, `words` would also take labels that look like sentences.
        words = Words().suiting(learner.word_options())
        if words.text_columns(data) != texts:
            words = words.with_options({"columns": column_list(data, texts, after=others)})
        notes.append(f"{_names(data, texts)} is text, so {learner.name} gets its words")
        steps.append(words)
    for line in [] if quietly else notes:
        note(f"{data.source or data.name}: {line}")
    return steps


def _names(data: Dataset, columns: list[int]) -> str:
    return "each of " * (len(columns) > 1) + listing(repr(data.names[i]) for i in columns)


def column_list(data: Dataset, columns: list[int], after: Sequence[int] = ()) -> str:
    """Names for a `columns` option. A comma or a blank would break one, so it gets its number.

    Numbers count the file's columns, until those in `after` have been removed.
    """
    names = data.names
    numbered = list(data.reading.columns or names)
    if after:
        numbered = [name for index, name in enumerate(names) if index not in after]

    def spelling(name: str) -> str:
        if name and name == name.strip() and "," not in name and name.lower() != "none":
            return name
        number = str(numbered.index(name) + 1)
        while number in numbered:
            number = f"0{number}"
        return number

    return ",".join(spelling(names[index]) for index in columns)
