"""Guesses at a value that does not convert: another value, none, or another type."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from urllib.parse import unquote

from engine.analysis.guess import Guess, has_item, is_given, items_of, tried
from engine.analysis.repairs import as_text, with_parameter
from engine.analysis.template_edits import splice
from engine.handlers.parameter import Parameter
from engine.handlers.types import choices
from engine.model.fix import Fix
from engine.model.problems import Span
from engine.routing.resource import Resource
from engine.routing.trace import Trace
from engine.template.encoding import encode_value
from engine.wording import clip, quoted

_SAMPLES = ("1", "true", "2024-01-31", "10:30:00", "12345678-1234-4234-8234-123456789abc")


def for_conversion(trace: Trace, position: int, resource: Resource) -> Iterator[Guess]:
    handler, span = resource.handler, trace.culprit
    if handler is None or trace.parameter not in resource.tree.names or span is None:
        return
    parameter = handler.by_name[trace.parameter]
    name = parameter.name
    # "?draft" with no "=" means that the flag is set, where "?n=" means that there is no value.
    is_bare = resource.tree.variables[resource.tree.names.index(name)].kind.named and trace.routed[span[0] - 1] != "="
    fitting = list(_a_fitting_value(trace, position, parameter, span, is_bare=is_bare))
    left_out = list(_left_out(trace, position, name, span, is_bare=is_bare))
    yield from fitting + left_out if is_bare or span[0] < span[1] else left_out + fitting
    plain = as_text(resource, parameter)
    retyped = with_parameter(resource, handler, plain)
    yield Guess(Fix(f"Take {name} as {plain.annotation_text}", position, retyped), is_given(name))


def _a_fitting_value(
    trace: Trace, position: int, parameter: Parameter, span: Span, *, is_bare: bool
) -> Iterator[Guess]:
    name, given = parameter.name, unquote(trace.routed[slice(*span)])
    allowed = [str(value) for value in choices(parameter.annotation)]
    bounds = re.findall(r"-?\d+", str(trace.failure))[:1]
    for sample in [*get_close_matches(given[:100].lower(), allowed, 1), *allowed[:1], *bounds, *_SAMPLES]:
        sent = encode_value(sample, reserved=False)
        uri = splice(trace.routed, span, f"={sent}" if is_bare else sent)
        fix = Fix(f"Send a value that fits {name}, such as {clip(sample)}", position, uri=uri)
        if given and given.lower() != sample.lower():
            fix = fix.losing(quoted(given))
        guess = Guess(fix, has_item(name, sample))
        if tried(trace, guess):
            yield guess
            return


def _left_out(trace: Trace, position: int, name: str, span: Span, *, is_bare: bool) -> Iterator[Guess]:
    for key in trace.query_keys:
        if key.value == span:
            start, end = key.span[0], span[1]
            # The pair goes with the "&" after it or, if it is the last, with the "?" or "&" before it.
            pair = (start, end + 1) if trace.routed[end : end + 1] == "&" else (start - 1, end)
            fix = Fix(f"Leave {name} out, to get its default", position, uri=splice(trace.routed, pair, ""))
            if is_bare or span[0] < span[1]:
                fix = fix.losing(quoted(trace.routed[start:end]))
            yield Guess(fix, lambda after: not items_of(after, name))
