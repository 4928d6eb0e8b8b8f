"""The application: one screen, its theme, and a clean end."""

import asyncio
import signal
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial

from textual.app import App, SystemCommand
from textual.screen import Screen

from playground.app.screen import MainScreen
from playground.app.start import Start
from playground.workspace.state import Settings, state_folder


class Playground(App[None]):
    TITLE = "uri-playground"
    CSS_PATH = "app.tcss"

    def __init__(self, start: Start) -> None:
        super().__init__()
        self.animation_level = "none"
        self._start = start
        self._settings = Settings(start.state or state_folder())
        if self._settings.get("light", False):
            self.theme = "textual-light"

    @cached_property
    def main(self) -> MainScreen:
        return MainScreen(self._start, self._settings)

    def get_default_screen(self) -> MainScreen:
        return self.main

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda theme: self._settings.set("light", not theme.dark))
        for name in ("SIGTERM", "SIGHUP"):
            with suppress(AttributeError, NotImplementedError, RuntimeError):  # Windows, or not the main thread.
                asyncio.get_running_loop().add_signal_handler(getattr(signal, name), self._hang_up)

    def _hang_up(self) -> None:
        self.main.files.close()
        self.exit()

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for action in self.main.actions if screen is self.main else ():
            if action.name != "palette":
                advice = f"{action.help} ({action.key_name})" if action.key else action.help
                yield SystemCommand(action.label, advice, partial(self.main.run_action, action.name))

    async def on_unmount(self) -> None:
        self.main.files.close()
        if self.main.link:
            await self.main.link.close()
