"""Fixes for one read, the best first. Guesses come from the stage that failed; only those that work are kept."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import quote

from engine.analysis.check import resource_problems
from engine.analysis.conversion_fixes import for_conversion
from engine.analysis.guess import Guess, is_given, tried
from engine.analysis.miss_fixes import for_miss
from engine.analysis.releases import router_of, upgrade_for
from engine.analysis.repairs import repairs
from engine.analysis.security_fixes import climbs_out, exemptions, safer_reads
from engine.analysis.shadowing import is_narrower
from engine.analysis.template_edits import splice
from engine.analysis.uri_lint import EXPRESSION, misspelt_keys
from engine.model.fix import Fix
from engine.routing.resource import Resource
from engine.routing.trace import Trace
from engine.template.encoding import encode_literal
from engine.wording import clip

_MOST_FIXES = 4
_MOST_GUESSES = 40


def fixes_for(trace: Trace) -> list[Fix]:
    working: dict[object, Fix] = {}
    for guess in islice(_guesses(trace), _MOST_GUESSES):
        if len(working) < _MOST_FIXES and guess.fix.effect not in working:
            for fix in _outcomes(trace, guess):
                working.setdefault(fix.effect, fix)

    def opens_a_way_out(fix: Fix) -> bool:
        return "security" in fix.changes(trace.router.spec) and climbs_out(trace)

    fixes = sorted(working.values(), key=lambda fix: (opens_a_way_out(fix), bool(fix.loses)))
    return [] if fixes and opens_a_way_out(fixes[0]) else fixes[:_MOST_FIXES]


def _outcomes(trace: Trace, guess: Guess) -> Iterator[Fix]:
    """Try a guess. If it leaves a "#" and all after it unused, try it with that "#" escaped too."""
    if (fix := tried(trace, guess)) is None:
        return
    yield fix
    uri = trace.uri if fix.uri is None else fix.uri
    if fix.loses and not guess.fix.loses and "#" in uri:
        escaped = guess.fix._replace(message=f'{guess.fix.message}, and send "#" as %23', uri=uri.replace("#", "%23"))
        if (whole := tried(trace, Guess(escaped, guess.promise))) and not whole.loses:
            yield whole


def _guesses(trace: Trace) -> Iterator[Guess]:
    position, resource = trace.index, trace.resource
    if trace.library.doubt or any(doubt.all_reads for doubt in trace.router.spec.doubts):
        return
    if trace.outcome != "served" and (upgrade := upgrade_for(trace)) and upgrade.trace.index is not None:
        yield Guess(
            Fix(f"Upgrade to {upgrade.trace.library.title} or later", upgrade.trace.index, library=upgrade.library)
        )
    if trace.no_url:
        yield from _as_a_url(trace)
    if trace.broken and (breaker := trace.router.table.first_breaker) is not None:
        yield from map(Guess, _repairs(trace, breaker))
    if position is None or resource is None:
        for refused in trace.refused[:_MOST_FIXES]:
            yield from map(Guess, _repairs(trace, refused))
        for near in trace.nearest:
            yield from _tidied(trace, near.position)
            yield from map(Guess, _repairs(trace, near.position))
            yield from for_miss(trace, near)
        return
    yield from _tidied(trace, position)
    yield from map(Guess, _reorderings(trace, resource))
    if trace.likely == "rejected":
        stages = (safer_reads, exemptions) if climbs_out(trace) else (exemptions, safer_reads)
        for stage in stages:
            yield from map(Guess, stage(trace, position, resource))
    elif trace.likely == "invalid":
        yield from map(Guess, _repairs(trace, position))
        yield from for_conversion(trace, position, resource)


def _as_a_url(trace: Trace) -> Iterator[Guess]:
    scheme, slashes, rest = trace.uri.strip().partition("://")
    host, path = re.split(r"(?=[/?#])|$", rest, maxsplit=1)
    for uri in (scheme + slashes + encode_literal(rest), scheme + slashes + quote(host, safe="%") + path):
        if (position := router_of(trace).route(uri).index) is not None:
            yield Guess(Fix("Percent-encode what a URL cannot hold", position, uri=uri))


def _tidied(trace: Trace, position: int) -> Iterator[Guess]:
    uri = trace.uri
    if trace.likely != "served" and uri != uri.strip():
        yield Guess(Fix("Trim the spaces around the URI", position, uri=uri.strip()))
    for left in EXPRESSION.findall(uri)[:1]:
        if left[1] in "?&":
            yield Guess(Fix(f"Drop the unfilled {clip(left)}", position, uri=uri.replace(left, "")))
    for key, meant in misspelt_keys(trace):
        yield Guess(
            Fix(f'Spell the key "{meant}"', position, uri=splice(trace.routed, key.span, meant)),
            is_given(meant.replace("-", "_")),
        )


def _repairs(trace: Trace, position: int) -> Iterator[Fix]:
    resource = trace.router.resources[position]
    for problem in resource.refusals[:1] or resource_problems(resource)[:_MOST_FIXES]:
        if problem.code not in ("path-like-name", "unannotated"):
            for message, spec in repairs(resource, problem, trace.router.spec.enums):
                yield Fix(message, position, spec)


def _reorderings(trace: Trace, winner: Resource) -> Iterator[Fix]:
    for position in trace.also[:_MOST_FIXES] if not winner.is_static else ():
        other = trace.router.resources[position]
        if not other.is_static and not is_narrower(winner.pattern, other.pattern):
            narrower = is_narrower(other.pattern, winner.pattern)
            if narrower or trace.likely == "invalid":
                name = clip(other.spec.template, 60)
                message = f"Put the narrower {name} first" if narrower else f"Put {name} first"
                yield Fix(message, position, move_to=trace.index)
