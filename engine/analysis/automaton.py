"""The set of all URIs that a template matches, for proofs about shadowing.

Each of the matcher's steps is a condition on one value and the literal beside it, so a template is a row of small
automata. Searching their product finds a URI with given matches, or proves that there is none.
"""

from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, count

from engine.analysis.stretches import is_exact, rows_of
from engine.template.pattern import Pattern

_BUDGET = 40_000
"""Moves allowed in one search."""


class TooHard(Exception):
    """The search was given up, which proves nothing."""


States = frozenset[tuple[int, int, Hashable]]


class Language:
    """The URIs that at least one of some templates matches."""

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self._rows = [row for pattern in patterns for row in rows_of(pattern)]
        self.start = self._closed((row, 0, stretches[0].start) for row, stretches in enumerate(self._rows))

    def _closed(self, states: Iterable[tuple[int, int, Hashable]]) -> States:
        """Add the start of each stretch that may begin here."""
        reached = set()
        for row, place, state in states:
            stretches = self._rows[row]
            reached.add((row, place, state))
            while place + 1 < len(stretches) and stretches[place].may_end(state):
                place, state = place + 1, stretches[place + 1].start
                reached.add((row, place, state))
        return frozenset(reached)

    def move(self, states: States, char: str) -> States:
        moved = ((row, place, self._rows[row][place].move(state, char)) for row, place, state in states)
        return self._closed(each for each in moved if each[2] is not None)

    def accepts(self, states: States) -> bool:
        return any(place == len(self._rows[row]) - 1 and self._rows[row][place].may_end(s) for row, place, s in states)

    def special(self, states: States) -> set[str]:
        return set("".join(self._rows[row][place].special(state) for row, place, state in states))


def common_uri(one: Pattern, other: Pattern) -> str | None:
    """Find a shortest URI that both match."""
    return _search(Language([one]), Language([other]), want_both=True)


def exclusive_uri(one: Pattern, others: Sequence[Pattern]) -> str | None:
    """Find a shortest URI that `one` matches and none of the others does."""
    return _search(Language([one]), Language(other for other in others if is_exact(other, one)), want_both=False)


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
