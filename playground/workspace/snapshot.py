"""Opened work as JSON data, for a draft or a handout: all that a workspace file holds, and what it does not."""

from pathlib import Path
from typing import Any

from engine import ServerSpec
from engine.model import CODES, Diagnostic, DiskFolder, Doubt, Folder, ImaginedFolder
from playground.workspace.data import to_data
from playground.workspace.files import FileProblem
from playground.workspace.lineage import Lineage
from playground.workspace.model import Link, Workspace
from playground.workspace.sources import Opened


def to_snapshot(opened: Opened) -> dict[str, Any]:
    folder = opened.workspace.server.folder
    path = opened.path if opened.kind == "workspace" else None
    return {
        "workspace": to_data(opened.workspace._replace(link=None), blank_uris=True),
        "link": opened.workspace.link,
        "folder": folder.absolute(".") if isinstance(folder, DiskFolder) else None,
        "path": path and str(path.absolute()),
        "text": opened.text,
        "notes": [(note.code, note.message, note.line) for note in opened.notes],
        "servers": {name: to_data(Workspace(server)) for name, server in opened.servers if len(opened.servers) > 1},
        "chosen": opened.chosen,
        "lineage": opened.lineage and [list(sources) for sources in opened.lineage],
    }


def from_snapshot(name: str, data: dict[str, Any]) -> Opened:
    from playground.workspace.schema import from_data  # pydantic's models are slow to import.

    try:
        folder: Folder = DiskFolder(data["folder"]) if data["folder"] else ImaginedFolder()
        workspace = from_data(name, data["workspace"], folder)
        if data.get("link"):
            workspace = workspace._replace(link=Link(*data["link"]))
        if "doubts" in data:  # Where the first format of drafts has what is unresolved.
            doubts = tuple(Doubt(*doubt) for doubt in data["doubts"])
            workspace = workspace._replace(server=workspace.server._replace(doubts=doubts))
        servers: list[tuple[str, ServerSpec]] = [
            (label, from_data(name, server, folder).server) for label, server in data.get("servers", {}).items()
        ]
        return Opened(
            workspace,
            kind="workspace" if data["path"] else "scratch",
            path=Path(data["path"]) if data["path"] else None,
            text=str(data["text"]),
            notes=[Diagnostic(code, message, line=line) for code, message, line in data["notes"] if code in CODES],
            servers=servers,
            chosen=str(data.get("chosen", "")),
            lineage=Lineage.from_data(data.get("lineage"), workspace),
        )
    except (KeyError, TypeError, ValueError, AttributeError):
        raise FileProblem(f"{name}: it is damaged.") from None
