"""Values that pass the three rules and can still do harm in a careless handler."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from engine.model.policy import STRICT, contains_path_traversal
from engine.template.encoding import decode
from engine.template.matcher import Values
from engine.template.syntax import Tree
from engine.wording import quoted

_CONTROL = re.compile(r"[\x01-\x1f\x7f-\x9f]")
_ROOTED = re.compile(r"[/\\]|[A-Za-z]:[/\\]")
_REJOIN_STARTS = 8

Finder = Callable[[Tree, Values], Iterator[tuple[str, str]]]
"""Yields a parameter and what its value turns into."""


class HazardKind(NamedTuple):
    id: str
    """Its row in the table of codes."""
    find: Finder
    outcome: str


class Hazard(NamedTuple):
    kind: str
    parameter: str
    message: str


def _breaks_a_rule(value: str | list[str]) -> bool:
    return STRICT.violation({"": value}) is not None


def _each_value(turn: Callable[[str], str | None]) -> Finder:
    def find(_tree: Tree, values: Values) -> Iterator[tuple[str, str]]:
        for name, given in values.items():
            for value in [given] if isinstance(given, str) else given:
                if turned := turn(value):
                    yield name, turned

    return find


def _harmful_after(change: Callable[[str], str]) -> Finder:
    return _each_value(lambda value: new if (new := change(value)) != value and _breaks_a_rule(new) else None)


def _posix_climb(value: str) -> str | None:
    return value if "\\" in value and contains_path_traversal(value.replace("\\", "_")) else None


def _joined_items(_tree: Tree, values: Values) -> Iterator[tuple[str, str]]:
    for name, given in values.items():
        if isinstance(given, list) and _breaks_a_rule(joined := "/".join(given)):
            yield name, joined


def _rejoined(tree: Tree, values: Values) -> Iterator[tuple[str, str]]:
    variables = [slot.variable for slot in tree.path_slots]
    if len(variables) < 2 or any(variable.name not in values for variable in variables):
        return
    pieces: list[str] = []
    for literal, variable in zip(tree.literals, variables, strict=False):
        given = values[variable.name]
        pieces += [literal, given if isinstance(given, str) else "".join(variable.operator + item for item in given)]
    for index, variable in enumerate(variables[:-1][:_REJOIN_STARTS]):
        if variable.explode or (index and not tree.literals[index].endswith("/")):
            continue
        path = "".join(pieces[2 * index + 1 :])
        if _ROOTED.match(path) or contains_path_traversal(path):
            yield variable.name, path


HAZARDS = (
    HazardKind(
        "joined-items",
        _joined_items,
        'joined with "/", {name} is the absolute path {value}',
    ),
    HazardKind(
        "rejoined-variables",
        _rejoined,
        "put back together, {name} and what follows make {value}, which leaves the directory",
    ),
    HazardKind(
        "backslash-level",
        _each_value(_posix_climb),
        "on Linux and macOS a backslash is no separator, so {name} = {value} climbs out",
    ),
    HazardKind(
        "double-decoding",
        _harmful_after(decode),
        "decoded again (by unquote, say), {name} becomes {value}",
    ),
    HazardKind(
        "normalisation",
        _harmful_after(lambda value: unicodedata.normalize("NFKC", value)),
        "after NFKC normalisation, {name} becomes {value}",
    ),
    HazardKind(
        "control-character",
        _each_value(lambda value: value if _CONTROL.search(value) else None),
        "{name} = {value} holds a control character, which can forge log lines and headers",
    ),
)


def find_hazards(tree: Tree, values: Values) -> list[Hazard]:
    """Find the first hazard of each kind. A value that breaks a rule outright was let through on purpose."""
    passed = {name: value for name, value in values.items() if not _breaks_a_rule(value)}
    hazards = []
    for kind in HAZARDS:
        if found := next(kind.find(tree, passed), None):
            hazards.append(Hazard(kind.id, found[0], kind.outcome.format(name=found[0], value=quoted(found[1]))))
    return hazards
