"""The application: one screen, its theme, and a clean end."""

import asyncio
import os
import signal
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import App, SystemCommand
from textual.binding import BindingType
from textual.driver import Driver
from textual.screen import Screen
from textual.widgets import Input

from engine.render import visible
from playground.app.keys import EDITING_KEYS, as_meant
from playground.app.prompts import Prompts
from playground.app.screen import MainScreen
from playground.app.start import Start
from playground.workspace.pasted import classify
from playground.workspace.sharing import is_shared
from playground.workspace.state import Settings, state_folder

_SECONDS_TO_END = 3


class Playground(App[None]):
    TITLE = "uri-playground"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = EDITING_KEYS

    def __init__(self, start: Start, driver: type[Driver] | None = None) -> None:
        super().__init__(driver)
        self.animation_level = "none"
        self._start = start
        self._settings = Settings(start.state or state_folder())
        if self._settings.get("light", False):
            self.theme = "textual-light"

    @cached_property
    def main(self) -> MainScreen:
        return MainScreen(self._start, self._settings, Prompts(self))

    def get_default_screen(self) -> MainScreen:
        return self.main

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda _: self._theme_changed())
        self._colour_the_page()
        for name in ("SIGTERM", "SIGHUP"):
            with suppress(AttributeError, NotImplementedError, RuntimeError):  # Windows, or not the main thread.
                asyncio.get_running_loop().add_signal_handler(getattr(signal, name), self._hang_up)

    def _theme_changed(self) -> None:
        self._settings.set("light", not self.current_theme.dark)
        self._colour_the_page()

    def _colour_the_page(self) -> None:
        """A browser's window is no whole number of cells; OSC 11 colours what is left over."""
        if self._start.visitor and self._driver:
            self._driver.write(f"\x1b]11;{self.get_css_variables()['background']}\a")

    async def action_quit(self) -> None:
        await self.main.action_key("quit")

    def _hang_up(self) -> None:
        self.main.close()
        self.exit()
        if not self.is_headless:  # With the terminal gone, Textual's reader spins, and a hung server holds up the end.
            last_resort = threading.Timer(_SECONDS_TO_END, os._exit, [128 + signal.SIGTERM])
            last_resort.daemon = True
            last_resort.start()

    async def on_event(self, event: events.Event) -> None:
        """Act on keys strictly in order.

        Textual inserts a typed character at once but runs a bound key, such as Backspace, only after it has bubbled up
        to the app. Keys that arrive in a burst, as over a network, would overtake each other.
        """
        if isinstance(event, events.AppBlur):
            return  # A browser starts blurred, and Textual can then lose the focus, and the keys with it, for good.
        if isinstance(event, events.Paste) and not event.is_forwarded and is_shared(event.text):
            self.call_after_refresh(self._open_shared, event.text)
            return
        if isinstance(event, events.Key) and not event.is_forwarded:
            event = as_meant(event)
            if await self._run_binding(event):
                return
        await super().on_event(event)

    def _open_shared(self, text: str) -> None:
        """A link can arrive from the address bar at any moment: before the first screen, or over a dialog."""
        for _ in self.screen_stack[1:]:
            self.screen.dismiss()
        self.main.call_later(self.main.take_paste, classify(text))

    async def _run_binding(self, key: events.Key) -> bool:
        if self.focused is None or self.focused.check_consume_key(key.key, key.character):
            return False
        caught_up = asyncio.Event()
        if self.focused.call_later(caught_up.set):
            with suppress(TimeoutError):
                await asyncio.wait_for(caught_up.wait(), 2)
        return await self._check_bindings(key.key, priority=True) or await self._check_bindings(key.key)

    def on_command_palette_opened(self) -> None:
        """The palette's input is Textual's own, and would pass pasted control characters to the terminal."""
        for field in self.screen.query(Input):
            field.highlighter = lambda text: Text(visible(text.plain), no_wrap=True, end="")  # type: ignore[assignment]

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for action in self.main.actions if screen is self.main else ():
            if action.name != "palette":
                advice = f"{action.help} ({action.key_name})" if action.key else action.help
                yield SystemCommand(action.label, advice, partial(self.main.run_action, action.name))

    async def on_unmount(self) -> None:
        self.main.close()
        if self.main.link:
            await self.main.link.close()
