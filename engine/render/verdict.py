"""A trace in one line: a glyph, the coloured URI, and a few words."""

import enum
from typing import NamedTuple

from engine.render.text import Line, Mark, paint, variable_roles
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
        "?", "unknown", "dim", "it depends on a type, a policy or a resource that only running the code would reveal"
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
    if trace.violation:
        return f"{trace.violation.rule.title} in {trace.parameter}"
    if trace.failure:
        return f"{trace.parameter or 'a value'}: {trace.failure}"
    if trace.unknown:
        return trace.unknown
    if trace.escape:
        return f"safe_join: {trace.escape}"
    if trace.outcome == "served":
        return f"{trace.resource.name if trace.resource else ''}({arguments_text(trace)})"
    near = trace.nearest[0].miss if trace.nearest else None
    if trace.refused and (near is None or near.kind == "start"):
        return f"the SDK refuses resource {trace.refused[0] + 1}, so nothing serves this"
    if near is None:
        return "there is no resource"
    return near.message if near.kind != "start" or resembles(trace) else "no resource starts like this"


def resembles(trace: Trace) -> bool:
    """Tell whether the nearest resource is near enough to be worth naming."""
    return bool(trace.nearest) and (trace.nearest[0].miss.agreed > 1 or len(trace.router.resources) == 1)


def verdict_line(trace: Trace, *, brief: bool = False) -> Line:
    """`brief` leaves out a served read's handler."""
    text = (brief and trace.outcome == "served" and arguments_text(trace)) or verdict_text(trace)
    line = [(text, "" if trace.outcome == "served" else LOOKS[trace.outcome].role)]
    return [("hazard ", "warn bold"), *line] if trace.hazards and trace.outcome == "served" else line


def uri_marks(trace: Trace) -> list[Mark]:
    roles = variable_roles(trace.resource.tree.names if trace.resource else ())
    marks = [(capture.span, roles[capture.name]) for capture in trace.captures]
    marks += [((key.span[0], key.value[1]), "dim") for key in trace.query_keys if key.use != "used"]
    if trace.culprit:
        marks.append((trace.culprit, f"mark {LOOKS[trace.outcome].role}"))
    return marks


def uri_line(trace: Trace) -> Line:
    """Paint the URI; of a long one, the part around the fault."""
    uri = trace.uri
    start = max((trace.culprit or (0, 0))[0] - _LONGEST_URI // 2, 0) if len(uri) > _LONGEST_URI else 0
    end = start + _LONGEST_URI
    return [("…" * (start > 0), "dim"), *paint(uri, uri_marks(trace), (start, end)), ("…" * (end < len(uri)), "dim")]
