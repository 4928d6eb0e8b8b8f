"""Values that reach a handler and can still do harm in a careless one."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from engine.model.policy import STRICT, contains_path_traversal
from engine.template.pattern import Values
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
    slots = tree.path_slots
    if len(slots) < 2 or any(slot.variable.name not in values for slot in slots):
        return
    pieces: list[str] = []
    for literal, slot in zip(tree.literals, slots, strict=False):
        given, operator = values[slot.variable.name], slot.variable.operator
        pieces += [literal, given if isinstance(given, str) else "".join(operator + item for item in given)]
    for index, slot in enumerate(slots[:-1][:_REJOIN_STARTS]):
        if slot.is_list or (index and not tree.literals[index].endswith("/")):
            continue
        path = "".join(pieces[2 * index + 1 :])
        if _ROOTED.match(path) or contains_path_traversal(path):
            yield slot.variable.name, path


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
        _harmful_after(unquote),
        "if the handler decodes it, {name} becomes {value}",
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


_UNCHECKED = HazardKind(
    "unchecked-path",
    _each_value(lambda value: value if leaves_its_folder(value) else None),
    "{name} = {value} reaches the handler unchecked, and as a path it leaves any folder; a root stops that",
)
_STILL_ENCODED = HazardKind(
    "still-encoded",
    _each_value(lambda value: value if unquote(value) != value else None),
    "{name} = {value} reaches the handler still percent-encoded",
)


def leaves_its_folder(value: str) -> bool:
    """Tell a real escape from a value that only looks like a path, such as "x:y"."""
    return contains_path_traversal(value) or "\0" in value or bool(_ROOTED.match(value))


def is_possible(kind: str, *, has_rules: bool, decoded: bool, lists: bool) -> bool:
    return {_UNCHECKED.id: not has_rules, _STILL_ENCODED.id: not decoded, "joined-items": lists}.get(kind, True)


def find_hazards(tree: Tree, values: Values, *, has_rules: bool, decoded: bool) -> list[Hazard]:
    """Find the first hazard of each kind. Under rules, a value that breaks one was let through on purpose."""
    passed = {name: value for name, value in values.items() if not _breaks_a_rule(value)}
    searches = [(kind, passed) for kind in HAZARDS]
    if not has_rules:
        searches.insert(0, (_UNCHECKED, values))
    if not decoded:
        searches.append((_STILL_ENCODED, values))
    hazards = []
    for kind, searched in searches:
        if found := next(kind.find(tree, searched), None):
            hazards.append(Hazard(kind.id, found[0], kind.outcome.format(name=found[0], value=quoted(found[1]))))
    return hazards
