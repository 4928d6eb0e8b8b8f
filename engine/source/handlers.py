"""A function in a server's source as self-contained signature text, and the root that it joins onto."""

import ast
import copy
from collections.abc import Iterator
from pathlib import PurePath

from engine import limits
from engine.export.handlers import join_arguments
from engine.handlers.handler import Parameter, signature_text
from engine.handlers.known import look_up
from engine.handlers.signature import arguments_of, source_text
from engine.python_text import dotted_name, parse_python, subscripts, unquoted
from engine.routing.resource import Resource
from engine.source.scope import Function, Resolver, TooComplex, text_of


class _Shortener(ast.NodeTransformer):
    """Writes `typing.Literal` and the like by their usual short names."""

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return ast.Name(known.name) if (known := look_up(node)) else node


def _written(node: ast.expr | None) -> str:
    # The copy keeps the transformer off nodes that other bindings share.
    return source_text(node and _Shortener().visit(copy.deepcopy(node)))


def _annotation(node: ast.expr, resolver: Resolver, depth: int = 0) -> ast.expr:
    """Resolve an annotation, looking inside those of its strings that stand for types."""
    if depth > limits.NESTING:
        raise TooComplex
    if inner := unquoted(node):
        return ast.Constant(_written(_annotation(inner, resolver, depth + 1)))
    if isinstance(node, ast.BinOp):
        return ast.BinOp(
            _annotation(node.left, resolver, depth + 1), node.op, _annotation(node.right, resolver, depth + 1)
        )
    if not isinstance(node, ast.Subscript) or not (items := subscripts(node)):
        return resolver.expression(node)
    generic = resolver.expression(node.value)
    types = {"Literal": 0, "Annotated": 1}.get(known.name if (known := look_up(generic)) else "", len(items))
    items = [_annotation(each, resolver, depth + 1) for each in items[:types]] + [
        *map(resolver.expression, items[types:])
    ]
    return ast.Subscript(generic, items[0] if len(items) == 1 else ast.Tuple(items))


def signature_of(function: Function) -> str:
    resolver = Resolver(function.scope)
    postponed = dotted_name(resolver.expression(ast.Name("annotations"))) == "__future__.annotations"

    def annotation(node: ast.expr | None) -> str:
        if node is None:
            return ""
        # The SDK undoes one level of quotes, and postponed annotations use that level up.
        inner = unquoted(node)
        resolved = _written(_annotation(node if postponed else inner or node, resolver))
        return repr(resolved) if inner and postponed else resolved

    parameters = [
        Parameter(
            argument.arg,
            kind,
            annotation_text=annotation(argument.annotation),
            default_text=_written(default and resolver.expression(default)),
        )
        for argument, kind, default in list(arguments_of(function.node.args))[function.is_bound :]
    ]
    return signature_text(function.node.name, parameters, is_async=isinstance(function.node, ast.AsyncFunctionDef))


def _safe_joins(within: ast.AST, function: Function) -> Iterator[ast.Call]:
    for node in ast.walk(within):
        if isinstance(node, ast.Call) and (name := dotted_name(node.func)):
            imported = function.scope.find(name)
            if (dotted_name(imported) if isinstance(imported, ast.expr) else name).rpartition(".")[2] == "safe_join":
                yield node


def joins_safely(function: Function) -> bool:
    return any(_safe_joins(function.node, function))


def root_of(function: Function, resource: Resource) -> str | None:
    """Find the root, if the handler starts by passing just its path variables to `safe_join`."""
    body = [s for s in function.node.body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
    if resource.refusals or resource.handler is None or not isinstance(body[0], ast.Assign | ast.Return):
        return None
    expected = [ast.dump(parse_python(f"f({each})")) for each in join_arguments(resource.tree, resource.handler)]
    for call in _safe_joins(body[0], function):
        if call.args and [ast.dump(parse_python(f"f({ast.unparse(each)})")) for each in call.args[1:]] == expected:
            path = _path(Resolver(function.scope).expression(call.args[0]))
            return None if path is None else str(path)
    return None


def _path(node: ast.expr) -> PurePath | None:
    match node:
        case ast.Call(ast.Attribute(inner, "resolve" | "absolute"), [], []):
            return _path(inner)
        case ast.Call(function, [inner], []) if dotted_name(function) == "pathlib.Path":
            return _path(inner)
        case ast.Attribute(inner, "parent") if path := _path(inner):
            return path.parent
        case ast.BinOp(left, ast.Div(), right) if (head := _path(left)) and (tail := _path(right)):
            return head / tail
    return None if (text := text_of(node)) is None else PurePath(text)
