"""How many Boolean functions are left, and which."""

from typing import Any

from mlcli.report.document import Block, Cell, Report, Table
from mlcli.theory.functions import FunctionsLeft

LARGEST_POWER_WRITTEN_OUT = 256
LARGEST_POWER_LISTED_UNASKED = 4
MOST_INPUTS_LISTED_UNASKED = 4


def functions_report(left: FunctionsLeft, list_all: bool = False) -> Report:
    number = 2**left.unseen if left.unseen <= LARGEST_POWER_WRITTEN_OUT else None
    blocks: list[Block] = [
        f"Boolean functions of {left.inputs} inputs that fit {left.examples} distinct "
        f"example{'s' * (left.examples != 1)}: 2^(2^{left.inputs} - {left.examples}) "
        f"= 2^{left.unseen}{f' = {number}' if number else ''}"
    ]
    figures: dict[str, Any] = {
        "inputs": left.inputs,
        "examples": left.examples,
        "log2_functions": left.unseen,
        "functions": number,
    }
    sheet = Table(list(figures), [list(figures.values())])
    few = left.unseen <= LARGEST_POWER_LISTED_UNASKED and left.inputs <= MOST_INPUTS_LISTED_UNASKED
    if list_all or few:
        tables, patterns = left.truth_tables(), left.patterns()
        # Numbered among all the functions, so that each keeps its name as examples rule others out.
        rows: list[list[Cell]] = [[f"h{int(''.join(map(str, t)), 2) + 1}", *t] for t in tables]
        supposed = left.examples and not left.labels
        title = f"Supposing that the first {left.examples} gave 0" if supposed else ""
        listing = Table(["function", *patterns], rows, title)
        blocks.append(listing)
        sheet = listing if list_all else sheet
        figures |= {"patterns": patterns, "truth_tables": tables}
    if left.unseen:
        blocks.append(
            "On each unseen input, half of them say 0 and half say 1: only a bias decides."
        )
    return Report(blocks, figures, sheet)
