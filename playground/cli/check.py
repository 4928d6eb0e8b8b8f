"""`uri-playground check`."""

import glob
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from engine import Router, limits
from engine.analysis import check_workspace, fixes_of
from engine.model import CODES, Diagnostic
from engine.render import SEVERITY_LOOKS, fix_line
from engine.wording import clip, counted
from playground.cli.output import Output, say_aside
from playground.cli.source import Options, open_source, source_options
from playground.workspace.files import FileProblem, read_bytes
from playground.workspace.sources import Opened, is_file, open_file

_SKIPPED_FOLDERS = {"__pycache__", "node_modules", "site-packages"}
_WORTH_READING = {".py": re.compile(rb"resource|UriTemplate"), ".toml": re.compile(rb"\[\[\s*resources\s*\]\]")}


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a diagnostic.")
@click.option("--ignore", metavar="CODE", type=click.Choice(list(CODES)), multiple=True, help="Leave a code out.")
@source_options
def check(sources: tuple[str, ...], as_json: bool, ignore: tuple[str, ...], **options: Any) -> None:
    """Find what is wrong with templates, handlers and their order.

    A SOURCE may also be a folder. A workspace's pinned outcomes are checked too. Errors and warnings give exit status
    1; notes do not.

    \b
      uri-playground check server.py
      uri-playground check . --json
    """
    out = Output()
    counts: Counter[str] = Counter()
    for opened in _open_all(sources, Options(**options)):
        if isinstance(opened, FileProblem):
            counts["unusable"] += 1
            say_aside([(f"Error: {opened}", "bad")])
            continue
        for router, diagnostic in sorted(
            _diagnostics(opened, options["server"], counts), key=lambda found: found[1].line or 0
        ):
            if diagnostic.code not in ignore:
                counts[diagnostic.severity] += 1
                (_print_json if as_json else _print_text)(out, opened.path, router, diagnostic)
    out.flush()
    if not as_json:
        found = ", ".join(counted(counts[severity], severity) for severity in SEVERITY_LOOKS)
        say_aside([(f"Checked {counted(counts['resource'], 'resource')}: {found}.", "dim")])
    sys.exit(2 if counts["unusable"] else 1 if counts["error"] or counts["warning"] else 0)


def _open_all(sources: tuple[str, ...], options: Options) -> Iterator[Opened | FileProblem]:
    for source in (each for pattern in sources for each in _expanded(pattern)):
        in_folder = os.path.isdir(source)
        if in_folder and any(options._replace(library=None)):
            raise click.UsageError("--server, --handler, --exempt and --allow do not go with a folder.")
        for each in _files_in(source) if in_folder else [source]:
            try:
                path = Path(each)
                if in_folder and _WORTH_READING[path.suffix].search(read_bytes(path, limits.WORKSPACE_BYTES)):
                    yield open_file(path, options.library)
                elif not in_folder:
                    if "{" not in each and ":" not in each and not is_file(each):
                        raise FileProblem(f"{each}: it is not a .py or .toml file, a folder or a template.")
                    yield open_source(each, options)
            except FileProblem as problem:
                yield problem


def _expanded(source: str) -> list[str]:
    """Expand "*.py", which Windows' shells leave to the program. A template or a URI is never taken for a pattern."""
    is_pattern = is_file(source) and "*" in source and not os.path.exists(source)
    return (sorted(glob.glob(source, recursive=True)) if is_pattern else []) or [source]


def _files_in(folder: str) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        hidden = [f for f in folders if f[0] == "." or f in _SKIPPED_FOLDERS or Path(parent, f, "pyvenv.cfg").exists()]
        folders[:] = sorted(set(folders) - set(hidden))
        yield from (os.path.join(parent, name) for name in sorted(files) if Path(name).suffix in _WORTH_READING)


def _diagnostics(opened: Opened, chosen: str | None, counts: Counter[str]) -> Iterator[tuple[Router, Diagnostic]]:
    workspace = opened.workspace
    servers = [server for _, server in opened.servers] if opened.servers and not chosen else [workspace.server]
    uri_lines: dict[str | None, int] = {}
    if opened.kind == "workspace":
        from playground.workspace.schema import header_lines  # pydantic's models are slow to import.

        if len(lines := header_lines(opened.text, "uris")) == len(workspace.uris):
            uri_lines = dict(zip(workspace.uris[::-1], lines[::-1], strict=True))
        lines = header_lines(opened.text, "resources")
        if len(lines) == len(resources := workspace.server.resources):
            placed = tuple(resource._replace(line=line) for resource, line in zip(resources, lines, strict=True))
            servers = [workspace.server._replace(resources=placed)]
    for server in servers:
        router = Router.from_spec(server)
        counts["resource"] += len(server.resources)
        for each in check_workspace(router, workspace.uris, workspace.expected):
            yield router, each._replace(line=uri_lines.get(each.uri)) if each.field == "uri" else each
    yield from ((router, note) for note in opened.notes)


def _template(router: Router, diagnostic: Diagnostic) -> str | None:
    return None if diagnostic.position is None else router.spec.resources[diagnostic.position].template


def _print_json(out: Output, path: Path | None, router: Router, diagnostic: Diagnostic) -> None:
    record = {
        "code": diagnostic.code,
        "severity": diagnostic.severity,
        "library": router.library.name,
        "message": diagnostic.message,
        "template": _template(router, diagnostic),
        "file": path and str(path),
        "line": diagnostic.line,
        "field": diagnostic.field,
        "span": diagnostic.span,
        "fixes": [fix.report(router.spec) for fix in fixes_of(router, diagnostic)],
    }
    if diagnostic.uri is not None:
        record["uri" if diagnostic.rival is None else "witness"] = diagnostic.uri
    out.write(json.dumps(record) + "\n")


def _print_text(out: Output, path: Path | None, router: Router, diagnostic: Diagnostic) -> None:
    place = f"{path}:{diagnostic.line or 1}: " if path else ""
    subject = diagnostic.uri if diagnostic.field == "uri" else _template(router, diagnostic)
    severity = (f"{diagnostic.severity}: ", f"{SEVERITY_LOOKS[diagnostic.severity][1]} bold")
    about = (f"{clip(subject, 100)}: " if subject else "", "var0")
    out.say([(place, "bold"), severity, about, (diagnostic.message, ""), (f" [{diagnostic.code}]", "dim")])
    for fix in fixes_of(router, diagnostic):
        out.say([("    fix: ", "good"), *fix_line(fix, router.spec)])
