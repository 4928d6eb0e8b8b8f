"""Calls that keep a server from starting."""

import pytest

from engine import Router
from engine.libraries import get_library
from engine.source import read_folder
from tests.oracles.environments import TESTED
from tests.support.projects import write

PYTHON = [name for name in TESTED if get_library(name).language == "python"]
HANDLER = "def f(a: str): return a\n"
CALLS = [
    "mcp.resource('x://{a}', enabled=True)(f)",
    "mcp.resource('x://{a}', tags={'t'})(f)",
    "mcp.resource('x://{a}', mimetype='text/plain')(f)",
    "mcp.resource(f)",
    "@mcp.resource('x://{a}')\n@mcp.resource('y://{a}')\ndef g(a: str): return a",
    "mcp.mount(Server('inner'), prefix='p')",
    "mcp.mount(Server('inner'), namespace='p')",
    "asyncio.run(mcp.import_server(Server('inner'), 'p'))",
    "mcp = Server('s', port=80)\nmcp.resource('x://{a}')(f)",
    "mcp = Server('s', log_level='ERROR')\nmcp.resource('x://{a}')(f)",
    "given = {}\nif len(asyncio.__file__) < 0: given['port'] = 80\nmcp = Server('s', **given)\nmcp.resource('x://{a}')(f)",
    "if len(asyncio.__file__) < 0: mcp.resource('x://{a}', mimetype='')(f)",
    "def unused(): mcp.resource('x://{a}', mimetype='')(f)",
]


def read(folder, name, call, *, pinned=True):
    library = get_library(name)
    head = f"import asyncio\nfrom {library.api.module} import {library.api.server} as Server\nmcp = Server('s')\n"
    pin = f"{library.package}=={library.release}" if pinned else ""
    return read_folder(write(folder, {"server.py": head + HANDLER + call, "requirements.txt": pin}))


@pytest.mark.parametrize("name", PYTHON)
def test_a_call_is_an_error_just_where_the_real_library_refuses_it(name, real, tmp_path):
    for number, call in enumerate(CALLS):
        reading = read(folder := tmp_path / str(number), name, call)
        crashes = "crash" in real(name).ask({"file": str(folder / "server.py"), "uris": []})
        assert any(note.severity == "error" for note in reading.notes) == crashes, call
        if crashes:
            assert {Router.from_spec(each).explain("x://1").outcome for each in reading.servers.values()} == {"unknown"}


def test_with_no_pin_the_release_is_the_newest_that_takes_the_calls(tmp_path):
    assert read(tmp_path, "fastmcp4", CALLS[0], pinned=False).servers["mcp"].library == "fastmcp2"


def test_a_refusal_that_is_caught_is_no_error(tmp_path):
    reading = read(tmp_path, "fastmcp4", f"try:\n    {CALLS[5]}\nexcept TypeError:\n    {CALLS[6]}")
    assert {note.severity for note in reading.notes} == {"note"}


@pytest.mark.parametrize("name", ["mcp1", "fastmcp2", "fastmcp3"])
def test_a_description_stops_the_older_libraries(name, real, tmp_path):
    reading = read(tmp_path, name, "mcp = Server('s', description='')\nmcp.resource('x://{a}')(f)")
    assert "crash" in real(name).ask({"file": str(tmp_path / "server.py"), "uris": []})
    assert [note.code for note in reading.notes] == ["bad-call"]
