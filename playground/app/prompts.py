"""Short exchanges with the user. All text goes on screen as text, never as markup."""

from collections.abc import Sequence
from typing import TypeVar

from textual.dom import DOMNode
from textual.notifications import SeverityLevel

from engine.render.text import Line, visible
from engine.wording import clip

Choice = TypeVar("Choice")


def tell(node: DOMNode, message: str, severity: SeverityLevel = "information") -> None:
    timeout = 4 if severity == "information" else 10
    node.app.clear_notifications()
    node.app.notify(visible(clip(message, 600)), severity=severity, timeout=timeout, markup=False)


async def choose(node: DOMNode, title: str, options: Sequence[tuple[Line, Choice]], start: int = 0) -> Choice | None:
    from playground.app.dialogs.simple import ChoiceDialog

    index = await node.app.push_screen_wait(ChoiceDialog(title, [line for line, _ in options], start))
    return None if index is None else options[index][1]


async def confirm(node: DOMNode, question: str, yes: str, no: str = "Cancel") -> bool:
    """Ask, with the harmless answer selected."""
    return bool(await choose(node, question, [([(no, "")], False), ([(yes, "")], True)]))


async def ask(node: DOMNode, title: str, advice: str, value: str = "") -> str | None:
    from playground.app.dialogs.simple import TextDialog

    return await node.app.push_screen_wait(TextDialog(title, advice, value))
