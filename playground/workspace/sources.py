"""Opening a SOURCE: a workspace file, a server's source, or text of either kind."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from engine import Router, ServerSpec, limits
from engine.model import Diagnostic, DiskFolder, ImaginedFolder
from engine.wording import listed
from playground.workspace.files import FileProblem, check_size, read_bytes, read_text
from playground.workspace.lineage import Lineage, with_equals_paired
from playground.workspace.model import Workspace
from playground.workspace.pasted import Pasted


class Opened(NamedTuple):
    """A workspace and where it came from."""

    workspace: Workspace
    kind: Literal["scratch", "workspace", "source"] = "scratch"
    path: Path | None = None
    text: str = ""
    """A workspace file's text when it was read or last saved."""
    notes: Sequence[Diagnostic] = ()
    servers: Sequence[tuple[str, ServerSpec]] = ()
    """All the servers of a source file, by their variables' names."""
    chosen: str = ""
    files: Sequence[Path] = ()
    """The source files to watch."""
    library: str | None = None
    """The one that was asked for, in place of the source's own."""
    lineage: Lineage | None = None
    """How the workspace's entries stem from those of `text`."""

    @classmethod
    def from_file(cls, workspace: Workspace, path: Path | None, text: str, lineage: Lineage) -> "Opened":
        """Describe a workspace that was read from this text, or saved as it."""
        notes = [
            Diagnostic("assumption", f"In the source that this was saved from, {doubt.message}.")
            for doubt in workspace.server.doubts
        ]
        return cls(workspace, "workspace", path, text, notes, lineage=lineage)

    def with_uris(self, uris: Sequence[str]) -> "Opened":
        """Put these URIs first."""
        workspace = self.workspace.with_uris(uris)
        lineage = self.lineage and self.lineage._replace(
            uris=with_equals_paired([None] * len(workspace.uris), self.workspace.uris, workspace.uris)
        )
        return self._replace(workspace=workspace, lineage=lineage)

    def choose(self, name: str) -> "Opened":
        servers = dict(self.servers)
        if name not in servers:
            known = f"it has {listed(servers)}" if servers else "it has none"
            raise FileProblem(f"{self.path}: there is no server {name}; {known}.")
        return self._replace(workspace=self.workspace._replace(server=servers[name]), chosen=name)

    def choose_for(self, uris: Sequence[str]) -> "Opened":
        """Of several servers, take the one that the first URI matches, or comes nearest to."""
        if len(self.servers) < 2 or not uris:
            return self
        routers = {name: Router.from_spec(server) for name, server in self.servers}
        return self.choose(best_server(routers, uris[0]))


def best_server(routers: dict[str, Router], uri: str) -> str:
    def closeness(name: str) -> float:
        trace = routers[name].explain(uri)
        return max((near.miss.agreed for near in trace.nearest), default=0) if trace.index is None else float("inf")

    return max(routers, key=closeness)


def is_file(source: str) -> bool:
    return "{" not in source and "://" not in source and source.lower().endswith((".toml", ".py"))


def open_file(path: Path, library: str | None = None) -> Opened:
    """`library` overrides the one that the file names."""
    if path.suffix.lower() == ".py":
        return _source(str(path), read_bytes(path, limits.SOURCE_BYTES), path, library)
    opened = _workspace(str(path), read_text(path, limits.WORKSPACE_BYTES), path)
    return opened._replace(workspace=opened.workspace.on(library))


def open_pasted(pasted: Pasted) -> Opened:
    """Open a pasted workspace or source. No file is looked at, and roots are imagined."""
    check_size("The pasted text", len(pasted.text), limits.SOURCE_BYTES)
    if pasted.kind == "workspace":
        return _workspace("The pasted workspace", pasted.text, None)
    return _source("The pasted source", pasted.text, None)


def _workspace(name: str, text: str, path: Path | None) -> Opened:
    from playground.workspace.schema import read_workspace  # pydantic's models are slow to import.

    workspace = read_workspace(name, text, DiskFolder(str(path.parent.absolute())) if path else None)
    return Opened.from_file(workspace, path, text, Lineage.begun(workspace))


def _source(name: str, source: str | bytes, path: Path | None, library: str | None = None) -> Opened:
    from engine.source import UnreadablePython, read_source  # Not needed for a template or a workspace.

    try:
        servers, notes, files = read_source(source, path, library)
    except UnreadablePython as error:
        place = f":{error.line}" if error.line else ""
        hint = (
            "; save it as UTF-8"
            if isinstance(source, bytes) and re.search("null bytes|decode|UTF-8", str(error))
            else ""
        )
        raise FileProblem(f"{name}{place}: it cannot be read as Python: {error}{hint}.") from None
    empty = Workspace(ServerSpec(folder=ImaginedFolder()))
    opened = Opened(empty, "source", path, notes=notes, servers=[*servers.items()], files=files, library=library)
    return opened.choose(next(iter(servers))) if servers else opened
