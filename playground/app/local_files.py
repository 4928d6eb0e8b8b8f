"""Files on this machine: opening, watching, and saving without ever overwriting unasked."""

import asyncio
import os
from functools import partial
from itertools import islice
from pathlib import Path

from engine import limits
from engine.security.sandbox import DiskFolder
from playground.app import prompts
from playground.app.files import Files, Option
from playground.workspace.files import FileProblem, read_text, write_atomically
from playground.workspace.model import Workspace
from playground.workspace.sources import Opened, is_file, open_file

_WATCH_SECONDS = 0.25
_NEARBY = 8


class LocalFiles(Files):
    folder = DiskFolder()
    _stamps: object = None

    def begin(self, opened: Opened | None) -> None:
        super().begin(opened)
        self._note_opened()
        self._screen.set_interval(_WATCH_SECONDS, self._reload_if_changed)

    def _note_opened(self) -> None:
        opened = self._session.opened
        self._stamps = self._current_stamps()
        if opened.kind == "workspace" and opened.path and not self._session.dirty:
            self._drafts.remember(opened.path)
            if self._drafts.has_work_on(opened.path):
                prompts.tell(self._screen, f"There is unsaved work on {opened.path.name}; Ctrl+O lists it.", "warning")

    def _current_stamps(self) -> list[object]:
        def stamp(path: Path) -> object:
            try:
                status = path.stat()
            except OSError:
                return None
            return status.st_mtime_ns, status.st_size

        return [stamp(path) for path in self._session.opened.files]

    async def _reload_if_changed(self) -> None:
        session, before = self._session, self._session.opened
        if not before.files or not before.path or self._stamps == (stamps := self._current_stamps()):
            return
        self._stamps = stamps
        try:
            opened = await asyncio.to_thread(open_file, before.path)
        except FileProblem as problem:
            prompts.tell(self._screen, f"{problem} The last readable version is shown.", "error")
            return
        if session.opened is before:
            opened = opened.choose(before.chosen) if before.chosen in dict(opened.servers) else opened
            edited = session.server != before.workspace.server
            session.rebase(opened._replace(workspace=before.workspace._replace(server=opened.workspace.server)))
            prompts.tell(self._screen, f"Reloaded {before.path.name}." + " Ctrl+Z brings your edits back." * edited)

    def _own_options(self) -> list[Option]:
        nearby = [*islice(Path().glob("*.uris.toml"), _NEARBY), *islice(Path().glob("*server*.py"), _NEARBY)]
        options: list[Option] = [([(str(path), "var0")], partial(self._open_path, path)) for path in sorted(nearby)]
        return [([("A file, by its path…", "")], self._ask_path), *options]

    async def _ask_path(self) -> None:
        name, advice = "", "A workspace (.toml) or a server's source (.py), which is never run."
        while name := ((await prompts.ask(self._screen, "Open", advice, name)) or "").strip():
            advice = f"{name} is not a .toml or .py file that exists."
            if is_file(name) and os.path.isfile(path := os.path.expanduser(name)):
                self._open_path(Path(path))
                return

    def _open_path(self, path: Path) -> None:
        self._start(partial(open_file, path))
        self._note_opened()

    async def _target(self, title: str, suggestion: str, suffix: str) -> Path | None:
        name = ((await prompts.ask(self._screen, title, f"A path, from {Path.cwd()}", suggestion)) or "").strip()
        if not name:
            return None
        path = Path(os.path.expanduser(name if name.lower().endswith(Path("_" + suffix).suffix) else name + suffix))
        if not os.path.exists(path):
            return path
        if any(os.path.exists(source) and path.samefile(source) for source in self._session.opened.files):
            prompts.tell(self._screen, f"{path} is the source that is open, and is never written to.", "error")
            return None
        return path if await prompts.confirm(self._screen, f"{path.name} exists.", "Overwrite it") else None

    async def save_export(self, name: str, code: str) -> None:
        if path := await self._target("Save the export", name, ".py"):
            self._write(path, code)

    def _write(self, path: Path, text: str) -> bool:
        try:
            write_atomically(path, text)
        except FileProblem as problem:
            prompts.tell(self._screen, str(problem), "error")
            return False
        prompts.tell(self._screen, f"Saved {path}.")
        return True

    async def save(self, *, ask: bool = False) -> None:
        from playground.workspace.saving import to_toml  # tomlkit is slow to import.

        opened = self._session.opened
        path = opened.path if opened.kind == "workspace" and not ask else None
        if path and _changed_on_disk(path, opened.text):
            answers = [([("Save under another name", "")], "other"), ([("Overwrite it", "")], "overwrite")]
            if (answer := await prompts.choose(self._screen, f"{path.name} has changed on disk.", answers)) is None:
                return
            path = path if answer == "overwrite" else None
        if path := path or await self._target("Save the workspace", self._file_name(), ".uris.toml"):
            workspace = _moved(self._session.workspace, path)
            if self._write(path, text := to_toml(workspace, opened.text)):
                if self._session.server.doubts:
                    prompts.tell(self._screen, f"Saved {path}, without what the source left unresolved.", "warning")
                self._session.rebase(Opened(workspace, "workspace", path, text))
                self._drafts.remember(path)


def _changed_on_disk(path: Path, text: str) -> bool:
    try:
        return read_text(path, limits.WORKSPACE_BYTES) != text
    except FileProblem:
        return os.path.exists(path)


def _moved(workspace: Workspace, path: Path) -> Workspace:
    """Keep each root pointing at the same folder from the file's new place."""
    server, folder = workspace.server, DiskFolder(str(path.parent.absolute()))
    old = server.folder if isinstance(server.folder, DiskFolder) else folder
    moves = old.absolute(".") != folder.path
    resources = tuple(
        spec._replace(line=None, root=os.path.relpath(old.absolute(spec.root), folder.path))
        if moves and spec.root and not os.path.isabs(spec.root)
        else spec._replace(line=None)
        for spec in server.resources
    )
    return workspace._replace(server=server._replace(resources=resources, folder=folder, doubts=()))
