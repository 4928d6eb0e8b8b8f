"""Runs in a library's own environment, and answers as that library does on the wire. Usage: python_server.py FAMILY.

Each line in is a case: `resources` and `uris`, or the `file` of a server and `uris`. Each line out has the indices of
the resources that were `refused`, and `replies`: for each URI the text that was read, or the error's code and message.
A file whose calls the library does not take gives only a `crash`.
"""

import json
import logging
import os
import runpy
import sys
import types
import warnings
from importlib.metadata import version
from unittest.mock import patch

import anyio
from mcp import types as wire
from mcp.shared.message import SessionMessage
from pydantic import TypeAdapter

warnings.showwarning = lambda *_: None
FAMILY = sys.argv[1]
IS_V1 = version("mcp").startswith("1.")
if FAMILY == "fastmcp":
    from fastmcp import Context
    from fastmcp import FastMCP as Server
elif IS_V1:
    from mcp.server.fastmcp import Context
    from mcp.server.fastmcp import FastMCP as Server
else:
    from mcp.server.mcpserver import Context
    from mcp.server.mcpserver import MCPServer as Server

PRELUDE = """
from datetime import *
from decimal import Decimal
from enum import *
from pathlib import Path
from typing import *
from uuid import UUID
from pydantic import Field, PositiveInt, StrictInt, conint
try:
    from fastmcp.dependencies import Depends
except ImportError:
    pass
def database():
    return Context
"""
MESSAGE = TypeAdapter(wire.JSONRPCMessage)


def policy(fields):
    if FAMILY == "fastmcp":
        from fastmcp.resources import ResourceSecurity
    else:
        from mcp.server.mcpserver import ResourceSecurity
    return ResourceSecurity(**{**fields, "exempt_params": set(fields.get("exempt_params", ()))})


def record(index, arguments):
    arguments = {**arguments, **arguments.get("kwargs", {})} if isinstance(arguments.get("kwargs"), dict) else arguments
    given = {
        name: repr(sorted(value) if isinstance(value, set) else value)
        for name, value in arguments.items()
        if not (isinstance(value, Context) or value is Context or (name == "kwargs" and isinstance(value, dict)))
    }
    return json.dumps([index, given])


def built(case):
    options = {"resource_security": policy(case["security"])} if case.get("security") else {}
    server, refused = Server("oracle", **options, **case.get("options", {})), []
    names = vars(sys.modules.setdefault("handlers", types.ModuleType("handlers")))
    names.update(Context=Context, record=record)
    exec(PRELUDE + case.get("enums", ""), names)  # noqa: S102
    for index, resource in enumerate(case["resources"]):
        signature = resource["handler"].removeprefix("async ")
        keyword = "def" if signature == resource["handler"] else "async def"
        own = {"security": policy(resource["security"])} if resource.get("security") is not None else {}
        try:
            exec(f"{keyword} {signature}:\n    return record({index}, locals())", names)  # noqa: S102
            server.resource(resource["template"], **own)(names[signature.partition("(")[0]])
        except Exception:  # noqa: BLE001
            refused.append(index)
    return server, refused


async def replies(server, uris):
    """Speak raw JSON-RPC, since every client would parse the URI first."""
    low = getattr(server, "_mcp_server", None) or server._lowlevel_server
    to_server, server_in = anyio.create_memory_object_stream(8)
    server_out, from_server = anyio.create_memory_object_stream(8)

    async def send(**message):
        await to_server.send(SessionMessage(MESSAGE.validate_python({"jsonrpc": "2.0", **message})))

    async def ask(method, params):
        await send(id=1, method=method, params=params)
        while True:
            reply = MESSAGE.dump_python((await from_server.receive()).message, by_alias=True)
            if "id" in reply:
                return reply

    out = []
    async with anyio.create_task_group() as group:
        group.start_soon(low.run, server_in, server_out, low.create_initialization_options())
        client = {"name": "oracle", "version": "1"}
        await ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        await send(method="notifications/initialized")
        for uri in uris:
            reply = {"error": {"code": None, "message": "no reply"}}
            with anyio.move_on_after(20):
                reply = await ask("resources/read", {"uri": uri})
            error = reply.get("error")
            out.append([error["code"], error["message"]] if error else reply["result"]["contents"][0]["text"])
        group.cancel_scope.cancel()
    return out


def from_file(case):
    """Run a server's file with its `env`, and forget the modules beside it afterwards."""
    folder = os.path.dirname(case["file"])
    with patch.dict(os.environ, case.get("env", {})), patch.object(sys, "path", [folder, *sys.path]):
        server = runpy.run_path(case["file"], {"mcp": Server("mine")})["mcp"]
    for name, module in list(sys.modules.items()):
        if (getattr(module, "__file__", None) or "").startswith(folder):
            del sys.modules[name]
    return server


async def main():
    for line in sys.stdin:
        case = json.loads(line)
        if "file" in case:
            try:
                server, refused = await anyio.to_thread.run_sync(from_file, case), []
            except (TypeError, AttributeError) as error:
                print(json.dumps({"crash": repr(error)}), flush=True)
                continue
        else:
            server, refused = built(case)
        print(json.dumps({"refused": refused, "replies": await replies(server, case["uris"])}), flush=True)


logging.disable()
warnings.simplefilter("ignore")
anyio.run(main)
