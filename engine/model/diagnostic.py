"""A finding, tied to its resource, URI or line."""

from typing import NamedTuple

from engine.model.codes import CODES, Severity
from engine.model.problems import Field, Span


class Diagnostic(NamedTuple):
    code: str
    message: str
    span: Span | None = None
    field: Field = "template"
    position: int | None = None
    """Of the resource that it is about."""
    line: int | None = None
    uri: str | None = None
    """The URI that it is about, or the witness of an overlap."""
    rival: int | None = None
    """The position of the resource that takes the witness."""
    harmless: bool = False

    @property
    def severity(self) -> Severity:
        return "note" if self.harmless else CODES[self.code].severity


def by_severity(diagnostic: Diagnostic) -> int:
    return ("error", "warning", "note").index(diagnostic.severity)
