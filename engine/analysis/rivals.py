"""Rules out, cheaply and in bulk, the pairs of templates that can share no URI.

A template fixes some characters of a URI's path, such as "the second of the last segment". Two templates that fix one
place differently are no rivals. Sets of templates are bits of an int, so all pairs take about linear time.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from engine.template.encoding import ENCODED
from engine.template.syntax import Tree

_ANY, _ANY_SEGMENTS = "\0", "\1"
_DEPTH, _WIDTH = 16, 48


def _outline(tree: Tree) -> str:
    """Write the part before any "?" or "#", with a mark for all that can vary."""
    outline = ""
    for literal, slot in zip(tree.literals, (*tree.path_slots, None), strict=True):
        fixed, *query = re.split("[?#]", literal, maxsplit=1)
        outline += ENCODED.sub(_ANY, fixed)
        if query or slot is None:
            break
        outline += _ANY_SEGMENTS if "/" not in slot.stops else _ANY
    return outline


def _facts(tree: Tree) -> Iterator[tuple[Hashable, str]]:
    outline = _outline(tree)
    for from_end, text in enumerate((outline, outline[::-1])):
        certain, *wide = text.split(_ANY_SEGMENTS, maxsplit=1)
        segments = (certain + _ANY * len(wide)).split("/")
        if not wide:
            yield (from_end, len(segments)), "absent"
        for depth, segment in enumerate(segments[:_DEPTH]):
            yield (from_end, depth), "present"
            for backwards, spelled in enumerate((segment, segment[::-1])):
                for offset, char in enumerate((spelled + "/").partition(_ANY)[0][:_WIDTH]):
                    yield (from_end, depth, backwards, offset), char


def possible_rivals(trees: Sequence[Tree]) -> Iterator[Iterator[int]]:
    """For each tree in turn, give the indices of the earlier ones that may share a URI with it."""
    fixing: dict[Hashable, int] = defaultdict(int)
    agreeing: dict[tuple[Hashable, str], int] = defaultdict(int)
    for index, tree in enumerate(trees):
        bit, ruled_out = 1 << index, 0
        for fact in _facts(tree):
            ruled_out |= fixing[fact[0]] ^ agreeing[fact]
            fixing[fact[0]] |= bit
            agreeing[fact] |= bit
        yield _indices((bit - 1) & ~ruled_out)


def _indices(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
