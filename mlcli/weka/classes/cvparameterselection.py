"""CVParameterSelection: the classifier's flags, chosen from a grid by cross-validation."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mlcli.core.learner import Learner
from mlcli.core.limits import MAX_LISTED_MEMBERS
from mlcli.learners.ensembles.choose import Choose, Chosen
from mlcli.learners.pipeline import Pipeline
from mlcli.weka.declaration import Classifier, Holds, held_setup
from mlcli.weka.flags import Flags, join_words
from mlcli.weka.scheme import (
    Flag,
    Options,
    Value,
)
from mlcli.weka.setup import Setup, View
from mlcli.weka.text import in_full

_BASE = Holds("-W", "of", "ZeroR", several=True)


@dataclass(frozen=True)
class _Range:
    """Such as `C 0.1 0.5 5`. A fifth word `R` rounds each value."""

    flag: str
    low: float
    high: float
    steps: float
    rounds: bool

    @staticmethod
    def parse(text: str, flags: Flags) -> "_Range":
        name, *words = text.split() or [""]
        if words[1:2] in (["A"], ["I"]):
            raise flags.error(f"the bound {words[1]} in -P is not supported; write the number")
        try:
            low, high, steps = map(float, words[:3])
        except ValueError:
            low = high = steps = math.nan
        if not (low <= high < math.inf and steps >= 1 and words[3:] in ([], ["R"])):
            raise flags.error(
                f'-P needs a flag, two bounds and the steps, as in "C 0.1 0.5 5", not {text!r}'
            )
        return _Range(f"-{name}", low, high, steps, bool(words[3:]))

    def values(self) -> Iterator[str]:
        """WEKA adds up the steps, so rounding may lose the last value."""
        value, step = self.low, (self.high - self.low) / (self.steps - 1) if self.steps > 1 else 0
        while value <= self.high:
            yield in_full(round(value) if self.rounds else value).removesuffix(".0")
            value += step or math.inf

    def __str__(self) -> str:
        numbers = map(in_full, (self.low, self.high, self.steps))
        return " ".join([self.flag[1:], *numbers, *["R"] * self.rounds])


@dataclass(frozen=True)
class _Grid(Flag):
    argument: str = '"FLAG LOW HIGH STEPS"...'

    def read(self, text: str, flags: Flags) -> Options:
        return {self.name: "\n".join(map(str, _ranges(flags)))}

    def spell(self, options: Options) -> list[str]:
        return [
            word
            for each in str(options.get(self.name, "")).splitlines()
            for word in (self.name, each)
        ]


def _ranges(flags: Flags) -> list[_Range]:
    return [_Range.parse(text, flags) for text in flags.every("-P")]


def _grid(setup: Setup) -> list[list[str]]:
    """The classifier's flags at each point of the grid. The first range varies slowest."""
    ranges, rest = _ranges(setup.flags), setup.inner.words()
    for each in ranges:
        if each.flag in itertools.takewhile(lambda word: word != "--", rest):
            at = rest.index(each.flag)
            del rest[at : at + 2]
    values = [list(itertools.islice(each.values(), MAX_LISTED_MEMBERS + 1)) for each in ranges]
    if math.prod(map(len, values)) > MAX_LISTED_MEMBERS:
        raise setup.flags.error(f"the grid of -P may have up to {MAX_LISTED_MEMBERS} points")
    return [
        [word for each, value in zip(ranges, point, strict=True) for word in (each.flag, value)]
        + rest
        for point in itertools.product(*values)
    ]


def _with_candidates(setup: Setup) -> Setup:
    name = setup.inner.kind.name
    candidates = tuple(held_setup([name, *words], setup.flags, 0) for words in _grid(setup))
    assert isinstance(setup.learner, Choose)
    learner = replace(setup.learner, of=tuple(map(_BASE.member, candidates)))
    return replace(setup, pipeline=Pipeline(learner), held={**setup.held, "grid": candidates})


def parameter_selection(_: Learner, chosen: Chosen, view: View) -> str:
    ranges = "".join(
        f"Cross-validation Parameter: '{each.flag}' ranged from {in_full(each.low)} to "
        f"{in_full(each.high)} with {in_full(each.steps)} steps\n"
        for each in _ranges(view.flags)
    )
    model = view.member(view.setup.held["grid"][chosen.winner], chosen.members[0])
    return (
        f"Cross-validated Parameter selection.\nClassifier: {view.setup.inner.kind.name}\n{ranges}"
        f"Classifier Options: {join_words(_grid(view.setup)[chosen.winner])}\n\n{model}"
    )


CLASSIFIER = Classifier(
    "weka.classifiers.meta.CVParameterSelection",
    "choose:folds=10,compat=weka",
    parameter_selection,
    (
        _Grid("-P"),
        Value("-X", "folds"),
        Value("-S", "seed", "SEED"),
        _BASE,
    ),
    finish=_with_candidates,
    takes_weights=False,
)
