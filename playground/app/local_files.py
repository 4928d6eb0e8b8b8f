"""Files on this machine: opening, watching, and saving without ever overwriting unasked."""

import asyncio
import os
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from engine import ServerSpec, limits
from engine.model import DiskFolder
from playground.app.files import Files, Option, Writer
from playground.app.ui import confirm
from playground.workspace.drafts import Resumed
from playground.workspace.files import FileProblem, read_text, write_atomically
from playground.workspace.lineage import Lineage
from playground.workspace.model import Link
from playground.workspace.sources import Opened, is_file, open_file, source_of

_NEARBY = 8


class LocalFiles(Files):
    folder = DiskFolder()
    _stamps: object = None

    def begin(self, opened: Opened | None) -> None:
        if opened is None:
            opened, unsaved, place = self._drafts.latest() or Resumed(self._session.opened, unsaved=False)
            self._session.load(opened, place, unsaved=unsaved)
        self._note_opened()

    def _note_opened(self) -> None:
        opened = self._session.opened
        self._stamps = _stamps_of(opened)
        if opened.kind == "workspace" and opened.path and not self._session.dirty:
            self._drafts.remember(opened.path)
            if self._drafts.has_work_on(opened.path):
                self._ui.tell(f"There is unsaved work on {opened.path.name}; Ctrl+O lists it.", "warning")

    async def reload_if_changed(self) -> None:
        before = self._session.opened
        if not before.files or not before.path or self._stamps == (stamps := _stamps_of(before)):
            return
        self._stamps = stamps
        try:
            opened = await asyncio.to_thread(open_file, before.path, before.library)
        except FileProblem as problem:
            self._ui.tell(f"{problem} The last readable version is shown.", "error")
            return
        if self._session.opened is not before:
            self._stamps = None  # Other work came in between; this is looked at again when it is back.
            return
        opened = opened.choose(before.chosen) if before.chosen in dict(opened.servers) else opened
        workspace = before.workspace._replace(server=opened.workspace.server)
        self._take_reloaded(opened._replace(workspace=workspace, text=before.text))
        if opened.files != before.files:
            self._stamps = _stamps_of(opened)

    def _take_reloaded(self, opened: Opened) -> None:
        session = self._session
        old, new = session.opened.workspace.server, opened.workspace.server
        if _declared(old) == _declared(new):
            moved = {(was.origin, was.line): now for was, now in zip(old.resources, new.resources, strict=True)}
            now_at = ((each, moved.get((each.origin, each.line), each)) for each in session.server.resources)
            resources = tuple(each._replace(line=now.line, origin=now.origin) for each, now in now_at)
            doubts = new.doubts if session.server.doubts == old.doubts else session.server.doubts
            session.rebase(opened, session.server._replace(resources=resources, doubts=doubts))
            return
        if session.server.library != old.library:  # The user's choice outlasts an edit of the file.
            new = new._replace(library=session.server.library)
        message = f"Reloaded {opened.path.name if opened.path else ''}."
        if session.server._replace(library=old.library) != old and _declared(session.server) != _declared(new):
            self.keep()
            self._leave_draft()
            message += " Ctrl+Z brings your edits back, and Ctrl+O lists them."
        session.rebase(opened, new)
        self._ui.tell(message)

    def _own_options(self) -> list[Option]:
        nearby = [*islice(Path().glob("*.uris.toml"), _NEARBY), *islice(Path().glob("*server*.py"), _NEARBY)]
        options: list[Option] = [([(str(path), "var0")], partial(self._open_path, path)) for path in sorted(nearby)]
        return [([("A file, by its path…", "")], self._ask_path), *options]

    async def _ask_path(self) -> None:
        name, advice = "", "A workspace (.toml), or a project's folder or source file, which is never run."
        while name := ((await self._ui.ask("Open", advice, name)) or "").strip():
            advice = f"{name} is not a folder, a workspace or a source file that exists."
            if os.path.isdir(path := os.path.expanduser(name)) or (is_file(name) and os.path.isfile(path)):
                self._open_path(Path(path))
                return

    def _open_path(self, path: Path) -> None:
        if self._switch(lambda: Resumed(open_file(path), unsaved=False)):
            self._note_opened()

    async def _target(self, title: str, suggestion: str, suffix: str) -> Path | None:
        name = ((await self._ui.ask(title, f"A path, from {Path.cwd()}", suggestion)) or "").strip()
        if not name:
            return None
        path = Path(os.path.expanduser(name if name.lower().endswith(Path("_" + suffix).suffix) else name + suffix))
        if not os.path.exists(path):
            return path
        if any(os.path.exists(source) and path.samefile(source) for source in self._session.opened.files):
            self._ui.tell(f"{path} is the source that is open, and is never written to.", "error")
            return None
        return path if await confirm(self._ui, f"{path.name} exists.", "Overwrite it") else None

    async def save_export(self, name: str, write: Writer) -> None:
        if path := await self._target("Save the export", name, Path(name).suffix):
            self._write(path, write(DiskFolder(str(path.parent.absolute()))))

    def _write(self, path: Path, text: str) -> bool:
        try:
            write_atomically(path, text)
        except FileProblem as problem:
            self._ui.tell(str(problem), "error")
            return False
        self._ui.tell(f"Saved {path}.")
        return True

    async def save(self, *, ask: bool = False) -> None:
        opened = self._session.opened
        path = opened.path if opened.kind == "workspace" and not ask else None
        if path and _changed_on_disk(path, opened.text):
            answers = [([("Save under another name", "")], "other"), ([("Overwrite it", "")], "overwrite")]
            if (answer := await self._ui.choose(f"{path.name} has changed on disk.", answers)) is None:
                return
            path = path if answer == "overwrite" else None
        if path := path or await self._target("Save the workspace", self._file_name(), ".uris.toml"):
            await self._save_to(path)

    async def _save_to(self, path: Path) -> None:
        from playground.workspace.saving import to_toml  # pydantic's models are slow to import.

        session = self._session
        link, opened, workspace = self._link_from(path), session.opened, session.workspace
        keeps_edits = False
        if link and not await asyncio.to_thread(_is_as_in_its_source, workspace.server, path, link):
            answers = [
                ([("Save only the URIs and pins, which follow the source", "")], "link"),
                ([("Save a copy of the edited resources too", "")], "copy"),
            ]
            if (answer := await self._ui.choose("The resources differ from their source.", answers)) is None:
                return
            link, keeps_edits = (link, True) if answer == "link" else (None, False)
        server = (
            workspace.server
            if link
            else _without_lines(workspace.server).seen_from(DiskFolder(str(path.parent.absolute())))
        )
        workspace = workspace._replace(server=server, link=link)
        if self._write(path, text := to_toml(workspace, opened.text, session.work.now.lineage)):
            saved = Opened.from_file(workspace, path, text, Lineage.saved(workspace))
            if link:
                base = workspace._replace(server=opened.workspace.server) if keeps_edits else workspace
                saved = saved._replace(
                    workspace=base, notes=opened.notes, files=opened.files, texts=opened.texts, library=opened.library
                )
            session.rebase(saved, server)
            self._drafts.remember(path)

    def _link_from(self, path: Path) -> Link | None:
        """Describe the source that is open, as a workspace file at this path would name it."""
        opened, library = self._session.opened, self._session.server.library
        link = self._session.workspace.link
        if opened.path is None or (link is None and opened.kind != "source"):
            return None
        source = source_of(opened.path, link) if link else opened.path
        link = link or Link("", opened.chosen if len(opened.servers) > 1 else None)
        way = DiskFolder().way_from(DiskFolder(str(path.parent)), os.path.relpath(source))
        is_chosen = library != opened.workspace.server.library or opened.library is not None
        return link._replace(source=Path(way).as_posix(), library=library if is_chosen else link.library)


def _is_as_in_its_source(server: ServerSpec, path: Path, link: Link) -> bool:
    with suppress(FileProblem):
        servers = dict(open_file(source_of(path, link), link.library).servers)
        source = servers.get(link.server or next(iter(servers), ""))
        return source is not None and _declared(source) == _declared(server._replace(folder=source.folder))
    return False


def _stamps_of(opened: Opened) -> list[object]:
    def stamp(path: Path) -> object:
        try:
            status = path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    return [stamp(path) for path in opened.files]


def _without_lines(server: ServerSpec) -> ServerSpec:
    return server._replace(resources=tuple(each._replace(line=None, origin=None) for each in server.resources))


def _declared(server: ServerSpec) -> ServerSpec:
    """Leave out all that depends on where in its file a declaration stands."""
    return _without_lines(server)._replace(doubts=tuple(doubt._replace(message="") for doubt in server.doubts))


def _changed_on_disk(path: Path, text: str) -> bool:
    try:
        return read_text(path, limits.WORKSPACE_BYTES).removeprefix("\ufeff") != text.removeprefix("\ufeff")
    except FileProblem:
        return os.path.exists(path)
