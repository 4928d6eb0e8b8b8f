"""`Router`: static resources and ordered templates, read as `MCPServer` reads them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from engine.handlers.handler import ConversionError
from engine.handlers.signature import InvalidSignature, inspect_function
from engine.routing.resource import Resource, bind, compile_resource
from engine.routing.spec import ResourceSpec, ServerSpec
from engine.routing.table import Table
from engine.routing.trace import ClientError, Trace
from engine.security.rules import STRICT, ResourceSecurity
from engine.security.sandbox import join_within, path_arguments
from engine.template.matcher import Values
from engine.template.uri_template import UriTemplate

Function = TypeVar("Function", bound=Callable[..., Any])


class ReadError(Exception):
    """A read failed. `code` and `message` are what the client sees, and `trace` says why."""

    def __init__(self, trace: Trace, error: ClientError) -> None:
        super().__init__(error.message)
        self.trace = trace
        self.code, self.message = error


class Verdicts(list[Trace]):
    """Traces that a notebook shows as one table."""

    def _repr_html_(self) -> str:
        from engine.render.html import verdicts_html  # The renderer imports this module.

        return verdicts_html(self)


class Router:
    def __init__(self, *, resource_security: ResourceSecurity = STRICT) -> None:
        self.spec = ServerSpec(security=resource_security)
        self.resources: list[Resource] = []
        """One for each of `spec.resources`, refused ones included."""

    @classmethod
    def from_spec(cls, spec: ServerSpec) -> "Router":
        """Route a server that is described as text. Refused resources are kept, and take no URIs."""
        return cls().edited(spec)

    def edited(self, spec: ServerSpec) -> "Router":
        """Give a router for another spec, reusing the resources that have not changed."""
        same = {resource.spec: resource for resource in self.resources} if spec.enums == self.spec.enums else {}
        router = Router()
        router.spec = spec
        router.resources = [same.get(each) or compile_resource(each, spec.enums) for each in spec.resources]
        return router

    @property
    def security(self) -> ResourceSecurity:
        return self.spec.security

    @cached_property
    def table(self) -> Table:
        return Table(self.resources)

    def resource(
        self, uri: str, *, security: ResourceSecurity | None = None, name: str | None = None, **_listing: object
    ) -> Callable[[Function], Function]:
        """Register a handler, refusing what `@mcp.resource` refuses. `title=` and the like are accepted and unused."""
        if callable(uri):
            raise TypeError('Call the decorator with a URI: @router.resource("books://{isbn}").')
        tree = UriTemplate.parse(uri).tree

        def register(function: Function) -> Function:
            handler = inspect_function(function)
            if name and handler.name == "<lambda>":
                handler = replace(handler, name="handler")
            resource = bind(ResourceSpec(uri, str(handler), security), tree, handler, function)
            if resource.refusals:
                about_names = all(problem.code == "impossible-name" for problem in resource.refusals)
                raise (InvalidSignature if about_names else ValueError)(" ".join(p.message for p in resource.refusals))
            self.spec = self.spec.inserted(len(self.resources), resource.spec)
            self.resources.append(resource)
            self.__dict__.pop("table", None)
            return function

        return register

    def explain(self, uri: str) -> Trace:
        """Follow a URI through every stage, calling no handler."""
        if winner := self.table.winner(uri):
            index, values = winner
            trace = Trace(self, uri, "served", index, self.resources[index], values)
            self._decide(trace, self.resources[index], values)
        else:
            trace = Trace(self, uri)
        if self.spec.doubts and (doubt := next((each for each in trace.doubts if each.policy or each.start), None)):
            return Trace(self, uri, "unknown", trace.index, trace.resource, trace.values, unknown=doubt.message)
        return trace

    def explain_all(self, uris: Iterable[str]) -> Verdicts:
        return Verdicts(map(self.explain, uris))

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
        if resource.spec.root is not None and resource.tree.path_slots:
            try:
                parts = path_arguments(resource.tree, arguments)
                trace.path = join_within(self.spec.folder, resource.spec.root, parts)
            except (ValueError, OSError, RuntimeError, KeyError) as error:  # A symlink loop fails a handler too.
                trace.outcome, trace.escape = "escaped", str(error)

    async def read(self, uri: str, context: object = None) -> Any:
        """Return what the handler returns, or raise `ReadError`. As in the SDK, a plain function runs in a thread."""
        trace = self.explain(uri)
        resource, arguments = trace.resource, trace.arguments
        if trace.outcome != "served" or resource is None or arguments is None:
            raise ReadError(trace, trace.error or trace.handler_error)
        handler, function = resource.handler, resource.function
        if handler is None or function is None:
            raise TypeError(f"{resource.spec.template} was given as text and has no function to call; use explain().")
        named = {**arguments, handler.context: context} if handler.context else arguments
        positional = [named.pop(name) for name in handler.positional] if handler.positional else ()
        try:
            if handler.is_async:
                return await function(*positional, **named)
            import asyncio  # A third of the command line's start-up, and already loaded wherever this runs.

            return await asyncio.to_thread(function, *positional, **named)
        except Exception as error:
            raise ReadError(trace, trace.handler_error) from error

    def _repr_html_(self) -> str:
        from engine.render.html import router_html  # The renderer imports this module.

        return router_html(self)
