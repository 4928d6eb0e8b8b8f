"""The way of one URI through URL parsing, route, match, decode, security, convert and sandbox."""

from contextlib import suppress
from functools import cached_property
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

from engine.handlers.handler import ConversionError
from engine.libraries.library import ClientError, Library
from engine.model.policy import ResourceSecurity, Violation
from engine.model.problems import Span
from engine.routing.alignment import origins
from engine.routing.resource import Resource
from engine.routing.server import Server
from engine.security.hazards import Hazard, find_hazards
from engine.security.sandbox import ESCAPE_MESSAGE
from engine.template.encoding import raw_span
from engine.template.pattern import CannotTell, Capture, Miss, QueryKey, Values

Outcome = Literal["served", "no_match", "rejected", "invalid", "escaped", "unknown"]

_NEAREST = 3


class NearMiss(NamedTuple):
    position: int
    resource: Resource
    miss: Miss


class Trace:
    """The verdict's own facts are fields; explanations are worked out when first asked for."""

    router: Server
    uri: str
    """As it was sent."""
    url: str
    """As the library's URL parser leaves it, if it has one."""
    routed: str
    """The text that was matched, in which all spans lie: `url`, unless writing it anew made a difference."""
    likely: Outcome = "no_match"
    """What the stages gave, whether or not that is certain."""
    unknown: str | None = None
    """Why the outcome cannot be known."""
    index: int | None = None
    """The position of the resource that decided."""
    resource: Resource | None = None
    values: Values | None = None
    """Matched and, if the library does that, decoded."""
    arguments: dict[str, Any] | None = None
    spelling: str = ""
    """The URI as the library has written it anew."""
    no_url: str = ""
    """Why the library's URL parser refuses the URI."""
    broken: str = ""
    """The library's error on reaching a template that it cannot compile."""
    shows_likely_way: bool = False
    """The outcome is unknown, but every stage was gone through."""
    violation: Violation | None = None
    failure: ConversionError | None = None
    unknown_parameter: str | None = None
    path: PurePath | None = None
    """What `safe_join` returned."""
    escape: str | None = None

    def __init__(self, router: Server, uri: str) -> None:
        self.router = router
        self.uri = self.url = self.routed = uri

    @property
    def outcome(self) -> Outcome:
        return "unknown" if self.unknown else self.likely

    @property
    def library(self) -> Library:
        return self.router.library

    @property
    def template(self) -> str | None:
        return self.resource.spec.template if self.resource else None

    @property
    def policy(self) -> ResourceSecurity:
        return self.router.policy_in_force(self.resource.spec if self.resource else None)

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
        replies = self.library.replies
        if self.outcome in ("served", "unknown"):
            return None
        if self.no_url:
            return self._worded(replies.no_url)
        if self.broken:
            return self._worded(replies.broken, self.broken)
        if self.escape:
            return self.handler_error(ESCAPE_MESSAGE)
        if self.failure is None:
            return self._worded(replies.not_found)
        if self.failure.said and replies.bad_value:
            return self._worded(replies.bad_value, self.failure.said)
        return self.handler_error(self.failure.said or self._pydantic_message())

    def _pydantic_message(self) -> str:
        passed_on = "{error}" in self.library.replies.failed.message
        converter = self.resource.converter if self.resource and passed_on else None
        return converter.pydantic_message(self.values or {}) if converter else ""

    def handler_error(self, cause: str) -> ClientError:
        """What the client sees if conversion or the handler raises."""
        replies = self.library.replies
        code, message = replies.static_failed if self.resource and self.resource.is_static else replies.failed
        if self.router.spec.masks_errors and self.library.can_mask_errors:
            message = message.removesuffix(": {error}")
        return self._worded(ClientError(code, message), cause)

    def _worded(self, reply: ClientError, error: str = "") -> ClientError:
        return ClientError(reply.code, reply.message.format(sent=self.uri, uri=self.spelling or self.url, error=error))

    @property
    def _is_a_miss(self) -> bool:
        certain = not self.unknown or self.shows_likely_way
        return certain and self.likely == "no_match" and not self.no_url and not self.broken

    @cached_property
    def captures(self) -> list[Capture]:
        return self.resource.pattern.captures(self.routed) if self.resource and not self.resource.is_static else []

    @cached_property
    def query_keys(self) -> list[QueryKey]:
        return self.resource.pattern.query_keys(self.routed) if self.resource else []

    @cached_property
    def culprit(self) -> Span | None:
        """The characters of the URI that made the read fail."""
        if self._is_a_miss:
            return self.nearest[0].miss.span if self.nearest else None
        cause = self.violation or self.failure
        capture = next((capture for capture in self.captures if capture.name == self.parameter), None)
        if cause is None or capture is None:
            return None
        items = capture.items or ()
        start, end = items[cause.item] if cause.item is not None and cause.item < len(items) else capture.span
        if self.violation is None:
            return start, end
        first, last = raw_span(self.routed[start:end], self.violation.span)
        return start + first, start + last

    def in_uri(self, span: Span) -> Span:
        """Find the part of the URI as it was sent that became this span of the routed text."""
        if self.routed == self.uri:
            return span
        return self._places[span[0]], self._places[span[1]]

    @cached_property
    def _places(self) -> list[int]:
        return origins(self.routed, self.uri)

    @cached_property
    def also(self) -> list[int]:
        """The positions of the other resources that match and never get the URI."""
        return [index for index in self.router.table.matching(self.routed) if index != self.index]

    @cached_property
    def nearest(self) -> list[NearMiss]:
        """On a miss, the resources that the URI comes closest to."""
        if not self._is_a_miss:
            return []
        misses = []
        for index in self.router.table.neighbours(self.routed):
            resource = self.router.resources[index]
            with suppress(CannotTell):
                if resource.spec.template and (miss := resource.pattern.miss(self.routed)):
                    misses.append(NearMiss(index, resource, miss))
        misses.sort(key=lambda near: (near.miss.kind in ("start", "too-long"), -near.miss.agreed))
        scheme = len(self.uri.partition(":")[0])
        return misses[:1] + [near for near in misses[1:_NEAREST] if near.miss.agreed >= scheme]

    @cached_property
    def refused(self) -> list[int]:
        """On a miss, the refused resources that it may have been meant for."""
        if not self._is_a_miss or not self.router.table.refused:
            return []
        scheme = self.uri.partition(":")[0]
        refused = self.router.table.refused
        alike = [at for at in refused if self.router.resources[at].spec.template.startswith(scheme + ":")]
        return alike if alike or self.nearest else refused

    @cached_property
    def hazards(self) -> list[Hazard]:
        if self.resource is None or not self.values or self.violation or self.failure:
            return []
        library = self.library
        return find_hazards(self.resource.tree, self.values, has_rules=library.has_rules, decoded=library.decodes)
