"""What the app is started with."""

import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from playground.workspace.sources import Opened

if TYPE_CHECKING:
    from playground.course.pack import Course
    from playground.live.target import Target


class Start(NamedTuple):
    opened: Opened | None = None
    """None takes up the last work, or else `first_time`."""
    first_time: Opened | None = None
    course: "Course | None" = None
    in_course: bool = False
    live: "Target | None" = None
    visitor: bool = False
    """Served to a browser, so that no action may reach this machine."""
    state: Path | None = None


def run(start: Start) -> int:
    # Textual reads this on import. At its default of 60, most of a key's latency is the wait for the next frame.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    # Background analysis runs in a thread, which must hand a key the interpreter at once.
    sys.setswitchinterval(0.0005)
    gc.disable()  # Start-up makes many objects and little garbage.
    from playground.app.app import Playground

    app = Playground(start)
    app.call_after_refresh(_resume_collecting)
    app.run()
    return app.return_code or 0


def _resume_collecting() -> None:
    gc.freeze()
    gc.enable()
