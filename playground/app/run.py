"""Running the app in this process."""

import gc
import os
import sys

from playground.app.start import Start


def run(start: Start) -> int:
    # Textual reads this on import. At its default of 60, most of a key's latency is the wait for the next frame.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    # Background analysis runs in a thread, which must hand a key the interpreter at once.
    sys.setswitchinterval(0.0005)
    gc.disable()  # Start-up makes many objects and little garbage.
    from playground.app.app import Playground

    app = Playground(start)
    app.call_after_refresh(_resume_collecting)
    app.run()
    return app.return_code or 0


def _resume_collecting() -> None:
    gc.freeze()
    gc.enable()
