"""What may fail, may never run, or may not be the server that is asked."""

import re
from pathlib import Path

import pytest

from engine import Router
from engine.analysis import check_server
from engine.source import read_folder, read_source
from tests.support.projects import router_of, write

CORE = """import functools, importlib, os, sys
from mcp.server import MCPServer
mcp = MCPServer("x")
def h(a: str): return a
def add(s): mcp.resource(s + "://{a}")(h)
"""
START = "from core import *\n"
OTHERS = {
    "fast.py": "import not_installed\nfrom core import mcp\nmcp.resource('x://{b}')(lambda b: b)",
    "plain.py": "import json, logging\nlog = logging.getLogger()\nfrom core import h, mcp\nmcp.resource('x://{a}')(h)",
    "backend.py": "import not_installed",
    "names.py": "S = 'y'",
    "lib/names.py": "S = 'x'",
}
WRAPPED = (
    "def d(fn):\n    @functools.wraps(fn)\n    def w(%s):\n        %s\n    return w\nmcp.resource('x://{a}')(d(h))"
)
FALLING_BACK = "except ImportError:\n    from mcp.server import MCPServer\n    S = 'x'\nadd(S)"
UNKNOWN = [
    "try:\n    import fast\nexcept ImportError:\n    add('x')",
    "for _ in 'ab':\n    try:\n        importlib.import_module('fast')\n    except ImportError:\n        pass",
    "try:\n    import backend\n    HAVE = True\nexcept ImportError:\n    HAVE = False\nif HAVE: add('x')",
    "def f():\n    import not_installed\n    add('x')\ntry: f()\nexcept ImportError: pass",
    "def f():\n    if not os.getenv('KEY'): raise ValueError\n    add('x')\ntry: f()\nexcept ValueError: pass",
    "L = []\ndef f():\n    open('/no/file')\n    L.append('x')\ntry: f()\nexcept OSError: pass\nfor s in L: add(s)",
    "S = 'y'\ndef f():\n    global S\n    open('/no/file')\n    S = 'x'\ntry: f()\nexcept OSError: pass\nadd(S)",
    "try:\n    key = os.environ['KEY']\n    add('x')\nexcept KeyError: pass",
    "import pathlib\ntry:\n    pathlib.Path('/no/file').read_text()\n    add('x')\nexcept OSError: pass",
    "try:\n    from mcp.server.newer import Thing\n    add('x')\nexcept ImportError: pass",
    "try:\n    from names import LACKING\n    add('x')\nexcept ImportError: pass",
    "try:\n    import winreg\n    add('x')\nexcept ImportError: pass",
    "if __name__ == '__main__': mcp.run()\nadd('x')",
    "def lower(given): given['a']='other'\n" + WRAPPED % ("**k", "lower(k); return fn(**k)"),
    "if not getattr(mcp, 'done', False): add('x')",
    "if mcp.instructions: add('x')",
    "if mcp.instructions is None: add('x')",
    "async def f(): mcp.resource('x://{a}')(h)\nf()",
    "later = (add(s) for s in 'x')",
    "pairs = zip('x', 'y')\nlist(pairs)\nfor s, _ in pairs: add(s)",
    WRAPPED % ("*args", "return fn(*args)"),
    WRAPPED % ("other", "return fn(other)"),
    WRAPPED % ("**k", "return fn(a=k['a'].upper())"),
    WRAPPED % ("**k", "k['a'] = 'other'; return fn(**k)"),
    WRAPPED % ("a", "a = a.upper(); return fn(a)"),
]
KNOWN = [
    "try:\n    import plain\nexcept ImportError:\n    pass",
    "try:\n    add('x')\n    open('/no/file')\nexcept OSError:\n    pass",
    "def f():\n    add('x')\n    open('/no/file')\ntry: f()\nexcept OSError: pass",
    "try:\n    open(os.devnull).close()\n    add('x')\nexcept OSError:\n    sys.exit(1)",
    "map(add, 'x')\nadd('y')",
    "pairs = zip('x', 'y')\nfor s, _ in pairs: add(s)",
    "add(mcp.name)",
    "for s, *rest in [('x', 1, 2)]: add(s)",
    "add(f'{120:c}')",
    "if sys.version_info >= (3, 10): add('x')",
    "sys.path.insert(0, os.path.join(os.path.dirname(__file__), 'lib'))\nfrom names import S\nadd(S)",
    WRAPPED % ("*args, **k", "return fn(*args, **k)"),
    WRAPPED % ("a", "getattr(fn, '__name__', ''); return fn(a)"),
    "try:\n    from mcp.server.fastmcp import FastMCP\n    S = 'y'\n" + FALLING_BACK,
]


def project(text):
    used = {name: body for name, body in OTHERS.items() if Path(name).stem in re.findall(r"\w+", text)}
    core = CORE if "add(" in text else CORE.partition("def add")[0]
    return {"server.py": START + text, **used, "core.py": core}


@pytest.mark.parametrize("text", UNKNOWN, ids=range(len(UNKNOWN)))
def test_what_only_running_would_tell_is_unknown_and_no_error(text, tmp_path):
    routes = router_of(tmp_path, project(text))
    assert routes.explain("x://q").outcome == "unknown"
    assert {each.severity for each in check_server(routes)} <= {"note"}


@pytest.mark.parametrize("text", KNOWN, ids=range(len(KNOWN)))
def test_the_ordinary_forms_get_the_real_answer(text, real, tmp_path):
    trace = router_of(tmp_path, project(text)).explain("x://q")
    (reply,) = real("mcp2").ask({"file": str(tmp_path / "server.py"), "uris": ["x://q"]})["replies"]
    assert trace.outcome == ("served" if reply == "q" else "no_match")


def test_a_package_that_the_project_requires_is_taken_to_be_installed(tmp_path):
    files = project("try:\n    import fast\nexcept ImportError:\n    pass")
    assert router_of(tmp_path, files | {"requirements.txt": "Not-Installed>=1"}).explain("x://q").outcome == "served"


ONE = "from core import mcp, h\nmcp.resource('x://{a}')(h)\n"
RUNS = "from core import mcp\nif __name__=='__main__': mcp.run()\n"
PLUG_INS = (
    "import importlib, pkgutil, parts\nfrom core import mcp\nfor m in pkgutil.iter_modules(parts.__path__):\n"
    "    if not m.name.startswith('_'):\n        importlib.import_module(f'parts.{m.name}')"
)


@pytest.mark.parametrize(
    ("files", "outcome"),
    [
        ({"server.py": RUNS, "extra.py": ONE}, "unknown"),
        ({"server.py": RUNS, "admin.py": ONE + RUNS}, "unknown"),
        ({"server.py": "import one\n" + RUNS, "web.py": "import one\n" + RUNS, "one.py": ONE}, "served"),
        ({"app.py": ONE, "other.py": ONE.replace("x:", "y:")}, "unknown"),
        ({"server.py": PLUG_INS, "parts/__init__.py": "", "parts/_one.py": ONE}, "unknown"),
        ({"server.py": PLUG_INS, "parts/__init__.py": "", "parts/a.py": "import core", "parts/b.py": ONE}, "served"),
    ],
    ids=range(6),
)
def test_a_module_counts_only_if_every_start_imports_it(files, outcome, tmp_path):
    core = CORE.partition("def add")[0]
    assert router_of(tmp_path, {"core.py": core, **files}).explain("x://q").outcome == outcome
    for file in tmp_path.glob("[sw]*.py"):
        (server,) = read_source(file.read_bytes(), file).servers.values()
        assert Router.from_spec(server).explain("x://q").outcome == outcome


@pytest.mark.parametrize(
    "text",
    [
        (
            "def full():\n    s = MCPServer()\n    s.resource('x://{a}')(h)\n    return s\n"
            "app = full() if os.getenv('FULL') else mcp"
        ),
        "sub = MCPServer()\nsub.resource('x://{a}')(h)\nif __name__ == '__main__': mcp.run()",
    ],
)
def test_a_server_that_may_not_be_the_one_is_unknown(text, tmp_path):
    servers = read_folder(write(tmp_path, {"server.py": CORE + "add('y')\n" + text})).servers.values()
    assert {Router.from_spec(each).explain("x://q").outcome for each in servers} == {"no_match", "unknown"}


def test_what_is_registered_on_whichever_server_was_made_is_certain(tmp_path):
    making = "if os.getenv('A'):\n    app = MCPServer('a')\nelse:\n    app = MCPServer('b')\n"
    source = CORE.partition("def add")[0] + making + "app.resource('x://{a}')(h)"
    servers = read_folder(write(tmp_path, {"server.py": source})).servers.values()
    assert [Router.from_spec(each).explain("x://q").outcome for each in servers] == ["served", "served"]
