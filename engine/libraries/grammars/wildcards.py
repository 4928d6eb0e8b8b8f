"""FastMCP's grammar: `{name}`, `{name*}` and optional query keys."""

import re
from collections.abc import Mapping
from typing import Literal

from engine import limits
from engine.handlers.handler import Handler
from engine.handlers.types import takes_only_lists
from engine.libraries.grammars.grammar import past_our_limits
from engine.libraries.grammars.respelling import literal_pieces, respelled
from engine.libraries.grammars.wildcard_parser import WildcardParser
from engine.libraries.grammars.wildcard_traits import WildcardTraits
from engine.template.longest_first import LongestFirst, Reading
from engine.template.pattern import Faulty, Pattern, Value
from engine.template.pieces import Fixed, Piece, Run, joined
from engine.template.syntax import Tree

_LONGEST_SHARED_SEGMENT = 256


class WildcardGrammar(WildcardTraits):
    def parse(self, text: str) -> Tree:
        return past_our_limits(text) or WildcardParser(self, text).tree()

    def pattern(self, tree: Tree, handler: Handler | None) -> Pattern:
        if tree.faults:
            start = re.split(r"[^\w:/.-]", tree.text, maxsplit=1, flags=re.ASCII)[0]
            return Faulty(tree, tree.faults[0], start if self.survives_bad_patterns else "")
        pieces: list[Piece] = []
        for literal, slot in zip(tree.literals, [*tree.path_slots, None], strict=True):
            pieces += literal_pieces(literal) if self.encoded_literals else [Fixed(literal)]
            if slot:
                pieces.append(Run(slot, "\n" if slot.keeps_slashes else slot.stops, optional="&" in slot.stops[:1]))
        return LongestFirst(tree, joined(pieces), self._reading(tree, handler))

    def _reading(self, tree: Tree, handler: Handler | None) -> Reading:
        query: Literal["matched", "keys", "trailing keys"] = "keys" if self.optional_query else "matched"
        if self.has_written_query(tree.text):
            continued = self.written_query == "can be continued" and tree.query_slots
            query = "trailing keys" if continued else "matched"
        parameters = handler.by_name if handler and self.query_lists else {}
        scalars = (slot.variable.name for slot in tree.query_slots if not slot.is_list)
        before_query = "{}".join(tree.literals).partition("?")[0]
        shares_a_segment = self.delimits and any(segment.count("{}") > 1 for segment in before_query.split("/"))
        return Reading(
            decodes=True,
            drops_fragment=self.drops_fragment and "#" not in tree.text,
            query=query,
            keeps_blank_values=self.blank_values,
            comma_lists=frozenset(n for n in scalars if n in parameters and takes_only_lists(parameters[n].annotation)),
            repeats_agree=True,
            longest_segment=_LONGEST_SHARED_SEGMENT if shares_a_segment else None,
            longest_ambiguous_uri=limits.URI_LENGTH if self.repeats else None,
            newline_may_follow=True,
        )

    def respelled(self, tree: Tree, values: Mapping[str, Value], uri: str) -> str:
        if self.respelling is None:
            return uri
        return respelled(self.respelling, tree, values, uri, written_query=self.has_written_query(tree.text))
