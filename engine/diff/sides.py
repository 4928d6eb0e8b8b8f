"""A server before and after a change, with each resource's counterpart."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from engine.routing.resource import Resource
from engine.routing.router import Router
from engine.routing.trace import Trace

Kind = Literal["breaks", "changes", "opens"]
_STOPPED_FOR_SAFETY = ("rejected", "escaped")


class Pair(NamedTuple):
    """One resource's positions. It has only one if it is new or removed."""

    before: int | None
    after: int | None


class Read(NamedTuple):
    """One URI on both sides."""

    before: Trace
    after: Trace
    kind: Kind | None
    """None if the answers are alike, or one of them is unknown."""

    @property
    def uri(self) -> str:
        return self.before.uri

    @property
    def unknown(self) -> str | None:
        return self.before.unknown or self.after.unknown

    @property
    def is_past_a_rule(self) -> bool:
        return self.kind == "opens" and self.before.outcome in _STOPPED_FOR_SAFETY


def arguments_of(trace: Trace) -> str:
    """As text, since 1, 1.0 and True are equal."""
    return repr(sorted((trace.arguments or {}).items()))


def _ways_to_know(before: Router, after: Router) -> Iterator[Callable[[Resource], Hashable]]:
    """Give what makes two resources the same one, the surest first. None pairs nothing."""
    uses = [Counter(resource.name for resource in side.resources) for side in (before, after)]

    def own_name(resource: Resource) -> str | None:
        is_unique = uses[0][resource.name] == uses[1][resource.name] == 1
        return resource.name if is_unique and resource.spec.handler else None

    def template_if_renamed(resource: Resource) -> str | None:
        """A handler that is there on both sides has not been renamed, but has taken over or handed over."""
        is_on_both = uses[0][resource.name] and uses[1][resource.name]
        return None if is_on_both and resource.spec.handler else resource.spec.template

    yield lambda resource: (resource.name, resource.spec.template)
    yield own_name
    yield template_if_renamed
    yield lambda resource: resource.name
    if len(before.resources) == len(after.resources) == 1:
        yield lambda resource: "the only one"


def _counterparts(before: Router, after: Router) -> dict[int, int]:
    later: dict[int, int] = {}
    for key_of in _ways_to_know(before, after):
        taken = set(later.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for position, resource in enumerate(after.resources):
            if position not in taken:
                waiting[key_of(resource)].append(position)
        for position, resource in enumerate(before.resources):
            if position not in later and (key := key_of(resource)) is not None and waiting[key]:
                later[position] = waiting[key].popleft()
    return later


class Sides:
    def __init__(self, before: Router, after: Router, later: dict[int, int] | None = None) -> None:
        """`later` gives each kept resource's new position, where that is known."""
        self.before, self.after = before, after
        self.later = _counterparts(before, after) if later is None else later
        self.earlier = {new: old for old, new in self.later.items()}
        self.pairs = [Pair(old, self.later.get(old)) for old in range(len(before.resources))]
        self.pairs += [Pair(None, new) for new in range(len(after.resources)) if new not in self.earlier]

    @property
    def has_one_library(self) -> bool:
        """Two releases between which nothing changed count as one."""
        old, new = self.before.library, self.after.library
        return (old.package, old.newest_release, old.changes_to_come, old.doubt) == (
            new.package,
            new.newest_release,
            new.changes_to_come,
            new.doubt,
        )

    @cached_property
    def templates_after(self) -> set[str]:
        return {each.template for each in self.after.spec.resources}

    def resources_of(self, pair: Pair) -> list[Resource]:
        sides = zip((self.before, self.after), pair, strict=True)
        return [side.resources[position] for side, position in sides if position is not None]

    def pair_of(self, trace: Trace) -> Pair | None:
        """Give the resource that decided a read."""
        if trace.index is None:
            return None
        if trace.router is self.before:
            return Pair(trace.index, self.later.get(trace.index))
        return Pair(self.earlier.get(trace.index), trace.index)

    def read(self, uri: str) -> Read:
        return self.judged(self.before.explain(uri), self.after.explain(uri))

    def judged(self, before: Trace, after: Trace) -> Read:
        was_served, is_served = before.likely == "served", after.likely == "served"
        if before.unknown or after.unknown or not (was_served or is_served):
            return Read(before, after, None)
        if was_served != is_served:
            return Read(before, after, "breaks" if was_served else "opens")
        is_alike = self.later.get(before.index or 0) == after.index and arguments_of(before) == arguments_of(after)
        return Read(before, after, None if is_alike else "changes")
