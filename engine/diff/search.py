"""Finding, for each resource, a URI for each way in which it differs. Both routers confirm every one."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import get_args

from engine.diff.causes import Finding, cause_of
from engine.diff.neighbours import Shape, one_of_each_form, rivals_of
from engine.diff.probes import Probes
from engine.diff.sides import Kind, Pair, Read, Sides
from engine.wording import clip

Sort = tuple[Pair, Kind | None, bool]
"""A resource, a kind of difference, and whether that gets past a rule."""


def owner_of(sides: Sides, read: Read) -> Pair:
    """Give the resource that a difference is told under: the one that served it before, or else after."""
    pair = sides.pair_of(read.after if read.kind == "opens" else read.before)
    assert pair is not None
    return pair


class Search:
    def __init__(self, sides: Sides, *, thorough: bool = True) -> None:
        """Unless it is `thorough`, only URIs that people send are tried, against fewer rivals."""
        self.sides, self._thorough = sides, thorough
        self.rivals = rivals_of(sides)
        if not thorough:
            self.rivals = {pair: one_of_each_form(sides, pair, each) for pair, each in self.rivals.items()}
        self.findings: dict[Pair, dict[Hashable, Finding]] = {pair: {} for pair in sides.pairs}
        self.unknown: dict[Pair, str] = {}
        """Why some ordinary read of a resource could not be compared."""
        self.shapes: dict[Pair, Hashable] = {}
        self.tried = 0
        self._searched: dict[Hashable, tuple[Shape, list[Finding], list[str]]] = {}

    def go_through(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            shape = Shape(self.sides, [pair, *self.rivals.get(pair, ())])
            self.shapes[pair] = shape.key
            if shape.key not in self._searched or not self._repeat(pair, shape):
                self._searched[shape.key] = shape, *self._explore(pair)

    def _keep(self, finding: Finding) -> None:
        sort = self._sort_of(finding.read)
        kept = self.findings[sort[0]]
        if not finding.is_rare:
            kept.pop(sort, None)
            kept.setdefault((sort, finding.cause), finding)
        elif all(self._sort_of(each.read) != sort for each in kept.values()):
            kept[sort] = finding

    def _read(self, uri: str) -> Read:
        self.tried += 1
        return self.sides.read(uri)

    def _repeat(self, pair: Pair, shape: Shape) -> bool:
        """Try what was found on another resource of this shape, and tell whether all of it holds here."""
        source, findings, unknown = self._searched[shape.key]
        reads = [self._read(uri) for uri in shape.carried([*(each.read.uri for each in findings), *unknown], source)]
        for read, finding in zip(reads, findings, strict=False):
            if _outcomes(read) != _outcomes(finding.read):
                return False
        for read in reads[len(findings) :]:
            if not read.unknown:
                return False
            self.unknown[pair] = read.unknown
        for read, finding in zip(reads, findings, strict=False):
            self._keep(finding._replace(read=read))
        return True

    def _explore(self, pair: Pair) -> tuple[list[Finding], list[str]]:
        """Give the first URI of each cause, any rare one that shows another kind, and one whose answer is unknown."""
        sides = self.sides
        own = [each for each in sides.resources_of(pair) if each.works]
        rivals = [each for other in self.rivals.get(pair, ()) for each in sides.resources_of(other) if each.works]
        twins = [(each, [twin for twin in own if twin is not each]) for each in own]
        probes = [Probes(each, others, rivals, thorough=self._thorough) for each, others in twins]
        found: dict[Hashable, Finding] = {}
        unknown: list[str] = []
        ordinary = dict.fromkeys(chain.from_iterable(each.ordinary() for each in probes))
        reads = [self._read(uri) for uri in ordinary]
        if _is_never_served(pair, reads):
            self.unknown[pair] = f"no value was found that the handler of {clip(own[0].spec.template, 60)} takes"
        for read in reads:
            if read.kind:
                finding = Finding(read, cause_of(sides, read))
                found.setdefault((*self._sort_of(read), finding.cause), finding)
            elif read.unknown and not unknown:
                unknown.append(read.uri)
                self.unknown[pair] = read.unknown
        findings = list(found.values())
        if self._thorough:
            rare = chain.from_iterable(each.rare() for each in probes)
            findings += self._other_sorts(pair, findings, rare, seen=set(ordinary))
        for finding in findings:
            self._keep(finding)
        return findings, unknown

    def _other_sorts(self, pair: Pair, known: Sequence[Finding], uris: Iterable[str], seen: set[str]) -> list[Finding]:
        """Give the first of these URIs to show each sort that is not yet known."""
        sides, found = self.sides, []
        sorts = {self._sort_of(finding.read) for finding in known}
        wanted = self._possible_sorts(pair) - sorts
        for uri in uris:
            if not wanted:
                break
            if uri in seen:
                continue
            seen.add(uri)
            self.tried += 1
            before = sides.before.explain(uri)
            could_show = ("breaks", "changes") if before.likely == "served" else ("opens",)
            if not any(kind in could_show for _, kind, _ in wanted):
                continue
            read = sides.judged(before, sides.after.explain(uri))
            if read.kind and (sort := self._sort_of(read)) not in sorts:
                sorts.add(sort)
                wanted.discard(sort)
                found.append(Finding(read, cause_of(sides, read), is_rare=True))
        return found

    def _possible_sorts(self, pair: Pair) -> set[Sort]:
        """Once all of these are found, a resource and its rivals have nothing more to show."""
        before = self.sides.before
        sorts: set[Sort] = set()
        for owner in (pair, *self.rivals.get(pair, ())):
            sorts |= {(owner, kind, False) for kind in get_args(Kind)}
            if before.library.has_rules or any(each.root for each in self.sides.resources_of(owner)):
                sorts.add((owner, "opens", True))
        return sorts

    def _sort_of(self, read: Read) -> Sort:
        return owner_of(self.sides, read), read.kind, read.is_past_a_rule


def _is_never_served(pair: Pair, reads: Sequence[Read]) -> bool:
    """Tell whether, on one side, values reach the handler's door and none gets in."""
    on_each_side = (
        {read.before.likely for read in reads if read.before.index == pair.before},
        {read.after.likely for read in reads if read.after.index == pair.after},
    )
    return any("invalid" in outcomes and "served" not in outcomes for outcomes in on_each_side)


def _outcomes(read: Read) -> tuple[object, ...]:
    return read.kind, read.before.likely, read.after.likely
