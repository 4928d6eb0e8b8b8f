"""A change that the engine has tried."""

from typing import NamedTuple

from engine.routing.spec import ResourceSpec, ServerSpec


class Fix(NamedTuple):
    message: str
    position: int
    """Of the resource that it concerns."""
    resource: ResourceSpec | None = None
    """What that resource becomes."""
    move_to: int | None = None
    uri: str | None = None
    """What the URI becomes."""

    @property
    def effect(self) -> tuple[object, ...]:
        """Equal for fixes that do the same, however they are worded."""
        return self.position, self.resource, self.move_to, self.uri

    @property
    def destination(self) -> int:
        """The resource's position afterwards."""
        return self.position if self.move_to is None else self.move_to

    def apply(self, server: ServerSpec) -> ServerSpec:
        if self.resource is not None:
            server = server.with_resource(self.position, self.resource)
        return server if self.move_to is None else server.moved(self.position, self.move_to)

    def changes(self, server: ServerSpec) -> dict[str, object]:
        """Give what differs from `server` and the URI, with each new value."""
        before, after = server.resources[self.position], self.resource or server.resources[self.position]
        changes: dict[str, object] = {}
        if after.template != before.template:
            changes["template"] = after.template
        if after.handler != before.handler:
            changes["handler"] = after.handler
        if after.security != before.security:
            changes["security"] = server.policy_of(after).changes()
        if self.move_to is not None:
            changes["move_before"] = server.resources[self.move_to].template
        if self.uri is not None:
            changes["uri"] = self.uri
        return changes

    def report(self, server: ServerSpec) -> dict[str, object]:
        return {"message": self.message, **self.changes(server)}
