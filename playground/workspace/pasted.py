"""The one rule by which pasted text is told apart, wherever it is pasted."""

import ast
import re
import textwrap
from contextlib import suppress
from typing import Literal, NamedTuple

from engine import InvalidSignature, UriTemplate, limits
from engine.handlers.signature import read_signature
from engine.python_text import UnreadablePython, parse_python

Kind = Literal["line", "workspace", "handler", "source", "template", "uris"]
"""A `line` goes in at the cursor. A `template` is followed by URIs."""

_WORKSPACE = re.compile(r"(?m)^(?:\[\[ *(?:resources|uris) *\]\]|format *= *\d)")
_PYTHON = re.compile(
    r"(?m)^[ \t]*(?:@[\w.]+|(?:import|class|def|async def) \w|from [\w.]+ import |[\w.]+(?:: .+)? = \S)"
)


class Pasted(NamedTuple):
    kind: Kind
    text: str

    @property
    def lines(self) -> list[str]:
        """The lines that are not blank, trimmed."""
        return [line.strip() for line in self.text.split("\n") if line.strip()]

    @property
    def as_one_line(self) -> str:
        return self.text if self.kind == "line" else " ".join(self.lines)


def _is_signature(text: str) -> bool:
    try:
        read_signature(text)
    except InvalidSignature:
        return False
    return True


def _lone_signature(text: str) -> str | None:
    """Give the signature of a function that comes with its body, and with nothing else."""
    with suppress(UnreadablePython):
        match parse_python(text).body:
            case [ast.FunctionDef() | ast.AsyncFunctionDef() as function] if ".resource" not in text:
                keyword = "async " if isinstance(function, ast.AsyncFunctionDef) else ""
                return f"{keyword}{function.name}({ast.unparse(function.args)})"
    return None


def classify(text: str) -> Pasted:
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    first, *others = [line for line in text.split("\n") if line.strip()] or [text.replace("\n", "")]
    if not others:
        return Pasted("line", first)
    text = textwrap.dedent(text)
    if _WORKSPACE.search(text):
        return Pasted("workspace", text)
    if _is_signature(text):
        return Pasted("handler", text)
    if _PYTHON.search(text):
        if len(text) <= limits.SIGNATURE_LENGTH and (signature := _lone_signature(text)):
            return Pasted("handler", signature)
        return Pasted("source", text)
    return Pasted("template" if UriTemplate.is_template(first) else "uris", text)
