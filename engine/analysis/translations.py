"""A template in the spelling of the library that it is on. These are guesses until they are checked."""

import re
from collections.abc import Iterator
from contextlib import suppress

from engine.analysis.template_edits import (
    WILDCARD,
    Respelling,
    expression_at,
    keeping_slashes,
    query_expression,
    splice,
)
from engine.libraries.grammars.grammar import meant_names
from engine.libraries.urls import NoUrl
from engine.model.problems import Span
from engine.routing.resource import Resource
from engine.template.encoding import encode_literal
from engine.template.pattern import CannotTell
from engine.template.scanner import Braces
from engine.template.syntax import Text
from engine.wording import clip, listed


def spell_it_otherwise(resource: Resource, span: Span) -> Iterator[Respelling]:
    """Translate an expression of another library."""
    tree, grammar = resource.tree, resource.library.grammar
    text, expression = tree.text, expression_at(tree, span)
    written = text[slice(*expression.span)]
    braces = Braces(written[1:-1], expression.span, closed=True)
    operator, names = braces.operator, [name for name, _ in meant_names(braces)]
    if not names:
        return
    is_wide = operator.symbol == "+" or (WILDCARD.search(braces.body) and not operator.named)
    if is_wide and grammar.wildcard and len(names) == 1:
        yield keeping_slashes(resource, expression._replace(operator=operator), names[0])
    elif operator.query and grammar.optional_query:
        yield from merge_query(resource, span)
    elif operator.query:
        segments = "".join(f"/{{{name}}}" for name in names)
        yield Respelling(
            f"Take {listed(names)} from the path, as there is no query", splice(text, expression.span, segments)
        )
    else:
        plain = (f"{name}={{{name}}}" if operator.named else f"{{{name}}}" for name in names)
        spelt = operator.lead + operator.separator.join(plain)
        one_segment = ", which takes one segment" if is_wide else ""
        yield Respelling(f"Write {clip(spelt)} for {clip(written)}{one_segment}", splice(text, expression.span, spelt))


def merge_query(resource: Resource, span: Span) -> Iterator[Respelling]:
    text, (start, _) = resource.tree.text, expression_at(resource.tree, span).span
    if re.search(r"\{\?[^{}]*\}$", text[:start]):
        yield Respelling("Put all the keys into one {?…}", splice(text, (start - 1, start + 2), ","))


def escape_for_regex(resource: Resource, _span: Span) -> Iterator[Respelling]:
    tree = resource.tree
    parts = (
        re.sub(r"\\.|([$^*+?()\[|])", lambda found: found[0] if found[1] is None else f"\\{found[1]}", part.text)
        if isinstance(part, Text)
        else tree.text[slice(*part.span)]
        for part in tree.parts
    )
    yield Respelling("Escape it; clients then see the backslash in the list of templates", "".join(parts))


def as_a_url(resource: Resource, span: Span) -> Iterator[Respelling]:
    """Write a template as the URIs are that reach it."""
    text, library = resource.tree.text, resource.library
    if "?" in text:
        yield from query_expression(resource, (text.index("?"), len(text)))
    scheme, colon, rest = text.partition(":")
    if not colon:
        yield Respelling("Give it a scheme", f"resource://{text.lstrip('/')}")
        return
    parse = library.parses_statics or library.parses_reads
    with suppress(NoUrl, CannotTell):
        if resource.is_static and parse:
            yield Respelling("Write it as a URL parser does", parse(text))
            return
    if (plain := re.sub(r"[^a-z0-9+.-]", "-", scheme.lower())) != scheme:
        yield Respelling(f"Use the scheme {clip(plain)}", f"{plain}:{rest}")
    encoded = "".join(
        encode_literal(part.text) if isinstance(part, Text) else text[slice(*part.span)] for part in resource.tree.parts
    )
    if encoded != text:
        yield Respelling("Percent-encode the text", encoded)
    elif rest.startswith("//"):
        yield Respelling("Leave the host empty, and take the value from the path", f"{scheme}:/{rest}")
        yield Respelling("End the host with a slash", f"{text}/")
