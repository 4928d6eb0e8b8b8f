"""A pytest file that holds the server and asserts each URI's outcome through the library's client."""

import math
from collections.abc import Sequence
from typing import Any

from engine.export.decorated import server_blocks
from engine.export.exportable import ExportError
from engine.export.handlers import HandlerWriter
from engine.export.module import Module, bracketed
from engine.handlers.values import jsonable
from engine.libraries.library import Api
from engine.python_text import literal
from engine.routing.router import Router
from engine.routing.trace import Trace

_DOCSTRING = '''"""Reads each URI through the library's client.

To test your own server, import it as `mcp` in place of the one below.
"""'''
_READ = """\
async def read(uri: str) -> str | {MCPError}:
    async with {connect} as client:
        try:
            return (await {reader}.read_resource(uri)).contents[0].text
        except {MCPError} as error:
            return error"""
_SERVED = """\
def test_served(uri: str, arguments: dict[str, object]) -> None:
    reply = {asyncio}.run(read(uri))
    assert isinstance(reply, str), reply
    assert arguments.items() <= {json}.loads(reply).items()"""
_REFUSED = """\
def test_refused(uri: str, code: int) -> None:
    reply = {asyncio}.run(read(uri))
    assert isinstance(reply, {MCPError}), reply
    assert reply.error.code == code"""


def _comparable(trace: Trace) -> dict[str, Any]:
    """Leave out what JSON does not carry exactly: a set's order, infinity and NaN."""
    exact = {}
    for name, value in (trace.arguments or {}).items():
        items = value if isinstance(value, list | tuple) else [value]
        if not any(isinstance(v, set | frozenset) or (isinstance(v, float) and not math.isfinite(v)) for v in items):
            exact[name] = jsonable(value)
    return exact


def _parametrized(module: Module, names: str, rows: list[str], function: str) -> str:
    table = bracketed("[", rows, "]", "    ", split=True).lstrip()
    return f"@{module.use('pytest')}.mark.parametrize(\n    {names},\n    {table},\n)\n{function}"


def _client(module: Module, api: Api) -> dict[str, str]:
    if api.test_client == "in-memory session":
        connect = module.use("mcp.shared.memory", "create_connected_server_and_client_session")
        return {"connect": f"{connect}(mcp._mcp_server)", "reader": "client"}
    if api.test_client == "session":
        return {"connect": f"{module.use(api.module, 'Client')}(mcp)", "reader": "client.session"}
    return {"connect": f"{module.use('mcp', 'Client')}(mcp)", "reader": "client"}


def pytest_file(router: Router, uris: Sequence[str]) -> str:
    # Where the server takes only URLs, its client sends nothing else.
    traces = [trace for trace in map(router.explain, dict.fromkeys(uris)) if not trace.unknown and not trace.no_url]
    writer = HandlerWriter(router, ["mcp", "read", "test_served", "test_refused"])
    if not traces:
        raise ExportError("There is no URI to test; add one first.")
    module = writer.module
    api = router.library.api
    names = {"asyncio": module.use("asyncio"), "MCPError": module.use("mcp", api.error_class), **_client(module, api)}
    blocks = [*server_blocks(router, writer), _READ.format(**names)]
    if served := [f"({literal(t.uri)}, {literal(_comparable(t))})" for t in traces if not t.error]:
        function = _SERVED.format(json=module.use("json"), **names)
        blocks.append(_parametrized(module, '("uri", "arguments")', served, function))
    if refused := [f"({literal(t.uri)}, {t.error.code})\n# {t.rule or t.outcome}" for t in traces if t.error]:
        blocks.append(_parametrized(module, '("uri", "code")', refused, _REFUSED.format(**names)))
    return module.text(_DOCSTRING, blocks)
