"""The selected URI's trace, with the fixes always in view below it."""

from collections.abc import Sequence

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical

from engine.analysis.fix import Fix
from engine.render.text import Row
from engine.render.trace import fix_line, trace_rows
from playground.app.panes.rows import RowsView
from playground.app.session import Session


class FixList(RowsView, can_focus=False):
    def __init__(self, session: Session) -> None:
        super().__init__(id="fixes")
        self._session = session
        self._fixes: Sequence[Fix] = ()

    def show_fixes(self, fixes: Sequence[Fix] | None) -> None:
        """None means that they are still being worked out; the space is kept, so that nothing jumps on a key."""
        self._fixes = fixes or ()
        self.show(
            [
                Row(
                    [("+ ", "good"), ("F10 or   " if rank else "F4 fix   ", "dim" if rank else "key bold")],
                    fix_line(fix, self._session.server),
                )
                for rank, fix in enumerate(self._fixes)
            ]
        )
        if fixes is not None:
            self.fit()

    def fit(self) -> None:
        if self.display != bool(self._fixes):
            self.display = bool(self._fixes)
        self.styles.height = max(self.virtual_size.height, 1)

    def on_resize(self) -> None:
        if self._fixes:
            self.call_next(self.fit)

    def on_click(self, event: events.Click) -> None:
        if (index := self.row_under(event)) is not None:
            self._session.apply(self._fixes[index])


class TracePane(Vertical):
    def __init__(self, session: Session) -> None:
        super().__init__(id="trace", classes="pane")
        self._session = session
        self._stages = RowsView(id="stages")
        self.fixes = FixList(session)
        self.border_title = "Trace"
        self._shown: object = None

    def compose(self) -> ComposeResult:
        yield from (self._stages, self.fixes)

    def show(self) -> None:
        session = self._session
        trace, reply = session.trace(), session.replies.get(session.uri)
        if self._shown == (shown := (trace, reply, session.uri)):
            return
        self._shown = shown
        if trace is None:
            hint = (
                "Press F9 and say what you expect; then the trace shows."
                if session.uri
                else "Type a URI above to trace it."
            )
            self._stages.show([Row([], [(hint, "dim")])])
        else:
            self._stages.show([*(reply.rows(trace) if reply else ()), *trace_rows(trace)])
