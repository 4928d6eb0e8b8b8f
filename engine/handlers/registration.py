"""What `@mcp.resource` refuses when the decorator runs."""

import keyword
from collections.abc import Iterator

from engine.handlers.context import possible_context
from engine.handlers.handler import EMPTY, Handler
from engine.model.problems import Problem
from engine.template.syntax import Tree
from engine.wording import clip, listed

_RESERVED_BY_PYDANTIC = ("model_config", "model_dump_one_level")


def why_impossible(name: str) -> str | None:
    """Say why no handler can have a parameter of this name."""
    if keyword.iskeyword(name):
        return "it is a Python keyword"
    if not name.isidentifier():
        return "it is not a Python name"
    if name.startswith("_"):
        return 'the SDK refuses parameters that start with "_"'
    return "pydantic reserves it" if name in _RESERVED_BY_PYDANTIC else None


def name_problems(tree: Tree) -> Iterator[Problem]:
    for slot in tree.slots:
        if reason := why_impossible(slot.variable.name):
            message = f"A template may name {clip(slot.variable.name)}, but no handler can: {reason}."
            yield Problem("impossible-name", message, slot.span)


def handler_problems(tree: Tree, handler: Handler) -> Iterator[Problem]:
    names = set(tree.names)
    context = handler.by_name.get(handler.context or "") or possible_context(tree, handler)
    taken = [parameter for parameter in handler.parameters if parameter is not context]
    if not names and handler.parameters:
        first = handler.parameters[0]
        what = "not even a Context" if not taken else f"but this one takes {listed(p.name for p in taken)}"
        message = f"A URI with no {{variables}} is a static resource, whose handler takes nothing, {what}."
        yield Problem("static-with-parameters", message, first.span, "handler")
        return

    taken_names = {parameter.name for parameter in taken}
    for slot in tree.slots:
        if slot.variable.name not in taken_names and not why_impossible(slot.variable.name):
            message = f"The handler has no parameter for {slot.variable}; the names must match exactly."
            yield Problem("parameter-mismatch", message, slot.span)
    optional = set(tree.query_names)
    for parameter in taken:
        if parameter.name not in names:
            message = f"The template has no variable {parameter.name}; a default or ** does not excuse a parameter."
            yield Problem("parameter-mismatch", message, parameter.span, "handler")
        elif parameter.name in optional and parameter.default is EMPTY:
            message = f"A client may leave out the query key {parameter.name}, so its parameter needs a default."
            yield Problem("query-needs-default", message, parameter.span, "handler")
    if context and context.name.startswith("_"):
        message = f'The SDK refuses parameters that start with "_", {context.name} included.'
        yield Problem("impossible-name", message, context.span, "handler")
    if handler.name == "<lambda>":
        yield Problem("bad-handler", "A lambda needs a name= to be a handler.", None, "handler")
    if error := handler.schema_error():
        yield Problem("bad-handler", f"pydantic refuses the signature: {error}", None, "handler")
