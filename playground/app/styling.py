"""The engine's roles as terminal styles, and rows as strips of a given width."""

from functools import cache, lru_cache

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from engine.render import Line, Row, Styled, visible

_COLOURS = {  # On a dark theme, and on a light one.
    "dim": ("#8f98a3", "#646c76"),
    "good": ("#5fd38d", "#15702f"),
    "warn": ("#f2c14e", "#875a00"),
    "bad": ("#ff7b72", "#c0202b"),
    "var0": ("#6cc4ff", "#0a5dc2"),
    "var1": ("#d7a6ff", "#7b3fd4"),
    "var2": ("#56d9cf", "#08706f"),
    "var3": ("#ffab70", "#a8480a"),
    "var4": ("#ff9bce", "#b02a7c"),
    "var5": ("#a9b4ff", "#4147b8"),
    "key": ("#ffa62b", "#a8480a"),
}
_BACKGROUNDS = {"current": ("#26303d", "#d3dce8"), "selected": ("#31537d", "#aecbf2")}
_TINTS = {  # The background of each "on-" role, whose text has the role's own colour.
    "dim": ("#262a30", "#d5d8dc"),
    "good": ("#15382a", "#c3e8cf"),
    "warn": ("#3b3116", "#f3e2b3"),
    "bad": ("#45201f", "#f7cfcf"),
    "var0": ("#15334d", "#c8def8"),
    "var1": ("#36264d", "#e0d2f7"),
    "var2": ("#123a3a", "#bde8e5"),
}
_EFFECTS = {"bold": Style(bold=True), "mark": Style(underline=True), "cursor": Style(reverse=True)}
_MEASURER = Console(color_system=None)


def _style(role: str, dark: bool) -> Style:
    theme = 0 if dark else 1
    if role in _EFFECTS:
        return _EFFECTS[role]
    if role in _BACKGROUNDS:
        return Style(bgcolor=_BACKGROUNDS[role][theme])
    colour = role.removeprefix("on-")
    return Style(color=_COLOURS[colour][theme], bgcolor=None if colour == role else _TINTS[colour][theme])


@cache
def style_of(roles: str, dark: bool) -> Style:
    return Style.combine([Style(), *(_style(role, dark) for role in roles.split())])


def rich_text(line: Line, dark: bool) -> Text:
    """Make users' text safe for any widget: never markup, and with nothing that a terminal would act on."""
    return Text.assemble(
        *((visible(text), style_of(roles, dark)) for text, roles in line), no_wrap=True, overflow="ignore", end=""
    )


def width_of(line: Line) -> int:
    return sum(cell_len(visible(text)) for text, _ in line)


def strip_of(line: Line, base: Style, dark: bool) -> Strip:
    return Strip([Segment(visible(text), base + style_of(roles, dark)) for text, roles in line if text])


@lru_cache(maxsize=512)
def _laid_out(
    lead: tuple[Styled, ...], body: tuple[Styled, ...], width: int, base: Style, dark: bool, wrap: bool
) -> list[Strip]:
    whole = strip_of([*lead, *body], base, dark)
    if whole.cell_length <= width:
        return [whole.extend_cell_length(width, base)]
    indent = width_of(list(lead))
    if not wrap or width - indent < 4:
        return [Strip.join([whole.crop(0, width - 1), strip_of([("…", "dim")], base, dark)])]
    lines = rich_text(list(body), dark).wrap(_MEASURER, width - indent, overflow="fold", no_wrap=False)
    leads = [list(lead), *[[(" " * indent, "")]] * (len(lines) - 1)]
    return [
        Strip.join([strip_of(start, base, dark), Strip(line.render(_MEASURER)).apply_style(base)]).adjust_cell_length(
            width, base
        )
        for start, line in zip(leads, lines, strict=True)
    ]


def strips_of(row: Row, width: int, base: Style, dark: bool, *, wrap: bool = True) -> list[Strip]:
    """Lay a row out. An unchanged row gives the very same strips, which is how panes tell what to repaint."""
    return _laid_out(tuple(row.lead), tuple(row.body), max(width, 1), base, dark, wrap)
