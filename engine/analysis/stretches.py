"""A template as a row of small automata, each for one stretch of a URI."""

from collections.abc import Hashable
from typing import Any, NamedTuple, Protocol

from engine.template import pieces
from engine.template.longest_first import LongestFirst
from engine.template.matcher import LEFT, RIGHT, Form, Step
from engine.template.nearest_cut import NearestCut
from engine.template.pattern import Pattern


class Stretch(Protocol):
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
    openers: str = "?#"
    start: bool = False

    def move(self, state: bool, char: str) -> bool | None:
        return state or char in self.openers or None

    def may_end(self, state: bool) -> bool:
        return True

    def special(self, state: bool) -> str:
        return "" if state else self.openers


_FREE = -1
"""The shape state in which any character may come; the others count through a value's required opening."""


class Value:
    """A variable's text. Its state is its shape so far, and how much of the step's literal it has just spelled."""

    def __init__(self, step: Step, stops: str) -> None:
        _, self._operator, self._explode = step.variable
        self._step = step
        self._stops = stops
        self._named = self._operator == ";"
        item_opening = self._operator + step.variable.name if self._named else self._operator
        self._opening = item_opening if self._explode else ""
        self._special = "".join(dict.fromkeys(stops + step.literal + self._opening + ("=" if self._named else "")))
        self.start = (0 if self._explode or self._named else _FREE, step.literal if step.side == RIGHT else "")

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
        cut_earlier = self._step.side == LEFT and (spelled + literal).find(literal) < len(spelled)
        return shape in (_FREE, 0, len(self._opening)) and not cut_earlier

    def special(self, state: tuple[int, str]) -> str:
        return self._special


def _row(form: Form, has_query: bool) -> list[Stretch]:
    left: list[Stretch] = [Fixed(form.head)]
    right: list[Stretch] = [Fixed(form.tail), QueryTail()] if has_query else [Fixed(form.tail)]
    for step in form.steps:
        value = Value(step, step.stops + "?#" if has_query else step.stops)
        if step.side == RIGHT:
            right[:0] = [Fixed(step.literal), value]
        else:
            left += [value, Fixed(step.literal)]
    return left + right


class Spellings(NamedTuple):
    """A character with several spellings. Its state is what has been read of it."""

    options: tuple[tuple[str, ...], ...]
    start: str = ""

    def _begun(self, text: str) -> list[tuple[str, ...]]:
        return [each for each in self.options if len(each) >= len(text) and all(map(str.__contains__, each, text))]

    def move(self, state: str, char: str) -> str | None:
        return state + char if self._begun(state + char) else None

    def may_end(self, state: str) -> bool:
        return any(len(each) == len(state) for each in self._begun(state))

    def special(self, state: str) -> str:
        return "".join("".join(each[len(state) : len(state) + 1]) for each in self._begun(state))


class Repeat(NamedTuple):
    """A run of one class of characters. Its state says what came last."""

    run: pieces.Run
    cut_at: str
    start: str = "nothing"

    def move(self, state: str, char: str) -> str | None:
        run = self.run
        if char in self.cut_at or (char != run.only if run.only else char in run.stops):
            return None
        if char == run.separator:
            return "separator" if state == "character" else None
        return None if run.single and state != "nothing" else "character"

    def may_end(self, state: str) -> bool:
        return state == "character" or (state == "nothing" and self.run.optional)

    def special(self, state: str) -> str:
        return self.cut_at + self.run.stops + self.run.only + self.run.separator


def _rows_of_pieces(pattern: LongestFirst) -> list[list[Stretch]]:
    reading = pattern.reading
    cut_at = ("?" if reading.query == "keys" else "") + ("#" if reading.drops_fragment else "")
    row: list[Stretch] = []
    for piece in pattern.splitter.pieces:
        if isinstance(piece, pieces.Run):
            row.append(Repeat(piece, cut_at))
        elif isinstance(piece, pieces.Either):
            row.append(Spellings(piece.spellings))
        elif any(char in piece.text for char in cut_at):
            return []
        else:
            row.append(Fixed(piece.text))
    return [[*row, QueryTail(f"{cut_at}&" if reading.query == "trailing keys" else cut_at)]]


def rows_of(pattern: Pattern) -> list[list[Stretch]]:
    """Give automata that between them accept every URI that the pattern matches; see `is_exact` for the reverse."""
    if isinstance(pattern, NearestCut):
        return [_row(form, bool(pattern.query_names)) for form in pattern.forms]
    return _rows_of_pieces(pattern) if isinstance(pattern, LongestFirst) else []


def is_exact(pattern: Pattern, among: Pattern) -> bool:
    """Tell whether, among the URIs that another pattern matches, its automata accept only those that it matches."""
    if not isinstance(pattern, LongestFirst):
        return True
    reading = pattern.reading
    same_limit = isinstance(among, LongestFirst) and among.reading.longest_segment == reading.longest_segment
    return not pattern.must_agree and reading.query != "trailing keys" and (same_limit or not reading.longest_segment)
