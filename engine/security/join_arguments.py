"""What a handler with a root passes to `safe_join`: as values for a prediction, and as code for an export."""

import re
from collections.abc import Iterable, Mapping

from engine.handlers.handler import EMPTY, Handler
from engine.python_text import literal
from engine.template.syntax import Tree, Variable

_PLAIN_TEXT = re.compile(r"[\w.,;=:@+~ -]*", re.ASCII)

PathPart = list[str | Variable]
"""Variables that share a path segment, with the literals between them."""


def path_parts(tree: Tree) -> list[PathPart]:
    """Group a template's path variables into the arguments of `safe_join`: `{dir}/{name}{.ext}` gives two."""
    parts: list[PathPart] = []
    for before, slot in zip(tree.literals, tree.path_slots, strict=False):
        if parts and "/" not in before and not is_segment_list([slot.variable]):
            parts[-1] += [before + ("." if slot.variable.explode else ""), slot.variable]
        else:
            parts.append([slot.variable])
    return parts


def is_segment_list(part: PathPart) -> bool:
    """Tell whether the part is a lone `{/name*}`, whose items are joined one by one."""
    return len(part) == 1 and isinstance(part[0], Variable) and part[0].explode and part[0].operator == "/"


def item_separator(variable: Variable) -> str:
    return "." if variable.operator == "." else "/"


def path_arguments(tree: Tree, arguments: Mapping[str, object]) -> list[str]:
    """Give what a handler with these arguments passes to `safe_join`."""

    def items(variable: Variable) -> list[str]:
        value = arguments[variable.name]
        return [str(item) for item in value] if variable.explode and isinstance(value, Iterable) else [str(value)]

    joined: list[str] = []
    for part in path_parts(tree):
        if is_segment_list(part) and isinstance(part[0], Variable):
            joined += items(part[0])
        else:
            joined.append("".join(p if isinstance(p, str) else item_separator(p).join(items(p)) for p in part))
    return joined


def join_arguments(tree: Tree, handler: Handler) -> list[str]:
    """Write what a handler with a root passes to `safe_join`, as `path_arguments` predicts it."""

    def is_text(variable: Variable) -> bool:
        return handler.by_name[variable.name].annotation in (EMPTY, list[str] if variable.explode else str)

    def value(variable: Variable) -> str:
        return handler.by_name[variable.name].received

    def text(name: str) -> str:
        return f'f"{{{name}!s}}"' if "str" in handler.by_name else f"str({name})"

    def items(variable: Variable) -> str:
        return value(variable) if is_text(variable) else f"[{text('item')} for item in {value(variable)}]"

    def piece(each: str | Variable) -> str:
        if isinstance(each, str):
            return literal(each)
        if each.explode:
            return f'"{item_separator(each)}".join({items(each)})'
        return value(each) if is_text(each) else text(value(each))

    arguments = []
    for part in path_parts(tree):
        simple = all(_PLAIN_TEXT.fullmatch(p) if isinstance(p, str) else is_text(p) and not p.explode for p in part)
        if is_segment_list(part) and isinstance(part[0], Variable):
            arguments.append(f"*{items(part[0])}")
        elif simple and len(part) > 1:
            arguments.append('f"' + "".join(p if isinstance(p, str) else f"{{{value(p)}}}" for p in part) + '"')
        else:
            arguments.append(" + ".join(map(piece, part)))
    return arguments
