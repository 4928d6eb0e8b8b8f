"""Why no split exists: the furthest that a URI can be read, and what stops it there."""

from engine.template.longest import Splitter
from engine.template.miss import miss_at_ends
from engine.template.pattern import Miss
from engine.template.pieces import Piece, Run
from engine.template.positions import Positions
from engine.template.syntax import Slot
from engine.wording import quoted


def _text_from(pieces: list[Piece]) -> str:
    """Write the literal pieces that come before the next variable."""
    text = ""
    for piece in pieces:
        if not isinstance(piece, Run):
            text += piece.text
        elif piece.slot:
            break
        elif not piece.optional:
            text += piece.only or "."
    return text


def explain_split(splitter: Splitter, text: str) -> Miss:
    pieces = list(splitter.pieces)
    is_fixed = not any(isinstance(piece, Run) and piece.slot for piece in pieces)
    if not text.startswith(splitter.head):
        return miss_at_ends(_text_from(pieces), "", text, fixed=is_fixed)

    positions, reached = Positions(text, backwards=False), 1
    slot: Slot | None = None
    agreed = value_starts = value_ends = after_slot = 0
    for index, piece in enumerate(pieces):
        further = positions.past(piece, reached)
        if isinstance(piece, Run) and piece.slot:
            if not further:
                return _no_value(piece.slot, text, reached.bit_length() - 1, agreed)
            slot, value_starts, value_ends, after_slot = piece.slot, reached, further, index + 1
        elif not further:
            break
        else:
            agreed += len(_text_from([piece]))
        reached = further
    else:
        if slot is None or after_slot < len(pieces):
            at = reached.bit_length() - 1
            message = f"unexpected {quoted(text[at:])} after {quoted(_text_from(pieces[after_slot:]))}"
            return Miss("extra", (at, len(text)), message, agreed)
    if slot is None:
        head = _text_from(pieces)
        return miss_at_ends(head, "", text, fixed=is_fixed)._replace(kind="start", expected=head)
    return _after_value(slot, pieces[after_slot:], text, (value_starts, value_ends.bit_length() - 1), agreed)


def _no_value(slot: Slot, text: str, at: int, agreed: int) -> Miss:
    variable = slot.variable
    return Miss("empty", (at, min(at + 1, len(text))), f"{variable} needs at least one character", agreed, variable)


def _after_value(slot: Slot, rest: list[Piece], text: str, reach: tuple[int, int], agreed: int) -> Miss:
    """Explain a value that can reach no further than it does, and is not followed by what should follow."""
    starts, at = reach
    variable, literal = slot.variable, _text_from(rest)
    is_last = not any(isinstance(piece, Run) and piece.slot for piece in rest)
    if is_last and not text.endswith(literal):
        return miss_at_ends("", literal, text, fixed=False)._replace(agreed=agreed)
    end = len(text) - len(literal) if is_last else text.find(literal, at)
    start = (starts & (1 << at + 1) - 1).bit_length() - 1
    if start == end or (literal and not is_last and text.startswith(literal, start)):
        return _no_value(slot, text, start, agreed + len(literal))
    if at < end:
        message = f"{variable} stops at {quoted(text[at])}"
        return Miss("stop", (at, at + 1), message, agreed + len(literal), variable, value=(start, end))
    span = (at, min(at + 1, len(text)))
    return Miss("missing", span, f"expected {quoted(literal)} after {variable}", agreed, variable, literal)
