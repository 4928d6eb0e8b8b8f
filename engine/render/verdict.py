"""A trace in one line: a glyph, the coloured URI, and a few words."""

import enum
from typing import NamedTuple

from engine.model.problems import Span
from engine.render.text import Line, Mark, paint, variable_roles
from engine.routing.doubts import DEPENDS
from engine.routing.trace import Outcome, Trace
from engine.wording import clip

_LONGEST_URI = 240


class Look(NamedTuple):
    glyph: str
    words: str
    role: str
    meaning: str


LOOKS: dict[Outcome, Look] = {
    "served": Look("✓", "served", "good", "the handler is called"),
    "no_match": Look("✗", "no match", "warn", "no resource matches the URI"),
    "rejected": Look("⊘", "rejected", "bad", "a security rule fires"),
    "invalid": Look("!", "invalid", "warn", "a value does not convert to its type"),
    "escaped": Look("↑", "escaped", "bad", "safe_join finds that the path leaves its root"),
    "unknown": Look(
        "?",
        "unknown",
        "dim",
        "it depends on something that only running the code would reveal, or that is not modelled",
    ),
}


def shown(value: object, limit: int = 120) -> str:
    """Write a value as Python would, briefly."""
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, str | bytes | list | tuple):
        value = value[: limit + 1]
    try:
        return clip(repr(value), limit)
    except ValueError:
        return "an int too long to print"


def arguments_text(trace: Trace) -> str:
    return ", ".join(f"{name}={shown(value, 60)}" for name, value in (trace.arguments or {}).items())


def verdict_text(trace: Trace) -> str:
    if trace.unknown and trace.shows_likely_way and trace.unknown.startswith(DEPENDS):
        likely = f"served by {likely_text(trace)}" if trace.likely == "served" else likely_text(trace)
        return f"if {trace.unknown.removeprefix(DEPENDS)}: {likely}"
    return trace.unknown or likely_text(trace)


def likely_text(trace: Trace) -> str:
    """Say what the stages gave, whether or not that is certain."""
    if trace.violation:
        return f"{trace.violation.rule.title} in {trace.parameter}"
    if trace.failure:
        return f"{trace.parameter or 'a value'}: {trace.failure}"
    if trace.escape:
        return f"safe_join: {trace.escape}"
    if trace.no_url:
        return f"it is no URL: {trace.no_url}"
    if trace.broken:
        return f"resource {(trace.router.table.first_breaker or 0) + 1} fails every read that gets to it"
    if trace.likely == "served":
        return f"{trace.resource.name if trace.resource else ''}({arguments_text(trace)})"
    near = trace.nearest[0].miss if trace.nearest else None
    if trace.refused and (near is None or near.kind == "start"):
        return f"{trace.library.subject} refuses resource {trace.refused[0] + 1}, so nothing serves this"
    if near is None:
        return "there is no resource"
    return near.message if near.kind != "start" or resembles(trace) else "no resource starts like this"


def resembles(trace: Trace) -> bool:
    """Tell whether the nearest resource is near enough to be worth naming."""
    return bool(trace.nearest) and (trace.nearest[0].miss.agreed > 1 or len(trace.router.resources) == 1)


def verdict_line(trace: Trace, *, brief: bool = False) -> Line:
    """`brief` leaves out a served read's handler."""
    text = verdict_text(trace)
    if brief and trace.outcome == "served":
        text = arguments_text(trace) or text
    line = [(text, "" if trace.outcome == "served" else LOOKS[trace.outcome].role)]
    return [("hazard ", "warn bold"), *line] if trace.hazards and trace.outcome == "served" else line


def _routed_marks(trace: Trace) -> list[Mark]:
    roles = variable_roles(trace.resource.tree.names if trace.resource else ())
    marks = [(capture.span, roles[capture.name]) for capture in trace.captures]
    marks += [((key.span[0], key.value[1]), "dim") for key in trace.query_keys if key.use != "used"]
    if trace.culprit:
        marks.append((trace.culprit, f"mark {LOOKS[trace.likely].role}"))
    return marks


def uri_marks(trace: Trace) -> list[Mark]:
    """Colour the URI as it was sent."""
    return [(trace.in_uri(span), role) for span, role in _routed_marks(trace)]


def _around(text: str, marks: list[Mark], fault: Span | None) -> Line:
    """Paint a text; of a long one, the part around the fault."""
    start = max((fault or (0, 0))[0] - _LONGEST_URI // 2, 0) if len(text) > _LONGEST_URI else 0
    end = start + _LONGEST_URI
    return [("…" if start else "", "dim"), *paint(text, marks, (start, end)), ("…" if end < len(text) else "", "dim")]


def uri_line(trace: Trace) -> Line:
    return _around(trace.uri, uri_marks(trace), trace.culprit and trace.in_uri(trace.culprit))


def routed_line(trace: Trace) -> Line:
    return _around(trace.routed, _routed_marks(trace), trace.culprit)
