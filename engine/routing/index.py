"""Narrows thousands of templates to the few that could match a URI. It only filters; the matcher decides."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from engine.template.encoding import ENCODED
from engine.template.syntax import Tree

Piece = tuple[str, ...]


def _pieces(text: str) -> Iterator[Piece]:
    return zip(text, text[1:], text[2:], text[3:], strict=False)


def literal_pieces(tree: Tree) -> frozenset[Piece]:
    """Give the runs of four characters that every matching URI holds, in either spelling of the literals."""
    return frozenset(piece for literal in tree.literals for run in ENCODED.split(literal) for piece in _pieces(run))


class LiteralIndex:
    """Files each template, by its rank, under its rarest piece."""

    def __init__(self, templates: Sequence[frozenset[Piece]]) -> None:
        uses = Counter(chain.from_iterable(templates))
        self._filed: dict[Piece, list[int]] = {}
        for rank, pieces in enumerate(templates):
            self._filed.setdefault(min(pieces, key=uses.__getitem__, default=()), []).append(rank)
        self._always = self._filed.pop((), [])

    def candidates(self, uri: str) -> list[int]:
        found = self._always.copy()
        for piece in self._filed.keys() & _pieces(uri):
            found += self._filed[piece]
        found.sort()
        return found
