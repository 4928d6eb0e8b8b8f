"""Other spellings of a faulty template, by the code of its problem. They are guesses until they are checked."""

import re
from collections.abc import Callable, Iterator

from engine.analysis.template_edits import (
    WILDCARD,
    Respelling,
    expression_at,
    keeping_slashes,
    query_expression,
    respelt,
    splice,
)
from engine.analysis.template_lint import PLACEHOLDER
from engine.analysis.translations import as_a_url, escape_for_regex, merge_query, spell_it_otherwise
from engine.handlers.names import why_impossible
from engine.model.problems import Span
from engine.routing.resource import Resource
from engine.template.syntax import Tree
from engine.wording import clip


def _free_name(wanted: str, tree: Tree, span: Span = (0, 0)) -> str:
    """Find a name that no variable outside the span has."""
    taken = {slot.variable.name for slot in tree.slots if not span[0] <= slot.span[0] < span[1]}
    name = re.sub(r"[^A-Za-z0-9]+", "_", wanted).strip("_") or "name"
    name = f"v{name}" if name[0].isdigit() else name
    while why_impossible(name) or name in taken:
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
    name = wanted if wanted in tree.names and not why_impossible(wanted) else _free_name(wanted, tree, span)
    start, end = expression.span
    if text[start:end] == f"{{{written}}}":
        after_slash = text[:start].endswith("/") and not text[:start].endswith("//")
        grammar = resource.library.grammar
        if WILDCARD.search(written) and grammar.wildcard:
            yield keeping_slashes(resource, expression, name)
        if written.endswith("?") and end == len(text) and grammar.optional_query:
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
    if second.variable.name in ("ext", "format", "suffix") and (dotted := respelt(tree, second, "{.%s}")):
        yield Respelling("Separate them with a dot", dotted)
    if second.is_list and (whole := respelt(tree, second, "{+%s}")):
        yield Respelling("Take the rest as one string", whole)
    yield Respelling("Put a slash between them", splice(tree.text, (start, start), "/"))


def _narrow(resource: Resource, _span: Span) -> Iterator[Respelling]:
    for slot in resource.tree.slots:
        if (slot.is_list or slot.keeps_slashes) and (narrowed := respelt(resource.tree, slot, "{%s}")):
            yield Respelling(f"Let {slot.variable.name} take one segment", narrowed)


def _widen(resource: Resource, span: Span) -> Iterator[Respelling]:
    if resource.library.grammar.wildcard:
        name, wildcard = resource.tree.text[slice(*span)], resource.library.grammar.wildcard
        yield Respelling(
            f"Use {wildcard % name} to keep slashes",
            splice(resource.tree.text, (span[0] - 1, span[1] + 1), wildcard % name),
        )


def _brace_placeholders(resource: Resource, _span: Span) -> Iterator[Respelling]:
    parameters = resource.handler.parameters if resource.handler else ()
    spare = [p.name for p in parameters if p.name not in resource.tree.names and not p.context]

    wildcard = resource.library.grammar.wildcard

    def braced(found: re.Match[str]) -> str:
        wide = found["star"] is not None or found["type"] == "path"
        name = found["colon"] or found["angle"] or found["star"] or (spare or ["path"])[-1]
        return wildcard % name if wide and wildcard else f"{{{name}}}"

    yield Respelling("Write the variable in braces", PLACEHOLDER.sub(braced, resource.tree.text))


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
    "literal-query": query_expression,
    "unsupported-expression": spell_it_otherwise,
    "odd-expression": spell_it_otherwise,
    "ignored-query": merge_query,
    "regex-literal": escape_for_regex,
    "regex-special": escape_for_regex,
    "never-matches": as_a_url,
    "no-url": as_a_url,
    "static-rewritten": as_a_url,
}
