"""Why two libraries answer one URI differently: the first stage at which their traces part."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from engine.analysis.releases import answer_of, router_of
from engine.libraries.urls import url_changes
from engine.model.codes import CODES
from engine.model.problems import Problem
from engine.routing.trace import Trace
from engine.template.pattern import BreaksRead, CannotTell
from engine.wording import clip, listed, quoted


class Cause(NamedTuple):
    stage: int
    """How many stages the two traces agree on."""
    text: str
    """What the first library does, as a clause."""
    other: str
    """The title of the library that does not."""

    def __str__(self) -> str:
        return f"Unlike on {self.other}, {self.text}."


def cause_of(trace: Trace, others: Sequence[Trace]) -> Cause | None:
    """Set a trace against the one of the others that it stays with longest. What is unknown is no difference."""
    known = [] if trace.unknown else [other for other in others if not other.unknown]
    return max(filter(None, (_cause(trace, other) for other in known)), key=lambda cause: cause.stage, default=None)


def _cause(trace: Trace, other: Trace) -> Cause | None:
    title, opening = other.library.title, ""
    if said := _registration(trace, other) or _no_url(trace, other):
        return Cause(0, said, title)
    if trace.url != other.url:
        opening, trace, other = _url(trace, other)
    if opening and answer_of(trace) == answer_of(other):
        return Cause(1, opening, title)
    for stage, explain in enumerate((_respelling, _matching, _values, _security, _conversion), 2):
        if said := explain(trace, other):
            return Cause(1 if opening else stage, f"{opening}, and {said}" if opening else said, title)
    return Cause(1, opening, title) if opening else None


def _meant(trace: Trace) -> list[int]:
    """List the resources that a read goes to or, if it misses, was meant for."""
    return [trace.index] if trace.index is not None else [*trace.refused, *(near.position for near in trace.nearest)]


def _clause(sentence: str) -> str:
    is_a_name = sentence.split()[0] in ("SDK", "FastMCP", "TypeScript", "Python", "URIs")
    return (sentence if is_a_name else sentence[0].lower() + sentence[1:]).rstrip(".")


def _refused_part(refusal: Problem, template: str) -> str:
    if refusal.field == "handler":
        return f"the handler of {clip(template, 60)}"
    part = template[slice(*refusal.span)] if refusal.span else ""
    return clip(part if part.startswith("{") else template, 60)


def _registration(trace: Trace, other: Trace) -> str | None:
    if trace.broken and (breaker := trace.router.table.first_breaker) is not None:
        return f"resource {breaker + 1} cannot be compiled, which fails every read that gets to it"
    if other.broken:
        return "no template fails the read on its way"
    for position in (*_meant(other), *_meant(trace)):
        refusals, template = trace.router.refusals(position), trace.router.spec.resources[position].template
        if refusals and not other.router.refusals(position):
            return f"{_refused_part(refusals[0], template)} is refused: {_clause(CODES[refusals[0].code].summary)}"
        if (theirs := other.router.refusals(position)) and not refusals:
            return f"{_refused_part(theirs[0], template)} is accepted"
    return None


def _no_url(trace: Trace, other: Trace) -> str | None:
    if trace.no_url and not other.no_url:
        return "the URI must be a valid URL"
    return "the URI need not be a valid URL" if other.no_url and not trace.no_url else None


def _url(trace: Trace, other: Trace) -> tuple[str, Trace, Trace]:
    """Say what URL parsing does, if that matters, and give both traces from the same text on."""
    if trace.url != trace.uri:
        again = router_of(other).explain(trace.url)
        shows = not trace.library.decodes and trace.url.count("%") > trace.uri.count("%")
        said = f"the URI is parsed as a URL, where {listed(url_changes(trace.uri, trace.url))}"
        return said if shows or answer_of(again) != answer_of(other) else "", trace, again
    again = router_of(trace).explain(other.url)
    return "the URI is not parsed as a URL first" if answer_of(again) != answer_of(trace) else "", again, other


def _respelling(trace: Trace, other: Trace) -> str | None:
    if trace.routed == other.routed:
        return None
    if trace.routed != trace.url:
        return f"a matched URI is written anew, as {clip(trace.routed, 60)}, and routed again"
    return "a matched URI is not written anew and routed again"


def _miss(trace: Trace, position: int) -> str | None:
    try:
        miss = trace.router.resources[position].pattern.miss(trace.routed)
    except (BreaksRead, CannotTell):
        return None
    return _clause(miss.message) if miss else None


def _matching(trace: Trace, other: Trace) -> str | None:
    if trace.index == other.index:
        return None
    templates = [clip(each.template, 60) for each in trace.router.spec.resources]
    if other.index is not None and (why := _miss(trace, other.index)):
        return f"it misses {templates[other.index]}: {why}"
    if trace.index is None:
        return "the resource is not found under this spelling"
    if why := _miss(other, trace.index):
        return f"it matches {templates[trace.index]}; there, {why}"
    return f"resource {trace.index + 1} is the one that is kept, or tried first"


def _raw(trace: Trace) -> dict[str, str]:
    return {capture.name: trace.routed[slice(*capture.span)] for capture in trace.captures}


def _values(trace: Trace, other: Trace) -> str | None:
    ours, theirs = trace.values or {}, other.values or {}
    name = next((name for name in {**ours, **theirs} if ours.get(name) != theirs.get(name)), None)
    if name is None:
        return None
    if extra := [each for each in ours if each not in theirs]:
        if missing := [each for each in theirs if each not in ours]:
            return f"the variable is called {clip(extra[0])}, not {clip(missing[0])}"
        return "an empty query value is kept" if ours[extra[0]] == "" else f"{clip(extra[0])} gets a value"
    if name not in ours:
        return "an empty query value is dropped" if theirs[name] == "" else f"{clip(name)} gets no value"
    raw, other_raw = _raw(trace).get(name, ""), _raw(other).get(name, "")
    if isinstance(ours[name], list) != isinstance(theirs[name], list):
        return f"{clip(name)} is split into a list" if isinstance(ours[name], list) else f"{clip(name)} is one text"
    if raw != other_raw:
        return f"{clip(name)} takes {quoted(raw)}, not {quoted(other_raw)}"
    if trace.library.decodes != other.library.decodes and unquote(raw) != raw:
        decoding = "values are percent-decoded" if trace.library.decodes else "values are not percent-decoded"
        return f"{decoding}, and {rules}" if (rules := _security(trace, other)) else decoding
    if "+" in raw:
        return '"+" in a query stays "+"' if "+" in str(ours[name]) else '"+" in a query is a space'
    return f"{clip(name)} is split elsewhere"


def _security(trace: Trace, other: Trace) -> str | None:
    if trace.rule == other.rule:
        return None
    return "security rules check each value" if trace.library.has_rules else "no security rule checks the values"


def _conversion(trace: Trace, other: Trace) -> str | None:
    ours, theirs = trace.library.conversion, other.library.conversion
    if answer_of(trace) == answer_of(other) or trace.resource is None:
        return None
    if ours is None:
        return "nothing is converted and there are no defaults: the callback gets the matched text"
    if theirs is None:
        return "values are converted to the handler's types, and its defaults apply"
    if ours.first != theirs.first:
        return ours.summary
    return "the handler's parameters are filled in otherwise"
