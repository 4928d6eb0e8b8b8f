"""Guesses at a URI that misses: another template, or another spelling of the URI."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from engine.analysis.guess import Guess, Promise, holds_text, is_given
from engine.analysis.repairs import registrable
from engine.analysis.template_edits import respelt, splice, with_query_keys
from engine.handlers.names import why_impossible
from engine.model.fix import Fix
from engine.routing.trace import NearMiss, Trace
from engine.wording import listed, quoted


def for_miss(trace: Trace, near: NearMiss) -> Iterator[Guess]:
    uri, (position, resource, miss) = trace.routed, near
    at = miss.span[0]
    rest = uri[at:]
    if rest == "/":
        yield Guess(Fix("Drop the trailing slash", position, uri=uri[:at]))
    if rest.startswith("?"):
        keys = [key for key in dict.fromkeys(re.findall(r"[?&](\w+)", rest)) if not why_impossible(key)]
        if keys and resource.library.grammar.optional_query:
            template = with_query_keys(resource.tree, keys)
            yield from _retemplated(trace, near, f"Accept {listed(keys)} in the query", template, is_given(*keys))
        yield Guess(Fix("Drop the query", position, uri=uri[:at]).losing(quoted(rest)))
    if miss.kind == "stop":
        yield from _past_the_stop(trace, near)
    elif miss.kind == "extra":
        yield Guess(Fix("Drop the end", position, uri=uri[:at]).losing(quoted(rest)))
    elif miss.kind == "end":
        yield _with_the_end(uri, near)
    elif miss.kind == "start":
        yield from _with_the_start(uri, near)
    elif miss.kind == "shape":
        yield from _split_later(uri, near)
    yield from _with_the_query(uri, near)


def _retemplated(trace: Trace, near: NearMiss, message: str, template: str | None, promise: Promise) -> Iterator[Guess]:
    if template and (
        changed := registrable(near.resource.with_template(template), trace.library, trace.router.spec.enums)
    ):
        yield Guess(Fix(message, near.position, changed.spec), promise)


def _past_the_stop(trace: Trace, near: NearMiss) -> Iterator[Guess]:
    uri, (position, resource, miss) = trace.routed, near
    if miss.variable is None or miss.value is None:
        return
    char, name = uri[miss.span[0]], miss.variable.name
    keeps_it = holds_text(name, char)
    slot = next(slot for slot in resource.tree.slots if slot.variable == miss.variable)
    if wildcard := resource.library.grammar.wildcard:
        message = f"Use {wildcard % name} to keep {'slashes' if char == '/' else quoted(char)}"
        yield from _retemplated(trace, near, message, respelt(resource.tree, slot, wildcard), keeps_it)
    escapes = {ord(stop): f"%{ord(stop):02X}" for stop in slot.stops}
    escaped = splice(uri, miss.value, uri[slice(*miss.value)].translate(escapes))
    arrives = "" if resource.library.decodes else ", which the handler must decode"
    yield Guess(Fix(f"Send {quoted(char)} as %{ord(char):02X}{arrives}", position, uri=escaped), keeps_it)


def _with_the_end(uri: str, near: NearMiss) -> Guess:
    end = near.miss.expected
    path, mark, query = uri.partition("?") if near.resource.tree.query_names else (uri, "", "")
    if _alike(written := path[-len(end) :], end):
        message = f"End with {quoted(end)} in place of {quoted(written)}"
        return Guess(Fix(message, near.position, uri=path.removesuffix(written) + end + mark + query))
    return Guess(Fix(f"End with {quoted(end)}", near.position, uri=path + end + mark + query))


def _with_the_start(uri: str, near: NearMiss) -> Iterator[Guess]:
    head = near.miss.expected
    lengths = range(max(len(head) - 2, 0), len(head) + 3)
    written = max((uri[:length] for length in lengths), key=lambda start: _likeness(start, head))
    if _alike(written, head):
        # Where only the scheme's slashes differ, nothing after them is a misspelling.
        if (slashes := re.match(r"[^:/]*:/*", uri)) and re.fullmatch(r"[^:/]*:/*", head):
            written = slashes[0]
        message = f"Spell {quoted(written)} as the resource does"
        yield Guess(Fix(message, near.position, uri=head + uri.removeprefix(written)))


def _with_the_query(uri: str, near: NearMiss) -> Iterator[Guess]:
    """Where a query is required and ordered, put the keys in the template's order."""
    path, _, query = uri.partition("?")
    keys = [slot.variable.name for slot in near.resource.tree.path_slots if slot.variable.kind.query]
    pairs = {pair.partition("=")[0]: pair for pair in query.split("&")}
    if keys and set(keys) == set(pairs):
        ordered = f"{path}?{'&'.join(pairs[key] for key in keys)}"
        yield Guess(Fix("Put the keys in the template's order", near.position, uri=ordered), is_given(*keys))


def _split_later(uri: str, near: NearMiss) -> Iterator[Guess]:
    head, *literals = near.resource.tree.literals
    if literals and literals[0] and (early := uri.find(literals[0], len(head))) >= 0:
        escaped = "".join(f"%{byte:02X}" for byte in uri[early].encode(errors="replace"))
        message = f"Escape the first {quoted(literals[0])}, so that the split falls on the next"
        fix = Fix(message, near.position, uri=splice(uri, (early, early + 1), escaped))
        yield Guess(fix, holds_text(near.resource.tree.names[0], uri[early]))


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.lower()[-80:], other.lower()[-80:]).ratio()


def _alike(one: str, other: str) -> bool:
    return _likeness(one.replace("://", ""), other.replace("://", "")) >= 0.7
