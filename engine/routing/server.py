"""A server, compiled: what a trace needs to know of the router that made it."""

from dataclasses import replace
from functools import cached_property
from typing import Self

from engine.libraries.catalogue import get_library
from engine.model.policy import UNCHECKED, ResourceSecurity
from engine.model.problems import Problem
from engine.model.spec import ResourceSpec, ServerSpec
from engine.routing.resource import Resource, compile_resource
from engine.routing.table import Table


class Server:
    def __init__(self, spec: ServerSpec | None = None) -> None:
        self.spec = spec or ServerSpec()
        self.library = get_library(self.spec.library)
        self.resources: list[Resource] = []
        """One for each of `spec.resources`, refused ones included."""
        self._elsewhere: dict[str, Self] = {}

    @classmethod
    def from_spec(cls, spec: ServerSpec) -> Self:
        """Route a server that is described as text. Refused resources are kept, and take no URIs."""
        return cls().edited(spec)

    def edited(self, spec: ServerSpec) -> Self:
        """Give a router for another spec, reusing the resources that have not changed."""
        other = type(self)()
        other.spec, other.library = spec, get_library(spec.library)
        alike = (spec.enums, spec.library) == (self.spec.enums, self.spec.library)
        same = {resource.spec: resource for resource in self.resources} if alike else {}
        other.resources = [same.get(each) or other.compiled(each) for each in spec.resources]
        return other

    def compiled(self, resource: ResourceSpec) -> Resource:
        return compile_resource(resource, self.library, self.spec.enums)

    def on(self, library: str) -> Self:
        """Give the same server on another library."""
        if library == self.spec.library:
            return self
        if library not in self._elsewhere:
            self._elsewhere[library] = self.edited(self.spec._replace(library=library))
        return self._elsewhere[library]

    def _forget_routes(self) -> None:
        for name in ("table", "assumptions", "has_groups", "has_doubts"):
            self.__dict__.pop(name, None)
        self._elsewhere.clear()

    @property
    def security(self) -> ResourceSecurity:
        return self.spec.security

    def policy_in_force(self, resource: ResourceSpec | None) -> ResourceSecurity:
        if not self.library.has_rules:
            return UNCHECKED
        policy = (resource and resource.security) or self.spec.security
        if policy.exempt_params and self.library.hyphenated_exemptions:
            return replace(policy, exempt_params={name.replace("-", "_") for name in policy.exempt_params})
        return policy

    def refusals(self, position: int) -> tuple[Problem, ...]:
        """Say why the library would not register a resource here."""
        resource = self.resources[position]
        if resource.refusals or self.library.duplicate_static != "refused" or position not in self.table.refused:
            return resource.refusals
        message = f"{self.library.says} refuses a static URI that is already registered."
        return (Problem("duplicate-refused", message, (0, len(resource.spec.template))),)

    @cached_property
    def table(self) -> Table:
        return Table(self.resources, self.library)

    @cached_property
    def assumptions(self) -> dict[str, str]:
        """By template, since one that is declared twice depends on both declarations."""
        return {each.template: each.assumption for each in self.spec.resources if each.assumption}

    @cached_property
    def has_groups(self) -> bool:
        return any(each.group for each in self.spec.resources)

    @cached_property
    def has_doubts(self) -> bool:
        return bool(self.spec.doubts or self.library.doubt or self.assumptions or self.has_groups)

    def is_certainly_before(self, first: int, second: int) -> bool:
        """Tell whether one resource is there, and tried first, wherever a later one is there."""
        one, other = self.spec.resources[first], self.spec.resources[second]
        return one.group == other.group and one.assumption in ("", other.assumption)
