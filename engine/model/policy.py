"""The three rules that the SDK applies to every decoded value."""

import re
from collections.abc import Callable, Mapping
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine.model.problems import Span
from engine.python_text import literal

_COMPONENT = re.compile(r"[^/\\]+")
_SUSPECT = re.compile(r"[\0:/\\]|\.\.")
"""No rule fires on a value without one of these."""
_ROOT = re.compile(r"[/\\]|[A-Za-z]:")


def _find_null(value: str) -> Span | None:
    at = value.find("\0")
    return None if at < 0 else (at, at + 1)


def _find_climb(value: str) -> Span | None:
    if ".." not in value:
        return None
    depth = 0
    for component in _COMPONENT.finditer(value):
        depth += {"..": -1, ".": 0}.get(component[0], 1)
        if depth < 0:
            return component.span()
    return None


def _find_root(value: str) -> Span | None:
    root = _ROOT.match(value)
    return root.span() if root else None


def contains_path_traversal(value: str) -> bool:
    """Tell whether a ".." climbs above where the value starts."""
    return _find_climb(value) is not None


def is_absolute_path(value: str) -> bool:
    """Tell whether the value starts with a slash, a backslash or a drive letter."""
    return _find_root(value) is not None


class Rule(NamedTuple):
    id: str
    switch: str
    """The `ResourceSecurity` field that turns it on."""
    title: str
    find: Callable[[str], Span | None]
    reason: str
    """Completes a sentence that starts with the offending part."""
    fires: str
    passes: str


RULES = {
    rule.id: rule
    for rule in (
        Rule("null_byte", "reject_null_bytes", "null byte", _find_null, "can cut a path short", "a%00b", "a0b"),
        Rule(
            "path_traversal",
            "reject_path_traversal",
            "path traversal",
            _find_climb,
            "climbs above the start",
            "a/../../b",
            "a/../b",
        ),
        Rule(
            "absolute_path",
            "reject_absolute_paths",
            "absolute path",
            _find_root,
            "starts at a root or a drive",
            "x:y",
            "ab:c",
        ),
    )
}


class Violation(NamedTuple):
    rule: Rule
    parameter: str
    item: int | None
    """The index within a list."""
    value: str
    span: Span
    """The offending part of `value`, which is decoded."""


@dataclass(frozen=True)
class ResourceSecurity:
    """Which rules apply, and to which parameters. All are on by default."""

    reject_path_traversal: bool = True
    reject_absolute_paths: bool = True
    reject_null_bytes: bool = True
    exempt_params: AbstractSet[str] = frozenset()

    def __post_init__(self) -> None:
        object.__setattr__(self, "exempt_params", frozenset(self.exempt_params))

    def enforces(self, rule: Rule) -> bool:
        return bool(getattr(self, rule.switch))

    def with_rule(self, rule: Rule, on: bool) -> "ResourceSecurity":
        return replace(self, **{rule.switch: on})  # type: ignore[arg-type]

    def with_exemption(self, name: str, on: bool) -> "ResourceSecurity":
        return replace(self, exempt_params=self.exempt_params | {name} if on else self.exempt_params - {name})

    def changes(self) -> dict[str, bool | list[str]]:
        """Give the fields that differ from the defaults."""
        off: dict[str, bool | list[str]] = {rule.switch: False for rule in RULES.values() if not self.enforces(rule)}
        return off | ({"exempt_params": sorted(self.exempt_params)} if self.exempt_params else {})

    def arguments(self) -> list[str]:
        """Write the fields that differ from the defaults as Python keyword arguments."""
        return [
            f"{field}={{{', '.join(map(literal, value))}}}" if isinstance(value, list) else f"{field}={value}"
            for field, value in self.changes().items()
        ]

    def __repr__(self) -> str:
        return f"ResourceSecurity({', '.join(self.arguments())})"

    def violation(self, params: Mapping[str, str | list[str]]) -> Violation | None:
        """Find the first rule that fires, in the SDK's order."""
        for name, given in params.items():
            if name in self.exempt_params or (isinstance(given, str) and not _SUSPECT.search(given)):
                continue
            for item, value in enumerate(given) if isinstance(given, list) else ((None, given),):
                for rule in RULES.values():
                    if (span := rule.find(value)) and self.enforces(rule):
                        return Violation(rule, name, item, value, span)
        return None

    def validate(self, params: Mapping[str, str | list[str]]) -> str | None:
        """Name the first parameter that fails, as the SDK does."""
        violation = self.violation(params)
        return violation.parameter if violation else None


STRICT = ResourceSecurity()
UNCHECKED = ResourceSecurity(False, False, False)
