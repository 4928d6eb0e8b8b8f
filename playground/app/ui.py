"""All that files, lessons and the live link may ask of the screen."""

from collections.abc import Sequence
from typing import Literal, Protocol, TypeVar

from engine.render import Line, Row

Choice = TypeVar("Choice")
Severity = Literal["information", "warning", "error"]


class Ui(Protocol):
    def tell(self, message: str, severity: Severity = "information") -> None: ...

    async def ask(self, title: str, advice: str, value: str = "") -> str | None:
        """Ask for a line of text. Here and below, None means that the user backed out."""

    async def ask_for_paste(self) -> str | None: ...

    async def choose(self, title: str, options: Sequence[tuple[Line, Choice]], start: int = 0) -> Choice | None: ...

    async def review(self, title: str, rows: Sequence[Row], yes: str) -> bool: ...

    def download(self, name: str, text: str) -> None:
        """Hand a file to the visitor's browser."""


async def confirm(ui: Ui, question: str, yes: str, no: str = "Cancel") -> bool:
    """Ask, with the harmless answer selected."""
    return bool(await ui.choose(question, [([(no, "")], False), ([(yes, "")], True)]))
