"""Narrows thousands of templates to the few that could match a URI. It only filters; the matcher decides."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

Snippet = tuple[str, ...]
"""Four characters in a row."""


def _snippets(text: str) -> Iterator[Snippet]:
    return zip(text, text[1:], text[2:], text[3:], strict=False)


def snippets_of(texts: Iterable[str]) -> frozenset[Snippet]:
    return frozenset(snippet for text in texts for snippet in _snippets(text))


class LiteralIndex:
    """Files each template, by its rank, under its rarest snippet."""

    def __init__(self, templates: Sequence[frozenset[Snippet]]) -> None:
        uses = Counter(chain.from_iterable(templates))
        self._filed: dict[Snippet, list[int]] = {}
        for rank, snippets in enumerate(templates):
            self._filed.setdefault(min(snippets, key=uses.__getitem__, default=()), []).append(rank)
        self._always = self._filed.pop((), [])

    def candidates(self, uri: str) -> list[int]:
        found = self._always.copy()
        for snippet in self._filed.keys() & _snippets(uri):
            found += self._filed[snippet]
        found.sort()
        return found
