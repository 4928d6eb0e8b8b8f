"""A one-line input whose text is coloured by marks and can hold any character."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.reactive import Reactive
from textual.suggester import SuggestionReady
from textual.widgets import Input

from engine import limits
from engine.render.text import Mark, paint
from playground.app.styling import rich_text


class Field(Input):
    """Edits are reported at once rather than by message, so that the session is never behind the field."""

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
            self.cursor_position = len(text) if self.has_focus else 0

    def on_focus(self) -> None:
        self.cursor_position = len(self.value)

    def on_blur(self) -> None:
        self.cursor_position = 0  # A long text then shows its start.

    def suggest(self, text: str) -> None:
        """Offer a completion, which the right arrow takes."""
        self.post_message(SuggestionReady(self.value, text if text.isprintable() else ""))

    def watch_value(self, value: str) -> None:
        if value != self._shown:
            self._shown = value
            self._on_edit(value)

    def restricted(self) -> None:
        self.notify(f"A field holds at most {self.max_length:,} characters.", severity="error")

    def pasted(self, text: str) -> None:
        lines = [line for line in text.splitlines() if line.strip()] or [""]
        self.replace(" ".join(line.strip() for line in lines) if len(lines) > 1 else lines[0], *self.selection)

    def _on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.prevent_default()
        self.pasted(event.text.removeprefix("\ufeff"))
