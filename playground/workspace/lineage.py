"""Which entry of its file each resource and URI was. It is carried over every edit, so that a save never guesses."""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from playground.workspace.model import Workspace

Sources = Sequence[int | None]
"""For each entry, the index of the one that it was, or None if it has been added."""


class Lineage(NamedTuple):
    resources: Sources
    uris: Sources

    @classmethod
    def begun(cls, workspace: Workspace) -> "Lineage":
        return cls(range(len(workspace.server.resources)), range(len(workspace.uris)))

    @classmethod
    def saved(cls, workspace: Workspace) -> "Lineage":
        """Give the lineage right after a save, which leaves blank lines out."""
        written = iter(range(len(workspace.uris)))
        return cls.begun(workspace)._replace(uris=[next(written) if uri else None for uri in workspace.uris])

    @classmethod
    def from_data(cls, data: object, workspace: Workspace) -> "Lineage | None":
        match data:
            case [list(resources), list(uris)] if all(isinstance(each, int | None) for each in resources + uris):
                fits = (len(resources), len(uris)) == (len(workspace.server.resources), len(workspace.uris))
                return cls(resources, uris) if fits else None
        return None

    def carried(self, before: Workspace, after: Workspace) -> "Lineage":
        resources, uris = self
        if before.server.resources is not after.server.resources:
            resources = _carried(resources, before.server.resources, after.server.resources)
        if len(before.uris) != len(after.uris):  # No single edit moves a URI.
            uris = _carried(uris, before.uris, after.uris)
        return Lineage(resources, uris)


def _carried(sources: Sources, old: Sequence[Hashable], new: Sequence[Hashable]) -> Sources:
    start = sum(takewhile(bool, map(eq, old, new)))
    end = sum(takewhile(bool, map(eq, reversed(old[start:]), reversed(new[start:]))))
    steps = paired(old[start : len(old) - end], new[start : len(new) - end])
    changed = [None if step is None else sources[start + step] for step in steps]
    return [*sources[:start], *changed, *sources[len(old) - end :]]


def paired(old: Sequence[Hashable], new: Sequence[Hashable]) -> Sources:
    """Pair the entries before and after one edit: equal ones first, and then the others in their order."""
    sources = with_equals_paired([None] * len(new), old, new)
    changed = iter(sorted(set(range(len(old))).difference(sources)))
    return [next(changed, None) if source is None else source for source in sources]


def with_equals_paired(sources: Sources, old: Sequence[Hashable], new: Sequence[Hashable]) -> Sources:
    """Take an added entry for a removed one that is just the same, as after a cut and a paste."""
    removed: dict[Hashable, deque[int]] = defaultdict(deque)
    for index in sorted(set(range(len(old))).difference(sources)):
        removed[old[index]].append(index)
    return [
        removed[entry].popleft() if source is None and removed[entry] else source
        for source, entry in zip(sources, new, strict=True)
    ]
