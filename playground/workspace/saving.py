"""A workspace as TOML that keeps the comments of the file it came from."""

import json
from collections import defaultdict, deque
from collections.abc import Container
from typing import Any

import tomlkit
from tomlkit.items import AoT, Comment, InlineTable, Item, Table, Whitespace

from playground.workspace.data import to_data
from playground.workspace.model import Workspace

_IDENTITY = {"resources": "template", "uris": "uri"}


def to_toml(workspace: Workspace, base: str = "") -> str:
    """Write the workspace over `base`, the valid text of the file as it was opened."""
    document = tomlkit.parse(base.replace("\r\n", "\n").rstrip("\n") + "\n" if base else "")
    _attach_comments(document)
    data = to_data(workspace)
    lists = {name: _tables(document.get(name), data.pop(name), key) for name, key in _IDENTITY.items()}
    if "security" in document:
        data.setdefault("security", {})
    elif "security" in data:
        document["security"] = tomlkit.table()
    _update(document, data, keep=lists)
    for name, tables in lists.items():
        old = document.get(name)
        if isinstance(old, AoT) and tables:
            old.clear()
            old.extend(tables)
        elif tables:
            document.pop(name, None)
            document[name] = AoT(tables)
        elif old:
            del document[name]
    text = tomlkit.dumps(document)
    return text.replace("\n", "\r\n") if "\r\n" in base else text


def _written(value: object) -> str:
    """Write a value in TOML 1.0, which has JSON's strings; tomlkit alone would use escapes that tomllib refuses."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_written(item)}" for key, item in value.items()) + " }" if value else "{}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _update(table: Any, data: dict[str, Any], keep: Container[str] = ()) -> None:
    for key in [key for key in table if key not in data and key not in keep]:
        if not (key.startswith("reject_") and table[key] is True):
            del table[key]
    for key, value in data.items():
        old = table.get(key)
        if isinstance(old, InlineTable) or (isinstance(old, Table) and not old.is_super_table()):
            _update(old, value)
        elif old != value:
            if isinstance(old, dict):  # Dotted keys, which tomlkit cannot edit one by one.
                del table[key]
            table[key] = tomlkit.value(_written(value))


def _tables(old: Any, rows: list[dict[str, Any]], identity: str) -> list[Table]:
    """Reuse the old table of each row: the one with its text or, after an edit, the one that was in its place."""
    spare = dict(enumerate(old)) if isinstance(old, AoT) else {}
    places: dict[str, deque[int]] = defaultdict(deque)
    for place, table in spare.items():
        places[str(table[identity])].append(place)
    found = [spare.pop(places[row[identity]].popleft()) if places[row[identity]] else None for row in rows]
    tables = []
    for place, (row, table) in enumerate(zip(rows, found, strict=True)):
        if table is None and (table := spare.pop(place, None)) is None:
            table = tomlkit.table()
            table.trivia.indent = "\n"
        _update(table, row)
        tables.append(table)
    return tables


def _attach_comments(document: tomlkit.TOMLDocument) -> None:
    """Make the comments above a header belong to its table, so that they move with it."""
    above = ""
    for _, item in document.body:
        for table in item.body if isinstance(item, AoT) else [item] if isinstance(item, Table) else ():
            table.trivia.indent = above + table.trivia.indent
            last, above = table, _take_trailing(table)
    if above:
        last.add(Whitespace(above))


def _take_trailing(table: Table) -> str:
    body = table.value.body
    if body and isinstance(inner := body[-1][1], Table):
        return _take_trailing(inner)
    taken: list[Item] = []
    while body and isinstance(body[-1][1], Comment | Whitespace):
        taken.append(body.pop()[1])
    return "".join(item.as_string() for item in reversed(taken))
