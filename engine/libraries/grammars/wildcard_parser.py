"""Reads a template as a release of FastMCP does."""

import re
from dataclasses import replace

from engine import limits
from engine.handlers.names import why_not_python
from engine.libraries.grammars.grammar import overlooked, regex_error, unknown_spelling, unmodelled
from engine.libraries.grammars.wildcard_traits import WildcardTraits
from engine.model.problems import Problem, Span
from engine.template.operators import OPERATORS
from engine.template.scanner import Braces, scan
from engine.template.syntax import Expression, Fault, Part, Slot, Text, Tree, Variable
from engine.wording import clip


class WildcardParser:
    def __init__(self, grammar: WildcardTraits, text: str) -> None:
        self._grammar, self._text = grammar, text
        self._problems: list[Problem] = []
        self._unusable: list[Problem] = []
        """What makes the library's regular expression invalid."""
        self._unmodelled: list[Fault] = []
        self._surprises: list[Problem] = []
        self._first_uses: dict[str, Slot] = {}
        self._spellings: dict[str, str] = {}
        self._since_variable: str | None = None
        self._in_query = False
        self._has_query = False

    def tree(self) -> Tree:
        parts = tuple(
            self._text_part(found) if isinstance(found, Text) else self._braces(found) for found in scan(self._text)
        )
        slots = (slot for part in parts if isinstance(part, Expression) for slot in part.slots)
        if both := next((slot for slot in slots if slot.key and slot.variable.name in self._first_uses), None):
            self._unmodelled.append(unmodelled("A variable that is both in the path and in the query", both.span))
        if self._grammar.has_written_query(self._text):
            self._check_continuation(parts)
        return Tree(self._text, parts, tuple(self._problems[: limits.PROBLEMS]), self._faults(), tuple(self._surprises))

    def _faults(self) -> tuple[Fault, ...]:
        if self._unmodelled or not self._unusable:
            return tuple(self._unmodelled[:1])
        if self._grammar.survives_bad_patterns:
            return tuple(Fault(problem, "never-matches") for problem in self._unusable[: limits.PROBLEMS])
        error = regex_error(self._regex()) or ""
        return tuple(Fault(problem, "breaks-reads", error) for problem in self._unusable[: limits.PROBLEMS])

    def _regex(self) -> str:
        """Write the expression that the library fails to compile, for the position in its message."""
        pieces = ["^"]
        for found in scan(self._text):
            if isinstance(found, Text):
                pieces.append(re.escape(found.text))
            elif not (self._grammar.optional_query and found.body.startswith("?")):
                pieces.append(f"(?P<{found.body.removesuffix('*')}>{'.' if found.body.endswith('*') else '[^/]'}+)")
        return "".join(pieces)

    def _text_part(self, part: Text) -> Text:
        if self._since_variable is not None:
            self._since_variable += part.text
        if "#" in part.text and self._grammar.written_query == "can be continued":
            self._in_query = "?" in part.text.partition("#")[2]
        elif "?" in part.text and self._grammar.has_written_query(self._text):
            self._in_query = True
        return part

    def _braces(self, braces: Braces) -> Expression:
        grammar, symbol = self._grammar, braces.operator.symbol
        problem = unknown_spelling(braces, grammar.title, grammar.wildcard)
        is_query = (symbol == "?" and grammar.optional_query) or (symbol == "&" and grammar.several_queries)
        later = self._text[braces.span[0] :]
        if grammar.refuses_operators and re.match(r"\{(?:[+#./;]|[a-zA-Z_][\w-]*,[^}]+\})", later):
            self._problems.append(problem)
        elif braces.closed and braces.body not in ("", symbol if is_query else ""):
            return self._query(braces) if is_query else self._variable(braces, problem)
        elif is_query and re.match(r"\{.[^}]+\}", later) and (grammar.several_queries or not self._has_query):
            self._problems.append(problem)
        else:
            self._unmodelled.append(Fault(problem, "unmodelled"))
        return overlooked(braces)

    def _declared(self, written: str, span: Span) -> str:
        """Give the parameter that a name asks for."""
        name = written.replace("-", "_") if self._grammar.hyphens else written
        if (other := self._spellings.setdefault(name, written)) != written:
            message = f"{clip(other)} and {clip(written)} would both go to {clip(name)}; rename one."
            self._problems.append(Problem("repeated-variable", message, span))
        return name

    def _query(self, braces: Braces) -> Expression:
        grammar = self._grammar
        if self._has_query and not grammar.several_queries:
            message = f"{grammar.title} reads only the first {{?…}}, so the keys of this one are never given."
            self._surprises.append(Problem("ignored-query", message, braces.span))
            return overlooked(braces)._replace(slots=(), label="ignored")
        self._has_query = True
        slots = []
        for spec, span in braces.specs():
            is_list = grammar.query_lists and spec.strip().endswith("*")
            key = spec.strip().removesuffix("*") if is_list else spec.strip()
            name = self._declared(key, span)
            if key.endswith("*"):
                message = f"{grammar.title} has no lists in a query; drop the star."
                self._problems.append(Problem("unsupported-explode", message, span))
            slots.append(
                Slot(
                    variable=Variable(name, braces.operator.symbol, is_list),
                    span=span,
                    meaning="a list of the key's values; optional" if is_list else "optional, in any order",
                    is_list=is_list,
                    key=key,
                    declared=name,
                    unnameable=why_not_python(name),
                )
            )
        return Expression(braces.operator, tuple(slots), braces.span, braces.operator.name)

    def _variable(self, braces: Braces, problem: Problem) -> Expression:
        grammar, written = self._grammar, braces.body.removesuffix("*")
        span = (braces.span[0] + 1, braces.span[0] + 1 + len(written))
        is_seen = re.fullmatch(r"[\w-]+" if grammar.hyphens else r"\w+", written)
        declared = self._declared(written, span) if is_seen else None
        name = (
            _as_name(written) if grammar.any_name else declared or written.replace("-", "_" if grammar.hyphens else "-")
        )
        if not name.isidentifier():
            if ">" in name:
                self._unmodelled.append(Fault(problem, "unmodelled"))
            self._unusable.append(problem)
            if not is_seen:
                return overlooked(braces)
        slot = self._slot(Variable(name, "", braces.body.endswith("*")), span, declared)
        self._since_variable = ""
        return Expression(
            OPERATORS[""],
            (self._checked_for_repeats(slot),),
            braces.span,
            "wildcard" if slot.keeps_slashes else "simple",
        )

    def _slot(self, variable: Variable, span: Span, declared: str | None) -> Slot:
        stops, meaning = "/", "one segment"
        delimiter = (self._since_variable or "")[-1:]
        if self._in_query:
            stops, meaning = (
                "&#" if self._grammar.written_query == "can be continued" else "&",
                "required here; may be empty",
            )
        elif variable.explode:
            stops, meaning = "", "keeps slashes"
        elif self._grammar.delimits and not (delimiter.isalnum() or delimiter in "/%"):
            stops += delimiter
        return Slot(
            variable=variable,
            span=span,
            meaning=meaning,
            stops=stops,
            keeps_slashes=not stops,
            declared=declared,
            unnameable=why_not_python(declared or variable.name),
        )

    def _checked_for_repeats(self, slot: Slot) -> Slot:
        first = self._first_uses.setdefault(slot.variable.name, slot)
        if first is slot:
            return slot
        if not self._grammar.repeats or self._text[slice(*first.span)] != self._text[slice(*slot.span)]:
            message = f"{clip(slot.variable.name)} is used twice; rename one."
            self._unusable.append(Problem("repeated-variable", message, slot.span))
        elif first.variable != slot.variable:
            self._unmodelled.append(unmodelled("A variable that is used both with and without a star", slot.span))
        return replace(slot, stops=first.stops, keeps_slashes=first.keeps_slashes, meaning="the same value again")

    def _check_continuation(self, parts: tuple[Part, ...]) -> None:
        """After a written query, only one `{&…}` at the very end, with plain keys of its own, is modelled."""
        queries = [part for part in parts if isinstance(part, Expression) and any(each.key for each in part.slots)]
        if not queries:
            return
        keys = [slot.key or "" for slot in queries[0].slots]
        is_last = queries[0] is parts[-1] and queries[0].operator.symbol == "&" and self._in_query
        if not is_last or "#" in self._text or not all(self._is_own_key(key) for key in keys):
            self._unmodelled.append(unmodelled("A query that is partly written out and partly an expression"))

    def _is_own_key(self, key: str) -> bool:
        return bool(re.fullmatch(r"[\w-]+", key, re.ASCII)) and f"&{key}=" not in self._text


def _as_name(written: str) -> str:
    name = re.sub(r"\W", "_", written)
    if not name.isidentifier():
        name = re.sub(r"[^a-zA-Z0-9_]", "_", name)
    return name if name.isidentifier() else f"_{name}"
