"""Which resources an export writes, and why one cannot be written."""

from engine.routing.resource import Resource
from engine.routing.router import Router
from engine.wording import clip


class ExportError(ValueError):
    """The library would refuse the code, or it cannot be written."""


def exportable(router: Router) -> list[Resource]:
    """List the resources that the library keeps, in their declared order, or raise `ExportError`."""
    library, table = router.library, router.table
    if library.doubt:
        raise ExportError(f"Choose a library to write for: {library.doubt}.")
    if unknown := next((doubt for doubt in router.spec.doubts if doubt.policy and library.has_rules), None):
        raise ExportError(f"In the source, {unknown.message}, and a guess is not exported.")
    if not router.resources:
        raise ExportError("There is no resource to export.")
    for position in table.refused:
        template = clip(router.spec.resources[position].template, 80)
        raise ExportError(f"{library.says} would refuse {template}. {router.refusals(position)[0].message}")
    kept = {router.spec.resources[at].template: at for at in (*table.static_positions, *table.templates)}
    templates = dict.fromkeys(each.template for each in router.spec.resources)
    return [router.resources[kept[template]] for template in templates if template in kept]
