"""Finding a label or an ID again after another program has respelt it."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from unicodedata import normalize

_NUMBER = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d{1,3})?", re.ASCII)
_TRUTH_VALUES = {"true": Decimal(1), "false": Decimal(0)}


def meaning(text: str) -> Decimal | str:
    """The same for `007`, `7` and `7.0`, for `True` and `1`, and for `Yes` and `yes.`."""
    text = normalize("NFC", text.strip().casefold())
    if _NUMBER.fullmatch(text):
        return Decimal(text)
    return _TRUTH_VALUES.get(text, text.lstrip("'").removesuffix("."))


def is_fraction(text: str) -> bool:
    number = meaning(text.replace(",", "."))
    return isinstance(number, Decimal) and number != number.to_integral_value()


class Lookup:
    """Finds a text among `texts`: as it is spelt, or else by a meaning that only one has."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self._by_spelling = {text: place for place, text in enumerate(texts) if text}

    def __len__(self) -> int:
        """The number of different texts that are not empty."""
        return len(self._by_spelling)

    @cached_property
    def _by_meaning(self) -> dict[Decimal | str, int | None]:
        places: dict[Decimal | str, int | None] = {}
        for text, place in self._by_spelling.items():
            key = meaning(text)
            places[key] = None if key in places else place
        return places

    def find(self, text: str) -> int | None:
        place = self._by_spelling.get(text)
        return self._by_meaning.get(meaning(text)) if place is None and text else place
