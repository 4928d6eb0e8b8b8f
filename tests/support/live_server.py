"""A real SDK server with paged lists, completions and faults on request. Usage: live_server.py [PORT]."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from mcp import MCPError, types
from mcp.server import MCPServer, Server
from mcp.server.mcpserver.resources import TextResource
from mcp.server.stdio import stdio_server

TOKEN = "Bearer open-sesame"
STATIC = ["shop://a", "shop://b", "shop://c"]
TEMPLATES = ["orders://{id}", "fault://{kind}", "books://{+path}"]
OLD = TextResource(uri="old://a", name="a", text="over SSE")
JUNK = os.dup(1)


def page(items, params):
    """The cursor of the second page is empty, as it may be."""
    return (items[2:], None) if params and params.cursor == "" else (items[:2], "")


async def list_resources(ctx, params):
    uris, cursor = page(STATIC, params)
    return types.ListResourcesResult(resources=[types.Resource(uri=u, name=u) for u in uris], next_cursor=cursor)


async def list_templates(ctx, params):
    texts, cursor = page(TEMPLATES, params)
    templates = [types.ResourceTemplate(uri_template=text, name=text) for text in texts]
    return types.ListResourceTemplatesResult(resource_templates=templates, next_cursor=cursor)


async def complete(ctx, params):
    values = [value for value in ("1001", "1002", "2001") if value.startswith(params.argument.value)]
    return types.CompleteResult(completion=types.Completion(values=values))


async def read(ctx, params):
    uri = params.uri
    with open("reads.log", "a") as log:  # noqa: ASYNC230
        print(uri, file=log)
    if uri == "fault://die":
        print("out of cheese", file=sys.stderr, flush=True)
        os._exit(1)
    if uri == "fault://hang":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])  # noqa: ASYNC220
        time.sleep(60)  # noqa: ASYNC251
    if uri == "fault://junk":
        os.write(JUNK, b"\x1b[2J not json\n")
        await asyncio.sleep(60)
    if uri == "orders://gone":
        raise MCPError(-32002, f"Resource not found: {uri}")
    if uri == "orders://long":
        contents = types.TextResourceContents(uri=uri, text="line of tenant acme\n" * 300, mime_type="text/markdown")
        return types.ReadResourceResult(contents=[contents])
    if uri == "orders://abc":
        print("ValueError: abc is no number", file=sys.stderr, flush=True)
        raise MCPError(types.INTERNAL_ERROR, f"Error creating resource from template {uri}")
    text = f"you sent {TOKEN}" if uri == "fault://echo" else f"[/b]\x1b contents of {uri}"
    return types.ReadResourceResult(contents=[types.TextResourceContents(uri=uri, text=text)])


server = Server(
    "live shop",
    on_list_resources=list_resources,
    on_list_resource_templates=list_templates,
    on_read_resource=read,
    on_completion=complete,
)


async def over_stdio():
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def over_http(port):
    import uvicorn
    from starlette.responses import HTMLResponse

    inner, older = server.streamable_http_app(), MCPServer("older", resources=[OLD]).sse_app()

    async def app(scope, receive, send):
        if scope.get("path") in ("/sse", "/messages/"):
            await older(scope, receive, send)
        elif scope["type"] == "http" and os.path.exists("status"):
            await HTMLResponse("<h1>Oh dear</h1>", int(Path("status").read_text()))(scope, receive, send)
        elif scope.get("path") == "/junk":
            await HTMLResponse("<h1>Not MCP</h1>")(scope, receive, send)
        elif scope["type"] == "http" and dict(scope["headers"]).get(b"authorization") != TOKEN.encode():
            await HTMLResponse("no", 401)(scope, receive, send)
        else:
            await inner(scope, receive, send)

    uvicorn.run(app, host="127.0.0.1", port=port, log_level="critical")


if __name__ == "__main__":
    over_http(int(sys.argv[1])) if sys.argv[1:] else asyncio.run(over_stdio())
