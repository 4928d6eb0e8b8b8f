"""Following a URI through a server, as its library would."""

from engine.handlers.handler import ConversionError
from engine.libraries.urls import NoUrl
from engine.routing.doubts import doubt_about
from engine.routing.resource import Resource
from engine.routing.server import Server
from engine.routing.trace import Trace
from engine.security.join_arguments import path_arguments
from engine.security.sandbox import join_within
from engine.template.pattern import BreaksRead, CannotTell, Values

_MOST_RESPELLINGS = 16


class Router(Server):
    trace_class = Trace

    def explain(self, uri: str) -> Trace:
        """Follow a URI through every stage, calling no handler."""
        trace = self.route(uri)
        if trace.resource and trace.values is not None:
            self._decide(trace, trace.resource, trace.values)
        if self.has_doubts and (reason := doubt_about(trace)):
            trace.unknown, trace.shows_likely_way = trace.unknown or reason, not trace.unknown
        return trace

    def route(self, uri: str) -> Trace:
        """Follow a URI only as far as its resource and its values."""
        trace = self.trace_class(self, uri)
        try:
            self._route(trace)
        except NoUrl as error:
            trace.no_url = str(error)
        except BreaksRead as error:
            trace.index, trace.resource, trace.values, trace.broken = None, None, None, str(error)
        except CannotTell as error:
            trace.index, trace.resource, trace.values, trace.unknown = None, None, None, str(error)
            trace.routed = trace.url
        return trace

    def _route(self, trace: Trace) -> None:
        library = self.library
        if library.parses_reads:
            trace.url = trace.routed = library.parses_reads(trace.uri)
        if not (winner := self.table.winner(trace.url)):
            return
        trace.index, trace.values = winner
        trace.resource = self.resources[trace.index]
        if library.grammar.respelling and (spelling := self._last_spelling(trace.url, winner)) != trace.url:
            self._reroute(trace, spelling)

    def _last_spelling(self, uri: str, winner: tuple[int, Values] | None) -> str:
        """Follow the library as it writes a matched URI anew, again and again, until that changes nothing."""
        for _ in range(_MOST_RESPELLINGS):
            if winner is None or (resource := self.resources[winner[0]]).is_static:
                return uri
            if (spelling := self.library.grammar.respelled(resource.tree, winner[1], uri)) == uri:
                return uri
            uri, winner = spelling, self.table.winner(spelling)
        raise CannotTell("the library writes this URI anew without end")

    def _reroute(self, trace: Trace, spelling: str) -> None:
        if self.library.parses_reads:
            try:
                spelling = self.library.parses_reads(spelling)
            except NoUrl:
                raise CannotTell(f"the library writes it anew as {spelling}, which is no URL") from None
            spelling = self._last_spelling(spelling, self.table.winner(spelling))
        trace.spelling = spelling
        winner = self.table.winner(spelling)
        if winner != (trace.index, trace.values):
            trace.routed = spelling
            trace.index, trace.values = winner or (None, None)
            trace.resource = None if trace.index is None else self.resources[trace.index]

    def _decide(self, trace: Trace, resource: Resource, values: Values) -> None:
        if self.library.has_rules and (violation := self.policy_in_force(resource.spec).violation(values)):
            trace.likely, trace.violation = "rejected", violation
            return
        if resource.unmodelled:
            trace.unknown = resource.unmodelled
            return
        converter, unknown = resource.converter, None
        if resource.handler and resource.handler.unknowns:
            unknown = resource.possible_context or next(
                (p for p in resource.handler.unknowns if p.name in values), None
            )
        try:
            # A parameter that may be a Context would otherwise be reported as missing.
            may_be_missing = (
                converter and unknown and resource.possible_context and unknown.name in converter.handler.by_name
            )
            given = {**values, unknown.name: ""} if unknown and may_be_missing else values
            arguments = converter.convert(given) if converter else values
        except ConversionError as failure:
            trace.likely, trace.failure = "invalid", failure
            return
        trace.likely = "served"
        if unknown:
            trace.unknown_parameter = unknown.name
            trace.unknown = f"{unknown.name}: {unknown.unknown} is not a known type"
            return
        trace.arguments = arguments
        if (root := resource.root) is not None:
            try:
                trace.path = join_within(self.spec.folder, root, path_arguments(resource.tree, arguments))
            except (ValueError, OSError, RuntimeError, KeyError) as error:  # A symlink loop fails a handler too.
                trace.likely, trace.escape = "escaped", str(error)
