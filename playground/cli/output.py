"""Styled lines for a terminal."""

import os
import sys
from collections.abc import Iterable
from typing import Any, TextIO

import click

from engine.render.text import Line, Row, plain, visible

_COLOURS = ("cyan", "magenta", "blue", "bright_cyan", "bright_magenta", "bright_blue")
_STYLES: dict[str, dict[str, Any]] = {
    "dim": {"dim": True},
    "bold": {"bold": True},
    "mark": {"underline": True},
    "good": {"fg": "green"},
    "warn": {"fg": "yellow"},
    "bad": {"fg": "red"},
    **{f"var{index}": {"fg": colour} for index, colour in enumerate(_COLOURS)},
}


def _styled(text: str, roles: str) -> str:
    style = {key: value for role in roles.split() for key, value in _STYLES[role].items()}
    return click.style(visible(text), **style) if text and style else visible(text)


def say(line: Line, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    coloured = stream.isatty() and not os.environ.get("NO_COLOR")
    text = "".join(_styled(*piece) for piece in line) if coloured else plain(line)
    stream.write(text.encode(stream.encoding, "replace").decode(stream.encoding) + "\n")


def say_rows(rows: Iterable[Row], stream: TextIO | None = None) -> None:
    for row in rows:
        say([("  ", ""), *row.lead, *row.body], stream)
