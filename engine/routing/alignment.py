"""Which characters of a URI became which, once a library has rewritten it."""

from difflib import SequenceMatcher
from os.path import commonprefix

_LONGEST_LINED_UP = 200


def _common_runs(rewritten: str, sent: str) -> list[tuple[int, int, int]]:
    """List where each common run starts in both texts, and its length. Of long texts, only the ends are lined up."""
    if max(len(sent), len(rewritten)) <= _LONGEST_LINED_UP:
        return [(a, b, size) for a, b, size in SequenceMatcher(None, rewritten, sent, False).get_matching_blocks()]
    head = len(commonprefix([sent, rewritten]))
    tail = len(commonprefix([sent[head:][::-1], rewritten[head:][::-1]]))
    return [(0, 0, head), (len(rewritten) - tail, len(sent) - tail, tail)]


def origins(rewritten: str, sent: str) -> list[int]:
    """For each position in the rewritten text, give the one in the text that was sent."""
    places: list[int] = []
    done = 0
    for start, origin, length in _common_runs(rewritten, sent):
        places += [min(done + step, origin) for step in range(start - len(places))]
        places += range(origin, origin + length)
        done = origin + length
    return [*places, len(sent)]
