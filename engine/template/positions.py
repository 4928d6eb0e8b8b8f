"""Sets of positions in a text as the bits of an int, so that one step of a match covers every position at once.

That makes a match take time in proportion to the template's length times the text's, divided by a machine word, however
ambiguous the template is. Nothing backtracks.
"""

from engine.template.pieces import Either, Fixed, Piece, Run


class Positions:
    """Bit `n` stands for the position `n` characters from the start of the text or, `backwards`, from its end."""

    def __init__(self, text: str, *, backwards: bool) -> None:
        self._backwards = backwards
        self._digits_order = text if backwards else text[::-1]
        self._everywhere = (1 << len(text)) - 1
        self._masks: dict[str, int] = {}

    def before(self, chars: str) -> int:
        """Give the positions from which the next character is one of these."""
        if chars not in self._masks:
            mask = 0
            for char in chars:
                if char in self._digits_order:
                    mask |= int("1".join(["0" * len(run) for run in self._digits_order.split(char)]), 2)
            self._masks[chars] = mask
        return self._masks[chars]

    def past(self, piece: Piece, positions: int) -> int:
        """Give the positions that can be reached from these by reading the piece."""
        if isinstance(piece, Fixed):
            return self._past_spelling(piece.text, positions)
        if isinstance(piece, Either):
            reached = 0
            for spelling in piece.spellings:
                reached |= self._past_spelling(spelling, positions)
            return reached
        return self._past_run(piece, positions) | (positions if piece.optional else 0)

    def _past_spelling(self, spelling: str | tuple[str, ...], positions: int) -> int:
        for allowed in reversed(spelling) if self._backwards else spelling:
            if not positions:
                break
            positions = (positions & self.before(allowed)) << 1
        return positions

    def _past_run(self, run: Run, positions: int) -> int:
        allowed = self.before(run.only) if run.only else self._everywhere & ~self.before(run.stops)
        separators = self.before(run.separator)
        allowed &= ~(separators & separators >> 1)
        after_one = (positions & allowed & ~separators) << 1
        if run.single:
            return after_one
        # Adding carries each position's bit along its run of allowed characters.
        reached = (((after_one & allowed) + allowed) ^ allowed) | after_one
        return reached & ~(separators << 1)
