"""A one-line input whose text is coloured by marks and can hold any character."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.reactive import Reactive
from textual.suggester import SuggestionReady
from textual.widgets import Input
from textual.widgets.input import Selection

from engine import limits
from engine.render import Mark, paint
from playground.app.keys import word_around
from playground.app.styling import rich_text
from playground.workspace.pasted import Pasted, classify


class Field(Input):
    """Edits are reported at once rather than by message, so that the session is never behind the field."""

    ALLOW_SELECT = False
    virtual_size = Reactive(Size(0, 0), layout=False, repaint=False)

    def __init__(
        self,
        on_edit: Callable[[str], None] = lambda _: None,
        value: str = "",
        *,
        placeholder: str = "",
        id: str | None = None,
    ) -> None:
        self._on_edit = on_edit
        self._shown = value
        self._marks: Sequence[Mark] = ()
        self.column_on_focus: int | None = None
        """Where the cursor goes when the field next gets the focus; without it, to the end."""
        super().__init__(
            placeholder=placeholder, id=id, compact=True, select_on_focus=False, max_length=limits.SIGNATURE_LENGTH
        )
        self.highlighter = self._highlight  # type: ignore[assignment]
        self.cursor_blink = False
        self.value = value

    def _highlight(self, _: Text) -> Text:
        return rich_text(paint(self.value, self._marks), self.app.current_theme.dark)

    def show(self, text: str, marks: Sequence[Mark] = ()) -> None:
        if marks != self._marks:
            self._marks = marks
            self.refresh()
        if text != self.value:
            self._shown = text
            self.value = text
            self.cursor_position = len(text) if self.screen.focused is self else 0

    def focus_on_click(self) -> bool:
        if not self.has_focus:
            self.column_on_focus = 0  # A long text must not scroll away under the pointer.
        return True

    def on_focus(self) -> None:
        self.cursor_position = len(self.value) if self.column_on_focus is None else self.column_on_focus
        self.column_on_focus = None
        self.mutate_reactive(Input.selection)  # Scrolls to the cursor even if it has not moved.

    def on_blur(self) -> None:
        if self.screen.focused is self:  # A dialog has opened over it.
            self.column_on_focus = self.cursor_position
        else:
            self.scroll_to(x=0, animate=False, force=True)  # A long text then shows its start.

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2:
            self.selection = Selection(*word_around(self.value, self.cursor_position))
        elif event.chain > 2:
            self.select_all()

    def suggest(self, text: str) -> None:
        """Offer a completion, which the right arrow takes."""
        self.post_message(SuggestionReady(self.value, text if text.isprintable() else ""))

    def watch_value(self, value: str) -> None:
        if value != self._shown:
            self._shown = value
            self._on_edit(value)

    def restricted(self) -> None:
        self.notify(f"A field holds at most {self.max_length:,} characters.", severity="error")

    def action_to_start(self, select: bool = False) -> None:
        self.action_home(select)

    def action_to_end(self, select: bool = False) -> None:
        self.action_end(select)

    def action_cut(self) -> None:
        if not self.selection.is_empty:
            super().action_cut()

    def action_paste(self) -> None:
        self.pasted(classify(self.app.clipboard))

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.prevent_default()
        self.pasted(classify(event.text))

    def pasted(self, pasted: Pasted) -> None:
        self.replace(pasted.as_one_line, *self.selection)
