"""The app's state and every edit of it, free of any widget."""

import time
from collections import Counter, deque
from collections.abc import Callable, Mapping, MutableSequence, Sequence
from itertools import filterfalse
from typing import NamedTuple

from engine import ResourceSecurity, ResourceSpec, Router, ServerSpec, Trace, limits
from engine.analysis.fix import Fix
from engine.routing.resource import Resource
from playground.app.template_edit import TemplateEdit
from playground.live.reply import Reply
from playground.workspace.model import Workspace
from playground.workspace.sources import Opened

_UNDO_STEPS = 500
_TYPING_PAUSE = 1.0
"""Keys in one field that are closer than this many seconds are undone together."""
_TRACES_KEPT = 256
_URIS_SEARCHED = 100


class Moment(NamedTuple):
    workspace: Workspace
    position: int
    row: int


class Session:
    def __init__(self, opened: Opened) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self.replies: Mapping[str, Reply] = {}
        """What a live server answered."""
        self.router = Router()
        self._traces: dict[str, Trace] = {}
        self._outcomes: dict[str, str] = {}
        self.load(opened)

    def load(
        self, opened: Opened, edited: Workspace | None = None, *, unsaved: bool = False, predicting: bool = False
    ) -> None:
        """Start afresh on other work."""
        self.opened = opened
        self.predicting = predicting
        """Verdicts stay hidden until an outcome is pinned."""
        self.unsaved = unsaved
        """Even as it was opened, the work is in no file."""
        self._undo: deque[Moment] = deque(maxlen=_UNDO_STEPS)
        self._redo: list[Moment] = []
        self._edit: TemplateEdit | None = None
        self._typing = ("", 0.0)
        self._enter(Moment(edited or opened.workspace, 0, 0))
        self._follow_uri(nearest=True)
        self.on_change()

    def _enter(self, moment: Moment) -> None:
        self.workspace = workspace = moment.workspace
        self.position = max(min(moment.position, len(workspace.server.resources) - 1), 0)
        self.row = max(min(moment.row, len(workspace.uris) - 1), 0)
        if workspace.server is not self.router.spec:
            self.router = self.router.edited(workspace.server)
            self._traces, self._outcomes = {}, {}

    # What is shown.

    @property
    def server(self) -> ServerSpec:
        return self.workspace.server

    @property
    def resource(self) -> Resource | None:
        return self.router.resources[self.position] if self.router.resources else None

    @property
    def policy(self) -> ResourceSecurity:
        return self.server.policy_of(self.spec)

    @property
    def uri(self) -> str:
        return self.workspace.uris[self.row] if self.workspace.uris else ""

    @property
    def dirty(self) -> bool:
        return self.unsaved or self.workspace != self.opened.workspace

    def trace(self, uri: str | None = None) -> Trace | None:
        """Trace a URI, by default the selected one. A blank line and a verdict still to be predicted give None."""
        uri = self.uri if uri is None else uri
        if not uri or (self.predicting and uri not in self.workspace.expected):
            return None
        if uri not in self._traces:
            if len(self._traces) > _TRACES_KEPT:
                self._traces.clear()
            self._traces[uri] = self.router.explain(uri)
        return self._traces[uri]

    def totals(self, seconds: float) -> Counter[str] | None:
        """Count the outcomes, or work on it for this long and give None."""
        deadline = time.perf_counter() + seconds
        outcomes = self._outcomes
        for uri in filterfalse(outcomes.__contains__, self.workspace.uris):
            if time.perf_counter() > deadline:
                return None
            outcomes[uri] = (self._traces.get(uri) or self.router.explain(uri)).outcome if uri else ""
        totals = Counter(map(outcomes.__getitem__, self.workspace.uris))
        totals["unmet"] = sum(outcomes.get(uri, expected) != expected for uri, expected in self._pins())
        return totals

    def _pins(self) -> list[tuple[str, str]]:
        present = set(self.workspace.uris) if self.workspace.expected else ()
        return [pin for pin in self.workspace.expected.items() if pin[0] in present]

    # Selection. Each side follows the other, so that the template on screen is the one in the trace.

    def select_resource(self, position: int) -> None:
        self._enter(Moment(self.workspace, position, self.row))
        for row, uri in [(self.row, self.uri), *enumerate(self.workspace.uris[:_URIS_SEARCHED])]:
            if (trace := self.trace(uri)) and trace.index == self.position:
                self.row = row
                break
        self.on_change()

    def select_uri(self, row: int) -> None:
        self._enter(Moment(self.workspace, self.position, row))
        self._follow_uri(nearest=True)
        self.on_change()

    def _follow_uri(self, *, nearest: bool) -> None:
        if trace := self.trace():
            near = (
                [miss.position for miss in trace.nearest if miss.miss.kind != "start"] + trace.refused
                if nearest
                else []
            )
            position = next(iter(near), self.position) if trace.index is None else trace.index
            if position != self.position:
                self.position = position

    # Edits.

    def commit(
        self, workspace: Workspace, *, typing: str = "", position: int | None = None, row: int | None = None
    ) -> None:
        now = time.monotonic()
        goes_on = typing and typing == self._typing[0] and now - self._typing[1] < _TYPING_PAUSE
        if not goes_on and workspace != self.workspace:
            self._undo.append(Moment(self.workspace, self.position, self.row))
            self._redo.clear()
        self._typing = typing, now
        self._enter(
            Moment(workspace, self.position if position is None else position, self.row if row is None else row)
        )
        if typing == "uris":
            self._follow_uri(nearest=False)
        self.on_change()

    def set_server(self, server: ServerSpec, *, typing: str = "", position: int | None = None) -> None:
        self.commit(self.workspace._replace(server=server), typing=typing, position=position)

    def set_resource(self, spec: ResourceSpec, typing: str = "") -> None:
        self.set_server(self.server.with_resource(self.position, spec), typing=typing)

    @property
    def spec(self) -> ResourceSpec:
        """The selected resource or, in an empty server, the one that typing will make."""
        return self.resource.spec if self.resource else ResourceSpec("")

    def set_template(self, text: str, *, replaced_all: bool = False) -> None:
        edit = self._edit
        if edit is None or edit.result is not self.server or edit.position != self.position:
            edit = self._edit = TemplateEdit(self.router, self.position)
        self.set_server(edit.typed(text, replaced_all=replaced_all), typing="template")

    def set_handler(self, text: str) -> None:
        self.set_resource(self.spec._replace(handler=text if text.strip() else None, lowlevel=False), "handler")

    def set_policy(self, policy: ResourceSecurity) -> None:
        """Change the policy that is in force for the selected resource: its own, or else the server's."""
        if self.spec.security:
            self.set_resource(self.spec._replace(security=policy))
        else:  # A policy that the source left in doubt is now the user's own.
            settled = (None, self.spec.template)
            doubts = tuple(doubt for doubt in self.server.doubts if not doubt.policy or doubt.template not in settled)
            self.set_server(self.server._replace(security=policy, doubts=doubts))

    def set_uris(self, uris: Sequence[str], row: int) -> None:
        self.commit(self.workspace._replace(uris=tuple(uris)), typing="uris", row=row)

    def add_uris(self, uris: Sequence[str]) -> None:
        kept = self.workspace.uris if any(self.workspace.uris[-1:]) else self.workspace.uris[:-1]
        self.commit(self.workspace._replace(uris=(*kept, *uris)[: limits.URIS]), row=len(kept))

    def add_resource(self) -> None:
        if len(self.server.resources) < limits.RESOURCES:
            position = len(self.server.resources)
            self.set_server(self.server.inserted(position, ResourceSpec("")), position=position)

    def remove_resource(self) -> None:
        self.set_server(self.server.without(self.position))

    def move_resource(self, by: int) -> None:
        if 0 <= (to := self.position + by) < len(self.server.resources):
            self.set_server(self.server.moved(self.position, to), position=to)

    def apply(self, fix: Fix) -> None:
        uris = self.workspace.uris
        if fix.uri is not None:
            uris = (*uris[: self.row], fix.uri, *uris[self.row + 1 :])
        changed = self.workspace._replace(server=fix.apply(self.server), uris=uris)
        self.commit(changed, position=fix.destination)

    def undo(self) -> None:
        self._travel(self._undo, self._redo)

    def redo(self) -> None:
        self._travel(self._redo, self._undo)

    def _travel(self, source: MutableSequence[Moment], other: MutableSequence[Moment]) -> None:
        if source:
            other.append(Moment(self.workspace, self.position, self.row))
            self._typing = ("", 0.0)
            self._enter(source.pop())
            self.on_change()

    def rebase(self, opened: Opened) -> None:
        """Take the server of a file that was saved or has changed, keeping the URIs; the step can be undone."""
        self.opened, self.unsaved = opened, False
        self.set_server(opened.workspace.server)
