"""Finding the split in which each piece, from left to right, is as long as the rest allows."""

from collections.abc import Sequence

from engine.model.problems import Span
from engine.template.pieces import Either, Fixed, Piece, Run
from engine.template.positions import Positions


def run_end(run: Run, text: str, start: int, end: int) -> int:
    """Find how far a run could reach from `start`, whatever follows it."""
    if run.single:
        end = min(start + 1, end)
    if run.only:
        return end - len(text[start:end].lstrip(run.only))
    for stop in (*run.stops, run.separator * 2) if run.separator else run.stops:
        if (found := text.find(stop, start, end)) >= 0:
            end = found
    return end


class Splitter:
    def __init__(self, pieces: Sequence[Piece], *, newline_may_follow: bool = False) -> None:
        """`newline_may_follow` is Python's `$`, which also matches before a last line break."""
        self.pieces, self._newline_may_follow = pieces, newline_may_follow
        self.head = pieces[0].text if pieces and isinstance(pieces[0], Fixed) else ""
        self.tail = pieces[-1].text if len(pieces) > 1 and isinstance(pieces[-1], Fixed) else ""
        self._fixed = [each.text for each in pieces if isinstance(each, Fixed)]
        middle = pieces[bool(self.head) : len(pieces) - bool(self.tail)]
        variables = [each for each in middle[::2] if isinstance(each, Run) and each == Run(each.slot, each.stops)]
        literals = [each.text for each in middle[1::2] if isinstance(each, Fixed)]
        alternates = len(variables) + len(literals) == len(middle) and all(each.slot for each in variables)
        self._steps = list(zip(variables, [*literals, ""], strict=True)) if alternates and len(middle) % 2 else None
        """For a template of nothing but variables and fixed text by turns, each variable with the text after it."""
        self.is_unambiguous = self._steps is not None and all(text[:1] in run.stops for run, text in self._steps)
        self._has_one_split = all(not text or set(text) & set(run.stops) for run, text in self._steps or ())
        """A variable cannot hold its stops, so a literal with one of them has only one place after it."""

    def split(self, text: str) -> list[Span] | None:
        """Give the span of each variable, or None if there is no split."""
        if not text.startswith(self.head):
            return None
        if self._newline_may_follow and text.endswith("\n"):
            return self._split_exactly(text, ends=0b11)
        if not text.endswith(self.tail):
            return None
        if self._steps is not None and ((spans := self._split_hopefully(text)) or self._has_one_split):
            return spans
        return self._split_exactly(text, ends=0b1) if all(map(text.__contains__, self._fixed)) else None

    def _split_hopefully(self, text: str) -> list[Span] | None:
        """End each variable at the last place where its literal follows. If that works out, no split is longer."""
        start, end = len(self.head), len(text) - len(self.tail)
        spans = []
        for run, literal in self._steps or ():
            limit = run_end(run, text, start, end)
            stop = text.rfind(literal, start + 1, min(limit + len(literal), end)) if literal else limit
            if stop <= start:
                return None
            spans.append((start, stop))
            start = stop + len(literal)
        return spans if start == end else None

    def _split_exactly(self, text: str, ends: int) -> list[Span] | None:
        """Work out from the right where the rest can match, and then choose from the left. The head has matched."""
        pieces, start = self.pieces[bool(self.head) :], len(self.head)
        positions = Positions(text, backwards=True)
        rest_matches = [ends]
        for piece in reversed(pieces):
            rest_matches.append(positions.past(piece, rest_matches[-1]))
            if not rest_matches[-1]:
                return None
        if not rest_matches.pop() >> len(text) - start & 1:
            return None

        spans = []
        for piece in pieces:
            end = _longest_end(piece, text, start, rest_matches.pop(), positions)
            if isinstance(piece, Run) and piece.slot:
                spans.append((start, end))
            start = end
        return spans


def _longest_end(piece: Piece, text: str, start: int, rest_matches: int, positions: Positions) -> int:
    if isinstance(piece, Fixed):
        return start + len(piece.text)
    if isinstance(piece, Either):
        ends = (start + len(each) for each in piece.spellings if _is_spelt(each, text, start))
        return next(end for end in ends if rest_matches >> len(text) - end & 1)
    limit = run_end(piece, text, start, len(text))
    usable = (rest_matches & ~positions.before(piece.separator)) >> len(text) - limit
    return limit - (usable & -usable).bit_length() + 1


def _is_spelt(spelling: tuple[str, ...], text: str, start: int) -> bool:
    written = text[start : start + len(spelling)]
    return len(written) == len(spelling) and all(map(str.__contains__, spelling, written))
