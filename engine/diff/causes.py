"""Why a read differs, in words that hold for every resource that it happens to."""

from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from engine.analysis.releases import router_of
from engine.diff.sides import Read, Sides
from engine.libraries.urls import url_changes
from engine.model.codes import CODES
from engine.model.policy import RULES
from engine.routing.resource import Resource
from engine.routing.trace import Trace
from engine.template.pattern import BreaksRead, CannotTell, Miss
from engine.wording import quoted

_EDITED = "the template has changed"


class Cause(NamedTuple):
    text: str
    detail: str = ""
    """Tells apart the cases that are each worth a witness."""


class Finding(NamedTuple):
    read: Read
    cause: Cause
    times: int = 0
    """How often the user's own URIs hold it."""
    is_rare: bool = False
    """People seldom send such a URI. It is told only where no other shows its kind."""


def cause_of(sides: Sides, read: Read) -> Cause:
    return _Inquiry(sides, read.before, read.after).cause()


def _miss(resource: Resource, trace: Trace) -> Miss | None:
    with suppress(BreaksRead, CannotTell):
        return resource.pattern.miss(trace.routed)
    return None


class _Inquiry:
    """Goes through the stages, to the first at which two traces part."""

    def __init__(self, sides: Sides, before: Trace, after: Trace) -> None:
        self._sides, self._before, self._after = sides, before, after
        self._served, self._other = (before, after) if before.likely == "served" else (after, before)

    def cause(self) -> Cause:
        return (
            self._registration(self._served, self._other)
            or self._url()
            or self._route()
            or self._security()
            or self._values()
            or self._conversion()
        )

    def _name(self, trace: Trace) -> str:
        if self._sides.has_one_library:
            return "the old server" if trace is self._before else "the new server"
        return trace.library.title

    def _twin(self, trace: Trace) -> int | None:
        """Give the position, on the other side, of the resource that decided."""
        counterparts = self._sides.later if trace is self._before else self._sides.earlier
        return None if trace.index is None else counterparts.get(trace.index)

    def _registration(self, taker: Trace, other: Trace) -> Cause | None:
        it = "the resource" if taker is self._served else "a resource that comes first"
        if (twin := self._twin(taker)) is None:
            return Cause(f"{it} is removed" if taker is self._before else f"{it} is new")
        if refusals := other.router.refusals(twin):
            return Cause(f"{self._name(other)} refuses {it}", CODES[refusals[0].code].summary)
        if faults := other.router.resources[twin].faults:
            return Cause(f"on {self._name(other)} {it} never matches", CODES[faults[0].problem.code].summary)
        if other.broken:
            return Cause(f"on {self._name(other)} a template that cannot be compiled fails the read")
        return Cause(f"{self._name(other)} takes only a valid URL") if other.no_url else None

    def _url(self) -> Cause | None:
        before, after = self._before, self._after
        if before.url != after.url:
            parser = before if before.url != before.uri else after
            again = router_of(after if parser is before else before).explain(parser.url)
            read = self._sides.judged(before, again) if parser is before else self._sides.judged(again, after)
            if read.kind and read.before.url == read.after.url:
                return _Inquiry(self._sides, read.before, read.after).cause()
            change = url_changes(parser.uri, parser.url)[0]
            return Cause(f"{self._name(parser)} parses the URI as a URL first", change)
        if before.routed != after.routed:
            writer = before if before.routed != before.url else after
            return Cause(f"{self._name(writer)} writes a matched URI anew, and routes that")
        return None

    def _route(self) -> Cause | None:
        if self._twin(self._served) == self._other.index:
            return None
        for taker, other in ((self._served, self._other), (self._other, self._served)):
            if taker.resource is None:
                continue
            if cause := self._registration(taker, other):
                return cause
            twin = other.router.resources[self._twin(taker) or 0]
            if miss := _miss(twin, other):
                cause = self._missed(other, miss)
                return cause if twin.spec.template == taker.template else cause._replace(text=_EDITED)
        if self._other.resource is None:
            return Cause(f"{self._name(self._other)} does not find the resource under this spelling")
        return Cause("another resource is tried first")

    def _missed(self, trace: Trace, miss: Miss) -> Cause:
        name, char = self._name(trace), trace.routed[miss.span[0] : miss.span[0] + 1]
        if miss.kind in ("stop", "extra") and char in ("?", "#"):
            return Cause(f"on {name} a query or a fragment that the template lacks is a miss", quoted(char))
        if miss.kind == "stop":
            return Cause(f"on {name} a variable stops at more characters", quoted(char))
        if miss.kind == "empty":
            return Cause(f"on {name} a value cannot be empty")
        return Cause(f"{name} reads the template otherwise", miss.kind)

    def _security(self) -> Cause | None:
        stopped = self._other
        if stopped.escape:
            return Cause(f"on {self._name(stopped)} safe_join keeps the path within its root")
        if stopped.rule is None:
            return None
        if not self._served.library.has_rules:
            return Cause(f"{self._name(stopped)} has security rules", RULES[stopped.rule].title)
        if self._served.policy.violation(stopped.values or {}) is None:
            return Cause("the security policy has changed", RULES[stopped.rule].title)
        return None

    def _values(self) -> Cause | None:
        before, after = self._before, self._after
        old, new = before.values or {}, after.values or {}
        if old == new:
            return None
        if before.template != after.template:
            return Cause(_EDITED, "values")
        if before.library.decodes != after.library.decodes and _decoded(old) in (new, _decoded(new)):
            decoder, other = (before, after) if before.library.decodes else (after, before)
            return Cause(f"{self._name(decoder)} percent-decodes values, and {self._name(other)} does not")
        name = next(name for name in {**old, **new} if old.get(name) != new.get(name))
        if name not in old or name not in new:
            lacking = after if name in old else before
            return Cause(f"{self._name(lacking)} takes no value from this part of the URI")
        if isinstance(old[name], list) != isinstance(new[name], list):
            return Cause(f"{self._name(before if isinstance(old[name], list) else after)} splits a value into a list")
        if str(old[name]).replace("+", " ") == str(new[name]).replace("+", " "):
            return Cause(f'on {self._name(after if "+" in str(old[name]) else before)} a "+" in a query is a space')
        return Cause("the values are cut out of the URI at other places")

    def _conversion(self) -> Cause:
        before, after = self._before, self._after
        for trace, other in ((before, after), (after, before)):
            if trace.library.conversion is None and other.library.conversion:
                return Cause(f"{self._name(trace)} converts nothing and has no defaults")
        handlers = [trace.resource.handler if trace.resource else None for trace in (before, after)]
        old, new = ([str(each) for each in handler.parameters] if handler else None for handler in handlers)
        if old == new and before.router.spec.enums != after.router.spec.enums:
            return Cause("an Enum has changed")
        if old != new or self._sides.has_one_library:
            return Cause("the handler's parameters have changed")
        conversion = after.library.conversion
        return Cause(f"on {self._name(after)}, {conversion.summary if conversion else 'the values are others'}")


def _decoded(values: dict[str, str | list[str]]) -> dict[str, str | list[str]]:
    return {
        name: unquote(value) if isinstance(value, str) else [unquote(item) for item in value]
        for name, value in values.items()
    }
