"""A handler that follows its template, keeping the types and defaults that were written."""

from collections.abc import Mapping, Sequence

from engine.handlers.derive import default_parameters, rewrite, with_default
from engine.handlers.handler import Handler
from engine.handlers.parameter import Parameter
from engine.template.syntax import Expression, Tree

Origins = Sequence[str]
"""For each of a template's `places`, the variable that stood there when the edit began, or "" for a new one."""


def places(tree: Tree) -> list[str]:
    """List the variables' names. An expression with no valid name yet, such as "{}", holds a place with ""."""
    names: list[str] = []
    for part in tree.parts:
        if isinstance(part, Expression):
            names += [slot.variable.name for slot in part.slots] or [""]
    return names


def carried(origins: Origins, before: Tree, after: Tree) -> Origins:
    """Carry the origins over one change of the text."""
    old, new = places(before), places(after)
    if len(old) == len(new):
        return origins
    by_name = dict(zip(old, origins, strict=True))
    return [by_name.pop(name, "") for name in new]


def renames(origins: Origins, first: Tree, now: Tree) -> dict[str, str]:
    """Map each variable that has been renamed since `first` to the name that it had."""
    old_names, new_names = set(first.names), set(now.names)
    return {
        name: origin
        for name, origin in zip(places(now), origins, strict=True)
        if name and origin and name not in old_names and origin not in new_names
    }


def follow(handler: Handler, old: Tree, new: Tree, renamed: Mapping[str, str]) -> str | None:
    """Rewrite a handler of the old template for the new one. None means that it needs no change."""
    was, now = default_parameters(old), default_parameters(new)
    new_names = {origin: name for name, origin in renamed.items() if name not in handler.by_name}
    optional = set(new.query_names) - {slot.variable.name for slot in new.path_slots}

    def followed(parameter: Parameter, name: str) -> Parameter:
        if parameter.name in was and str(parameter) == str(was[parameter.name]):
            return now[name]
        if name in optional and parameter.name not in old.query_names:
            parameter = with_default(parameter)
        return parameter._replace(name=name)

    kept: list[Parameter] = []
    after_variables = 0
    for parameter in handler.parameters:
        name = new_names.get(parameter.name, parameter.name)
        if name in now:
            kept.append(followed(parameter, name))
            after_variables = len(kept)
        elif parameter.name not in was:
            kept.append(parameter)
    taken = {parameter.name for parameter in kept}
    added = [plain for name, plain in now.items() if name not in taken and name not in was]
    kept[after_variables:after_variables] = added
    return None if list(map(str, kept)) == list(map(str, handler.parameters)) else rewrite(handler, kept)
