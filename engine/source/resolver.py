"""Replacing the names in an expression by what they stand for, and folding constant text."""

import ast
from contextlib import suppress
from string import Formatter

from engine import limits
from engine.python_text import dotted_name
from engine.source.scope import Binding, EnumClass, Function, Module, Scope, dotted, opaque, text_of

_MOST_NODES = 5_000


class TooComplex(Exception):
    """Replacing names made an expression too large."""


def bind(node: ast.expr, scope: Scope) -> Binding:
    """Find what an expression stands for; one that is too large is unknown."""
    try:
        return _binding(node, scope, 0)
    except TooComplex:
        return opaque("expression")


def resolve(node: ast.expr, scope: Scope, depth: int = 0) -> ast.expr:
    return _as_expression(_binding(node, scope, depth), node)


def _as_expression(binding: Binding, written: ast.expr) -> ast.expr:
    if isinstance(binding, EnumClass):
        return ast.Name(binding.name)
    return binding if isinstance(binding, ast.expr) else opaque(dotted_name(written).rpartition(".")[2] or "object")


def _binding(node: ast.expr, scope: Scope, depth: int) -> Binding:
    if depth > limits.NESTING:
        raise TooComplex
    if isinstance(node, ast.Name):
        return scope.find(node.id) or node
    if not isinstance(node, ast.Attribute):
        return _folded(_rebuilt(node, scope, depth))
    owner = _binding(node.value, scope, depth + 1)
    if isinstance(owner, Module):
        return dotted(f"{owner.name}.{node.attr}")
    if isinstance(owner, Scope) and (member := owner.member(node.attr)):
        return member._replace(owner=owner) if isinstance(member, Function) and owner.parent else member
    return ast.Attribute((isinstance(owner, Scope) and owner.server) or _as_expression(owner, node.value), node.attr)


def _rebuilt(node: ast.expr, scope: Scope, depth: int) -> ast.expr:
    if isinstance(node, ast.Constant | ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp):
        return node

    def rebuild(child: object) -> object:
        if isinstance(child, list):
            return [rebuild(each) for each in child]
        if isinstance(child, ast.keyword):
            return ast.keyword(child.arg, resolve(child.value, scope, depth + 1))
        return resolve(child, scope, depth + 1) if isinstance(child, ast.expr) else child

    rebuilt = type(node)(**{name: rebuild(child) for name, child in ast.iter_fields(node)})  # type: ignore[arg-type]
    level: list[ast.AST] = [rebuilt]
    size = 0
    for _ in range(limits.NESTING):
        level = [child for parent in level for child in ast.iter_child_nodes(parent)]
        if not level:
            return ast.copy_location(rebuilt, node)
        if (size := size + len(level)) > _MOST_NODES:
            break
    raise TooComplex


def _interpolated(node: ast.expr | None) -> str | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, int) and node.value.bit_length() < 64:
        return str(node.value)
    return text_of(node)


def _pieces(node: ast.expr) -> list[str | None]:
    """Split an expression that builds text into its pieces, with None for each that is not known."""
    match node:
        case ast.BinOp(left, ast.Add(), right):
            return _pieces(left) + _pieces(right)
        case ast.JoinedStr(values):
            return [piece for value in values for piece in _pieces(value)]
        case ast.FormattedValue(value, -1, None):
            return [_interpolated(value)] if isinstance(value, ast.Constant) else _pieces(value)
        case ast.Call(ast.Attribute(ast.Constant(str() as layout), "format"), arguments, keywords):
            named = {keyword.arg: keyword.value for keyword in keywords}
            unnamed = iter(arguments)
            pieces: list[str | None] = []
            with suppress(ValueError):
                for literal, name, spec, conversion in Formatter().parse(layout):
                    pieces.append(literal)
                    if name is not None:
                        given = named.get(name) if name else next(unnamed, None)
                        pieces.append(None if spec or conversion else _interpolated(given))
                return pieces
    return [text_of(node)]


def known_start(node: ast.expr) -> str:
    """Give the text that an expression's value certainly starts with."""
    pieces = _pieces(node)
    return "".join(piece or "" for piece in pieces[: pieces.index(None) if None in pieces else None])


def _folded(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.BinOp | ast.JoinedStr | ast.Call) and None not in _pieces(node):
        # One character past the limit is enough for a template to be refused.
        return ast.Constant(known_start(node)[: limits.TEMPLATE_LENGTH + 1])
    return node
