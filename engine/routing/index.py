"""Narrows thousands of templates to the few that could match a URI. It only filters; the matcher decides."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from engine.template.encoding import encode_literal
from engine.template.syntax import Tree

_WIDTH = 4


def _pieces(text: str) -> set[str]:
    return {text[start : start + _WIDTH] for start in range(len(text) - _WIDTH + 1)}


def literal_pieces(tree: Tree) -> frozenset[str]:
    """Give the runs of four characters that every matching URI holds, in either spelling of the literals."""
    pieces = chain.from_iterable(map(_pieces, tree.literals))
    return frozenset(piece for piece in pieces if encode_literal(piece) == piece)


class LiteralIndex:
    """Files each template, by its rank, under its rarest piece."""

    def __init__(self, templates: Sequence[frozenset[str]]) -> None:
        uses = Counter(chain.from_iterable(templates))
        self._filed: dict[str, list[int]] = {"": []}
        for rank, pieces in enumerate(templates):
            rarest = min(pieces, key=uses.__getitem__, default="")
            self._filed.setdefault(rarest, []).append(rank)

    def candidates(self, uri: str) -> list[int]:
        held = self._filed.keys() & _pieces(uri)
        return sorted(chain(self._filed[""], *map(self._filed.__getitem__, held)))
