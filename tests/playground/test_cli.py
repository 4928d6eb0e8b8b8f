import json
import os
import shlex
import subprocess
import sys
from types import SimpleNamespace

import click
import pytest

from playground.cli import main
from playground.workspace.model import Workspace
from playground.workspace.saving import to_toml
from tests.support.cases import CORE, FIELD, server_of
from tests.support.command import COMMAND, records, run

SERVER = """\
from mcp.server.mcpserver import MCPServer

mcp = MCPServer("blog")

@mcp.resource("blog://{group}/{post}")
def post(group: str, post: str): ...

@mcp.resource("blog://{group}/totals")
def totals(group: str): ...

@mcp.resource("media://{item*}")
def media(item: str): ...
"""


@pytest.fixture
def server(tmp_path):
    (file := tmp_path / "server.py").write_text(SERVER)
    return file


@pytest.mark.parametrize("case", CORE + FIELD, ids=lambda case: case["name"][:40])
def test_every_recorded_case_gives_the_recorded_answer(case, tmp_path):
    (file := tmp_path / "case.toml").write_text(to_toml(Workspace(server_of(case))), "utf-8")
    result = run("match", file, "--json", stdin="\n".join(read["uri"] for read in case["reads"]))
    for read, answer in zip(case["reads"], records(result), strict=True):
        assert {key: answer.get(key) for key in read} == read
    assert result.exit_code == (0 if all(read["outcome"] == "served" for read in case["reads"]) else 1)
    for resource in case["resources"]:
        assert (f"would refuse {resource['template']}. " in result.stderr) == ("refused" in resource)


def test_a_rejection_is_traced_in_full():
    result = run("match", "manuals://{+path}", "manuals://..%2Fetc")
    assert result.exit_code == 1
    assert 'path traversal in path = ../etc: ".." climbs' in result.stdout
    assert "-32602 Unknown resource: manuals://..%2Fetc" in result.stdout


@pytest.mark.parametrize("option", [["--exempt", "p"], ["--allow", "path_traversal"]])
def test_options_set_the_policy(option):
    assert run("match", "m://{+p}", "m://../x", *option).exit_code == 0


def test_json_is_strict_and_typed():
    handler = "f(a: float, b: Decimal, c: bytes = b'\\xff', d=LIMIT)"
    (record,) = records(run("match", "x://{a}/{b}{?c,d}", "x://inf/1.50", "--handler", handler, "--json"))
    assert record["arguments"] == {"a": "Infinity", "b": "1.50", "c": "b'\\xff'", "d": {"unknown": "LIMIT"}}


def test_control_characters_never_reach_the_terminal():
    for arguments in (
        ["match", "x://{a}", "x://%1B[2J\x1b\u202e"],
        ["check", "x://\x1b{a\x1b"],
        ["match", "x\x1b://{", "x"],
    ):
        assert not {"\x1b", "\u202e"} & set(run(*arguments).output)


def test_a_uri_list_may_have_a_bom_crlf_and_blank_lines():
    result = run("match", "x://{a}", "--json", stdin="\ufeffx://é\r\n\r\n  x://b \r\n".encode())
    assert [record["arguments"] for record in records(result)] == [{"a": "é"}, {"a": "b"}]


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["match", "x://{p*}", "x://a"], None, "x://{+p}"),
        (["match", "x://{a}", "x://a", "--handler", "f(b)"], None, "no parameter for {a}"),
        (["match", "missing.py", "x://a"], None, "missing.py: there is no such file"),
        (["match", "x.toml", "--exempt", "a"], None, "go with a template"),
        (["match", "x://{a}"], b"x://a\nx://\xe9", "standard input:2: it is not UTF-8"),
        (["match", "x://{a}"], "x://a".encode("utf-16-le"), "not UTF-8"),
        (["match", "x://{a}"], b"x" * 300_000, "longer than 200,000"),
        (["match", "x://{a}", "x://\udce9"], None, "not text in this locale"),
        (["export", "x://{a}", "--as", "tests"], None, "no URI to test"),
        (["check", "no/such/folder"], None, "no such file or folder"),
        (["check", "srv"], None, "no such file or folder"),
        (["check", ".", "--exempt", "b"], None, "do not go with a folder"),
        (["connect", "http://[::1/mcp"], None, "not a valid URL"),
        (["chek", "."], None, "did you mean check?"),
        (["match", "x://{a}", "--exempt", "b"], None, "no such variable"),
        (["x://{a}"], None, "needs a terminal"),
        (["serve", "--public-url", "workshop.example"], None, "https://workshop.example or http://workshop.example"),
        (["serve", "--public-url", "https://a:b"], None, "--public-url"),
    ],
    ids=range(18),
)
def test_an_unusable_call_exits_2_with_the_cause(arguments, stdin, message):
    result = run(*arguments, stdin=stdin)
    assert result.exit_code == 2
    assert message in result.stderr


def shell(line, cwd):
    """Run a pipeline in which `play` is the command, and give its status and standard error."""
    script = f'play() {{ {shlex.join(COMMAND)} "$@"; }}; set -o pipefail; {line}'
    result = subprocess.run(["bash", "-c", script], cwd=cwd, capture_output=True, text=True, check=False)
    assert "Traceback" not in result.stderr and "Exception" not in result.stderr, result.stderr
    return result.returncode, result.stderr


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("play match 'x://{a}' <good | head -1", 0, ""),
        ("play match 'x://{a}' --json <bad-at-the-end | head -1", 1, ""),
        ("cat bad-at-the-end | play match 'x://{a}' | head -1", 141, ""),
        ("play check faults.toml | head -1", 1, "3,000 errors"),
        ("play check 'x://{a}' >/dev/full", 2, "cannot be written: No space left"),
        ("play match 'x://{a}' x://1 >/dev/full", 2, "cannot be written: No space left"),
        ("play export 'x://{a}' >/dev/full", 2, "cannot be written: No space left"),
        ("play learn --check >/dev/full", 2, "cannot be written: No space left"),
        ("play --help >/dev/full", 2, "cannot be written: No space left"),
        ("play match 'x://{a}' x://1 >&-", 2, "Standard output is closed"),
        ("play match 'x://{a}' <&-", 2, "Standard input is closed"),
        ("play <&-", 2, "needs a terminal"),
        ("play check 'x://{a' 2>&-", 1, ""),
        ("play check 'x://{a}' 2>/dev/full", 0, ""),
        ("play check '*.toml' >/dev/null", 1, "3,000 errors"),
    ],
)
def test_the_status_is_true_whatever_becomes_of_the_streams(tmp_path, line, status, message):
    (tmp_path / "good").write_text("x://a\n" * 5_000)
    (tmp_path / "bad-at-the-end").write_text("x://a\n" * 5_000 + "y://")
    (tmp_path / "faults.toml").write_text("format = 1\n" + '[[resources]]\ntemplate = "x://{a"\n' * 3_000)
    got, said = shell(line, tmp_path)
    assert (got, message in said, bool(said)) == (status, True, bool(message)), said


def test_arguments_are_not_expanded_as_on_windows(monkeypatch, capsys):
    monkeypatch.setenv("20", "expanded")
    monkeypatch.setattr(sys, "argv", ["uri-playground", "match", "x://{a}", "x://$20%20%20", "--json"])
    monkeypatch.setattr(click.core, "os", SimpleNamespace(name="nt", environ={}, path=os.path))
    with pytest.raises(SystemExit):
        main()
    assert json.loads(capsys.readouterr().out)["uri"] == "x://$20%20%20"


def test_export_warns_of_an_unguarded_path_and_finds_its_root_from_the_output(tmp_path):
    text = 'format = 1\nresources = [{ template = "a://{+p}" }, { template = "b://{+p}", root = "docs" }]'
    (file := tmp_path / "w.toml").write_text(text)
    (tmp_path / "out").mkdir()
    result = run("export", file, "-o", tmp_path / "out" / "server.py")
    assert "a://{+p}: {+p} keeps slashes and has no root" in result.stderr
    assert 'Path(__file__).parent / "../docs"' in (tmp_path / "out" / "server.py").read_text()


def test_the_main_job_never_imports_the_sdk():
    code = "import sys, playground.app.app, playground.web.server, engine.export; assert 'mcp' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_export_asks_before_overwriting_and_never_overwrites_its_source(tmp_path, server):
    out = tmp_path / "out.py"
    assert run("export", "x://{a}", "-o", out).exit_code == 0
    assert (run("export", "y://{a}", "-o", out).exit_code, "x://" in out.read_text()) == (2, True)
    assert (run("export", "y://{a}", "-o", out, "--force").exit_code, "y://" in out.read_text()) == (0, True)
    server.write_text(valid := SERVER.replace("item*", "item"))
    assert (run("export", server, "-o", server, "--force").exit_code, server.read_text()) == (2, valid)


def test_check_reports_on_the_template_that_loses(server):
    result = run("check", server, "--json", "--ignore", "unlisted", "--library", "mcp2")
    lost, refused = records(result)
    assert result.exit_code == 1
    assert (lost["code"], lost["template"], lost["line"], lost["file"]) == (
        "unreachable",
        "blog://{group}/totals",
        8,
        str(server),
    )
    assert lost["witness"] == "blog://group/totals"
    assert refused["fixes"][0]["template"] == "media://{+item}"
    assert f"{server}:11: error: media://{{item*}}: " in run("check", server).stdout


def test_check_walks_folders_and_passes_on_notes(tmp_path):
    (tmp_path / "ok.py").write_text("\n".join(SERVER.split("\n")[:6]))
    (tmp_path / "pyproject.toml").write_text('[project]\ndependencies = ["mcp==2.4.1"]')
    (tmp_path / "legacy.py").write_text("print 'unrelated'")
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv" / "server.py").write_text(SERVER)
    result = run("check", tmp_path, "--json")
    assert (result.exit_code, [record["code"] for record in records(result)]) == (0, ["unlisted"])


def test_check_makes_a_workspace_a_regression_test(tmp_path):
    text = 'format = 1\n[[resources]]\ntemplate = "x://{a}"\n[[uris]]\nuri = "x://a/b"\nexpect = "no_match"\n'
    (file := tmp_path / "w.toml").write_text(text)
    assert run("check", file).exit_code == 0
    file.write_text(text.replace("{a}", "{+a}"))
    result = run("check", file)
    assert result.exit_code == 1
    assert f"{file}:4: error: x://a/b: Expected no_match" in result.stdout


def test_several_servers_in_one_file(server):
    server.write_text(SERVER + "other = MCPServer()\n@other.resource('o://{n}')\ndef o(n: int): ...")
    assert [r["server"] for r in records(run("match", server, "o://1", "blog://a/b", "--json"))] == ["other", "mcp"]
    assert records(run("match", server, "o://1", "--json", "--server", "mcp"))[0]["outcome"] == "no_match"
    assert "pick one with --server" in run("export", server).stderr
    assert "it has mcp and other" in run("export", server, "--server", "third").stderr
