"""The checked fixes of a diagnostic."""

from engine.analysis.check import resource_problems
from engine.analysis.read_fixes import fixes_for
from engine.analysis.releases import later_releases
from engine.analysis.repairs import repairs
from engine.analysis.server_lint import first_rooted
from engine.analysis.shadowing import sample_uri
from engine.libraries.catalogue import get_library
from engine.model.diagnostic import Diagnostic
from engine.model.fix import Fix
from engine.routing.resource import compile_resource
from engine.routing.router import Router
from engine.wording import clip

_SPELLINGS = {
    "unsupported-explode",
    "unsupported-expression",
    "second-query",
    "ignored-query",
    "unclosed-brace",
    "bad-name",
}


def _upgrades(router: Router, position: int, diagnostic: Diagnostic) -> list[Fix]:
    """Offer the first later release on which a resource that does not work here does."""
    spec = router.resources[position].spec
    for name in later_releases(router) if diagnostic.severity == "error" else ():
        later = compile_resource(spec, get_library(name), router.spec.enums)
        if later.works and all(problem.code != diagnostic.code for problem in resource_problems(later)):
            return [Fix(f"Upgrade to {later.library.title} or later", position, library=name)]
    return []


def fixes_of(router: Router, diagnostic: Diagnostic) -> list[Fix]:
    position, rival, uri = diagnostic.position, diagnostic.rival, diagnostic.uri
    if diagnostic.field == "uri" and uri is not None:
        return [fix for fix in fixes_for(router.explain(uri)) if fix.uri or diagnostic.code == "expectation"]
    if position is None:
        return []
    resource = router.resources[position]
    if diagnostic.code == "unguarded-path" and (rooted := first_rooted(router)):
        message = f"Give it the root of {clip(rooted.spec.template, 60)}"
        return [Fix(message, position, resource.spec._replace(root=rooted.spec.root))]
    if rival is None or uri is None:
        found = repairs(resource, diagnostic.problem, router.spec.enums)
        return [*_upgrades(router, position, diagnostic), *(Fix(message, position, spec) for message, spec in found)]

    # The rival was the first to match the witness, so the two of them decide it after the move as well.
    other = router.resources[rival]
    swapped = router.edited(router.spec._replace(resources=(resource.spec, other.spec), doubts=()))
    winners = [swapped.route(each).index for each in (uri, sample_uri(other.pattern))]
    if diagnostic.harmless or rival > position or winners != [0, 1]:
        return []
    return [
        Fix(f"Put {clip(resource.spec.template, 60)} before {clip(other.spec.template, 60)}", position, move_to=rival)
    ]


def only_fix(router: Router, diagnostic: Diagnostic) -> Fix | None:
    """Give the fix of a misspelt template, if there is just one, and it leaves the handler and its values alone."""
    can_say_it = diagnostic.code in _SPELLINGS and router.library.grammar.wildcard is not None
    if not (fixes := fixes_of(router, diagnostic) if can_say_it else []):
        return None
    first, *others = fixes
    if first.resource is None or set(first.changes(router.spec)) != {"template"}:
        return None
    # Another library's wildcard has one meaning, although dropping its star would register too.
    is_a_wildcard = diagnostic.code.startswith("unsupported") and any(
        slot.keeps_slashes for slot in router.compiled(first.resource).tree.slots
    )
    return first if is_a_wildcard or not others else None
