"""What a learner is, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset, Task
from mlcli.core.errors import UsageError, listing
from mlcli.core.options import Configurable, OptionValue
from mlcli.core.threads import Executor

if TYPE_CHECKING:
    from mlcli.core.rules import RuleSet

Schema = Sequence[Attribute]
"""The attributes that a predictor was fitted on, with the class last."""


@dataclass(frozen=True)
class LossCurve:
    """A loss after each step of training. Either series may be empty."""

    step: str
    """What a step is, such as `epoch`."""
    loss: str
    """The name of the loss, such as `log loss`."""
    training: Floats
    held_out: Floats
    kept: int
    """The step, from 1, that was chosen: the best on the held-out rows, or else the last."""


class Predictor(ABC):
    """What a learner has learnt: a frozen dataclass, whose fields are what the model file holds.

    A field is a bool, int, float, str, `Floats`, `Ints`, `Longs` or `Bools`, a frozen dataclass of
    these, a `Fitted` member, a `tuple[X, ...]` or an `X | None`.
    """

    @abstractmethod
    def predict(self, data: Dataset) -> Floats:
        """Return `rows x labels` probabilities (all zero to reject a row), or one number per row.

        The columns are those of training. A nominal cell may hold an index past the training
        attribute's values: that is a value never seen, which is not the same as a missing one.
        """

    @abstractmethod
    def check(self, schema: Schema) -> None:
        """`require` all that compiled code relies on, since the fields may come from any file."""

    @abstractmethod
    def describe(self, schema: Schema) -> Iterator[str]:
        """Lines that show the model to a student. A report may read only the first few."""

    @abstractmethod
    def summary(self, schema: Schema) -> str:
        """One line, such as `5 leaves, 9 nodes, depth 4`."""

    @property
    @abstractmethod
    def size(self) -> int:
        """How much was learnt: leaves, coefficients, stored rows."""

    def work_per_row(self) -> int:
        """Roughly the most steps that one prediction takes, so that grading can cap them."""
        return self.size

    def stated_for(self, positive: int | None) -> Self:
        """The same model, for showing only, as it reads best when this label is positive."""
        return self

    def details(self) -> dict[str, Any]:
        """Figures of the model's own, for a JSON report."""
        return {}

    def alternatives(self) -> dict[str, str]:
        """Simpler learners that did well on the way to this model, each under what it is."""
        return {}

    def losses_by_step(self) -> LossCurve | None:
        """How the loss fell, for a model that is trained step by step. `--plot` draws it."""
        return None

    def rules(self, schema: Schema) -> "RuleSet | None":
        """The model as if-then rules, if it has that form."""
        return None

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        """Why each row gets its prediction, one line per row."""
        raise UsageError("this learner cannot explain its predictions")


@dataclass(frozen=True)
class Context:
    """What fitting may use besides the training rows."""

    seed: int = 1
    validation: Dataset | None = None
    executor: Executor = field(default_factory=Executor)
    """Where a learner that makes many trials runs them."""


@dataclass(frozen=True)
class Learner(Configurable, ABC):
    """A frozen dataclass of hyperparameters."""

    bias: ClassVar[str]
    """The inductive bias, in a sentence."""
    parameters: ClassVar[str]
    """What it learns."""
    predictor: ClassVar[type[Predictor]]
    tasks: ClassVar[tuple[Task, ...]] = ("classification", "regression")
    takes_sparse: ClassVar[bool] = False
    """Whether it reads `data.sparse`. The others get dense cells, within the limit on cells."""

    @abstractmethod
    def fit(self, data: Dataset, context: Context) -> Predictor:
        """Learn from data that passed `check`, with the class last.

        At least one row is in `data.labelled()`; the others are there for learners that count them.
        """

    def check(self, data: Dataset) -> None:
        """Refuse up front the data that this learner cannot take."""
        if data.task not in self.tasks:
            needed = "numeric" if data.task == "classification" else "nominal"
            target = data.class_attribute
            raise data.error(
                f"{self.name} needs a {needed} class, but {target.name!r} is {target.type}; "
                "choose another learner with -l or another class with -c"
            )
        texts = [each.name for each in data.feature_attributes if each.type == "string"]
        if texts and not self.takes_strings:
            raise data.error(
                f"{self.name} cannot take string attributes ({listing(texts)}); "
                "leave them out with --ignore or count their words with -f words"
            )
        if not self.takes_sparse:
            data.check_dense(self.name)

    def word_options(self) -> dict[str, OptionValue]:
        """The options of `words` that suit this learner, for texts that no filter has counted."""
        return {}

    @property
    def takes_strings(self) -> bool:
        return False

    def prepare(self, data: Dataset) -> None:
        """Fill `data.shared_cache` with what every fold of `data` is going to need."""

    def uses_validation(self, task: Task) -> bool:
        """Whether `Context.validation`, if given, shapes the model."""
        return False

    def can_do(self, task: Task) -> bool:
        return task in self.tasks

    def for_task(self, task: Task) -> Self:
        """This learner with any defaults filled in that depend on the kind of class."""
        return self

    def fits(self) -> int:
        """How many members one fit trains."""
        return 1

    def nesting(self) -> int:
        """How many levels of learners it holds."""
        return 0

    def complexity(self) -> float:
        """Orders settings whose models have the same size: lower is simpler."""
        return 0.0

    def sweep_key(self) -> Self:
        """Equal for settings that `sweep` can fit together."""
        return self

    @classmethod
    def sweep(
        cls, learners: Sequence[Self], data: Dataset, tests: Sequence[Dataset], context: Context
    ) -> Iterator[tuple[int, list[Floats]]]:
        """For each setting, the model's size and its predictions for each of `tests`.

        All have the same `sweep_key`. A learner overrides both when its settings can share work.
        """
        for learner in learners:
            predictor = learner.fit(data, context)
            yield predictor.size, [predictor.predict(test) for test in tests]

    def leave_one_out(self, data: Dataset, context: Context) -> Floats | None:
        """Each row's prediction from all the others, if there is a quicker way than refitting."""
        return None


def tfidf_words(length: float = 1) -> dict[str, OptionValue]:
    """`word_options` for a learner that takes dot products: log tf-idf vectors of one length."""
    return {"top": "all", "value": "tfidf", "log": True, "length": length}
