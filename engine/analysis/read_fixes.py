"""Fixes for one read, the best first. Guesses come from the stage that failed; only those that work are kept."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches
from itertools import islice

from engine.analysis.check import resource_problems
from engine.analysis.conversion_lint import choices
from engine.analysis.fix import Fix
from engine.analysis.repairs import as_text, registrable, repairs, with_parameter
from engine.analysis.security_fixes import climbs_out, exemptions, safer_reads
from engine.analysis.shadowing import is_narrower
from engine.analysis.template_rewrites import splice, with_operator, with_query_keys
from engine.analysis.uri_lint import EXPRESSION, misspelt_keys
from engine.handlers.registration import why_impossible
from engine.routing.resource import Resource
from engine.routing.trace import NearMiss, Trace
from engine.template.encoding import encode_value
from engine.template.matcher import stops_of
from engine.wording import clip, listed, quoted

_MOST_FIXES = 4
_MOST_GUESSES = 40
_SAMPLES = ("1", "true", "2024-01-31", "10:30:00", "12345678-1234-4234-8234-123456789abc")


def fixes_for(trace: Trace) -> list[Fix]:
    guesses = islice(dict.fromkeys(_guesses(trace)), _MOST_GUESSES)
    working: dict[object, Fix] = {}
    for fix in guesses:
        if fix.effect not in working and len(working) < _MOST_FIXES and _works(trace, fix):
            working[fix.effect] = fix
    fixes = list(working.values())
    if fixes and climbs_out(trace) and "security" in fixes[0].changes(trace.router.spec):
        return []
    return fixes


def _works(trace: Trace, fix: Fix) -> bool:
    router = trace.router
    if fix.resource is not None or fix.move_to is not None:
        router = router.edited(fix.apply(router.spec))
    after = router.explain(trace.uri if fix.uri is None else fix.uri)
    if after.index != fix.destination:
        return False
    # With an unknown annotation, getting as far as the handler's door is all that can be checked.
    return after.outcome == "served" or (
        after.unknown_parameter is not None and trace.outcome in ("no_match", "rejected")
    )


def _guesses(trace: Trace) -> Iterator[Fix]:
    position, resource = trace.index, trace.resource
    if position is None or resource is None:
        for refused in trace.refused[:_MOST_FIXES]:
            yield from _repairs(trace, refused)
        for near in trace.nearest:
            yield from _tidied(trace, near.position)
            yield from _repairs(trace, near.position)
            yield from _for_miss(trace, near)
        return
    yield from _tidied(trace, position)
    yield from _reorderings(trace, resource)
    if trace.outcome == "rejected":
        stages = (safer_reads, exemptions) if climbs_out(trace) else (exemptions, safer_reads)
        for stage in stages:
            yield from stage(trace, position, resource)
    elif trace.outcome == "invalid":
        yield from _repairs(trace, position)
        yield from _for_conversion(trace, position, resource)


def _tidied(trace: Trace, position: int) -> Iterator[Fix]:
    uri = trace.uri
    if trace.outcome != "served" and uri != uri.strip():
        yield Fix("Trim the spaces around the URI", position, uri=uri.strip())
    for left in EXPRESSION.findall(uri)[:1]:
        if left[1] in "?&":
            yield Fix(f"Drop the unfilled {clip(left)}", position, uri=uri.replace(left, ""))
    for key, meant in misspelt_keys(trace):
        yield Fix(f'Spell the key "{meant}"', position, uri=splice(uri, key.span, meant))


def _repairs(trace: Trace, position: int) -> Iterator[Fix]:
    resource = trace.router.resources[position]
    for problem in resource.refusals[:1] or resource_problems(resource)[:_MOST_FIXES]:
        if problem.code not in ("path-like-name", "unannotated"):
            for message, spec in repairs(resource, problem, trace.router.spec.enums):
                yield Fix(message, position, spec)


def _reorderings(trace: Trace, winner: Resource) -> Iterator[Fix]:
    for position in trace.also[:_MOST_FIXES] if not winner.is_static else ():
        other = trace.router.resources[position]
        if not other.is_static and not is_narrower(winner.template, other.template):
            narrower = is_narrower(other.template, winner.template)
            if narrower or trace.outcome == "invalid":
                message = f"Put {'the narrower ' * narrower}{clip(other.spec.template, 60)} first"
                yield Fix(message, position, move_to=trace.index)


def _for_miss(trace: Trace, near: NearMiss) -> Iterator[Fix]:
    uri, (position, resource, miss) = trace.uri, near
    tree, at = resource.tree, miss.span[0]

    def retemplated(message: str, template: str | None) -> Iterator[Fix]:
        if template and (changed := registrable(resource.with_template(template), trace.router.spec.enums)):
            yield Fix(message, position, changed.spec)

    if uri[at:] == "/":
        yield Fix("Drop the trailing slash", position, uri=uri[:at])
    if uri[at : at + 1] == "?":
        keys = [key for key in dict.fromkeys(re.findall(r"[?&](\w+)", uri[at:])) if not why_impossible(key)]
        if keys:
            yield from retemplated(f"Accept {listed(keys)} in the query", with_query_keys(tree, keys))
        yield Fix("Drop the query", position, uri=uri[:at])
    if miss.kind == "stop" and miss.variable and miss.value:
        char, name = uri[at], miss.variable.name
        slot = next(slot for slot in tree.slots if slot.variable == miss.variable)
        kept = "slashes" if char == "/" else quoted(char)
        yield from retemplated(f"Use {{+{name}}} to keep {kept}", with_operator(tree, slot, "+"))
        stops = stops_of(miss.variable)
        escaped = uri[slice(*miss.value)].translate({ord(stop): f"%{ord(stop):02X}" for stop in stops})
        yield Fix(f"Send {quoted(char)} as %{ord(char):02X}", position, uri=splice(uri, miss.value, escaped))
    if miss.kind == "extra":
        yield Fix(f"Drop {quoted(uri[at:])}", position, uri=uri[:at])
    elif miss.kind == "end":
        path, mark, query = uri.partition("?") if tree.query_names else (uri, "", "")
        stem = path[: -len(miss.expected)] if _alike(path[-len(miss.expected) :], miss.expected) else path
        yield Fix(f"End with {quoted(miss.expected)}", position, uri=stem + miss.expected + mark + query)
    elif miss.kind == "start":
        head = miss.expected
        starts = sorted(range(max(len(head) - 2, 0), len(head) + 3), key=lambda n: -_likeness(uri[:n], head))
        if _alike(uri[: starts[0]], head):
            yield Fix("Spell it as the resource does", position, uri=head + uri[starts[0] :])
    elif miss.kind == "shape":
        for literal in tree.literals[1:2]:
            if literal and (early := uri.find(literal, len(tree.literals[0]))) >= 0:
                escaped = "".join(f"%{byte:02X}" for byte in literal[0].encode(errors="replace"))
                message = f"Escape the first {quoted(literal)}, so that the split falls on the next"
                yield Fix(message, position, uri=splice(uri, (early, early + 1), escaped))


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.lower()[-80:], other.lower()[-80:]).ratio()


def _alike(one: str, other: str) -> bool:
    return _likeness(one.replace("://", ""), other.replace("://", "")) >= 0.7


def _for_conversion(trace: Trace, position: int, resource: Resource) -> Iterator[Fix]:
    handler, uri, span = resource.handler, trace.uri, trace.culprit
    if handler is None or trace.parameter not in resource.tree.names or span is None:
        return
    parameter = handler.by_name[trace.parameter]
    name, given = parameter.name, uri[slice(*span)]
    dropped = [
        Fix(
            f"Leave {name} out, to get its default",
            position,
            uri=splice(uri, (key.span[0], span[1] + 1), "").rstrip("?&"),
        )
        for key in trace.query_keys
        if key.value == span
    ]
    allowed = [str(value) for value in choices(parameter.annotation)]
    bounds = re.findall(r"-?\d+", str(trace.failure))[:1]
    samples = get_close_matches(given[:100].lower(), allowed, 1) + allowed[:1] + bounds + list(_SAMPLES)
    examples = (
        Fix(
            f"Send a value that fits {name}, such as {clip(sample)}",
            position,
            uri=splice(uri, span, encode_value(sample, reserved=False)),
        )
        for sample in samples
    )
    fitting = list(islice((fix for fix in examples if _works(trace, fix)), 1))
    yield from fitting + dropped if given else dropped + fitting
    plain = as_text(resource, parameter)
    yield Fix(f"Take {name} as {plain.annotation_text}", position, with_parameter(resource, handler, plain))
