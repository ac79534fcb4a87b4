"""Whether a column of text holds numbers, dates or labels."""

import re
from collections import defaultdict
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from mlcli.core.arrays import Bools, Floats
from mlcli.core.attribute import Attribute
from mlcli.core.errors import note
from mlcli.io import numbers
from mlcli.io.column import MOST_CODES, Column, are_codes
from mlcli.io.options import ReadOptions
from mlcli.io.source import excerpt

_SAMPLE = 2000
_FEW_WORDS = 3
_LABELS_HINT = "or read the column as labels with --nominal"


def _markers(column: Column) -> Bools:
    return np.fromiter(map(numbers.is_marker, column.texts), bool, len(column.texts))


def _loose_markers(column: Column) -> Bools:
    return np.array([text.lower() in numbers.LOOSE_MARKERS for text in column.texts], bool)


def _parse(column: Column, options: ReadOptions, mark: str | None) -> tuple[Floats, Bools]:
    """Each text's number or NaN, and the texts that two decimal marks would read differently."""
    texts = [text.strip() for text in column.texts]
    mark = options.decimal or numbers.evident_mark(texts[:_SAMPLE]) or mark
    mark = mark or numbers.evident_mark(text for text in texts if "," in text)
    values = numbers.parse_numbers(texts, mark or ".")
    doubtful = np.array([mark is None and "," in text for text in texts], bool)
    return values, doubtful & ~np.isnan(values)


def _set_numbers(column: Column, values: Floats, doubtful: Bools, hint: str) -> None:
    used = column.counts() > 0
    wrong = ~np.isfinite(values) & used
    if wrong.any():
        wrong &= ~_markers(column)
        loose = wrong & _loose_markers(column)
        if (wrong & ~loose).any():
            raise column.error(wrong & ~loose, f"is not a finite number{hint}")
        if loose.any():
            column.note(f"has {excerpt(column.texts[loose.argmax()])}, which is read as missing")
    if doubtful.any():
        raise column.error(doubtful, "can be read in two ways; give --decimal . or --decimal ,")
    units = sorted(numbers.units(column.texts))
    if len(units) > 1:
        other = np.array([units[1] in text for text in column.texts])
        raise column.error(other, f"has another unit than its cells with {units[0]}{hint}")
    column.unit = column.unit or "".join(units)
    if units == ["%"]:
        column.note("holds percentages, which are read as fractions: 50% is 0.5")
    column.recode(values, Attribute(column.attribute.name))


def _drop_unit(column: Column) -> None:
    """`12.5 kg` is a number if every cell of the column ends in the same unit."""
    if unit := numbers.shared_unit(text for text in column.texts if not numbers.is_marker(text)):
        column.relabel([text.removesuffix(unit).rstrip() for text in column.texts])
        column.unit = unit
        column.note(f"is read as numbers, without the unit {excerpt(unit)}")


def are_digit_dates(texts: Sequence[str], options: ReadOptions) -> bool:
    """Does the user's pattern, such as `yyyyMMdd`, say that these numbers are dates?"""
    if not options.date_format or {len(text) for text in texts} != {len(options.date_format)}:
        return False
    from mlcli.io.dates import DatePattern

    return not np.isnan(DatePattern(options.date_format).parse_all(texts)).any()


def read_as_numbers(column: Column, options: ReadOptions, mark: str | None, why: str) -> None:
    """`mark` is the decimal mark that the rest of the file shows, if any."""
    if not column.attribute.is_number:
        _drop_unit(column)
        _set_numbers(column, *_parse(column, options, mark), why)
    column.attribute = Attribute(column.attribute.name)


def guess_type(column: Column, options: ReadOptions, mark: str | None, is_class: bool) -> None:
    if 2 * len(column.texts) > column.counts().sum() or len(column.texts) > MOST_CODES:
        _drop_unit(column)
    if _guess_numbers(column, options, mark, is_class):
        return
    if not options.plain_labels:
        if _guess_dates(column, options):
            return
        _merge_letter_case(column)
    _note_doubtful_labels(column)
    column.as_labels()


def _guess_numbers(column: Column, options: ReadOptions, mark: str | None, is_class: bool) -> bool:
    some = [text for text in column.texts[:_SAMPLE] if not numbers.is_marker(text)]
    if some and not any(map(numbers.is_number, some)):
        return False
    if any(map(numbers.is_long_code, some)) or are_digit_dates(some, options):
        return False
    values, doubtful = _parse(column, options, mark)
    counts, fits = column.counts(), ~np.isnan(values)
    words = ~fits & ~_markers(column)
    number_rows, word_rows = int(counts[fits].sum()), int(counts[words].sum())
    coded = are_codes(values, number_rows)
    if words.any() and (coded or (words & ~_loose_markers(column)).any()):
        few = np.count_nonzero(words) <= _FEW_WORDS and np.count_nonzero(fits) >= 3
        if number_rows < word_rows and not (few and np.count_nonzero(fits) > 20):
            return False
        if coded or not (few or number_rows >= 4 * word_rows):
            if not coded or word_rows == 1 or number_rows >= 10 * word_rows:
                note(str(column.error(words, "is not a number, so the column is read as labels")))
            return False
    if (
        is_class
        and numbers.units(some)
        and are_codes(np.arange(fits.sum(), dtype=float), number_rows)
    ):
        return False
    padded = {
        value: text
        for value, text in zip(values.tolist(), column.texts, strict=True)
        if numbers.has_leading_zero(text)
    }
    hint = f"; correct it, name it with --missing, {_LABELS_HINT}"
    _set_numbers(column, values, doubtful, hint)
    if padded and is_class and coded:
        column.as_labels(padded)
    elif padded:
        column.note("is read as numbers, without its leading zeros; --nominal keeps them")
    return True


def _guess_dates(column: Column, options: ReadOptions, like: Attribute | None = None) -> bool:
    if not options.date_format and not any(c.isdigit() for c in "".join(column.texts[:20])):
        return False
    from mlcli.io.date_guess import best_readings

    readings = best_readings(column.texts, options.date_format)
    if like and like.date_format:
        # The model's order of day and month settles a tie, and its pattern may be an unusual one.
        alike = [each for each in readings if each[0][0] == like.date_format[0]]
        readings = alike or readings or best_readings(column.texts, like.date_format)
    if not readings:
        return False
    pattern, moments = readings[0]
    counts, fits = column.counts(), ~np.isnan(moments)
    wrong = ~fits & (counts > 0)
    if wrong.any():
        wrong &= ~_markers(column) & ~_loose_markers(column)
    if not like and counts[wrong].sum() > counts[fits].sum():
        return False
    if wrong.any():
        raise column.error(
            wrong, f"is not a date of the form {pattern}; correct it, {_LABELS_HINT}"
        )
    if len(readings) > 1:
        raise column.error(
            fits & (moments != readings[1][1]),
            f"can be read in two ways; give --date-format '{pattern}' or '{readings[1][0]}'",
        )
    column.recode(moments, Attribute(column.attribute.name, "date", date_format=pattern))
    return True


def case_twins(texts: Sequence[str]) -> list[list[str]]:
    """Words typed as `yes`, `Yes` and `YES`. In codes such as `Aa` or `S`, the case is meant."""
    if len(texts) > _SAMPLE or max(map(len, texts), default=0) < 3:
        return []
    spellings = defaultdict(list)
    for text in texts:
        spellings[text.casefold()].append(text)
    twins = [group for group in spellings.values() if len(group) > 1]
    typed = all(
        len(t) > 1 and t in (t.lower(), t.upper(), t.capitalize(), t.title())
        for g in twins
        for t in g
    )
    return twins if typed else []


def _merge_letter_case(column: Column) -> None:
    if twins := case_twins(column.texts):
        counts = dict(zip(column.texts, column.counts().tolist(), strict=True))
        usual = {text: max(group, key=counts.__getitem__) for group in twins for text in group}
        column.relabel([usual.get(text, text) for text in column.texts])
        first = " and ".join(map(excerpt, twins[0][:2]))
        column.note(f"has {first}, which are read as one label; --nominal keeps them apart")


def _note_doubtful_labels(column: Column) -> None:
    if len(column.texts) > _SAMPLE:
        return
    first: dict[str, str] = {}
    for text in column.texts:
        if (twin := first.setdefault(normalize("NFKC", text.casefold()).rstrip("."), text)) != text:
            column.note(f"has both {excerpt(twin)} and {excerpt(text)}, as different labels")
            break


def read_like(
    column: Column, like: Attribute, options: ReadOptions, mark: str | None, declared: bool
) -> None:
    """Give a column of test data the type that the model knows. `declared` labels are never NA."""
    if like.type == "numeric":
        _read_in_unit(column, like.unit, options, mark)
    elif like.type == "date":
        if not column.attribute.is_number and not _guess_dates(column, options, like):
            wrong = ~_markers(column) & (column.counts() > 0)
            if wrong.any():
                raise column.error(
                    wrong, f"is not a date such as {like.date_format}, as the model needs"
                )
            column.recode(np.full(len(column.texts), np.nan), like)
        if np.isnan(column.cells).all():
            column.attribute = like
    else:
        column.as_labels()
        if like.is_nominal:
            _respell(column, like, declared)
        column.attribute = Attribute(like.name, like.type, column.texts)


def _read_in_unit(column: Column, unit: str, options: ReadOptions, mark: str | None) -> None:
    if unit.isalpha() and column.texts:
        column.relabel([re.sub(rf"(?<=[\d.])\s*{unit}$", "", text) for text in column.texts])
    read_as_numbers(column, options, mark, ", as it must be")
    if unit and column.unit not in ("", unit):
        cause = f"is in {column.unit}, but training was in {unit}"
        raise column.error_at(~np.isnan(column.cells), cause)
    large = column.cells > 1
    if unit == "%" and not column.unit and large.sum() > (column.cells <= 1).sum():
        raise column.error_at(large, "was a percentage in training; write 51% or 0.51, not 51")


def _respell(column: Column, like: Attribute, declared: bool) -> None:
    """A spreadsheet turns the label `007` into `7`, and pandas turns `1` into `1.0`."""
    known = set(like.values)
    if known.issuperset(column.texts):
        return
    meant: dict[float, list[str]] = {}
    for label in filter(numbers.PLAIN["."].fullmatch, like.values):
        if not numbers.is_long_code(label):
            meant.setdefault(float(label), []).append(label)

    by_case = {} if declared else _labels_by_case(column.texts, like.values)

    def respelled(text: str) -> str | None:
        if text in known or numbers.is_long_code(text):
            return text
        if not declared and text in numbers.MARKERS:
            return None
        labels = meant.get(numbers.parse_number(text, "."), []) if meant else []
        return labels[0] if len(labels) == 1 else by_case.get(text, text)

    column.relabel([respelled(text) for text in column.texts])


def _labels_by_case(texts: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    """For each text that is one of `labels` typed in another letter case, that label."""
    known = set(labels)
    twins = case_twins(list(dict.fromkeys([*labels, *texts])))
    return {text: group[0] for group in twins if len(known & set(group)) == 1 for text in group}
