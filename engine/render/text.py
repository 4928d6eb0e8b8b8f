"""Text with roles. Each display decides what a role looks like."""

from collections.abc import Iterable
from typing import NamedTuple

from engine.model.problems import Span

Styled = tuple[str, str]
"""Text and its roles, separated by spaces: dim, bold, good, warn, bad, mark (underlined), var0 to var5,
or a background such as on-good."""
Line = list[Styled]
Mark = tuple[Span, str]

VARIABLE_COLOURS = 6


class Row(NamedTuple):
    """A line whose body, where it wraps, stays clear of its lead."""

    lead: Line
    body: Line


def visible(text: str) -> str:
    """Replace each character that a display would act on or hide by one that shows. Spans stay valid."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() else chr(0x2400 + ord(char)) if char < " " else "␡" if char == "\x7f" else "▯"
        for char in text
    )


def plain(line: Line) -> str:
    return visible("".join(text for text, _ in line))


def variable_roles(names: Iterable[str]) -> dict[str, str]:
    """Give each variable its one colour."""
    return {name: f"var{index % VARIABLE_COLOURS}" for index, name in enumerate(names)}


def paint(text: str, marks: Iterable[Mark], window: Span | None = None) -> Line:
    """Cut the text, or a window of it, at its marks. Where marks overlap, the roles of later ones come last."""
    first, last = window or (0, len(text))
    last = min(last, len(text))
    clipped = [
        (max(start, first), min(end, last), role) for (start, end), role in marks if start < last and end > first
    ]
    edges = sorted({first, last, *(edge for mark in clipped for edge in mark[:2])})
    places = {edge: index for index, edge in enumerate(edges)}
    roles: list[list[str]] = [[] for _ in edges[1:]]
    for start, end, role in clipped:
        for index in range(places[start], places[end]):
            roles[index].append(role)
    return [(text[start:end], " ".join(own)) for start, end, own in zip(edges, edges[1:], roles, strict=False)]
