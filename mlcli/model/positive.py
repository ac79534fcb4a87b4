"""Choosing the class that precision, recall and F1 are about."""

import re

import numpy as np

from mlcli.core.align import match_names
from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError, unknown

_YES_AND_NO = {
    *(("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("1", "0"), ("1", "-1")),
    *(("positive", "negative"), ("pos", "neg"), ("+", "-"), ("present", "absent"), ("on", "off")),
    *(("ja", "nein"), ("ja", "nee"), ("oui", "non"), ("si", "no"), ("sí", "no"), ("да", "нет")),
}
_NEGATIONS = ("no", "not", "non")


def choose_positive(data: Dataset, given: str | None = None) -> int | None:
    """The `given` label or, of two classes, the affirmative one, else the rarer, else the later."""
    target = data.class_attribute
    if given is not None:
        return label_number(target, given)
    if not target.is_nominal:
        return None
    totals = data.class_weights()
    pair = [0, 1] if len(totals) == 2 else np.flatnonzero(totals).tolist()
    if len(pair) != 2:
        return None
    for yes, no in (pair, pair[::-1]):
        if _affirms(_words(target.values[yes]), _words(target.values[no])):
            return int(yes)
    return int(pair[0] if totals[pair[0]] < totals[pair[1]] else pair[1])


def label_number(target: Attribute, label: str) -> int:
    if not target.is_nominal:
        raise UsageError(f"--positive needs a nominal class, but {target.name!r} is {target.type}")
    (found,) = match_names([label], target.values)
    if found is None:
        alike = [i for i, each in enumerate(target.values) if _words(each) == _words(label)]
        if len(alike) != 1:
            raise unknown("--positive label", label, target.values)
        (found,) = alike
    return found


def _words(label: str) -> list[str]:
    """Its words in lower case. A number is one word, however it is spelt."""
    try:
        return [f"{float(label):.17g}"]
    except ValueError:
        return re.findall(r"[^\W_]+", label.casefold()) or [label]


def _affirms(yes: list[str], no: list[str]) -> bool:
    """Such as `yes` and `no`, `tested_positive` and `tested_negative`, `spam` and `not spam`."""
    differing = [pair for pair in zip(yes, no, strict=False) if pair[0] != pair[1]]
    if len(yes) == len(no) and len(differing) == 1 and differing[0] in _YES_AND_NO:
        return True
    return any("".join(no) == "".join([negation, *yes]) for negation in _NEGATIONS)
