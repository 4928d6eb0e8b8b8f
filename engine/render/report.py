"""A trace as JSON data."""

from typing import Any

from engine.analysis.read_fixes import fixes_for
from engine.handlers.values import jsonable
from engine.routing.trace import Trace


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
        "fixes": [fix.report(trace.router.spec) for fix in fixes_for(trace)],
    }
    return {key: value for key, value in facts.items() if value is not None}
