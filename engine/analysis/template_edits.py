"""Small edits of a template's text."""

import re
from collections.abc import Iterator
from typing import NamedTuple, get_origin

from engine.model.problems import Span
from engine.routing.resource import Resource
from engine.template.syntax import Expression, Slot, Tree
from engine.wording import clip

WILDCARD = re.compile(r":(?:path|\.[*+]\??)$|^\*+|^\.\.\.|\.\.\.$|[*+]$")
_WRITTEN_QUERY = re.compile(r"\?\w+=\{\w+\}(?:&\w+=\{\w+\})*")


class Respelling(NamedTuple):
    message: str
    template: str


def splice(text: str, span: Span, new: str) -> str:
    return text[: span[0]] + new + text[span[1] :]


def expression_at(tree: Tree, span: Span) -> Expression:
    return next(p for p in tree.parts if isinstance(p, Expression) and p.span[0] <= span[0] < p.span[1])


def respelt(tree: Tree, slot: Slot, form: str | None) -> str | None:
    """Write a variable that stands alone in another form, such as "{+%s}", keeping its lead as literal text."""
    expression = expression_at(tree, slot.span)
    if form is None or len(expression.slots) > 1 or expression.operator.named:
        return None
    return splice(tree.text, expression.span, expression.operator.lead + form % slot.variable.name)


def with_query_keys(tree: Tree, names: list[str]) -> str:
    if tree.query_names and tree.text.endswith("}"):
        return f"{tree.text[:-1]},{','.join(names)}}}"
    return f"{tree.text}{{?{','.join(names)}}}"


def _as_a_list(resource: Resource, expression: Expression, name: str) -> Respelling | None:
    """Where the handler takes a list, give it the segments, if the library can."""
    parameter = resource.handler.by_name.get(name) if resource.handler else None
    text, (start, end) = resource.tree.text, expression.span
    if parameter is None or get_origin(parameter.annotation) is not list or not text.endswith("/", 0, start):
        return None
    template = splice(text, (start - 1, end), f"{{/{name}*}}")
    tree = resource.library.grammar.parse(template)
    if tree.problems or tree.faults or not ((slot := tree.slot_of(name)) and slot.is_list):
        return None
    return Respelling(f"Use {{/{name}*}}, which gives a list of segments", template)


def keeping_slashes(resource: Resource, expression: Expression, name: str) -> Respelling:
    if as_a_list := _as_a_list(resource, expression, name):
        return as_a_list
    wildcard = (resource.library.grammar.wildcard or "%s") % name
    template = splice(resource.tree.text, expression.span, expression.operator.lead + wildcard)
    return Respelling(f"Use {wildcard}, {resource.library.subject}'s way to keep slashes", template)


def query_expression(resource: Resource, span: Span) -> Iterator[Respelling]:
    text = resource.tree.text
    if _WRITTEN_QUERY.fullmatch(text, *span):
        keys = ",".join(re.findall(r"(\w+)=", text[span[0] :]))
        yield Respelling(
            f"Use {{?{clip(keys)}}}, which is optional and in any order", splice(text, span, f"{{?{keys}}}")
        )
