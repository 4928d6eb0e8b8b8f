"""The main screen's panes, kept in step with the session."""

from collections.abc import Sequence

from textual import events, work
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.screen import Screen

from engine.model import Diagnostic, Fix
from engine.render import Row, comparison_rows, diagnostic_row, tree_rows
from engine.wording import clip
from playground.app.advice import Advice, Question, Wish, advise, own_diagnostics
from playground.app.background import Background
from playground.app.debounce import Debounce
from playground.app.panes.bars import Header, KeyBar
from playground.app.panes.editor import Editor, ResourceField
from playground.app.panes.resources import ResourceList
from playground.app.panes.rows import set_title
from playground.app.panes.security import SecurityPane
from playground.app.panes.text import RowsView
from playground.app.panes.trace import TracePane
from playground.app.panes.uris import UriList
from playground.app.session import Session
from playground.app.work import LessonPage, Work
from playground.workspace.pasted import Pasted

_PAUSE = 0.15
"""Seconds without a key before the slower analysis starts."""
_WIDE, _TALL = 100, 30
_SIDE, _NARROW_SIDE, _LESSON_SIDE = 36, 34, 46
_KEPT_FOR_THE_TREE = 5
_SIDE_HINT = [Row([], []), Row([], [("F8 shows Resources and Security.", "dim")])]
_NOTHING_TO_COMPARE = [
    Row([], [("Type a URI above to read it on every library, or press Ctrl+F to find URIs that differ.", "dim")])
]


class Workbench(Screen[None]):
    AUTO_FOCUS = "#template"
    VERTICAL_BREAKPOINTS = [(0, "short"), (_TALL, "tall")]  # noqa: RUF012  Textual's own is no ClassVar.

    def __init__(self, session: Session, background: Background) -> None:
        super().__init__()
        self.session, self.background = session, background
        self.header, self.keys = Header(session), KeyBar(id="keys")
        self.banner, self.lesson = RowsView(id="banner"), RowsView(id="lesson", classes="pane")
        self.resources, self.parse_tree = ResourceList(session), RowsView(id="tree", classes="pane")
        self.security = SecurityPane(session, self.action_root)
        self.editor, self.uris = Editor(session, self.take_paste), UriList(session, self.take_paste)
        self.trace = TracePane(session, self.apply_fix)
        self.differences = RowsView(id="differences", classes="pane")
        self._side = Vertical(self.lesson, self.resources, self.parse_tree, self.security, id="side")
        self.differences.border_subtitle = "[@click=screen.key('find')]^F Find URIs that differ[/]"
        self.parse_tree.border_title = "Parse tree"
        self.banner.can_focus = False
        self.page: LessonPage | None = None
        self._side_swapped = False
        """F8 has shown the side column where it is folded away, or put it in the lesson's place, or hidden it."""
        self._wanted_side = _SIDE
        self._work: Work | None = None
        self._news = (False, 0)
        self._advice: Advice | None = None
        self._asked: Question | None = None
        self._wish = Wish()
        self._soon = Debounce(self, _PAUSE, self._start_advice)

    def action_root(self) -> object:
        raise NotImplementedError

    def take_paste(self, pasted: Pasted) -> None:
        raise NotImplementedError

    def apply_fix(self, fix: Fix) -> None:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield from (self.header, self.banner)
        yield from (
            Horizontal(self._side, Vertical(self.editor, self.uris, self.trace, self.differences), id="body"),
            self.keys,
        )

    def on_mount(self) -> None:
        self.call_after_refresh(self._soon.flush)

    def on_resize(self) -> None:
        self.sync()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if not isinstance(event.widget, ResourceField | UriList):
            self.session.note_cursor(event.widget.id or "")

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
        arrived = session.work is not self._work
        if arrived:
            self._work, self._news = session.work, (False, 0)
            self._side_swapped = False
            self._wanted_side = self.resources.wanted_width
            self.lesson.scroll_home(animate=False)
        pane, column = session.work.pane, session.work.column
        notes = [note for note in session.opened.notes[:200] if note.code != "assumption" or not session.opened.files]
        if session.server.library != session.opened.workspace.server.library:
            notes = [note for note in notes if note.code != "library"]
        banner = [*session.status, *map(diagnostic_row, notes[:50])]
        self._show_lesson()
        session.comparing = session.comparing and not session.predicting
        self.update_classes(
            {
                "comparing": session.comparing,
                "course": bool(self.page),
                "other-side": self._side_swapped,
                "with-banner": bool(banner),
            }
        )
        self.banner.show(banner)
        self._show_panes(2 if banner else 0)
        if arrived:
            self._put_cursor(pane or (self.page.first_pane if self.page else ""), column if pane else None)

        advice = self._advice if self._advice and self._advice.question == question else None
        if session.comparing:
            self._show_differences()
        else:
            self.trace.show(advice.fixes if advice and session.offers_fixes else ())
        if question != self._asked:
            self._wish.stands = False
            self._asked, self._wish = question, Wish()
            self._soon.poke()

    def _show_panes(self, banner_height: int) -> None:
        """Sizes change only when a line comes or goes, so typing needs no new layout."""
        session, (width, height) = self.session, self.app.size
        side = self._side_width(width)
        self._side.display = side > 0
        self._side.styles.width = side
        self.editor.show(own_diagnostics(session.router, session.position, self.order), width - side)
        self.uris.show()
        self.uris.styles.height = min(max(len(session.workspace.uris), 2) + 2, 40)
        self.header.show()
        self.parse_tree.show(tree_rows(session.resource.tree) if session.resource else [])
        self.security.show()
        column = height - 2 - banner_height
        left = column - min(self.security.wanted_height, column // 2) - _KEPT_FOR_THE_TREE
        self.resources.show(self.order, side, max((column // 4 if self.page else min(left, column // 2)) - 2, 1))

    def _show_differences(self) -> None:
        session = self.session
        if session.uri:
            comparison = session.comparer.compare(session.uri)
            self.differences.show(comparison_rows(comparison, spaced=self.app.size.height >= _TALL))
        else:
            self.differences.show(_NOTHING_TO_COMPARE)
        set_title(self.differences, f"Why: {clip(session.uri, 80)}" if session.uri else "Why")

    def _side_width(self, width: int) -> int:
        if self.session.comparing:
            return _SIDE if self._side_swapped else 0
        if width < _WIDE:
            return _NARROW_SIDE if self.page or self._side_swapped else 0
        if self.page:
            return _LESSON_SIDE
        return 0 if self._side_swapped else min(max(self._wanted_side, _SIDE), width * 2 // 5)

    def _show_lesson(self) -> None:
        if (page := self.page) is None:
            return
        solved, hints = page.news
        self.lesson.show([*page.rows, *_SIDE_HINT] if self.app.size.height < _TALL and not solved else page.rows)
        set_title(self.lesson, page.title)
        if solved > self._news[0] or hints > self._news[1]:
            self._side_swapped = False
            self.call_after_refresh(self.lesson.scroll_end, animate=False)
        self._news = page.news

    def _put_cursor(self, pane: str, column: int | None) -> None:
        """Give the keys to the pane that had them when this work was last on screen."""
        widget = next((each for each in self.query(".pane, Field") if each.id == pane and each.can_focus), None)
        if isinstance(widget, ResourceField):
            widget.cursor_position = len(widget.value) if column is None else column
            widget.column_on_focus = None if self.focused is widget else widget.cursor_position
        elif widget is self.uris and column is not None:
            self.uris.move_cursor(self.uris.clamp_visitable((self.session.row, column)))
        if widget and all(node.display for node in widget.ancestors_with_self):
            self.set_focus(widget)

    def action_side(self) -> None:
        self._side_swapped = not self._side_swapped
        self.sync()
        revealed = self._side_swapped and self._side.display
        self.set_focus(self.resources if revealed else self.editor.template)

    def action_compare(self) -> None:
        self.session.comparing = not self.session.comparing
        self._side_swapped = False
        self.sync()
        if self.focused not in (self.editor.template, self.editor.handler):
            self.set_focus(self.uris)

    @work(group="advice", exclusive=True)
    async def _start_advice(self) -> None:
        question, earlier, wish = self.question, self._advice, self._wish
        known_order = earlier.order if earlier and earlier.question.router is question.router else None
        order, fixes = await self.background(advise, question, known_order, wish)
        if wish.stands:
            self._advice = Advice(question, order, fixes)
            self.sync()

    def on_unmount(self) -> None:
        self._wish.stands = False
