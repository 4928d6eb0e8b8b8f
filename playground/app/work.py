"""One thing that is being worked on, with its history. It can be set aside and taken up again whole."""

from collections import deque
from collections.abc import Mapping, MutableSequence, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from engine import Trace
from engine.render import Row
from playground.workspace.lineage import Lineage
from playground.workspace.model import Place, Workspace
from playground.workspace.sources import Opened

_UNDO_STEPS = 500


class Moment(NamedTuple):
    workspace: Workspace
    position: int = 0
    row: int = 0
    borrowed: bool = False
    """It is an exercise's solution that was shown, or was made from one."""
    lineage: Lineage | None = None
    """Known while it stems from the file as that was last read or saved."""


class LessonPage(NamedTuple):
    title: str
    rows: Sequence[Row]
    news: tuple[bool, int]
    """Whether the goals are met, and how many hints are shown. When either grows, the page's end is worth seeing."""
    first_pane: str


@dataclass(eq=False)
class Work:
    opened: Opened
    now: Moment
    unsaved: bool = False
    """Even as it was opened, the work is in no file."""
    pane: str = ""
    column: int = 0
    quiz: Mapping[str, Trace] = field(default_factory=dict)
    """The reads that are to be predicted. While there are any, a verdict stays hidden until an outcome is pinned."""
    fixed_server: bool = False
    past: deque[Moment] = field(default_factory=lambda: deque(maxlen=_UNDO_STEPS))
    future: list[Moment] = field(default_factory=list)

    @classmethod
    def begun(cls, opened: Opened, place: Place | None = None, *, unsaved: bool = False) -> "Work":
        position, row, pane, column = place or opened.place or Place()
        now = Moment(opened.workspace, position, row, lineage=opened.lineage)
        return cls(opened, now, unsaved=unsaved, pane=pane, column=column)

    @property
    def place(self) -> Place:
        return Place(self.now.position, self.now.row, self.pane, self.column)

    @property
    def as_edited(self) -> Opened:
        return self.opened._replace(workspace=self.now.workspace, lineage=self.now.lineage)

    def start_lineage(self, lineage: Lineage | None) -> None:
        """Stem from a file that has just been written. Other moments get their lineage anew on the way to them."""
        self.now = self.now._replace(lineage=lineage)
        self.past = deque((moment._replace(lineage=None) for moment in self.past), _UNDO_STEPS)
        self.future = [moment._replace(lineage=None) for moment in self.future]

    def remember(self) -> None:
        """Make the present a step that can be gone back to."""
        self.past.append(self.now)
        self.future.clear()

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def _travel(self, source: MutableSequence[Moment], other: MutableSequence[Moment]) -> None:
        if source:
            other.append(left := self.now)
            self.now = source.pop()
            if left.lineage and self.now.lineage is None:
                self.now = self.now._replace(lineage=left.lineage.carried(left.workspace, self.now.workspace))
