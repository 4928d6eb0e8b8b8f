"""What the names in a file stand for, as far as that can be told from its text.

A name is bound to an expression in which every other known name is already replaced: constants are folded, and an
import becomes its full dotted name.
"""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from engine import limits
from engine.handlers.known import look_up
from engine.python_text import dotted_name

_MOST_NODES = 5_000


@dataclass(eq=False)
class Scope:
    """A module, a function call, or a class together with its instances."""

    parent: "Scope | None" = None
    names: "dict[str, Binding]" = field(default_factory=dict)

    def find(self, name: str) -> "Binding | None":
        return self.names[name] if name in self.names else self.parent and self.parent.find(name)


class Function(NamedTuple):
    node: ast.FunctionDef | ast.AsyncFunctionDef
    scope: Scope
    owner: Scope | None = None
    """The class, if this is a method that was looked up on it or an instance."""

    @property
    def is_bound(self) -> bool:
        return self.owner is not None and "staticmethod" not in map(dotted_name, self.node.decorator_list)


class EnumClass(NamedTuple):
    name: str
    source: str


Binding = ast.expr | Scope | Function | EnumClass


def opaque(name: str) -> ast.expr:
    """Stand for an unknown value, under a name that cannot be mistaken for a known type."""
    node = ast.Name(name)
    return ast.Attribute(ast.Name("local"), name) if look_up(node) else node


def dotted(name: str) -> ast.expr:
    first, *others = name.split(".")
    node: ast.expr = ast.Name(first)
    for other in others:
        node = ast.Attribute(node, other)
    return node


def text_of(node: Binding | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def called(node: Binding | None) -> str:
    """Give the last name of what an expression calls."""
    if not isinstance(node, ast.Call):
        return ""
    function = node.func.value if isinstance(node.func, ast.Subscript) else node.func
    return function.attr if isinstance(function, ast.Attribute) else dotted_name(function)


def argument(call: ast.Call, name: str, position: int | None = None) -> ast.expr | None:
    given = call.args[position : position + 1] if position is not None else []
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), given[0] if given else None)


class TooComplex(Exception):
    """Replacing names made an expression too large."""


class Resolver:
    """Replaces the names in expressions of one scope."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def binding(self, node: ast.expr, depth: int = 0) -> Binding:
        if depth > limits.NESTING:
            raise TooComplex
        if isinstance(node, ast.Name):
            return self._scope.find(node.id) or node
        if not isinstance(node, ast.Attribute):
            return _folded(self._rebuilt(node, depth))
        owner = self.binding(node.value, depth + 1)
        if isinstance(owner, Scope):
            member = owner.names.get(node.attr) or ast.Attribute(opaque(dotted_name(node.value) or "object"), node.attr)
            return member._replace(owner=owner) if isinstance(member, Function) and owner.parent else member
        return ast.Attribute(self._as_expression(owner, node.value), node.attr)

    def expression(self, node: ast.expr, depth: int = 0) -> ast.expr:
        return self._as_expression(self.binding(node, depth), node)

    def _as_expression(self, binding: Binding, written: ast.expr) -> ast.expr:
        if isinstance(binding, EnumClass):
            return ast.Name(binding.name)
        return binding if isinstance(binding, ast.expr) else opaque(dotted_name(written).rpartition(".")[2] or "object")

    def _rebuilt(self, node: ast.expr, depth: int) -> ast.expr:
        if isinstance(node, ast.Constant | ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp):
            return node

        def rebuild(child: object) -> object:
            if isinstance(child, list):
                return [rebuild(each) for each in child]
            if isinstance(child, ast.keyword):
                return ast.keyword(child.arg, self.expression(child.value, depth + 1))
            return self.expression(child, depth + 1) if isinstance(child, ast.expr) else child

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


def _constant(pieces: list[str | None]) -> ast.expr | None:
    texts = [piece for piece in pieces if piece is not None]
    if len(texts) < len(pieces):
        return None
    # One character past the limit is enough for the template to be refused.
    return ast.Constant("".join(texts)[: limits.TEMPLATE_LENGTH + 1])


def _formatted(node: ast.expr) -> str | None:
    match node:
        case ast.FormattedValue(ast.Constant(str() as text), -1, None):
            return text
        case ast.FormattedValue(ast.Constant(int() as number), -1, None) if number.bit_length() < 64:
            return str(number)
    return text_of(node)


def _folded(node: ast.expr) -> ast.expr:
    match node:
        case ast.BinOp(left, ast.Add(), right):
            return _constant([text_of(left), text_of(right)]) or node
        case ast.JoinedStr(values):
            return _constant([_formatted(value) for value in values]) or node
    return node
