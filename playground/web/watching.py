"""How a room stands in the course. Of a visitor's files, only which exercises are open and solved is taken."""

import time
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from playground.course.pack import Course, Exercise
from playground.course.progress import Progress, progress_folder
from playground.web.room import Room
from playground.workspace.state import Settings


@dataclass
class Seat:
    number: int
    is_present: bool = False
    current: Exercise | None = None
    """None outside the course."""
    solved: Collection[str] = ()
    seconds: Counter[str] = field(default_factory=Counter)
    """How long each exercise has been open and unsolved while the visitor was there."""
    changed: object = None

    @property
    def stuck_for(self) -> int:
        is_at_it = self.is_present and self.current is not None and self.current.id not in self.solved
        return self.seconds[self.current.id] if self.current and is_at_it else 0


class Watch:
    def __init__(self, room: Room, course: Course) -> None:
        self._room, self.course = room, course
        self.seats: dict[str, Seat] = {}
        self._looked_at = int(time.monotonic())

    def look(self, visitors: Collection[str], present: Collection[str]) -> None:
        now = int(time.monotonic())
        passed, self._looked_at = now - self._looked_at, now
        for visitor in visitors:
            seat = self.seats.setdefault(visitor, Seat(self._room.seat_of(visitor)))
            if seat.is_present and seat.current and seat.current.id not in seat.solved:
                seat.seconds[seat.current.id] += passed
            if seat.is_present or visitor in present or seat.changed is None:
                self._read(visitor, seat)
            seat.is_present = visitor in present

    def _read(self, visitor: str, seat: Seat) -> None:
        """Each save renames a file, which changes its folder's time."""
        own = self._room.folder / visitor
        changed = [each.stat().st_mtime_ns for each in (own, progress_folder(own, self.course)) if each.exists()]
        if changed != seat.changed:
            progress = Progress(own, self.course)
            seat.changed, seat.solved = changed, progress.solved
            seat.current = progress.current if Settings(own).get("in_course", False) else None
