"""One parameter of a handler."""

import inspect
from typing import Any, NamedTuple

from engine.model.problems import Span

EMPTY: Any = inspect.Parameter.empty
Kind = inspect._ParameterKind


class Parameter(NamedTuple):
    name: str
    kind: Kind = Kind.POSITIONAL_OR_KEYWORD
    annotation: Any = EMPTY
    default: Any = EMPTY
    annotation_text: str = ""
    default_text: str = ""
    context: bool = False
    unknown: str = ""
    """The part of its annotation or constraints that is not known."""
    span: Span | None = None

    def __str__(self) -> str:
        stars = {Kind.VAR_POSITIONAL: "*", Kind.VAR_KEYWORD: "**"}.get(self.kind, "")
        text = stars + self.name + (f": {self.annotation_text}" if self.annotation_text else "")
        return text + (f"{' = ' if self.annotation_text else '='}{self.default_text}" if self.default_text else "")
