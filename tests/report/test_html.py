"""`--report`: one page, with users' text as text."""

import base64
import csv
import os
import shlex
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

LABELS = ["</td><script>document.title='x'</script>", '$a$ "b" &amp;', "猫"]
COMMAND = ["train", "<i> $x's.csv", "--split", "70/30", "--report", "page.html"]
OUR_TAGS = (
    "html head meta title style body h1 h2 pre div table thead tbody tr th td figure img footer"
)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.texts, self.images = set(), [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.images += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture
def page(cli):
    with Path(COMMAND[1]).open("w", newline="", encoding="utf-8") as file:
        rows = [(i % 3 + i / 100, i % 2, LABELS[i % 3]) for i in range(30)]
        csv.writer(file).writerows([('"><u>', "b", "class"), *rows])
    assert cli(*COMMAND).status == 0
    return Path("page.html")


def test_the_page_has_the_command_the_tables_and_the_pictures(page):
    parsed = Page(page.read_text(encoding="utf-8"))
    assert parsed.tags == set(OUR_TAGS.split())
    assert shlex.join(["mlcli", *COMMAND]) in parsed.texts
    assert {*LABELS, "Confusion matrix (test rows)", "100.00%"} <= set(parsed.texts)
    assert len(parsed.images) == 4
    for source in parsed.images:
        kind, _, content = source.partition(",")
        assert kind == "data:image/svg+xml;base64"
        assert LABELS[1] in "".join(ElementTree.fromstring(base64.b64decode(content)).itertext())


def test_a_rerun_gives_the_same_page(cli):
    def written():
        cli("rank", "@weather", "--report", "r.html")
        return Path("r.html").read_bytes()

    assert written() == written()


def test_a_result_with_no_picture_has_a_page_too(cli):
    assert cli("theory", "functions", "00=1", "--report", "r.html").status == 0
    parsed = Page(Path("r.html").read_text(encoding="utf-8"))
    assert "mlcli theory functions 00=1 --report r.html" in parsed.texts
    assert not parsed.images


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_reads_the_labels_as_text(page, tmp_path):
    parsed = Page(browsed(page, tmp_path))
    assert parsed.tags == set(OUR_TAGS.split())
    assert set(LABELS) <= set(parsed.texts)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_gradebook_s_rows_do_not_wrap(cli, tmp_path):
    Path("key.csv").write_text("x,c\n1,a\n2,b\n")
    names = ["a.csv", "a-long-name-" * 12]
    for name, answers in zip(names, ("a\nb\n", "b\na\n"), strict=True):
        Path(name).write_text(answers)
    cli("grade", "key.csv", *names, "--report", "r.html")
    measure = (
        "<script>document.title = [...document.querySelectorAll('td:first-child')]"
        ".map(cell => Math.round(cell.offsetHeight / 20)).join()</script>"
    )
    # The page forbids scripts, so a copy without that rule is measured.
    source = Path("r.html").read_text().replace("Content-Security-Policy", "")
    Path("r.html").write_text(source + measure)
    assert "<title>1,1</title>" in browsed(Path("r.html"), tmp_path)


def browsed(page, tmp_path):
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update", "--dump-dom"),
        f"--user-data-dir={tmp_path / 'profile'}",
        *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
    ]
    command = ["chromium", *flags, page.resolve().as_uri()]
    run = subprocess.run(command, capture_output=True, check=True, timeout=60)
    return run.stdout.decode()
