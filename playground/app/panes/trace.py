"""The selected URI's trace. What the client sees, and the fixes, stay in view however little room there is."""

from collections.abc import Sequence

from textual import events
from textual.geometry import Size
from textual.strip import Strip

from engine.analysis.fix import Fix
from engine.render.text import Row
from engine.render.trace import client_rows, fix_line, stage_rows
from playground.app.panes.rows import LinePainter
from playground.app.session import Session
from playground.app.styling import strips_of


class TracePane(LinePainter, can_focus=True):
    def __init__(self, session: Session) -> None:
        super().__init__(id="trace", classes="pane")
        self.border_title = "Trace"
        self._session = session
        self._shown: object = None
        self._stages: Sequence[Row] = ()
        self._replies: Sequence[Row] = ()
        self._fixes: Sequence[Fix] = ()
        self._fix_at: dict[int, Fix] = {}
        self._rewind = False

    def show(self, fixes: Sequence[Fix]) -> None:
        session = self._session
        trace, reply = session.trace(), session.replies.get(session.uri)
        if self._shown != (shown := (trace, reply, session.uri)):
            self._shown, self._rewind = shown, True
            hint = "Press F9 and say what you expect." if session.uri else "Type a URI above to trace it."
            self._stages = stage_rows(trace) if trace else [Row([], [(hint, "dim")])]
            self._replies = [*client_rows(trace), *(reply.rows(trace) if reply else ())] if trace else ()
        elif fixes == self._fixes:
            return
        self._rewind |= fixes != self._fixes
        self._fixes = fixes
        self.repaint()

    def _fix_row(self, rank: int) -> Row:
        label = ("or (F10) ", "dim") if rank else ("F4 fix   ", "key bold")
        return Row([("+ ", "good"), label], fix_line(self._fixes[rank], self._session.server))

    def visible_strips(self, top: int, size: Size) -> Sequence[Strip]:
        def lay_out(row: Row, wrap: bool = True) -> list[Strip]:
            return strips_of(row, size.width, base, dark, wrap=wrap)

        base, dark = self.rich_style, self.dark
        stages = [strip for row in self._stages for strip in lay_out(row)]
        rows = [*((row, None) for row in self._replies), *((self._fix_row(n), f) for n, f in enumerate(self._fixes))]
        # When cramped, each row is cut to a line; then as many as fit get their whole text back, the first fix always.
        first, laid = len(self._replies), [lay_out(row, False) for row, _ in rows]
        room = size.height - len(stages)
        for at in sorted(range(len(rows)), key=lambda at: at != first):
            whole = lay_out(rows[at][0])
            fits = sum(map(len, laid)) - 1 + len(whole) <= room
            laid[at] = whole if fits else whole[:3] if at == first else laid[at]
        room = max(room, min(sum(map(len, laid[: first + 1])), size.height * 2 // 3))
        pinned = [(strip, fix) for strips, (_, fix) in zip(laid, rows, strict=True) for strip in strips][:room]

        hidden = max(len(stages) + len(pinned) - size.height, 0)
        self.set_line_count(len(stages) + len(pinned))
        if self._rewind:
            # Where a stage failed it is the last; otherwise the first lines say most.
            trace = self._session.trace()
            top, self._rewind = hidden if trace and trace.resource and (trace.error or trace.hazards) else 0, False
            self.scroll_to(y=top, animate=False)
        in_view = stages[min(top, hidden) :][: size.height - len(pinned)]
        self._fix_at = {y: fix for y, (_, fix) in enumerate(pinned, len(in_view)) if fix}
        return in_view + [strip for strip, _ in pinned]

    def on_resize(self) -> None:
        self._rewind = True

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and event.chain == 1 and (fix := self._fix_at.get(offset.y)):
            self._session.apply(fix)
