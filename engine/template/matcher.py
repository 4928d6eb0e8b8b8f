"""Matching by the nearest cut, as SDK v2 does: a template compiles to steps, which also explain each verdict.

The fixed text at both ends comes off first. Each step then cuts one value off an end of what is left, at the nearest
occurrence of the literal next to it, and the last step takes the rest. No cut is ever revisited.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

from engine import limits
from engine.template.encoding import encode_literal
from engine.template.pattern import Value, Values
from engine.template.syntax import Slot, Tree, Variable

LEFT, RIGHT, REST = "left", "right", "rest"


class Step(NamedTuple):
    variable: Variable
    side: str
    literal: str
    """What ends the value: the text after it on the LEFT, before it on the RIGHT."""
    stops: str


class Form(NamedTuple):
    """One spelling of the template's literals."""

    head: str
    tail: str
    steps: tuple[Step, ...]


Log = list[Form | str | None]
"""Each form that was tried, followed by the text that each of its steps cut, or None where a literal was missing."""


def unpack_parameter(raw: str) -> str | None:
    """Read what follows ";name": nothing, or "=value"."""
    return raw[1:] if raw[:1] in "=" else None


def unpack_items(variable: Variable, raw: str) -> list[str] | None:
    """Split an exploded variable's text into its items, still encoded."""
    before, *items = raw.split(variable.operator)
    if before:
        return None
    if variable.operator != ";":
        return items
    name = variable.name
    values = [unpack_parameter(item[len(name) :]) if item.startswith(name) else None for item in items]
    return None if None in values else [value or "" for value in values]


def _unpacker(variable: Variable) -> Callable[[str], Value | None] | None:
    if variable.explode:
        return partial(unpack_items, variable)
    return unpack_parameter if variable.operator == ";" else None


def _form(slots: list[Slot], literals: tuple[str, ...], pivot: int) -> Form:
    if not slots:
        return Form(literals[0], "", ())
    cuts = [(index, LEFT, literals[index + 1]) for index in range(pivot)]
    cuts += [(index, RIGHT, literals[index]) for index in range(len(slots) - 1, pivot, -1)]
    cuts.append((pivot, REST, ""))
    steps = (Step(slots[index].variable, side, literal, slots[index].stops) for index, side, literal in cuts)
    return Form(literals[0], literals[-1], tuple(steps))


def _runnable(step: Step) -> tuple[str, str, str, tuple[str, ...], Callable[[str], Value | None] | None]:
    """Flatten a step to a plain tuple, which unpacks several times faster than a named one."""
    return step.variable.name, step.side, step.literal, tuple(step.stops), _unpacker(step.variable)


class Matcher:
    """Matches URIs against a tree that has no problems.

    Without a multi-segment variable the SDK reads from the right. `as_read` goes from the left, as a person does; it
    serves only to word a miss.
    """

    __slots__ = ("_blank", "_program", "forms", "query_names")

    def __init__(self, tree: Tree, *, encoded_literals: bool = True, as_read: bool = False) -> None:
        variables = [slot.variable for slot in tree.path_slots]
        wide = [index for index, slot in enumerate(tree.path_slots) if slot.is_list or slot.keeps_slashes]
        pivot = wide[0] if wide else len(variables) - 1 if as_read else 0
        encoded = tuple(map(encode_literal, tree.literals)) if encoded_literals else tree.literals
        spellings = dict.fromkeys([tree.literals, encoded])
        self.forms = tuple(_form(tree.path_slots, literals, pivot) for literals in spellings)
        self.query_names = tree.query_names
        self._program = [
            (form, form.head, form.tail, len(form.head + form.tail), [_runnable(step) for step in form.steps])
            for form in self.forms
        ]
        # The order of the values decides which parameter a policy names first.
        order = variables[:pivot] + variables[pivot:][:1] + variables[:pivot:-1] if wide else variables[::-1]
        self._blank: Values = {variable.name: "" for variable in order}

    def match(self, uri: str, *, max_uri_length: int = limits.URI_LENGTH, log: Log | None = None) -> Values | None:
        """Give the decoded values, or None if the URI does not match."""
        if len(uri) > max_uri_length:
            return None
        query = ""
        if self.query_names:
            uri, _, query = (uri.partition("#")[0] if "#" in uri else uri).partition("?")
        for form, head, tail, fixed, steps in self._program:
            if log is not None:
                log.append(form)
            rest = uri.removeprefix(head).removesuffix(tail) if tail else uri.removeprefix(head)
            if len(uri) - len(rest) != fixed:
                continue
            values = self._blank.copy()
            for name, side, literal, stops, unpack in steps:
                if side == REST:
                    raw, found, rest = rest, REST, ""
                elif side == RIGHT:
                    rest, found, raw = rest.rpartition(literal)
                else:
                    raw, found, rest = rest.partition(literal)
                if log is not None:
                    log.append(raw if found else None)
                for stop in stops:
                    if stop in raw:
                        found = ""
                        break
                if not found or (value := unpack(raw) if unpack else raw) is None:
                    break
                if "%" in raw:
                    value = unquote(value) if isinstance(value, str) else list(map(unquote, value))
                values[name] = value
            else:
                if rest:
                    continue
                if query:
                    given = {}
                    for pair in query.split("&")[::-1]:
                        key, _, raw = pair.partition("=")
                        given[key] = raw
                    for name in self.query_names:
                        if name in given:
                            raw = given[name]
                            values[name] = unquote(raw) if "%" in raw else raw
                return values
        return None
