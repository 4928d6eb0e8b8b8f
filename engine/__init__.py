"""Predicts, and explains, what the MCP Python SDK does with a resource URI."""

from engine.handlers.signature import Context, InvalidSignature
from engine.routing.router import ReadError, Router
from engine.routing.spec import ResourceSpec, ServerSpec
from engine.routing.trace import Trace
from engine.security.rules import ResourceSecurity, contains_path_traversal, is_absolute_path
from engine.security.sandbox import PathEscapeError, safe_join
from engine.template.syntax import Variable
from engine.template.uri_template import InvalidUriTemplate, UriTemplate

__all__ = [
    "Context",
    "InvalidSignature",
    "InvalidUriTemplate",
    "PathEscapeError",
    "ReadError",
    "ResourceSecurity",
    "ResourceSpec",
    "Router",
    "ServerSpec",
    "Trace",
    "UriTemplate",
    "Variable",
    "contains_path_traversal",
    "is_absolute_path",
    "safe_join",
]
