"""What each visitor starts from. It holds nothing about the host, such as where its files are."""

from typing import TYPE_CHECKING, Any

from playground.app.start import Start
from playground.workspace.anonymous import with_bare_roots, without_paths
from playground.workspace.model import BOOKSHOP
from playground.workspace.snapshot import from_snapshot, to_snapshot
from playground.workspace.sources import Opened

if TYPE_CHECKING:
    from playground.course.pack import Course


def _anonymous(opened: Opened) -> dict[str, Any]:
    snapshot = to_snapshot(opened)
    snapshot.update(folder=None, path=None, text="", link=None, lineage=None)
    snapshot["workspace"] = with_bare_roots(snapshot["workspace"])
    snapshot["servers"] = {name: with_bare_roots(server) for name, server in snapshot["servers"].items()}
    for server in (opened.workspace.server, *dict(opened.servers).values()):
        snapshot = without_paths(snapshot, server, opened.texts)
    return snapshot


def pack_up(opened: Opened, course: "Course | None", in_course: bool) -> dict[str, Any]:
    """The bookshop is left out: reading any other work takes the slow import of pydantic."""
    work = None if opened.workspace is BOOKSHOP else _anonymous(opened)
    return {
        "work": work,
        "course": course and course.model_dump(mode="json", exclude_unset=True),
        "in_course": in_course,
    }


def course_of(handout: dict[str, Any]) -> "Course | None":
    if handout["course"] is None:
        return None
    from playground.course.pack import Course

    return Course.model_validate(handout["course"])


def unpack(handout: dict[str, Any]) -> Start:
    opened = from_snapshot("the handout", handout["work"]) if handout["work"] else Opened(BOOKSHOP)
    return Start(handout=opened, course=course_of(handout), in_course=handout["in_course"])
