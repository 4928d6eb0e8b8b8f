"""The syntax tree of a template."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from engine.model.problems import Problem, Span
from engine.template.operators import OPERATORS, Operator


class Variable(NamedTuple):
    """A variable as it is written, under the name by which a handler gets it."""

    name: str
    operator: str
    explode: bool = False

    @property
    def kind(self) -> Operator:
        return OPERATORS[self.operator]

    def __str__(self) -> str:
        return f"{{{self.operator}{self.name}{'*' if self.explode else ''}}}"


class Text(NamedTuple):
    """Literal text."""

    text: str
    span: Span


@dataclass(frozen=True, slots=True, kw_only=True)
class Slot:
    """One variable at its place in the template, and what the library makes of it."""

    variable: Variable
    span: Span
    meaning: str
    """A few words for the parse tree."""
    lead: str = ""
    """The literal that its expression puts before the value."""
    stops: str = ""
    """Characters that its value cannot contain, before decoding."""
    is_list: bool = False
    keeps_slashes: bool = False
    key: str | None = None
    """The query key that gives it. Such a variable may be left out, and may stand anywhere in the query."""
    declared: str | None
    """The parameter that registration looks for; None if the library overlooks this variable."""
    unnameable: str = ""
    """Why no handler can have a parameter of its name."""


class Expression(NamedTuple):
    operator: Operator
    slots: tuple[Slot, ...]
    span: Span
    label: str


Part = Text | Expression

Effect = Literal["never-matches", "breaks-reads", "unmodelled"]
"""A template that breaks reads fails every read that gets as far as trying it."""


class Fault(NamedTuple):
    """Why a template cannot work, although its library may register it."""

    problem: Problem
    effect: Effect
    error: str = ""
    """The library's own words, where it breaks reads."""


@dataclass(frozen=True, eq=False)
class Tree:
    """A template as one library reads it. It exists for any text."""

    text: str
    parts: tuple[Part, ...] = ()
    problems: tuple[Problem, ...] = ()
    """Why the library refuses it, whatever the handler."""
    faults: tuple[Fault, ...] = ()
    surprises: tuple[Problem, ...] = ()
    """What the library accepts and reads otherwise than it was probably meant."""

    @cached_property
    def _written(self) -> list[Slot]:
        return [slot for part in self.parts if isinstance(part, Expression) for slot in part.slots]

    @cached_property
    def path_slots(self) -> list[Slot]:
        """The variables that every URI must give, in their order."""
        return [slot for slot in self._written if slot.key is None]

    @cached_property
    def query_slots(self) -> list[Slot]:
        return [slot for slot in self._written if slot.key is not None]

    @cached_property
    def slots(self) -> list[Slot]:
        return self.path_slots + self.query_slots

    @cached_property
    def literals(self) -> tuple[str, ...]:
        """All fixed text before each of `path_slots` and after the last, leads included."""
        literals = [""]
        for part in self.parts:
            if isinstance(part, Text):
                literals[-1] += part.text
                continue
            for slot in part.slots:
                if slot.key is None:
                    literals[-1] += slot.lead
                    literals.append("")
        return tuple(literals)

    @property
    def variables(self) -> list[Variable]:
        return [slot.variable for slot in self.slots]

    @property
    def names(self) -> list[str]:
        return [slot.variable.name for slot in self.slots]

    @property
    def query_names(self) -> list[str]:
        """The variables that a URI may leave out."""
        return [slot.variable.name for slot in self.query_slots]

    def slot_of(self, name: str | None) -> Slot | None:
        return next((slot for slot in self.slots if slot.variable.name == name), None)
