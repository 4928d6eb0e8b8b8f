"""Which parameters a library fills in itself: a Context, by its type, and FastMCP's dependencies, by their default."""

import ast
import inspect
import re
import sys
import typing
from typing import Any

from engine.handlers.annotations import inner_annotation, type_form
from engine.handlers.handler import Handler, Opaque
from engine.handlers.known import CONTEXT, look_up
from engine.handlers.parameter import Parameter
from engine.python_text import subscripts
from engine.template.syntax import Tree

_CONTEXT_PACKAGES = ("mcp.", "fastmcp.")
_DEPENDENCY = re.compile(r"(?:\w+\.)*(?:Depends|Shared|Progress|TokenClaim|(?:Optional)?Current[A-Z]\w*)\(")
_NO_CONTEXT_FROM = {*sys.stdlib_module_names, "mcp", "pydantic"}


class Context:
    """Marks the parameter that receives `Router.read`'s `context`. The libraries' own Contexts are recognised too."""


def names_context(node: ast.expr) -> bool:
    """Tell from an annotation's text."""
    if inner := inner_annotation(node):
        return names_context(inner)
    if isinstance(node, ast.BinOp):
        return names_context(node.left) or names_context(node.right)
    if not isinstance(node, ast.Subscript):
        return look_up(node) is CONTEXT
    match type_form(node):
        case "Optional" | "Union":
            return any(map(names_context, subscripts(node)))
        case "Annotated":
            return any(map(names_context, subscripts(node)[:1]))
        case form:
            return form == "Context"


def is_context(annotation: Any) -> bool:
    """Tell from a real function's annotation."""
    return any(
        base is Context or (base.__name__ == "Context" and base.__module__.startswith(_CONTEXT_PACKAGES))
        for candidate in (annotation, *typing.get_args(annotation))
        if inspect.isclass(candidate)
        for base in getattr(candidate, "__mro__", ())
    )


def is_dependency(parameter: Parameter) -> bool:
    """Tell whether its default asks FastMCP for a value."""
    default = parameter.default
    if isinstance(default, Opaque):
        return bool(_DEPENDENCY.match(default.source))
    return any(base.__name__ == "Dependency" for base in type(default).__mro__)


def possible_context(tree: Tree, handler: Handler) -> Parameter | None:
    """Find a parameter outside the template whose unknown annotation may well be a Context."""
    if handler.context:
        return None
    extra = (p for p in handler.unknowns if p.name not in tree.names and not is_dependency(p))
    return next((p for p in extra if p.unknown.rpartition(".")[0].partition(".")[0] not in _NO_CONTEXT_FROM), None)
