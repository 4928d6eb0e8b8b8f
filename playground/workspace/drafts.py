"""Unsaved work, kept so that it survives a quit, a kill and a second window.

Each window writes only its own draft file. A window that ends cleanly marks its draft closed, and only a closed draft
is ever taken over or removed by another.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from engine.security.sandbox import DiskFolder, Folder, ImaginedFolder
from playground.workspace.data import findings_of, to_data, with_findings
from playground.workspace.files import FileProblem
from playground.workspace.sources import Opened, open_file
from playground.workspace.state import read_state, write_state

RECENT = 12
_CLOSED, _OPEN = ".closed.json", ".json"


class Draft(NamedTuple):
    file: Path
    modified: float

    def open(self) -> Opened:
        from playground.workspace.schema import from_data  # pydantic's models are slow to import.

        data = read_state(self.file)
        try:
            folder: Folder = DiskFolder(data["folder"]) if data["folder"] else ImaginedFolder()
            workspace = from_data(str(self.file), data["workspace"], folder)
            path = Path(data["path"]) if data["path"] else None
            return with_findings(Opened(workspace, "workspace" if path else "scratch", path, str(data["text"])), data)
        except (KeyError, TypeError, ValueError, AttributeError):
            raise FileProblem(f"{self.file}: it is damaged.") from None


class Drafts:
    def __init__(self, state: Path) -> None:
        self._folder = state / "drafts"
        self._last = state / "last.json"
        self._start_new()

    def _start_new(self) -> None:
        self._own = self._folder / f"{os.urandom(8).hex()}{_OPEN}"

    def keep(self, opened: Opened) -> None:
        folder = opened.workspace.server.folder
        path = opened.path if opened.kind == "workspace" else None
        draft = {
            "workspace": to_data(opened.workspace),
            "folder": folder.absolute(".") if isinstance(folder, DiskFolder) else None,
            "path": path and str(path.absolute()),
            "text": opened.text,
        }
        write_state(self._own, draft | findings_of(opened))

    def discard(self) -> None:
        """The work is saved, or back as it was."""
        with suppress(OSError):
            self._own.unlink()

    def close(self) -> None:
        """Leave the draft for a later window, and start another."""
        with suppress(OSError):
            self._own.rename(self._own.with_suffix(_CLOSED))
        self._start_new()

    def resume(self, draft: Draft) -> Opened:
        opened = draft.open()
        self.close()
        if draft.file.name.endswith(_CLOSED):
            with suppress(OSError):  # Another window was first; this one goes on with a copy.
                draft.file.rename(self._own)
        return opened

    def others(self) -> list[Draft]:
        """List the other drafts, the newest first."""
        return sorted(self._dated(self._folder.glob(f"[!.]*{_OPEN}")), key=lambda draft: -draft.modified)

    def _dated(self, files: Iterator[Path]) -> Iterator[Draft]:
        for file in files:
            with suppress(OSError):
                if file != self._own:
                    yield Draft(file, file.stat().st_mtime)

    def prune(self) -> None:
        """Remove the drafts that are too old to be listed."""
        for draft in self.others()[RECENT:]:
            draft.file.unlink(missing_ok=True)

    def has_work_on(self, path: Path) -> bool:
        for draft in self.others()[:RECENT]:
            with suppress(FileProblem):
                if read_state(draft.file).get("path") == str(path.absolute()):
                    return True
        return False

    def remember(self, path: Path) -> None:
        """Note the workspace file to open when nothing newer is left unsaved."""
        with suppress(FileProblem):
            write_state(self._last, {"path": str(path.absolute())})

    def latest(self) -> tuple[Opened, bool] | None:
        """Open what was last worked on, and tell whether it is unsaved. What cannot be read is left alone."""
        candidates = [*self.others()[:RECENT], *self._dated(iter([self._last]))]
        for draft in sorted(candidates, key=lambda draft: -draft.modified):
            with suppress(FileProblem):
                if draft.file == self._last:
                    return open_file(Path(str(read_state(self._last).get("path")))), False
                return self.resume(draft), True
        return None
