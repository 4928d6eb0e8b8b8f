"""What each visitor starts from. It holds nothing about the host, such as where its files are."""

from pathlib import PurePath
from typing import Any

from engine.analysis.diagnostic import Diagnostic
from engine.security.sandbox import ImaginedFolder
from playground.course.pack import Course
from playground.workspace.data import to_data
from playground.workspace.schema import from_data
from playground.workspace.sources import Opened


def pack_up(opened: Opened, course: Course | None, in_course: bool) -> dict[str, Any]:
    workspace = to_data(opened.workspace)
    for resource in workspace["resources"]:
        if "root" in resource:
            resource["root"] = PurePath(resource["root"]).name
    return {
        "workspace": workspace,
        "notes": [(note.code, note.message, note.line) for note in opened.notes],
        "course": course and course.model_dump(mode="json", exclude_unset=True),
        "in_course": in_course,
    }


def unpack(handout: dict[str, Any]) -> tuple[Opened, Course | None, bool]:
    notes = [Diagnostic(code, message, line=line) for code, message, line in handout["notes"]]
    opened = Opened(from_data("the handout", handout["workspace"], ImaginedFolder()), notes=notes)
    return opened, handout["course"] and Course.model_validate(handout["course"]), handout["in_course"]
