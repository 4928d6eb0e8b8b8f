"""All the diagnostics of a resource, a server or a URI."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain

from engine import limits
from engine.analysis.conversion_lint import conversion_problems
from engine.analysis.pins import broken_pin
from engine.analysis.server_lint import unguarded_paths, unused_exemptions
from engine.analysis.shadowing import shadowing
from engine.analysis.template_lint import template_problems
from engine.analysis.uri_lint import uri_problems
from engine.model.diagnostic import Diagnostic, by_severity
from engine.model.pin import Details
from engine.model.problems import Problem
from engine.routing.resource import Resource
from engine.routing.router import Router
from engine.routing.trace import Trace


def resource_problems(resource: Resource) -> list[Problem]:
    if resource.tree.problems or (resource.refusals and resource.tree.faults):
        return list(resource.refusals)
    by_code: dict[str, list[Problem]] = {}
    for problem in (*resource.refusals, *conversion_problems(resource), *template_problems(resource)):
        by_code.setdefault(problem.code, []).append(problem)
    return [problem for problems in by_code.values() for problem in problems[: limits.PROBLEMS]]


def check_resource(router: Router, position: int) -> list[Diagnostic]:
    """Check one resource by itself, the worst first. Nothing is claimed of a library that is not modelled."""
    if router.library.doubt:
        return []
    resource = router.resources[position]
    problems = resource_problems(resource)
    if not resource.refusals:
        problems += router.refusals(position)
    return sorted(
        (Diagnostic.of(each, position=position, line=resource.spec.line) for each in problems), key=by_severity
    )


def _duplicates(router: Router) -> Iterator[Diagnostic]:
    if router.has_groups:
        return
    table, library = router.table, router.library
    listed = {*table.static_positions, *table.templates, *table.refused}
    for position, resource in enumerate(router.resources):
        if position not in listed and resource.spec.template not in router.assumptions:
            keeps = library.duplicate_static if resource.is_static else library.duplicate_template
            kept = "a later" if keeps == "last" else "an earlier"
            message = f"This handler is never called: {kept} resource has the very same URI, and that one gets it."
            span = (0, len(resource.spec.template))
            yield Diagnostic("duplicate", message, span, position=position, line=resource.spec.line)


def check_order(router: Router, keep_going: Callable[[], bool] = lambda: True) -> Iterator[Diagnostic]:
    """Check the resources against each other."""
    table = router.table
    if doubt := router.library.doubt:
        yield Diagnostic("library", f"Nothing is checked: {doubt}.", position=0 if router.resources else None)
        return
    # Where something else may decide every read, the order may well not matter.
    is_open = any(doubt.all_reads for doubt in router.spec.doubts)
    for each in chain(_duplicates(router), shadowing(router, keep_going)):
        yield each._replace(harmless=each.harmless or is_open)
    yield from unguarded_paths(router)
    yield from unused_exemptions(router)
    if table.templates:
        position, others = table.templates[0], len(table.templates) - 1
        subject = f"This template and {others:,} more appear" if others else "A template appears"
        message = (
            f"{subject} only in resources/templates/list, which many clients never show, and not in resources/list."
        )
        yield Diagnostic("unlisted", message, position=position, line=router.resources[position].spec.line)


def check_server(router: Router) -> list[Diagnostic]:
    """Check everything but URIs, in the order of the resources."""
    found = [diagnostic for position in range(len(router.resources)) for diagnostic in check_resource(router, position)]
    return sorted([*found, *check_order(router)], key=lambda diagnostic: (diagnostic.position, by_severity(diagnostic)))


def check_uri(trace: Trace, expected: str | None = None, details: Details | None = None) -> list[Diagnostic]:
    found = [Diagnostic.of(problem, position=trace.index, uri=trace.uri) for problem in uri_problems(trace)]
    pin = Diagnostic("expectation", "", field="uri", position=trace.index, uri=trace.uri)
    if expected and (message := broken_pin(trace, expected, details)):
        found.insert(0, pin._replace(message=message, harmless=bool(trace.unknown) and not trace.shows_likely_way))
    elif expected and expected != trace.outcome:
        found.insert(0, pin._replace(message=f"The pin is only likely to hold: {trace.unknown}.", harmless=True))
    return found


def check_workspace(
    router: Router, uris: Iterable[str], expected: Mapping[str, str], details: Mapping[str, Details]
) -> list[Diagnostic]:
    """Check a server, and each of its URIs with what is pinned to it."""
    found = check_server(router)
    for uri in filter(None, dict.fromkeys(uris)):
        found += check_uri(router.explain(uri), expected.get(uri), details.get(uri))
    return found
