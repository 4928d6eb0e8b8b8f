"""Resources that no URI can reach, because of what the library does to a URI before it matches."""

import re
from collections.abc import Iterator
from contextlib import suppress

from engine.libraries.urls import NoUrl
from engine.model.problems import Problem
from engine.routing.resource import Resource
from engine.template.longest_first import LongestFirst
from engine.template.pattern import CannotTell
from engine.template.pieces import Run
from engine.wording import clip, quoted

_WITH_A_PATH = re.compile(r"(?:file|ftp|https?|wss?)://")
"""The schemes whose URLs always have a path."""


def never_matches(resource: Resource) -> Problem | None:
    pattern, library = resource.pattern, resource.library
    if not isinstance(pattern, LongestFirst):
        return None
    if resource.is_static:
        reason = _unreachable_static(resource)
    elif pattern.reading.query == "keys" and "?" in "".join(pattern.required_texts()):
        reason = 'cuts a URI at its "?" before matching'
    else:
        reason = _never_in_a_url(pattern) if library.parses_reads else None
    whole = (0, len(resource.spec.template))
    return Problem("never-matches", f"This never matches: {library.subject} {reason}.", whole) if reason else None


def _unreachable_static(resource: Resource) -> str | None:
    parse, text = resource.library.parses_reads, resource.spec.template
    try:
        url = parse(text) if parse and text else None
    except NoUrl as error:
        return f"takes only URLs, and this is none: {error}"
    except CannotTell:
        return None
    return (
        None
        if url in (None, *resource.static_uris)
        else f"parses each URI first, and makes {clip(url or '', 80)} of this"
    )


def _never_in_a_url(pattern: LongestFirst) -> str | None:
    head, pieces = pattern.splitter.head, pattern.splitter.pieces
    fixed = "".join(pattern.required_texts())
    scheme, colon, _ = head.partition(":")
    if colon and not re.fullmatch(r"[a-z][a-z0-9+.-]*", scheme):
        is_scheme = re.fullmatch(r"[a-z][a-z0-9+.-]*", scheme.lower())
        return (
            "puts each URI's scheme in lower case"
            if is_scheme
            else f"takes only URLs, and {quoted(scheme)} is no scheme"
        )
    if odd := re.search(r"[^\x21-\x7e]" if head.startswith(f"{scheme}:/") else r"[^\x20-\x7e]", fixed):
        return f"parses each URI first, after which none holds {quoted(odd[0])}"
    takes_a_slash = any(isinstance(piece, Run) and "/" not in piece.stops for piece in pieces)
    if _WITH_A_PATH.match(head) and fixed.count("/") == 2 and not takes_a_slash:
        return f'parses each URI first, and puts a "/" after the host of a {scheme}: URL'
    return None


def static_problems(resource: Resource) -> Iterator[Problem]:
    """Find a static URI that is registered as a parser leaves it, where reads are not parsed."""
    library, text = resource.library, resource.spec.template
    with suppress(NoUrl, CannotTell):
        if library.parses_statics and not library.parses_reads and (url := library.parses_statics(text)) != text:
            message = f"{library.says} registers this as {clip(url, 80)}, and finds it under no other spelling."
            yield Problem("static-rewritten", message, (0, len(text)))
