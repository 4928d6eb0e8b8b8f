"""Template text cut into literal text and braces. Every spelling is accepted; a library's grammar gives it meaning."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from engine.model.problems import Span
from engine.template.operators import OPERATORS, Operator
from engine.template.syntax import Text

# expression = "{" [ operator ] variable-list "}"
# An unclosed one reaches as far as it still looks like an expression.
_EXPRESSION = re.compile(r"\{(?P<closed>[^{}]*)\}|\{(?P<open>[+#./;?&]?[\w,*]*)")


class Braces(NamedTuple):
    body: str
    span: Span
    closed: bool

    @property
    def operator(self) -> Operator:
        return OPERATORS.get(self.body[:1], OPERATORS[""])

    @property
    def written(self) -> str:
        return f"{{{self.body}}}" if self.closed else f"{{{self.body}"

    def specs(self, skip: int | None = None) -> Iterator[tuple[str, Span]]:
        """Split what follows the operator, or the first `skip` characters, at its commas."""
        skip = len(self.operator.symbol) if skip is None else skip
        start = self.span[0] + 1 + skip
        for spec in self.body[skip:].split(",") if self.body[skip:] else ():
            yield spec, (start, start + len(spec))
            start += len(spec) + 1


def scan(text: str) -> Iterator[Text | Braces]:
    position = 0
    for found in _EXPRESSION.finditer(text):
        if found.start() > position:
            yield Text(text[position : found.start()], (position, found.start()))
        closed = found["closed"] is not None
        yield Braces(found["closed"] if closed else found["open"], found.span(), closed)
        position = found.end()
    if position < len(text):
        yield Text(text[position:], (position, len(text)))
