"""Handler signatures that suit a template, and that follow it as it is edited."""

import re
from collections.abc import Iterable

from engine.handlers.handler import Handler, Kind, Parameter, signature_text
from engine.handlers.registration import why_impossible
from engine.template.syntax import Expression, Tree

Memory = dict[str, Parameter]
"""Parameters whose variables have gone, in case they come back."""


def default_parameters(tree: Tree) -> dict[str, Parameter]:
    optional = set(tree.query_names)
    parameters = {}
    for variable in tree.variables:
        parameter = Parameter(variable.name, annotation_text="list[str]" if variable.explode else "str")
        parameters[variable.name] = with_default(parameter) if variable.name in optional else parameter
    return parameters


def with_default(parameter: Parameter) -> Parameter:
    if parameter.default_text:
        return parameter
    annotation = parameter.annotation_text
    if annotation and "None" not in annotation and "Optional" not in annotation:
        annotation = f"{annotation.strip(chr(34))} | None"
    return parameter._replace(annotation_text=annotation, default_text="None")


def default_name(tree: Tree) -> str:
    words = re.findall(r"[A-Za-z][A-Za-z0-9]*", " ".join(tree.literals))
    return "_".join(["read", *(word.lower()[:20] for word in words[:3])])


def _possible(parameter: Parameter) -> bool:
    return not why_impossible(parameter.name)


def derive(tree: Tree) -> str:
    """Write the plainest handler that the SDK accepts for this template."""
    return signature_text(default_name(tree), [p for p in default_parameters(tree).values() if _possible(p)])


def rewrite(handler: Handler, parameters: Iterable[Parameter]) -> str:
    """Write the handler with other parameters, in an order that Python accepts."""
    ordered = sorted(parameters, key=lambda p: (p.kind, bool(p.default_text) and p.kind is not Kind.KEYWORD_ONLY))
    return signature_text(handler.name, ordered, is_async=handler.is_async)


def _being_typed(tree: Tree) -> dict[str, Parameter]:
    """Count an empty "{}" as a variable without a name, so that a type outlives erasing and retyping the name."""
    empty = any(isinstance(part, Expression) and not part.slots for part in tree.parts)
    return default_parameters(tree) | ({"": Parameter("")} if empty else {})


def follow(handler: Handler, old: Tree, new: Tree, memory: Memory) -> str | None:
    """Carry a handler from one template to the next, keeping typed types and defaults. None means no change."""
    was, now = _being_typed(old), _being_typed(new)
    if was == now:
        return None
    typed = {name: memory.pop(name) for name in was if name in memory and why_impossible(name)}
    typed |= {p.name: p for p in handler.parameters if p.name not in was or str(p) != str(was[p.name])}
    gone = [name for name in was if name not in now]
    added = [name for name in now if name not in was and name not in handler.by_name]
    for name in gone:
        # A name erased letter by letter is remembered whole, not under each shorter form.
        if name in typed and name and not any(longer.startswith(name) and longer != name for longer in memory):
            memory[name] = typed[name]
    if len(gone) == len(added) == 1 and gone[0] in typed:
        typed[added[0]] = typed[gone[0]]._replace(name=added[0])
    else:
        typed |= {name: memory.pop(name) for name in added if name in memory}
    memory |= {name: typed[name] for name in now if name in typed and why_impossible(name)}

    optional = set(new.query_names)
    kept = [typed.get(name, plain) for name, plain in now.items()]
    kept = [with_default(p) if p.name in optional else p for p in kept if _possible(p)]
    return rewrite(handler, kept + [p for p in handler.parameters if p.name not in now and p.name not in was])
