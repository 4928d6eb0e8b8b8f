"""The main screen's panes, kept in step with the session."""

from collections.abc import Callable, Sequence
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.screen import Screen

from engine.analysis.diagnostic import Diagnostic
from engine.render.template import diagnostic_row, tree_rows
from engine.render.text import Row
from playground.app.advice import Advice, Question, advise, own_diagnostics
from playground.app.debounce import Debounce
from playground.app.panes.bars import Header, KeyBar
from playground.app.panes.editor import Editor
from playground.app.panes.resources import ResourceList
from playground.app.panes.rows import RowsView
from playground.app.panes.security import SecurityPane
from playground.app.panes.trace import TracePane
from playground.app.panes.uris import UriList
from playground.app.session import Session

_PAUSE = 0.15
"""Seconds without a key before the slower analysis starts."""
_WIDE, _TALL = 100, 30


class Advised(Message):
    def __init__(self, advice: Advice) -> None:
        super().__init__()
        self.advice = advice


class Workbench(Screen[None]):
    AUTO_FOCUS = "#template"
    ALLOW_SELECT = False

    def __init__(self, session: Session, ask_for_root: Callable[[], object]) -> None:
        super().__init__()
        self.session = session
        self.header, self.keys = Header(session), KeyBar(id="keys")
        self.banner, self.lesson = RowsView(id="banner"), RowsView(id="lesson", classes="pane")
        self.resources, self.parse_tree = ResourceList(session), RowsView(id="tree", classes="pane")
        self.security = SecurityPane(session, ask_for_root)
        self.editor, self.uris, self.trace = Editor(session), UriList(session), TracePane(session)
        self.parse_tree.border_title = "Parse tree"
        self.banner.can_focus = False
        self.status: Sequence[Row] = ()
        """What the banner says besides a source file's notes."""
        self.offers_fixes = True
        self._advice: Advice | None = None
        self._asked: Question | None = None
        self._soon = Debounce(self, _PAUSE, self._start_advice)

    def compose(self) -> ComposeResult:
        yield from (self.header, self.banner)
        side = Vertical(self.lesson, self.resources, self.parse_tree, self.security, id="side")
        yield from (Horizontal(side, Vertical(self.editor, self.uris, self.trace), id="body"), self.keys)

    def on_mount(self) -> None:
        self._fit(*self.app.size)
        self.sync()
        self.call_after_refresh(self._soon.flush)

    def on_resize(self) -> None:
        self._fit(*self.app.size)
        self.session.on_change()

    def _fit(self, width: int, height: int) -> None:
        self.set_class(width < _WIDE, "narrow")
        self.set_class(height < _TALL, "short")

    @property
    def question(self) -> Question:
        return Question(self.session.router, self.session.position, self.session.trace())

    @property
    def order(self) -> Sequence[Diagnostic]:
        """What is known of shadowing in the server as it is now."""
        current = self._advice and self._advice.question.router is self.session.router
        return self._advice.order if self._advice and current and not self.session.predicting else ()

    def sync(self) -> None:
        session, question = self.session, self.question
        self.editor.show(own_diagnostics(session.router, session.position, self.order))
        self.uris.show()
        self.header.show()
        self.resources.show(self.order)
        self.parse_tree.show(tree_rows(session.resource.tree) if session.resource else [])
        self.security.show()
        self._show_banner([*self.status, *map(diagnostic_row, session.opened.notes[:50])])
        # Heights change only when a line comes or goes, so typing needs no new layout.
        self.uris.styles.height = min(max(len(session.workspace.uris), 2) + 2, 40)
        self.resources.styles.height = min(max(len(session.server.resources), 1) + 2, 40)

        advice = self._advice if self._advice and self._advice.question == question else None
        self.trace.show(advice.fixes if advice and self.offers_fixes else ())
        if question != self._asked:
            self._asked = question
            self._soon.poke()

    def _show_banner(self, rows: Sequence[Row]) -> None:
        self.set_class(bool(rows), "with-banner")
        self.banner.show(rows)

    def _start_advice(self) -> None:
        self.run_worker(partial(self._advise, self.question), "advice", "advice", thread=True, exclusive=True)

    def _advise(self, question: Question) -> None:
        if advice := advise(question, self._advice, lambda: self._asked == question and self.is_running):
            self.post_message(Advised(advice))

    def on_advised(self, message: Advised) -> None:
        self._advice = message.advice
        self.sync()
