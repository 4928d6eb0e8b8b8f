"""Taking what tells of this machine out of work that leaves it."""

import json
import re
from collections.abc import Collection
from pathlib import PurePath, PureWindowsPath
from typing import Any

from engine import ServerSpec
from engine.model import ImaginedFolder

_PATH_AS_A_DEFAULT = re.compile(r"""(?:= ?|Path\()['"]((?:/|[A-Za-z]:\\\\)[^'"]*[/\\][^'"]+)['"]""")
_HOME = r"(?P<homes>/home/|/Users/|[A-Za-z]:\\+Users\\+)(?P<user>[\w.-]+)"


def bare_root(root: str) -> str:
    """Keep a root's last name. The root of everything has none, and stays so."""
    path = PureWindowsPath(root)  # It takes both kinds of slash.
    return path.name or ("/" if path.anchor else ".")


def with_bare_roots(server: dict[str, Any]) -> dict[str, Any]:
    resources = [each | {"root": bare_root(each["root"])} if "root" in each else each for each in server["resources"]]
    return server | {"resources": resources}


def _source_folders(sources: Collection[str]) -> set[PurePath]:
    own = {PurePath(file).parent for file in sources}
    return own | {above for folder in own for above in folder.parents if len(above.parts) > 2}


def without_paths(data: dict[str, Any], server: ServerSpec, sources: Collection[str]) -> dict[str, Any]:
    """Put stand-ins for local paths wherever they occur, so that templates, URIs and pins still agree.

    Those are the folders of the source, which its `__file__` can bring in; roots; defaults; and homes' names.
    """
    imagined = ImaginedFolder().path
    named = [each.root for each in server.resources if each.root and PureWindowsPath(each.root).anchor]
    named += [path for each in server.resources for path in _PATH_AS_A_DEFAULT.findall(each.handler or "")]
    stand_ins = {str(folder): imagined for folder in _source_folders(sources) if folder.name}
    stand_ins |= {path: f"{imagined}/{name}" for path in named if (name := PureWindowsPath(path).name)}
    written = {json.dumps(path)[1:-1]: stand_in for path, stand_in in stand_ins.items()}
    paths = [*map(re.escape, sorted(written, key=len, reverse=True)), _HOME]
    # A path starts a text or follows "//": /app is not the one in x://app or x://host/app.
    found = re.compile(rf"(?<!:/)(?<![\w.}}-])(?:{'|'.join(paths)})(?![\w-])")
    users: dict[str, str] = {}

    def stand_in(path: re.Match[str]) -> str:
        if path["user"] is None:
            return written[path[0]]
        return path["homes"] + users.setdefault(path["user"], f"user{len(users) + 1}")

    return dict(json.loads(found.sub(stand_in, json.dumps(data))))
