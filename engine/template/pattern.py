"""What any way of matching a template can tell."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from engine.model.problems import Span
from engine.template.syntax import Fault, Tree, Variable

Value = str | list[str]
Values = dict[str, Value]


class CannotTell(Exception):
    """What the library does here is not modelled. The message says what."""


class BreaksRead(Exception):
    """The library raises an error of its own. The message is the library's."""


class Capture(NamedTuple):
    name: str
    span: Span
    items: tuple[Span, ...] | None = None


class QueryKey(NamedTuple):
    key: str
    span: Span
    value: Span
    use: Literal["used", "repeated", "ignored", "blank"]


class Miss(NamedTuple):
    kind: Literal["too-long", "start", "end", "extra", "missing", "stop", "shape", "empty", "fault"]
    span: Span
    """The offending characters; empty where something is lacking."""
    message: str
    agreed: int
    """How many characters of the template's literals the URI does have."""
    variable: Variable | None = None
    expected: str = ""
    value: Span | None = None
    """All that the variable would have had to hold."""


class Pattern:
    __slots__ = ()
    tree: Tree

    def match(self, uri: str) -> Values | None:
        """Give the values as the handler would get them, or None if the URI does not match."""
        raise NotImplementedError

    def miss(self, uri: str) -> Miss | None:
        """Say why the URI misses, or give None if it matches."""
        raise NotImplementedError

    def expand(self, variables: Mapping[str, str | Sequence[str]]) -> str:
        raise NotImplementedError

    def captures(self, uri: str) -> list[Capture]:
        """Locate the values of a matching URI, from left to right."""
        return []

    def query_keys(self, uri: str) -> list[QueryKey]:
        """List the keys of a query that is read leniently, and what becomes of each."""
        return []

    def gives_list(self, name: str) -> bool:
        return any(slot.is_list for slot in self.tree.slots if slot.variable.name == name)

    @property
    def keeps_blank_values(self) -> bool:
        return True

    def ignored_fragment(self, uri: str) -> str:
        return ""

    def required_texts(self) -> Iterable[str]:
        """Give texts that any URI holds on which `match` does more than give None."""
        return ()


class Faulty(Pattern):
    """A template that is registered and cannot work. Of one that is not modelled, only its `start` is known."""

    def __init__(self, tree: Tree, fault: Fault, start: str = "") -> None:
        self.tree, self.fault, self._start = tree, fault, start

    def match(self, uri: str) -> Values | None:
        if self.fault.effect == "breaks-reads":
            raise BreaksRead(self.fault.error)
        if self.fault.effect == "unmodelled" and uri.startswith(self._start):
            raise CannotTell(self.fault.problem.message.rstrip("."))
        return None

    def miss(self, uri: str) -> Miss:
        head = self.tree.literals[0]
        agreed = next((at for at, (one, other) in enumerate(zip(head, uri, strict=False)) if one != other), len(head))
        kind: Literal["fault", "start"] = "fault" if agreed > len(head.partition(":")[0]) else "start"
        return Miss(kind, (0, 0), self.fault.problem.message.rstrip("."), agreed, expected=head)

    def required_texts(self) -> Iterable[str]:
        return [self._start] if self.fault.effect == "unmodelled" else ()
