"""Every form of export, run on the real library that it is for."""

import json
import subprocess
import sys

import pytest

from engine import ResourceSpec, Router, ServerSpec
from engine.export import ExportError, export, forms_of
from engine.handlers.values import jsonable
from engine.libraries.catalogue import LIBRARIES, get_library
from engine.model.folder import DiskFolder
from tests.oracles import cases
from tests.oracles.environments import TESTED
from tests.support.cases import router

PYTHON = [name for name in TESTED if get_library(name).language == "python"]
PATHS = ["a.md", "sub/a.md", "out", "out/pay.csv", "gone", "..%2Fprivate", "%2Fetc", "a%00", "C:x", "a%2F..%2Fb", "in"]


@pytest.fixture
def rooted(tmp_path):
    """Give a server with a root in which symlinks lead in, out, and out to nowhere."""
    (tmp_path / "docs" / "sub").mkdir(parents=True)
    (tmp_path / "private").mkdir()
    for link, target in (("in", "sub"), ("out", "../private"), ("gone", "../nowhere")):
        (tmp_path / "docs" / link).symlink_to(target)

    def make(name):
        wildcard = get_library(name).grammar.wildcard or "{%s}"
        resources = (ResourceSpec("docs://all/" + wildcard % "path", root="docs"), ResourceSpec("config://app"))
        uris = ["config://app", "config://other", *(f"docs://all/{path}" for path in PATHS)]
        return Router.from_spec(ServerSpec(resources, folder=DiskFolder(str(tmp_path)), library=name)), uris

    return make


def exportable(rng, name, count):
    while count:
        routes = cases.router_for(made := cases.case(rng, name), name)
        if not routes.table.refused:
            count -= 1
            yield routes, made["uris"]


def assert_as_predicted(routes, uris, replies):
    for trace, reply in zip(routes.explain_all(uris), replies, strict=True):
        if trace.error:
            assert reply[0] == trace.error.code, (routes.spec, trace, reply)
            assert not trace.escape or reply[1] == trace.error.message
        elif not trace.unknown:
            assert isinstance(reply, str), (routes.spec, trace, reply)
            result = json.loads(reply)
            assert result.pop("file", None) == (trace.path and str(trace.path))
            exact = [key for key, value in trace.arguments.items() if isinstance(value, str | int | None)]
            assert {key: result[key] for key in exact} == {key: jsonable(trace.arguments[key]) for key in exact}


@pytest.mark.parametrize("form", ["snippet", "server"])
@pytest.mark.parametrize("name", PYTHON)
def test_python_exports_answer_as_predicted(name, form, real, rooted, rng, rounds, tmp_path):
    for number, (routes, uris) in enumerate([rooted(name), *exportable(rng, name, len(rounds(40)))]):
        (file := tmp_path / f"server_{number}.py").write_text(export(routes, form), "utf-8")
        assert_as_predicted(routes, uris, real(name).ask({"file": str(file), "uris": uris})["replies"])


@pytest.mark.parametrize("name", PYTHON)
def test_exported_tests_pass(name, real, rooted, rng, rounds, tmp_path):
    for number, (routes, uris) in enumerate([rooted(name), *exportable(rng, name, len(rounds(6)))]):
        (tmp_path / f"test_{number}.py").write_text(export(routes, "tests", [*uris, "x://nothing"]), "utf-8")
    command = [real(name).folder / "bin" / "python", "-m", "pytest", "-q", "--tb=short"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-3_000:]


def over_stdio(command, uris):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline()) if "id" in message else None

        send(id=0, method="initialize", params=hello)
        send(method="notifications/initialized")
        replies = [send(id=1, method="resources/read", params={"uri": uri}) for uri in uris]
        server.kill()
    return [
        [each["error"]["code"], each["error"]["message"]] if "error" in each else each["result"]["contents"][0]["text"]
        for each in replies
    ]


@pytest.mark.parametrize("name", PYTHON)
def test_a_python_server_runs_as_a_program(name, real, rooted, tmp_path):
    routes, uris = rooted(name)
    (file := tmp_path / "server.py").write_text(export(routes, "server"))
    # Older releases of FastMCP would ask the registry for a newer one.
    command = ["env", "FASTMCP_CHECK_FOR_UPDATES=off", real(name).folder / "bin" / "python", file]
    assert_as_predicted(routes, uris, over_stdio(command, uris))


@pytest.mark.parametrize("name", [name for name in TESTED if name not in PYTHON])
def test_typescript_exports_compile_and_answer_as_predicted(name, real, rooted, rng, rounds, tmp_path):
    (tmp_path / "node_modules").symlink_to(real(name).folder / "node_modules")
    (tmp_path / "package.json").write_text('{"type": "module"}')
    api, servers = get_library(name).api, [rooted(name), *exportable(rng, name, len(rounds(6)))]
    around = (
        f'import {{ McpServer }} from "{api.module}";\nimport {{ StdioServerTransport }} from "{api.stdio_module}";\n'
        'const server = new McpServer({ name: "mine", version: "1" });\n%s\n'
        "await server.connect(new StdioServerTransport());\n"
    )
    for number, (routes, _) in enumerate(servers):
        (tmp_path / f"server_{number}.ts").write_text(export(routes, "server"), "utf-8")
        (tmp_path / f"snippet_{number}.ts").write_text(around % export(routes, "snippet"), "utf-8")
    options = ["--strict", "--noUnusedLocals", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"]
    subprocess.run(
        ["node", "node_modules/typescript/bin/tsc", *options, *tmp_path.glob("*.ts")], cwd=tmp_path, check=True
    )
    for number, (routes, uris) in enumerate(servers):
        as_it_is = (tmp_path / f"server_{number}.ts").rename(tmp_path / f"server_{number}.mjs")
        for file in (as_it_is, tmp_path / f"snippet_{number}.js"):
            assert_as_predicted(routes, uris, over_stdio(["node", file], uris))


@pytest.mark.parametrize("name", [name for name in PYTHON if name in LIBRARIES])
def test_python_exports_pass_ruff(name, rooted, tmp_path):
    routes, uris = rooted(name)
    for form in forms_of(routes.library):
        if form != "snippet":
            (tmp_path / f"{form}.py").write_text(export(routes, form, uris))
    done = subprocess.run(
        [sys.executable, "-m", "ruff", "check", "--isolated", tmp_path], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("name", "template", "form", "message"),
    [
        ("ts1", "x://{a}", "tests", "no tests form for the TypeScript SDK; choose snippet or server"),
        ("fastmcp3", "x://{a}", "lowlevel", "no lowlevel form for FastMCP 3"),
        ("fastmcp3", "x://{+a}", "server", "FastMCP 3 would refuse x://"),
        ("other:zeromcp", "x://{a}", "server", "written for zeromcp"),
    ],
)
def test_what_cannot_be_written_is_refused(name, template, form, message):
    with pytest.raises(ExportError, match=message):
        export(router(template, library=name), form, ["x://1"])
