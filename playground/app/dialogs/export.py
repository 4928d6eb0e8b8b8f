"""The four forms of export, with a preview, copy and save."""

from collections.abc import Callable
from typing import ClassVar

from rich.syntax import Syntax
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static, Tab, Tabs

from engine.export import FORMS, ExportError, export
from engine.render.text import visible
from playground.app import prompts
from playground.app.dialogs.simple import Dialog, buttons
from playground.app.files import Files
from playground.app.session import Session

_PREVIEW_CHARACTERS = 20_000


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
        self._preview = Static()
        self._code = ""

    def compose(self) -> ComposeResult:
        code = VerticalScroll(self._preview, id="code")
        yield self.frame("Export", "← → form · Esc closes", self._tabs, code, buttons(copy="c Copy", save="s Save"))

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
            self._preview.update(Content.styled(visible(f"Nothing to export. {error}"), "$text-error"))
            return
        shown = self._code[:_PREVIEW_CHARACTERS] + "\n# … the rest is saved and copied too" * (
            len(self._code) > _PREVIEW_CHARACTERS
        )
        theme = "github-dark" if self.app.current_theme.dark else "default"
        code = Syntax(shown, "python", theme=theme, background_color="default").highlight(shown)
        code.style = ""
        self._preview.update(Content.from_rich_text(code))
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
