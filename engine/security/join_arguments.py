"""What a handler with a root passes to `safe_join`: as values for a prediction, and as code for an export."""

import re
from collections.abc import Iterable, Mapping

from engine.handlers.handler import Handler
from engine.handlers.parameter import EMPTY
from engine.python_text import literal
from engine.template.syntax import Slot, Tree

_PLAIN_TEXT = re.compile(r"[\w.,;=:@+~ -]*", re.ASCII)

PathPart = list[str | Slot]
"""Variables that share a path segment, with the literals between them."""


def path_parts(tree: Tree) -> list[PathPart]:
    """Group a template's path variables into the arguments of `safe_join`: `{dir}/{name}{.ext}` gives two."""
    parts: list[PathPart] = []
    for before, slot in zip(tree.literals, tree.path_slots, strict=False):
        if parts and "/" not in before and segment_list([slot]) is None:
            parts[-1] += [f"{before}." if slot.is_list else before, slot]
        else:
            parts.append([slot])
    return parts


def segment_list(part: PathPart) -> Slot | None:
    """Give the slot if the part is a lone `{/name*}`, whose items are joined one by one."""
    slot = part[0]
    return slot if len(part) == 1 and isinstance(slot, Slot) and slot.is_list and slot.keeps_slashes else None


def _item_separator(slot: Slot) -> str:
    if not slot.is_list:
        return ","  # As TypeScript writes a value that has become a list.
    return "." if slot.variable.operator == "." else "/"


def path_arguments(tree: Tree, arguments: Mapping[str, object]) -> list[str]:
    """Give what a handler with these arguments passes to `safe_join`."""

    def items(slot: Slot) -> list[str]:
        value = arguments[slot.variable.name]
        is_several = isinstance(value, Iterable) if slot.is_list else isinstance(value, list) and slot.variable.explode
        return [str(item) for item in value] if is_several and isinstance(value, Iterable) else [str(value)]

    joined: list[str] = []
    for part in path_parts(tree):
        if slot := segment_list(part):
            joined += items(slot)
        else:
            joined.append("".join(p if isinstance(p, str) else _item_separator(p).join(items(p)) for p in part))
    return joined


def join_arguments(tree: Tree, handler: Handler) -> list[str]:
    """Write what a handler with a root passes to `safe_join`, as `path_arguments` predicts it."""

    def is_text(slot: Slot) -> bool:
        parameter = handler.by_name.get(slot.variable.name)
        return parameter is not None and parameter.annotation in (EMPTY, list[str] if slot.is_list else str)

    def value(slot: Slot) -> str:
        return handler.received(slot.variable.name)

    def text(code: str) -> str:
        return f'f"{{{code}!s}}"' if "str" in handler.by_name else f"str({code})"

    def items(slot: Slot) -> str:
        return value(slot) if is_text(slot) else f"[{text('item')} for item in {value(slot)}]"

    def piece(each: str | Slot) -> str:
        if isinstance(each, str):
            return literal(each)
        if each.is_list:
            return f'"{_item_separator(each)}".join({items(each)})'
        return value(each) if is_text(each) else text(value(each))

    arguments = []
    for part in path_parts(tree):
        simple = all(_PLAIN_TEXT.fullmatch(p) if isinstance(p, str) else is_text(p) and not p.is_list for p in part)
        if slot := segment_list(part):
            arguments.append(f"*{items(slot)}")
        elif simple and len(part) > 1:
            arguments.append('f"' + "".join(p if isinstance(p, str) else f"{{{value(p)}}}" for p in part) + '"')
        else:
            arguments.append(" + ".join(map(piece, part)))
    return arguments
