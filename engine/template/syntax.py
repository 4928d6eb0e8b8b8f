"""The syntax tree of a template."""

from typing import NamedTuple

from engine.model.problems import Problem, Span
from engine.template.operators import OPERATORS, Operator


class Variable(NamedTuple):
    """A variable as the SDK describes it."""

    name: str
    operator: str
    explode: bool = False

    @property
    def kind(self) -> Operator:
        return OPERATORS[self.operator]

    @property
    def multi_segment(self) -> bool:
        return self.explode or self.kind.reserved

    def __str__(self) -> str:
        return f"{{{self.operator}{self.name}{'*' if self.explode else ''}}}"


class Text(NamedTuple):
    """Literal text."""

    text: str
    span: Span


class Slot(NamedTuple):
    """One variable at its place in the template, with the literal that its expression puts before the value."""

    variable: Variable
    span: Span
    lead: str


class Expression(NamedTuple):
    operator: Operator
    slots: tuple[Slot, ...]
    span: Span


Part = Text | Expression


class Tree(NamedTuple):
    """A parsed template. It exists for any text; the SDK accepts the template if there are no problems."""

    text: str
    parts: tuple[Part, ...]
    slots: tuple[Slot, ...]
    path_slots: tuple[Slot, ...]
    """The variables before the query tail."""
    literals: tuple[str, ...]
    """All fixed text before each of `path_slots` and after the last, leads included."""
    problems: tuple[Problem, ...]

    @property
    def variables(self) -> list[Variable]:
        return [slot.variable for slot in self.slots]

    @property
    def names(self) -> list[str]:
        return [slot.variable.name for slot in self.slots]

    @property
    def query_names(self) -> list[str]:
        """The variables of the query tail, which a URI may leave out."""
        return self.names[len(self.path_slots) :]
