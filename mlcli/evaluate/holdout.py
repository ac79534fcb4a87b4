"""Training rows with the rows held out from them, and a model scored on each part."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from mlcli.core.align import align
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, note
from mlcli.core.folds import parse_ratios, parts
from mlcli.evaluate.evaluation import Evaluation
from mlcli.evaluate.scoring import evaluate, require_known_label, require_repeated_label
from mlcli.model.model import Model
from mlcli.model.origin import Origin

PARTS = ("train", "validation", "test")


def hold_out(
    data: Dataset,
    split: str | None = None,
    validation: Dataset | None = None,
    test: Dataset | None = None,
    seed: int = 1,
    second_of_two: str = "test",
) -> dict[str, Dataset]:
    """The parts that there are, by name: `train`, `validation`, `test`, with the same columns."""
    found = {"train": data}
    if split is not None:
        ratios = parse_ratios(split)
        require_repeated_label(data)
        rows = parts(data, ratios, seed)
        names = PARTS if len(ratios) == 3 else ("train", second_of_two)
        found = dict(zip(names, map(data.take, rows), strict=True))
    for name, given in ("validation", validation), ("test", test):
        if given is not None and name in found:
            raise UsageError(f"--split {split} already makes a {name} set; drop it or --{name}")
        if given is not None:
            found[name] = align(given, data.attributes, data.class_index)
            require_known_label(found[name], data.class_attribute)
    return {name: found[name] for name in PARTS if name in found}


@dataclass(frozen=True)
class Scores:
    """`fitted_on` names the parts whose rows shaped the model, so that they estimate nothing.

    `trained_rows` counts, for each part that should be held out, its rows that were trained on.
    """

    results: dict[str, Evaluation]
    fitted_on: set[str] = field(default_factory=set)
    trained_rows: dict[str, int] = field(default_factory=dict)

    def count_trained(self, name: str, data: Dataset, origins: Mapping[str, Origin]) -> int:
        """Count the rows of a part that are among those of other parts, and say so."""
        total = 0
        for other, origin in origins.items():
            if total < len(data) and (count := origin.trained_rows(data)):
                total = min(total + count, len(data))
                harm = "estimates nothing" if 2 * count > len(data) else "is too low"
                some = "the" if count == len(data) else f"{count} of the {len(data)}"
                note(f"{some} {name} rows are among the {other} rows, so their error {harm}")
        self.trained_rows[name] = total
        if 2 * total > len(data):
            self.fitted_on.add(name)
        return total


def score_parts(model: Model, datasets: dict[str, Dataset], wanted: Collection[str]) -> Scores:
    scores, origins = Scores({}, {"train"}), {"training": model.origin}
    for name, data in datasets.items():
        data = model.preparation.aligned(data)
        if name in wanted:
            scores.results[name] = evaluate(model, data)
            if name != "train":
                scores.count_trained(name, data, origins)
        if name == "validation" and model.learner.uses_validation(model.task):
            scores.fitted_on.add(name)
            origins[name] = Origin.of(data)
    return scores
