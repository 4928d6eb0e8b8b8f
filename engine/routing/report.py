"""A trace as JSON data."""

from typing import Any

from engine.handlers.handler import Opaque
from engine.routing.trace import Trace


def jsonable(value: object) -> Any:
    """Write a converted value as pydantic does, in strict JSON."""
    if isinstance(value, str | int | None):
        return getattr(value, "value", value)
    if isinstance(value, Opaque):
        return {"unknown": value.source}
    from pydantic_core import from_json, to_json  # Already loaded wherever a value was converted.

    try:
        return from_json(to_json(value, inf_nan_mode="strings", fallback=str))
    except ValueError:
        return str(value)


def report(trace: Trace) -> dict[str, Any]:
    """Give the verdict's facts; a key that does not apply is left out."""
    facts = {
        "uri": trace.uri,
        "outcome": trace.outcome,
        "template": trace.template,
        "arguments": trace.arguments and {name: jsonable(value) for name, value in trace.arguments.items()},
        "rule": trace.rule,
        "parameter": trace.parameter,
        "path": trace.path and str(trace.path),
        "error": trace.error and trace.error._asdict(),
        "reason": trace.unknown,
        "caveats": [doubt.message for doubt in trace.doubts] or None,
        "hazards": [hazard._asdict() for hazard in trace.hazards],
        "fixes": [fix.report(trace.router.spec) for fix in trace.fixes],
    }
    return {key: value for key, value in facts.items() if value is not None}
