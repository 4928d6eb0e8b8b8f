"""`Router`: real functions as handlers, and reads that call them."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from engine.api.live_server import registered, spec_of
from engine.api.template import require_accepted
from engine.api.trace import Trace, Verdicts
from engine.handlers.signature import InvalidSignature, inspect_function
from engine.libraries.library import ClientError
from engine.model.policy import STRICT, ResourceSecurity
from engine.model.spec import DEFAULT_LIBRARY, ResourceSpec, ServerSpec
from engine.render.html import router_html
from engine.routing import router
from engine.routing.resource import Resource, bind

Function = TypeVar("Function", bound=Callable[..., Any])


class ReadError(Exception):
    """A read failed. `code` and `message` are what the client sees, and `trace` says why."""

    def __init__(self, trace: Trace, error: ClientError) -> None:
        super().__init__(error.message)
        self.trace = trace
        self.code, self.message = error


class Router(router.Router):
    trace_class = Trace

    def __init__(self, *, resource_security: ResourceSecurity = STRICT, library: str = DEFAULT_LIBRARY) -> None:
        """`library` is a name such as "fastmcp3", or a release such as "fastmcp==4.0.4"."""
        super().__init__(ServerSpec(security=resource_security, library=library))

    if TYPE_CHECKING:

        def explain(self, uri: str) -> Trace: ...

    def resource(
        self, uri: str, *, security: ResourceSecurity | None = None, name: str | None = None, **_listing: object
    ) -> Callable[[Function], Function]:
        """Register a handler, refusing what `@mcp.resource` refuses. `title=` and the like are accepted and unused."""
        if callable(uri):
            raise TypeError('Call the decorator with a URI: @router.resource("books://{isbn}").')
        tree = self.library.grammar.parse(uri)
        require_accepted(tree)

        def register(function: Function) -> Function:
            handler = inspect_function(function)
            if name and handler.name == "<lambda>":
                handler = replace(handler, name="handler")
            resource = bind(ResourceSpec(uri, str(handler), security), self.library, tree, handler, function)
            if resource.refusals:
                about_names = all(problem.code == "impossible-name" for problem in resource.refusals)
                raise (InvalidSignature if about_names else ValueError)(" ".join(p.message for p in resource.refusals))
            self._add(resource)
            return function

        return register

    @classmethod
    def from_server(cls, server: object) -> "Router":
        """Take over what a running `MCPServer` or `FastMCP` has registered, for the release that is installed."""
        routes = cls.from_spec(spec_of(server))
        for each in registered(server):
            handler = inspect_function(each.function)
            if each.is_static:
                handler = replace(handler, parameters=())
            spec = ResourceSpec(each.uri, str(handler), each.security, assumption=each.assumption)
            resource = bind(spec, routes.library, routes.library.grammar.parse(each.uri), handler, each.function)
            routes._add(replace(resource, refusals=()))  # It is there, whatever its function's wrappers hide.
        return routes

    def _add(self, resource: Resource) -> None:
        self.spec = self.spec.inserted(len(self.resources), resource.spec)
        self.resources.append(resource)
        self._forget_routes()

    def explain_all(self, uris: Iterable[str]) -> Verdicts:
        return Verdicts(map(self.explain, uris))

    async def read(self, uri: str, context: object = None) -> Any:
        """Return what the handler returns, or raise `ReadError`. As in the SDK, a plain function runs in a thread."""
        trace = self.explain(uri)
        resource, arguments = trace.resource, trace.arguments
        if trace.likely != "served" or trace.unknown or resource is None or arguments is None:
            raise ReadError(trace, trace.error or trace.handler_error(trace.unknown or ""))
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
            raise ReadError(trace, self._passed_on(error) or trace.handler_error(str(error))) from error

    def _passed_on(self, error: Exception) -> ClientError | None:
        """Give what the client sees of an error that a handler has raised on purpose."""
        for name in (kind.__name__ for kind in type(error).__mro__):
            if name in (codes := self.library.replies.deliberate):
                own = getattr(error, "error", None)
                return ClientError(own.code, own.message) if own else ClientError(codes[name], str(error))
        return None

    def _repr_html_(self) -> str:
        return router_html(self)
