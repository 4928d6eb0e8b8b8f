"""Enum classes built from their source text."""

import ast
import enum
from functools import lru_cache
from typing import Any

from engine.python_text import UnreadablePython, dotted_name, parse_python

_BASES: dict[tuple[str, ...], tuple[Any, type | None]] = {
    ("Enum",): (enum.Enum, None),
    ("IntEnum",): (enum.IntEnum, None),
    ("StrEnum",): (enum.StrEnum, None),
    ("str", "Enum"): (enum.Enum, str),
    ("int", "Enum"): (enum.Enum, int),
}
_CHANGES_LOOK_UP = {"_missing_", "__new__", "__init__", "_generate_next_value_", "__get_pydantic_core_schema__"}

Enums = dict[str, type[enum.Enum]]


def _short(node: ast.expr) -> str:
    return dotted_name(node).removeprefix("enum.")


def enum_source(node: ast.ClassDef, written_bases: list[ast.expr]) -> str | None:
    """Reduce a class to its bases and members, or give None unless it is an Enum that these fully describe."""
    bases = tuple(map(_short, written_bases))
    if bases not in _BASES or node.keywords:
        return None
    lines = [f"class {node.name}({', '.join(bases)}):"]
    for statement in node.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                if name.startswith("_") or (written := _member(value)) is None:
                    return None
                lines.append(f"    {name} = {written}")
            case ast.FunctionDef(name) if name not in _CHANGES_LOOK_UP:
                pass
            case ast.Expr(ast.Constant()) | ast.Pass():
                pass
            case _:
                return None
    return "\n".join(lines) if len(lines) > 1 else None


def _member(value: ast.expr) -> str | None:
    if isinstance(value, ast.Call):
        return "auto()" if _short(value.func) == "auto" and not value.args else None
    try:
        return repr(ast.literal_eval(value))
    except (ValueError, TypeError, RecursionError):
        return None


def enum_sources(text: str) -> dict[str, str]:
    """Split text that holds only Enum classes by class name; raise `UnreadablePython` on anything else."""
    sources = {}
    for node in parse_python(text).body:
        if not isinstance(node, ast.ClassDef) or (source := enum_source(node, node.bases)) is None:
            raise UnreadablePython("only Enum classes with literal values belong here", node.lineno)
        sources[node.name] = source
    return sources


@lru_cache(maxsize=16)
def read_enums(text: str) -> Enums:
    enums: Enums = {}
    for name, source in enum_sources(text).items():
        node = parse_python(source).body[0]
        assert isinstance(node, ast.ClassDef)
        base, mixin = _BASES[tuple(map(_short, node.bases))]
        try:
            members = [(dotted_name(a.targets[0]), _value(a.value)) for a in node.body if isinstance(a, ast.Assign)]
            enums[name] = base(name, members, type=mixin)
        except (TypeError, ValueError) as error:
            raise UnreadablePython(f"Python refuses the Enum {name}: {error}") from None
    return enums


def _value(member: ast.expr) -> object:
    return enum.auto() if isinstance(member, ast.Call) else ast.literal_eval(member)
