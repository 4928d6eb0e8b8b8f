"""What each visitor starts from. It holds nothing about the host, such as where its files are."""

import json
from pathlib import PurePath
from typing import Any

from engine.model import ImaginedFolder
from playground.course.pack import Course
from playground.workspace.snapshot import from_snapshot, to_snapshot
from playground.workspace.sources import Opened


def pack_up(opened: Opened, course: Course | None, in_course: bool) -> dict[str, Any]:
    snapshot = to_snapshot(opened)
    snapshot.update(folder=None, path=None, text="", link=None, lineage=None)
    for server in (snapshot["workspace"], *snapshot["servers"].values()):
        for resource in server["resources"]:
            if "root" in resource:
                resource["root"] = PurePath(resource["root"]).name
    text = json.dumps(snapshot)
    # A source's __file__ can end up in a template, a default or a note.
    sources = [file for file in opened.files if str(file) in opened.texts]
    for folder in sorted({str(file.parent) for file in sources if file.parent.name}, key=len, reverse=True):
        text = text.replace(json.dumps(folder)[1:-1], ImaginedFolder().path)
    pack = course and course.model_dump(mode="json", exclude_unset=True)
    return {"work": json.loads(text), "course": pack, "in_course": in_course}


def unpack(handout: dict[str, Any]) -> tuple[Opened, Course | None, bool]:
    course = handout["course"] and Course.model_validate(handout["course"])
    return from_snapshot("the handout", handout["work"]), course, handout["in_course"]
