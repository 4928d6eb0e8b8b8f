"""The one page, which talks to a room over a WebSocket, or to a Web Worker in the same messages."""

from pathlib import Path

import jinja2

from engine import limits
from playground.app.actions import ACTIONS

PAGES = Path(__file__).with_name("pages")
_CONTROL_LETTERS = "".join(
    action.key[-1] for action in ACTIONS if action.key.startswith("ctrl+") and action.name != "quit"
)


def rendered(name: str, **facts: object) -> str:
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(PAGES), autoescape=jinja2.select_autoescape())
    return templates.get_template(name).render(facts)


def page(*, new_room: bool = False, assets: str = "", size: int = 0) -> str:
    """A site has its `assets` in a folder, and they have `size` bytes to load."""
    facts = {"paste_limit": limits.SOURCE_BYTES, "control_letters": _CONTROL_LETTERS}
    return rendered("app.html", **facts, new_room=new_room, assets=assets, size=size)
