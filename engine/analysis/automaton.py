"""The set of all URIs that a template matches, for proofs about shadowing.

Each of the matcher's steps is a condition on one value and the literal beside it, so a template is a row of small
automata. Searching their product finds a URI with given matches, or proves that there is none.
"""

from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, count
from typing import Any, NamedTuple, Protocol

from engine.template.matcher import LEFT, RIGHT, Form, Matcher, Step

_BUDGET = 40_000
"""Moves allowed in one search."""


class TooHard(Exception):
    """The search was given up, which proves nothing."""


class Piece(Protocol):
    @property
    def start(self) -> Hashable: ...

    def move(self, state: Any, char: str) -> Hashable | None: ...

    def may_end(self, state: Any) -> bool: ...

    def special(self, state: Any) -> str:
        """List the characters that are not all alike in this state."""


class Fixed(NamedTuple):
    text: str
    start: int = 0

    def move(self, state: int, char: str) -> int | None:
        return state + 1 if self.text[state : state + 1] == char else None

    def may_end(self, state: int) -> bool:
        return state == len(self.text)

    def special(self, state: int) -> str:
        return self.text[state : state + 1]


class QueryTail(NamedTuple):
    start: bool = False

    def move(self, state: bool, char: str) -> bool | None:
        return state or char in "?#" or None

    def may_end(self, state: bool) -> bool:
        return True

    def special(self, state: bool) -> str:
        return "" if state else "?#"


_FREE = -1
"""The shape state in which any character may come; the others count through a value's required opening."""


class Value:
    """A variable's text. Its state is its shape so far, and how much of the step's literal it has just spelled."""

    def __init__(self, step: Step, stops: str) -> None:
        _, self._operator, self._explode = step.variable
        self._step = step
        self._stops = stops
        self._named = self._operator == ";"
        self._opening = (self._operator + step.variable.name * self._named) * self._explode
        self._special = "".join(dict.fromkeys(stops + step.literal + self._opening + "=" * self._named))
        self.start = (0 if self._explode or self._named else _FREE, step.literal if step.side is RIGHT else "")

    def move(self, state: tuple[int, str], char: str) -> tuple[int, str] | None:
        shape, spelled = self._shape_after(state[0], char), state[1] + char
        literal = self._step.literal
        while not literal.startswith(spelled):
            spelled = spelled[1:]
        return None if shape is None or char in self._stops or (literal and spelled == literal) else (shape, spelled)

    def _shape_after(self, shape: int, char: str) -> int | None:
        if 0 <= shape < len(self._opening):
            return shape + 1 if char == self._opening[shape] else None
        if self._explode and char == self._operator:
            return 1
        return _FREE if shape == _FREE or not self._named or char == "=" else None

    def may_end(self, state: tuple[int, str]) -> bool:
        shape, spelled = state
        literal = self._step.literal
        cut_earlier = self._step.side is LEFT and (spelled + literal).find(literal) < len(spelled)
        return shape in (_FREE, 0, len(self._opening)) and not cut_earlier

    def special(self, state: tuple[int, str]) -> str:
        return self._special


def _row(form: Form, has_query: bool) -> list[Piece]:
    left: list[Piece] = [Fixed(form.head)]
    right: list[Piece] = [Fixed(form.tail), QueryTail()] if has_query else [Fixed(form.tail)]
    for step in form.steps:
        value = Value(step, step.stops + "?#" * has_query)
        if step.side is RIGHT:
            right[:0] = [Fixed(step.literal), value]
        else:
            left += [value, Fixed(step.literal)]
    return left + right


States = frozenset[tuple[int, int, Hashable]]


class Language:
    """The URIs that at least one of some templates matches."""

    def __init__(self, matchers: Iterable[Matcher]) -> None:
        self._rows = [_row(form, bool(matcher.query_names)) for matcher in matchers for form in matcher.forms]
        self.start = self._closed((row, 0, pieces[0].start) for row, pieces in enumerate(self._rows))

    def _closed(self, states: Iterable[tuple[int, int, Hashable]]) -> States:
        """Add the start of each piece that may begin here."""
        reached = set()
        for row, place, state in states:
            pieces = self._rows[row]
            reached.add((row, place, state))
            while place + 1 < len(pieces) and pieces[place].may_end(state):
                place, state = place + 1, pieces[place + 1].start
                reached.add((row, place, state))
        return frozenset(reached)

    def move(self, states: States, char: str) -> States:
        moved = ((row, place, self._rows[row][place].move(state, char)) for row, place, state in states)
        return self._closed(each for each in moved if each[2] is not None)

    def accepts(self, states: States) -> bool:
        return any(place == len(self._rows[row]) - 1 and self._rows[row][place].may_end(s) for row, place, s in states)

    def special(self, states: States) -> set[str]:
        return set("".join(self._rows[row][place].special(state) for row, place, state in states))


def common_uri(one: Matcher, other: Matcher) -> str | None:
    """Find a shortest URI that both match."""
    return _search(Language([one]), Language([other]), want_both=True)


def exclusive_uri(one: Matcher, others: Sequence[Matcher]) -> str | None:
    """Find a shortest URI that `one` matches and none of the others does."""
    return _search(Language([one]), Language(others), want_both=False)


def _search(first: Language, second: Language, *, want_both: bool) -> str | None:
    queue = deque([(first.start, second.start, "")])
    seen = {(first.start, second.start)}
    spent = 0
    while queue:
        ours, theirs, uri = queue.popleft()
        if first.accepts(ours) and second.accepts(theirs) == want_both:
            return uri
        special = first.special(ours) | second.special(theirs)
        ordinary = next(char for char in chain("xzq", map(chr, count(0x100))) if char not in special)
        for char in (ordinary, *sorted(special)):
            if (spent := spent + len(ours) + len(theirs)) > _BUDGET:
                raise TooHard
            if not (ours_next := first.move(ours, char)):
                continue
            theirs_next = second.move(theirs, char)
            if (theirs_next or not want_both) and (ours_next, theirs_next) not in seen:
                seen.add((ours_next, theirs_next))
                queue.append((ours_next, theirs_next, uri + char))
    return None
