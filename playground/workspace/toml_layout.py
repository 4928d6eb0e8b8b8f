"""Valid TOML cut into items that keep their comments, so that they can be changed and moved one by one.

tomllib reads every value; only the layout is known here. tomlkit cannot serve: it reorders interleaved tables, and
gives the comment above a table to the table before.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Keys = tuple[str, ...]

_TOKEN = re.compile(
    r"""
      "{3} (?: [^"\\] | \\. | "(?!"") )*+ "{3,5}   # ml-basic-string
    | '{3} .*? '{3,5}                              # ml-literal-string
    | " (?: [^"\\] | \\. )*+ "                     # basic-string
    | ' [^']* '                                    # literal-string
    | \# [^\n]*                                    # comment
    | [^\s"'\#\[\]{},=]+
    | .
    """,
    re.VERBOSE | re.DOTALL,
)
_COMMENT = re.compile(r"#[^\n]*")


@dataclass
class Item:
    """A table's header, a `key = value` pair, or an element of an array."""

    text: str
    above: str = ""
    """The comment lines right above it, and its indentation."""
    after: str = ""
    """The rest of its line, and comment lines right below it that a blank line sets apart from the next item."""
    gap: str = ""
    """The blank lines and free-standing comments before it. They stay where they are when the item moves."""


@dataclass
class Items:
    items: list[Item]
    end: str = ""
    """The gap after the last item."""
    ends_in_comma: bool = False


def _spans(text: str, separator: str) -> Iterator[tuple[int, int]]:
    """Find the text between the separators that are outside any bracket, less space and comments around it."""
    depth, start, end = 0, None, 0
    for token in _TOKEN.finditer(text):
        first = token[0][0]
        if first == separator and depth == 0:
            if start is not None:
                yield start, end
            start = None
        elif first != "#" and not first.isspace():
            start, end = token.start() if start is None else start, token.end()
            if first in "[{":
                depth += 1
            elif first in "]}":
                depth -= 1
    if start is not None:
        yield start, end


def _without_comma(between: str) -> str:
    return re.sub(r"(#[^\n]*)|,", r"\1", between)


def _shared_out(between: str, *, has_previous: bool, has_next: bool) -> tuple[str, str, str]:
    """Divide what lies between two items into the first one's `after`, the gap, and the second one's `above`."""
    *lines, indent = between.split("\n")
    if not lines:
        return "", between, ""
    first, last = 1 if has_previous else 0, len(lines)
    while has_next and last > first and lines[last - 1].strip():
        last -= 1
    while has_previous and first < last and lines[first].strip():
        first += 1
    after, gap, above = (
        "".join(f"{line}\n" for line in part) for part in (lines[:first], lines[first:last], lines[last:])
    )
    return (after, gap, above + indent) if has_next else (after, gap + indent, "")


def _cut(text: str, separator: str) -> Items:
    items: list[Item] = []
    done = 0
    for start, end in _spans(text, separator):
        between = _without_comma(text[done:start])
        # What follows an opening bracket on its line is about the whole array.
        opening = between[: between.find("\n") + 1] if separator == "," and not items else ""
        if opening and "\n" not in between[len(opening) :]:
            after, gap, above = "", "", between[len(opening) :]
        else:
            after, gap, above = _shared_out(between[len(opening) :], has_previous=bool(items), has_next=True)
        if items:
            items[-1].after = after
        items.append(Item(text[start:end], above, gap=opening + gap))
        done = end
    rest = _without_comma(text[done:])
    after, gap, _ = _shared_out(rest, has_previous=bool(items), has_next=False)
    if items:
        items[-1].after = after
    return Items(items, gap, ends_in_comma=rest != text[done:])


def statements(document: str) -> Items:
    """Cut a document that ends in a line break into its headers and pairs."""
    return _cut(document, "\n")


def elements(value: str) -> Items:
    """Cut an array or an inline table, given with its brackets."""
    return _cut(value[1:-1], ",")


def bracketed(brackets: str, inner: Items) -> str:
    """Write the elements back between `brackets`, such as "[]"."""
    pieces = [brackets[0]]
    for item in inner.items:
        on_a_new_line = (pieces[-1] + item.gap).endswith("\n")
        above = item.above if on_a_new_line or "#" not in item.above else f"\n{item.above}"
        comma = "," if item is not inner.items[-1] or inner.ends_in_comma else ""
        pieces.append(item.gap + above + item.text + comma + item.after)
    return "".join([*pieces, inner.end, brackets[1]])


def split_pair(pair: str) -> tuple[str, str]:
    """Split `key = value` in front of the value."""
    equals = next(token for token in _TOKEN.finditer(pair) if token[0] == "=")
    value = pair[equals.end() :].lstrip()
    return pair[: len(pair) - len(value)], value


def keys_of(item: Item) -> Keys:
    """Give the dotted key of a pair or a header."""
    key = item.text.strip("[]") + "=" if item.text.startswith("[") else split_pair(item.text)[0]
    keys: list[str] = []
    table: Any = tomllib.loads(f"{key}0")
    while isinstance(table, dict):
        ((name, table),) = table.items()
        keys.append(name)
    return tuple(keys)


def value_of(text: str) -> object:
    return tomllib.loads(f"value = {text}")["value"]


def comment_lines(item: Item) -> str:
    """Give all of an item's comments, those within it too, one a line."""
    within = [token[0] for token in _TOKEN.finditer(item.text) if token[0].startswith("#")]
    comments = [*_COMMENT.findall(item.gap + item.above), *within, *_COMMENT.findall(item.after)]
    return "".join(f"{comment}\n" for comment in comments)
