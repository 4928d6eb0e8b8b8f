"""The pattern of every library but SDK v2: a URI is cut up, its path is split, and its query is read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote, unquote, unquote_plus

from engine.model.problems import Span
from engine.template.longest import Splitter
from engine.template.longest_miss import explain_split
from engine.template.pattern import CannotTell, Capture, Miss, Pattern, QueryKey, Value, Values
from engine.template.pieces import Fixed, Piece, Run
from engine.template.syntax import Slot, Tree


@dataclass(frozen=True)
class Reading:
    """How a URI is read for one template."""

    decodes: bool = False
    drops_fragment: bool = False
    query: Literal["matched", "keys", "trailing keys"] = "matched"
    """A query is matched like any text; or cut off and read as keys; or matched but for known keys at its end."""
    keeps_blank_values: bool = True
    comma_lists: frozenset[str] = frozenset()
    """The query variables whose one value is a list, split at commas."""
    repeats_agree: bool = False
    """A variable that is used twice has one value. Otherwise the last counts."""
    empty_is_absent: bool = False
    """An optional variable that takes nothing has no value."""
    longest_segment: int | None = None
    longest_ambiguous_uri: int | None = None
    """Past this, a library that has to search for the split may give up."""
    newline_may_follow: bool = False


class LongestFirst(Pattern):
    def __init__(self, tree: Tree, pieces: Sequence[Piece], reading: Reading) -> None:
        self.tree, self.reading = tree, reading
        self.splitter = Splitter(pieces, newline_may_follow=reading.newline_may_follow)
        self._head = self.splitter.head
        self._runs = [(piece.slot.variable.name, piece) for piece in pieces if isinstance(piece, Run) and piece.slot]
        self._by_key = {slot.key: slot for slot in tree.query_slots}
        self.must_agree = reading.repeats_agree and len(dict(self._runs)) < len(self._runs)
        needs_no_check = self.splitter.is_unambiguous and not self.must_agree and reading.longest_segment is None
        self._checked_split = self.splitter.split if needs_no_check else self._spans

    def _path_and_query(self, uri: str) -> tuple[str, str]:
        if self.reading.drops_fragment:
            uri = uri.partition("#")[0]
        if self.reading.query == "matched":
            return uri, ""
        if self.reading.query == "keys":
            path, _, query = uri.partition("?")
            return path, query
        kept = uri.split("&")
        while len(kept) > 1 and "=" in kept[-1] and kept[-1].partition("=")[0] in self._by_key:
            kept.pop()
        path = "&".join(kept)
        if uri.count("?") > 1:
            raise CannotTell(f'a second "?" in the query of {self.tree.text} is not modelled')
        return path, uri[len(path) + 1 :]

    def _long_segment(self, path: str) -> bool:
        limit = self.reading.longest_segment
        return limit is not None and len(path) > limit and max(map(len, path.partition("?")[0].split("/"))) > limit

    def _spans(self, path: str) -> list[Span] | None:
        spans = None if self._long_segment(path) else self.splitter.split(path)
        if spans is None or self.splitter.is_unambiguous:
            return spans if spans is None or not self.must_agree or self._agree(path, spans) else None
        if len(path) > (self.reading.longest_ambiguous_uri or len(path)):
            raise CannotTell(f"on a URI this long, the library may give up matching {self.tree.text}")
        if self.must_agree and not self._agree(path, spans):
            raise CannotTell(f"{self.tree.text} repeats a variable and can be split in several ways")
        return spans

    def _agree(self, path: str, spans: list[Span]) -> bool:
        first: dict[str, str] = {}
        taken = zip(self._runs, spans, strict=True)
        return all(first.setdefault(name, path[start:end]) == path[start:end] for (name, _), (start, end) in taken)

    def match(self, uri: str) -> Values | None:
        if not uri.startswith(self._head):
            return None
        path, query = self._path_and_query(uri) if "?" in uri or "#" in uri or "&" in uri else (uri, "")
        if (spans := self._checked_split(path)) is None:
            return None
        values: Values = {}
        for index, (name, run) in enumerate(self._runs):
            start, end = spans[index]
            raw = path[start:end]
            if run.splits_at and run.splits_at in raw:
                values[name] = raw.split(run.splits_at)
            elif raw or not self.reading.empty_is_absent:
                values[name] = unquote(raw) if self.reading.decodes else raw
        if query and self._by_key:
            for name, spans in self._given(uri).items():
                values[name] = self._query_value(name, [uri[start:end] for start, end in spans])
        return values

    def _query_value(self, name: str, given: list[str]) -> Value:
        if name in self.reading.comma_lists:
            return [unquote_plus(item) for item in given[0].split(",")] if given[0] else []
        slot = next(slot for slot in self._by_key.values() if slot.variable.name == name)
        return [unquote_plus(each) for each in given] if slot.is_list else unquote_plus(given[0])

    def _given(self, uri: str) -> dict[str, list[Span]]:
        """Find the values of each query variable that the URI gives."""
        given: dict[str, list[Span]] = {}
        for key in self.query_keys(uri):
            if key.use == "used":
                given.setdefault(self._by_key[key.key].variable.name, []).append(key.value)
        return given

    def query_keys(self, uri: str) -> list[QueryKey]:
        path, query = self._path_and_query(uri)
        taken = {name for name, _ in self._runs}
        keys: list[QueryKey] = []
        start = len(path) + 1
        for pair in query.split("&"):
            written, _, value = pair.partition("=")
            key, end = unquote_plus(written), start + len(pair)
            if pair:
                use = self._use(self._by_key.get(key), value, taken)
                keys.append(QueryKey(key, (start, start + len(written)), (end - len(value), end), use))
            start = end + 1
        return keys

    def _use(self, slot: Slot | None, value: str, taken: set[str]) -> Literal["used", "repeated", "ignored", "blank"]:
        if slot is None:
            return "ignored"
        if not value and not self.reading.keeps_blank_values:
            return "blank"
        if slot.variable.name in taken:
            return "repeated"
        if not slot.is_list:
            taken.add(slot.variable.name)
        return "used"

    def captures(self, uri: str) -> list[Capture]:
        spans = self._spans(self._path_and_query(uri)[0]) or []
        in_path = {
            name: Capture(name, (start, end))
            for (name, _), (start, end) in zip(self._runs, spans, strict=False)
            if start < end or not self.reading.empty_is_absent
        }
        in_query = (
            Capture(name, (spans[0][0], spans[-1][1]), tuple(spans) if len(spans) > 1 else None)
            for name, spans in self._given(uri).items()
        )
        return [*in_path.values(), *in_query]

    def gives_list(self, name: str) -> bool:
        return name in self.reading.comma_lists or super().gives_list(name)

    @property
    def keeps_blank_values(self) -> bool:
        return self.reading.keeps_blank_values

    def ignored_fragment(self, uri: str) -> str:
        return "".join(uri.partition("#")[1:]) if self.reading.drops_fragment else ""

    def miss(self, uri: str) -> Miss | None:
        if self.match(uri) is not None:
            return None
        path, _ = self._path_and_query(uri)
        if self.splitter.split(path) is None:
            return explain_split(self.splitter, path)
        agreed = len("".join(self.tree.literals))
        if self._long_segment(path):
            message = f"where variables share a segment, none may pass {self.reading.longest_segment} characters"
            return Miss("too-long", (len(self._head), len(path)), message, agreed)
        return Miss("fault", (len(self._head), len(path)), "a variable that is used twice needs the same value", agreed)

    def expand(self, variables: Mapping[str, str | Sequence[str]]) -> str:
        def items(slot: Slot) -> list[str]:
            value = variables.get(slot.variable.name, [])
            safe = "/" if slot.keeps_slashes else ""
            return [quote(item, safe=safe) for item in ([value] if isinstance(value, str) else value)]

        uri = ""
        for piece in self.splitter.pieces:
            if not isinstance(piece, Run):
                uri += piece.text
            elif piece.slot:
                uri += ",".join(items(piece.slot))
            elif not piece.optional:
                uri += piece.only or "."
        pairs = [f"{slot.key}={item}" for slot in self._by_key.values() for item in items(slot)]
        opening = "?" if self.reading.query == "keys" else "&"
        return uri + opening + "&".join(pairs) if pairs else uri

    def required_texts(self) -> Iterable[str]:
        return (piece.text for piece in self.splitter.pieces if isinstance(piece, Fixed))
