"""Taking what tells of this machine out of work that leaves it."""

import json
import re
from collections.abc import Collection
from pathlib import PurePath, PureWindowsPath
from typing import Any

from engine.model import ImaginedFolder


def bare_root(root: str) -> str:
    """Keep a root's last name. The root of everything has none, and stays so."""
    path = PureWindowsPath(root)  # It takes both kinds of slash.
    return path.name or ("/" if path.anchor else ".")


def with_bare_roots(server: dict[str, Any]) -> dict[str, Any]:
    resources = [each | {"root": bare_root(each["root"])} if "root" in each else each for each in server["resources"]]
    return server | {"resources": resources}


def without_folders(data: dict[str, Any], sources: Collection[str]) -> dict[str, Any]:
    """A source's `__file__` can end up in a template, a default or a note."""
    text = json.dumps(data)
    own = {PurePath(file).parent for file in sources}
    folders = own | {above for folder in own for above in folder.parents if len(above.parts) > 2}
    for folder in sorted((each for each in folders if each.name), key=lambda each: -len(each.parts)):
        # A folder of one name, such as /app, also stands in x://app and x://host/app.
        start = r"(?<!:/)(?<!\w)" if len(folder.parts) == 2 else ""
        text = re.sub(rf"{start}{re.escape(json.dumps(str(folder))[1:-1])}(?![\w-])", ImaginedFolder().path, text)
    return dict(json.loads(text))
