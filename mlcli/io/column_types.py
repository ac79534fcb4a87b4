"""Whether a column of text holds numbers, dates or labels."""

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
_FIRST_YEAR = 1940
_LABELS_HINT = "or read the column as labels with --nominal"


def _loose_markers(column: Column) -> Bools:
    return np.array([text.lower() in numbers.LOOSE_MARKERS for text in column.texts], bool)


def _parse(column: Column, options: ReadOptions, mark: str | None) -> tuple[Floats, Bools]:
    """Each text's number or NaN, and the texts that two decimal marks would read differently."""
    texts = [text.strip() for text in column.texts]
    mark = options.decimal or numbers.evident_mark(texts[:_SAMPLE]) or mark
    mark = mark or numbers.evident_mark(text for text in texts if "," in text)
    values = numbers.parse_numbers(texts, mark or ".")
    column.mark = mark
    doubtful = np.array([mark is None and "," in text for text in texts], bool)
    return values, doubtful & ~np.isnan(values)


def _set_numbers(column: Column, values: Floats, doubtful: Bools, hint: str) -> None:
    used = column.counts() > 0
    wrong = ~np.isfinite(values) & used
    if wrong.any():
        wrong &= ~column.markers()
        loose = wrong & _loose_markers(column)
        if (wrong & ~loose).any():
            raise column.error(wrong & ~loose, f"is not a finite number{hint}")
        if loose.any():
            column.note(f"has {excerpt(column.texts[loose.argmax()])}, which is read as missing")
    if doubtful.any():
        raise column.error(doubtful, numbers.TWO_WAYS)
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
        if read_as_dates(column, options, may_be_labels=is_class):
            return
        column.relabel([None if text in numbers.NEVER_LABELS else text for text in column.texts])
        _merge_letter_case(column)
    _note_doubtful_labels(column)
    column.as_labels()


def _guess_numbers(column: Column, options: ReadOptions, mark: str | None, is_class: bool) -> bool:
    some = [text for text in column.texts[:_SAMPLE] if not numbers.is_marker(text)]
    if some and not any(map(numbers.is_number, some)):
        return False
    if any(map(numbers.is_long_code, some)):
        if all(map(numbers.is_number, some)):
            column.note(
                "has too many digits for numbers, so it is read as labels; or give --numeric"
            )
        return False
    if are_digit_dates(some, options):
        return False
    values, doubtful = _parse(column, options, mark)
    counts, fits = column.counts(), ~np.isnan(values)
    words = ~fits & ~column.markers()
    # An infinity is no label, but a number that is refused below.
    words[words] = [not numbers.INFINITY.fullmatch(column.texts[i]) for i in np.flatnonzero(words)]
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


def first_year(options: ReadOptions) -> int:
    """The earliest year that two digits can mean."""
    return options.trained.first_year if options.like else _FIRST_YEAR


def read_as_dates(
    column: Column, options: ReadOptions, like: Attribute | None = None, may_be_labels: bool = False
) -> bool:
    """Read the column as dates if most of its cells are. `like` is the model's attribute.

    A time or a month alone may also be a score or a season, so those count only if all cells fit,
    and not in a class that `may_be_labels`.
    """
    if not options.date_format and not any(c.isdigit() for c in "".join(column.texts[:20])):
        return False
    from mlcli.io.date_guess import best_readings, swaps_day_and_month

    remembered = (like.date_format, options.trained.date_format) if like else ()
    readings = best_readings(column.texts, options.date_format, remembered, first_year(options))
    if not readings:
        return False
    pattern, moments = readings[0]
    counts, fits = column.counts(), ~np.isnan(moments)
    wrong = ~fits & (counts > 0)
    if wrong.any():
        wrong &= ~column.markers() & ~_loose_markers(column)
    if not like and counts[wrong].sum() > counts[fits].sum():
        return False
    if not like and "d" not in pattern and pattern != options.date_format:
        if wrong.any():
            note(
                str(column.error(wrong, f"does not fit {pattern}, so the column is read as labels"))
            )
        if wrong.any() or may_be_labels:
            return False
    if wrong.any():
        hint = "or give --date-format" if like else _LABELS_HINT
        raise column.error(wrong, f"is not a date of the form {pattern}; correct it, {hint}")
    if len(readings) > 1:
        choices = " or ".join(f"'{each}'" for each, _ in readings)
        raise column.error(
            fits & (moments != readings[1][1]),
            f"can be read in more than one way; give --date-format {choices}",
        )
    if like and pattern != options.date_format and swaps_day_and_month(pattern, like.date_format):
        column.note(f"only fits {pattern}, and is read so, but training had {like.date_format}")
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
