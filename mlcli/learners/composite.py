"""A learner that holds learners. Their options follow the name of their place and a dot."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from mlcli.core.dataset import Dataset, Task
from mlcli.core.errors import UsageError, suggestion
from mlcli.core.learner import Learner
from mlcli.core.limits import MAX_FITS, MAX_LISTED_MEMBERS, MAX_NESTING
from mlcli.core.options import Option, OptionValue, plus_list, prefixed, under
from mlcli.learners.pipeline import Pipeline

_FOR_NUMBERS = {"bayes": "linear", "logistic": "linear"}
_SEED = Option("seed", None, ("int", "None"), "A member's own seed", low=-(2**63), high=2**63)


def member(default: str, help: str) -> Any:
    """Declare a field that holds a `Pipeline`, such as `base=knn,base.k=3`."""
    return dataclasses.field(default=default, metadata={"help": help, "holds": "a learner"})


def members(default: str, help: str) -> Any:
    """Declare a field that holds a tuple of them, such as `of=tree+knn,of.2.k=5`."""
    holds = "learners joined by +"
    return dataclasses.field(default=default, metadata={"help": help, "holds": holds})


@dataclass(frozen=True)
class Composite(Learner):
    """A subclass declares its `member` and `members` fields, and writes `fit`."""

    takes_sparse = True
    member_defaults: ClassVar[Mapping[str, str]] = {}
    """For a learner's name, the setting that suits this method when the user names just that."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for place, several in self._places().items():
            given = getattr(self, place)
            if several:
                listed = plus_list(given) if isinstance(given, str) else given
                if not 0 < len(listed) <= MAX_LISTED_MEMBERS:
                    raise UsageError(f"{place} must list 1 to {MAX_LISTED_MEMBERS} learners")
                given = tuple(map(self._pipeline, listed))
            object.__setattr__(self, place, given if several else self._pipeline(given))
        if self.nesting() > MAX_NESTING:
            raise _too_deep()

    def pipelines(self) -> dict[str, Pipeline]:
        """Each member, under the prefix of its options."""
        found: dict[str, Pipeline] = {}
        for place, several in self._places().items():
            held = getattr(self, place)
            if several:
                found |= {f"{place}.{number}.": each for number, each in enumerate(held, 1)}
            else:
                found[f"{place}."] = held
        return found

    def fits_per_member(self) -> int:
        """How often each member is fitted."""
        return 1

    def fits(self) -> int:
        return self.fits_per_member() * sum(p.learner.fits() for p in self.pipelines().values())

    def nesting(self) -> int:
        return 1 + max(each.learner.nesting() for each in self.pipelines().values())

    def member_task(self, task: Task) -> Task:
        return task

    def can_do(self, task: Task) -> bool:
        held = self.for_task(task).pipelines().values()
        return task in self.tasks and all(p.learner.can_do(self.member_task(task)) for p in held)

    def for_task(self, task: Task) -> Self:
        """For a numeric class, `linear` stands in for a default member that takes only labels."""
        changes = {}
        for place in self._places() if self.member_task(task) == "regression" else ():
            if self._names(place) == self.__dataclass_fields__[place].default:
                held = getattr(self, place)
                swapped = [
                    replace(each, learner=self._pipeline(_FOR_NUMBERS[name]).learner)
                    if (name := each.learner.name) in _FOR_NUMBERS
                    else each
                    for each in (held if isinstance(held, tuple) else [held])
                ]
                changes[place] = tuple(swapped) if isinstance(held, tuple) else swapped[0]
        return replace(self, **changes) if changes else self

    def check(self, data: Dataset) -> None:
        super().check(data)
        task = self.member_task(data.task)
        if self.fits() > MAX_FITS:
            raise UsageError(
                f"{self.spec()} fits {self.fits():,} models; the limit is {MAX_FITS:,}"
            )
        for prefix, each in self.pipelines().items():
            if task not in each.learner.tasks:
                kind = "numbers" if task == "regression" else "labels"
                raise data.error(
                    f"the members of {self.name} must predict {kind} here, and "
                    f"{each.learner.name} cannot; choose another with {prefix.split('.')[0]}="
                )

    @property
    def takes_strings(self) -> bool:
        """Each member decides for itself."""
        return True

    def prepare(self, data: Dataset) -> None:
        for each in self.pipelines().values():
            each.prepare(data)

    def complexity(self) -> float:
        return self.fits() + sum(p.learner.complexity() for p in self.pipelines().values())

    def options(self) -> dict[str, OptionValue]:
        names = {place: self._names(place) for place in self._places()}
        held = prefixed(self.pipelines(), lambda each: each.options() | _own_seed(each))
        return super().options() | names | held

    def changes(self, start: Self | None = None) -> dict[str, OptionValue]:
        own = super().changes(start)
        return {name: value for name, value in own.items() if "." not in name} | prefixed(
            self.pipelines(),
            lambda each: each.changes(self._pipeline(each.learner.name)) | _own_seed(each),
        )

    def files(self) -> dict[str, str]:
        return super().files() | prefixed(self.pipelines(), Pipeline.files)

    def idle_options(self) -> dict[str, str]:
        return prefixed(self.pipelines(), Pipeline.idle_options)

    def column_lists(self) -> list[str]:
        return [listed for each in self.pipelines().values() for listed in each.column_lists()]

    def with_options(self, changes: Mapping[str, OptionValue]) -> Self:
        # A level takes at most two dots, as in `of.2.`; a filter's option at most two more.
        if any(name.count(".") > 2 * MAX_NESTING + 2 for name in changes):
            raise _too_deep()
        own = [each.name for each in self.declared()]
        outer = super().with_options({k: v for k, v in changes.items() if k in own})
        pipelines = outer.pipelines()
        for name in changes:
            if name not in own and not name.startswith(tuple(pipelines)):
                owners = [prefix for prefix, each in pipelines.items() if name in each.options()]
                places = ", ".join(f"{prefix}OPTION" for prefix in pipelines)
                hint = f"write {owners[0]}{name}" if owners else suggestion(name, own)
                raise UsageError(
                    f"{self.name} has no option {name!r} (its members' are {places}); {hint}"
                )
        held: dict[str, Any] = {}
        for place, several in self._places().items():
            changed = tuple(
                _changed(each, under(prefix, changes))
                for prefix, each in pipelines.items()
                if prefix.startswith(f"{place}.")
            )
            held[place] = changed if several else changed[0]
        return replace(outer, **held)

    @classmethod
    def _places(cls) -> dict[str, bool]:
        """The fields that hold members, and whether each holds several."""
        return {each.name: "+" in each.holds for each in cls.declared() if each.holds}

    def _names(self, place: str) -> str:
        held = getattr(self, place)
        return "+".join(p.learner.name for p in (held if isinstance(held, tuple) else [held]))

    def _pipeline(self, given: str | Learner | Pipeline | None) -> Pipeline:
        if isinstance(given, Learner | Pipeline):
            return Pipeline.parse(given)
        name = str(given).strip().lower()
        if ":" in name or "," in name:
            raise UsageError(
                f"write a member's options after its place and a dot, as in "
                f"base=knn,base.k=3 or of=tree+knn,of.2.k=3, not as {given!r}"
            )
        return Pipeline.parse(self.member_defaults.get(name, name))


def _own_seed(member: Pipeline) -> dict[str, OptionValue]:
    return {} if member.seed is None else {"seed": member.seed}


def _changed(member: Pipeline, changes: dict[str, OptionValue]) -> Pipeline:
    seed = _SEED.parse(changes.pop("seed", member.seed))
    return replace(member.with_options(changes), seed=None if seed is None else int(seed))


def _too_deep() -> UsageError:
    return UsageError(f"learners are nested too deeply; the limit is {MAX_NESTING} levels")
