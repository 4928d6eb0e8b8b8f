"""Rewrites of the new server that keep old URIs working. Each is checked by comparing the two servers again."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from engine.analysis.repairs import registrable
from engine.analysis.template_edits import respelt
from engine.diff.causes import Finding
from engine.diff.search import Search
from engine.diff.sides import Pair, Sides, arguments_of
from engine.model.fix import Fix
from engine.model.spec import ResourceSpec, ServerSpec
from engine.routing.resource import Resource
from engine.routing.router import Router
from engine.wording import clip, listed

_MOST_ATTEMPTS = 4
_CAUTION = "gives up all three checks on it, so never use it as a path without safe_join"

Findings = Mapping[Pair, Sequence[Finding]]


class Rewrite(NamedTuple):
    fix: Fix
    adds: bool = False
    """The fix's resource is registered as well as the one that is there, and not in its place."""
    remaining: Sequence[Finding] = ()
    """What still differs for this resource."""


def rewrites_for(search: Search, group: Findings, cause: str) -> dict[Pair, Rewrite]:
    """Mend the findings of one cause."""
    sides, accepted = search.sides, {}
    by_shape: dict[Hashable, list[Pair]] = defaultdict(list)
    for pair in (each for each in group if None not in each):
        others = [each for each in search.findings[pair].values() if each.cause.text != cause]
        if rewrite := _in_the_handler(group[pair][0], others):
            accepted[pair] = rewrite
        else:
            by_shape[search.shapes.get(pair, pair)].append(pair)
    # What works for the first of a shape is tried first for the others, and what does not is not tried again.
    firsts = _first_that_work(sides, {pairs[0]: 0 for pairs in by_shape.values()}, group)
    starts = {pair: firsts[pairs[0]][0] for pairs in by_shape.values() if pairs[0] in firsts for pair in pairs}
    found = _first_that_work(sides, starts, group) if len(starts) > len(firsts) else firsts
    return accepted | {pair: rewrite for pair, (_, rewrite) in found.items()}


def _first_that_work(sides: Sides, starts: Mapping[Pair, int], group: Findings) -> dict[Pair, tuple[int, Rewrite]]:
    """Go through each resource's guesses from a number on. They are checked together, as they would be made."""
    guesses = {pair: _promising(sides, pair, group[pair], start) for pair, start in starts.items()}
    trying = {pair: guess for pair, each in guesses.items() if (guess := next(each, None))}
    attempts = 0
    while trying:
        checked, robbed = _checked(sides, {pair: rewrite for pair, (_, rewrite) in trying.items()}, group)
        if len(checked) == len(trying):
            return {pair: (number, checked[pair]) for pair, (number, _) in trying.items()}
        attempts += 1
        failed = [each for each in trying if each not in checked]
        to_blame = [each for each in failed if each not in robbed and attempts < _MOST_ATTEMPTS]
        for pair in to_blame or failed:
            if attempts < _MOST_ATTEMPTS and (guess := next(guesses[pair], None)):
                trying[pair] = guess
            else:
                del trying[pair]
    return {}


def _in_the_handler(finding: Finding, others: Sequence[Finding]) -> Rewrite | None:
    """Where only one library decodes, the handler's own `unquote` can make up for it."""
    read = finding.read
    old, new = read.before, read.after
    if read.kind != "changes" or old.library.decodes == new.library.decodes or new.resource is None:
        return None
    encoded, decoded = (new, old) if old.library.decodes else (old, new)
    given = encoded.arguments or {}
    undone = {name: unquote(value) if isinstance(value, str) else value for name, value in given.items()}
    if undone != decoded.arguments or old.template != new.template:
        return None
    names = [name for name, value in given.items() if isinstance(value, str) and name in (encoded.values or {})]
    call = "decodeURIComponent" if encoded.library.language == "typescript" else "unquote"
    origin = new.resource.spec.origin
    if old.library.decodes:
        message = f"Pass {listed(names)} through {call}() in the handler"
    elif origin is None or call != "unquote":
        message = f"If the handler passes {listed(names)} through {call}(), drop that"
    elif names := [name for name in names if name in origin.unquoted]:
        message = f"Drop the handler's unquote() of {listed(names)}"
    else:
        return None
    return Rewrite(Fix(message, new.index or 0), remaining=others)


def _guesses(sides: Sides, pair: Pair, findings: Sequence[Finding]) -> Iterator[Rewrite]:
    old, new = sides.resources_of(pair)
    after, position = sides.after, pair.after or 0
    read = findings[0].read

    def replacing(message: str, spec: ResourceSpec) -> Rewrite:
        return Rewrite(Fix(message, position, spec))

    if not new.works:
        if mended := registrable(new.spec, after.library, after.spec.enums):
            yield replacing(f"Write it as {after.library.subject} does", mended.spec)
    elif read.after.violation and read.after.index == position:
        name = read.after.violation.parameter
        policy = after.spec.policy_of(new.spec).with_exemption(name, True)
        yield replacing(f"Exempt {name}; {_CAUTION}", new.spec._replace(security=policy))
    elif read.after.resource and read.after.index is not None and read.after.index < position:
        message = f"Put it before {clip(read.after.resource.spec.template, 60)}"
        yield Rewrite(Fix(message, position, move_to=read.after.index))
    if new.works and old.spec.template == new.spec.template:
        for fix in _widenings(new, position):
            yield from (Rewrite(fix), Rewrite(_registered_last(fix, after)))
    as_it_was = new.spec._replace(template=old.spec.template, handler=old.spec.handler, root=old.spec.root)
    if old.tree.literals != new.tree.literals and old.spec.template not in sides.templates_after:
        yield Rewrite(Fix("Register the old template as well, just before it", position, as_it_was), adds=True)
    if as_it_was != new.spec:
        yield replacing("Go back to what it was", as_it_was)


def _widenings(resource: Resource, position: int) -> Iterator[Fix]:
    wildcard = resource.library.grammar.wildcard
    for slot in resource.tree.path_slots:
        if not slot.keeps_slashes and not slot.is_list and (template := respelt(resource.tree, slot, wildcard)):
            message = f"Use {(wildcard or '') % slot.variable.name}, which stops at fewer characters"
            yield Fix(message, position, resource.spec._replace(template=template))


def _registered_last(fix: Fix, router: Router) -> Fix:
    return fix._replace(message=f"{fix.message}, and register it last", move_to=len(router.resources) - 1)


def _promising(sides: Sides, pair: Pair, findings: Sequence[Finding], start: int) -> Iterator[tuple[int, Rewrite]]:
    """Leave out the guesses that do not help even where the resource is alone."""
    for number, guess in islice(enumerate(_guesses(sides, pair, findings)), start, None):
        spec = guess.fix.resource or sides.after.spec.resources[guess.fix.position]
        alone = Router.from_spec(sides.after.spec._replace(resources=(spec,), doubts=()))
        if any(_helps(finding, alone) for finding in findings):
            yield number, guess


def _helps(finding: Finding, router: Router) -> bool:
    """A read that broke is served again, and one that changed has its old arguments."""
    trace = router.explain(finding.read.uri)
    is_as_before = finding.read.kind == "breaks" or arguments_of(trace) == arguments_of(finding.read.before)
    return trace.outcome == "served" and is_as_before


def _rewritten(sides: Sides, rewrites: Mapping[Pair, Rewrite]) -> Sides:
    """Make all the rewrites. A resource that is added takes its original's part in the comparison."""
    server: ServerSpec = sides.after.spec
    entries = [(float(at), sides.earlier.get(at), spec) for at, spec in enumerate(server.resources)]
    for pair, (fix, adds, _) in rewrites.items():
        rank, _, spec = entries[fix.position]
        if fix.move_to is not None:
            rank = fix.move_to + (0.5 if fix.move_to > fix.position else -0.5)
        if adds:
            entries.append((rank + 0.25, None, spec))
        entries[fix.position] = rank, pair.before, fix.resource or spec
    entries.sort(key=lambda entry: entry[0])
    after = sides.after.edited(server._replace(resources=tuple(spec for _, _, spec in entries)))
    return Sides(sides.before, after, {old: new for new, (_, old, _) in enumerate(entries) if old is not None})


def _checked(sides: Sides, rewrites: Mapping[Pair, Rewrite], group: Findings) -> tuple[dict[Pair, Rewrite], set[Pair]]:
    """Keep the rewrites that mend a witness, and that spoil no read which was as before.

    Also give the resources whose witness goes to another one that is rewritten.
    """
    again = _rewritten(sides, rewrites)
    moved = {pair: again.pairs[pair.before or 0] for pair in rewrites}
    search = Search(again, thorough=False)
    search.go_through(moved.values())
    touching: dict[Pair | None, list[Finding]] = defaultdict(list)
    for finding in (each for findings in search.findings.values() for each in findings.values()):
        for pair in {again.pair_of(finding.read.before), again.pair_of(finding.read.after)}:
            touching[pair].append(finding)
    checked, robbed = {}, set()
    rewritten = {each.after for each in moved.values()}
    for pair, rewrite in rewrites.items():
        remaining = touching[moved[pair]]
        reads = [again.read(finding.read.uri) for finding in group[pair]]
        served = [each for each in reads if each.after.outcome == "served" and each.after.index == moved[pair].after]
        was_refused = not sides.resources_of(pair)[1].works
        mends = any(was_refused or not each.kind for each in served)
        # Where another resource takes a URI from this one, that one is to blame.
        own = (each.read for each in remaining if each.read.after.index in (None, moved[pair].after))
        spoils = any(read.kind != "opens" and not sides.read(read.uri).kind for read in own)
        if mends and not spoils:
            checked[pair] = rewrite._replace(remaining=remaining)
        elif any(each.after.index in rewritten and each.after.index != moved[pair].after for each in reads):
            robbed.add(pair)
    return checked, robbed
