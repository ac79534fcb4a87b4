"""If-then rules, as any learner that has them shows them to people."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from mlcli.core.attribute import Attribute
from mlcli.core.digits import Numbers

Sign = Literal["<", "<=", ">", ">=", "=", "!=", "missing", "known"]
_UPPER_BOUNDS, _LOWER_BOUNDS = ("<", "<="), (">", ">=")


@dataclass(frozen=True)
class Condition:
    """A comparison of `attribute` with one of its cells, which `missing` and `known` ignore.

    `cuts` are all the model's thresholds in that attribute, which must not read alike.
    """

    attribute: Attribute
    sign: Sign
    cell: float
    cuts: Numbers

    @property
    def value(self) -> str:
        return self.cuts.cell(self.cell)

    @property
    def outcome(self) -> str:
        if self.sign in ("missing", "known"):
            return f"is {self.sign}"
        return f"{self.sign} {self.value}"

    def __str__(self) -> str:
        return f"{self.attribute.name} {self.outcome}"


class Conjunction:
    """Conditions that all hold, less those that others imply. Never changed."""

    def __init__(self, conditions: Iterable[Condition] = ()) -> None:
        self._by_name: dict[str, list[Condition]] = {}
        for condition in conditions:
            self._add(condition)

    def __and__(self, condition: Condition) -> "Conjunction":
        longer = Conjunction()
        longer._by_name = self._by_name.copy()
        longer._add(condition)
        return longer

    def _add(self, new: Condition) -> None:
        name = new.attribute.name
        earlier = [] if new.sign in ("=", "missing") else self._by_name.get(name, [])
        for side, direction in ((_UPPER_BOUNDS, 1), (_LOWER_BOUNDS, -1)):
            if new.sign in side:
                bounds = [new, *(each for each in earlier if each.sign in side)]
                new = min(bounds, key=lambda each: (direction * each.cell, "=" in each.sign))
                earlier = [each for each in earlier if each.sign not in side]
        self._by_name[name] = [*earlier, new]

    def phrases(self) -> tuple[str, ...]:
        """One per attribute, such as `0.6 < petalwidth <= 1.7`."""
        return tuple(map(_phrase, self._by_name.values()))


def _phrase(conditions: list[Condition]) -> str:
    lower = [each for each in conditions if each.sign in _LOWER_BOUNDS]
    upper = [each for each in conditions if each.sign in _UPPER_BOUNDS]
    if lower and upper and len(conditions) == 2:
        return f"{lower[0].value} {lower[0].sign.replace('>', '<')} {upper[0]}"
    return " and ".join(map(str, conditions))


@dataclass(frozen=True)
class Rule:
    """If all `conditions` hold, the class is `answer`: a label, a number or a linear equation.

    `weight` counts the training rows that the rule took, if the model knows, and `errors` those
    that it got wrong.
    """

    conditions: tuple[str, ...]
    answer: str
    weight: float | None = None
    errors: float = 0.0

    @property
    def premise(self) -> str:
        return " and ".join(self.conditions) or "always"

    def verdict(self) -> str:
        """Such as `yes (48 rows, 1 wrong)`."""
        if self.weight is None:
            return self.answer
        return f"{self.answer} ({self.support() if self.weight else 'no rows'})"

    def support(self, *more: str) -> str:
        """Such as `48 rows, 1 wrong`, with `more` in between."""
        rows, wrong = (f"{n:.2f}".rstrip("0").rstrip(".") for n in (self.weight or 0, self.errors))
        parts = [f"{rows} row{'s' * (rows != '1')}", *more]
        return ", ".join(parts + [f"{wrong} wrong"] * (float(wrong) != 0))

    def __str__(self) -> str:
        return f"{self.premise} -> {self.verdict()}"


@dataclass(frozen=True)
class RuleSet:
    """A model as rules about the class `target`, learnt from rows of weight `total`.

    If they are `ordered`, the first that holds decides, and a last one without conditions is the
    default. Otherwise no two overlap, and those with the same answer stand together.
    """

    target: str
    rules: Sequence[Rule]
    total: float
    ordered: bool = False

    def coverage(self, rule: Rule) -> float | None:
        """The share of the training rows that the rule took."""
        return None if rule.weight is None or not self.total else rule.weight / self.total

    def lines(self) -> Iterator[str]:
        answer = None
        for number, rule in enumerate(self.rules):
            share, conclusion = self.coverage(rule), f"{self.target} = {rule.answer}"
            support = "" if share is None else f"  ({rule.support(f'{share:.2%} of all')})"
            if self.ordered:
                premise = f"if {rule.premise} then " if rule.conditions else ""
                yield f"{'else ' * (number > 0)}{premise}{conclusion}{support}"
                continue
            if rule.answer != answer:
                yield conclusion
            yield f"  {'or' if rule.answer == answer else 'if'} {rule.premise}{support}"
            answer = rule.answer

    def reasons(self, fired: Iterable[int]) -> list[str]:
        """For `Predictor.explain`, from the number of the rule that decides each row."""
        texts = list(map(str, self.rules))
        if len(texts) > 1 and not self.rules[-1].conditions:
            texts[-1] = f"no other rule holds -> {self.rules[-1].verdict()}"
        return [texts[number] for number in fired]
