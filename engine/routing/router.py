"""Following a URI through a server, as its library would."""

from engine.handlers.handler import ConversionError
from engine.routing.resource import Resource
from engine.routing.server import Server
from engine.routing.trace import Trace
from engine.security.join_arguments import path_arguments
from engine.security.sandbox import join_within
from engine.template.matcher import Values


class Router(Server):
    trace_class = Trace

    def explain(self, uri: str) -> Trace:
        """Follow a URI through every stage, calling no handler."""
        if winner := self.table.winner(uri):
            index, values = winner
            trace = self.trace_class(self, uri, "served", index, self.resources[index], values)
            self._decide(trace, self.resources[index], values)
        else:
            trace = self.trace_class(self, uri)
        if self.spec.doubts and (doubt := next((each for each in trace.doubts if each.policy or each.start), None)):
            return self.trace_class(
                self, uri, "unknown", trace.index, trace.resource, trace.values, unknown=doubt.message
            )
        return trace

    def _decide(self, trace: Trace, resource: Resource, values: Values) -> None:
        trace.violation = self.spec.policy_of(resource.spec).violation(values)
        if trace.violation:
            trace.outcome = "rejected"
            return
        handler = resource.handler
        unknown = None
        if handler and handler.unknowns:
            unknown = resource.possible_context or next((p for p in handler.unknowns if p.name in values), None)
        try:
            # A parameter that may be a Context would otherwise be reported as missing.
            given = {**values, unknown.name: ""} if unknown and resource.possible_context else values
            arguments = handler.convert(given) if handler else values
        except ConversionError as failure:
            trace.outcome, trace.failure = "invalid", failure
            return
        if unknown:
            trace.outcome, trace.unknown_parameter = "unknown", unknown.name
            trace.unknown = f"{unknown.name}: {unknown.unknown} is not a known type"
            return
        trace.arguments = arguments
        if (root := resource.root) is not None:
            try:
                parts = path_arguments(resource.tree, arguments)
                trace.path = join_within(self.spec.folder, root, parts)
            except (ValueError, OSError, RuntimeError, KeyError) as error:  # A symlink loop fails a handler too.
                trace.outcome, trace.escape = "escaped", str(error)
