"""The way of one URI through route, match, decode, security, convert and sandbox."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

from engine.handlers.handler import ConversionError
from engine.model.policy import STRICT, ResourceSecurity, Violation
from engine.model.problems import Span
from engine.model.spec import Doubt
from engine.routing.resource import Resource
from engine.routing.server import Server
from engine.security.hazards import Hazard, find_hazards
from engine.template.captures import Capture, QueryKey, captures, query_keys
from engine.template.encoding import raw_span
from engine.template.matcher import Values
from engine.template.miss import Miss, explain_miss

Outcome = Literal["served", "no_match", "rejected", "invalid", "escaped", "unknown"]

_NEAREST = 3


class ClientError(NamedTuple):
    code: int
    message: str


class NearMiss(NamedTuple):
    position: int
    resource: Resource
    miss: Miss


@dataclass(eq=False, repr=False)
class Trace:
    """The verdict's own facts are fields; explanations are worked out when first asked for."""

    router: Server
    uri: str
    outcome: Outcome = "no_match"
    index: int | None = None
    """The position of the resource that decided."""
    resource: Resource | None = None
    values: Values | None = None
    """Matched and decoded."""
    violation: Violation | None = None
    failure: ConversionError | None = None
    unknown: str | None = None
    """Why the outcome cannot be known."""
    unknown_parameter: str | None = None
    arguments: dict[str, Any] | None = None
    path: PurePath | None = None
    """What `safe_join` returned."""
    escape: str | None = None

    @property
    def template(self) -> str | None:
        return self.resource.spec.template if self.resource else None

    @property
    def policy(self) -> ResourceSecurity:
        return self.router.spec.policy_of(self.resource.spec) if self.resource else self.router.security

    @property
    def rule(self) -> str | None:
        return self.violation.rule.id if self.violation else None

    @property
    def parameter(self) -> str | None:
        culprit = self.violation or self.failure
        return culprit.parameter if culprit else self.unknown_parameter

    @property
    def error(self) -> ClientError | None:
        """What the client sees."""
        if self.outcome in ("no_match", "rejected"):
            return ClientError(-32602, f"Unknown resource: {self.uri}")
        return self.handler_error if self.outcome in ("invalid", "escaped") else None

    @property
    def handler_error(self) -> ClientError:
        """What the client sees if conversion or the handler raises."""
        static = self.resource and self.resource.is_static
        return ClientError(
            -32603, f"Error {'reading resource' if static else 'creating resource from template'} {self.uri}"
        )

    @property
    def doubts(self) -> list[Doubt]:
        """What was not resolved in the server's source and could change this verdict.

        A resource of whose URI nothing at all is known leaves the verdict standing, with this as its caveat.
        """
        return [doubt for doubt in self.router.spec.doubts if self._depends_on(doubt)]

    def _depends_on(self, doubt: Doubt) -> bool:
        if not doubt.policy:
            could_win = self.resource is None or (not self.resource.is_static and (self.index or 0) >= doubt.position)
            return could_win and self.uri.startswith(doubt.start)
        inherits = self.resource is not None and self.resource.spec.security is None
        applies = inherits and doubt.template in (None, self.template)
        return applies and STRICT.violation(self.values or {}) is not None

    @cached_property
    def captures(self) -> list[Capture]:
        return captures(self.resource.template, self.uri) if self.resource and self.resource.tree.slots else []

    @cached_property
    def query_keys(self) -> list[QueryKey]:
        return list(query_keys(self.resource.template, self.uri)) if self.resource else []

    @cached_property
    def culprit(self) -> Span | None:
        """The characters of the URI that made the read fail."""
        if self.outcome == "no_match":
            return self.nearest[0].miss.span if self.nearest else None
        cause = self.violation or self.failure
        capture = next((capture for capture in self.captures if capture.name == self.parameter), None)
        if cause is None or capture is None:
            return None
        items = capture.items or ()
        start, end = items[cause.item] if cause.item is not None and cause.item < len(items) else capture.span
        if self.violation is None:
            return start, end
        first, last = raw_span(self.uri[start:end], self.violation.span)
        return start + first, start + last

    @cached_property
    def also(self) -> list[int]:
        """The positions of the other resources that match and never get the URI."""
        return [index for index in self.router.table.matching(self.uri) if index != self.index]

    @cached_property
    def nearest(self) -> list[NearMiss]:
        """On a miss, the resources that the URI comes closest to."""
        if self.outcome != "no_match":
            return []
        resources = self.router.resources
        misses = [
            NearMiss(index, resources[index], miss)
            for index in self.router.table.neighbours(self.uri)
            if resources[index].spec.template and (miss := explain_miss(resources[index].template, self.uri))
        ]
        misses.sort(key=lambda near: (near.miss.kind in ("start", "too-long"), -near.miss.agreed))
        scheme = len(self.uri.partition(":")[0])
        return misses[:1] + [near for near in misses[1:_NEAREST] if near.miss.agreed >= scheme]

    @cached_property
    def refused(self) -> list[int]:
        """On a miss, the refused resources that it may have been meant for."""
        if self.outcome != "no_match":
            return []
        scheme = self.uri.partition(":")[0]
        refused = self.router.table.refused
        alike = [at for at in refused if self.router.resources[at].spec.template.startswith(scheme + ":")]
        return alike if alike or self.nearest else refused

    @cached_property
    def hazards(self) -> list[Hazard]:
        reaches_handler = self.outcome in ("served", "escaped", "unknown")
        return (
            find_hazards(self.resource.tree, self.values) if self.resource and self.values and reaches_handler else []
        )
