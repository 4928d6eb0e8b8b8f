"""What `worker.js` offers the app."""

from collections.abc import Awaitable, Callable
from typing import Protocol


class Page(Protocol):
    def write(self, text: str) -> None:
        """Send text to the terminal."""

    def download(self, name: str, text: str) -> None: ...

    def ready(self) -> None:
        """Say that the first screen has been drawn."""

    def listen(self, receive: Callable[[str], None]) -> None:
        """Have each of the page's messages passed on, those that have waited first."""

    def analyse(self, job: str) -> Awaitable[str]:
        """Have the second interpreter do a job."""
