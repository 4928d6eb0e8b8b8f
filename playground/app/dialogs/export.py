"""The forms of export, with a preview, copy and save."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import ClassVar

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String, is_token_subtype
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Tab, Tabs

from engine import Router
from engine.analysis import unguarded_paths
from engine.export import FORMS, ExportError, export, forms_of
from engine.model import DiskFolder
from engine.render import Row
from engine.wording import clip
from playground.app.dialogs.simple import Dialog, buttons
from playground.app.files import Files
from playground.app.panes.text import RowsView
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


def _highlighted(code: str, language: str) -> list[Row]:
    lines = code.split("\n")
    rows = [Row([], [])]
    for kind, text in get_lexer_by_name(language).get_tokens("\n".join(lines[:_PREVIEW_LINES])):
        role = next((role for family, role in _ROLES if is_token_subtype(kind, family)), "")
        first, *others = text.split("\n")
        rows[-1].body.append((first, role))
        rows += [Row([], [(other, role)]) for other in others]
    if len(lines) > _PREVIEW_LINES:
        rows.append(Row([], [("… the rest is saved and copied too", "dim")]))
    return rows


def _warnings(router: Router) -> list[Row]:
    return [
        Row(
            [("! ", "warn")],
            [(f"{clip(router.spec.resources[each.position or 0].template, 60)}: {each.message}", "warn")],
        )
        for each in islice(unguarded_paths(router), 3)
    ]


class ExportDialog(Dialog[None]):
    AUTO_FOCUS = "#code"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "step(-1)", priority=True),
        Binding("right,tab", "step(1)", priority=True),
        *(Binding(str(index + 1), f"show({index})") for index in range(len(FORMS))),
        Binding("c,ctrl+c", "copy"),
        Binding("s,ctrl+s", "save"),
        Binding("f2", "close"),
    ]

    def __init__(
        self, session: Session, files: Files, on_seen: Callable[[str], None], copy: Callable[[str], None]
    ) -> None:
        super().__init__(classes="tall")
        self._files, self._on_seen, self._copy = files, on_seen, copy
        self._router, self._uris = session.router, [uri for uri in session.workspace.uris if uri]
        self._forms = forms_of(self._router.library)
        self._tabs = Tabs(*(Tab(f"{n} {form.title}", id=name) for n, (name, form) in enumerate(self._forms.items(), 1)))
        self._preview = RowsView(id="code")
        self._code = ""

    def compose(self) -> ComposeResult:
        yield self.frame(
            f"Export for {self._router.library.title}",
            "← → form",
            self._tabs,
            self._preview,
            buttons(copy="c Copy", save="s Save"),
        )

    def action_show(self, index: int) -> None:
        if index < len(self._forms):
            self._tabs.active = list(self._forms)[index]

    def action_step(self, by: int) -> None:
        (self._tabs.action_next_tab if by > 0 else self._tabs.action_previous_tab)()

    def _written(self, form: str, folder: DiskFolder | None) -> str:
        return export(self._router, form, self._uris, folder)

    def on_tabs_tab_activated(self) -> None:
        form = self._tabs.active
        try:
            self._code = self._written(form, None)
        except ExportError as error:
            self._code = ""
            self._preview.show([Row([], [(f"Nothing to export. {error}", "bad")])])
            return
        self._preview.show([*_warnings(self._router), *_highlighted(self._code, self._router.library.language)])
        self._preview.scroll_home(animate=False)
        self._on_seen(form)

    def action_copy(self) -> None:
        """Copy what is selected, or else all of the code."""
        if self._code:
            self._copy(self.get_selected_text() or self._code)

    @work
    async def action_save(self) -> None:
        if self._code:
            form = self._tabs.active
            await self._files.save_export(self._forms[form].file_name, partial(self._written, form))
