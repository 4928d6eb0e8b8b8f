"""A difference as JSON data."""

from collections.abc import Iterator
from typing import Any

from engine.diff.causes import Finding
from engine.diff.difference import Difference, Group
from engine.diff.rewrites import Rewrite
from engine.render.json_report import verdict_report


def _rewrite(rewrite: Rewrite, group: Group) -> dict[str, Any]:
    remaining = [{"uri": each.read.uri, "kind": each.read.kind, "cause": each.cause.text} for each in rewrite.remaining]
    added = {"adds": True} if rewrite.adds else {}
    return {**rewrite.fix.report(group.sides.after.spec), **added, "still_differs": remaining}


def _finding(finding: Finding, rewrite: dict[str, Any] | None) -> dict[str, Any]:
    read = finding.read
    facts = {
        "uri": read.uri,
        "kind": read.kind,
        "template": (read.after if read.kind == "opens" else read.before).template,
        "cause": finding.cause.text,
        "past_rule": (read.before.rule or "safe_join") if read.is_past_a_rule else None,
        "replayed": finding.times or None,
        "before": verdict_report(read.before),
        "after": verdict_report(read.after),
        "rewrite": rewrite,
    }
    return {key: value for key, value in facts.items() if value is not None}


def records(difference: Difference) -> Iterator[dict[str, Any]]:
    for each in difference.failures:
        yield {"kind": "refused", "code": each.code, "message": each.message, "file": each.file, "line": each.line}
    for resource, problem in difference.refusals:
        spec = resource.spec
        place = {"file": spec.origin.file, "line": spec.line} if spec.origin else {}
        yield {"kind": "refused", "template": spec.template, "code": problem.code, "message": problem.message, **place}
    for group in difference.groups:
        rewrites = group.rewrites()
        for pair, findings in group.findings.items():
            rewrite = _rewrite(rewrites[pair], group) if pair in rewrites else None
            yield from (_finding(finding, rewrite) for finding in findings)
    yield {
        "kind": "summary",
        "from": difference.sides.before.library.name,
        "to": difference.sides.after.library.name,
        "proven_alike": difference.is_proven_alike,
        "resources": len(difference.sides.pairs),
        "searched": len(difference.searched),
        "tried": difference.tried,
        "replayed": dict(difference.replayed),
        "unknown": difference.unknown,
        "likely": [{"uri": read.uri, "kind": read.kind} for read in difference.likely],
    }
