"""WEKA's attribute evaluators and searches. A pair of them stands for one native filter."""

import re
from dataclasses import dataclass

from mlcli.core.errors import UsageError
from mlcli.core.filter import Filter
from mlcli.filters.catalogue import FILTERS
from mlcli.weka.flags import Flags, resolve, short_name, split_words
from mlcli.weka.scheme import (
    Flag,
    Inert,
    Nested,
    Options,
    Part,
    Refused,
    Switch,
    Value,
    as_double,
    native_options,
)
from mlcli.weka.searches import BEST_FIRST, GREEDY_STEPWISE, START

_PACKAGE = "weka.attributeSelection"


@dataclass(frozen=True)
class _Fading(Switch):
    def spell(self, options: Options) -> list[str]:
        return [self.name] * (options[self.option] is not None)


def _evaluator(name: str, by: str, *flags: Flag) -> Part:
    return Part(f"{_PACKAGE}.{name}", {"by": by}, (*flags, Inert("-do-not-check-capabilities")))


_MISSING, _PRESENCE = Switch("-M", "missing", "value"), Switch("-B", "presence")
CENTRE = Switch("-C", "scale", False)
VARIANCE = Value("-R", "variance", "X", text=as_double)
TERMS = Value("-A", "terms", words={"-1": 0})
EVALUATORS = (
    _evaluator(
        "CfsSubsetEval",
        "cfs",
        *(_MISSING, Switch("-L", "local", False), Inert("-Z")),
        *(Inert("-P", "1"), Inert("-E", "1"), Inert("-D")),
    ),
    _evaluator("ChiSquaredAttributeEval", "chi_squared", _MISSING, _PRESENCE),
    _evaluator("CorrelationAttributeEval", "correlation", Inert("-D")),
    _evaluator("GainRatioAttributeEval", "gain_ratio", _MISSING),
    _evaluator("InfoGainAttributeEval", "info_gain", _MISSING, _PRESENCE),
    _evaluator(
        "PrincipalComponents",
        "pca",
        *(CENTRE, VARIANCE, TERMS, Refused("-O", "turning the components back into attributes")),
    ),
    _evaluator(
        "ReliefFAttributeEval",
        "relief",
        _Fading("-W", "sigma", 2.0),
        Value("-M", "rows", words={"-1": "all"}),
        Value("-D", "row_seed", "SEED"),
        Value("-K", "neighbours"),
        Value("-A", "sigma", when=lambda options: options["sigma"]),
    ),
    _evaluator("SymmetricalUncertAttributeEval", "uncertainty", _MISSING),
)

_THRESHOLD = Value("-T", "threshold", "X", {"-1.7976931348623157E308": None}, text=as_double)
_TOP = Value("-N", "top", words={"-1": "auto"})
_RANKER = Part(f"{_PACKAGE}.Ranker", {"search": "ranking"}, (START, _THRESHOLD, _TOP))
_RANKING = {"-R": Switch("-R", "search", "ranking"), "-T": _THRESHOLD, "-N": _TOP}
_GREEDY = Part(
    GREEDY_STEPWISE.name,
    GREEDY_STEPWISE.sets,
    [_RANKING.get(flag.name, flag) for flag in GREEDY_STEPWISE.flags],
)
_EVALUATOR = Nested("-E", "evaluator", EVALUATORS)
_SEARCH = Nested("-S", "search", (BEST_FIRST, _GREEDY, _RANKER))
SELECT = "select:compat=weka,order=rank,by=cfs,memory=1"
PCA = "pca:compat=weka"


def evaluator_named(name: str) -> Part:
    parts = {part.name: part for part in EVALUATORS}
    return parts[resolve(name, parts, "evaluator")]


@dataclass(frozen=True, eq=False)
class Selector:
    """`options` are those of `step`, and what else the flags were read as."""

    step: Filter
    options: Options

    @staticmethod
    def of(flags: Flags, evaluator: str | None, search: str | None) -> "Selector":
        """With no search named, it is the usual one for the evaluator."""
        read = dict(_EVALUATOR.read(evaluator or "CfsSubsetEval", flags))
        by, name = read["by"], short_name(split_words(evaluator or "CfsSubsetEval")[0])
        search = search or ("BestFirst" if by == "cfs" else "Ranker")
        read |= _SEARCH.read(search, flags)
        if (by == "cfs") == (f"-S {_RANKER.name}" in read):
            needs = "BestFirst or GreedyStepwise" if by == "cfs" else "Ranker"
            given = short_name(split_words(search)[0])
            raise flags.error(f"{given} is not supported with {name}, which needs {needs}")
        own = native_options(read)
        try:
            if by == "pca":
                return _components(own, read)
            step = FILTERS.parse(SELECT).with_options({"rows": "all"} if by == "relief" else {})
            step = step.with_options(own)
        except UsageError as error:
            raise flags.error(str(error).rpartition(": ")[2]) from None
        return Selector(step, read | step.options())

    def has(self, flag: str) -> bool:
        """Whether the evaluator or the search was given this flag, which sets no option."""
        return any(key.startswith(f"-{_PACKAGE}") and key.endswith(flag) for key in self.options)

    def spell(self, flag: str) -> str:
        """The value of -E or -S. WEKA lists each column of a range."""
        options = dict(self.options)
        if start := options["start"]:
            options["start"] = re.sub(r"(\d{1,6})-(\d{1,6})", _each_number, str(start))
        return (_EVALUATOR if flag == "-E" else _SEARCH).spell(options)[1]


def _each_number(match: re.Match[str]) -> str:
    return ",".join(map(str, range(int(match[1]), int(match[2]) + 1)))


def _components(own: Options, read: Options) -> Selector:
    if own.get("start") or own.get("threshold") is not None:
        raise UsageError("Ranker's -P and -T are not supported with PrincipalComponents")
    changes = {name: own[name] for name in ("scale", "variance", "terms") if name in own}
    top = own.get("top", "auto")
    step = FILTERS.parse(PCA).with_options(changes | {"top": None if top == "auto" else top})
    return Selector(step, {**read, **step.options(), "start": None, "threshold": None, "top": top})


@dataclass(frozen=True)
class SelectorFlag(Flag):
    """-E or -S, which make sense only together."""

    argument: str = '"CLASS FLAGS"'

    def read(self, text: str, flags: Flags) -> Options:
        return {self.name: text}

    def spell(self, options: Options) -> list[str]:
        return [self.name, selector_in(options, Flags("")).spell(self.name)]


def flags_giving(step: Filter) -> Options:
    """The -E and -S of a saved `select:compat=weka`."""
    options = step.options()
    search = _GREEDY if options["by"] == "cfs" else _RANKER
    named = {} if options["search"] == "best_first" else {f"-S {search.name}": ""}
    return {flag: Selector(step, options | named).spell(flag) for flag in ("-E", "-S")}


def selector_in(options: Options, flags: Flags) -> Selector:
    return Selector.of(flags, *(str(options.get(flag, "")) for flag in ("-E", "-S")))
