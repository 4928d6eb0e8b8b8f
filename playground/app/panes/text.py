"""Views whose text can be selected with the mouse and copied."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from textual.geometry import Size
from textual.selection import Selection
from textual.strip import Strip

from engine.render import Row, plain
from playground.app.panes.rows import LinePainter
from playground.app.styling import strips_of, style_of

_OVERLAP = 12
"""How much of two lines is looked at to tell whether they were broken at a space."""


class Shown(NamedTuple):
    """A line on screen, and the row that it is part of."""

    strip: Strip
    row: Row


class TextPane(LinePainter, can_focus=True):
    ALLOW_SELECT = True
    _shown: Sequence[Shown] = ()

    def visible_lines(self, top: int, size: Size) -> Sequence[Shown]:
        raise NotImplementedError

    def lay_out(self, rows: Sequence[Row], width: int, *, wrap: bool = True) -> list[Shown]:
        base, dark = self.rich_style, self.dark
        return [Shown(strip, row) for row in rows for strip in strips_of(row, width, base, dark, wrap=wrap)]

    def visible_strips(self, top: int, size: Size) -> Sequence[Strip]:
        before, self._shown = self._shown, self.visible_lines(top, size)
        if self.text_selection and before != self._shown:
            self.screen.clear_selection()
        return [line.strip for line in self._shown]

    def render_line(self, y: int) -> Strip:
        strip = super().render_line(y)
        if self.text_selection and (span := self.text_selection.get_span(y)):
            text = strip.text.rstrip()
            start, end = cell_len(text[: span[0]]), cell_len(text if span[1] < 0 else text[: span[1]])
            marked = Segment.apply_style(strip.crop(start, end), post_style=style_of("selected", self.dark))
            strip = Strip.join([strip.crop(0, start), Strip(marked), strip.crop(max(start, end))])
        return strip.apply_offsets(0, y)

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        """Give the selected text with its wrapping undone, so that a long URI comes out whole."""
        text = ""
        previous: Row | None = None
        for y, (strip, row) in enumerate(self._shown):
            if (span := selection.get_span(y)) is None:
                continue
            piece = (strip.text[span[0] :] if span[1] < 0 else strip.text[slice(*span)]).rstrip()
            if row is previous:
                piece = piece.lstrip()
                unbroken = text[-_OVERLAP:] + piece[:_OVERLAP] in plain(row.lead + row.body)
                text += piece if unbroken else f" {piece}"
            else:
                text += piece if previous is None else f"\n{piece}"
            previous = row
        return text, "\n"

    def action_select_all(self) -> None:
        self.text_select_all()


class RowsView(TextPane):
    """Rows, wrapped."""

    _rows: Sequence[Row] = ()

    def show(self, rows: Sequence[Row]) -> None:
        if rows != self._rows:
            self._rows = rows
            self.repaint()

    def visible_lines(self, top: int, size: Size) -> Sequence[Shown]:
        lines = self.lay_out(self._rows, size.width)
        self.set_line_count(len(lines))
        return lines[min(top, max(len(lines) - size.height, 0)) :][: size.height]
