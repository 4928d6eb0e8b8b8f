"""A server described as plain text and switches."""

from typing import NamedTuple

from engine.model.folder import DiskFolder, Folder
from engine.model.policy import STRICT, ResourceSecurity

DEFAULT_LIBRARY = "mcp2"


class Place(NamedTuple):
    """A stretch of a source file. Columns count bytes of UTF-8."""

    file: str
    line: int
    column: int = 0
    end_line: int = 0
    end_column: int = 0


class Origin(NamedTuple):
    file: str
    label: str
    """The file as a message names it; empty where the server has only one."""
    literal: Place | None = None
    """Where the template is written out, if no other resource is made from that text."""
    unquoted: frozenset[str] = frozenset()
    """The names that its handler passes to `unquote`."""


class ResourceSpec(NamedTuple):
    template: str
    handler: str | None = None
    """The signature; one is derived from the template if there is none."""
    security: ResourceSecurity | None = None
    """Replaces the server's policy whole."""
    root: str | None = None
    """A folder onto which the handler joins its path variables with `safe_join`."""
    lowlevel: bool = False
    """Matched with `UriTemplate` alone: there is no decorator to refuse names, and no conversion."""
    line: int | None = None
    """Where its file declares it."""
    joins_safely: bool = False
    """Its source calls `safe_join` in a way that could not be read as a `root`."""
    origin: Origin | None = None
    assumption: str = ""
    """What must hold for it to be registered like this. A read that it decides is then only likely."""
    group: str = ""
    """Its place in the order is known only among the resources of its group."""
    mounted: bool = False
    """It belongs to another server, which gets the read passed on."""

    @property
    def where(self) -> str:
        if self.origin and self.origin.label:
            return f"{self.origin.label}:{self.line}"
        return f"line {self.line}" if self.line else ""


class Doubt(NamedTuple):
    """Something in a server's source that could not be resolved: a resource that is left out, or a policy."""

    message: str
    start: str = ""
    """What the resource's URIs are known to start with."""
    position: int = 0
    """Where the resource would stand."""
    policy: bool = False
    template: str | None = None
    """The resource whose policy it is; None for the server's."""
    all_reads: bool = False
    """It could change any read at all."""


class ServerSpec(NamedTuple):
    resources: tuple[ResourceSpec, ...] = ()
    name: str = "playground"
    security: ResourceSecurity = STRICT
    enums: str = ""
    """The source of the Enum classes that handlers may name."""
    folder: Folder = DiskFolder()
    doubts: tuple[Doubt, ...] = ()
    library: str = DEFAULT_LIBRARY
    """A name such as "fastmcp3", or a release such as "fastmcp==4.0.4"."""
    masks_errors: bool = False
    """FastMCP's `mask_error_details`, which keeps the cause out of the client's message."""

    def policy_of(self, resource: ResourceSpec) -> ResourceSecurity:
        return resource.security or self.security

    def with_resource(self, index: int, resource: ResourceSpec) -> "ServerSpec":
        """Put a resource in another's place. A doubt about that one's policy passes to it."""
        old = [each.template for each in self.resources[index : index + 1]]
        doubts = [each._replace(template=resource.template) if each.template in old else each for each in self.doubts]
        resources = (*self.resources[:index], resource, *self.resources[index + 1 :])
        return self._replace(resources=resources, doubts=tuple(doubts))

    def seen_from(self, folder: DiskFolder) -> "ServerSpec":
        """Give the same server for a file in another folder: each root still leads where it did."""
        if not isinstance(old := self.folder, DiskFolder):
            return self._replace(folder=folder)
        resources = [
            each if each.root is None else each._replace(root=old.way_from(folder, each.root))
            for each in self.resources
        ]
        return self._replace(resources=tuple(resources), folder=folder)

    def without(self, index: int) -> "ServerSpec":
        return self._shifted(index + 1, -1)._replace(resources=self.resources[:index] + self.resources[index + 1 :])

    def inserted(self, index: int, resource: ResourceSpec) -> "ServerSpec":
        return self._shifted(index + 1, 1)._replace(
            resources=(*self.resources[:index], resource, *self.resources[index:])
        )

    def _shifted(self, start: int, by: int) -> "ServerSpec":
        """Keep each doubt at its place among the resources."""
        doubts = (
            each._replace(position=each.position + by) if each.position >= start else each for each in self.doubts
        )
        return self._replace(doubts=tuple(doubts))

    def moved(self, index: int, to: int) -> "ServerSpec":
        return self.without(index).inserted(to, self.resources[index])
