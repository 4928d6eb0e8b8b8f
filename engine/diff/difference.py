"""All that differs between two servers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from engine.diff.causes import Finding, cause_of
from engine.diff.proof import changed_pairs, open_questions
from engine.diff.rewrites import Rewrite, rewrites_for
from engine.diff.search import Search, owner_of
from engine.diff.sides import Kind, Pair, Read, Sides
from engine.model.diagnostic import Diagnostic
from engine.model.problems import Problem
from engine.routing.doubts import DEPENDS
from engine.routing.resource import Resource
from engine.routing.router import Router

_WORST_FIRST = ("breaks", "changes", "opens")


class Refusal(NamedTuple):
    resource: Resource
    problem: Problem


@dataclass
class Group:
    """The findings of one kind and one cause."""

    search: Search
    kind: Kind
    is_past_a_rule: bool
    cause: str
    findings: dict[Pair, list[Finding]] = field(default_factory=dict)

    @property
    def sides(self) -> Sides:
        return self.search.sides

    def rewrites(self, most: int | None = None) -> dict[Pair, Rewrite]:
        """Give those of all its resources, or of the first few. Checking them takes longer than the search."""
        findings = dict(islice(self.findings.items(), most))
        return {} if self.kind == "opens" else rewrites_for(self.search, findings, self.cause)


class Difference:
    def __init__(self, sides: Sides) -> None:
        self.sides = sides
        self._search = Search(sides)
        self.searched = changed_pairs(sides, self._search.rivals)
        self._search.go_through(self.searched)
        self.replayed: Counter[str] = Counter()
        """The user's own URIs, by kind, or as "alike", "unserved" or "unknown"."""
        self.failures: Sequence[Diagnostic] = ()
        """Why the new source cannot be imported."""
        self.unread: Sequence[str] = ()
        """What is wrong with each file that may hold a server, and could not be read."""
        self._given: dict[str, Finding] = {}
        self._unknown_reads: dict[str, None] = {}

    def replay(self, uris: Iterable[str]) -> None:
        """Add the user's own URIs. Only those that differ are kept."""
        for uri in uris:
            known = self._given.get(uri)
            read = known.read if known else self.sides.read(uri)
            sameness = "unknown" if read.unknown else "alike" if read.before.outcome == "served" else "unserved"
            self.replayed[read.kind or sameness] += 1
            if read.kind:
                finding = known or Finding(read, cause_of(self.sides, read))
                self._given[uri] = finding._replace(times=finding.times + 1)
            elif read.unknown:
                self._unknown_reads[read.unknown] = None

    @property
    def tried(self) -> int:
        return self._search.tried

    @cached_property
    def groups(self) -> list[Group]:
        """The worst kind first, and the user's own URIs before those that were found. Ask once all are replayed."""
        found = (each for findings in self._search.findings.values() for each in findings.values())
        groups: dict[tuple[Kind, bool, str], Group] = {}
        for finding in (*self._given.values(), *(each for each in found if each.read.uri not in self._given)):
            read = finding.read
            assert read.kind is not None
            key = read.kind, read.is_past_a_rule, finding.cause.text
            if key not in groups:
                groups[key] = Group(self._search, *key)
            groups[key].findings.setdefault(owner_of(self.sides, read), []).append(finding)
        return sorted(groups.values(), key=lambda group: (_WORST_FIRST.index(group.kind), not group.is_past_a_rule))

    @cached_property
    def refusals(self) -> list[Refusal]:
        """The resources that the new server refuses, and the old one did not."""
        before, after = self.sides.before, self.sides.after
        refused = [] if after.library.doubt else after.table.refused
        return [
            Refusal(after.resources[position], after.refusals(position)[0])
            for position in refused
            if (old := self.sides.earlier.get(position)) is None or not before.refusals(old)
        ]

    @property
    def unknown(self) -> list[str]:
        reasons = (*self._search.unknown.values(), *self._unknown_reads)
        of_reads = (each for each in reasons if not each.startswith(DEPENDS))
        return list(dict.fromkeys([*self.unread, *open_questions(self.sides), *of_reads]))

    @cached_property
    def likely(self) -> list[Read]:
        """Of the reads that a source leaves unknown, one of each kind and cause that differs if all is as it seems."""
        sides = self.sides
        if (
            not (sides.before.has_doubts or sides.after.has_doubts)
            or sides.before.library.doubt
            or sides.after.library.doubt
        ):
            return []
        groups = Difference(Sides(_as_it_seems(sides.before), _as_it_seems(sides.after), sides.later)).groups
        per_group = ([finding.read for each in group.findings.values() for finding in each] for group in groups)
        firsts = (next((read for read in reads if sides.read(read.uri).unknown), None) for reads in per_group)
        return [read for read in firsts if read]

    @property
    def is_proven_alike(self) -> bool:
        return not (self.searched or self.failures or self.unread or open_questions(self.sides))

    @property
    def fails(self) -> bool:
        """A client may be hurt, or a guard is gone."""
        return bool(self.refusals or self.failures) or any(
            group.kind != "opens" or group.is_past_a_rule for group in self.groups
        )


def _as_it_seems(router: Router) -> Router:
    resources = tuple(each._replace(assumption="", group="", mounted=False) for each in router.spec.resources)
    return router.edited(router.spec._replace(resources=resources, doubts=()))


def difference_of(before: Router, after: Router) -> Difference:
    return Difference(Sides(before, after))
