"""Running something once things have been quiet for a moment."""

import asyncio
from collections.abc import Callable

from textual.message_pump import MessagePump


class Debounce:
    """Cheaper on each key than a Textual timer, which is a task."""

    def __init__(
        self, owner: MessagePump, quiet: float, action: Callable[[], object], *, latest: float | None = None
    ) -> None:
        """With `latest`, steady poking puts the action off for at most that many seconds."""
        self._owner, self._quiet, self._action, self._latest = owner, quiet, action, latest
        self._handle: asyncio.TimerHandle | None = None
        self._since = 0.0

    def poke(self) -> None:
        loop = asyncio.get_running_loop()
        if self._handle is None:
            self._since = loop.time()
        elif self._latest is not None and loop.time() - self._since > self._latest:
            return
        else:
            self._handle.cancel()
        self._handle = loop.call_later(self._quiet, self._owner.call_later, self.flush)

    def flush(self) -> None:
        """Run the action now, if it is due at all."""
        if self._handle is not None:
            self._handle.cancel()
            self._handle = None
            self._action()
