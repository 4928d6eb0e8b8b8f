"""The one rule by which pasted text is told apart, wherever it is pasted."""

import re
import textwrap
from typing import Literal, NamedTuple

from engine import UriTemplate
from engine.handlers import signature_in
from playground.workspace.sharing import is_shared

Kind = Literal["line", "share", "workspace", "handler", "source", "script", "template", "uris"]
"""A `line` goes in at the cursor. A `template` is followed by URIs. A `script` is TypeScript or JavaScript."""

_WORKSPACE = re.compile(r"(?m)^(?:\[\[ *(?:resources|uris) *\]\]|format *= *\d)")
_SCRIPT = re.compile(r"""(?m)^[ \t]*import .* from ["']|\.registerResource\(|new (?:McpServer|ResourceTemplate)\(""")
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
    def is_whole(self) -> bool:
        """It is work to open, and no part of the present work."""
        return self.kind in ("share", "workspace", "source", "script")

    @property
    def as_one_line(self) -> str:
        return self.text if self.kind == "line" else " ".join(self.lines)


def classify(text: str) -> Pasted:
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    if is_shared(text):
        return Pasted("share", text)
    first, *others = [line for line in text.split("\n") if line.strip()] or [text.replace("\n", "")]
    if not others:
        return Pasted("line", first)
    text = textwrap.dedent(text)
    if _WORKSPACE.search(text):
        return Pasted("workspace", text)
    if _SCRIPT.search(text):
        return Pasted("script", text)
    if signature := signature_in(text):
        return Pasted("handler", signature)
    if _PYTHON.search(text):
        return Pasted("source", text)
    return Pasted("template" if UriTemplate.is_template(first) else "uris", text)
