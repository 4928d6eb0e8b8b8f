"""A function in a server's source as self-contained signature text."""

import ast
import builtins
import copy
from collections.abc import Container

from engine import limits
from engine.handlers.handler import Parameter, signature_text
from engine.handlers.known import look_up, types_and_values
from engine.handlers.signature import UNDEFINED, arguments_of, source_text
from engine.python_text import dotted_name, subscripts, unquoted
from engine.source.resolver import TooComplex, resolve
from engine.source.scope import Function, Scope

_TESTED_BY_IDENTITY = ("int", "float", "bool")
"""Most releases of FastMCP treat these, and a Context, otherwise where the annotation is a string."""


class _Shortener(ast.NodeTransformer):
    """Writes `typing.Literal` and the like by their usual short names."""

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return ast.Name(known.name) if (known := look_up(node)) else node


def _written(node: ast.expr | None) -> str:
    # The copy keeps the transformer off nodes that other bindings share.
    return source_text(node and _Shortener().visit(copy.deepcopy(node)))


def _annotation(node: ast.expr, scope: Scope, depth: int = 0) -> ast.expr:
    """Resolve an annotation, looking inside those of its strings that stand for types."""
    if depth > limits.NESTING:
        raise TooComplex
    if inner := unquoted(node):
        return ast.Constant(_written(_annotation(inner, scope, depth + 1)))
    if isinstance(node, ast.BinOp):
        return ast.BinOp(_annotation(node.left, scope, depth + 1), node.op, _annotation(node.right, scope, depth + 1))
    if not isinstance(node, ast.Subscript) or not (items := subscripts(node)):
        return resolve(node, scope)
    generic = resolve(node.value, scope)
    types, values = types_and_values(generic, items)
    items = [*(_annotation(each, scope, depth + 1) for each in types), *(resolve(each, scope) for each in values)]
    return ast.Subscript(generic, items[0] if len(items) == 1 else ast.Tuple(items))


def defined_names(module: ast.Module) -> set[str] | None:
    """List every name that the file binds anywhere, or give None if a star import may bind others."""
    names = {*dir(builtins), "__file__"}
    for node in ast.walk(module):
        if isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(name := getattr(node, "arg" if isinstance(node, ast.arg) else "name", None), str):
            names.add(name)
    return None if "*" in names else names


def signature_of(function: Function, defined: Container[str] | None) -> str:
    """Write the signature. A name that will not exist when the SDK reads an annotation is marked as undefined."""
    module = function.scope.module
    postponed = dotted_name(resolve(ast.Name("annotations"), module)) == "__future__.annotations"

    def annotation(node: ast.expr | None) -> str:
        if node is None:
            return ""
        inner = unquoted(node)
        late = postponed or inner is not None  # Then only the module's names are in sight.
        missing = {
            name: ast.Attribute(ast.Name(UNDEFINED), name)
            for name in function.scope.names
            if defined is not None and (name not in defined or (late and _is_local(name, function)))
        }
        resolved = _written(_annotation(inner or node, Scope(function.scope, dict(missing))))
        if inner and postponed:  # The SDK undoes one level of quotes, and postponed annotations use that level up.
            return repr(repr(resolved))
        is_lone_context = resolved == "Context" and len(function.node.args.args) == 1
        return repr(resolved) if late and (resolved in _TESTED_BY_IDENTITY or is_lone_context) else resolved

    parameters = [
        Parameter(
            argument.arg,
            kind,
            annotation_text=annotation(argument.annotation),
            default_text=_written(default and resolve(default, function.scope)),
        )
        for argument, kind, default in list(arguments_of(function.node.args))[function.is_bound :]
    ]
    text = signature_text(function.node.name, parameters, is_async=isinstance(function.node, ast.AsyncFunctionDef))
    returns = annotation(function.node.returns) if parameters else ""
    return f"{text} -> {returns}" if f"{UNDEFINED}." in returns else text


def _is_local(name: str, function: Function) -> bool:
    around = function.scope.parent
    found = around is not None and around.find(name) is not None
    return found and name not in function.scope.module.names and not hasattr(builtins, name)
