"""The four forms of export, with a preview, copy and save."""

from collections.abc import Callable
from typing import ClassVar

from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Name, Number, String, is_token_subtype
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Tab, Tabs

from engine.export import FORMS, ExportError, export
from engine.render.text import Row
from playground.app import prompts
from playground.app.dialogs.simple import Dialog, buttons
from playground.app.files import Files
from playground.app.panes.rows import RowsView
from playground.app.session import Session

_PREVIEW_LINES = 400
_ROLES = (
    (Comment, "dim"),
    (String.Doc, "dim"),
    (String, "good"),
    (Number, "var3"),
    (Keyword, "var1"),
    (Name.Decorator, "var3"),
    (Name.Function, "var0 bold"),
    (Name.Class, "var0 bold"),
    (Name.Builtin, "var2"),
)


def _highlighted(code: str) -> list[Row]:
    lines = code.split("\n")
    rows = [Row([], [])]
    for kind, text in PythonLexer().get_tokens("\n".join(lines[:_PREVIEW_LINES])):
        role = next((role for family, role in _ROLES if is_token_subtype(kind, family)), "")
        first, *others = text.split("\n")
        rows[-1].body.append((first, role))
        rows += [Row([], [(other, role)]) for other in others]
    return rows + [Row([], [("… the rest is saved and copied too", "dim")])] * (len(lines) > _PREVIEW_LINES)


class ExportDialog(Dialog[None]):
    AUTO_FOCUS = "#code"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "step(-1)", priority=True),
        Binding("right,tab", "step(1)", priority=True),
        *(Binding(str(number), f"show('{form}')") for number, form in enumerate(FORMS, 1)),
        Binding("c,ctrl+c", "copy"),
        Binding("s,ctrl+s", "save"),
        Binding("f2", "close"),
    ]

    def __init__(self, session: Session, files: Files, on_seen: Callable[[str], None]) -> None:
        super().__init__(classes="tall")
        self._session, self._files, self._on_seen = session, files, on_seen
        self._tabs = Tabs(*(Tab(f"{n} {form.title}", id=name) for n, (name, form) in enumerate(FORMS.items(), 1)))
        self._preview = RowsView(id="code")
        self._code = ""

    def compose(self) -> ComposeResult:
        yield self.frame(
            "Export", "← → form · Esc closes", self._tabs, self._preview, buttons(copy="c Copy", save="s Save")
        )

    def action_show(self, form: str) -> None:
        self._tabs.active = form

    def action_step(self, by: int) -> None:
        (self._tabs.action_next_tab if by > 0 else self._tabs.action_previous_tab)()

    def on_tabs_tab_activated(self) -> None:
        session, form = self._session, self._tabs.active
        try:
            self._code = export(session.router, form, [uri for uri in session.workspace.uris if uri])
        except ExportError as error:
            self._code = ""
            self._preview.show([Row([], [(f"Nothing to export. {error}", "bad")])])
            return
        self._preview.show(_highlighted(self._code))
        self._preview.scroll_home(animate=False)
        self._on_seen(form)

    def action_copy(self) -> None:
        if self._code:
            self.app.copy_to_clipboard(self._code)
            prompts.tell(
                self, "Sent to the clipboard. If nothing pastes, your terminal does not allow that; save it instead."
            )

    @work
    async def action_save(self) -> None:
        if self._code:
            await self._files.save_export(FORMS[self._tabs.active].file_name, self._code)
