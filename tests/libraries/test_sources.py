"""Which library and release a source is read for."""

import json
from pathlib import Path

import pytest

from engine import Router
from engine.analysis.check import check_server
from engine.source import read_source
from tests.support.command import records, run

REPORTS = json.loads((Path(__file__).parents[1] / "data" / "field-libraries.json").read_text("utf-8"))
RESOURCE = "\n@mcp.resource('x://{a}')\ndef f(a): ...\n"
FASTMCP = "from fastmcp import FastMCP\nmcp = FastMCP()" + RESOURCE
V1 = "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP()" + RESOURCE
EITHER = (
    "try:\n    from mcp.server import MCPServer\nexcept ImportError:\n"
    "    from mcp.server.fastmcp import FastMCP as MCPServer\nmcp = MCPServer()" + RESOURCE
)
FALLING_BACK = f"try:\n    from fastmcp import FastMCP\nexcept ImportError:\n    {V1}"
PIN = "fastmcp==3.4.18"
LOCK = '[[package]]\nname = "fastmcp-slim"\nversion = "9.9.9"\n\n[[package]]\nname = "fastmcp"\nversion = "2.12.3"\n'


def project(folder, source, files):
    (folder / ".git").mkdir(exist_ok=True)
    for name, text in {"src/app/server.py": source, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    file = folder / "src/app/server.py"
    return read_source(file.read_bytes(), file)


def depending_on(requirement):
    return {"pyproject.toml": f'[project]\ndependencies = ["fastmcp-extras>=1", "{requirement}"]'}


@pytest.mark.parametrize(
    ("source", "files", "library", "assumed"),
    [
        (FASTMCP, {}, "fastmcp4", True),
        (V1, {}, "mcp1", True),
        (EITHER, {}, "mcp2", True),
        (EITHER, {"requirements.txt": "mcp[cli]==1.26.0"}, "mcp==1.26.0", False),
        (FASTMCP, {"uv.lock": LOCK} | depending_on("fastmcp>=2"), "fastmcp==2.12.3", False),
        (FASTMCP, {"poetry.lock": "\ufeff" + LOCK.replace("\n", "\r\n")}, "fastmcp==2.12.3", False),
        (FASTMCP, {"Pipfile.lock": '{"default": {"fastmcp": {"version": "==3.1.0"}}}'}, "fastmcp==3.1.0", False),
        (FASTMCP, {".venv/lib/python3.12/site-packages/fastmcp-3.4.18.dist-info/RECORD": ""}, "fastmcp3", False),
        (FASTMCP, {"requirements.txt": "\ufeffFastMCP==4.0.4 \\\r\n  --hash=sha256:0\r\n"}, "fastmcp==4.0.4", False),
        (FASTMCP, {"requirements.txt": "# fastmcp==3.0.0\nfastmcp<3  # Until then."}, "fastmcp2", True),
        (FASTMCP, depending_on("fastmcp>=2.10,<2.13"), "fastmcp==2.12.5", True),
        (FASTMCP, depending_on("fastmcp<2.10"), "other:fastmcp<2.10", False),
        (FASTMCP, {"pyproject.toml": '[tool.poetry.dependencies]\nfastmcp = "^3.1"'}, "fastmcp3", True),
        (FASTMCP, {"src/app-1.dist-info/METADATA": "Requires-Dist: fastmcp~=3.2.0\n"}, "fastmcp==3.2.4", True),
        (FASTMCP, {"src/app/requirements.txt": "fastmcp>=3", "uv.lock": LOCK}, "fastmcp4", True),
        (FASTMCP, {"pyproject.toml": "[project", "requirements.txt": "fastmcp=>3"}, "fastmcp4", True),
        ('# /// script\n# dependencies = ["fastmcp==3.0.0"]\n# ///\n' + FASTMCP, {}, "fastmcp==3.0.0", False),
        (V1, {".venv/Lib/site-packages/mcp-2.4.1.dist-info/RECORD": ""}, "mcp1", True),
        (
            FASTMCP,
            {"requirements.txt": "-r more/a.txt", "more/a.txt": "-c b.txt", "more/b.txt": PIN},
            "fastmcp3",
            False,
        ),
        (FASTMCP, {"requirements.txt": f'fastmcp==2.13.0; python_version < "3.10"\n{PIN}'}, "fastmcp3", False),
        (FASTMCP, {"pyproject.toml": '[tool.poetry.group.a.dependencies]\nfastmcp = "3.4.18"'}, "fastmcp3", False),
        (FALLING_BACK, {"requirements.txt": "mcp==1.30.0"}, "mcp1", False),
        (FALLING_BACK, {"requirements.txt": f"mcp==1.30.0\n{PIN}"}, "fastmcp3", False),
        (V1, depending_on("mcp>=1.2"), "mcp1", True),
        ("from mcp import types\n" + FASTMCP, {"requirements.txt": "mcp==1.26.0\nfastmcp==2.14.7"}, "fastmcp2", False),
        ("def register(mcp):" + RESOURCE.replace("\n", "\n    "), {"uv.lock": LOCK}, "fastmcp==2.12.3", True),
        ("from zeromcp import McpServer\nmcp = McpServer('z')" + RESOURCE, {}, "other:zeromcp", False),
    ],
)
def test_the_library_comes_from_imports_and_the_release_from_the_files_around(
    source, files, library, assumed, tmp_path
):
    read = project(tmp_path, source, files)
    assert read.servers["mcp"].library == library
    assert any(note.code == "library" for note in read.notes) == assumed


@pytest.mark.parametrize("library", ["other:zeromcp", "fastmcp==2.3.0", "fastmcp==4.9.0", "mcp==2.0.0b1"])
def test_what_is_not_modelled_is_unknown_with_the_likely_way_and_no_error(library):
    source = FASTMCP + "@mcp.resource('y://{+p}/{q*}')\ndef g(r): ..."
    routes = Router.from_spec(read_source(source, library=library).servers["mcp"])
    trace = routes.explain("x://1")
    assert (trace.outcome, trace.likely, trace.arguments) == ("unknown", "served", {"a": "1"})
    assert [each.severity for each in check_server(routes)] == ["note"]


@pytest.mark.parametrize(
    ("old", "new", "uri", "outcome"),
    [
        ("x://{a}'", "x://{a}'", "x://..%2Fa", "rejected"),
        ("x://{a}'", "x://{a}', security=None", "x://..%2Fa", "served"),
        ("FastMCP()", "FastMCP(resource_security=None)", "x://..%2Fa", "served"),
        ("x://{a}'", "x://{a}', auth=admins", "x://1", "unknown"),
        ("FastMCP()", "FastMCP(auth=provider, version='1')", "x://1", "served"),
        ("FastMCP()", "FastMCP(transforms=[Namespace('n')])", "x://1", "unknown"),
        ("FastMCP()", "FastMCP()\nmcp.mount(other)", "z://1", "unknown"),
        ("FastMCP()", "FastMCP()\napi.mount('/mcp', mcp.http_app())", "z://1", "no_match"),
    ],
)
def test_fastmcps_own_arguments(old, new, uri, outcome):
    assert Router.from_spec(read_source(FASTMCP.replace(old, new)).servers["mcp"]).explain(uri).outcome == outcome


def test_a_policy_on_a_library_without_rules_fails_the_import():
    read = read_source(V1.replace("}'", "}', security=ResourceSecurity()"))
    assert read.notes[0].message == "On SDK v1, @resource does not take security=; the import fails."


@pytest.mark.parametrize("name", ["mcp1", "fastmcp2", "fastmcp3", "fastmcp4", "fastmcp==4.0.0"])
@pytest.mark.parametrize("head", ["", "from __future__ import annotations\n"])
def test_postponed_annotations_convert_as_on_the_real_library(name, head, real, tmp_path):
    source = head + (V1 if name == "mcp1" else FASTMCP).replace("f(a): ...", "f(a: bool) -> str: return repr(a)")
    (file := tmp_path / "server.py").write_text(source)
    uris = ["x://on", "x://yes", "x://maybe"]
    traces = Router.from_spec(read_source(source, library=name).servers["mcp"]).explain_all(uris)
    replies = real(name).ask({"file": str(file), "uris": uris})["replies"]
    ours = [trace.error.code if trace.error else repr(trace.arguments["a"]) for trace in traces]
    assert ours == [each if isinstance(each, str) else each[0] for each in replies]


REPORTED = {
    "mount_prefix": ("no_match", "Unknown resource"),
    "mount_wildcard": ("unknown", "fastmcp 3.2.3 mounts a server as"),
    "unicode_literal": ("no_match", "Upgrade to fastmcp 4.0.6"),
    "query_only": ("no_match", "fastmcp 2.12.4 would refuse fx://table{?base}"),
    "relative_uri": ("no_match", "SDK v1 would refuse roster/today"),
    "lowlevel_anyurl": ("unknown", "a low-level server routes by its own code"),
    "encoding": ("unknown", "written for ag2.mcp"),
    "optional_segment": ("unknown", "1.13.0 is older than"),
    "client_normalisation": ("no_match", "memo:///drafts/plan.txt"),
}


@pytest.mark.parametrize("report", REPORTS, ids=REPORTED)
def test_each_public_report_gets_the_real_answer_or_names_why_not(report, tmp_path):
    for name, text in report["files"].items():
        (tmp_path / name).write_text(text, "utf-8")
    result = run("match", tmp_path, report["uri"], "--json")
    outcome, phrase = REPORTED[report["kind"]]
    assert records(result)[0]["outcome"] == outcome
    assert phrase in result.output


@pytest.mark.parametrize(
    ("source", "files", "reason"),
    [(FALLING_BACK, {}, "fastmcp or else mcp"), (FASTMCP, {"requirements.txt": "\0".join(PIN)}, "save it as UTF-8")],
)
def test_a_library_that_cannot_be_told_is_unknown(source, files, reason, tmp_path):
    assert reason in Router.from_spec(project(tmp_path, source, files).servers["mcp"]).explain("x://1").unknown


@pytest.mark.parametrize("requirement", ["mcp==2.4.1", "mcp>=2"])
def test_a_pin_on_which_the_import_fails_is_an_error(requirement, tmp_path):
    read = project(tmp_path, V1, {"requirements.txt": requirement})
    assert [(note.code, "ask for mcp==1.*" in note.message) for note in read.notes] == [("wrong-release", True)]
    assert Router.from_spec(read.servers["mcp"]).explain("x://1").outcome == "unknown"
