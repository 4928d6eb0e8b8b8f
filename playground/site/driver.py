"""Textual's driver for a page that talks to a Web Worker."""

import json
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from textual import events
from textual._xterm_parser import XTermParser
from textual.driver import Driver
from textual.geometry import Size

from playground.site.page_link import Page

# The other screen, no cursor, every mouse event in SGR form, and bracketed paste.
_MODES = "\x1b[?1049h\x1b[?25l\x1b[?1000h\x1b[?1003h\x1b[?1006h\x1b[?2004h"
_ESCAPE_WAIT = 0.12
"""After this long the parser takes a lone escape for the key."""


class _WorkerDriver(Driver):
    page: Page

    @property
    def is_web(self) -> bool:
        return True

    def write(self, data: str) -> None:
        self.page.write(data)

    def start_application_mode(self) -> None:
        self._parser = XTermParser()
        self.write(_MODES)
        self.page.listen(self._receive)

    def _receive(self, message: str) -> None:
        match json.loads(message):
            case ["stdin", text]:
                for event in self._parser.feed(text):
                    self.process_message(event)
                if text.endswith("\x1b"):
                    self._loop.call_later(_ESCAPE_WAIT, self._tick)
            case ["resize", {"width": width, "height": height}]:
                self._size = (width, height)
                self.send_message(events.Resize(Size(width, height), Size(width, height)))

    def _tick(self) -> None:
        for event in self._parser.tick():
            self.process_message(event)

    def send_message(self, message: Any) -> None:
        """There is only one thread."""
        self._app.post_message(message)

    def deliver_binary(self, binary: BinaryIO | TextIO, *, save_path: Path, **_: Any) -> None:
        content = binary.read()
        self.page.download(save_path.name, content.decode() if isinstance(content, bytes) else content)

    def disable_input(self) -> None:
        """A page's input ends with the page."""

    def stop_application_mode(self) -> None:
        """The page covers the terminal once the app has ended."""


def driver_for(page: Page) -> type[Driver]:
    return type("WorkerDriver", (_WorkerDriver,), {"page": page})
