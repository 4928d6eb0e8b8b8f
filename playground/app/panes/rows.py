"""Views of rows that repaint only the lines that changed, and never ask for a new layout while typing."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.filter import ANSIToTruecolor, LineFilter
from textual.geometry import Region, Size
from textual.reactive import Reactive
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from engine.render import Row, visible
from playground.app.styling import strips_of, style_of


def set_title(pane: Widget, title: str) -> None:
    """Set a border's title as plain text, and only if it differs, since that repaints the whole pane."""
    content = Content(visible(title))
    if pane.border_title != content.markup:
        pane.border_title = content


class LinePainter(ScrollView):
    """Holds the strips on screen, from `visible_strips`."""

    ALLOW_SELECT = False
    virtual_size = Reactive(Size(0, 0), layout=False, repaint=False)
    _painted: Sequence[Strip] = ()

    def visible_strips(self, top: int, size: Size) -> Sequence[Strip]:
        raise NotImplementedError

    @property
    def dark(self) -> bool:
        return self.app.current_theme.dark

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Every colour here is a true colour already, and converting each segment takes a good part of a key's time."""
        return [each for each in super().get_line_filters() if not isinstance(each, ANSIToTruecolor)]

    def set_line_count(self, count: int) -> None:
        if count != self.virtual_size.height:
            self.virtual_size = Size(0, count)
            if self.is_mounted:
                self._scroll_update(self.virtual_size)

    def repaint(self) -> None:
        size = self.scrollable_content_region.size
        if not size:
            return
        old, self._painted = self._painted, self.visible_strips(self.scroll_offset.y, size)
        new = self._painted
        changed = [y for y in range(max(len(old), len(new))) if y >= min(len(old), len(new)) or old[y] is not new[y]]
        if changed:
            self.refresh(*(Region(0, y, size.width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        return self._painted[y] if y < len(self._painted) else Strip.blank(self.size.width, self.rich_style)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.repaint()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        if self.is_mounted:
            self.call_next(self.repaint)

    def on_resize(self) -> None:
        self.repaint()


class RowList(LinePainter, can_focus=True):
    """Rows with a cursor. Only the rows in view are ever made."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "step(-1)"),
        Binding("down", "step(1)"),
        Binding("pageup", "step(-10)"),
        Binding("pagedown", "step(10)"),
        Binding("home", "step(-1_000_000)"),
        Binding("end", "step(1_000_000)"),
        Binding("enter,space", "activate"),
    ]

    cursor = 0
    _row_at: Sequence[int] = ()
    """The row to which each line belongs."""

    def row(self, index: int) -> Row:
        raise NotImplementedError

    def move_to(self, index: int) -> None:
        raise NotImplementedError

    def action_activate(self) -> None:
        raise NotImplementedError

    def show_rows(self, row_at: Sequence[int], cursor: int) -> None:
        self._row_at = row_at
        self.set_line_count(len(row_at))
        cursor = max(min(cursor, row_at[-1] if row_at else 0), 0)
        if cursor != self.cursor:
            self.cursor = cursor
            self._reveal()
        self.repaint()

    def _lines_of(self, row: int) -> range:
        return range(bisect_left(self._row_at, row), bisect_right(self._row_at, row))

    def _reveal(self) -> None:
        lines = self._lines_of(self.cursor)
        self.scroll_to_region(Region(0, lines.start, 1, len(lines)), animate=False, force=True, immediate=True)

    def on_resize(self) -> None:
        self._reveal()

    def on_focus(self) -> None:
        self.call_next(self.repaint)

    def on_blur(self) -> None:
        self.call_next(self.repaint)

    def visible_strips(self, top: int, size: Size) -> Sequence[Strip]:
        base, dark = self.rich_style, self.dark
        current = base + style_of("selected", dark) if self.has_focus else base
        strips = []
        for y in range(top, min(top + size.height, len(self._row_at))):
            row = self._row_at[y]
            lines = self._lines_of(row)
            style = current if row == self.cursor else base
            laid = strips_of(self.row(row), size.width, style, dark, wrap=len(lines) > 1)
            strips.append(laid[y - lines.start] if y - lines.start < len(laid) else Strip.blank(size.width, style))
        return strips

    def action_step(self, by: int) -> None:
        self.move_to(max(min(self.cursor + by, self._row_at[-1] if self._row_at else 0), 0))

    def index_under(self, event: events.MouseEvent) -> int | None:
        offset = event.get_content_offset(self)
        line = offset.y + self.scroll_offset.y if offset is not None else len(self._row_at)
        return self._row_at[line] if line < len(self._row_at) else None
