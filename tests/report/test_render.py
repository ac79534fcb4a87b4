import json

import numpy as np

from mlcli.report.document import Report, Table, Verbatim, percent
from mlcli.report.render import render

NASTY = "=a|b_1 & $x$ <i>\x1b[31m"
REPORT = Report(
    [Table(["name", "share"], [[NASTY, percent(1 / 3)], ["007", -1.5]]), Verbatim(["``` }"])],
    {"undefined": np.nan, "counts": np.arange(2)},
)


def test_text_spells_out_terminal_escapes_and_keeps_labels():
    text = render(REPORT, "text")
    assert "\x1b" not in text and "007" in text and "33.33%" in text


def test_csv_keeps_formulas_as_text_and_numbers_unrounded():
    assert render(REPORT, "csv").splitlines()[1:] == [
        "'=a|b_1 & $x$ <i>\\x1b[31m,0.3333333333333333",
        "007,-1.5",
    ]


def test_markdown_and_latex_escape():
    markdown, latex = render(REPORT, "markdown"), render(REPORT, "latex")
    assert r"=a\|b_1 \& \$x\$ \<i\>" in markdown and "````\n``` }\n````" in markdown
    assert r"=a\textbar{}b\_1 \& \$x\$ \textless{}i\textgreater{}" in latex and r"33.33\%" in latex


def test_json_has_null_for_undefined():
    assert json.loads(render(REPORT, "json")) == {"undefined": None, "counts": [0, 1]}


def test_wide_characters_keep_columns_straight():
    report = Report([Table(["name", "n"], [["海辺", 10], ["a", 2]])], {})
    assert render(report, "text") == "name   n\n----  --\n海辺  10\na      2\n"
