"""A learner's progress. Each exercise has a file of its own."""

import hashlib
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path

from playground.course.pack import Course, Exercise
from playground.workspace.data import to_data
from playground.workspace.files import FileProblem
from playground.workspace.model import Workspace
from playground.workspace.schema import from_data
from playground.workspace.state import read_state_or_nothing, write_state


class Progress:
    def __init__(self, state: Path, course: Course) -> None:
        self._folder = state / "courses" / hashlib.sha256(course.title.encode()).hexdigest()[:16]
        saved = {exercise.id: read_state_or_nothing(self._file(exercise)) for exercise in course.exercises}
        self.solved = {name for name, data in saved.items() if data.get("solved")}
        self.hints = Counter(
            {name: data["hints"] for name, data in saved.items() if isinstance(data.get("hints"), int)}
        )
        current = read_state_or_nothing(self._folder / "_current.json").get("id")
        self.current = next((each for each in course.exercises if each.id == current), course.exercises[0])
        self._noted = current
        self._records: dict[str, dict[str, object]] = {}

    def _file(self, exercise: Exercise) -> Path:
        return self._folder / f"{exercise.id}.json"

    def work(self, exercise: Exercise) -> Workspace:
        """Give the saved answer, or else the starter."""
        workspace = exercise.starting()
        with suppress(FileProblem):
            if isinstance(data := read_state_or_nothing(self._file(exercise)).get("workspace"), dict):
                workspace = from_data(exercise.id, data, exercise.folder)
        self._records[exercise.id] = self._record(exercise, workspace)
        return workspace

    def _record(self, exercise: Exercise, workspace: Workspace) -> dict[str, object]:
        return {"solved": exercise.id in self.solved, "hints": self.hints[exercise.id], "workspace": to_data(workspace)}

    def keep(self, exercise: Exercise, workspace: Workspace) -> None:
        """Write only what this window has changed, so that an idle one never undoes another's answer."""
        record = self._record(exercise, workspace)
        if record != self._records.get(exercise.id):
            solved = record["solved"] or bool(read_state_or_nothing(self._file(exercise)).get("solved"))
            write_state(self._file(exercise), record | {"solved": solved})
            self._records[exercise.id] = record
        if self._noted != exercise.id:
            write_state(self._folder / "_current.json", {"id": exercise.id})
            self._noted = exercise.id

    def forget(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self.solved.clear()
        self.hints.clear()
        self._noted = None
