"""A workspace as the plain data of its format."""

from typing import Any

from engine import ResourceSpec
from playground.workspace.model import Workspace

FORMAT = 1


def _given(**table: object) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value is not None}


def _resource(spec: ResourceSpec) -> dict[str, Any]:
    security = spec.security and spec.security.changes()
    return _given(
        template=spec.template, handler=spec.handler, security=security, root=spec.root, lowlevel=spec.lowlevel or None
    )


def to_data(workspace: Workspace) -> dict[str, Any]:
    server = workspace.server
    return _given(
        format=FORMAT,
        name=server.name,
        enums=server.enums or None,
        security=server.security.changes() or None,
        resources=[_resource(spec) for spec in server.resources],
        uris=[_given(uri=uri, expect=workspace.expected.get(uri)) for uri in workspace.uris if uri],
    )
