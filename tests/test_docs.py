import doctest
import re
import shlex

import make_reference
import pytest
from doc_examples import PAGES, ROOT, blocks, examples, matches, run


def test_the_matcher_notices_a_difference():
    assert matches("a\n...\nd\n", "a\nb\nc\nd\n")
    assert not matches("a\n...\nd\n", "a\nb\nD\n") and not matches("", "a\n")


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "console")], ids=lambda p: p.name)
def test_commands_print_what_the_page_shows(page, tmp_path):
    for command, shown in examples(page):
        done = run(command, tmp_path)
        assert matches(shown, done.stdout), f"$ {command}\n{done.stdout}"
        assert done.returncode == 0 or "mlcli: error" in shown, command


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "pycon")], ids=lambda p: p.name)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, "", 0
    )
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert tried and not failed


def test_the_command_of_each_idea_runs(cli):
    lines = re.findall(r"`mlcli (.*?)`", (ROOT / "docs" / "ideas.md").read_text("utf-8"))
    assert lines and not [line for line in lines if cli(*shlex.split(line)).status]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_links_lead_somewhere():
    for page in PAGES:
        links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
        for name, anchor in links:
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {name}#{anchor}"


def test_the_references_are_current():
    for path, text in make_reference.pages().items():
        assert path.read_text("utf-8") == text, "run `make docs`"
