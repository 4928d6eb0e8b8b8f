"""No confident verdict on a project is wrong."""

import json
from collections import Counter
from pathlib import Path

import pytest

from engine import Router
from engine.analysis import check_server
from engine.handlers import jsonable
from engine.source import read_folder, read_source
from tests.support.projects import URIS, random_project, router_of, write

SAMPLES = json.loads((Path(__file__).parents[1] / "data" / "sources.json").read_text("utf-8"))
MAY_BE_UNKNOWN = {"before_val_field2", "cond_branches", "cond_import2", "custom_class_arg", "lru", "newtype_field"}
MAY_BE_UNKNOWN |= {"policy_after", "policy_settings", "policy_subclass", "subclass_read", "uncalled"}
PYTHON = ["mcp2", "mcp1", "fastmcp2", "fastmcp3", "fastmcp4"]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample["name"])
def test_awkward_sources(sample, tmp_path):
    entry = write(tmp_path, sample["files"]) / sample["entry"]
    for reading in (read_source(entry.read_bytes(), entry), read_folder(tmp_path)):
        (server,) = reading.servers.values()
        routes = Router.from_spec(server)
        for read in sample["reads"]:
            trace = routes.explain(read["uri"])
            if trace.unknown:
                assert sample["name"] in MAY_BE_UNKNOWN
            elif not sample.get("starts", True):
                assert routes.table.refused
            elif isinstance(read.get("reply"), dict):
                assert {name: jsonable(value) for name, value in trace.arguments.items()} == read["reply"]
            else:
                assert (trace.error and trace.error.code) == read.get("code")


@pytest.mark.parametrize("only_certain", [False, True])
@pytest.mark.parametrize("name", PYTHON)
def test_generated_projects_against_the_real_library(name, only_certain, real, rng, rounds, tmp_path):
    outcomes = Counter()
    for number in rounds(25):
        files = random_project(rng, name, only_certain=only_certain)
        routes = router_of(folder := tmp_path / f"project{number}", files, name)
        for env in [{}] if only_certain else [{}, {"A": "1"}, {"B": "1"}, {"A": "1", "B": "1"}]:
            replies = real(name).ask({"file": str(folder / "server.py"), "env": env, "uris": URIS})["replies"]
            for trace, reply in zip(routes.explain_all(URIS), replies, strict=True):
                outcomes[trace.outcome] += 1
                if trace.outcome == "served":
                    assert json.dumps([trace.resource.name, trace.arguments.get("a")]) == reply, (folder, env, trace)
                elif trace.error:
                    assert trace.error.code == reply[0], (folder, env, trace, reply)
    print(name, outcomes)
    assert outcomes["served"] > outcomes.total() / 20
    assert outcomes["unknown"] < outcomes.total() * (0.2 if only_certain else 0.6)


def test_one_module_answers_as_its_project_does(rng, rounds, tmp_path):
    for number in rounds(20):
        whole = router_of(tmp_path / f"project{number}", random_project(rng, "mcp2"))
        for file in {each.origin.file for each in whole.spec.resources}:
            (server,) = read_source(Path(file).read_bytes(), Path(file)).servers.values()
            ours, theirs = Router.from_spec(server).explain_all(URIS), whole.explain_all(URIS)
            assert [(each.outcome, each.template) for each in ours] == [
                (each.outcome, each.template) for each in theirs
            ]


HEAD = "import os\nfrom fastmcp import FastMCP\nfrom fastmcp.server.middleware import Middleware\nmcp = FastMCP()\n"
ONE = "@mcp.resource('x://d/{a}')\ndef f(a): ...\n"
HOOK = "class M(Middleware):\n    async def %s(self, context, call_next):\n        %s\nmcp.add_middleware(M())\n"


@pytest.mark.parametrize(
    ("files", "outcome"),
    [
        ({"s.py": HEAD + ONE + "import plugins\nplugins.install(mcp)"}, "unknown"),
        ({"s.py": HEAD + ONE + "import logging\nlogging.info('%s', mcp)\nprint(mcp)"}, "served"),
        ({"s.py": HEAD + ONE + HOOK % ("on_call_tool", "raise ValueError")}, "served"),
        ({"s.py": HEAD + ONE + HOOK % ("on_request", "return await call_next(context)")}, "served"),
        ({"s.py": HEAD + ONE + HOOK % ("on_read_resource", "raise ValueError")}, "unknown"),
        ({"s.py": HEAD + ONE + "mcp.disable(keys={'template:x'})"}, "unknown"),
        ({"s.py": HEAD + ONE + "import t", "t.py": "from s import mcp\nimport far\nfar.away(mcp)"}, "unknown"),
        ({"s.py": HEAD + ONE + "import t", "t.py": "from s import mcp\n@mcp.tool\ndef t(): ..."}, "served"),
        (
            {
                "s.py": HEAD + "import c, t\n" + ONE.replace("'x", "c.S + '"),
                "c.py": "S = 'y'",
                "t.py": "import c\nc.S = 'x'",
            },
            "served",
        ),
        (
            {"s.py": HEAD + "if __name__ == '__main__':\n    mcp.run()", "old.py": "from s import mcp\n" + ONE},
            "unknown",
        ),
        (
            {"s.py": HEAD + "def main():\n    import more\n    mcp.run()", "more.py": "from s import mcp\n" + ONE},
            "served",
        ),
        ({"s.py": HEAD + ONE + "import new", "new.py": "from s import mcp\nmcp.resource('y://') ?"}, "unknown"),
        ({"s.py": HEAD + "type Id = int\ndef g[T](x: T): ...\n" + ONE.replace("f(a)", "f(a: Id)")}, "served"),
        ({"src/p/__init__.py": "", "src/p/s.py": HEAD, "run.py": "from p.s import mcp\n" + ONE}, "served"),
        (
            {
                "s.py": HEAD + "from fastmcp.resources import ResourceTemplate as T\nfrom h import f\n"
                "mcp.add_template(T.from_function(f, uri_template='x://d/{a}'))",
                "h.py": "Id = bytes\ndef f(a: Id): ...",
            },
            "served",
        ),
        (
            {
                "s.py": HEAD + "import importlib, pkgutil, parts\nfor m in pkgutil.iter_modules(parts.__path__):\n"
                "    importlib.import_module(f'parts.{m.name}')",
                "parts/__init__.py": "",
                "parts/one.py": "from s import mcp\n" + ONE,
            },
            "served",
        ),
    ],
    ids=range(16),
)
def test_what_is_claimed_and_what_is_not(files, outcome, tmp_path):
    assert router_of(tmp_path, files).explain("x://d/1").outcome == outcome


def test_an_extensions_resources_are_followed_and_a_provider_is_unknown(tmp_path):
    source = (
        "from mcp.server import MCPServer\nfrom mcp.server import extension as e\n"
        "from mcp.server.mcpserver import resources\n"
        "class Mine(e.Extension):\n    def resources(self):\n"
        "        return [e.ResourceBinding(resources.TextResource(uri='x://a', name='a', text=''))]\n"
        "mcp = MCPServer(extensions=[Mine()])"
    )
    assert router_of(tmp_path, {"s.py": source}).explain("x://a").outcome == "served"
    assert router_of(tmp_path, {"s.py": source.replace("e.Extension", "e.ResourceProvider")}).explain("x://a").unknown


def test_exclusive_branches_do_not_shadow_each_other_and_the_likely_way_names_its_assumption(tmp_path):
    branches = "if os.getenv('ADMIN'):\n    @mcp.resource('x://d/{a*}')\n    def f(a): ...\n"
    branches += "else:\n    @mcp.resource('x://d/{b}')\n    def g(b): ..."
    routes = router_of(tmp_path, {"s.py": HEAD + branches})
    assert {each.severity for each in check_server(routes)} == {"note"}
    assert "if os.getenv('ADMIN') is set: served by f(a='1')" in repr(routes.explain("x://d/1"))


def test_long_chains_and_large_tables_are_read(tmp_path):
    chain = "".join(f"elif KIND == {n}:\n    SCHEME = 's{n}'\n" for n in range(400))
    table = f"BIG = { {f'k{n}': n for n in range(2_000)} }\n" + "X = BIG['k7']\n" * 10_000
    source = f"{HEAD}KIND = 399\nif KIND < 0:\n    pass\n{chain}{table}" + ONE.replace("'x", "SCHEME + '")
    assert router_of(tmp_path, {"s.py": source}).explain("s399://d/1").outcome == "served"


START = "from mcp.server import MCPServer\nmcp = MCPServer()\ndef h(a: str): return a\n"
START += "def add(s):\n    mcp.resource(s + '://{a}')(h)\n    return True\n"
CONFIG = "S, L = 'x', ['x']\ndef load():\n    global S\n    S = 'y'\ndef more(s): L.append(s)\n"
CONFIG += "class C:\n    s = 'x'\n    def load(self): self.s = 'y'\nsettings = C()"
SIDE_EFFECTS = [
    "import cfg\ncfg.load()\nadd(cfg.S)",
    "import cfg\ndef main():\n    cfg.load()\n    add(cfg.S)\nmain()",
    "import boot, cfg\nadd(cfg.S)",
    "from cfg import L, more\nmore('y')\nfor s in L: add(s)",
    "from cfg import settings\nsettings.load()\nadd(settings.s)",
    "L = []\nclass B:\n    def __init_subclass__(cls): L.append(cls)\nclass Y(B): s = 'y'\nfor k in L: add(k.s)",
    "L = []\nclass M(type):\n    def __init__(c, *a): L.append(c)\nclass Y(metaclass=M): s = 'y'\nfor k in L: add(k.s)",
    "from pydantic import BaseModel\nclass S(BaseModel): on: bool\nif S(on='false').on: add('x')\nadd('z')",
    "class G:\n    s = 'x'\n    def __enter__(g): g.s = 'y'\n    def __exit__(*a): ...\ng = G()\nwith g: add(g.s)",
    "import enum\nclass S(enum.Enum):\n    x = 1\n    y = 1\nfor s in S: add(s.name)",
    "L = ['x']\nfor s in L:\n    add(s)\n    if s == 'x': L.append('y')",
    "def g():\n    d = {}\n    for s in 'xy':\n        d['s'] = s\n        yield d\nfor d in g(): add(d['s'])",
    "any(add(s) for s in 'xy')",
    "L = []\nlist(map(L.append, 'x'))\nfor s in L: add(s)",
    "def g(a: int): return 'g'\ng.__annotations__['a'] = str\nmcp.resource('x://{a}')(g)",
    "def g(a: int): ...\nfor _, u, f in sorted([(2, 'x://{+a}', g), (1, 'x://{a}', h)]): mcp.resource(u)(f)",
    "try:\n    mcp.resource('x://{a*}')(h)\nexcept ValueError:\n    add('y')",
    "try:\n    mcp.resource('z://{b}')(h)\n    add('x')\nexcept Exception:\n    pass\nadd('y')",
    "import far, cfg\ndef main():\n    def inner(): far.set_up()\n    inner()\n    add(cfg.S)\nmain()",
    "import far, cfg\ndef a(): b()\ndef b(): far.grow()\ndef main():\n    a()\n    [add(s) for s in cfg.L]\nmain()",
]
FAR = "import cfg\nfrom cfg import L\ndef set_up():\n    _set()\ndef _set():\n" + "    pass\n" * 8 + "    cfg.S = 'y'\n"
FAR += "def grow():\n" + "    pass\n" * 8 + "    L.append('y')"


@pytest.mark.parametrize("text", SIDE_EFFECTS, ids=range(len(SIDE_EFFECTS)))
def test_side_effects_are_followed_or_unknown(text, real, tmp_path):
    files = {
        "server.py": START + text,
        "cfg.py": CONFIG,
        "far.py": FAR if "far" in text else "",
        "boot.py": "from cfg import load\nload()" if "boot" in text else "",
    }
    routes, uris = router_of(tmp_path, files), ["x://q", "y://q"]
    replies = real("mcp2").ask({"file": str(tmp_path / "server.py"), "uris": uris})["replies"]
    for trace, reply in zip(routes.explain_all(uris), replies, strict=True):
        assert trace.unknown or (trace.outcome == "served") == isinstance(reply, str), trace
        assert not (trace.unknown and "cfg" in text)
    assert {each.severity for each in check_server(routes)} <= {"note"}


@pytest.mark.parametrize(("first", "root"), [("print(p)\n    n = 1", "/srv/a"), ("p = p.strip('.')", None)])
def test_a_root_is_followed_past_statements_that_leave_its_path_alone(first, root, tmp_path):
    head = "from mcp.server import MCPServer\nfrom mcp.shared.path_security import safe_join\nmcp = MCPServer()\n"
    handler = f"@mcp.resource('x://{{+p}}')\ndef f(p):\n    {first}\n    return safe_join('/srv/a', p)"
    assert router_of(tmp_path, {"s.py": head + handler}).resources[0].root == root
