import subprocess
from pathlib import Path

import pytest
from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver import exceptions

from engine import ReadError, Router
from engine.libraries import get_library
from tests.support.sdk import replies

PROGRAM = """
import asyncio
from engine import Router
from {module} import Context, {server} as Server

mcp = Server("mine")
for scheme in "ab":
    @mcp.resource(scheme + "://d/{{n}}")
    def number(n: int) -> str: return str(n + 1)
@mcp.resource("c://d/{{text}}")
def text(text: str, ctx: Context) -> str: return text
@mcp.resource("a://d/fixed")
def fixed() -> str: return "fixed"

routes = Router.from_server(mcp)
uris = ["b://d/1", "b://d/x", "a://d/fixed", "c://d/..%2Fx", "z://1"]
print(routes.library.name, asyncio.run(routes.read("a://d/1")), *(each.outcome for each in routes.explain_all(uris)))
class Own(Server):
    async def read_resource(self, uri): ...
print(Router.from_server(Own()).explain("a://d/1").outcome)
"""


@pytest.mark.parametrize("name", ["mcp2", "mcp1", "fastmcp2", "fastmcp3", "fastmcp4", "fastmcp==2.11.3"])
def test_a_live_server_of_each_library(name, real):
    library = get_library(name)
    program = PROGRAM.format(module=library.api.module, server=library.api.server)
    command = [real(name).folder / "bin" / "python", "-c", program]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    climbing = "rejected" if library.has_rules else "served"
    assert printed.split() == [name, "2", "served", "invalid", "served", climbing, "no_match", "unknown"]


@pytest.mark.parametrize(
    "error",
    [exceptions.ResourceNotFoundError("gone"), exceptions.ResourceError("locked"), MCPError(-1, "mine"), KeyError("k")],
)
async def test_a_handlers_error_reaches_the_client_as_on_the_sdk(error):
    server = MCPServer()

    @server.resource("x://{a}")
    def read(a: str):
        raise error

    with pytest.raises(ReadError) as raised:
        await Router.from_server(server).read("x://1")
    assert [(raised.value.code, raised.value.message)] == await replies(server, ["x://1"])


def test_what_is_no_server_is_refused():
    with pytest.raises(TypeError, match="dict is no MCPServer"):
        Router.from_server({})
