"""Guesses at a rejected read: a safer URI or template, or the narrowest exemption."""

from collections.abc import Iterator
from urllib.parse import unquote

from engine.analysis.template_edits import expression_at, splice
from engine.model.fix import Fix
from engine.model.policy import RULES
from engine.routing.resource import Resource
from engine.routing.trace import Trace
from engine.security.hazards import leaves_its_folder
from engine.template.encoding import encode_value
from engine.wording import listed, quoted


def _items(trace: Trace) -> Iterator[tuple[str, str]]:
    for name, given in (trace.values or {}).items():
        if name not in trace.policy.exempt_params:
            yield from ((name, value) for value in ([given] if isinstance(given, str) else given))


def climbs_out(trace: Trace) -> bool:
    """Tell a real escape from a value that only looks like a path, such as "x:y"."""
    return trace.likely == "rejected" and any(leaves_its_folder(value) for _, value in _items(trace))


def _inside(value: str) -> str:
    """Keep what a path names, and drop what leads out."""
    value = value.replace("\0", "").replace("\\", "/")
    parts = [part for part in value.split("/") if part not in ("", ".", "..")]
    if parts and parts[0][1:2] == ":":
        parts[0] = parts[0][2:].replace(":", "-")
    return "/".join(filter(None, parts)) or "name"


def safer_reads(trace: Trace, position: int, resource: Resource) -> Iterator[Fix]:
    tree, uri = resource.tree, trace.routed
    slots = {slot.variable.name: slot for slot in tree.slots}
    culprit = slots[trace.parameter or ""]
    places = [(span, capture.name) for capture in trace.captures for span in capture.items or (capture.span,)]
    pieces, done = [], 0
    for (start, end), name in sorted(places):
        if trace.policy.violation({name: (value := unquote(uri[start:end]))}):
            safe = encode_value(_inside(value).encode(errors="replace").decode(), reserved=False)
            pieces += [
                uri[done:start],
                safe.replace("%2F", "/") if slots[name].keeps_slashes and not slots[name].is_list else safe,
            ]
            done = end
    message = "Leave the null byte out" if trace.rule == "null_byte" else "Ask for a path inside the directory"
    part = quoted(trace.violation.value[slice(*trace.violation.span)]) if trace.violation else ""
    # The handler may well want an absolute path, and would then open another file.
    lost = f"the leading {part}" if trace.rule == "absolute_path" else part
    yield Fix(message, position, uri="".join(pieces) + uri[done:]).losing(lost)
    if trace.rule == "absolute_path" and culprit.keeps_slashes and not culprit.lead and not culprit.is_list:
        start = expression_at(tree, culprit.span).span[0]
        slashed = resource.with_template(splice(tree.text, (start, start), "/"))
        yield Fix("Make the slash part of the template", position, slashed).losing(lost)


def exemptions(trace: Trace, position: int, resource: Resource) -> Iterator[Fix]:
    policy = trace.policy
    fired = [
        (name, rule)
        for name, value in _items(trace)
        for rule in RULES.values()
        if policy.enforces(rule) and rule.find(value)
    ]
    names, rules = list(dict.fromkeys(name for name, _ in fired)), list(dict.fromkeys(rule for _, rule in fired))
    relaxed, exempt = policy, policy
    for rule in rules:
        relaxed = relaxed.with_rule(rule, False)
    for name in names:
        exempt = exempt.with_exemption(name, True)

    checked = [name for name in resource.tree.names if name not in policy.exempt_params]
    titles = listed(rule.title for rule in rules)
    caution = "so never use it as a path without safe_join"
    rule_off = Fix(
        f"Allow {titles} on this resource; gives up that check on {listed(checked)}, {caution}",
        position,
        resource.spec._replace(security=relaxed),
    )
    name_off = Fix(
        f"Exempt {listed(names)}; gives up all three checks on it, {caution}",
        position,
        resource.spec._replace(security=exempt),
    )
    # Where only the offending parameters are checked at all, dropping a rule gives up less than exempting them.
    yield rule_off if len(checked) == len(names) else name_off
