"""The spellings that FastMCP gives a URI: those of its literals, and the one that it writes from matched values."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal
from urllib.parse import quote

from engine.template.encoding import TRIPLET, encode_value
from engine.template.pattern import Value
from engine.template.pieces import Either, Fixed, Piece
from engine.template.syntax import Expression, Slot, Text, Tree

Respelling = Literal["from values", "keeping the query"]
"""The first leaves literals as written and drops unknown keys. The second encodes literals and copies the query."""


def _any_case(escapes: str) -> tuple[str, ...]:
    return tuple(char + char.swapcase() if char.isalpha() else char for char in escapes)


def literal_pieces(literal: str) -> Iterator[Piece]:
    for index, run in enumerate(TRIPLET.split(literal)):
        if index % 2:
            yield Either((_any_case(run),))
            continue
        for char in run:
            encoded = encode_value(char, reserved=True)
            yield Fixed(char) if encoded == char else Either(((char,), _any_case(encoded)))


def _encoded(slot: Slot, values: Mapping[str, Value]) -> str:
    return quote(str(values[slot.variable.name]), safe="/" if slot.variable.explode else "")


def respelled(how: Respelling, tree: Tree, values: Mapping[str, Value], uri: str, *, written_query: bool) -> str:
    if how == "from values":
        return "".join(part.text if isinstance(part, Text) else _filled(part, tree, values) for part in tree.parts)
    path = encode_value(tree.literals[0], reserved=True)
    for slot, literal in zip(tree.path_slots, tree.literals[1:], strict=True):
        path += _encoded(slot, values) + encode_value(literal, reserved=True)
    if not written_query:
        query = uri.partition("?")[2]
        return f"{path}?{query}" if query else path
    keys = "|".join(re.escape(slot.key or "") for slot in tree.query_slots)
    pairs = uri.partition("#")[0].split("&")
    kept = len(pairs)
    while keys and kept > 1 and re.match(f"(?:{keys})=", pairs[kept - 1]):
        kept -= 1
    return "&".join([path, *pairs[kept:]])


def _filled(expression: Expression, tree: Tree, values: Mapping[str, Value]) -> str:
    if expression.operator.symbol != "?":
        return _encoded(expression.slots[0], values)
    keys = [key.strip() for key in tree.text[expression.span[0] + 2 : expression.span[1] - 1].split(",")]
    pairs = [f"{quote(key)}={quote(str(values[name]))}" for key in keys if (name := key.replace("-", "_")) in values]
    return f"?{'&'.join(pairs)}" if pairs else ""
