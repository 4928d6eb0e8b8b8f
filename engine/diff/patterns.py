"""Texts that a `Field(pattern=…)` takes. They are guesses: pydantic decides."""

import ast
import re
import string
import warnings
from collections.abc import Iterator
from contextlib import suppress
from re import _parser  # type: ignore[attr-defined]
from typing import Any

_WRITTEN = re.compile(r"""pattern=(r?'(?:[^'\\]|\\.)*'|r?"(?:[^"\\]|\\.)*")""")
_READABLE = string.ascii_lowercase + string.digits[1:] + string.ascii_uppercase + "0-_.:/ "
_CATEGORIES = {"DIGIT": str.isdigit, "WORD": lambda char: char.isalnum() or char == "_", "SPACE": str.isspace}
_UNBOUNDED, _LONGEST = 3, 1_000


def _is_in(items: list[tuple[Any, Any]], char: str) -> bool:
    found = False
    for kind, detail in items:
        if kind.name == "LITERAL":
            found |= ord(char) == detail
        elif kind.name == "RANGE":
            found |= detail[0] <= ord(char) <= detail[1]
        elif kind.name == "CATEGORY":
            found |= _CATEGORIES[detail.name.rpartition("_")[2]](char) != ("NOT" in detail.name)
    return not found if items[0][0].name == "NEGATE" else found


def _part(kind: str, detail: Any, *, most: bool) -> str:
    if kind == "LITERAL":
        return chr(detail)
    if kind == "IN":
        return next((char for char in (_READABLE[::-1] if most else _READABLE) if _is_in(detail, char)), "")
    if kind.endswith("_REPEAT"):
        least, greatest, inner = detail
        count = (greatest if greatest <= _LONGEST else least + _UNBOUNDED) if most else least
        return (_text(inner, most=most) * min(count, _LONGEST))[:_LONGEST]
    if kind == "SUBPATTERN":
        return _text(detail[-1], most=most)
    if kind == "BRANCH":
        return _text(detail[1][-1 if most else 0], most=most)
    return "a" if kind in ("ANY", "NOT_LITERAL") else ""


def _text(parts: Any, *, most: bool) -> str:
    return "".join(_part(kind.name, detail, most=most) for kind, detail in parts)


def texts_for(constraints: str) -> Iterator[str]:
    """For each pattern in a parameter's text, give one with its first choices and fewest repeats, and the opposite."""
    for written in _WRITTEN.findall(constraints):
        with suppress(re.error, SyntaxError, ValueError, OverflowError, RecursionError):
            with warnings.catch_warnings(action="ignore"):
                parts = _parser.parse(ast.literal_eval(written))
            yield from (_text(parts, most=False), _text(parts, most=True))
