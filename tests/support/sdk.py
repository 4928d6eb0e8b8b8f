"""The real SDK as an oracle."""

import dataclasses
import sys
import types
import warnings

from mcp import Client, MCPError
from mcp.server.mcpserver import Context, MCPServer, ResourceSecurity
from mcp.server.mcpserver.exceptions import ResourceError, ResourceNotFoundError
from mcp.server.mcpserver.resources.templates import ResourceSecurityError
from mcp.shared.path_security import PathEscapeError, safe_join
from pydantic import ValidationError

from engine.handlers.derive import derive
from engine.libraries.grammars.rfc import parse
from engine.security.join_arguments import path_arguments

PRELUDE = """
from datetime import *
from decimal import Decimal
from enum import *
from pathlib import Path
from typing import *
from uuid import UUID
from pydantic import Field, PositiveInt, StrictInt, conint
from mcp.server.mcpserver import Context
"""


def sdk_policy(policy):
    return policy and ResourceSecurity(**dataclasses.asdict(policy))


def define(signature, namespace, body="pass"):
    """Make a real function from a signature that a test wrote."""
    asynchronous = signature.startswith("async ")
    signature = signature.removeprefix("async ")
    exec(f"{'async ' * asynchronous}def {signature}:\n    {body}", namespace)  # noqa: S102
    return namespace[signature.partition("(")[0]]


def namespace(enums=""):
    names = vars(sys.modules.setdefault("handlers_under_test", types.ModuleType("handlers_under_test")))
    exec(PRELUDE + enums, names)  # noqa: S102
    return names


class Oracle:
    """An `MCPServer` built from a spec, whose handlers record their calls."""

    def __init__(self, spec):
        self.spec = spec
        self.server = MCPServer("oracle", resource_security=sdk_policy(spec.security), log_level=None)
        self.refused = {}
        self.call = None
        names = namespace(spec.enums) | {"record": self._record}
        for index, resource in enumerate(spec.resources):
            try:
                with warnings.catch_warnings(action="ignore"):
                    register = self.server.resource(resource.template, security=sdk_policy(resource.security))
                    signature = resource.handler or derive(parse(resource.template))
                    register(define(signature, names, f"return record({index}, locals())"))
            except Exception as error:  # noqa: BLE001
                self.refused[index] = error

    def _record(self, index, arguments):
        self.call = index, {name: value for name, value in arguments.items() if not isinstance(value, Context)}
        resource = self.spec.resources[index]
        if resource.root is not None:
            safe_join(self.spec.folder.resolve(resource.root), *path_arguments(parse(resource.template), arguments))
        return "ok"

    async def verdict(self, uri):
        """Give the outcome, and the index and arguments or the parameter at fault."""
        try:
            await self.server.read_resource(uri)
        except ResourceError as error:
            cause = error.__cause__
            if isinstance(cause, ResourceSecurityError):
                return "rejected", cause.param
            if isinstance(error, ResourceNotFoundError):
                return "no_match", None
            if isinstance(cause, PathEscapeError):
                return "escaped", None
            assert isinstance(cause, ValidationError | TypeError), cause
            return "invalid", None
        return "served", (self.call[0], comparable(self.call[1]))


def comparable(arguments):
    return {name: repr(sorted(value) if isinstance(value, set) else value) for name, value in arguments.items()}


def verdict(trace):
    """Give a trace in the shape of `Oracle.verdict`."""
    if trace.outcome == "served":
        return "served", (trace.index, comparable(trace.arguments))
    return trace.outcome, trace.parameter if trace.outcome == "rejected" else None


async def replies(server, uris):
    """Read through the SDK's client, giving each text or (code, message)."""
    out = []
    async with Client(server) as client:
        for uri in uris:
            try:
                out.append((await client.read_resource(uri)).contents[0].text)
            except MCPError as error:
                out.append((error.error.code, error.error.message))
    return out
