"""Choosing the library that the verdicts are for."""

from engine.libraries import LIBRARIES, UnknownLibrary, get_library
from engine.render import Line
from playground.app.session import Session
from playground.app.ui import Ui

_ADVICE = "A package and its release, such as fastmcp==2.12.3 or mcp==1.26.0."


async def choose_library(session: Session, ui: Ui) -> None:
    current = session.server.library
    options: list[tuple[Line, str]] = [
        (
            [
                ("● " if name == current else "  ", "good"),
                (f"{each.title:<14}", "bold"),
                (f"{each.package} {each.release}", "dim"),
            ],
            name,
        )
        for name, each in LIBRARIES.items()
    ]
    is_listed = current in LIBRARIES
    now = "" if is_listed else f"  now {session.router.library.title}"
    options.append(([("  " if is_listed else "● ", "good"), ("Another release…", "key"), (now, "dim")], ""))
    name = await ui.choose("Library", options, list(LIBRARIES).index(current) if is_listed else len(LIBRARIES))
    if name := await _ask_for_release(ui) if name == "" else name:
        session.set_library(name)


async def _ask_for_release(ui: Ui) -> str | None:
    advice, name = _ADVICE, ""
    while name := (await ui.ask("Release", advice, name) or "").replace(" ", ""):
        try:
            return get_library(name).name
        except UnknownLibrary as error:
            advice = f"That will not do: {error}."
    return None
