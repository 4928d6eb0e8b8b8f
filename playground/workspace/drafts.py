"""Unsaved work, kept so that it survives a quit, a kill and a second window.

Each window writes only its own draft file. A window that ends cleanly marks its draft closed, and only a closed draft
is ever taken over by another. No draft is removed unless its work is saved or the user says so.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from playground.workspace.files import FileProblem
from playground.workspace.model import Place
from playground.workspace.snapshot import from_snapshot, to_snapshot
from playground.workspace.sources import Opened, open_file
from playground.workspace.state import read_state, write_state

RECENT = 12
_CLOSED, _OPEN = ".closed.json", ".json"


class Resumed(NamedTuple):
    opened: Opened
    unsaved: bool
    place: Place | None = None


class Draft(NamedTuple):
    file: Path
    modified: float

    def open(self) -> Resumed:
        data = read_state(self.file)
        place = Place.from_data(data["place"]) if "place" in data else None
        return Resumed(from_snapshot(str(self.file), data), bool(data.get("unsaved", True)), place)

    @property
    def is_unsaved(self) -> bool:
        return bool(read_state(self.file).get("unsaved", True))

    @property
    def place(self) -> Place:
        return Place.from_data(read_state(self.file).get("place"))

    def delete(self) -> None:
        with suppress(OSError):
            self.file.unlink()


def _dated(files: Iterable[Path]) -> Iterator[Draft]:
    for file in files:
        with suppress(OSError):
            yield Draft(file, file.stat().st_mtime)


class Drafts:
    def __init__(self, state: Path, own: Path | None = None) -> None:
        """Where there is only ever one window, `own` is the file in which it always has its work."""
        self._folder = state / "drafts"
        self._last = state / "last.json"
        self._fixed = own
        self._own = own or self._new_file(_OPEN)

    def _new_file(self, ending: str) -> Path:
        return self._folder / f"{os.urandom(8).hex()}{ending}"

    @property
    def own(self) -> Draft | None:
        return next(_dated([self._own]), None)

    def keep(self, opened: Opened, place: Place, *, unsaved: bool = True) -> None:
        write_state(self._own, to_snapshot(opened) | {"place": place, "unsaved": unsaved})

    def discard(self) -> None:
        """The work is saved, or back as it was."""
        with suppress(OSError):
            self._own.unlink()

    def close(self) -> None:
        """Leave the draft for later, and start another."""
        with suppress(OSError):
            if self._own.exists():
                self._folder.mkdir(mode=0o700, exist_ok=True)
                self._own.rename(self._new_file(_CLOSED))
        self._own = self._fixed or self._new_file(_OPEN)

    def take_over(self, draft: Draft) -> None:
        """Go on in a closed draft's file. Of a draft that another window has open, this one makes a copy."""
        if draft.file.name.endswith(_CLOSED):
            with suppress(OSError):
                draft.file.rename(self._own)

    def others(self) -> list[Draft]:
        """List the other drafts, the newest first."""
        files = (file for file in self._folder.glob(f"[!.]*{_OPEN}") if file != self._own)
        return sorted(_dated(files), key=lambda draft: -draft.modified)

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

    def latest(self) -> Resumed | None:
        """Take up what was last worked on. What cannot be read is left alone."""
        candidates = [*self.others()[:RECENT], *_dated([self._last])]
        for draft in sorted(candidates, key=lambda draft: -draft.modified):
            with suppress(FileProblem):
                if draft.file == self._last:
                    return Resumed(open_file(Path(str(read_state(self._last).get("path")))), unsaved=False)
                resumed = draft.open()
                self.take_over(draft)
                return resumed
        return None
