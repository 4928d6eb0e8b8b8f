"""Why a URI does not match: the place and reason that a person would point at."""

from os.path import commonprefix
from unicodedata import normalize

from engine import limits
from engine.template.captures import Cut, attempts, path_of
from engine.template.matcher import LEFT, RIGHT, Form, Log, Matcher
from engine.template.pattern import Miss
from engine.template.syntax import Tree
from engine.wording import quoted

_COMPOSED = "look the same but are other characters (Unicode NFC and NFD)"


def explain_miss(template: Matcher, tree: Tree, uri: str) -> Miss | None:
    """Say why the URI misses, or give None if it matches."""
    if len(uri) > limits.URI_LENGTH:
        message = f"the URI has {len(uri):,} characters; past {limits.URI_LENGTH:,} no template matches"
        return Miss("too-long", (limits.URI_LENGTH, len(uri)), message, 0)
    miss = _miss(template, uri)
    if miss and miss.variable and len(tree.path_slots) > 1:
        return _miss(Matcher(tree, encoded_literals=len(template.forms) > 1, as_read=True), uri) or miss
    return miss


def _miss(matcher: Matcher, uri: str) -> Miss | None:
    log: Log = []
    if matcher.match(uri, log=log) is not None:
        return None
    path = path_of(matcher, uri)
    misses = [
        _in_values(form, cuts, path) if cuts else miss_at_ends(form.head, form.tail, path, fixed=not form.steps)
        for form, cuts in attempts(log, path)
    ]
    return max(misses, key=lambda miss: miss.agreed)


def miss_at_ends(head: str, tail: str, path: str, *, fixed: bool) -> Miss:
    """Explain a path that lacks the template's first or last literal. A `fixed` template has no variable."""
    if not path.startswith(head):
        at = len(commonprefix([head, path]))
        span = (at, min(at + 1, len(path)))
        if path[: len(head)].lower() == head.lower():
            return Miss("start", span, f"case matters: expected {quoted(head)}", len(head) - 1, expected=head)
        if normalize("NFC", path[: 2 * len(head)]).startswith(normalize("NFC", head)):
            return Miss("start", span, f"the accents of {quoted(head)} {_COMPOSED}", len(head) - 1, expected=head)
        if path and at == len(path):
            return Miss("start", span, f"{quoted(head[at:])} is missing", at, expected=head)
        wanted = "be" if fixed else "start with"
        return Miss("start", span, f"expected it to {wanted} {quoted(head)}", at, expected=head)
    if (at := path.rfind(tail, len(head)) if tail else len(head)) >= 0:
        at += len(tail)
        message = f"unexpected {quoted(path[at:])} after {quoted(tail or head)}"
        return Miss("extra", (at, len(path)), message, len(head) + len(tail))
    span = (max(len(head), len(path) - len(tail)), len(path))
    if normalize("NFC", path[-2 * len(tail) :]).endswith(normalize("NFC", tail)):
        return Miss("end", span, f"the accents of {quoted(tail)} {_COMPOSED}", len(head) + len(tail) - 1, expected=tail)
    shared = len(commonprefix([tail[::-1], path[len(head) :][::-1]]))
    return Miss("end", span, f"expected it to end with {quoted(tail)}", len(head) + shared, expected=tail)


def _in_values(form: Form, cuts: list[Cut], path: str) -> Miss:
    step, (start, end), found = cuts[-1]
    variable, raw = step.variable, path[start:end]
    agreed = len(form.head) + len(form.tail) + sum(len(cut.step.literal) for cut in cuts if cut.found)
    stops = [start + at for stop in step.stops if (at := raw.find(stop)) >= 0]
    if not found:
        side = "after" if step.side == LEFT else "before"
        at = min(stops, default=end) if step.side == LEFT else end
        message = f"expected {quoted(step.literal)} {side} {variable}"
        return Miss("missing", (at, min(at + 1, end)), message, agreed, variable, step.literal, (start, end))

    if stops:
        at = max(stops) if step.side == RIGHT else min(stops)
        message = f"{variable} stops at {quoted(path[at])}"
        return Miss("stop", (at, at + 1), message, agreed, variable, value=(start, end))
    if variable.operator == ";":
        wanted = f'items such as ";{variable.name}=value"' if variable.explode else f'"=" after ";{variable.name}"'
    else:
        wanted = f'"{variable.operator}" before each item'
    message = f"{variable} needs {wanted}, not {quoted(raw)}"
    early = next((cut.step for cut in reversed(cuts) if cut.step.side == LEFT), None)
    if early and early.literal in raw:
        message = f"{early.variable} ends at the first {quoted(early.literal)}, never at a later one; then {message}"
    return Miss("shape", (start, end), message, agreed, variable, value=(start, end))
