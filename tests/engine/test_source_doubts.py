"""What one file leaves unknown, and what it registers indirectly."""

import runpy
from textwrap import dedent

import pytest
from mcp.server.mcpserver.exceptions import InvalidSignature as SdkInvalidSignature

from engine import Router
from engine.analysis.check import check_server
from engine.render.json_report import report
from tests.engine.test_source import HEAD, declared, read
from tests.support.sdk import replies


def outcomes(text, *uris, path=None):
    (server,) = read(text, path).servers.values()
    return [trace.outcome for trace in Router.from_spec(server).explain_all(uris)]


def test_what_an_unresolved_resource_could_take_is_unknown():
    text = """
        @mcp.resource("db://first/{a}")
        def first(a): ...
        @mcp.resource(f"db://{table()}/{{a}}")
        def hidden(a): ...
        @mcp.resource("db://{t}/{a}")
        def last(t, a): ...
    """
    assert outcomes(text, "db://first/1", "db://x/1", "db://x", "other://") == [
        "unknown",
        "unknown",
        "unknown",
        "no_match",
    ]
    edited = read(text).servers["mcp"].without(0)
    assert Router.from_spec(edited).explain("db://x/1").outcome == "unknown"


def test_a_wholly_unknown_uri_leaves_every_miss_unknown():
    (server,) = read("@mcp.resource(anything())\ndef f(): ...").servers.values()
    record = report(Router.from_spec(server).explain("x://a"))
    assert (record["outcome"], record["likely"], record["reason"]) == (
        "unknown",
        "no_match",
        "the resource at line 3 is unresolved",
    )


@pytest.mark.parametrize(
    "text",
    [
        "@mcp.resource('x://{+a}', security=load())",
        "@mcp.resource('x://{+a}', **options)",
        "E = set()\nE.add(name())\n@mcp.resource('x://{+a}', security=ResourceSecurity(exempt_params=E))",
        "class S(Settings):\n    on = True\ns = S()\n@mcp.resource('x://{+a}', security=ResourceSecurity(s.on))",
        "mcp = MCPServer(resource_security=load())\n@mcp.resource('x://{+a}')",
    ],
)
def test_an_unresolved_policy_matters_only_where_a_rule_would_fire(text):
    assert outcomes(text + "\ndef f(a): ...", "x://a", "x://../a") == ["served", "unknown"]


RUNNABLE = {
    "a loop": """
        def specific(server): server.resource("a://{x}/1")(one)
        def one(x: int): return ""
        def general(server):
            for scheme, kind in [("a", str), ("b", int)]:
                @server.resource("{}://{{x}}/{{y}}".format(scheme))
                def f(x: kind, y): return ""
        for register in (specific, general):
            register(mcp)
    """,
    "instances": """
        class Base:
            prefix = "none"
            def __init__(self, scheme): self.scheme = scheme
            def register(self, server): server.resource(f"{self.scheme}://{{x}}/{self.prefix}")(self.read)
            def read(self, x: int): return ""
        class Sub(Base):
            prefix = "1"
            def __init__(self, scheme): super().__init__(scheme)
        first = Sub("a")
        first.register(mcp)
        Sub("b").register(mcp)
    """,
    "a dataclass and a helper": """
        from dataclasses import dataclass
        @dataclass
        class Config:
            scheme: str = "b"
            strict: bool = True
        config = Config(scheme="a", strict=False)
        def json(uri): return mcp.resource(uri, security=ResourceSecurity(config.strict))
        @json(config.scheme + "://{x}/1")
        def f(x: str): return ""
        DEBUG = False
        if DEBUG:
            @mcp.resource("b://{x}/1")
            def g(x: str): return ""
    """,
    "a subclass": """
        class App(MCPServer):
            def __init__(self):
                super().__init__("app", resource_security=ResourceSecurity(reject_path_traversal=False))
                self.resource("a://{x}/1")(self.one)
            def one(self, x: str): return ""
        mcp = App()
    """,
}


@pytest.mark.parametrize("text", RUNNABLE.values(), ids=RUNNABLE)
async def test_indirect_registrations_give_the_running_servers_verdicts(text, tmp_path):
    (file := tmp_path / "server.py").write_text(HEAD + dedent(text))
    source = read(text, file)
    uris = ["a://1/1", "a://x/1", "a://../1", "a://x/2", "b://1/1", "b://x/1"]
    (server,) = source.servers.values()
    assert source.notes == []
    predicted = [trace.error or "" for trace in Router.from_spec(server).explain_all(uris)]
    assert predicted == await replies(runpy.run_path(str(file))["mcp"], uris)


@pytest.mark.parametrize(
    "text",
    [
        "@mcp.resource('x://{a}')\ndef f(a: date): ...",
        "@mcp.resource('x://{a}')\ndef f(a: str) -> 'Missing': ...",
        "import typing as t\nif t.TYPE_CHECKING: from uuid import UUID\n@mcp.resource('x://{a}')\ndef f(a: UUID): ...",
        "def make():\n    from uuid import UUID\n    @mcp.resource('x://{a}')\n    def f(a: 'UUID'): ...\nmake()",
        "import sqlite3\n@mcp.resource('x://{a}')\ndef f(a: str, db: sqlite3.Connection = None): ...",
        "@mcp.resource('x://{a}', tags={'public'})\ndef f(a: str): ...",
    ],
)
def test_a_file_that_fails_on_import_has_an_error(text, tmp_path):
    (file := tmp_path / "server.py").write_text(HEAD + text)
    source = read(text, file)
    found = source.notes + check_server(Router.from_spec(source.servers["mcp"]))
    assert "error" in [diagnostic.severity for diagnostic in found]
    with pytest.raises((NameError, TypeError, ValueError, SdkInvalidSignature)):
        runpy.run_path(str(file))


@pytest.mark.parametrize(
    "text",
    [
        "def add():\n    if off(): return\n    @mcp.resource('x://a')\n    def f(): ...\nadd()",
        "try:\n    import pandas\n    @mcp.resource('x://a')\n    def f(): ...\nexcept ImportError: pass",
        "def unused():\n    @mcp.resource('x://a')\n    def f(): ...",
    ],
)
def test_a_registration_that_may_not_run_says_so(text):
    source = read(text)
    assert (declared(source), [note.code for note in source.notes]) == ([("x://a", "f()")], ["assumption"])


def test_a_nested_package_is_followed(tmp_path):
    (package := tmp_path / "resources").mkdir()
    (package / "__init__.py").write_text("from . import users\ndef register(server): users.register(server)")
    (package / "users.py").write_text("def register(server):\n    @server.resource('u://{id}')\n    def f(id): ...")
    text = "import resources\nresources.register(mcp)"
    assert outcomes(text, "u://1", "v://1", path=tmp_path / "server.py") == ["served", "no_match"]


def test_a_template_parsed_beside_decorators_is_no_server():
    text = (
        "from mcp import UriTemplate\nLINK = UriTemplate.parse('x://{a}')\n@mcp.resource('x://{a}')\ndef f(a: int): ..."
    )
    assert outcomes(text, "x://z") == ["invalid"]


def test_what_is_left_of_a_loop_too_long_to_unroll_is_unresolved():
    body = "    @mcp.resource(f'x://{n}')\n    def f(): ...\n" + "    pass\n" * 1_000
    assert outcomes(f"for n in range(1000):\n{body}", "x://999", "y://1") == ["unknown", "no_match"]
