"""The checked fixes of a diagnostic."""

from engine.analysis.read_fixes import fixes_for
from engine.analysis.repairs import repairs
from engine.analysis.server_lint import first_rooted
from engine.analysis.shadowing import sample_uri
from engine.model.diagnostic import Diagnostic
from engine.model.fix import Fix
from engine.model.problems import Problem
from engine.routing.router import Router
from engine.routing.table import Table
from engine.wording import clip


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
        problem = Problem(*diagnostic[:4])
        return [Fix(message, position, spec) for message, spec in repairs(resource, problem, router.spec.enums)]

    # The rival was the first to match the witness, so the two of them decide it after the move as well.
    other = router.resources[rival]
    swapped = Table([resource, other])
    winners = [winner[0] for each in (uri, sample_uri(other.template)) if (winner := swapped.winner(each))]
    if diagnostic.harmless or rival > position or winners != [0, 1]:
        return []
    return [
        Fix(f"Put {clip(resource.spec.template, 60)} before {clip(other.spec.template, 60)}", position, move_to=rival)
    ]
