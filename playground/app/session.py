"""The app's state and every edit of it, free of any widget."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import filterfalse

from engine import ResourceSecurity, ResourceSpec, Router, ServerSpec, Trace, limits
from engine.analysis import Comparer, TemplateEdit, broken_pin
from engine.model import Fix
from engine.render import Row
from engine.routing import Resource
from playground.app.actions import Mode
from playground.app.work import Moment, Work
from playground.live.reply import Reply
from playground.workspace.model import Place, Workspace
from playground.workspace.sources import Opened

_TYPING_PAUSE = 1.0
"""Keys in one field that are closer than this many seconds are undone together."""
_TRACES_KEPT = 256
_URIS_SEARCHED = 100


class Session:
    def __init__(self, opened: Opened) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self.on_cursor: Callable[[], None] = lambda: None
        self.on_refusal: Callable[[str], None] = lambda _: None
        self.mode: Mode = "playground"
        self.status: Sequence[Row] = ()
        """How the connection to a live server stands."""
        self.replies: Mapping[str, Reply] = {}
        """What a live server answered."""
        self.router = Router()
        self.comparing = False
        self._comparer: Comparer | None = None
        self._traces: dict[str, Trace] = {}
        self._outcomes: dict[str, str] = {}
        self.load(opened)

    def load(self, opened: Opened, place: Place | None = None, *, unsaved: bool = False) -> None:
        """Start afresh on other work."""
        self.take_up(Work.begun(opened, place, unsaved=unsaved), self.mode)

    def take_up(self, work: Work, mode: Mode) -> None:
        self.comparing = self.comparing and self.mode == mode == "playground"
        self.work, self.mode = work, mode
        self._edit: TemplateEdit | None = None
        self._lowlevel_before: tuple[int, str] | None = None
        self._typing = ("", 0.0)
        self._enter(work.now)
        if not work.pane:
            self._follow_uri(nearest=True)
        self.on_change()

    def _enter(self, moment: Moment) -> None:
        workspace = moment.workspace
        self.work.now = moment._replace(
            position=max(min(moment.position, len(workspace.server.resources) - 1), 0),
            row=max(min(moment.row, len(workspace.uris) - 1), 0),
        )
        if workspace.server is not self.router.spec:
            self.router = self.router.edited(workspace.server)
            self._traces, self._outcomes = {}, {}

    # What is shown.

    @property
    def opened(self) -> Opened:
        return self.work.opened

    @property
    def workspace(self) -> Workspace:
        return self.work.now.workspace

    @property
    def position(self) -> int:
        return self.work.now.position

    @property
    def row(self) -> int:
        return self.work.now.row

    @property
    def predicting(self) -> bool:
        return bool(self.work.quiz)

    @property
    def offers_fixes(self) -> bool:
        return self.mode != "course"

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
        return self.work.unsaved or self.workspace != self.opened.workspace

    def trace(self, uri: str | None = None) -> Trace | None:
        """Trace a URI, by default the selected one. A blank line and a verdict still to be predicted give None."""
        uri = self.uri if uri is None else uri
        if not uri or (self.predicting and uri not in self.workspace.expected):
            return None
        if uri in self.work.quiz:
            return self.work.quiz[uri]
        if uri not in self._traces:
            if len(self._traces) > _TRACES_KEPT:
                self._traces.clear()
            self._traces[uri] = self.router.explain(uri)
        return self._traces[uri]

    @property
    def comparer(self) -> Comparer:
        if self._comparer is None or self._comparer.own is not self.router:
            self._comparer = Comparer(self.router, self._comparer)
        return self._comparer

    def totals(self, seconds: float) -> Counter[str] | None:
        """Count the outcomes, or work on it for this long and give None."""
        deadline = time.perf_counter() + seconds
        outcomes = self._outcomes
        for uri in filterfalse(outcomes.__contains__, self.workspace.uris):
            if time.perf_counter() > deadline:
                return None
            outcomes[uri] = (self._traces.get(uri) or self.router.explain(uri)).outcome if uri else ""
        totals = Counter(map(outcomes.__getitem__, self.workspace.uris))
        totals["unmet"] = sum(self._is_unmet(uri, expected) for uri, expected in self._pins())
        return totals

    def _is_unmet(self, uri: str, expected: str) -> bool:
        if uri in self.workspace.details:
            return broken_pin(self.router.explain(uri), expected, self.workspace.details[uri]) is not None
        return self._outcomes.get(uri, expected) != expected

    def _pins(self) -> list[tuple[str, str]]:
        present = set(self.workspace.uris) if self.workspace.expected else ()
        return [pin for pin in self.workspace.expected.items() if pin[0] in present]

    # Selection. Each side follows the other, so that the template on screen is the one in the trace.

    def select_resource(self, position: int) -> None:
        self._enter(self.work.now._replace(position=position))
        for row, uri in [(self.row, self.uri), *enumerate(self.workspace.uris[:_URIS_SEARCHED])]:
            if (trace := self.trace(uri)) and trace.index == self.position:
                self._enter(self.work.now._replace(row=row))
                break
        self.on_change()

    def select_uri(self, row: int) -> None:
        self._enter(self.work.now._replace(row=row))
        self._follow_uri(nearest=True)
        self.on_change()

    def _follow_uri(self, *, nearest: bool) -> None:
        if (trace := self.trace()) is None:
            return
        positions = [] if trace.index is None else [trace.index]
        if nearest:
            positions += [near.position for near in trace.nearest if near.miss.kind != "start"] + trace.refused
        if positions:
            self._enter(self.work.now._replace(position=positions[0]))

    def note_cursor(self, pane: str, column: int = 0) -> None:
        self.work.pane, self.work.column = pane, column
        self.on_cursor()

    # Edits.

    def commit(
        self, workspace: Workspace, *, typing: str = "", position: int | None = None, row: int | None = None
    ) -> None:
        if self.work.fixed_server and workspace.server != self.server:
            self.on_refusal("This is about the server as it is, so for now only the URIs can be changed.")
            self.on_change()
            return
        now = time.monotonic()
        goes_on = typing and typing == self._typing[0] and now - self._typing[1] < _TYPING_PAUSE
        if not goes_on and workspace != self.workspace:
            self.work.remember()
        self._typing = typing, now
        position, row = self.position if position is None else position, self.row if row is None else row
        lineage = self.work.now.lineage and self.work.now.lineage.carried(self.workspace, workspace)
        self._enter(self.work.now._replace(workspace=workspace, position=position, row=row, lineage=lineage))
        if typing == "uris":
            self._follow_uri(nearest=False)
        self.on_change()

    def replace(self, workspace: Workspace, *, borrowed: bool) -> None:
        """Put an exercise's starter or solution in the answer's place, as a step that can be undone."""
        self.work.remember()
        self._go_to(Moment(workspace, borrowed=borrowed))

    def _go_to(self, moment: Moment) -> None:
        self._typing = ("", 0.0)
        self._enter(moment)
        self.on_change()

    def set_server(self, server: ServerSpec, *, typing: str = "", position: int | None = None) -> None:
        self.commit(self.workspace._replace(server=server), typing=typing, position=position)

    def set_library(self, name: str) -> None:
        self.set_server(self.server._replace(library=name))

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
        """A low-level resource that is given a handler becomes an ordinary one, until that handler is erased again."""
        typed_in = self.position, self.spec.template
        if self.spec.lowlevel:
            self._lowlevel_before = typed_in
        if text.strip():
            self.set_resource(self.spec._replace(handler=text, lowlevel=False), "handler")
        else:
            self.set_resource(self.spec._replace(handler=None, lowlevel=self._lowlevel_before == typed_in), "handler")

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
        if self.has_room_for(uris):
            self.commit(self.workspace._replace(uris=(*kept, *uris)), row=len(kept))

    def has_room_for(self, uris: Sequence[str]) -> bool:
        """Tell whether the URIs can be added, and if not, say why."""
        if len(uris) + len(self.workspace.uris) <= limits.URIS and all(len(uri) <= limits.LINE_LENGTH for uri in uris):
            return True
        self.on_refusal(f"Nothing was added: the limit is {limits.URIS:,} URIs of {limits.LINE_LENGTH:,} characters.")
        return False

    def add_resource(self, template: str = "") -> None:
        position = len(self.server.resources)
        if position < limits.RESOURCES:
            self.set_server(self.server.inserted(position, ResourceSpec(template)), position=position)
        else:
            self.on_refusal(f"The limit is {limits.RESOURCES:,} resources.")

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
        self.work.undo()
        self._go_to(self.work.now)

    def redo(self) -> None:
        self.work.redo()
        self._go_to(self.work.now)

    def rebase(self, opened: Opened, server: ServerSpec | None = None) -> None:
        """Go on from a file that was saved or has changed, with its server or this one. The URIs stay."""
        is_rewritten = opened.text != self.opened.text
        self.work.opened, self.work.unsaved = opened, False
        self.commit(self.workspace._replace(server=server or opened.workspace.server, link=opened.workspace.link))
        if is_rewritten:
            self.work.start_lineage(opened.lineage)
