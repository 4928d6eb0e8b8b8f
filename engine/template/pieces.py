"""What a template is made of, for the libraries that give each variable the longest value that lets the rest match."""

from typing import NamedTuple

from engine.template.syntax import Slot


class Fixed(NamedTuple):
    text: str


class Either(NamedTuple):
    """A character that has several spellings. Each is a sequence of the characters allowed at each of its places."""

    spellings: tuple[tuple[str, ...], ...]

    @property
    def text(self) -> str:
        return "".join(allowed[0] for allowed in self.spellings[0])


class Run(NamedTuple):
    """Characters of one class: a variable's value, or literal text that the library reads as a regular expression."""

    slot: Slot | None = None
    stops: str = ""
    only: str = ""
    """If given, the one character that it is made of."""
    optional: bool = False
    single: bool = False
    """It takes at most one character."""
    separator: str = ""
    """It may hold this only between two other characters."""
    splits_at: str = ""
    """A value that holds this is a list."""


Piece = Fixed | Either | Run


def joined(pieces: list[Piece]) -> tuple[Piece, ...]:
    """Make one piece of each run of fixed text."""
    result: list[Piece] = []
    for piece in pieces:
        if isinstance(piece, Fixed) and result and isinstance(result[-1], Fixed):
            result[-1] = Fixed(result[-1].text + piece.text)
        elif piece != Fixed(""):
            result.append(piece)
    return tuple(result)
