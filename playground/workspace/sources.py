"""Opening a SOURCE: a workspace file, a server's source, a project's folder, a shared case, or pasted text."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, NamedTuple

from engine import Router, ServerSpec, limits
from engine.model import Diagnostic, DiskFolder, ImaginedFolder
from engine.wording import listed
from playground.workspace.files import FileProblem, check_size, read_bytes, read_text
from playground.workspace.lineage import Lineage, with_equals_paired
from playground.workspace.model import Link, Place, Workspace
from playground.workspace.pasted import Pasted
from playground.workspace.sharing import is_shared, read_shared

if TYPE_CHECKING:
    from engine.source import Reading

_SUFFIXES = (".toml", ".py", ".ts", ".mts", ".js", ".mjs")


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
    texts: Mapping[str, str] = MappingProxyType({})
    """The source files as they were read."""
    lineage: Lineage | None = None
    """How the workspace's entries stem from those of `text`."""
    place: Place | None = None
    """What a shared case has selected."""
    declared: str = ""
    """The library that a source's own files ask for, whatever environment there is."""
    unreadable: Sequence[Diagnostic] = ()
    """Of the notes, those that tell of a file which may hold a server."""

    @property
    def label(self) -> str:
        """How a message names it."""
        return str(self.path or "The shared case")

    @classmethod
    def from_file(cls, workspace: Workspace, path: Path | None, text: str, lineage: Lineage | None) -> "Opened":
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
        return self._replace(workspace=workspace, lineage=lineage, place=None if uris else self.place)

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
    return "{" not in source and "://" not in source and source.lower().endswith(_SUFFIXES)


def is_a_share(source: str) -> bool:
    return is_shared(source) and not is_file(source) and not os.path.lexists(source)


def open_shared(text: str, library: str | None = None) -> Opened:
    workspace, place = read_shared(text)
    return Opened.from_file(workspace.on(library), None, "", None)._replace(place=place)


def is_path(source: str) -> bool:
    """Tell a SOURCE that names a file or a folder from a template, which has a brace or a scheme."""
    if is_a_share(source):
        return False
    has_a_drive = re.match(r"[A-Za-z]:[\\/](?!/)", source) is not None
    is_a_template = "{" in source or (":" in source and not has_a_drive)
    return not is_a_template or is_file(source) or ("://" not in source and os.path.exists(source))


def open_file(path: Path, library: str | None = None) -> Opened:
    """Open a file or a folder. `library` overrides the one that it names."""
    if path.suffix.lower() != ".toml" or os.path.isdir(path):
        return from_reading(read_project(path, library), path, library)
    opened = _workspace(str(path), read_text(path, limits.WORKSPACE_BYTES), path)
    if link := opened.workspace.link:
        return _linked(opened, path, link, library)
    return opened._replace(workspace=opened.workspace.on(library))


def source_of(path: Path, link: Link) -> Path:
    return Path(os.path.normpath(path.parent / link.source))


def _linked(opened: Opened, path: Path, link: Link, library: str | None) -> Opened:
    place = source_of(path, link)
    try:
        source = from_reading(read_project(place, library or link.library), place, library)
        if not source.servers:
            raise FileProblem(f"{place}: no resource was found in it.")
        if link.server is None and len(source.servers) > 1:
            raise FileProblem(f'{place}: it has the servers {listed(dict(source.servers))}; add server = "NAME".')
        source = source.choose(link.server) if link.server else source
    except FileProblem as problem:
        raise FileProblem(f"{path}: its source cannot be used: {problem}") from None
    workspace = opened.workspace._replace(server=source.workspace.server)
    return opened._replace(
        workspace=workspace,
        notes=source.notes,
        files=source.files,
        texts=source.texts,
        library=library,
        declared="" if link.library else source.declared,
    )


def open_pasted(pasted: Pasted) -> Opened:
    """Open a pasted workspace or source. No file is looked at, and roots are imagined."""
    if pasted.kind == "share":
        return open_shared(pasted.text)
    if pasted.kind == "script":
        raise FileProblem("TypeScript is read only from its files. In a terminal, run uri-playground server.ts.")
    check_size("The pasted text", len(pasted.text), limits.SOURCE_BYTES)
    if pasted.kind == "source":
        return from_reading(_read("The pasted source", pasted.text, None, None), None, None)
    opened = _workspace("The pasted workspace", pasted.text, None)
    if opened.workspace.link:
        raise FileProblem("The pasted workspace takes its server from a source; open it as a file.")
    return opened


def _workspace(name: str, text: str, path: Path | None) -> Opened:
    from playground.workspace.schema import read_workspace  # pydantic's models are slow to import.

    workspace = read_workspace(name, text, DiskFolder(str(path.parent.absolute())) if path else None)
    return Opened.from_file(workspace, path, text, Lineage.begun(workspace))


class UnreadableSource(FileProblem):
    """It may be written for a later Python."""


def read_project(path: Path, library: str | None) -> "Reading":
    if os.path.isdir(path):
        return _read(str(path), None, path, library)
    if not os.path.lexists(path):
        raise FileProblem(f"{path}: there is no such file or folder. A template has a {{variable}} or a scheme.")
    if path.suffix.lower() not in _SUFFIXES[1:]:
        raise FileProblem(f"{path}: it is not a folder, a workspace (.toml), or a source (.py, .ts, .js, .mjs).")
    return _read(str(path), read_bytes(path, limits.SOURCE_BYTES), path, library)


def _read(name: str, source: str | bytes | None, path: Path | None, library: str | None) -> "Reading":
    from engine.source import UnreadablePython, UnusableSettings, read_folder, read_source  # Seldom needed to start.

    try:
        return read_folder(path or Path(), library) if source is None else read_source(source, path, library)
    except UnusableSettings as error:
        raise FileProblem(str(error)) from None
    except UnreadablePython as error:
        place = f":{error.line}" if error.line else ""
        hint = "; save it as UTF-8" if path and re.search("null bytes|decode|UTF-8", str(error)) else ""
        raise UnreadableSource(f"{name}{place}: it cannot be read as Python: {error}{hint}.") from None


def from_reading(reading: "Reading", path: Path | None, library: str | None) -> Opened:
    servers = reading.servers
    opened = Opened(
        Workspace(ServerSpec(folder=ImaginedFolder())),
        "source",
        path,
        notes=reading.notes,
        servers=[*servers.items()],
        files=reading.files,
        library=library,
        texts=reading.texts,
        declared=reading.found[0].declared if reading.found else "",
        unreadable=reading.unreadable,
    )
    return opened.choose(next(iter(servers))) if servers else opened
