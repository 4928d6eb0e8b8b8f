"""What `check` finds in each kind of SOURCE."""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from engine import Router, ServerSpec, limits
from engine.analysis import check_workspace
from engine.model import Diagnostic
from playground.cli.source import Options, file_of, open_source
from playground.workspace.files import FileProblem, read_bytes
from playground.workspace.model import Workspace
from playground.workspace.sources import Opened, UnreadableSource, is_file, is_path, open_file

if TYPE_CHECKING:
    from engine.source import Settings

_WORKSPACE = re.compile(rb"(?ms)\A(?=.*^(?:\xef\xbb\xbf)?format *= *\d).*^(?:\[\[ *(?:resources|uris) *\]\]|source *=)")
_IGNORE = re.compile(r"(?:#|//) *uri-playground: *ignore\[([^]]*)\]")


class Finding(NamedTuple):
    router: Router
    diagnostic: Diagnostic
    file: str | None

    @property
    def template(self) -> str | None:
        position = self.diagnostic.position
        return None if position is None else self.router.spec.resources[position].template


def settings_for(source: str) -> "Settings":
    from engine.source import Settings, UnusableSettings, project_root, settings_of  # Not needed for a template.

    try:
        return settings_of(project_root(Path(os.path.abspath(source)))) if is_path(source) else Settings()
    except UnusableSettings as error:
        raise FileProblem(str(error)) from None


def expanded(source: str) -> list[str]:
    """Expand "*.py", which Windows' shells leave to the program. A template or a URI is never taken for a pattern."""
    is_pattern = is_file(source) and "*" in source and not os.path.exists(source)
    return (sorted(glob.glob(source, recursive=True)) if is_pattern else []) or [source]


def opened_for(source: str, options: Options, settings: "Settings") -> Iterator[Opened | FileProblem]:
    """Open a SOURCE and, of a folder, each workspace in it too."""
    from engine.source import files_in

    if os.path.isdir(source) and any(options._replace(library=None, server=None)):
        raise click.UsageError("--handler, --exempt and --allow do not go with a folder.")
    try:
        yield open_source(source, options)
    except UnreadableSource as problem:
        note = Diagnostic("unresolved", str(problem).partition(": ")[2].capitalize(), file=os.path.abspath(source))
        yield Opened(Workspace(ServerSpec()), "source", Path(source), notes=[note])
    except FileProblem as problem:
        yield problem
    for each in files_in(Path(os.path.abspath(source)), settings, (".toml",)) if os.path.isdir(source) else ():
        try:
            if _WORKSPACE.match(read_bytes(Path(each), limits.WORKSPACE_BYTES)):
                yield open_file(Path(each), options.library)
        except FileProblem as problem:
            yield problem


def _placed(opened: Opened) -> tuple[ServerSpec, Mapping[str | None, int]]:
    """Give a workspace's server with the line of each resource, and the line of each URI."""
    from playground.workspace.schema import header_lines  # pydantic's models are slow to import.

    server, uris = opened.workspace.server, opened.workspace.uris
    lines, uri_lines = header_lines(opened.text, "resources"), header_lines(opened.text, "uris")
    if len(lines) == len(server.resources):
        resources = (each._replace(line=line) for each, line in zip(server.resources, lines, strict=True))
        server = server._replace(resources=tuple(resources))
    return server, dict(zip(uris[::-1], uri_lines[::-1], strict=True)) if len(uri_lines) == len(uris) else {}


def servers_of(opened: Opened, *, all_of_them: bool) -> list[ServerSpec]:
    return [server for _, server in opened.servers] if opened.servers and all_of_them else [opened.workspace.server]


def findings_in(opened: Opened, servers: Sequence[ServerSpec]) -> Iterator[Finding]:
    workspace, own = opened.workspace, os.path.abspath(opened.path) if opened.path else None
    uri_lines: Mapping[str | None, int] = {}
    for server in servers:
        if opened.kind == "workspace":
            server, uri_lines = _placed(opened)
        router = Router.from_spec(server)
        for each in check_workspace(router, workspace.uris, workspace.expected, workspace.details):
            if each.field == "uri":
                yield Finding(router, each._replace(line=uri_lines.get(each.uri)), own)
            else:
                yield Finding(
                    router, each, (each.position is not None and file_of(server.resources[each.position])) or own
                )
    yield from (Finding(router, note, note.file or own) for note in opened.notes)


def is_waved_through(finding: Finding, lines: Sequence[str]) -> bool:
    """Look for a comment that names its code: on a line of its own above, or within the call."""
    start = (finding.diagnostic.line or 1) - 1
    near = [line for line in lines[max(start - 1, 0) : start] if _IGNORE.match(line.strip())]
    depth = 0
    for line in lines[start : start + 30]:
        near.append(line)
        if (depth := depth + line.count("(") - line.count(")")) <= 0:
            break
    return any(finding.diagnostic.code in re.findall(r"[\w-]+", codes) for codes in _IGNORE.findall("\n".join(near)))
