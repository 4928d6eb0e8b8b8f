"""A workspace as the plain data of its format."""

from typing import Any

from engine import ResourceSpec
from engine.analysis.codes import CODES
from engine.analysis.diagnostic import Diagnostic
from engine.routing.spec import Doubt
from playground.workspace.model import Workspace
from playground.workspace.sources import Opened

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


def findings_of(opened: Opened) -> dict[str, Any]:
    """Give what a source left unresolved, which a workspace file does not hold and a copy of a session must."""
    return {"doubts": opened.workspace.server.doubts, "notes": [(n.code, n.message, n.line) for n in opened.notes]}


def with_findings(opened: Opened, data: dict[str, Any]) -> Opened:
    server = opened.workspace.server._replace(doubts=tuple(Doubt(*doubt) for doubt in data["doubts"]))
    notes = [Diagnostic(code, message, line=line) for code, message, line in data["notes"] if code in CODES]
    return opened._replace(workspace=opened.workspace._replace(server=server), notes=notes)
