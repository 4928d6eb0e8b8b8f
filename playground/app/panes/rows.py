"""Views of rows that repaint only the lines that changed, and never ask for a new layout while typing."""

from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.reactive import Reactive
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from engine.render.text import Row, visible
from playground.app.styling import strips_of, style_of


def set_title(pane: Widget, title: str) -> None:
    """Set a border's title as plain text, and only if it differs, since that repaints the whole pane."""
    content = Content(visible(title))
    if pane.border_title != content.markup:
        pane.border_title = content


class LinePainter(ScrollView):
    """Holds the strips on screen, from `visible_strips`."""

    virtual_size = Reactive(Size(0, 0), layout=False, repaint=False)
    _painted: Sequence[Strip] = ()

    def visible_strips(self, top: int, size: Size) -> Sequence[Strip]:
        raise NotImplementedError

    @property
    def dark(self) -> bool:
        return self.app.current_theme.dark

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


class RowsView(LinePainter, can_focus=True):
    """Rows, wrapped."""

    _rows: Sequence[Row] = ()

    def show(self, rows: Sequence[Row]) -> None:
        if rows != self._rows:
            self._rows = rows
            self.repaint()

    def visible_strips(self, top: int, size: Size) -> Sequence[Strip]:
        base, dark = self.rich_style, self.dark
        strips = [strip for row in self._rows for strip in strips_of(row, size.width, base, dark)]
        self.set_line_count(len(strips))
        return strips[min(top, max(len(strips) - size.height, 0)) :][: size.height]


class RowList(LinePainter, can_focus=True):
    """One line a row, with a cursor. Only the rows in view are ever made."""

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

    def row(self, index: int) -> Row:
        raise NotImplementedError

    def move_to(self, index: int) -> None:
        raise NotImplementedError

    def action_activate(self) -> None:
        raise NotImplementedError

    def show_rows(self, count: int, cursor: int) -> None:
        self.set_line_count(count)
        cursor = max(min(cursor, count - 1), 0)
        if cursor != self.cursor:
            self.cursor = cursor
            self._reveal()
        self.repaint()

    def _reveal(self) -> None:
        self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False, force=True, immediate=True)

    def on_resize(self) -> None:
        self._reveal()

    def on_focus(self) -> None:
        self.call_next(self.repaint)

    def on_blur(self) -> None:
        self.call_next(self.repaint)

    def visible_strips(self, top: int, size: Size) -> Sequence[Strip]:
        base, dark = self.rich_style, self.dark
        current = base + style_of("selected", dark) if self.has_focus else base
        return [
            strips_of(self.row(index), size.width, current if index == self.cursor else base, dark, wrap=False)[0]
            for index in range(top, min(top + size.height, self.virtual_size.height))
        ]

    def action_step(self, by: int) -> None:
        self.move_to(max(min(self.cursor + by, self.virtual_size.height - 1), 0))

    def index_under(self, event: events.MouseEvent) -> int | None:
        offset = event.get_content_offset(self)
        index = offset.y + self.scroll_offset.y if offset is not None else self.virtual_size.height
        return index if index < self.virtual_size.height else None
