"""Where in a URI each value lies, from the matcher's log."""

from collections.abc import Iterator
from typing import NamedTuple

from engine.model.problems import Span
from engine.template.matcher import RIGHT, Form, Log, Matcher, Step, unpack_items, unpack_parameter
from engine.template.pattern import Capture, QueryKey


class Cut(NamedTuple):
    """What one step took. If its literal was missing, the span is all that it searched."""

    step: Step
    span: Span
    found: bool


def path_of(matcher: Matcher, uri: str) -> str:
    """Give the part of the URI that the steps see."""
    return uri.partition("#")[0].partition("?")[0] if matcher.query_names else uri


def attempts(log: Log, path: str) -> list[tuple[Form, list[Cut]]]:
    """Turn a log into the cuts of each form that was tried."""
    tried: list[tuple[Form, list[Cut]]] = []
    start = end = 0
    for entry in log:
        if isinstance(entry, Form):
            tried.append((entry, []))
            start, end = len(entry.head), len(path) - len(entry.tail)
            continue
        form, cuts = tried[-1]
        step = form.steps[len(cuts)]
        if entry is None:
            cuts.append(Cut(step, (start, end), False))
        elif step.side == RIGHT:
            cuts.append(Cut(step, (end - len(entry), end), True))
            end -= len(entry) + len(step.literal)
        else:
            cuts.append(Cut(step, (start, start + len(entry)), True))
            start += len(entry) + len(step.literal)
    return tried


def captures(matcher: Matcher, uri: str) -> list[Capture]:
    """Locate the values of a matching URI, from left to right."""
    log: Log = []
    matcher.match(uri, log=log)
    _, cuts = attempts(log, path_of(matcher, uri))[-1]
    found = [_capture(cut, uri) for cut in sorted(cuts, key=lambda cut: cut.span)]
    return found + [Capture(key.key, key.value) for key in query_keys(matcher, uri) if key.use == "used"]


def _capture(cut: Cut, uri: str) -> Capture:
    variable, (start, end) = cut.step.variable, cut.span
    raw = uri[start:end]
    if variable.explode:
        spans = []
        position = start
        for segment, item in zip(raw.split(variable.operator)[1:], unpack_items(variable, raw) or (), strict=True):
            position += 1 + len(segment)
            spans.append((position - len(item), position))
        return Capture(variable.name, cut.span, tuple(spans))
    if variable.operator == ";":
        start = end - len(unpack_parameter(raw) or "")
    return Capture(variable.name, (start, end))


def query_keys(matcher: Matcher, uri: str) -> Iterator[QueryKey]:
    """List the keys that a URI gives to a query tail, and what becomes of each."""
    if not matcher.query_names:
        return
    start = len(path_of(matcher, uri)) + 1
    known, seen = set(matcher.query_names), set[str]()
    for pair in uri.partition("#")[0][start:].split("&"):
        key, _, value = pair.partition("=")
        end = start + len(pair)
        if pair:
            span, place = (start, start + len(key)), (end - len(value), end)
            yield QueryKey(key, span, place, "ignored" if key not in known else "repeated" if key in seen else "used")
        seen.add(key)
        start = end + 1
