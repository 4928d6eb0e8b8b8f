"""What each visitor starts from. It holds nothing about the host, such as where its files are."""

import json
from pathlib import PurePath
from typing import Any

from engine.security.sandbox import ImaginedFolder
from playground.course.pack import Course
from playground.workspace.data import findings_of, to_data, with_findings
from playground.workspace.schema import from_data
from playground.workspace.sources import Opened


def pack_up(opened: Opened, course: Course | None, in_course: bool) -> dict[str, Any]:
    workspace = to_data(opened.workspace)
    for resource in workspace["resources"]:
        if "root" in resource:
            resource["root"] = PurePath(resource["root"]).name
    handout = json.dumps({"workspace": workspace, **findings_of(opened)})
    # A source's __file__ can end up in a template, a default or a note.
    for folder in sorted({str(file.parent) for file in opened.files if file.parent.name}, key=len, reverse=True):
        handout = handout.replace(json.dumps(folder)[1:-1], ImaginedFolder().path)
    pack = course and course.model_dump(mode="json", exclude_unset=True)
    return {**json.loads(handout), "course": pack, "in_course": in_course}


def unpack(handout: dict[str, Any]) -> tuple[Opened, Course | None, bool]:
    opened = with_findings(Opened(from_data("the handout", handout["workspace"], ImaginedFolder())), handout)
    return opened, handout["course"] and Course.model_validate(handout["course"]), handout["in_course"]
