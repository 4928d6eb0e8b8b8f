"""The frame that all dialogs share, and the small ones."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, OptionList, Static

from engine.render import Line, Row, visible
from playground.app.panes.field import Field
from playground.app.panes.text import RowsView
from playground.app.styling import rich_text

Result = TypeVar("Result")
_CLOSE = "[@click=screen.close]Esc closes[/]"


class Dialog(ModalScreen[Result | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close")]

    def on_mount(self) -> None:
        self.app.clear_notifications()

    def frame(self, title: str, keys: str, *children: Widget) -> Vertical:
        box = Vertical(*children)
        box.border_title = Content(visible(title))
        box.border_subtitle = Content(f"{keys} · " if keys else "") + Content.from_markup(_CLOSE)
        return box

    def finish(self, result: Result | None = None) -> None:
        """Close, once: a second key may already be on its way."""
        if self.is_active:
            self.dismiss(result)

    def action_close(self) -> None:
        self.finish()

    def on_click(self, event: events.Click) -> None:
        """A click beside the frame closes it, unless it is the second half of the double click that opened it."""
        if event.widget is self and event.chain == 1:
            self.finish()


def buttons(**labels: str) -> Horizontal:
    """Make a row of buttons, each named by the screen's action that it runs."""
    row = [Button(label, action=f"screen.{action}", compact=True) for action, label in labels.items()]
    for button in row:
        button.can_focus = False
        button.active_effect_duration = 0  # Textual ignores a click while the last one's effect lasts.
    return Horizontal(*row, classes="buttons")


class ChoiceDialog(Dialog[int]):
    def __init__(self, title: str, lines: Sequence[Line], start: int = 0) -> None:
        super().__init__(classes="small" if all(sum(len(text) for text, _ in line) < 72 for line in lines) else "")
        self._heading, self._lines, self._start = title, lines, start

    def compose(self) -> ComposeResult:
        dark = self.app.current_theme.dark
        options = OptionList(*(Content.from_rich_text(rich_text(line, dark)) for line in self._lines))
        options.highlighted = self._start
        yield self.frame(self._heading, "Enter chooses", options)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(event.option_index)


class TextDialog(Dialog[str]):
    def __init__(self, title: str, advice: str, value: str) -> None:
        super().__init__(classes="small")
        self._heading, self._advice, self._field = title, advice, Field(value=value)

    def compose(self) -> ComposeResult:
        advice = Static(Content(visible(self._advice)), classes="advice")
        yield self.frame(self._heading, "Enter accepts", advice, self._field, buttons(accept="OK"))

    def action_accept(self) -> None:
        self.finish(self._field.value)

    def on_input_submitted(self) -> None:
        self.action_accept()


class ReviewDialog(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "accept")]

    def __init__(self, title: str, rows: Sequence[Row], yes: str) -> None:
        super().__init__(classes="tall")
        self._heading, self._yes, self._view = title, yes, RowsView()
        self._view.show(rows)

    def compose(self) -> ComposeResult:
        yield self.frame(self._heading, "Enter accepts", self._view, buttons(close="Cancel", accept=self._yes))

    def action_accept(self) -> None:
        self.finish(True)


class PasteDialog(Dialog[str]):
    def compose(self) -> ComposeResult:
        advice = "Paste a link, a workspace or a server's source now, as you would paste any text. It is never run."
        yield self.frame("Paste", "", Static(advice))

    def on_paste(self, event: events.Paste) -> None:
        self.finish(event.text)
