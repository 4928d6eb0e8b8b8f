"""The editing keys that other editors have and Textual lacks or spells differently."""

import re
import sys
from contextlib import suppress

from textual import events
from textual.binding import Binding, BindingType

# They go to whichever widget has the focus, the palette's input included; one without the action ignores them.
EDITING_KEYS: list[BindingType] = [
    Binding(keys, f"focused.{action}", show=False, priority=True)
    for keys, action in {
        "ctrl+a,super+a": "select_all",
        "ctrl+backspace,alt+backspace": "delete_left_word",
        "ctrl+delete": "delete_right_word",
        "ctrl+home": "to_start",
        "ctrl+end": "to_end",
        "ctrl+shift+home": "to_start(True)",
        "ctrl+shift+end": "to_end(True)",
    }.items()
]


def _backspace_sends_delete() -> bool:
    with suppress(Exception):  # There is no termios on Windows, and no terminal behind a browser or a test.
        import termios

        return bool(termios.tcgetattr(sys.__stdin__ or 0)[6][termios.VERASE] == b"\x7f")
    return sys.platform == "win32"


def as_meant(key: events.Key) -> events.Key:
    """Most terminals send ^H for Ctrl+Backspace, which Textual takes for Backspace."""
    if key.key == "backspace" and key.character == "\b" and _backspace_sends_delete():
        return events.Key("ctrl+backspace", None)
    return key


def word_around(text: str, index: int) -> tuple[int, int]:
    """Find what a double click selects: a word, or else a run of other characters."""
    runs = (run.span() for run in re.finditer(r"\w+|\W+", text))
    return next((span for span in runs if index < span[1] or span[1] == len(text)), (0, 0))
