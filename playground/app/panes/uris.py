"""The URIs, one a line, each with its verdict. TextArea does the editing; only the lines in view are traced."""

from collections.abc import Callable, Sequence

from rich.cells import cell_len
from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult, Location, Selection

from engine import Trace
from engine.analysis import broken_pin
from engine.libraries import LIBRARIES
from engine.render import LOOKS, Line, Mark, Row, paint, uri_marks, verdict_line, visible
from playground.app.keys import word_around
from playground.app.panes.columns import band_line, column_width, heading_line
from playground.app.panes.rows import LinePainter
from playground.app.session import Session
from playground.app.styling import rich_text, strips_of, style_of, width_of
from playground.workspace.pasted import Pasted, classify

_TITLE = "URIs, one a line"
_GUTTER, _CRAMPED = 3, 60
# A URI from a file may hold characters at which TextArea would split it; Unicode's noncharacters stand in for them.
_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_STAND_INS = "".join(chr(0xFDD0 + index) for index in range(len(_BREAKS)))
_HIDE, _RESTORE = str.maketrans(_BREAKS, _STAND_INS), str.maketrans(_STAND_INS, _BREAKS)


class UriList(TextArea, LinePainter):
    ALLOW_SELECT = False

    def __init__(self, session: Session, pass_on: Callable[[Pasted], None]) -> None:
        self._session, self._pass_on = session, pass_on
        self._uris: Sequence[str] = ()
        self._has_stand_ins = False
        self._busy = False
        self._window = 0
        """Where the visible part of the cursor's line starts."""
        super().__init__(id="uris", classes="pane", soft_wrap=False, max_checkpoints=1)
        self.cursor_blink = self.match_cursor_bracket = False
        self.border_title = _TITLE
        self._heading: Line = []

    def show(self) -> None:
        session = self._session
        if not self._busy:
            self._busy = True
            if session.workspace.uris is not self._uris:
                self._uris = uris = session.workspace.uris
                self._has_stand_ins = not "".join(uris).isprintable()
                self.load_text("\n".join([uri.translate(_HIDE) for uri in uris] if self._has_stand_ins else uris))
                self.move_cursor((session.row, len(session.uri)))
            elif session.row != self.cursor_location[0]:
                self.move_cursor((session.row, len(session.uri)))
            self._busy = False
        self.repaint()

    # Editing.

    def edit(self, edit: Edit) -> EditResult:
        self._busy = True
        result = super().edit(edit)
        lines = self.document.lines
        uris = [line.translate(_RESTORE) for line in lines] if self._has_stand_ins else lines
        self._session.set_uris(uris, result.end_location[0])
        self._uris = self._session.workspace.uris
        self._busy = False
        return result

    def watch_selection(self) -> None:
        if not self.is_mounted:
            return
        if self.has_focus:
            self._session.note_cursor("uris", self.cursor_location[1])
        if self._busy:
            return
        if self.cursor_location[0] != self._session.row:
            self._session.select_uri(self.cursor_location[0])
        self.repaint()

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.prevent_default()
        self._paste(event.text)

    def action_paste(self) -> None:
        self._paste(self.app.clipboard)

    def _paste(self, text: str) -> None:
        pasted = classify(text)
        if pasted.kind not in ("line", "uris"):
            self._pass_on(pasted)
            return
        if not self._session.has_room_for(pasted.lines):
            return
        row, column = self.selection.end
        new = pasted.text if pasted.kind == "line" else "\n".join(pasted.lines)
        whole_lines = pasted.kind == "uris" or text.endswith(("\n", "\r"))
        if whole_lines and self.selection.is_empty and self.document[row]:
            new = f"\n{new}" if column == len(self.document[row]) else f"{new}\n"
        self.move_cursor(self.replace(new, *self.selection).end_location)

    def on_click(self, event: events.Click) -> None:
        row, column = self.cursor_location
        if event.chain == 2:
            start, end = word_around(self.document[row], column)
            self.selection = Selection((row, start), (row, end))
        elif event.chain > 2:
            self.select_line(row)

    def action_delete_right_word(self) -> None:
        self.action_delete_word_right()

    def action_to_start(self, select: bool = False) -> None:
        self.move_cursor(self.document.start, select=select)

    def action_to_end(self, select: bool = False) -> None:
        self.move_cursor(self.document.end, select=select)

    def action_cursor_up(self, select: bool = False) -> None:
        if self.cursor_location[0] == 0 and not select:
            self.screen.focus_previous()
        else:
            super().action_cursor_up(select)

    # Painting.

    def render_lines(self, crop: Region) -> list[Strip]:
        """TextArea would first work out a theme of its own, which is not used here."""
        return LinePainter.render_lines(self, crop)

    def render_line(self, y: int) -> Strip:
        return LinePainter.render_line(self, y)

    @property
    def gutter_width(self) -> int:
        return _GUTTER

    def _refresh_size(self) -> None:
        """TextArea would measure every line on every key; here a long line scrolls by itself."""
        self.set_line_count(self.document.line_count)

    def get_target_document_location(self, event: events.MouseEvent) -> Location:
        row, column = super().get_target_document_location(event)
        return self.clamp_visitable((row, column + self._window if row == self.cursor_location[0] else column))

    def on_focus(self) -> None:
        self._session.note_cursor("uris", self.cursor_location[1])
        self.call_next(self.repaint)

    def on_blur(self) -> None:
        self.call_next(self.repaint)

    def visible_strips(self, top: int, size: Size) -> Sequence[Strip]:
        uris = (self._session.workspace.uris or ("",))[top : top + size.height]
        room = max(size.width - _GUTTER, 2)
        longest = max(map(len, uris), default=0)
        column = min(longest + 2, room * 3 // 4) if room < _CRAMPED else min(longest // 4 * 4 + 6, room * 3 // 5)
        cell = column_width(room, longest) if self._session.comparing else 0
        if cell:
            column = max(room - cell * len(LIBRARIES), 4)
        self._show_heading(column, cell)
        base, dark = self.rich_style, self.dark
        current = base + style_of("current", dark)
        strips = []
        for row, uri in enumerate(uris, top):
            selected = row == self._session.row
            line = self._line(row, uri, room, column, cell)
            strips += strips_of(line, size.width, current if selected else base, dark, wrap=False)
        return strips

    def _show_heading(self, column: int, cell: int) -> None:
        """In Compare, the top border names the columns."""
        heading: Line = []
        if cell:
            names = heading_line(self._session.comparer, cell)
            heading = [("URIs ", ""), ("─" * (column - 5), "dim"), (" ", ""), *names]
        if heading != self._heading:
            self._heading = heading
            title = rich_text(heading or [(_TITLE, "")], self.dark)
            title.rstrip()
            self.border_title = Content.from_rich_text(title)

    def _line(self, row: int, uri: str, room: int, column: int, cell: int) -> Row:
        trace = self._session.trace(uri)
        editing = self.has_focus and row == self.cursor_location[0]
        marks = (uri_marks(trace) if trace else []) + self._selection_marks(row, uri)
        start, space = 0, max(column - 2, 1)
        if editing:
            cursor, space = self.cursor_location[1], max(space - 1, 1) if cell else room - 1
            marks.append(((cursor, cursor + 1), "cursor"))
            start = max(min(self._window, cursor, len(uri) - space + 1), cursor - space + 1) if len(uri) >= space else 0
            while cell_len(visible(uri[start:cursor])) >= space > 0:
                start += 1
            self._window = start
        text = paint(uri + " ", marks, (start, start + space + editing))
        if len(uri) > start + space:
            text.append(("…", "dim"))
        text.append((" " * max(column - width_of(text), 1), ""))
        glyph, _, role, _ = LOOKS[trace.outcome] if trace else (" ", "", "", "")
        lead = [("▸" if row == self._session.row else " ", "bold"), (glyph + " ", f"{role} bold")]
        if cell and trace:
            return Row(lead, text + band_line(self._session.comparer.compare(uri), cell))
        return Row(lead, text + self._verdict(uri, trace, editing, room < _CRAMPED))

    def _selection_marks(self, row: int, uri: str) -> list[Mark]:
        (top, start), (bottom, end) = sorted(self.selection)
        if not top <= row <= bottom or self.selection.is_empty:
            return []
        return [((start if row == top else 0, end if row == bottom else len(uri)), "selected")]

    def _verdict(self, uri: str, trace: Trace | None, editing: bool, brief: bool) -> Line:
        if trace is None:
            if uri:
                return [("F9 to predict", "dim")]
            return [("type or paste a URI", "dim")] if editing or len(self._uris) < 2 else []
        line = verdict_line(trace, brief=brief)
        if expected := self._session.workspace.expected.get(uri):
            details = self._session.workspace.details.get(uri)
            held = expected == trace.outcome and not (details and broken_pin(trace, expected, details))
            said = "another call" if expected == trace.outcome else expected.replace("_", " ")
            right, wrong = (
                ("right", f"wrong: not {said}") if self._session.predicting else ("pinned", f"expected {said}")
            )
            line = [(f"= {right}  ", "dim") if held else (f"≠ {wrong}  ", "bad bold"), *line]
        if reply := self._session.replies.get(uri):
            line = [("≠ server differs  ", "bad bold") if reply.differs_from(trace) else ("= server  ", "dim"), *line]
        return line
