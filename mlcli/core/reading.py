"""How a file became a table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """A model keeps this, so that it reads later files as it read its training file.

    `columns` names every column of the file, those that were left out too. `decimal` is the mark
    that was given or evident; `missing` and `date_format` are what the user gave. `declared` says
    that the types came with the data, as in ARFF, and were not guessed. `named` holds the columns
    whose type the user chose.
    """

    columns: tuple[str, ...] = ()
    decimal: str = ""
    missing: tuple[str, ...] = ()
    date_format: str = ""
    declared: bool = False
    named: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    """What each column held: `empty`, `words`, `shares` (up to 1), `whole` or other `numbers`."""
    first_year: int = 1969
    """The earliest year that two digits could mean."""
    sparse_rows: bool = False
    """The file began in ARFF's sparse form, which changes the seeds that WEKA takes from rows."""
    counted: bool = False
    """As in WEKA, a filter's columns are positions, even where one is called `3` or `last`."""

    def kind_by_name(self) -> dict[str, str]:
        return dict(zip(self.columns, self.kinds, strict=False))
