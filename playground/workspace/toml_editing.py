"""Changing single values in TOML's layout, and nothing around them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from playground.workspace.toml_layout import (
    Item,
    Items,
    Keys,
    bracketed,
    comment_lines,
    elements,
    keys_of,
    split_pair,
    value_of,
)


@dataclass
class Section:
    """A header and the pairs below it."""

    header: Item
    keys: Keys = ()
    pairs: list[Item] = field(default_factory=list)

    def __str__(self) -> str:
        return "".join(item.gap + item.above + item.text + item.after for item in (self.header, *self.pairs))


def written(value: object) -> str:
    """Write a value in TOML 1.0, whose strings, arrays and numbers are JSON's."""
    if isinstance(value, dict):
        pairs = ", ".join(
            f"{key if key.isidentifier() and key.isascii() else written(key)} = {written(item)}"
            for key, item in value.items()
        )
        return f"{{ {pairs} }}" if pairs else "{}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def rearranged(array: Items, items: Sequence[Item], *, one_a_line: bool = False) -> str:
    """Write an array with these items, some its own and some new, and with its gaps where they were."""
    one_a_line = one_a_line or any("\n" in item.gap + item.after for item in array.items)
    indent = array.items[-1].above.rpartition("\n")[2] if array.items else "  "
    gaps = [item.gap for item in array.items] or [array.end.rstrip(" ") or ("\n" if one_a_line else "")]
    placed = []
    for place, item in enumerate(items):
        gap = gaps[place] if place < len(gaps) else "" if one_a_line else " "
        if one_a_line:
            item = replace(item, above=item.above or indent, after=item.after or "\n")
        placed.append(replace(item, gap=gap))
    free_standing = "".join(gap for gap in gaps[len(items) :] if "#" in gap)
    end = array.end if array.items else ""
    return bracketed("[]", Items(placed, free_standing + end, array.ends_in_comma or (one_a_line and not array.items)))


def _replaced(old: str, value: object) -> str:
    """Write a value in place of another. The elements that an array keeps keep their comments."""
    if not (isinstance(value, list) and old.startswith("[")):
        return written(value)
    array = elements(old)
    if not value and "#" not in old:
        return "[]"
    known = [value_of(item.text) for item in array.items]
    added = [written(each) for each in value if each not in known]
    items = []
    for item, old_value in zip(array.items, known, strict=True):
        if old_value in value:
            items.append(item)
        elif added:  # It was renamed.
            items.append(replace(item, text=added.pop(0)))
    return rearranged(array, [*items, *map(Item, added)])


def _starts_with(keys: Keys, start: Keys) -> bool:
    return keys[: len(start)] == start


def _set_existing(pairs: Sequence[Item], keys: Keys, value: object) -> bool:
    """Change the pair that is the key or holds it, if there is one."""
    for pair in pairs:
        if _starts_with(keys, own := keys_of(pair)):
            opening, old = split_pair(pair.text)
            pair.text = opening + (_replaced(old, value) if own == keys else set_inline(old, keys[len(own) :], value))
            return True
    return False


def _new_pair(keys: Keys, value: object) -> str:
    return f"{'.'.join(keys)} = {written(value)}"


def set_inline(table: str, keys: Keys, value: object) -> str:
    """Set a key of an inline table."""
    inner = elements(table)
    if not _set_existing(inner.items, keys, value):
        inner.items.append(Item(_new_pair(keys, value), gap=" "))
        inner.end = inner.end or " "
    return bracketed("{}", inner)


def remove_inline(element: Item, key: str) -> None:
    """Remove a key from an array's inline table. Comments within its value move above the table."""
    inner = elements(element.text)
    gone = [pair for pair in inner.items if keys_of(pair)[0] == key]
    inner.items = [pair for pair in inner.items if keys_of(pair)[0] != key]
    element.text = bracketed("{}", inner)
    element.above = "".join(map(comment_lines, gone)) + element.above


def set_value(sections: Sequence[Section], keys: Keys, value: object) -> None:
    """Set a key, given from the document's root, in the one of these sections that holds it."""
    section = max((each for each in sections if _starts_with(keys, each.keys)), key=lambda each: len(each.keys))
    within = keys[len(section.keys) :]
    if not _set_existing(section.pairs, within, value):
        indent = section.pairs[-1].above.rpartition("\n")[2] if section.pairs else ""
        section.pairs.append(Item(_new_pair(within, value), above=indent, after="\n"))


def remove_key(sections: list[Section], key: str) -> None:
    """Remove a key of the first section, with its sub-tables. Their comments stay in that section."""
    table = sections[0]
    gone = [pair for pair in table.pairs if keys_of(pair)[0] == key]
    table.pairs = [pair for pair in table.pairs if keys_of(pair)[0] != key]
    for section in sections[1:]:
        if _starts_with(section.keys, (*table.keys, key)):
            gone += [section.header, *section.pairs]
    sections[1:] = [section for section in sections[1:] if not _starts_with(section.keys, (*table.keys, key))]
    last = table.pairs[-1] if table.pairs else table.header
    last.after += "".join(map(comment_lines, gone))
