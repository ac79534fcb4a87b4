"""Telling what kind of difference there is between WEKA's output and ours.

docs/weka.md gives the cause of each kind.
"""

import math
import re

from parity_cases import Case

IDENTICAL, UNEXPLAINED = "identical", "UNEXPLAINED"

# Where rounding settles a tie, and so changes more than last digits.
TIES = {
    ("J48", "primary.tumor.arff"): "tied classes",
    ("FilteredClassifier", "primary.tumor.arff"): "tied classes",
    ("AdaBoostM1", "primary.tumor.arff"): "tied classes",
    ("SMO", "contact-lenses.arff"): "flat optimum",
    ("LogitBoost", "audiology.arff"): "chaotic",
    ("MultilayerPerceptron", "pharynx.arff"): "chaotic",
    ("LinearRegression", "pharynx.arff"): "singular",
}

_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:E-?\d+)?|-?Infinity)")
_BY_CLASS = re.compile(r"(Weighted Avg\.| {13}) {4}[\d?]")
_LAST_DIGITS = 1e-10
_AREAS = slice(75, 95)
_RANKED = re.compile(r" *(-?[\d.]+) +(\d+ .*)")


def _pieces(lines: list[str]) -> tuple[list[str], list[str]]:
    """The text between the numbers, without its padding, and the numbers."""
    pieces = _NUMBER.split(re.sub(r"={4,}", "====", "\n".join(lines)))
    return [piece.replace(" ", "") for piece in pieces[::2]], pieces[1::2]


def _agree(theirs: list[str], ours: list[str], relative: float, absolute: float = 0) -> bool:
    """Whether numbers differ by no more than this, and nothing else does but their padding."""
    (text, numbers), (our_text, our_numbers) = _pieces(theirs), _pieces(ours)
    if numbers == our_numbers:
        return theirs == ours
    return text == our_text and all(
        math.isclose(float(a), float(b), rel_tol=relative, abs_tol=absolute)
        for a, b in zip(numbers, our_numbers, strict=True)
    )


def _without_areas(lines: list[str]) -> list[str]:
    return [
        line[: _AREAS.start] + line[_AREAS.stop :] if _BY_CLASS.match(line) else line
        for line in lines
    ]


def _between(lines: list[str], start: str, end: str) -> list[str]:
    first = next(i for i, line in enumerate(lines) if line.startswith(start))
    last = next((i for i in range(first, len(lines)) if lines[i].startswith(end)), len(lines))
    return lines[first:last]


def _last(lines: list[str], name: str) -> float | None:
    line = next((line for line in reversed(lines) if line.startswith(name)), None)
    return None if line is None else float(line[len(name) :].split()[0])


def within_noise(theirs: list[str], ours: list[str]) -> bool:
    """Whether the held-out error is within two standard errors of WEKA's, and the layout alike."""
    headings = [[line for line in lines if line.startswith("=== ")] for lines in (theirs, ours)]
    rows = _last(theirs, "Total Number of Instances")
    if headings[0] != headings[1] or rows != _last(ours, "Total Number of Instances"):
        return False
    if rows is None:
        wrong = [sum("   +   " in line for line in lines) for lines in (theirs, ours)]
        rows = len(theirs)
    else:
        wrong = [_last(lines, "Incorrectly Classified Instances") for lines in (theirs, ours)]
    if wrong[0] is None:
        one, other = (_last(lines, "Root mean squared error") for lines in (theirs, ours))
        return abs(other / one - 1) <= 2 / math.sqrt(2 * rows) + 0.05
    return abs(wrong[0] - wrong[1]) <= 2 * math.sqrt(max(wrong[0] * (1 - wrong[0] / rows), 1))


def _logistic(case: Case, theirs: list[str], ours: list[str]) -> str:
    figures = [_between(lines, "=== Error", "\0") for lines in (theirs, ours)]
    weights = [_between(lines, "Coefficients", "Odds") for lines in (theirs, ours)]
    if _agree(*figures, 1e-3, 0.0101) and _agree(*weights, 0.01, 0.05):
        return "tolerance"
    # With next to no ridge, or a label that training may lack, the weights can run off.
    unbounded = "-R" not in case.words or case.has_rare_class
    if unbounded and within_noise(theirs, ours):
        return "flat optimum"
    return UNEXPLAINED


def _same_ranking(theirs: list[str], ours: list[str]) -> bool:
    """Whether the scores are the same, and only attributes with equal scores change places."""
    one, other = (
        [(float(m[1]), m[2]) for line in lines if (m := _RANKED.fullmatch(line))]
        for lines in (theirs, ours)
    )
    our_scores = {name: score for score, name in other}
    return len(one) == len(other) > 0 and all(
        abs(score - beside) < 1e-4 and abs(score - our_scores.get(name, other[-1][0])) < 1e-4
        for (score, name), (beside, _) in zip(one, other, strict=True)
    )


def _unsigned(lines: list[str]) -> list[str]:
    return [re.sub(r"[-+' ]", "", line) for line in lines]


def judge(case: Case, theirs: list[str], ours: list[str]) -> str:
    if theirs == ours:
        return IDENTICAL
    if ours[0].startswith("mlcli:") or theirs[0].startswith("WEKA failed"):
        return UNEXPLAINED
    if _agree(theirs, ours, _LAST_DIGITS):
        return "last digits"
    if case.words[0].endswith("PrincipalComponents") and _unsigned(theirs) == _unsigned(ours):
        return "signs"
    if case.group == "Logistic":
        return _logistic(case, theirs, ours)
    if case.group.endswith("AttributeEval") and _same_ranking(theirs, ours):
        return "tied ranks"
    fractional = case.has_missing or case.group in (
        "CostSensitiveClassifier",
        "AdaBoostM1",
        "BayesNet",
    )
    fractional |= any("NaiveBayesMultinomial" in word for word in case.words[1:])
    if fractional and _agree(_without_areas(theirs), _without_areas(ours), _LAST_DIGITS):
        return "areas"
    tie = TIES.get((case.group, case.data.name))
    return tie if tie and within_noise(theirs, ours) else UNEXPLAINED
