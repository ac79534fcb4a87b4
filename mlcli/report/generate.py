"""Generated rows as a table for a handout."""

from mlcli.core.dataset import Dataset
from mlcli.core.errors import UsageError
from mlcli.report.document import Figure, Report, Table

MAX_ROWS = 10_000


def rows_report(data: Dataset) -> Report:
    if len(data) > MAX_ROWS:
        raise UsageError(f"the limit for a report is {MAX_ROWS:,} rows; use --format arff or csv")
    rows = data.to_rows()
    cells = [
        [Figure(each, f"{each:.12g}") if isinstance(each, float) else str(each) for each in row]
        for row in rows
    ]
    return Report([Table(data.names, cells)], {"attributes": data.names, "rows": rows})
