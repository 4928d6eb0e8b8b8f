"""Projects on disk, written by hand or at random."""

import re
from itertools import count
from textwrap import indent

from engine import Router
from engine.libraries import get_library
from engine.source import read_folder

TEMPLATES = ["u://d/{a}", "u://d/{a}/x", "u://d/k/{a}", "u://{a}/x", "v://d/{a}", "u://d/k", "v://d/s"]
URIS = ["u://d/1", "u://d/k", "u://d/k/x", "u://d/k/2", "u://d/x", "u://d/1/x", "v://d/s", "v://d/a%20b", "w://d/1"]
URIS += ["u://d/..%2Fx", "u://m/d/1", "u://m/d/k", "u://m/d/k/x", "v://m/d/3", "v://m/d/s", "u://m/d/a%20b", "u://m/x"]

# In each, S is the server, T the template, H the handler's definition and N a name of its own.
FORMS = [
    *["@S.resource(T)\nH"] * 4,
    "N_URI = T\n@S.resource(uri=N_URI)\nH",
    "N_URIS = {'n': T}\n@S.resource(N_URIS['n'])\nH",
    "@S.resource('%s' % T)\nH",
    "H\nS.resource(T)(N)",
    "H\nfor uri in [each for each in (T, 'skip') if each != 'skip']:\n    S.resource(uri)(N)",
    "if os.environ.get('A'):\n    @S.resource(T)\n    H",
    "if os.environ.get('B'):\n    N_URI = T\nelse:\n    N_URI = 'w' + T[1:]\n@S.resource(N_URI)\nH",
    "if not os.environ.get('A'):\n    pass\nelif os.environ.get('B'):\n    @S.resource(T)\n    H",
    "def add_N(server, on):\n    if not on:\n        return\n    @server.resource(T)\n    H\nadd_N(S, True)",
    "def add_N(server, on):\n    if not on:\n        return\n    @server.resource(T)\n    H\nadd_N(S, False)",
    "def add_N(server, on):\n    if not on:\n        return\n    @server.resource(T)\n    H\nadd_N(S, os.getenv('B'))",
    "def add_N():\n    @S.resource(T)\n    H",
    "@S.resource(T)\n@logged\nH",
    "@own(S, T)\nH",
    "@noted(T)\nH\nflush(S)",
    (
        "class C_N:\n    uri = 'skip'\n    def __init__(self, uri):\n        self.uri = uri\n"
        "    def on(self, server):\n        @server.resource(self.uri)\n        H\nC_N(T).on(S)"
    ),
    "try:\n    import not_installed\n    @S.resource(T)\n    H\nexcept ImportError:\n    pass",
    "N_URIS = []\nif os.getenv('A'):\n    N_URIS.append(T)\nH\nfor uri in N_URIS:\n    S.resource(uri)(N)",
    "@S.resource(os.getenv('NOTHING', T))\nH",
    "H\nfor uri in [T]:\n    if os.getenv('A'):\n        continue\n    S.resource(uri)(N)",
]
HELPERS = """\
import functools
WAITING = []
def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)
    return wrapper
def own(server, uri):
    def decorate(function):
        return server.resource(uri)(function)
    return decorate
def noted(uri):
    def decorate(function):
        WAITING.append((uri, function))
        return function
    return decorate
def flush(server):
    for uri, function in WAITING:
        server.resource(uri)(function)
    WAITING.clear()
"""
HEAD = "import asyncio, json, os\nfrom shop.helpers import flush, logged, noted, own\n"


def write(folder, files):
    (folder / ".git").mkdir(exist_ok=True, parents=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def router_of(folder, files, library=None):
    (server,) = read_folder(write(folder, files), library).servers.values()
    return Router.from_spec(server)


def _registrations(rng, server, names, forms):
    for _ in range(rng.randint(1, 2)):
        name, template = f"read_{next(names)}", rng.choice(TEMPLATES)
        parameter, result = (f"a: {rng.choice(['str', 'int'])}", "a") if "{" in template else ("", "None")
        handler = f"def N({parameter}) -> str: return json.dumps(['N', {result}])"
        form = re.sub(r"\bH\b", handler, rng.choice(forms))
        form = re.sub(r"(?<![A-Z])N(?![A-Za-z])", name, form)
        yield re.sub(r"\bS\b", server, re.sub(r"\bT\b", repr(template), form)) + "\n"


def random_project(rng, name, *, only_certain=False):
    """Write a server of several modules, which may depend on the environment's A and B. `server.py` has it as `mcp`."""
    library, names = get_library(name), count()
    forms = [each for each in FORMS if not re.search(r"os\.|try:|add_N\(\)", each)] if only_certain else FORMS
    making = f"from {library.api.module} import {library.api.server} as Server\n"
    files = {"shop/__init__.py": "", "shop/helpers.py": HELPERS, "shop/app.py": f"{making}mcp = Server('shop')\n"}
    steps = ["".join(_registrations(rng, "mcp", names, forms))]
    for module in (f"part{number}" for number in range(rng.randint(1, 3))):
        kind = rng.choice(["shared", "shared", "function", *(["mounted"] if library.package == "fastmcp" else [])])
        body = "".join(_registrations(rng, "mcp", names, forms))
        if kind == "shared":
            files[f"shop/{module}.py"] = HEAD + rng.choice(["from .app", "from shop.app"]) + " import mcp\n" + body
            step = rng.choice([f"from shop import {module}", f"import shop.{module}"])
        elif kind == "function":
            files[f"shop/{module}.py"] = f"{HEAD}def register(mcp):\n{indent(body, '    ')}"
            step = f"from shop import {module}\n{module}.register(mcp)"
        else:
            files[f"shop/{module}.py"] = f"{HEAD}{making}mcp = Server('inner')\n{body}"
            ways = [f"mcp.mount({module}.mcp, 'm')", f"mcp.mount({module}.mcp)"]
            ways += [f"asyncio.run(mcp.import_server({module}.mcp, 'm'))"] if name != "fastmcp4" else []
            step = f"from shop import {module}\n{rng.choice(ways)}"
        is_conditional = rng.random() < 0.2 and not only_certain
        steps.append(f"if os.getenv('B'):\n{indent(step, '    ')}\n" if is_conditional else f"{step}\n")
    rng.shuffle(steps)
    return files | {"server.py": f"{HEAD}from shop.app import mcp\n" + "".join(steps)}
