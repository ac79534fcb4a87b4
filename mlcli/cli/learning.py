"""The options that say how to train and to decide, and reading data to suit them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import click

from mlcli.cli.options import (
    Decorator,
    bundle,
    filter_option,
    group_option,
    jobs_option,
    order_option,
    seed_option,
    together,
)
from mlcli.cli.output import picture_options
from mlcli.cli.reading import reading_options

if TYPE_CHECKING:
    from mlcli.core.dataset import Dataset
    from mlcli.io.options import ReadOptions
    from mlcli.io.read import OpenFile
    from mlcli.model.decision import Decision
    from mlcli.model.model import Model
    from mlcli.model.recipe import Recipe


@dataclass(frozen=True)
class Dividing:
    group: str | None
    order: str | None


@dataclass(frozen=True)
class Deciding:
    costs: str | None
    reject_below: float | None
    positive: str | None
    threshold: float | None

    def decision(self) -> "Decision":
        from mlcli.model.decision import Costs, Decision

        costs = None if self.costs is None else Costs.read(self.costs)
        return Decision(costs, self.reject_below, positive=self.positive, threshold=self.threshold)


@dataclass(frozen=True)
class Learning(Deciding):
    learner: str | None
    filters: tuple[str, ...]
    reweight: bool

    def decision(self) -> "Decision":
        return replace(super().decision(), reweight=self.reweight)

    def read(
        self, source: str, reading: "ReadOptions", dividing: Dividing, naming: Iterable[str] = ()
    ) -> tuple["Recipe", "Dataset"]:
        recipe, data, _ = self.open(source, reading, dividing, naming)
        return recipe, data

    def open(
        self, source: str, reading: "ReadOptions", dividing: Dividing, naming: Iterable[str] = ()
    ) -> tuple["Recipe", "Dataset", "OpenFile"]:
        """The recipe comes first, so that a mistake in it is reported before a long read."""
        from mlcli.evaluate.examples import examples_for
        from mlcli.io.read import open_file
        from mlcli.model.recipe import Recipe

        recipe = Recipe.parse(self.learner, self.filters, self.decision())
        file = open_file(source, reading)
        data = file.read(replace(reading, prefer_numeric_class=recipe.only_regression))
        data = examples_for([recipe], data, dividing.group, dividing.order, naming)
        return recipe.for_data(data), data, file


def read_held_out(
    validation: str | None, test: str | None, reading: "ReadOptions", data: "Dataset"
) -> tuple["Dataset | None", "Dataset | None"]:
    from mlcli.io.later import read_later

    def read(source: str | None) -> "Dataset | None":
        return None if source is None else read_later(source, data, reading)

    return read(validation), read(test)


def model_files(model: "Model", path: str | None) -> dict[str, Callable[[], list[bytes]]]:
    """What `-o` asks for, as `Output.show` takes it."""
    if path is None:
        return {}
    if path == "-":
        raise click.UsageError("the report goes to standard output, so -o needs a file's name")
    from mlcli.model.file import model_bytes

    return {path: lambda: model_bytes(model)}


positive_option = click.option(
    "--positive",
    metavar="LABEL",
    help="The class that precision, recall, f1, pr_area and a threshold are about.  "
    "[default: of two, the affirmative or else the rarer]",
)
_DECIDING = {
    "costs": click.option(
        "--costs",
        metavar="FILE",
        help="A CSV cost matrix (rows actual, columns predicted): answer at least expected cost.",
    ),
    "reject_below": click.option(
        "--reject-below",
        type=float,
        metavar="P",
        help="Give no answer when the likeliest label's probability is under P.",
    ),
    "positive": positive_option,
    "threshold": click.option(
        "--threshold",
        type=float,
        metavar="P",
        help="Answer the positive class when its probability is at least P.",
    ),
}

deciding_options = bundle("deciding", Deciding, **_DECIDING)
learning_options = bundle(
    "learning",
    Learning,
    learner=click.option(
        "-l",
        "--learner",
        metavar="NAME[:OPTIONS]",
        shell_complete=lambda _, __, start: complete_learner(start),
        help="Such as knn:k=3; see `mlcli learners`.  [default: tree, or linear for numbers]",
    ),
    filters=filter_option,
    **_DECIDING,
    reweight=click.option(
        "--reweight",
        is_flag=True,
        help="Apply --costs by weighting the training rows, and answer the likeliest label.",
    ),
)
loss_option = click.option(
    "--loss",
    type=click.Choice(["zero_one", "squared", "absolute", "cost"]),
    help="The loss to report and select by.  [default: zero_one, cost with --costs, or squared]",
)
experiment_options = together(
    bundle("dividing", Dividing, group=group_option, order=order_option),
    loss_option,
    picture_options,
    seed_option,
    jobs_option,
    reading_options,
)
"""For each command that fits and scores: `dividing`, `loss`, `output`, `seed` and `reading`."""
model_output_option = click.option(
    "-o", "--output", "model_file", metavar="MODEL", help="Save the model in this file."
)
validation_option = click.option("--validation", metavar="FILE", help="Validation data.")
test_option = click.option("--test", metavar="FILE", help="Test data.")


def complete_learner(start: str) -> list[str]:
    from mlcli.learners.catalogue import LEARNERS

    return [name for name in LEARNERS.places if name.startswith(start)]


def _parse_folds(_: click.Context, __: click.Parameter, text: str | None) -> int | str | None:
    if text is None or text.lower() == "loo":
        return text and "loo"
    if not text.isdecimal() or int(text) < 2:
        raise click.BadParameter(f"{text!r} is not a whole number from 2, or loo.")
    return int(text)


def folds_option(
    default: str | None, help: str = "How many folds; loo leaves one out."
) -> Decorator:
    return click.option(
        "--folds",
        default=default,
        type=str,
        show_default=True,
        metavar="K|loo",
        callback=_parse_folds,
        help=help,
    )


def by_option(help: str) -> Decorator:
    return click.option("--by", metavar="METRIC", help=help)


def figure_named(by: str | None, loss: str | None) -> str | None:
    """What `--by` names."""
    from mlcli.evaluate.requirements import Metric

    if by is not None and loss:
        raise click.UsageError("--by replaces --loss, so give one of them")
    return None if by is None else Metric.to_judge_by(by)


def repeats_option(default: int) -> Decorator:
    return click.option(
        "--repeats",
        type=click.IntRange(1, 1000),
        default=default,
        show_default=True,
        metavar="N",
        help="Repeat with the following seeds.",
    )
