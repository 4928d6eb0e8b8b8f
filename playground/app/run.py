"""Running the app in this process."""

import gc
import os
import sys
from typing import TYPE_CHECKING

from playground.app.start import Start

if TYPE_CHECKING:
    from textual.driver import Driver

    from playground.app.app import Playground


def prepare() -> None:
    """Call this before Textual is imported."""
    # At its default of 60, most of a key's latency is the wait for the next frame.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    gc.disable()  # Start-up makes many objects and little garbage.


def made(start: Start, driver: "type[Driver] | None" = None) -> "Playground":
    from playground.app.app import Playground

    app = Playground(start, driver)
    app.call_after_refresh(_resume_collecting)
    return app


def run(start: Start) -> int:
    prepare()
    # Background analysis runs in a thread, which must hand a key the interpreter at once.
    sys.setswitchinterval(0.0005)
    app = made(start)
    app.run()
    return app.return_code or 0


def _resume_collecting() -> None:
    gc.freeze()
    gc.enable()
