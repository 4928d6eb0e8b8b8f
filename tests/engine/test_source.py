import runpy
import sys
from contextlib import nullcontext
from textwrap import dedent

import pytest
from pydantic import PydanticUserError

from engine import ResourceSecurity, Router
from engine.python_text import UnreadablePython
from engine.source import read_source
from tests.support.sdk import replies

HEAD = "from mcp.server.mcpserver import MCPServer, Context, ResourceSecurity\nmcp = MCPServer('shop')\n"


def read(text, path=None):
    return read_source(HEAD + dedent(text), path, "mcp2")


def declared(source, server="mcp"):
    return [(resource.template, resource.handler) for resource in source.servers[server].resources]


EVERY_FORM = """
from __future__ import annotations
import datetime as dt
import enum
import typing as t
from typing import Literal as L
from mcp.server.mcpserver.exceptions import InvalidSignature as SdkInvalidSignature
from pydantic import Field as F
import mcp.server.mcpserver as sdk
from mcp.server.mcpserver import Context as Ctx, ResourceSecurity as Policy
from shop_names import SCHEME, Size
import shop_names

PREFIX = SCHEME + "://"
LIMIT = 5
Page = t.Annotated[int, F(ge=1, le=LIMIT)]
LAX = Policy(exempt_params=frozenset({"path"}))

class Colour(str, enum.Enum):
    "Colours."
    RED = "red"
    def shout(self): ...

app = sdk.MCPServer(name="shop", resource_security=Policy(reject_absolute_paths=False))

def late(server, version):
    @server.resource(f"{PREFIX}v{version}/{{a}}/{{b}}")
    def general(a: str, b: int): return "general"

@app.resource(uri=PREFIX + "v2/{a}/totals")
async def totals(ctx: Ctx, a: t.Optional["int"]): return "totals"

@app.resource("c://{colour}/{size}{?page,sort}")
def coloured(colour: Colour, size: Size, context: Ctx | None = None, page: Page = LIMIT, sort: L["a", "b"] = "a"):
    return "coloured"

def by_day(day: dt.date): return "by_day"
app.resource(shop_names.DAYS)(by_day)

class Files:
    TEMPLATE = "f://{+path}"

    @app.resource(TEMPLATE, security=LAX)
    @staticmethod
    def read(path: str): return "read"

class Bound:
    def __init__(self, server):
        self.server = server
        self.server.resource("b://{n}")(self.bound)

    def bound(self, n: float): return "bound"

late(app, version=2)
Bound(app)
"""


async def test_every_form_of_declaration_gives_the_running_servers_verdicts(tmp_path, monkeypatch):
    names = "from enum import IntEnum\nSCHEME = 's'\nDAYS = 'd://{day}'\nclass Size(IntEnum):\n    S = 1\n"
    (tmp_path / "shop_names.py").write_text(names)
    (file := tmp_path / "server.py").write_text(EVERY_FORM.replace("    @staticmethod\n", ""))
    source = read_source(EVERY_FORM, file, "mcp2")
    assert source.notes == []
    assert source.files == [file, tmp_path / "shop_names.py"]

    uris = "s://v2/1/totals s://v2/x/totals s://v2/x/1 c://red/1 c://red/2 c://blue/1 c://red/1?page=6 c://red/1?sort=b"
    uris = [
        *uris.split(),
        "d://2024-01-01",
        "d://x",
        "f://../x",
        "f:///x",
        "b://1.5",
        "b://x",
        "s://v2/%2Fx/1",
        "b://..",
    ]
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "shop_server", module := type(sys)("shop_server"))
    exec(file.read_text(), vars(module))  # noqa: S102
    traces = Router.from_spec(source.servers["app"]).explain_all(uris)
    assert [trace.error or trace.resource.name for trace in traces] == await replies(module.app, uris)


def test_a_file_is_never_run(tmp_path):
    effect = f"open({str(tmp_path / 'ran')!r}, 'w')"
    (tmp_path / "helper.py").write_text(f"{effect}\nURI = 'x://{{a}}'")
    source = read(f"from helper import URI\n{effect}\n@mcp.resource(URI)\ndef f(a={effect}): ...", tmp_path / "s.py")
    assert Router.from_spec(source.servers["mcp"]).explain("x://1").outcome == "served"
    assert [path.name for path in tmp_path.iterdir()] == ["helper.py"]


def test_text_without_a_path_reads_no_sibling(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "helper.py").write_text("URI = 'x://secret'")
    source = read("from helper import URI\n@mcp.resource(URI)\ndef f(): ...")
    assert (declared(source), source.files) == ([], [])


@pytest.mark.parametrize(
    "text",
    [
        "import os\n@mcp.resource(os.environ['URI'])\ndef f(): ...",
        "for name in names():\n    @mcp.resource(f'x://{name}')\n    def f(): ...",
        "def add(uri='x://default'):\n    @mcp.resource(uri)\n    def f(): ...",
        "U = 'x://a'\nU, V = make()\n@mcp.resource(U)\ndef f(): ...",
        "if on():\n    def f(a): ...\nelse:\n    def f(b): ...\nmcp.resource('x://{a}')(f)",
        "from elsewhere import f\nmcp.resource('x://a')(f)",
        "mcp.add_resource(make())",
        "N = '\\0'\n@mcp.resource(f'{make(N)}')\ndef f(): ...",
    ],
)
def test_what_cannot_be_resolved_is_listed_with_its_line(text):
    source = read(text)
    (note,) = source.notes
    assert (note.code, declared(source)) == ("unresolved", [])
    assert "mcp." in (HEAD + text).split("\n")[note.line - 1]


@pytest.mark.parametrize(
    "text",
    [
        "from fastapi import Path",
        "class Path: ...",
        "import Path",
        "from enum import Enum\nclass Path(Enum):\n    A = 'a'\n    @classmethod\n    def _missing_(cls, v): ...",
    ],
)
def test_a_familiar_name_with_another_meaning_is_unknown(text):
    source = read(text + "\n@mcp.resource('x://{a}')\ndef f(a: 'Path'): ...")
    assert Router.from_spec(source.servers["mcp"]).explain("x://a").outcome == "unknown"


@pytest.mark.parametrize(
    ("head", "annotation", "refused"),
    [("", "'date'", False), ("", "list['date']", True), ("from __future__ import annotations\n", "'date'", True)],
)
def test_quoted_names_fail_where_they_fail_on_the_sdk(head, annotation, refused, tmp_path):
    text = f"{head}from datetime import date\n{HEAD}@mcp.resource('x://{{a}}')\ndef f(a: {annotation}): ..."
    assert bool(Router.from_spec(read_source(text).servers["mcp"]).table.refused) == refused
    (file := tmp_path / "server.py").write_text(text)
    with pytest.raises(PydanticUserError) if refused else nullcontext():
        runpy.run_path(str(file))


def test_a_constant_has_the_value_of_its_moment():
    source = read("""
        U, = ["unused"]
        U = "x://a"
        @mcp.resource(U)
        def f(): ...
        U += "/b"
        @mcp.resource(U)
        def g(): ...
    """)
    assert declared(source) == [("x://a", "f()"), ("x://a/b", "g()")]


def test_several_servers_and_factories_stay_apart():
    source = read("""
        import boto3
        storage = boto3.resource("s3")

        def make():
            admin = MCPServer("admin", resource_security=ResourceSecurity(False))
            @admin.resource("x://{b}")
            def b(b: int): ...
            return admin

        @mcp.resource("x://{a}")
        def a(a): ...
    """)
    assert {name: [r.handler for r in server.resources] for name, server in source.servers.items()} == {
        "mcp": ["a(a)"],
        "admin": ["b(b: int)"],
    }
    assert source.servers["admin"].security == ResourceSecurity(reject_path_traversal=False)
    assert source.notes == []


def test_a_server_from_a_package_brings_its_policy(tmp_path):
    (package := tmp_path / "shop").mkdir()
    (package / "app.py").write_text(HEAD.replace("'shop'", "resource_security=ResourceSecurity(False)"))
    (package / "__init__.py").touch()
    (package / "builtins.py").write_text("str = int")
    (package / "more.py").write_text("from .app import mcp\n@mcp.resource('m://a')\ndef m(): ...")
    text = "from shop.app import mcp\nfrom . import more\nfrom builtins import str\n"
    text += "@mcp.resource('x://{+a}')\ndef f(a: str): ..."
    source = read_source(text, package / "books.py", "mcp2")
    assert Router.from_spec(source.servers["mcp"]).explain("x://../a").outcome == "served"
    assert [each.template for each in source.servers["mcp"].resources] == ["m://a", "x://{+a}"]


def test_a_method_keeps_self_where_the_sdk_sees_it():
    source = read("class A:\n    @mcp.resource('x://{a}')\n    def f(self, a): ...")
    assert Router.from_spec(source.servers["mcp"]).resources[0].refusals[0].code == "parameter-mismatch"


def test_low_level_templates_give_only_the_likely_way():
    source = read_source(
        "from mcp.shared.uri_template import UriTemplate as T\nALL = [T.parse('x://{+a.b}'), T.parse('y{')]"
    )
    routes = Router.from_spec(source.servers["UriTemplate"])
    assert routes.explain("x://../a").arguments == {"a.b": "../a"}
    assert routes.table.refused == [1]
    assert "routes by its own code" in source.notes[0].message


def test_resource_objects_are_static_resources():
    assert declared(read("mcp.add_resource(TextResource(uri='x://a', text=''))")) == [("x://a", None)]


def test_a_root_is_taken_only_from_a_join_that_is_fully_understood(tmp_path):
    source = read(
        """
        from pathlib import Path
        from mcp.shared.path_security import safe_join
        DOCS = Path(__file__).resolve().parent / "docs"
        @mcp.resource("a://{+path}")
        def a(path: str):
            "Read."
            return safe_join(DOCS, path).read_text()
        @mcp.resource("b://{+path}")
        def b(path: str):
            return safe_join(DOCS, path.lstrip("/")).read_text()
        """,
        tmp_path / "server.py",
    )
    assert [resource.root for resource in source.servers["mcp"].resources] == ["docs", None]


def test_names_that_double_at_each_step_do_not_blow_up():
    doubling = "".join(f"A{n + 1} = (A{n}, A{n})\nS{n + 1} = S{n} + S{n}\n" for n in range(60))
    source = read(f"A0 = int\nS0 = 'x'\n{doubling}@mcp.resource(S60)\ndef f(a: A60): ...")
    assert Router.from_spec(source.servers["mcp"]).resources[0].refusals[0].code == "template-too-large"


@pytest.mark.parametrize("text", ["def f(:", "x = " + "(" * 500, "x = " + "1+" * 50_000 + "1", "\0"], ids=range(4))
def test_broken_source_is_refused(text):
    with pytest.raises(UnreadablePython):
        read_source(text)
