"""What pdfLaTeX makes of the output, in an article with no package."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from mlcli.cli.main import COMMANDS, mlcli
from mlcli.core.errors import Note
from mlcli.report.document import Report, Table, Verbatim
from mlcli.report.render import render

needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
LABELS = ["αβγ", "Ωμέγα", "crème", "żółć ą", "кошка", "买", "卖", "≤5 µm", "[a]_b%", "x--y"]
LABELS += [f"letter {letter}" for letter in "ABCDEFGHIJKLMNOP"]
RUNS = [
    "train d.csv -o m",
    "train d.csv -l bayes",
    "train d.csv -l logistic",
    "train d.csv -c größe",
    "train @soybean",
    "test m d.csv",
    "importance m d.csv",
    "show m",
    "crossval d.csv --folds 2",
    "info d.csv",
    "rank d.csv",
    "split d.csv -o part",
    "tune d.csv -l knn --vary k=1..50 --folds 2",
    "curve d.csv --folds 2",
    "compare d.csv @iris -l tree -l knn:k=3,votes=inverse -l bayes --folds 2 --repeats 1",
    "grade d.csv m",
    "theory pac --epsilon 0.1 --delta 0.05 --size 1000",
    "theory vc --dimensions 3",
    "theory shatter 0,0 1,1 0,1 1,0 --hypothesis line",
    "theory functions 00=0 11=1",
    "generate polynomial",
    "learners",
    "learners tree",
    "datasets",
]


def latex(*blocks):
    return render(Report(blocks, {}), "latex")


def complaints(text, folder):
    """Errors, lost characters, and whatever runs over the margin or the foot of the page."""
    document = f"\\documentclass{{article}}\n\\begin{{document}}\n{text}\\end{{document}}\n"
    (folder / "a.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-interaction=batchmode", "a.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    log = (folder / "a.log").read_text(errors="replace")
    found = re.findall(r"^(?:!|Missing character|Overfull).*", log, re.MULTILINE)
    return found or done.returncode or None


@needs_pdflatex
def test_every_command_s_output_compiles_and_fits(cli, tmp_path):
    rows = [f"{i + j / 8},{LABELS[-i]},{label}" for i, label in enumerate(LABELS) for j in range(5)]
    Path("d.csv").write_text("\n".join(["größe,λ цвет,類", *rows]), encoding="utf-8")
    done = [cli(*words.split(), "--format", "latex") for words in RUNS]
    assert [run.err for run in done if run.status] == []
    assert complaints("".join(run.out for run in done), tmp_path) is None


def test_every_command_with_latex_is_tried():
    for name in COMMANDS:
        choices = [getattr(p.type, "choices", ()) for p in mlcli.get_command(None, name).params]
        if any("latex" in each for each in choices):
            assert name in {words.split()[0] for words in RUNS}


@needs_pdflatex
def test_any_character_compiles(tmp_path):
    text = "".join(map(chr, [*range(0x2C00), 0x4E70, 0xAC00, 0xDC80, 0xFFFD, 0x1F600]))
    lines = [text[start : start + 4] for start in range(0, len(text), 4)]
    table = Table(["a", "b"], [[line, line] for line in lines], text[:0x30])
    assert complaints(latex(*lines, table, Verbatim(lines)), tmp_path) is None


@needs_pdflatex
def test_long_text_stays_on_the_page(tmp_path):
    texts = ["W" * 300, "word " * 300, "海" * 100, "1" * 300]
    table = Table([text[:100] for text in texts], [texts] * 3)
    assert complaints(latex(*texts, table, Verbatim(texts), Table(["a"], [])), tmp_path) is None


def test_greek_accents_and_symbols_become_commands():
    text = latex("α é ≤ µ a---b")
    assert text.isascii()
    assert r"{\ensuremath{\alpha}} {\'e} {\ensuremath{\leq}} {\textmu} a-{}-{}-b" in text


def test_other_scripts_are_kept_beside_stand_ins_that_differ():
    with pytest.warns(Note, match="XeLaTeX"):
        text = latex("кот 买 卖")
    assert text.startswith(r"\providecommand{\mlclitext}")
    assert r"\mlclitext{1082}{кот}{kot}" in text
    assert "{买}{{[}U+4E70{]}}" in text and "{卖}{{[}U+5356{]}}" in text


def test_a_table_that_is_cut_up_keeps_each_cell_under_its_names():
    rows = [[f"r{row}", *(1000 * row + column for column in range(26))] for row in range(90)]
    pieces = latex(Table(["", *(f"c{column}" for column in range(26))], rows)).split("{tabular}{")
    cells = []
    for piece in pieces[1:]:
        header, *body = (re.findall(r"\d+", line) for line in piece.splitlines() if "&" in line)
        assert len(header) < 26 and len(body) < 90
        for row, *values in body:
            cells += zip([row] * len(header), header, values, strict=True)
    expected = [(str(r), str(c), str(1000 * r + c)) for r in range(90) for c in range(26)]
    assert sorted(cells) == sorted(expected)
