"""Annotations and defaults, built from their syntax and the table of known names."""

import ast
import warnings
from typing import Any, Union

from engine import limits
from engine.handlers.enums import Enums
from engine.handlers.known import known_name, look_up
from engine.python_text import deeper_than, dotted_name, subscripts, unparse, unquoted


class Unknown(Exception):
    """The text uses something that cannot be known without running it."""

    def __init__(self, node: ast.expr) -> None:
        super().__init__(unparse(node))


def type_form(node: ast.expr) -> str:
    return known_name(node.value) if isinstance(node, ast.Subscript) else ""


def inner_annotation(node: ast.expr) -> ast.expr | None:
    inner = unquoted(node)
    return None if inner is None or deeper_than(inner, limits.NESTING) else inner


def build_annotation(node: ast.expr, enums: Enums) -> Any:
    """Build a parameter's type, which may be quoted as a whole."""
    return build_type(inner_annotation(node) or node, enums)


def _build_quoted(node: ast.expr, enums: Enums) -> Any:
    """The SDK looks up a name that is quoted within a type in its own module, not in the handler's."""
    for name in (each for each in ast.walk(node) if isinstance(each, ast.Name)):
        known = look_up(name)
        if name.id in enums or (known and known.role == "value-type"):
            raise TypeError(f"the library cannot resolve {name.id} in quotes within another type; remove the quotes")
        if not known or known.module != "builtins":
            raise Unknown(node)
    return build_type(node, enums)


def build_type(node: ast.expr, enums: Enums) -> Any:
    """Build the type. Besides `Unknown`, this raises whatever Python would for a malformed one."""
    match node:
        case ast.Constant(None):
            return None
        case ast.Constant(str()) if inner := inner_annotation(node):
            return _build_quoted(inner, enums)
        case ast.BinOp(left, ast.BitOr(), right):
            if any(map(unquoted, (left, right))):
                raise Unknown(node)
            return Union[build_type(left, enums), build_type(right, enums)]  # noqa: UP007  `None | None` is an error.
        case ast.Subscript(generic):
            arguments = _type_arguments(type_form(node), subscripts(node), enums)
            return build_type(generic, enums)[arguments[0] if len(arguments) == 1 else tuple(arguments)]
        case ast.Call(function) if (known := look_up(function)) and known.name.startswith("con"):
            return build_value(node, enums)
    if (name := dotted_name(node)) in enums:
        return enums[name]
    if (known := look_up(node)) and known.role in ("type", "value-type"):
        return known.load()
    raise Unknown(node)


def _type_arguments(form: str, nodes: list[ast.expr], enums: Enums) -> list[Any]:
    if form == "Literal":
        return [build_type(n, enums) if type_form(n) == "Literal" else build_value(n, enums) for n in nodes]
    if form == "Annotated":
        return [*(build_type(n, enums) for n in nodes[:1]), *(build_value(n, enums) for n in nodes[1:])]
    return [... if isinstance(n, ast.Constant) and n.value is ... else build_type(n, enums) for n in nodes]


def build_value(node: ast.expr, enums: Enums) -> Any:
    """Build a literal, an Enum member, or a known constructor's result from such arguments."""
    match node:
        case ast.Call(function, arguments, keywords) if (known := look_up(function)) and known.role in (
            "helper",
            "value-type",
        ):
            named = {k.arg or "**": _keyword(k, enums) for k in keywords}
            with warnings.catch_warnings(action="ignore"):
                return known.load()(*(build_value(argument, enums) for argument in arguments), **named)
        case ast.Attribute(ast.Name(owner), member) if owner in enums and member in enums[owner].__members__:
            return enums[owner][member]
        case ast.List(items):
            return [build_value(item, enums) for item in items]
    try:
        return ast.literal_eval(node)
    except ValueError:
        raise Unknown(node) from None


def _keyword(keyword: ast.keyword, enums: Enums) -> Any:
    if keyword.arg is None:
        raise Unknown(keyword.value)
    return (build_type if keyword.arg == "default_factory" else build_value)(keyword.value, enums)
