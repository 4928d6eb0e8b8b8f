"""What is suspicious about one URI."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from engine.model.problems import Problem
from engine.routing.trace import Trace
from engine.template.captures import QueryKey
from engine.template.encoding import decode
from engine.wording import clip, quoted

EXPRESSION = re.compile(r"\{[+#./;?&]?\w[\w.,*]*\}")
_MOST_KEYS = 16


def misspelt_keys(trace: Trace) -> Iterator[tuple[QueryKey, str]]:
    """Pair each ignored key with the missing one that it resembles."""
    if trace.resource is None or trace.values is None:
        return
    missing = {name.lower(): name for name in trace.resource.tree.query_names if name not in trace.values}
    for key in (
        [key for key in trace.query_keys if key.use == "ignored" and "}" not in key.key][:_MOST_KEYS] if missing else ()
    ):
        if close := get_close_matches(decode(clip(key.key, 100)).lower(), missing, 1, 0.7):
            yield key, missing[close[0]]


def uri_problems(trace: Trace) -> Iterator[Problem]:
    if left := EXPRESSION.search(trace.uri):
        message = f"{clip(left[0])} was never filled in; the server takes it for part of the URI."
        yield Problem("unexpanded", message, left.span(), "uri")
    for key, meant in misspelt_keys(trace):
        yield Problem("misspelt-key", f'The key {quoted(key.key)} is ignored; did you mean "{meant}"?', key.span, "uri")
    for hazard in trace.hazards:
        span = next((capture.span for capture in trace.captures if capture.name == hazard.parameter), None)
        yield Problem(hazard.kind, f"The rules let this through, but {hazard.message}.", span, "uri")
