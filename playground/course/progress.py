"""A learner's progress. Each exercise has a file of its own."""

import hashlib
import json
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.export import FORMS
from playground.course.pack import Course, Exercise
from playground.workspace.data import to_data
from playground.workspace.files import FileProblem
from playground.workspace.model import Place, Workspace
from playground.workspace.schema import from_data
from playground.workspace.state import read_state_or_nothing, write_state


@dataclass
class Record:
    """What is kept of one exercise."""

    workspace: Workspace
    solved: bool = False
    left_solved: bool = False
    """It was solved when the learner went on, and not merely at some key."""
    hints: int = 0
    exported: set[str] = field(default_factory=set)
    borrowed: bool = False
    """The workspace is the solution that was shown, or was made from it."""
    earlier: Workspace | None = None
    """The learner's own answer, where the solution or a changed starter has taken its place."""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _starter_digest(exercise: Exercise) -> str:
    return _digest(json.dumps(to_data(exercise.starting())))


def _workspace(exercise: Exercise, data: object) -> Workspace | None:
    with suppress(FileProblem):
        if isinstance(data, dict):
            return from_data(exercise.id, data, exercise.folder)
    return None


def _to_data(exercise: Exercise, record: Record) -> dict[str, Any]:
    return {
        "solved": record.solved,
        "left_solved": record.left_solved,
        "hints": record.hints,
        "workspace": to_data(record.workspace, blank_uris=True),
        "exported": sorted(record.exported),
        "borrowed": record.borrowed,
        "earlier": record.earlier and to_data(record.earlier),
        "starter": _starter_digest(exercise),
    }


def _from_data(exercise: Exercise, data: dict[str, Any]) -> Record:
    solved, hints = bool(data.get("solved")), data.get("hints")
    # A record without this list was solved with whatever exports it needed.
    exported = data.get("exported", list(FORMS) if solved else [])
    record = Record(
        _workspace(exercise, data.get("workspace")) or exercise.starting(),
        solved=solved,
        left_solved=bool(data.get("left_solved", solved)),
        hints=hints if isinstance(hints, int) else 0,
        exported={form for form in FORMS if isinstance(exported, list) and form in exported},
        borrowed=bool(data.get("borrowed")),
        earlier=_workspace(exercise, data.get("earlier")),
    )
    if data.get("starter") not in (None, _starter_digest(exercise)):
        record.earlier = record.earlier if record.borrowed else record.workspace
        record.workspace, record.borrowed = exercise.starting(), False
    if exercise.has_fixed_server:
        record.workspace = record.workspace._replace(server=exercise.starting().server)
    return record


def progress_folder(state: Path, course: Course) -> Path:
    return state / "courses" / _digest(course.title)


class Progress:
    def __init__(self, state: Path, course: Course, tab: str = "") -> None:
        """A browser's `tab` comes back to its own exercise, and any other window to the latest."""
        self._folder = progress_folder(state, course)
        self.solved = {each.id for each in course.exercises if read_state_or_nothing(self._file(each)).get("solved")}
        self._bookmarks = [self._folder / f"_{name}.json" for name in (tab, "current") if name]
        self._noted = next(filter(None, map(read_state_or_nothing, self._bookmarks)), dict[str, Any]())
        self._displaced: dict[str, object] = {}
        """Answers from another window, over which this one has written."""
        self.current = next((e for e in course.exercises if e.id == self._noted.get("id")), course.exercises[0])
        self.place = Place.from_data(self._noted.get("place"))
        """Where the learner was in the current exercise."""
        self._known: dict[str, dict[str, Any]] = {}
        """Each record as this window last read or wrote it."""

    def _file(self, exercise: Exercise) -> Path:
        return self._folder / f"{exercise.id}.json"

    def read(self, exercise: Exercise) -> Record:
        """Give the saved record, or else one of the starter."""
        record = _from_data(exercise, read_state_or_nothing(self._file(exercise)))
        self._known[exercise.id] = _to_data(exercise, record)
        return record

    def keep(self, exercise: Exercise, record: Record, place: Place) -> None:
        """Write only what this window has changed, so that it never undoes another's answer or tick."""
        data, known = _to_data(exercise, record), self._known.get(exercise.id, {})
        if data != known:
            stored = read_state_or_nothing(self._file(exercise))
            is_anothers = stored.get("workspace") not in (None, known.get("workspace"), data["workspace"])
            if is_anothers and stored.get("starter") == data["starter"] and not stored.get("borrowed"):
                self._displaced[exercise.id] = stored["workspace"]
            kept = data | {"earlier": data["earlier"] or self._displaced.get(exercise.id)}
            if stored.get("solved") and not known.get("solved"):
                kept |= {"solved": True, "left_solved": True}
            write_state(self._file(exercise), kept)
            self._known[exercise.id] = data
        if self._noted != (current := {"id": exercise.id, "place": list(place)}):
            for file in self._bookmarks:
                write_state(file, current)
            self._noted = current

    def forget(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self.solved.clear()
        self._noted, self._known, self._displaced = {}, {}, {}
