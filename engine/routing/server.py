"""A server, compiled: what a trace needs to know of the router that made it."""

from functools import cached_property
from typing import Self

from engine.model.policy import ResourceSecurity
from engine.model.spec import ServerSpec
from engine.routing.resource import Resource, compile_resource
from engine.routing.table import Table


class Server:
    spec = ServerSpec()
    resources: list[Resource]
    """One for each of `spec.resources`, refused ones included."""

    def __init__(self) -> None:
        self.resources = []

    @classmethod
    def from_spec(cls, spec: ServerSpec) -> Self:
        """Route a server that is described as text. Refused resources are kept, and take no URIs."""
        return cls().edited(spec)

    def edited(self, spec: ServerSpec) -> Self:
        """Give a router for another spec, reusing the resources that have not changed."""
        same = {resource.spec: resource for resource in self.resources} if spec.enums == self.spec.enums else {}
        other = type(self)()
        other.spec = spec
        other.resources = [same.get(each) or compile_resource(each, spec.enums) for each in spec.resources]
        return other

    @property
    def security(self) -> ResourceSecurity:
        return self.spec.security

    @cached_property
    def table(self) -> Table:
        return Table(self.resources)
