"""What the names in a file stand for, as far as that can be told from its text.

A name is bound to an expression in which every other known name is already replaced: constants are folded, and an
import becomes its full dotted name.
"""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.handlers.known import look_up
from engine.python_text import dotted_name


@dataclass(eq=False)
class Scope:
    """A module, a function call, a class or an instance."""

    parent: "Scope | None" = None
    names: "dict[str, Binding]" = field(default_factory=dict)
    bases: "list[Binding]" = field(default_factory=list)
    """Of an instance, its class."""
    server: ast.Call | None = None
    """Of an instance of a server's subclass, the call that initialises the server."""

    def find(self, name: str) -> "Binding | None":
        return self.names[name] if name in self.names else self.parent and self.parent.find(name)

    def lineage(self) -> "list[Binding]":
        """List itself and all that it inherits from, the nearest first."""
        found: list[Binding] = [self]
        for each in found:
            found += [base for base in each.bases if base not in found] if isinstance(each, Scope) else ()
        return found

    def member(self, name: str) -> "Binding | None":
        return next(
            (each.names[name] for each in self.lineage() if isinstance(each, Scope) and name in each.names), None
        )

    @property
    def module(self) -> "Scope":
        return self.parent.module if self.parent else self


class Function(NamedTuple):
    node: ast.FunctionDef | ast.AsyncFunctionDef
    scope: Scope
    """The names of its annotations and defaults when it was defined; the parent is where it was defined."""
    owner: Scope | None = None
    """The class or instance that it was looked up on."""

    @property
    def is_bound(self) -> bool:
        return self.owner is not None and "staticmethod" not in map(dotted_name, self.node.decorator_list)


class EnumClass(NamedTuple):
    name: str
    source: str


class Module(NamedTuple):
    """A module that is not a sibling."""

    name: str


Binding = ast.expr | Scope | Function | EnumClass | Module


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


def makes_server(node: Binding | None) -> bool:
    return called(node) in ("MCPServer", "FastMCP")


def argument(call: ast.Call, name: str, position: int | None = None) -> ast.expr | None:
    given = call.args[position : position + 1] if position is not None else []
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), given[0] if given else None)
