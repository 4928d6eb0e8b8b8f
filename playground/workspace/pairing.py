"""Which entry of a file each entry of the edited workspace was."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import Any

Entry = dict[str, Any]

_MOST_COMPARED = 2_500
_LONGEST_COMPARED = 200
_ALIKE = 0.6


def _text(entry: Entry) -> str:
    return " ".join(str(value)[:_LONGEST_COMPARED] for value in entry.values())


def _identity(entry: Entry) -> str:
    """Give its template, URI or message, which is always the first value."""
    return str(next(iter(entry.values())))


def pair_up(old: Sequence[Entry], new: Sequence[Entry]) -> list[int | None]:
    """For each new entry, give the index of the old one that it was, or None if it has been added."""
    pairs: dict[int, int] = {}
    for key in (repr, _identity):
        _pair_equal(old, new, pairs, key)
    _pair_alike(old, new, pairs)
    _pair_in_place(len(old), len(new), pairs)
    return [pairs.get(index) for index in range(len(new))]


def _unpaired(old_count: int, new_count: int, pairs: dict[int, int]) -> tuple[list[int], list[int]]:
    taken = set(pairs.values())
    return [at for at in range(old_count) if at not in taken], [at for at in range(new_count) if at not in pairs]


def _pair_equal(old: Sequence[Entry], new: Sequence[Entry], pairs: dict[int, int], key: Callable[[Entry], str]) -> None:
    spare, wanting = _unpaired(len(old), len(new), pairs)
    places: dict[str, deque[int]] = defaultdict(deque)
    for at in spare:
        places[key(old[at])].append(at)
    for at in wanting:
        if same := places[key(new[at])]:
            pairs[at] = same.popleft()


def _pair_alike(old: Sequence[Entry], new: Sequence[Entry], pairs: dict[int, int]) -> None:
    """Pair edited entries, the most alike first, wherever they have moved."""
    spare, wanting = _unpaired(len(old), len(new), pairs)
    if len(spare) * len(wanting) > _MOST_COMPARED:
        return

    def likeness(was: Entry, now: Entry) -> float:
        views = (_text, lambda entry: _identity(entry)[:_LONGEST_COMPARED])
        return sum(SequenceMatcher(None, view(was), view(now), autojunk=False).ratio() for view in views) / len(views)

    scores = [(likeness(old[was], new[now]), was, now) for was in spare for now in wanting]
    for score, was, now in sorted(scores, key=lambda each: -each[0]):
        if score >= _ALIKE and now not in pairs and was not in pairs.values():
            pairs[now] = was


def _pair_in_place(old_count: int, new_count: int, pairs: dict[int, int]) -> None:
    """Pair an entry that was wholly retyped with the one that used to follow the same neighbour."""
    spare, wanting = _unpaired(old_count, new_count, pairs)
    free = set(spare)
    for at in wanting:
        if at == 0 or at - 1 in pairs:
            was = pairs[at - 1] + 1 if at else 0
            if was in free:
                free.remove(was)
                pairs[at] = was
