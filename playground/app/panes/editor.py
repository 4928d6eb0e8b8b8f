"""The selected resource: its template, its handler, and what is wrong with them."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.message import Message

from engine.analysis.diagnostic import Diagnostic
from engine.render.template import diagnostic_row, fault_marks, handler_marks, template_marks
from engine.render.text import Row
from playground.app.panes.field import Field
from playground.app.panes.rows import RowsView, set_title
from playground.app.session import Session

_MOST_PROBLEMS = 20


class TemplateField(Field):
    class SourcePasted(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self, session: Session) -> None:
        super().__init__(session.set_template, placeholder="such as books://{isbn}", id="template")
        self._session = session

    def pasted(self, text: str) -> None:
        """Take several lines as a server's source or a workspace, or else as a template followed by URIs."""
        first, *others = [line for line in text.splitlines() if line.strip()] or [""]
        if others and (".resource(" in text or "[[resources]]" in text):
            self.post_message(self.SourcePasted(text))
            return
        super().pasted(first)
        if others:
            self._session.add_uris([line.strip() for line in others])


class Editor(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "step(-1)"),
        Binding("down", "step(1)"),
        Binding("enter", "step(1)", priority=True),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(id="editor", classes="pane")
        self._session = session
        self.template = TemplateField(session)
        self.handler = Field(session.set_handler, id="handler")
        self._labels = RowsView(id="labels")
        self._problems = RowsView(id="problems")
        self._labels.can_focus = self._problems.can_focus = False
        self._labels.show([Row([], [(label, "dim")]) for label in ("Template", "Handler")])

    def compose(self) -> ComposeResult:
        yield from (self._labels, self.template, self.handler, self._problems)

    def show(self, diagnostics: Sequence[Diagnostic]) -> None:
        session, resource = self._session, self._session.resource
        spec = session.spec
        title = f"Resource {session.position + 1} of {len(session.server.resources)}" if resource else "Resource"
        set_title(self, title + f" · line {spec.line}" * bool(spec.line))

        marks = template_marks(resource.tree) if resource else []
        self.template.show(spec.template, marks + fault_marks(diagnostics, "template"))
        being_retyped = self.handler.has_focus and not self.handler.value.strip() and spec.handler is None
        self.handler.placeholder = (
            "not known; type one to see conversions" if spec.lowlevel else "left empty, one is derived"
        )
        if not being_retyped:
            text = resource.handler_text if resource and not spec.lowlevel else ""
            self.handler.show(text, (handler_marks(resource) if resource else []) + fault_marks(diagnostics, "handler"))

        rows = [diagnostic_row(diagnostic) for diagnostic in diagnostics[:_MOST_PROBLEMS]]
        if not spec.template:
            rows = [Row([], [("Type a template, or paste a server's source.", "dim")])]
        elif not rows:
            rows = [Row([("✓ ", "good")], [("The SDK accepts this resource.", "dim")])]
        self._problems.show(rows)
        more = f"F10 lists all {len(diagnostics)}" * (len(diagnostics) > 1)
        if more != (self.border_subtitle or ""):
            self.border_subtitle = more

    def action_step(self, by: int) -> None:
        if by > 0:
            self.screen.focus_next()
        else:
            self.screen.set_focus(self.template)
