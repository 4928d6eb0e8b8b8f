"""What is wrong with a resource's guards, seen beside the rest of its server."""

from collections.abc import Iterator

from engine.model.diagnostic import Diagnostic
from engine.routing.resource import Resource
from engine.routing.router import Router
from engine.template.syntax import Slot
from engine.wording import clip, listed


def _slash_keeper(resource: Resource) -> Slot | None:
    """Find a variable that can hold a path; a fragment is not taken for one."""
    return next((slot for slot in resource.tree.path_slots if slot.keeps_slashes and slot.lead != "#"), None)


def first_rooted(router: Router) -> Resource | None:
    return next((each for each in router.resources if each.root is not None), None)


def unguarded_paths(router: Router) -> Iterator[Diagnostic]:
    """A root guards one resource only, which is easily taken for the whole server."""
    if (rooted := first_rooted(router)) is None:
        return
    for position, resource in enumerate(router.resources):
        spec = resource.spec
        if spec.root is None and not spec.joins_safely and (slot := _slash_keeper(resource)):
            message = (
                f"{slot.variable} keeps slashes and has no root; that of {clip(rooted.spec.template, 60)} "
                "does not guard it. If it names a file, give it one."
            )
            yield Diagnostic("unguarded-path", message, slot.span, position=position, line=spec.line)


def unused_exemptions(router: Router) -> Iterator[Diagnostic]:
    """Find the names that the server's policy exempts and no resource under it has."""
    if not (router.library.has_rules and router.security.exempt_params and router.resources):
        return
    names = {name for resource in router.resources if not resource.spec.security for name in resource.tree.names}
    if unused := sorted(router.policy_in_force(None).exempt_params - names):
        message = f"The whole server exempts {listed(unused)}, but no variable under its policy is so named."
        yield Diagnostic("unused-exemption", message, field="security", position=0, line=router.resources[0].spec.line)
