"""A difference as paragraphs, one for each cause."""

from collections.abc import Iterator

from engine.diff.causes import Finding
from engine.diff.difference import Difference, Group
from engine.diff.rewrites import Rewrite
from engine.render.text import Line
from engine.render.trace import fix_line
from engine.render.verdict import LOOKS, uri_line, verdict_text
from engine.routing.trace import Trace
from engine.wording import clip, counted, listed

_LOOKS = {"breaks": ("✗", "bad"), "changes": ("≠", "warn"), "opens": ("+", "good")}
_EXAMPLES, _NAMED, _STILL, _REWRITTEN = 3, 4, 4, 5


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def _answer(label: str, trace: Trace) -> Line:
    look = LOOKS[trace.outcome]
    return [(f"      {label:<7}", "dim"), (f"{look.glyph} ", look.role), (clip(verdict_text(trace), 200), "")]


def _example(finding: Finding) -> Iterator[Line]:
    read = finding.read
    times = f"  {counted(finding.times, 'time')} in your URIs" if finding.times else ""
    yield [("    ", ""), *uri_line(read.after if read.kind == "opens" else read.before), (times, "dim")]
    yield from (_answer("before", read.before), _answer("after", read.after))


def _still(rewrite: Rewrite, group: Group) -> str:
    """What is left of the cause comes first, then what breaks, and then what the rewrite itself brings."""

    def rank(finding: Finding) -> tuple[bool, bool, bool]:
        read = finding.read
        return finding.cause.text != group.cause, read.kind != "breaks", group.sides.read(read.uri).kind == read.kind

    ranked = sorted(rewrite.remaining, key=rank)
    if not ranked:
        return "Afterwards nothing was found to differ on it."
    differences = (f"{clip(each.read.uri, 60)} {each.read.kind}" for each in ranked)
    return f"Still differs afterwards: {listed(differences, limit=_STILL)}."


def _rewrites(group: Group) -> Iterator[Line]:
    sides, rewrites = group.sides, group.rewrites(_REWRITTEN)
    for number, rewrite in enumerate(rewrites.values()):
        template = clip(sides.after.spec.resources[rewrite.fix.position].template, 60)
        fix = rewrite.fix._replace(message=rewrite.fix.message.partition(";")[0]) if number else rewrite.fix
        yield [("    rewrite ", "good"), (template, "")]
        yield [("      ", ""), *fix_line(fix, sides.after.spec)]
        if not number:
            yield [(f"      {_still(rewrite, group)}", "dim")]
    if lacking := [pair for pair in list(group.findings)[:_REWRITTEN] if pair not in rewrites]:
        names = listed((clip(sides.resources_of(pair)[0].spec.template, 60) for pair in lacking), limit=_NAMED)
        where = "" if len(lacking) == len(group.findings) else f" on {names}"
        yield [(f"    No rewrite was found that keeps these working{where}.", "dim")]
    if (others := len(group.findings) - _REWRITTEN) > 0:
        yield [(f"    --json also looks for rewrites of the other {counted(others, 'resource')}.", "dim")]


def _paragraph(group: Group) -> Iterator[Line]:
    glyph, role = ("!", "bad") if group.is_past_a_rule else _LOOKS[group.kind]
    kind = "opens past a security rule" if group.is_past_a_rule else group.kind
    yield [(f"{glyph} {kind}: ", f"{role} bold"), (_sentence(group.cause), "bold")]
    findings = [finding for each in group.findings.values() for finding in each]
    examples: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda finding: -finding.times):
        examples.setdefault(finding.cause.detail, finding)
    for finding in list(examples.values())[:_EXAMPLES]:
        yield from _example(finding)
    side = 0 if group.kind != "opens" else -1
    templates = (clip(group.sides.resources_of(pair)[side].spec.template, 60) for pair in group.findings)
    times = sum(finding.times for finding in findings)
    own = f"; {times:,} of your URIs" if times else ""
    yield [(f"    {counted(len(group.findings), 'resource')}{own}: {listed(templates, limit=_NAMED)}", "dim")]
    if group.kind != "opens":
        yield from _rewrites(group)


def _refusals(difference: Difference) -> Iterator[Line]:
    library = difference.sides.after.library
    count = counted(len(difference.refusals), "resource")
    yield [("✗ refused: ", "bad bold"), (f"{library.says} refuses {count}, so the server does not start.", "bold")]
    for resource, problem in difference.refusals[:_NAMED]:
        where = f"  {resource.spec.where}" if resource.spec.where else ""
        yield [(f"    {clip(resource.spec.template, 80)}", ""), (where, "dim")]
        yield [(f"      {problem.message}", "dim")]
    if len(difference.refusals) > _NAMED:
        yield [(f"    {len(difference.refusals) - _NAMED:,} more are in --json.", "dim")]


def _totals(difference: Difference) -> str:
    resources: dict[str, set[object]] = {kind: set() for kind in _LOOKS}
    for group in difference.groups:
        resources[group.kind].update(group.findings)
    totals = [f"{kind} on {counted(len(each), 'resource')}" for kind, each in resources.items() if each]
    if refused := len(difference.refusals) + len(difference.failures):
        totals.insert(0, counted(refused, "refusal"))
    if totals:
        return f"Found {listed(totals)}."
    return (
        "Whether anything differs is unknown."
        if difference.unknown
        else "Nothing was found to differ, which is no proof."
    )


def _searched(difference: Difference) -> str:
    count, rest = len(difference.searched), len(difference.sides.pairs) - len(difference.searched)
    unchanged = f"{counted(rest, 'resource')} of the source {'is' if rest == 1 else 'are'} as before." if rest else ""
    kinds = "awkward values, queries, other spellings, the bounds of types, and URIs that templates share"
    tried = f"Tried {counted(difference.tried, 'URI')} on {counted(count, 'resource')}: {kinds}." if count else ""
    return f"{tried} {unchanged}".strip()


def _summary(difference: Difference) -> Iterator[Line]:
    if difference.is_proven_alike:
        yield [("No difference: ", "good bold"), ("every URI gets the same answer, from the same resource.", "")]
    else:
        yield from ([(_totals(difference), "bold")], [(_searched(difference), "dim")])
    if replayed := difference.replayed:
        counts = ", ".join(
            f"{kind} {replayed[kind]:,}" for kind in (*_LOOKS, "unknown", "alike", "unserved") if replayed[kind]
        )
        yield [(f"Replayed {replayed.total():,} of your URIs: {counts}.", "")]
        if replayed["unserved"] == replayed.total():
            yield [("Neither side serves any of them. Each line must be a URI, and nothing else.", "warn")]
    unknown = difference.unknown
    yield from ([("? unknown: ", "bold"), (f"{clip(reason, 200)}.", "")] for reason in unknown[:_NAMED])
    if len(unknown) > _NAMED:
        yield [("? unknown: ", "bold"), (f"{len(unknown) - _NAMED:,} more reasons are in --json.", "")]
    if likely := [f"{clip(read.uri, 60)} {read.kind}" for read in difference.likely]:
        yield [("? likely: ", "bold"), (f"if all is as it seems, {listed(likely)}.", "")]


def paragraphs(difference: Difference) -> Iterator[list[Line]]:
    if difference.failures:
        heading = [("✗ refused: ", "bad bold"), ("The server does not start.", "bold")]
        yield [heading, *([(f"    {each.message}", "")] for each in difference.failures[:_NAMED])]
    if difference.refusals:
        yield list(_refusals(difference))
    yield from (list(_paragraph(group)) for group in difference.groups)
    yield list(_summary(difference))
