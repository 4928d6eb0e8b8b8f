"""Templates that a library accepts and that may not do what was meant."""

import re
from collections.abc import Iterator

from engine.analysis.url_lint import never_matches, static_problems
from engine.model.problems import Problem
from engine.routing.resource import Resource
from engine.template.encoding import encode_literal
from engine.template.syntax import Fault, Text
from engine.wording import listed, quoted

# Express's :id and *, and Flask's <id> and <path:p>.
PLACEHOLDER = re.compile(
    r"(?<=/):(?P<colon>[A-Za-z_]\w*)|<(?:(?P<type>\w+):)?(?P<angle>\w+)>|(?<=/)\*{1,2}(?P<star>\w*)$"
)
_PATH_LIKE = re.compile(r"(?i)(?:^|_)(?:(?:file|dir|sub)?path|dir|directory|folder|url|uri)$")
# scheme = ALPHA *( ALPHA / DIGIT / "+" / "-" / "." ), lower case when normalised
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*")
_CONSEQUENCES = {
    "never-matches": "It is registered, and never matches.",
    "breaks-reads": "It is registered, and fails every read that gets as far as it.",
    "unmodelled": "Reads that get as far as it are unknown.",
}


def _of_fault(fault: Fault) -> Problem:
    problem = fault.problem._replace(message=f"{fault.problem.message} {_CONSEQUENCES[fault.effect]}")
    return problem._replace(code="unmodelled") if fault.effect == "unmodelled" else problem


def template_problems(resource: Resource) -> Iterator[Problem]:
    tree = resource.tree
    if resource.faults:
        yield from map(_of_fault, resource.faults)
        return
    if resource.works and (dead := never_matches(resource)):
        yield dead
        return
    if resource.is_static:
        yield from static_problems(resource)
    else:
        yield from tree.surprises
    for part in tree.parts:
        if isinstance(part, Text):
            yield from _in_literal(part, resource)
    yield from _path_like_names(resource)
    scheme, colon, _ = tree.literals[0].partition(":")
    as_written = not resource.library.parses_reads and not (resource.is_static and resource.library.parses_statics)
    if colon and as_written and not _SCHEME.fullmatch(scheme):
        risk = "lower-case it, and then nothing matches" if _SCHEME.fullmatch(scheme.lower()) else "refuse it"
        takes = f"{resource.library.says} takes the scheme {quoted(scheme)} as written"
        yield Problem("odd-scheme", f"{takes}, but a client that parses URIs may {risk}.", (0, len(scheme)))
    yield from _unused_guards(resource)


def _path_like_names(resource: Resource) -> Iterator[Problem]:
    tree, wildcard = resource.tree, resource.library.grammar.wildcard
    if any(slot.keeps_slashes or slot.is_list for slot in tree.path_slots):
        return
    for slot in tree.path_slots:
        name, operator, starred = slot.variable
        if not operator and not starred and "/" in slot.stops and _PATH_LIKE.search(name):
            advice = f"use {wildcard % name} if it should keep slashes" if wildcard else 'a client must send "%2F"'
            yield Problem("path-like-name", f'{{{name}}} stops at "/"; {advice}.', slot.span)


def _unused_guards(resource: Resource) -> Iterator[Problem]:
    spec = resource.spec
    if spec.security and resource.library.has_rules:
        names = resource.tree.names
        exempt = spec.security.exempt_params
        hyphens = resource.library.hyphenated_exemptions
        if unused := sorted(name for name in exempt if (name.replace("-", "_") if hyphens else name) not in names):
            message = f"No variable is named {listed(unused, 'or')}, so nothing is exempt by it."
            yield Problem("unused-exemption", message, None, "security")
    if spec.root is not None and resource.root is None:
        yield Problem("unused-root", "The root has no effect: only path variables are joined onto it.")


def _in_literal(part: Text, resource: Resource) -> Iterator[Problem]:
    (start, end), text, library = part.span, resource.tree.text, resource.library
    if found := PLACEHOLDER.search(text, start, end):
        message = f"{quoted(found[0])} is no variable to {library.subject}; one is written in braces."
        yield Problem("foreign-placeholder", message, found.span())
    elif (brace := text.find("}", start, end)) >= 0:
        message = 'This "}" closes nothing, so it is plain text that a URI must hold.'
        yield Problem("stray-brace", message, (brace, brace + 1))
    elif library.encoded_statics and (encoded := encode_literal(part.text)) != part.text:
        spellings = f"as written or as {quoted(encoded, 60)}, and not with lower-case escapes"
        yield Problem("encoded-literal", f"{quoted(part.text)} matches {spellings}.", part.span)
    if library.grammar.optional_query and "?" in part.text and part.text.endswith("=") and end < len(text):
        message = 'A query written as text is required, ordered and closed to other keys; "{?key}" is none of these.'
        yield Problem("literal-query", message, (start + part.text.index("?"), len(text)))
