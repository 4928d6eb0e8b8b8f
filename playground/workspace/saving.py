"""A workspace as TOML. Only what has changed is rewritten, and a comment travels with its entry."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from engine.model import RULES
from playground.workspace.data import LISTS, to_data
from playground.workspace.lineage import Lineage, Sources, paired, with_equals_paired
from playground.workspace.model import Workspace
from playground.workspace.schema import read_workspace
from playground.workspace.toml_editing import Section, rearranged, remove_inline, remove_key, set_inline, set_value
from playground.workspace.toml_layout import Item, Keys, elements, keys_of, split_pair, statements

Entry = dict[str, Any]

_BOM = "\ufeff"
_POLICY_DEFAULTS = {**{rule.switch: True for rule in RULES.values()}, "exempt_params": []}


def to_toml(workspace: Workspace, base: str = "", lineage: Lineage | None = None) -> str:
    """Write the workspace over `base`, the valid text of the file as it was opened.

    Without a lineage, all that has changed since is taken for a single edit.
    """
    loaded = read_workspace("The file", base) if base else None
    new = to_data(workspace)
    if loaded and to_data(loaded) == new:
        return base
    old = to_data(loaded, blank_uris=True) if loaded else {}

    text = base.removeprefix(_BOM).replace("\r\n", "\n")
    sections, end = _sections(text if text.endswith("\n") or not text else f"{text}\n")
    _update_settings(sections, old, new)
    known: dict[str, Sources] = {}
    if lineage:
        written_uris = [source for source, uri in zip(lineage.uris, workspace.uris, strict=True) if uri]
        known = {"resources": lineage.resources, "uris": written_uris}
    for name in LISTS:
        was, now = old.get(name, []), new.get(name, [])
        if was != now:
            sections = _with_entries(sections, name, was, now, _sources(was, now, known.get(name)))
    text = _joined(sections) + end
    return (_BOM if base.startswith(_BOM) else "") + (text.replace("\n", "\r\n") if "\r\n" in base else text)


def _sources(old: Sequence[Entry], new: Sequence[Entry], known: Sources | None) -> Sources:
    # An entry is known by its template, URI or reason, which is always its first value.
    was, now = ([str(next(iter(entry.values()))) for entry in entries] for entries in (old, new))
    if known is None or any(source not in range(len(old)) for source in known if source is not None):
        return paired(was, now)
    return with_equals_paired(known, was, now)


def _sections(text: str) -> tuple[list[Section], str]:
    """Give the root and then each table, with an entry's own table next to it, and the gap at the end."""
    document = statements(text)
    sections = [Section(Item(""))]
    current = sections[0]
    latest: dict[str, int] = {}
    for item in document.items:
        if not item.text.startswith("["):
            current.pairs.append(item)
            continue
        current = Section(item, keys_of(item))
        if len(current.keys) > 1:
            sections.insert(latest[current.keys[0]] + 1, current)
            latest = {name: at + 1 if at > latest[current.keys[0]] else at for name, at in latest.items()}
        else:
            latest[current.keys[0]] = len(sections)
            sections.append(current)
    return sections, document.end


def _joined(sections: Sequence[Section]) -> str:
    """Join sections, with a blank line wherever one's last comment would else be read as the next one's."""
    texts = [""]
    for section in sections:
        ends_in_comment = texts[-1].rstrip("\n").rpartition("\n")[2].lstrip().startswith("#")
        text = str(section)
        texts.append(f"\n{text}" if ends_in_comment and text.partition("\n")[0].strip() else text)
    return "".join(texts)


def _changes(old: Entry, new: Entry) -> Iterator[tuple[Keys, object]]:
    """List each value that differs, with None for a key that is gone. A rule that is on again is written out."""
    for key in {**new, **old}:
        was, now = old.get(key), new.get(key)
        if key == "security" and isinstance(was, dict) and isinstance(now, dict):
            for switch, default in _POLICY_DEFAULTS.items():
                if was.get(switch) != now.get(switch):
                    yield (key, switch), now.get(switch, default)
        elif was != now:
            yield (key,), now


def _update(sections: list[Section], old: Entry, new: Entry) -> None:
    for keys, value in _changes(old, new):
        if value is None or keys == ("arguments",):  # Those may have been written as a table of their own.
            remove_key(sections, keys[0])
        if value is not None:
            set_value(sections, (*sections[0].keys, *keys), value)


def _new_section(header: str, name: str) -> Section:
    return Section(Item(header, after="\n", gap="\n"), (name,))


def _update_settings(sections: list[Section], old: Entry, new: Entry) -> None:
    declared = {section.keys for section in sections} | {keys_of(pair)[:1] for pair in sections[0].pairs}
    if new.get("security") and ("security",) not in declared:
        sections.insert(1, _new_section("[security]", "security"))
    _update(sections, _settings(old), _settings(new))


def _settings(data: Entry) -> Entry:
    own_policy: Entry = {} if "source" in data else {"security": {}}
    return own_policy | {key: value for key, value in data.items() if key not in LISTS}


def _with_entries(
    sections: list[Section], name: str, old: Sequence[Entry], new: Sequence[Entry], sources: Sources
) -> list[Section]:
    for pair in sections[0].pairs:
        if keys_of(pair) == (name,):
            opening, array = split_pair(pair.text)
            pair.text = opening + _array_with(array, old, new, sources)
            return sections

    entries: list[list[Section]] = []
    for section in sections:
        if section.keys == (name,):
            entries.append([section])
        elif section.keys[:1] == (name,):
            entries[-1].append(section)
    edited = []
    for was, now in zip(sources, new, strict=True):
        entry = [_new_section(f"[[{name}]]", name)] if was is None else entries[was]
        _update(entry, {} if was is None else old[was], now)
        edited.append(entry)
    return _in_their_places(sections, name, edited)


def _in_their_places(sections: list[Section], name: str, entries: list[list[Section]]) -> list[Section]:
    """Put the entries where the list's tables stood, and any more of them after the last."""
    waiting = iter(entries)
    result: list[Section] = []
    later_lists = [(each,) for each in LISTS[LISTS.index(name) + 1 :]]
    last = None
    for section in sections:
        if section.keys == (name,):
            gap = section.header.gap
            if entry := next(waiting, None):
                result += [replace(entry[0], header=replace(entry[0].header, gap=gap)), *entry[1:]]
            elif "#" in gap:
                result.append(Section(Item("", gap=gap.rstrip("\n") + "\n"), ("free-standing comments",)))
            last = len(result)
        elif section.keys[:1] != (name,):
            result.append(section)
    if last is None:
        last = next((at for at, section in enumerate(result) if section.keys in later_lists), len(result))
    for entry in waiting:
        result[last:last] = [replace(entry[0], header=replace(entry[0].header, gap="\n")), *entry[1:]]
        last += len(entry)
    return result


def _array_with(text: str, old: Sequence[Entry], new: Sequence[Entry], sources: Sources) -> str:
    """Rewrite a list that is written as an array of inline tables."""
    array = elements(text)
    edited = []
    for was, now in zip(sources, new, strict=True):
        element = Item("{}") if was is None else array.items[was]
        for keys, value in _changes({} if was is None else old[was], now):
            if value is None:
                remove_inline(element, keys[0])
            else:
                element.text = set_inline(element.text, keys, value)
        edited.append(element)
    return rearranged(array, edited, one_a_line=not array.items)
