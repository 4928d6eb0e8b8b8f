"""Annotations and defaults rewritten in today's spelling, with their imports."""

import ast

from engine.export.module import Module
from engine.handlers.enums import enum_sources
from engine.handlers.known import known_name, look_up, types_and_values
from engine.handlers.signature import source_text
from engine.python_text import dotted_name, literal, parse_python, subscripts, unquoted


class SignatureWriter:
    """Only for expressions that the signature reader has found to be known."""

    def __init__(self, module: Module, enums: str) -> None:
        self._module = module
        self._enums = enum_sources(enums)
        self._used: dict[str, str] = {}

    def enum_blocks(self) -> list[str]:
        return list(self._used.values())

    def annotation(self, text: str) -> str:
        return self._type(_expression(text))

    def default(self, text: str) -> str:
        return self._value(_expression(text))

    def _type(self, node: ast.expr) -> str:
        members = dict.fromkeys(self._members(node))
        return " | ".join(sorted(members, key=lambda member: member == "None"))

    def _members(self, node: ast.expr) -> list[str]:
        if inner := unquoted(node):
            return self._members(inner)
        if isinstance(node, ast.BinOp):
            return self._members(node.left) + self._members(node.right)
        if not isinstance(node, ast.Subscript):
            return [self._value(node)]
        form, arguments = known_name(node.value), subscripts(node)
        if form in ("Union", "Optional"):
            members = [member for argument in arguments for member in self._members(argument)]
            return [*members, "None"] if form == "Optional" else members
        types, values = types_and_values(node.value, arguments)
        written = [*map(self._type, types), *map(self._value, values)]
        return [f"{self._value(node.value)}[{', '.join(written) or '()'}]"]

    def _value(self, node: ast.expr) -> str:
        match node:
            case ast.Call(function, arguments, keywords):
                named = [f"{keyword.arg}={self._value(keyword.value)}" for keyword in keywords]
                return f"{self._value(function)}({', '.join([*map(self._value, arguments), *named])})"
            case ast.List(items):
                return f"[{', '.join(map(self._value, items))}]"
            case ast.Subscript():
                return self._type(node)
            case ast.Constant(str() as text):
                return literal(text)
        if (owner := dotted_name(node).partition(".")[0]) in self._enums:
            self._use_enum(owner)
        elif known := look_up(node):
            return self._module.use(known.module, known.name)
        return source_text(node)

    def _use_enum(self, name: str) -> None:
        self._used[name] = source = self._enums[name]
        for node in ast.walk(parse_python(source)):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id not in ("str", "int"):
                self._module.use("enum", node.id)


def _expression(text: str) -> ast.expr:
    statement = parse_python(text).body[0]
    assert isinstance(statement, ast.Expr)
    return statement.value
