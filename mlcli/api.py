"""The functions that `import mlcli` offers."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from mlcli.core.dataset import Dataset, Task
from mlcli.core.filter import Filter
from mlcli.core.learner import Learner
from mlcli.core.reading import Reading
from mlcli.core.threads import using_jobs
from mlcli.evaluate.crossval import Plan, cross_validate
from mlcli.evaluate.evaluation import Evaluation
from mlcli.evaluate.examples import examples_for
from mlcli.evaluate.scoring import evaluate
from mlcli.io.options import ReadOptions
from mlcli.io.read import read as read_source
from mlcli.model.decision import Costs, Decision
from mlcli.model.model import Model, Rows
from mlcli.model.recipe import Recipe

if TYPE_CHECKING:
    from mlcli.evaluate.importance import Importance

CostsSource = Costs | str | os.PathLike[str] | None
Columns = Iterable[str | int] | str


def read(
    source: Any,
    *,
    class_column: str | int | None = "last",
    task: Task | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    sheet: str | None = None,
    missing: Columns = (),
    nominal: Columns = (),
    numeric: Columns = (),
    ignore: Columns = (),
    like: Model | Dataset | None = None,
) -> Dataset:
    """Read a data file, a bundled `@name`, or a pandas or Arrow table.

    With `like`, the columns take the types that they have in that model or data set.
    """

    def names(columns: Columns) -> tuple[str, ...]:
        return (columns,) if isinstance(columns, str) else tuple(map(str, columns))

    options = ReadOptions(
        class_column=class_column if like is None else None,
        task=task,
        delimiter=delimiter,
        header=header,
        encoding=encoding,
        decimal=decimal,
        date_format=date_format,
        sheet=sheet,
        missing=names(missing),
        nominal=names(nominal),
        numeric=names(numeric),
        ignore=names(ignore),
        like=() if like is None else like.attributes,
        trained=Reading() if like is None else like.reading,
    )
    return read_source(source, options)


def train(
    data: Rows,
    learner: str | Learner | None = None,
    *,
    filters: Iterable[str | Filter] | str = (),
    validation: Rows = None,
    group: str | int | None = None,
    order: str | int | None = None,
    costs: CostsSource = None,
    reweight: bool = False,
    reject_below: float | None = None,
    positive: str | None = None,
    threshold: float | None = None,
    seed: int = 1,
    jobs: int | None = None,
) -> Model:
    """Fit a model. `learner` and `filters` are written as on the command line: `knn:k=3`."""
    recipe = _recipe(learner, filters, costs, reweight, reject_below, positive, threshold)
    with using_jobs(jobs):
        data = _training_data(data, recipe, group, order)
        if not isinstance(validation, Dataset | None):
            validation = read(validation, like=data)
        return recipe.for_data(data).fit(data, seed, validation)


def test(
    model: Model,
    data: Rows,
    *,
    positive: str | None = None,
    threshold: float | None = None,
    jobs: int | None = None,
) -> Evaluation:
    """Score a model on labelled rows."""
    positive = None if positive is None else str(positive)
    model = model.deciding(Decision(positive=positive, threshold=threshold))
    with using_jobs(jobs):
        return evaluate(model, model.read(data))


def crossval(
    data: Rows,
    learner: str | Learner | None = None,
    *,
    folds: int | str = 10,
    repeats: int = 1,
    group: str | int | None = None,
    order: str | int | None = None,
    filters: Iterable[str | Filter] | str = (),
    costs: CostsSource = None,
    reweight: bool = False,
    reject_below: float | None = None,
    positive: str | None = None,
    threshold: float | None = None,
    seed: int = 1,
    jobs: int | None = None,
) -> Evaluation:
    """Cross-validate a learner, with the filters fitted inside each fold."""
    recipe = _recipe(learner, filters, costs, reweight, reject_below, positive, threshold)
    data = _training_data(data, recipe, group, order)
    with using_jobs(jobs):
        return cross_validate(recipe.for_data(data), data, Plan.of(data, folds, repeats, seed))


def importance(
    model: Model,
    data: Rows,
    *,
    by: str | None = None,
    repeats: int = 5,
    rows: int | None = None,
    seed: int = 1,
    jobs: int | None = None,
) -> "Importance":
    """How much the loss, or the figure named `by`, worsens when each attribute is shuffled."""
    from mlcli.evaluate.importance import permutation_importance
    from mlcli.evaluate.requirements import Metric

    figure = None if by is None else Metric.to_judge_by(by)
    with using_jobs(jobs):
        return permutation_importance(model, model.read(data), figure, repeats, rows, seed)


def _training_data(
    data: Rows, recipe: Recipe, group: str | int | None, order: str | int | None
) -> Dataset:
    if not isinstance(data, Dataset):
        data = read_source(data, ReadOptions(prefer_numeric_class=recipe.only_regression))
    return examples_for([recipe], data, group, order)


def _recipe(
    learner: str | Learner | None,
    filters: Iterable[str | Filter] | str,
    costs: CostsSource,
    reweight: bool,
    reject_below: float | None,
    positive: str | None,
    threshold: float | None,
) -> Recipe:
    if costs is not None and not isinstance(costs, Costs):
        costs = Costs.read(costs)
    positive = None if positive is None else str(positive)
    return Recipe.parse(
        learner, filters, Decision(costs, reject_below, reweight, positive, threshold)
    )
