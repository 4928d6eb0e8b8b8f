"""`uri-playground export`."""

import sys
from pathlib import Path
from typing import Any

import click

from engine.analysis import unguarded_paths
from engine.model import DiskFolder
from engine.wording import listed
from playground.cli.output import Output, is_terminal
from playground.cli.source import (
    Options,
    open_source,
    require_resources,
    require_text,
    source_options,
    usable_router,
    warn,
)
from playground.workspace.files import FileProblem, write_atomically


@click.command()
@click.argument("source")
@click.argument("uris", nargs=-1, metavar="[URI]...")
@click.option(
    "--as",
    "form",
    type=click.Choice(["snippet", "server", "lowlevel", "tests"]),
    default="snippet",
    show_default=True,
    help="The bare resources, a whole server, a low-level Server (SDK v2), or a pytest file (Python).",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@click.option("--force", is_flag=True, help="Overwrite the file without asking.")
@source_options
def export(source: str, uris: tuple[str, ...], form: str, output: Path | None, force: bool, **options: Any) -> None:
    """Write code for the library that behaves as the playground predicts.

    The tests assert the outcomes of the workspace's URIs and of those given here.

    \b
      uri-playground export 'books://{isbn}' --as server -o server.py
      uri-playground export shop.uris.toml --as tests
    """
    from engine import export as forms  # No other command needs the writers.

    require_text(uris)
    opened = open_source(source, Options(**options))
    require_resources(opened)
    if len(opened.servers) > 1 and not options["server"]:
        raise FileProblem(f"{source}: it has the servers {listed(dict(opened.servers))}; pick one with --server.")
    workspace = opened.workspace.with_uris(uris)
    router = usable_router(opened, workspace.server)
    try:
        code = forms.export(router, form, workspace.uris, DiskFolder(str(output.parent) if output else "."))
    except forms.ExportError as error:
        raise FileProblem(str(error)) from None
    for each in unguarded_paths(router):
        warn(opened.label, each.line, f"{router.spec.resources[each.position or 0].template}: {each.message}")
    if output is None:
        Output().write(code.encode(), flush=True)
        return
    if output.exists():
        if any(output.samefile(read) for read in (*opened.files, opened.path) if read):
            raise FileProblem(f"{output}: it is the SOURCE itself; choose another file.")
        if not force and not (is_terminal(sys.stdin) and click.confirm(f"Overwrite {output}?", err=True)):
            raise FileProblem(f"{output}: it exists; add --force to overwrite it.")
    write_atomically(output, code)
