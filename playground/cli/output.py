"""Writing to the standard streams, which may be a terminal, a pipe that closes, a full disk or nothing."""

import errno
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TextIO

import click

from engine.render import Line, Row, plain, visible
from playground.workspace.files import CannotGoOn

_COLOURS = ("cyan", "magenta", "blue", "bright_cyan", "bright_magenta", "bright_blue")
_TINTS = {
    "good": "green",
    "warn": "yellow",
    "bad": "red",
    "dim": "white",
    "var0": "cyan",
    "var1": "magenta",
    "var2": "blue",
}
_STYLES: dict[str, dict[str, Any]] = {
    "dim": {"dim": True},
    "bold": {"bold": True},
    "mark": {"underline": True},
    "good": {"fg": "green"},
    "warn": {"fg": "yellow"},
    "bad": {"fg": "red"},
    **{f"on-{role}": {"bg": colour, "fg": "black"} for role, colour in _TINTS.items()},
    **{f"var{index}": {"fg": colour} for index, colour in enumerate(_COLOURS)},
}


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def silence(stream: TextIO | None) -> None:
    """Send what is still buffered, and all that follows, nowhere."""
    with suppress(OSError, ValueError):
        if stream is not None:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _styled(text: str, roles: str) -> str:
    style = {key: value for role in roles.split() for key, value in _STYLES[role].items()}
    return click.style(visible(text), **style) if text and style else visible(text)


def _text(line: Line, stream: TextIO) -> str:
    coloured = stream.isatty() and not os.environ.get("NO_COLOR")
    text = "".join(_styled(*piece) for piece in line) if coloured else plain(line)
    return text.encode(stream.encoding, "replace").decode(stream.encoding) + "\n"


def say_aside(line: Line) -> None:
    """Write to standard error. If that fails there is nowhere left to say so."""
    try:
        if sys.stderr is not None:
            sys.stderr.write(_text(line, sys.stderr))
            sys.stderr.flush()
    except OSError:
        silence(sys.stderr)


class Output:
    """Standard output. A reader that leaves, as `head` does, must not change the command's exit status."""

    def __init__(self) -> None:
        if sys.stdout is None:
            raise CannotGoOn("Standard output is closed.")
        self._stream = sys.stdout
        self.reader_left = False

    def write(self, text: str | bytes = "", *, flush: bool = False) -> None:
        try:
            if isinstance(text, bytes):
                self._stream.buffer.write(text)
            else:
                self._stream.write(text)
            if flush:
                self._stream.flush()
        except OSError as error:
            silence(self._stream)
            # Windows reports a closed pipe as an invalid argument.
            if not isinstance(error, BrokenPipeError) and not (os.name == "nt" and error.errno == errno.EINVAL):
                raise CannotGoOn(f"Standard output cannot be written: {error.strerror}.") from None
            self.reader_left = True

    def flush(self) -> None:
        self.write(flush=True)

    def say(self, line: Line) -> None:
        self.write(_text(line, self._stream))

    def say_rows(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self.say([("  ", ""), *row.lead, *row.body])
