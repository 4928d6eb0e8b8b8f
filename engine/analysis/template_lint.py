"""Templates that the SDK accepts and that may not do what was meant."""

import re
from collections.abc import Iterator

from engine.model.problems import Problem
from engine.routing.resource import Resource
from engine.template.encoding import encode_literal
from engine.template.syntax import Text, Tree
from engine.wording import listed, quoted

# Express's :id and *, and Flask's <id> and <path:p>.
PLACEHOLDER = re.compile(
    r"(?<=/):(?P<colon>[A-Za-z_]\w*)|<(?:(?P<type>\w+):)?(?P<angle>\w+)>|(?<=/)\*{1,2}(?P<star>\w*)$"
)
_PATH_LIKE = re.compile(r"(?i)(?:^|_)(?:(?:file|dir|sub)?path|dir|directory|folder|url|uri)$")
# scheme = ALPHA *( ALPHA / DIGIT / "+" / "-" / "." ), lower case when normalised
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*")


def template_problems(resource: Resource) -> Iterator[Problem]:
    tree = resource.tree
    for part in tree.parts:
        if isinstance(part, Text):
            yield from _in_literal(part, tree)
    if not any(variable.multi_segment for variable in tree.variables):
        for slot in tree.path_slots:
            if not slot.variable.operator and _PATH_LIKE.search(name := slot.variable.name):
                message = f'{{{name}}} stops at "/"; use {{+{name}}} if it should keep slashes.'
                yield Problem("path-like-name", message, slot.span)
    scheme, colon, _ = tree.literals[0].partition(":")
    if colon and not _SCHEME.fullmatch(scheme):
        risk = "lower-case it, and then nothing matches" if _SCHEME.fullmatch(scheme.lower()) else "refuse it"
        message = f"The SDK takes the scheme {quoted(scheme)} as written, but a client that parses URIs may {risk}."
        yield Problem("odd-scheme", message, (0, len(scheme)))
    if resource.spec.security and (unused := sorted(resource.spec.security.exempt_params - set(tree.names))):
        yield Problem(
            "unused-exemption",
            f"No variable is named {listed(unused, 'or')}, so nothing is exempt by it.",
            None,
            "security",
        )
    if resource.spec.root is not None and resource.root is None:
        yield Problem("unused-root", "The root has no effect: only path variables are joined onto it.")


def _in_literal(part: Text, tree: Tree) -> Iterator[Problem]:
    start, end = part.span
    if found := PLACEHOLDER.search(tree.text, start, end):
        message = f"{quoted(found[0])} is plain text to the SDK; a variable is written in braces."
        yield Problem("foreign-placeholder", message, found.span())
    elif (brace := tree.text.find("}", start, end)) >= 0:
        yield Problem(
            "stray-brace", 'This "}" closes nothing, so it is plain text that a URI must hold.', (brace, brace + 1)
        )
    elif (encoded := encode_literal(part.text)) != part.text:
        message = (
            f"{quoted(part.text)} matches as written or as {quoted(encoded, 60)}, and not with lower-case escapes."
        )
        yield Problem("encoded-literal", message, part.span)
    if "?" in part.text and part.text.endswith("=") and end < len(tree.text):
        message = 'A query written as text is required, ordered and closed to other keys; "{?key}" is none of these.'
        yield Problem("literal-query", message, (start + part.text.index("?"), len(tree.text)))
