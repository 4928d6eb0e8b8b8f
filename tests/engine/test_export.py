import json
import runpy
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters
from mcp.server.mcpserver import MCPServer

from engine import ResourceSecurity, ResourceSpec, Router, ServerSpec
from engine.export import FORMS, ExportError, export
from engine.handlers.values import jsonable
from engine.model.folder import DiskFolder
from engine.source import read_source
from engine.template.encoding import encode_literal
from playground.workspace.model import BOOKSHOP
from tests.support import generate
from tests.support.cases import router
from tests.support.sdk import replies, verdict

AWKWARD = ServerSpec(
    (
        ResourceSpec('q://"it\'s"\\n/{id}\n"""{type}', "mcp(id: int, type: Literal['a\"', \"b'\"])"),
        ResourceSpec("n://{mcp}/{str}/x{/list*}", "str(mcp: date, str: int, list: list[int])", None, "root"),
        ResourceSpec("f://{+safe_join}{.file}", "async date(safe_join: Path, file: str, ctx: Context)", None, "root"),
        ResourceSpec(
            "e://{+path}{.ext}", "test_it(path: str, ext: str)", ResourceSecurity(exempt_params={"path"}), "root"
        ),
        ResourceSpec("t://x{?tags,color}", 'find(tags: List[str] = [], *, color: "Optional[Color]" = Color.RED)'),
        ResourceSpec("é://{a}", "server(a)"),
        ResourceSpec("é://menu", "server()"),
        ResourceSpec("x://\u202e{a}\x1b", None),
        ResourceSpec("low://{n}", "typed(n: int)", lowlevel=True),
        ResourceSpec("v://x{?n}", "pytestmark(n: Annotated[int, Field(validate_default=True)] = None)"),
        ResourceSpec("k://{a}-{kwargs}", "setup_module(a: str, **kwargs: str)", None, "root"),
        ResourceSpec("k2://{kwargs}", "__getattr__(**kwargs: int)", None, "root"),
    ),
    'the "shop"\n',
    ResourceSecurity(reject_absolute_paths=False),
    generate.ENUMS,
)
AWKWARD_URIS = [
    'q://"it\'s"\\n/1\n"""a"',
    'q://"it\'s"\\n/x\n"""a"',
    *["n://2024-01-02/3/x/4/5", "f://a/b.md", "f:///etc/x.md", "e://../x.md", "e://a/../b.md", "f://../x.md"],
    *["t://x", "t://x?color=b", "t://x?tags=a", "é://menu", "%C3%A9://menu", "%C3%A9://x", "x://\u202e1\x1b", "no://"],
    *["low://abc", "low://1", "v://x", "v://x?n=1", "k://a-b", "k2://1", "k2://z"],
]


@pytest.fixture
def servers(rng, rounds, tmp_path):
    folder = DiskFolder(str(tmp_path))
    cases = [(AWKWARD._replace(folder=folder), AWKWARD_URIS), (BOOKSHOP.server._replace(folder=folder), BOOKSHOP.uris)]
    literals = [*generate.LITERALS, '"', "'", "\\", "\n"]
    for _ in rounds(12):
        resources = [generate.resource(rng, literals=literals, most=2) for _ in range(5)]
        resources = [each for each in resources if each.template.strip()]
        resources = [each._replace(root="root") if rng.random() < 0.3 else each for each in resources]
        uris = [generate.uri_for(rng, each.template, generate.VALUES + generate.ATOMS) for each in resources * 4]
        uris += [encode_literal(each.template) for each in resources]
        cases.append((ServerSpec(tuple(resources), "generated", generate.policy(rng), generate.ENUMS, folder), uris))
    return [(Router.from_spec(spec), list(uris)) for spec, uris in cases]


def assert_as_predicted(routes, uris, answers):
    for trace, answer in zip(routes.explain_all(uris), answers, strict=True):
        if trace.error:
            assert answer == trace.error, (routes.spec, trace.uri)
            continue
        result = json.loads(answer, parse_constant=str)
        for name, value in trace.arguments.items():
            assert jsonable(value) == result[name] or isinstance(value, set), (routes.spec, trace.uri)
        assert trace.path is None or str(trace.path) in result.values()


@pytest.mark.parametrize(("form", "name"), [("snippet", "mcp"), ("server", "mcp"), ("lowlevel", "server")])
async def test_exports_behave_on_the_sdk_as_predicted(servers, tmp_path, form, name):
    for routes, uris in servers:
        (file := tmp_path / "exported.py").write_text(export(routes, form), "utf-8")
        given = {"mcp": MCPServer("mine", log_level=None)} if form == "snippet" else {}
        server = runpy.run_path(str(file), given)[name]
        assert_as_predicted(routes, uris, await replies(server, uris))
        async with Client(server) as client:
            listed = [t.uri_template for t in (await client.list_resource_templates()).resource_templates]
            assert listed == [routes.spec.resources[at].template for at in routes.table.templates]
            assert [r.uri for r in (await client.list_resources()).resources] == list(routes.table.statics)


@pytest.mark.parametrize("form", ["server", "lowlevel"])
async def test_an_export_runs_over_stdio(servers, tmp_path, form):
    routes, uris = servers[0]
    (file := tmp_path / "exported.py").write_text(export(routes, form), "utf-8")
    assert_as_predicted(
        routes, uris, await replies(StdioServerParameters(command=sys.executable, args=[str(file)]), uris)
    )


def test_exported_tests_pass_and_notice_a_change(servers, tmp_path):
    def run_pytest():
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout

    for number, (routes, uris) in enumerate(servers[:6]):
        (tmp_path / f"test_{number}.py").write_text(export(routes, "tests", uris), "utf-8")
    (tmp_path / "test_changed.py").write_text(export(router("x://{a}"), "tests", ["x://a/b"]).replace("{a}", "{+a}"))
    assert f"1 failed, {sum(len(set(uris)) for _, uris in servers[:6])} passed" in run_pytest()


def test_exports_are_clean_under_ruff(servers, tmp_path):
    for number, (routes, uris) in enumerate([*servers[:2], (router("a://b"), ["a://b"]), (router("a://{b}"), ["x"])]):
        for form in FORMS:
            (tmp_path / f"{form}_{number}.py").write_text(export(routes, form, uris), "utf-8")
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--config", 'builtins=["mcp"]', "."]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout


def test_an_exported_server_opens_with_the_same_verdicts(servers, tmp_path):
    for routes, uris in servers:
        source = read_source(export(routes, "server"), tmp_path / "server.py")
        assert [note.code for note in source.notes] == ["library"]
        reopened = Router.from_spec(source.servers["mcp"])
        for before, after in zip(routes.explain_all(uris), reopened.explain_all(uris), strict=True):
            assert (before.outcome, before.template, before.path) == (after.outcome, after.template, after.path)
            assert before.outcome != "served" or verdict(before)[1][1] == verdict(after)[1][1]


def test_a_snippet_is_what_a_person_would_write():
    policy = ResourceSecurity(exempt_params={"day"})
    assert export(router(("log://{day}{?n}", "log(day: date, n: Optional[int] = None)", policy)), "snippet") == (
        "from datetime import date\n\n"
        "from mcp.server.mcpserver import ResourceSecurity\n\n\n"
        '@mcp.resource("log://{day}{?n}", security=ResourceSecurity(exempt_params={"day"}))\n'
        "def log(day: date, n: int | None = None) -> dict[str, object]:\n"
        '    return {"day": day, "n": n}\n'
    )


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("resource", "reason"),
    [
        (("x://{a*}",), "SDK would refuse"),
        (("x://a{?b}", "f(b: int)"), "needs a default"),
        (("x://{a}", "f(a: Money)"), "Money is not known"),
        (("x://{a}", "f(a=print(1))"), r"print\(1\) is not known"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(form, resource, reason):
    with pytest.raises(ExportError, match=reason):
        export(router(resource), form, ["x://1"])


async def test_a_root_is_written_relative_to_the_exported_file(tmp_path):
    project = tmp_path / "project"
    (project / "out").mkdir(parents=True)
    routes = router(("d://{+path}", None, None, "docs"), folder=DiskFolder(str(project)))
    code = export(routes, "server", folder=DiskFolder(str(project / "out")))
    assert str(tmp_path) not in code
    (project / "out" / "server.py").write_text(code)
    moved = project.rename(tmp_path / "moved")
    (reply,) = await replies(runpy.run_path(str(moved / "out" / "server.py"))["mcp"], ["d://a.md"])
    assert json.loads(reply)["file"] == str(moved / "docs" / "a.md")
    reopened = read_source(code, moved / "out" / "server.py").servers["mcp"]
    assert reopened.resources[0].root == "../docs"


@pytest.mark.parametrize("form", FORMS)
def test_a_blank_resource_is_not_exported(form):
    assert export(router("", "x://{a}", " "), form, ["x://1"]) == export(router("x://{a}"), form, ["x://1"])
    with pytest.raises(ExportError, match="no resource"):
        export(router(""), form, ["x://1"])
