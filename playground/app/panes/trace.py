"""The selected URI's trace. What the client sees, and the fixes, stay in view however little room there is."""

from collections.abc import Callable, Sequence

from textual import events
from textual.geometry import Offset, Size

from engine.model import Fix, default_fix
from engine.render import Row, client_rows, fix_line, stage_rows
from playground.app.panes.text import Shown, TextPane
from playground.app.session import Session


class TracePane(TextPane):
    def __init__(self, session: Session, apply_fix: Callable[[Fix], None]) -> None:
        super().__init__(id="trace", classes="pane")
        self.border_title = "Trace"
        self._session, self._apply_fix = session, apply_fix
        self._subject: object = None
        self._stages: Sequence[Row] = ()
        self._replies: Sequence[Row] = ()
        self._fixes: Sequence[Fix] = ()
        self._fix_rows: Sequence[Row] = ()
        self._rewind = False
        self._pressed_at: Offset | None = None

    def show(self, fixes: Sequence[Fix]) -> None:
        session = self._session
        trace, reply = session.trace(), session.replies.get(session.uri)
        if self._subject != (subject := (trace, reply, session.uri)):
            self._subject = subject
            hint = "Press F9 and say what you expect." if session.uri else "Type a URI above to trace it."
            self._stages = stage_rows(trace) if trace else [Row([], [(hint, "dim")])]
            self._stages = [*self._stages, *(reply.whole_rows() if reply and trace else ())]
            self._replies = [*client_rows(trace), *(reply.rows(trace) if reply else ())] if trace else ()
        elif fixes == self._fixes:
            return
        self._rewind = True
        self._fixes = fixes
        self._fix_rows = [self._fix_row(rank) for rank in range(len(fixes))]
        self.repaint()

    def _fix_row(self, rank: int) -> Row:
        if default_fix(self._fixes):
            label = ("or (F10) ", "dim") if rank else ("F4 fix   ", "key bold")
        else:
            label = ("or       ", "dim") if rank else ("F4 picks ", "key bold")
        return Row([("+ ", "good"), label], fix_line(self._fixes[rank], self._session.server))

    def _pinned_lines(self, size: Size, room: int) -> list[Shown]:
        """When cramped, each row is cut to a line; then those that fit, and the first fix, get their whole text."""
        rows, first_fix = [*self._replies, *self._fix_rows], len(self._replies)
        laid = [self.lay_out([row], size.width, wrap=False) for row in rows]
        for at in sorted(range(len(rows)), key=lambda at: at != first_fix):
            whole = self.lay_out([rows[at]], size.width)
            if sum(map(len, laid)) - 1 + len(whole) <= room:
                laid[at] = whole
            elif at == first_fix:
                laid[at] = whole[:3]
        room = max(room, min(sum(map(len, laid[: first_fix + 1])), size.height * 2 // 3))
        return [line for lines in laid for line in lines][:room]

    def visible_lines(self, top: int, size: Size) -> Sequence[Shown]:
        stages = self.lay_out(self._stages, size.width)
        pinned = self._pinned_lines(size, size.height - len(stages))
        hidden = max(len(stages) + len(pinned) - size.height, 0)
        self.set_line_count(len(stages) + len(pinned))
        if self._rewind:
            # Where a stage failed it is the last; otherwise the first lines say most.
            trace = self._session.trace()
            reply = self._session.replies.get(self._session.uri)
            has_failed = (trace and trace.resource and (trace.error or trace.hazards)) or (reply and reply.log)
            top = hidden if has_failed else 0
            self._rewind = False
            self.scroll_to(y=top, animate=False)
        return stages[min(top, hidden) :][: size.height - len(pinned)] + pinned

    def on_resize(self) -> None:
        self._rewind = True

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._pressed_at = event.screen_offset if event.button == 1 else None

    def on_click(self, event: events.Click) -> None:
        """A plain click applies a fix. Textual calls the end of a drag a click too."""
        offset = event.get_content_offset(self)
        if offset is None or offset.y >= len(self._shown) or event.chain > 1 or event.screen_offset != self._pressed_at:
            return
        for row, fix in zip(self._fix_rows, self._fixes, strict=True):
            if row is self._shown[offset.y].row:
                self._apply_fix(fix)
                return
