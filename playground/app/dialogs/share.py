"""The link to a case, which is copied as the dialog opens."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from engine.render import Row
from playground.app.dialogs.simple import Dialog, buttons
from playground.app.panes.text import RowsView
from playground.workspace.sharing import SITE_VARIABLE

_LONGEST_SHOWN = 8_000
_HOLDS = "It holds the library, templates, signatures with their defaults, policy, URIs and pins."
_AS_A_LINK = "No server sees the part after the #."
_AS_A_CODE = f"Paste it into any uri-playground, or give it as a SOURCE. For a link, set {SITE_VARIABLE}."


class ShareDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("c,ctrl+c,enter", "copy"), Binding("m", "markdown")]

    def __init__(self, link: str, copy: Callable[[str], None], copy_markdown: Callable[[], None]) -> None:
        super().__init__()
        self._link, self._copy, self._copy_markdown = link, copy, copy_markdown

    def compose(self) -> ComposeResult:
        is_a_link, view = "#" in self._link, RowsView(id="link")
        fits = len(self._link) <= _LONGEST_SHOWN
        view.show([Row([], [(self._link if fits else f"{len(self._link):,} characters; too long to show.", "key")])])
        advice = Static(Content(f"{_HOLDS} {_AS_A_LINK if is_a_link else _AS_A_CODE}"), classes="advice")
        copy = f"c Copy the {'link' if is_a_link else 'code'}"
        yield self.frame("Share", "", view, advice, buttons(copy=copy, markdown="m Copy as Markdown"))

    def on_mount(self) -> None:
        self.call_after_refresh(self.action_copy)

    def action_copy(self) -> None:
        self._copy(self._link)

    def action_markdown(self) -> None:
        self._copy_markdown()
