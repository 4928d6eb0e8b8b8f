"""A finding, tied to its resource, URI or line."""

from typing import NamedTuple

from engine.model.codes import CODES, Severity
from engine.model.problems import Field, Problem, Span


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
    file: str | None = None
    """Of a note that is about no resource."""

    @classmethod
    def of(
        cls, problem: Problem, *, position: int | None, line: int | None = None, uri: str | None = None
    ) -> "Diagnostic":
        return cls(problem.code, problem.message, problem.span, problem.field, position=position, line=line, uri=uri)

    @property
    def problem(self) -> Problem:
        return Problem(code=self.code, message=self.message, span=self.span, field=self.field)

    @property
    def severity(self) -> Severity:
        return "note" if self.harmless else CODES[self.code].severity


def by_severity(diagnostic: Diagnostic) -> int:
    return ("error", "warning", "note").index(diagnostic.severity)
