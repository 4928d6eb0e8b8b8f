"""What the app is started with."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from playground.app.background import Background
from playground.workspace.sources import Opened

if TYPE_CHECKING:
    from playground.course.pack import Course
    from playground.live.target import Target


class Start(NamedTuple):
    opened: Opened | None = None
    """None takes up the last work, or else the bookshop."""
    course: "Course | None" = None
    in_course: bool = False
    live: "Target | None" = None
    live_uris: tuple[str, ...] = ()
    handout: Opened | None = None
    """Given where the app is served to a browser, and then no action may reach this machine."""
    state: Path | None = None
    library: str | None = None
    """The one that was asked for, in place of the work's own."""
    site: str = ""
    """The address at which shared links open."""
    seat: int = 0
    """The number by which the host of a room knows this visitor."""
    tab: str = ""
    """On the static site, which of a browser's tabs this is."""
    background: Background = asyncio.to_thread

    @property
    def visitor(self) -> bool:
        return self.handout is not None
