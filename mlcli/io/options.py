"""What the user, or a model, says about how to read a file."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from mlcli.core.errors import UsageError
from mlcli.core.reading import Reading

if TYPE_CHECKING:
    # Not imported, so that a command's --help need not load NumPy.
    from mlcli.core.attribute import Attribute
    from mlcli.core.dataset import Task

Format = Literal["arff", "sparse-arff", "csv", "tsv", "parquet", "libsvm"]
"""The formats that can be written."""


@dataclass(frozen=True)
class ReadOptions:
    """Each option left at its default is guessed. Columns are given as `find_column` takes them."""

    class_column: str | int | None = "last"
    task: "Task | None" = None
    delimiter: str | None = None
    header: bool | None = None
    encoding: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    sheet: str | None = None
    """The sheet of a workbook; other files have none, and ignore it."""
    missing: tuple[str, ...] = ()
    """More words that mean a missing value in a CSV file."""
    nominal: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    prefer_numeric_class: bool = False
    """The learner only does regression, so a CSV class of whole numbers stays numeric."""
    plain_labels: bool = False
    """CSV text that is no number is a label as it stands: no date, and in its own letter case."""
    single_quotes: bool = False
    """A CSV cell may also stand in single quotes, with backslashes, as WEKA writes it."""
    like: tuple["Attribute", ...] = ()
    """A model's attributes, for test data: CSV columns of these names are read as these types."""
    trained: Reading = field(default_factory=Reading)
    """How that model's training file was read, which settles what this file leaves in doubt."""
    keep_empty_rows: bool = False
    """A row of empty cells among the data is a row of missing values, so later rows stay put."""
    as_typed: bool = False
    """The same rows and columns, but each column of a CSV file is the text of its cells."""

    def __post_init__(self) -> None:
        if self.task not in (None, "classification", "regression"):
            raise UsageError(f"the task must be classification or regression, not {self.task!r}")
