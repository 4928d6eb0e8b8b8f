"""What is suspicious about one URI."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from urllib.parse import unquote

from engine.analysis.releases import answer_of, router_of
from engine.libraries.urls import NoUrl, pydantic_url
from engine.model.problems import Problem
from engine.routing.trace import Trace
from engine.template.pattern import QueryKey
from engine.wording import clip, quoted

EXPRESSION = re.compile(r"\{[+#./;?&]?\w[\w.,*]*\}")
_MOST_KEYS = 16


def misspelt_keys(trace: Trace) -> Iterator[tuple[QueryKey, str]]:
    """Pair each ignored key with the missing one that it resembles."""
    if trace.resource is None or trace.values is None:
        return
    left_out = (slot.key for slot in trace.resource.tree.query_slots if slot.variable.name not in trace.values)
    missing = {name.lower(): name for name in left_out if name}
    ignored = [key for key in trace.query_keys if key.use == "ignored" and "}" not in key.key] if missing else []
    for key in ignored[:_MOST_KEYS]:
        if close := get_close_matches(unquote(clip(key.key, 100)).lower(), missing, 1, 0.7):
            yield key, missing[close[0]]


def uri_problems(trace: Trace) -> Iterator[Problem]:
    if left := EXPRESSION.search(trace.uri):
        message = f"{clip(left[0])} was never filled in; the server takes it for part of the URI."
        yield Problem("unexpanded", message, left.span(), "uri")
    for key, meant in misspelt_keys(trace):
        yield Problem(
            "misspelt-key",
            f'The key {quoted(key.key)} is ignored; did you mean "{meant}"?',
            trace.in_uri(key.span),
            "uri",
        )
    library = trace.library
    opening = "The rules let this through, but" if library.has_rules else f"{library.says} checks no value, and"
    for hazard in trace.hazards:
        span = next(
            (trace.in_uri(capture.span) for capture in trace.captures if capture.name == hazard.parameter), None
        )
        yield Problem(hazard.kind, f"{opening} {hazard.message}.", span, "uri")


def client_rewrite(trace: Trace) -> Trace | str | None:
    """Follow the URI as a client that parses URLs would send it, if the outcome is then another.

    Text is that client's reason for refusing it. Where the server parses each URI itself, nothing is said.
    """
    if trace.library.parses_reads or trace.unknown or not trace.uri:
        return None
    try:
        sent = pydantic_url(trace.uri)
    except NoUrl as error:
        return str(error) if trace.outcome == "served" else None
    if sent == trace.uri:
        return None
    other = router_of(trace).explain(sent)
    return None if answer_of(other) == answer_of(trace) else other
