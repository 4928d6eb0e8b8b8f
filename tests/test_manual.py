"""The manual's examples run, its tables are current, and its links lead somewhere."""

import doctest
import re
import shlex

import nbformat
import pytest
from nbclient import NotebookClient

from engine import UriTemplate
from tests.support.cases import router
from tests.support.command import run
from tests.support.manual import PAGES, ROOT, with_tables

EXAMPLES = ROOT / "docs" / "examples"


def blocks(language):
    return [block for page in PAGES for block in re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text("utf-8"))]


COMMANDS = [each.partition("\n")[::2] for block in blocks("console") for each in re.split(r"(?m)^\$ ", block)[1:]]


@pytest.mark.parametrize(("command", "expected"), COMMANDS, ids=[command for command, _ in COMMANDS])
def test_commands_print_what_is_shown(command, expected, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    printed = run(*shlex.split(command)[1:]).stdout
    assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed


def test_python_examples():
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks("pycon")), {}, "manual", None, 0)
    result = doctest.DocTestRunner().run(examples)
    assert (result.failed, result.attempted > 10) == (0, True)


@pytest.mark.parametrize("text", blocks("toml"), ids=lambda text: text.split("\n")[1])
def test_toml_examples_pass_their_checks(text, tmp_path):
    (file := tmp_path / "example.toml").write_text(text, "utf-8")
    result = run("learn", file, "--check") if "[[exercises]]" in text else run("check", file)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_tables_are_current_and_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    assert with_tables(text) == text, "run: python -m tests.support.manual"
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path
        assert target.is_file()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_notebook_runs_and_shows_each_view():
    notebook = NotebookClient(nbformat.read(EXAMPLES / "tour.ipynb", 4), timeout=60).execute()
    tree, resources, verdicts, trace = (
        out.data["text/html"] for cell in notebook.cells for out in cell.get("outputs", ())
    )
    assert "keeps slashes" in tree
    assert "get_order(order_id: int)" in resources
    assert "✓ served" in verdicts and "⊘ rejected" in verdicts
    assert "-32602" in trace


def test_notebook_html_is_escaped():
    attack = "<img src=x onerror=alert(1)>\x1b"
    routes = router((f"{attack}/{{a}}", f"f(a: Literal[{attack!r}])"), attack + "{")
    views = [UriTemplate.parse(attack), routes, routes.explain(f"{attack}/{attack}"), routes.explain_all([attack])]
    for html in (view._repr_html_() for view in views):
        assert ("<img" in html, "\x1b" in html, "&lt;img" in html) == (False, False, True)
