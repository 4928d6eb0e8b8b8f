"""What a live server lists, with the types and policy that its source gives."""

from engine import ServerSpec


def with_source(listed: ServerSpec, source: ServerSpec) -> ServerSpec:
    """The list settles what is registered, so of the source's doubts only those about other things remain."""
    known = {each.template: each for each in source.resources}
    resources = tuple(known.get(each.template, each)._replace(group="") for each in listed.resources)
    written = [each.template for each in source.resources]
    resources = tuple(each._replace(assumption="") if written.count(each.template) == 1 else each for each in resources)
    doubts = tuple(doubt for doubt in source.doubts if doubt.all_reads or doubt.policy)
    return source._replace(resources=resources, name=listed.name, doubts=doubts)
