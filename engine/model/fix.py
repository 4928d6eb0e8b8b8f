"""A change that the engine has tried."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.model.spec import ResourceSpec, ServerSpec


class Fix(NamedTuple):
    message: str
    position: int
    """Of the resource that it concerns."""
    resource: ResourceSpec | None = None
    """What that resource becomes."""
    move_to: int | None = None
    uri: str | None = None
    """What the URI becomes."""
    library: str | None = None
    """The release to upgrade to."""
    loses: str = ""
    """What of the URI no longer reaches the handler. Such a fix is the user's to choose, and is never the default."""

    def losing(self, what: str) -> "Fix":
        return self._replace(message=f"{self.message}; the handler then does not get {what}", loses=what)

    @property
    def effect(self) -> tuple[object, ...]:
        """Equal for fixes that do the same, however they are worded."""
        return self.position, self.resource, self.move_to, self.uri, self.library

    @property
    def destination(self) -> int:
        """The resource's position afterwards."""
        return self.position if self.move_to is None else self.move_to

    def apply(self, server: ServerSpec) -> ServerSpec:
        if self.library is not None:
            server = server._replace(library=self.library)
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
        if after.root != before.root:
            changes["root"] = after.root
        if self.move_to is not None:
            changes["move_before"] = server.resources[self.move_to].template
        if self.library is not None:
            changes["library"] = self.library
        if self.uri is not None:
            changes["uri"] = self.uri
        return changes

    def report(self, server: ServerSpec) -> dict[str, object]:
        report = {"message": self.message, **self.changes(server)}
        return {**report, "loses": self.loses} if self.loses else report


def default_fix(fixes: Sequence[Fix]) -> Fix | None:
    """Give the fix that ranks first, if one may."""
    return fixes[0] if fixes and not fixes[0].loses else None
