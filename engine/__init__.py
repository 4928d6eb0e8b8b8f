"""Predicts, and explains, what an MCP server's library does with a resource URI."""

from engine.api.router import ReadError, Router
from engine.api.template import InvalidUriTemplate, UriTemplate
from engine.api.trace import Trace
from engine.handlers.context import Context
from engine.handlers.signature import InvalidSignature
from engine.model.policy import ResourceSecurity, contains_path_traversal, is_absolute_path
from engine.model.spec import ResourceSpec, ServerSpec
from engine.security.sandbox import PathEscapeError, safe_join
from engine.template.syntax import Variable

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
