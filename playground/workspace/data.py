"""A workspace as the plain data of its format."""

from typing import Any

from engine import ResourceSpec
from engine.model import DEFAULT_LIBRARY, Details, Doubt
from playground.workspace.model import Workspace

FORMAT = 1
LISTS = ("resources", "unresolved", "uris")
"""The arrays of tables, in the order in which a new file has them."""


def _given(**table: object) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value is not None}


def _resource(spec: ResourceSpec) -> dict[str, Any]:
    security = spec.security and spec.security.changes()
    return _given(
        template=spec.template,
        handler=spec.handler,
        security=security,
        root=spec.root,
        lowlevel=spec.lowlevel or None,
        assumption=spec.assumption or None,
        group=spec.group or None,
        mounted=spec.mounted or None,
    )


def _unresolved(doubt: Doubt) -> dict[str, Any]:
    if doubt.all_reads:
        return _given(reason=doubt.message, all_reads=True)
    if doubt.policy:
        return _given(reason=doubt.message, policy=True, template=doubt.template)
    return _given(reason=doubt.message, starts_with=doubt.start or None, after=doubt.position)


def _uri(workspace: Workspace, uri: str) -> dict[str, Any]:
    handler, arguments = workspace.details.get(uri) or Details()
    return _given(uri=uri, expect=workspace.expected.get(uri), handler=handler, arguments=arguments and dict(arguments))


def to_data(workspace: Workspace, *, blank_uris: bool = False) -> dict[str, Any]:
    server = workspace.server
    uris = [_uri(workspace, uri) for uri in workspace.uris if uri or blank_uris]
    if link := workspace.link:
        return _given(format=FORMAT, library=link.library, source=link.source, server=link.server, uris=uris)
    return _given(
        format=FORMAT,
        name=server.name,
        library=None if server.library == DEFAULT_LIBRARY else server.library,
        mask_error_details=server.masks_errors or None,
        enums=server.enums or None,
        security=server.security.changes() or None,
        resources=[_resource(spec) for spec in server.resources],
        unresolved=[_unresolved(doubt) for doubt in server.doubts] or None,
        uris=uris,
    )
