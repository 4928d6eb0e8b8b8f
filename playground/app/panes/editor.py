"""The selected resource: its template, its handler, and what is wrong with them."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from engine import ResourceSpec
from engine.libraries import Library
from engine.model import Diagnostic
from engine.render import Row, diagnostic_row, fault_marks, handler_marks, template_line, template_marks
from playground.app.panes.field import Field
from playground.app.panes.rows import set_title
from playground.app.panes.text import RowsView
from playground.app.session import Session
from playground.workspace.pasted import Pasted

_MOST_PROBLEMS = 20
_HEIGHT, _MOST_EXTRA_LINES = 6, 3
_FIELD_MARGIN, _TEXT_MARGIN = 15, 4
"""What the border, the labels and the padding take of the pane's width."""


def _placeholder(spec: ResourceSpec, library: Library) -> str:
    if library.registration is None:
        return "none in TypeScript"
    return "not known; type one to see conversions" if spec.lowlevel else "left empty, one is derived"


class ResourceField(Field):
    """A field of the main screen. What is pasted into it and belongs elsewhere is passed on."""

    def __init__(
        self, session: Session, on_edit: Callable[[str], None], pass_on: Callable[[Pasted], None], id: str
    ) -> None:
        self._session, self._pass_on = session, pass_on
        self.replaced_all = False
        """Whether the latest edit took the place of the whole text."""
        super().__init__(on_edit, id=id)

    def replace(self, text: str, start: int, end: int) -> None:
        self.replaced_all = abs(end - start) >= len(self.value)
        super().replace(text, start, end)

    def pasted(self, pasted: Pasted) -> None:
        if pasted.kind == "line":
            super().pasted(pasted)
        else:
            self._pass_on(pasted)

    def watch_selection(self) -> None:
        if self.value and self.screen.focused is self:
            self._session.note_cursor(self.id or "", self.cursor_position)


class Editor(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "step(-1)"),
        Binding("down", "step(1)"),
        Binding("enter", "step(1)", priority=True),
    ]

    def __init__(self, session: Session, pass_on: Callable[[Pasted], None]) -> None:
        super().__init__(id="editor", classes="pane")
        self._session = session
        self.template: ResourceField = ResourceField(session, self._template_edited, pass_on, "template")
        self.template.placeholder = "such as books://{isbn}"
        self.handler = ResourceField(session, session.set_handler, pass_on, "handler")
        self._labels = RowsView(id="labels")
        self._problems = RowsView(id="problems")
        self._labels.can_focus = self._problems.can_focus = False
        self._labels.show([Row([], [(label, "dim")]) for label in ("Template", "Handler")])

    def compose(self) -> ComposeResult:
        yield from (self._labels, self.template, self.handler, self._problems)

    def _template_edited(self, text: str) -> None:
        self._session.set_template(text, replaced_all=self.template.replaced_all)

    def show(self, diagnostics: Sequence[Diagnostic], width: int) -> None:
        session, resource = self._session, self._session.resource
        spec = session.spec
        title = f"Resource {session.position + 1} of {len(session.server.resources)}" if resource else "Resource"
        set_title(self, f"{title} · {spec.where}" if spec.where else title)

        marks = template_marks(resource.tree) if resource else []
        self.template.show(spec.template, marks + fault_marks(diagnostics, "template"))
        being_retyped = self.handler.has_focus and not self.handler.value.strip() and spec.handler is None
        library = session.router.library
        self.handler.placeholder = _placeholder(spec, library)
        if not being_retyped:
            text = resource.handler_text if resource and resource.takes_handler else ""
            self.handler.show(text, (handler_marks(resource) if resource else []) + fault_marks(diagnostics, "handler"))

        rows = [diagnostic_row(diagnostic) for diagnostic in diagnostics[:_MOST_PROBLEMS]]
        if not spec.template:
            rows = [Row([], [("Type a template, or paste a server's source.", "dim")])]
        elif library.doubt:
            rows = [Row([("? ", "warn")], [(f"Nothing is checked: {library.doubt}. F6 picks a library.", "warn")])]
        elif not rows:
            rows = [Row([("✓ ", "good")], [(f"{library.says} accepts this resource.", "dim")])]
        extra_lines = 0
        if resource and len(spec.template) > width - _FIELD_MARGIN:  # The field scrolls, so here it is whole.
            extra_lines = min(len(spec.template) // max(width - _TEXT_MARGIN, 1) + 1, _MOST_EXTRA_LINES)
            rows.insert(0, Row([], template_line(resource.tree, extra_lines * (width - _TEXT_MARGIN) - 1)))
        self._problems.show(rows)
        self.handler.disabled = library.registration is None
        self.styles.height = _HEIGHT + extra_lines
        more = f"F10 lists all {len(diagnostics)}" if len(diagnostics) > 1 else ""
        if more != (self.border_subtitle or ""):
            self.border_subtitle = more

    def action_step(self, by: int) -> None:
        if by > 0:
            self.screen.focus_next()
        else:
            self.screen.set_focus(self.template)
