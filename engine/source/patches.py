"""Changing templates in a source file, and not a byte beside them."""

import io
import re
import tokenize
from collections.abc import Iterable
from typing import NamedTuple

from engine.model.spec import Place, ResourceSpec
from engine.wording import clip

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")
_LITERAL = re.compile(r"""(?s)([rRuU]?(\"{3}|'{3}|["'`]))(.*)\2""")


class CannotPatch(ValueError):
    pass


class Edit(NamedTuple):
    place: Place
    old: str
    new: str


def edit_for(before: ResourceSpec, after: ResourceSpec) -> Edit:
    """Give the edit that makes one resource of the other, or raise `CannotPatch`."""
    name = clip(before.template, 60)
    if after._replace(template=before.template) != before:
        raise CannotPatch(f"more than the template of {name} has changed")
    if before.origin is None or before.origin.literal is None:
        raise CannotPatch(f"{name} is computed, or shared with another resource")
    return Edit(before.origin.literal, before.template, after.template)


def _rewritten(literal: str, edit: Edit) -> str:
    found = _LITERAL.fullmatch(literal)
    if not found or found[3] != edit.old:
        raise CannotPatch(f"{clip(edit.old, 60)} is written with escapes, or in several pieces")
    if found[2][0] in edit.new or "\\" in edit.new or "${" in edit.new or not edit.new.isprintable():
        raise CannotPatch(f"{clip(edit.new, 60)} would need escapes")
    return found[1] + edit.new + found[2]


def patched(data: bytes, as_read: str, edits: Iterable[Edit]) -> bytes:
    """Apply edits to one file's bytes, provided that it still says what was read."""
    try:
        encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        text = data.decode(encoding)
        if re.sub(r"\r\n?", "\n", text).rstrip("\n") != as_read.rstrip("\n"):
            raise CannotPatch("it has changed since it was read")
        lines = [line.encode() for line in _LINE.findall(text)]
        for edit in sorted(edits, reverse=True):
            line, (_, number, start, last, end) = lines[edit.place.line - 1], edit.place
            literal = line[start:end].decode() if number == last else ""
            lines[number - 1] = line[:start] + _rewritten(literal, edit).encode() + line[end:]
        return b"".join(lines).decode().encode(encoding)
    except (SyntaxError, UnicodeError) as error:
        raise CannotPatch(f"its encoding does not allow that: {error}") from None
