"""A case as a code: "uris1." and URL-safe base64 of zlib of JSON. A link is a site's address, "#" and the code."""

import base64
import json
import re
import zlib
from collections.abc import Collection, Iterator
from typing import Any

from engine import Router, limits
from engine.analysis import broken_pin
from engine.model import ImaginedFolder
from engine.wording import clip
from playground.workspace.anonymous import bare_root, with_bare_roots, without_paths
from playground.workspace.data import to_data
from playground.workspace.files import FileProblem
from playground.workspace.model import Place, Workspace

SITE_VARIABLE = "URI_PLAYGROUND_SITE"
_VERSION = "1"
_SHARED = re.compile(r"[<(\"']?(?:(?:https?|file)://[^#\s]*#|#)?uris(\d{1,6})\.([\w\s=%-]*)[.,;:!?)>\]\"']*", re.ASCII)
_NAME = "The shared case"
_CUT = f"{_NAME} is cut short or damaged; ask for the whole link, or for the workspace file."


def is_shared(text: str) -> bool:
    """Mail may have wrapped it, and a sentence may end after it."""
    return _SHARED.fullmatch(text.strip()) is not None


def share(workspace: Workspace, sources: Collection[str] = (), place: Place | None = None, site: str = "") -> str:
    """Give a link or, with no site, a code. `sources` are the files that it was read from."""
    tables = with_bare_roots(to_data(workspace._replace(link=None), blank_uris=True))
    if (anonymous := without_paths(tables, workspace.server, sources)) != json.loads(json.dumps(tables)):
        _confirm_the_verdicts(tables, anonymous)
    code = _packed({"workspace": anonymous, "selected": place and [place.position, place.row]})
    return f"{site.partition('#')[0]}#{code}" if site else code


def _verdicts(tables: dict[str, Any]) -> Iterator[tuple[str, object]]:
    from playground.workspace.schema import from_data  # pydantic's models are slow to import.

    workspace = from_data(_NAME, tables, ImaginedFolder())
    router = Router.from_spec(workspace.server)
    for trace in router.explain_all(workspace.uris):
        pin = workspace.expected.get(trace.uri)
        holds = pin is None or broken_pin(trace, pin, workspace.details.get(trace.uri)) is None
        yield trace.uri, (trace.outcome, trace.index, holds)


def _confirm_the_verdicts(tables: dict[str, Any], anonymous: dict[str, Any]) -> None:
    for (uri, verdict), (_, shared) in zip(_verdicts(tables), _verdicts(anonymous), strict=True):
        if verdict != shared:
            cause = f"A link holds no local path, and without it {clip(uri, 80)} would get another verdict"
            raise FileProblem(f"{cause}; change that URI, or save this and send the workspace file.")


def _packed(data: dict[str, Any]) -> str:
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")
    code = f"uris{_VERSION}.{base64.urlsafe_b64encode(zlib.compress(text, 9)).decode().rstrip('=')}"
    if len(text) > limits.SHARED_BYTES or len(code) > limits.SHARE_CODE_LENGTH:
        raise FileProblem("This is too large for a link; save it, and send the workspace file.")
    return code


def _unpacked(text: str) -> bytes:
    found = _SHARED.fullmatch(text.strip())
    assert found is not None
    if found[1] != _VERSION:
        raise FileProblem(f"{_NAME} has format {found[1]}, and this version reads {_VERSION}; upgrade uri-playground.")
    if len(found[2]) > limits.SHARE_CODE_LENGTH:
        raise FileProblem(f"{_NAME} is longer than the limit of {limits.SHARE_CODE_LENGTH:,} characters.")
    letters = re.sub(r"\s|=|%3D", "", found[2])
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(base64.urlsafe_b64decode(f"{letters}=="), limits.SHARED_BYTES + 1)
    except (ValueError, zlib.error):
        raise FileProblem(_CUT) from None
    if len(data) > limits.SHARED_BYTES:
        raise FileProblem(f"{_NAME} unpacks to more than the limit of {limits.SHARED_BYTES / 1e6:g} MB.")
    if not inflater.eof:
        raise FileProblem(_CUT)
    return data


def read_shared(text: str) -> tuple[Workspace, Place | None]:
    """Its roots lie in a folder that is only imagined."""
    from playground.workspace.schema import from_data  # pydantic's models are slow to import.

    try:
        data = json.loads(_unpacked(text))
        tables, selected = dict(data["workspace"]), data.get("selected")
    except (ValueError, RecursionError, KeyError, TypeError):
        raise FileProblem(_CUT) from None
    workspace = from_data(_NAME, tables, ImaginedFolder())
    if workspace.link:
        raise FileProblem(f"{_NAME} names a source file, which no shared case may.")
    resources = tuple(each._replace(root=each.root and bare_root(each.root)) for each in workspace.server.resources)
    place = Place.from_data([*selected, "uris", 0]) if isinstance(selected, list) else None
    return workspace._replace(server=workspace.server._replace(resources=resources)), place
