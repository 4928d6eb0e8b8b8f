"""A trace as JSON data."""

from typing import Any

from engine.analysis.read_fixes import fixes_for
from engine.analysis.releases import upgrade_for
from engine.analysis.uri_lint import client_rewrite
from engine.handlers.values import jsonable
from engine.routing.trace import Trace


def report(trace: Trace) -> dict[str, Any]:
    return verdict_report(trace) | {"fixes": [fix.report(trace.router.spec) for fix in fixes_for(trace)]}


def verdict_report(trace: Trace) -> dict[str, Any]:
    """Give the verdict's facts; a key that does not apply is left out."""
    certain = not trace.shows_likely_way
    arguments = trace.arguments if certain else None
    rewrite, upgrade = client_rewrite(trace), upgrade_for(trace)
    facts = {
        "uri": trace.uri,
        "library": trace.library.name,
        "outcome": trace.outcome,
        "likely": None if certain else trace.likely,
        "url": None if trace.url == trace.uri else trace.url,
        "template": trace.template,
        "file": origin.file if trace.resource and (origin := trace.resource.spec.origin) and origin.file else None,
        "line": trace.resource.spec.line if trace.resource else None,
        "arguments": arguments and {name: jsonable(value) for name, value in arguments.items()},
        "rule": trace.rule if certain else None,
        "parameter": trace.parameter if certain else None,
        "path": str(trace.path) if trace.path and certain else None,
        "error": trace.error and trace.error._asdict(),
        "reason": trace.unknown,
        "client_sends": rewrite.uri if isinstance(rewrite, Trace) else None,
        "changed_in": upgrade and upgrade.library,
        "hazards": [hazard._asdict() for hazard in trace.hazards],
    }
    return {key: value for key, value in facts.items() if value is not None}
