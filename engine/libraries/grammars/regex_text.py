"""SDK v1's grammar: `{name}` takes a segment, and all other text goes into a regular expression unescaped."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from engine.handlers.handler import Handler
from engine.handlers.names import why_impossible
from engine.libraries.grammars.grammar import overlooked, past_our_limits, regex_error, unknown_spelling, unmodelled
from engine.model.problems import Problem, Span
from engine.template.longest_first import LongestFirst, Reading
from engine.template.pattern import Faulty, Pattern, Value
from engine.template.pieces import Fixed, Piece, Run, joined
from engine.template.scanner import Braces, scan
from engine.template.syntax import Expression, Fault, Part, Slot, Text, Tree, Variable
from engine.wording import clip, quoted

SPECIAL = re.compile(r"[.^$*+?()\[|\\]")
"""The characters of literal text that do not stand for themselves."""
_ATOM = re.compile(r"(?P<atom>\\\W|\\_|.)(?P<repeat>[?*+]*)", re.DOTALL)
_MEANINGS = {
    ".": "stands for any character",
    "?": "makes what is before it optional, and does not itself match",
    "*": "repeats what is before it, and is no wildcard",
    "+": "repeats what is before it, and does not itself match",
    "(": "opens a group, and does not itself match",
}
_READING = Reading(empty_is_absent=True)


class _Unmodelled(Exception):
    pass


@dataclass(frozen=True)
class RegexTextGrammar:
    wildcard = None
    optional_query = False
    respelling = None

    def parse(self, text: str) -> Tree:
        if too_large := past_our_limits(text):
            return too_large
        parts: list[Part] = []
        problems: list[Problem] = []
        seen: set[str] = set()
        for found in scan(text):
            if isinstance(found, Text):
                parts.append(found)
            elif found.closed and re.fullmatch(r"\w+", found.body):
                parts.append(expression := _variable(found))
                problems += _name_problems(expression.slots[0], seen)
            else:
                parts.append(overlooked(found))
                problems.append(unknown_spelling(found, "SDK v1", None))
        return Tree(text, tuple(parts), faults=_faults(Tree(text, tuple(parts)), problems), surprises=_surprises(parts))

    def pattern(self, tree: Tree, handler: Handler | None) -> Pattern:
        if tree.faults:
            start = re.split(rf".?(?:{SPECIAL.pattern}|[{{}}])", tree.text, maxsplit=1, flags=re.DOTALL)[0]
            return Faulty(tree, tree.faults[0], "" if "|" in tree.text else start)
        return LongestFirst(tree, _pieces(tree), _READING)

    def respelled(self, tree: Tree, values: Mapping[str, Value], uri: str) -> str:
        return uri


def _variable(braces: Braces) -> Expression:
    name, (start, end) = braces.body, braces.span
    slot = Slot(
        variable=Variable(name, ""),
        span=(start + 1, end - 1),
        meaning="one segment, not decoded",
        stops="/",
        declared=name,
        unnameable=why_impossible(name),
    )
    return Expression(braces.operator, (slot,), braces.span, "simple")


def _name_problems(slot: Slot, seen: set[str]) -> list[Problem]:
    name = slot.variable.name
    if name in seen:
        return [Problem("repeated-variable", f"{clip(name)} is used twice; rename one.", slot.span)]
    seen.add(name)
    return [] if name.isidentifier() else [Problem("bad-name", f"{quoted(name)} is not a name.", slot.span)]


def _faults(tree: Tree, problems: list[Problem]) -> tuple[Fault, ...]:
    literal = "".join(part.text for part in tree.parts if isinstance(part, Text))
    if not (problems or "}" in literal or SPECIAL.search(literal.replace(".", ""))):
        return ()
    if error := regex_error(tree.text.replace("{", "(?P<").replace("}", ">[^/]+)")):
        message = f"SDK v1 reads a template's text as a regular expression, and this is none: {error}."
        whole = Problem("regex-literal", message, (0, len(tree.text)))
        return tuple(Fault(problem, "breaks-reads", error) for problem in problems or [whole])
    try:
        if problems or "}" in literal:
            raise _Unmodelled
        _pieces(tree)
    except _Unmodelled:
        return (unmodelled(f"SDK v1 reads {clip(tree.text, 60)} as a regular expression that"),)
    return _anchor_faults(tree)


def _surprises(parts: list[Part]) -> tuple[Problem, ...]:
    """Point out the first character of each kind that does not stand for itself."""
    found: dict[str, Problem] = {}
    for part in (part for part in parts if isinstance(part, Text)):
        for special in re.finditer(rf"\\.|{SPECIAL.pattern}", part.text, re.DOTALL):
            char, at = special[0], part.span[0] + special.start()
            if char in _MEANINGS:
                code = "regex-dot" if char == "." else "regex-special"
                message = f"SDK v1 reads the text as a regular expression, so {quoted(char)} {_MEANINGS[char]}."
                found.setdefault(code, Problem(code, message, (at, at + 1)))
    return tuple(found.values())


def _anchor_faults(tree: Tree) -> tuple[Fault, ...]:
    """An anchor in the middle, as in OData's "$metadata", can never hold."""
    for found in re.finditer(r"\\.|[$^]", tree.text, re.DOTALL):
        span: Span = found.span()
        beyond = tree.text[span[1] :] if found[0] == "$" else tree.text[: span[0]]
        if found[0] in ("$", "^") and beyond:
            if re.search(r"\w(?![?*}\w])|\w\w|[/:](?![?*])|\}(?!\?)", re.sub(r"\{\w+\}\?", "", beyond)):
                message = f"SDK v1 reads {quoted(found[0])} as a regular expression's anchor, which cannot hold here."
                return (Fault(Problem("regex-literal", message, span), "never-matches"),)
            return (unmodelled(f"The anchor in {clip(tree.text, 60)}", span),)
    return ()


def _pieces(tree: Tree) -> tuple[Piece, ...]:
    pieces: list[Piece] = []
    for part in tree.parts:
        if isinstance(part, Expression):
            pieces.append(Run(part.slots[0], "/"))
            continue
        text = part.text
        if pieces and text.startswith("?") and isinstance(pieces[-1], Run):
            pieces[-1], text = pieces[-1]._replace(optional=True), text[1:]
        pieces += [_piece(found["atom"], found["repeat"]) for found in _ATOM.finditer(text)]
    return joined(pieces)


def _piece(atom: str, repeat: str) -> Piece:
    if atom in ("[", "|", "\\", "?", "*", "+") or len(repeat) > 1 or (repeat and atom in "()^$"):
        raise _Unmodelled
    if atom in "()^$":  # A plain group changes nothing, and neither does an anchor at its own end.
        return Fixed("")
    if atom != "." and not repeat:
        return Fixed(atom[-1])
    only = "" if atom == "." else atom[-1]
    return Run(stops="\n", only=only, optional=repeat in ("?", "*"), single=repeat in ("", "?"))
