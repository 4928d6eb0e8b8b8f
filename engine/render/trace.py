"""A trace stage by stage, for the app, the command line and notebooks."""

from collections.abc import Iterator, Sequence

from engine.analysis.releases import upgrade_for
from engine.analysis.uri_lint import client_rewrite, uri_problems
from engine.handlers.handler import Opaque
from engine.libraries.urls import url_changes
from engine.model.fix import Fix, default_fix
from engine.model.policy import RULES, STRICT, Violation
from engine.model.spec import ServerSpec
from engine.render.template import template_line
from engine.render.text import Line, Row, paint, variable_roles
from engine.render.verdict import LOOKS, resembles, routed_line, shown, verdict_line
from engine.routing.resource import Resource
from engine.routing.trace import Trace
from engine.wording import clip, listed, quoted

_MOST_VALUES = 24


def labelled(glyph: str, role: str, label: str, lines: Sequence[Line]) -> Iterator[Row]:
    for index, line in enumerate(lines):
        yield Row([(" " * 11, "")] if index else [(f"{glyph} ", role), (f"{label:<9}", "bold")], line)


def trace_rows(trace: Trace) -> list[Row]:
    return stage_rows(trace) + client_rows(trace)


def stage_rows(trace: Trace) -> list[Row]:
    rows = [*_rewritten(trace), *(_stages(trace, trace.resource) if trace.resource else _miss(trace))]
    if trace.shows_likely_way:
        rows += labelled("?", "warn", "unknown", [[(f"{trace.unknown}, so the above is only likely", "warn")]])
    for problem in uri_problems(trace):
        label = "hazard" if any(hazard.kind == problem.code for hazard in trace.hazards) else "warning"
        rows += labelled("!", "warn", label, [[(problem.message, "warn")]])
    return [*rows, *_other_senders(trace), *_later_release(trace)]


def _rewritten(trace: Trace) -> Iterator[Row]:
    """Show what becomes of the URI before it is matched."""
    if trace.no_url:
        line = [(f"{trace.library.says} parses each URI as a URL, and refuses this: {trace.no_url}", "warn")]
        yield from labelled(LOOKS["no_match"].glyph, "warn", "url", [line])
    elif trace.url != trace.uri:
        changes = listed(url_changes(trace.uri, trace.url))
        yield from labelled("✓", "good", "url", [[(clip(trace.url, 160), ""), (f"  {changes}", "dim")]])
    elif trace.library.parses_reads and (trace.resource or not trace.unknown):
        yield from labelled("✓", "good", "url", [[("parsed as a URL, and left as it is", "dim")]])
    if trace.routed != trace.url:
        why = f"  {trace.library.subject} writes a matched URI anew, and routes that"
        yield from labelled("↻", "warn", "again", [[(clip(trace.routed, 160), ""), (why, "dim")]])


def _outcome_line(trace: Trace) -> Line:
    look = LOOKS[trace.outcome]
    return [(f"{look.glyph} ", look.role), *verdict_line(trace)]


def _other_senders(trace: Trace) -> Iterator[Row]:
    match client_rewrite(trace):
        case str(reason):
            line = [(f"a client that parses URLs would not send it: {reason}", "warn")]
            yield from labelled("!", "warn", "sender", [line])
        case Trace() as other:
            sends = [("a client that parses URLs would send ", "warn"), (clip(other.uri, 160), "")]
            yield from labelled("!", "warn", "sender", [sends, _outcome_line(other)])


def _later_release(trace: Trace) -> Iterator[Row]:
    if upgrade := upgrade_for(trace):
        what = "; ".join(change.what for change in upgrade.changes)
        changed = [(f"from {upgrade.trace.library.title} on, ", "bold"), (what, "")]
        yield from labelled("·", "dim", "release", [changed, _outcome_line(upgrade.trace)])


def client_rows(trace: Trace) -> list[Row]:
    lines = (
        [[(f"{error.code} ", "bold"), (clip(" ".join(error.message.split("\n")), 160), "")]]
        if (error := trace.error) and not trace.refused
        else []
    )
    return list(labelled("→", "dim", "client", lines))


def fix_line(fix: Fix, server: ServerSpec) -> Line:
    changes = fix.changes(server)
    shows = [clip(str(changes[key]), 160) for key in ("template", "handler", "root", "uri") if key in changes]
    if "security" in changes and fix.resource:
        shows.append(f"security={fix.resource.security!r}")
    return [(f"{fix.message}: " if shows else fix.message, ""), ("  ".join(shows), "good")]


def fix_rows(fixes: Sequence[Fix], server: ServerSpec) -> list[Row]:
    """Number the fixes, unless none of them may rank first."""
    labels = [f"fix {number}" if default_fix(fixes) else "choice" for number in range(1, len(fixes) + 1)]
    lines = (labelled("+", "good", label, [fix_line(fix, server)]) for label, fix in zip(labels, fixes, strict=True))
    return [row for rows in lines for row in rows]


def _resource_line(trace: Trace, position: int) -> Line:
    resource = trace.router.resources[position]
    where = resource.spec.where or f"#{position + 1}"
    return [*template_line(resource.tree, 80), (f"  {where}", "dim")]


def _miss(trace: Trace) -> Iterator[Row]:
    glyph, _, role, _ = LOOKS[trace.likely if trace.shows_likely_way else trace.outcome]
    if trace.no_url:
        return
    if trace.broken and (breaker := trace.router.table.first_breaker) is not None:
        fault = trace.router.resources[breaker].faults[0].problem.message
        lines = [[*_resource_line(trace, breaker), ("  fails every read that gets to it", "bad")], [(fault, "bad")]]
        yield from labelled(glyph, "bad", "route", lines)
        return
    if trace.unknown and not trace.shows_likely_way:
        yield from labelled(glyph, role, "route", [[(f"{trace.unknown}, so the outcome is not guessed", "")]])
        return
    nothing = "nothing known matches " if trace.unknown else "nothing matches "
    yield from labelled(glyph, role, "route", [[(nothing, role), *routed_line(trace)]])
    stops = ("; a real server would not start", "dim")
    for position in trace.refused[:3]:
        refusal = trace.router.refusals(position)[0].message
        yield from labelled("✗", "bad", "refused", [[*_resource_line(trace, position), stops], [(refusal, "bad")]])
    for rank, near in enumerate(trace.nearest if resembles(trace) else ()):
        at = near.miss.span[0]
        place = f"at character {at + 1}" if at < len(trace.routed) else "at the end"
        reason = [(near.miss.message, "" if rank else role), ("" if near.miss.kind == "fault" else f", {place}", "dim")]
        yield from labelled("·", "dim", "next" if rank else "nearest", [_resource_line(trace, near.position), reason])


def _stages(trace: Trace, resource: Resource) -> Iterator[Row]:
    others = [[("never tried: ", "dim"), *_resource_line(trace, position)] for position in trace.also[:3]]
    yield from labelled("✓", "good", "route", [_resource_line(trace, trace.index or 0), *others])
    if resource.unmodelled and not trace.violation:
        yield from labelled("?", "dim", "handler", [[(resource.unmodelled, "")]])
        return
    if resource.is_static:
        yield from labelled(
            "✓", "good", "handler", [[(f"{resource.name}()", ""), ("  static: no values to check", "dim")]]
        )
        return
    roles = variable_roles(resource.tree.names)
    yield from labelled("✓", "good", "match", [routed_line(trace), *_query(trace, resource)])
    yield from labelled("✓", "good", "decode", _decoded(trace, roles) or [[("no values", "dim")]])
    if trace.unknown and not (trace.unknown_parameter or trace.shows_likely_way):
        return
    if trace.violation:
        yield from labelled(LOOKS["rejected"].glyph, "bad", "security", [_violation(trace, trace.violation)])
        return
    if trace.library.has_rules:
        yield from labelled("✓", "good", "security", [_passed(trace)])
    else:
        yield from labelled("·", "dim", "security", [[(f"{trace.library.subject} has no rules", "dim")]])
    if trace.arguments is None:
        glyph, _, role, _ = LOOKS["invalid" if trace.failure else "unknown"]
        yield from labelled(glyph, role, "convert", [_unconverted(trace, resource, role)])
        return
    yield from labelled("✓", "good", "convert", _converted(trace, resource, roles))
    if trace.escape:
        yield from labelled(LOOKS["escaped"].glyph, "bad", "sandbox", [[(f"safe_join refuses: {trace.escape}", "bad")]])
    elif trace.path:
        yield from labelled("✓", "good", "sandbox", [[("safe_join gives ", "dim"), (clip(str(trace.path), 200), "")]])


def _query(trace: Trace, resource: Resource) -> list[Line]:
    keys = {
        "used": [key.key for key in trace.query_keys if key.use == "used"],
        "left out" if trace.failure else "defaulted": [
            name for name in resource.tree.query_names if name not in (trace.values or ())
        ],
        "ignored": [clip(key.key) or '""' for key in trace.query_keys if key.use == "ignored"],
        "dropped for having no value": [key.key for key in trace.query_keys if key.use == "blank"],
        "repeated, so only the first counts": [key.key for key in trace.query_keys if key.use == "repeated"],
    }
    said = "; ".join(f"{listed(dict.fromkeys(names))} {use}" for use, names in keys.items() if names)
    return [[("query: ", "dim"), (said, "")]] if said else []


def _decoded(trace: Trace, roles: dict[str, str]) -> list[Line]:
    lines = []
    for name, span, _ in trace.captures[:_MOST_VALUES]:
        raw, value = trace.routed[slice(*span)], (trace.values or {})[name]
        line = [(clip(name), f"{roles[name]} bold"), ("  ", "")]
        if raw != value:
            line += [(clip(raw, 80), roles[name]), (" → ", "dim")]
        line.append((shown(value), ""))
        if "%" in raw and not trace.library.decodes:
            line.append((f"  {trace.library.subject} does not decode", "dim"))
        elif "+" in raw:
            line.append(('  "+" is not a space here' if "+" in str(value) else '  "+" is a space here', "dim"))
        lines.append(line)
    return lines


def _violation(trace: Trace, violation: Violation) -> Line:
    rule, name, item, value, (start, end) = violation
    where = name if item is None else f"{name}[{item}]"
    raw = trace.routed[slice(*trace.culprit)] if trace.culprit else ""
    sent = "" if raw == value[start:end] else f", sent as {raw},"
    return [
        (f"{rule.title} ", "bad bold"),
        (f"in {where} = ", ""),
        *paint(value, [((start, end), "mark bad")], (max(start - 40, 0), end + 40)),
        (f": {quoted(value[start:end])}{sent} {rule.reason}", ""),
    ]


def _passed(trace: Trace) -> Line:
    if waived := STRICT.violation(trace.values or {}):
        why = f"{waived.parameter} is exempt" if waived.parameter in trace.policy.exempt_params else "that rule is off"
        return [(f"{waived.rule.title} would fire on {waived.parameter}, but {why}", "warn")]
    off = [rule.title for rule in RULES.values() if not trace.policy.enforces(rule)]
    return [("no rule fires", ""), (f"  off: {listed(off)}" if off else "", "dim")]


def _unconverted(trace: Trace, resource: Resource, role: str) -> Line:
    if trace.failure is None:
        return [(f"{trace.unknown}, so the outcome is not guessed", "")]
    parameter = resource.handler.by_name.get(trace.parameter or "") if resource.handler else None
    line = [(clip(str(parameter), 80), "bold"), ("  ", "")] if parameter else []
    given = trace.routed[slice(*trace.culprit)] if trace.culprit else None
    return [*line, (f"{quoted(given)}: " if given is not None else "", ""), (str(trace.failure), role)]


def _converted(trace: Trace, resource: Resource, roles: dict[str, str]) -> list[Line]:
    if resource.library.conversion is None:
        return [[(f"{resource.library.subject} converts nothing; the values stay text", "dim")]]
    if resource.handler is None:
        return [[("no types are known here; the values stay text", "dim")]]
    lines = []
    for name, value in list((trace.arguments or {}).items())[:_MOST_VALUES]:
        kind = "not a known value" if isinstance(value, Opaque) else type(value).__name__
        note = kind if name in (trace.values or ()) else "the default" if value is None else f"{kind}, the default"
        lines.append([(clip(name), f"{roles.get(name, '')} bold"), (f" = {shown(value)}", ""), (f"  {note}", "dim")])
    return lines or [[("no arguments", "dim")]]
