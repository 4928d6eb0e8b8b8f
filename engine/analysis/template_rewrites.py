"""Other spellings of a faulty template, by the code of its problem. They are guesses until they are checked."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from engine.analysis.template_lint import PLACEHOLDER
from engine.handlers.registration import why_impossible
from engine.model.problems import Span
from engine.routing.resource import Resource
from engine.template.syntax import Expression, Slot, Tree
from engine.wording import clip

_WILDCARD = re.compile(r":(?:path|\.[*+]\??)$|^\*+|^\.\.\.|\.\.\.$|[*+]$")
_WRITTEN_QUERY = re.compile(r"\?\w+=\{\w+\}(?:&\w+=\{\w+\})*")


class Respelling(NamedTuple):
    message: str
    template: str


def splice(text: str, span: Span, new: str) -> str:
    return text[: span[0]] + new + text[span[1] :]


def expression_at(tree: Tree, span: Span) -> Expression:
    return next(p for p in tree.parts if isinstance(p, Expression) and p.span[0] <= span[0] < p.span[1])


def with_operator(tree: Tree, slot: Slot, symbol: str) -> str | None:
    """Give a variable that stands alone another operator, keeping its lead as literal text."""
    expression = expression_at(tree, slot.span)
    if len(expression.slots) > 1 or expression.operator.named:
        return None
    return splice(tree.text, expression.span, f"{expression.operator.lead}{{{symbol}{slot.variable.name}}}")


def with_query_keys(tree: Tree, names: list[str]) -> str:
    if tree.query_names:
        return f"{tree.text[:-1]},{','.join(names)}}}"
    return f"{tree.text}{{?{','.join(names)}}}"


def _free_name(wanted: str, tree: Tree) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "_", wanted).strip("_") or "name"
    name = "v" * name[0].isdigit() + name
    while why_impossible(name) or name in tree.names:
        name += "_" if why_impossible(name) else "2"
    return name


def _close(resource: Resource, span: Span) -> Iterator[Respelling]:
    text = resource.tree.text
    if "{{" in text:
        yield Respelling("Use single braces", text.replace("{{", "{").replace("}}", "}"))
    yield Respelling("Close the brace", splice(text, (span[1], span[1]), "}"))


def _name_it(resource: Resource, span: Span) -> Iterator[Respelling]:
    tree = resource.tree
    yield Respelling("Name the variable", splice(tree.text, (span[1] - 1, span[1] - 1), _free_name("name", tree)))


def _respell_variable(resource: Resource, span: Span) -> Iterator[Respelling]:
    tree = resource.tree
    text, written = tree.text, tree.text[slice(*span)]
    expression = expression_at(tree, span)
    if span == expression.span:
        yield Respelling(
            "Drop the stray comma", splice(text, span, re.sub(r",+(?=[,}])|(?<=[{+#./;?&]),+", "", written))
        )
        return
    wanted = written.partition(":")[0].removesuffix("*")
    name = wanted if wanted in tree.names and not why_impossible(wanted) else _free_name(wanted, tree)
    start, end = expression.span
    if text[start:end] == f"{{{written}}}":
        after_slash = text[:start].endswith("/") and not text[:start].endswith("//")
        if _WILDCARD.search(written):
            yield Respelling(
                f"Use {{+{name}}}, the SDK's way to keep slashes", splice(text, (start, end), f"{{+{name}}}")
            )
        if written.endswith("?") and end == len(text):
            optional = splice(text, (start - after_slash, end), f"{{?{name}}}")
            yield Respelling(f"Use {{?{name}}}: only a query key can be optional", optional)
    yield Respelling(f"Write {clip(name)} for {clip(written)}", splice(text, span, name))


def _rename(resource: Resource, span: Span) -> Iterator[Respelling]:
    tree = resource.tree
    name = _free_name(old := tree.text[slice(*span)], tree)
    yield Respelling(f"Rename {clip(old)} to {clip(name)}", splice(tree.text, span, name))


def _continue_query(resource: Resource, span: Span) -> Iterator[Respelling]:
    yield Respelling("Continue the query with {&…}", splice(resource.tree.text, (span[0] + 1, span[0] + 2), "&"))


def _separate(resource: Resource, span: Span) -> Iterator[Respelling]:
    tree = resource.tree
    second = next(slot for slot in tree.slots if slot.span[1] == span[1])
    start = expression_at(tree, second.span).span[0]
    if second.variable.name in ("ext", "format", "suffix") and (dotted := with_operator(tree, second, ".")):
        yield Respelling("Separate them with a dot", dotted)
    if second.variable.explode and (whole := with_operator(tree, second, "+")):
        yield Respelling("Take the rest as one string", whole)
    yield Respelling("Put a slash between them", splice(tree.text, (start, start), "/"))


def _narrow(resource: Resource, _span: Span) -> Iterator[Respelling]:
    for slot in resource.tree.slots:
        if slot.variable.multi_segment and (narrowed := with_operator(resource.tree, slot, "")):
            yield Respelling(f"Let {slot.variable.name} take one segment", narrowed)


def _widen(resource: Resource, span: Span) -> Iterator[Respelling]:
    text = resource.tree.text
    yield Respelling(f"Use {{+{text[slice(*span)]}}} to keep slashes", splice(text, (span[0], span[0]), "+"))


def _brace_placeholders(resource: Resource, _span: Span) -> Iterator[Respelling]:
    parameters = resource.handler.parameters if resource.handler else ()
    spare = [p.name for p in parameters if p.name not in resource.tree.names and not p.context]

    def braced(found: re.Match[str]) -> str:
        wide = found["star"] is not None or found["type"] == "path"
        return f"{{{'+' * wide}{found['colon'] or found['angle'] or found['star'] or (spare or ['path'])[-1]}}}"

    yield Respelling("Write the variable in braces", PLACEHOLDER.sub(braced, resource.tree.text))


def _query_expression(resource: Resource, span: Span) -> Iterator[Respelling]:
    text = resource.tree.text
    if _WRITTEN_QUERY.fullmatch(text, *span):
        keys = ",".join(re.findall(r"(\w+)=", text[span[0] :]))
        yield Respelling(
            f"Use {{?{clip(keys)}}}, which is optional and in any order", splice(text, span, f"{{?{keys}}}")
        )


TEMPLATE_REWRITES: dict[str, Callable[[Resource, Span], Iterator[Respelling]]] = {
    "unclosed-brace": _close,
    "empty-expression": _name_it,
    "bad-name": _respell_variable,
    "prefix-modifier": _respell_variable,
    "unsupported-explode": _respell_variable,
    "repeated-variable": _rename,
    "impossible-name": _rename,
    "second-query": _continue_query,
    "adjacent-variables": _separate,
    "two-multi-segment": _narrow,
    "path-like-name": _widen,
    "foreign-placeholder": _brace_placeholders,
    "literal-query": _query_expression,
}
