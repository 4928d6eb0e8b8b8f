"""Holding a read to its pin."""

import math

from engine.handlers.values import jsonable
from engine.model.pin import Details
from engine.routing.trace import Trace
from engine.wording import clip


def _is_simple(value: object) -> bool:
    if isinstance(value, list):
        return all(map(_is_simple, value))
    return math.isfinite(value) if isinstance(value, float) else isinstance(value, str | int)


def details_of(trace: Trace) -> Details | None:
    """Describe a served read, with the arguments that a workspace can hold."""
    if trace.outcome != "served" or trace.resource is None:
        return None
    values = {name: jsonable(value) for name, value in (trace.arguments or {}).items() if not isinstance(value, set)}
    handler = trace.resource.name if trace.resource.spec.handler else None
    return Details(handler, {name: value for name, value in values.items() if _is_simple(value)} or None)


def broken_pin(trace: Trace, expected: str, details: Details | None) -> str | None:
    """Say how a read differs from its pin. One that cannot be known is held to it by its likely way."""
    outcome = trace.likely if trace.shows_likely_way and expected != "unknown" else trace.outcome
    if outcome != expected:
        got = outcome if outcome == trace.outcome else f"likely {outcome}"
        return f"Expected {expected} for {clip(trace.uri, 80)}, but it is {got}."
    handler, arguments = details or Details()
    if handler is not None and handler != (name := trace.resource.name if trace.resource else "nothing"):
        return f"Expected {clip(trace.uri, 80)} to go to {clip(handler)}, but it goes to {name}."
    for key, wanted in (arguments or {}).items():
        given = jsonable((trace.arguments or {}).get(key))
        if given != jsonable(wanted) or isinstance(given, bool) != isinstance(wanted, bool):
            return (
                f"Expected {clip(key)} = {clip(repr(wanted))} for {clip(trace.uri, 80)}, but it is {clip(repr(given))}."
            )
    return None
