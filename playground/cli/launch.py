"""The commands that start the app: in this terminal, on a live server, as a course, or in browsers."""

import importlib.util
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click

from engine.wording import counted
from playground.cli.output import say
from playground.cli.source import Options, open_source, require_text, source_options
from playground.workspace.files import FileProblem
from playground.workspace.sources import Opened

if TYPE_CHECKING:
    from playground.app.start import Start


def _run(start: "Start") -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise FileProblem("The app needs a terminal. In a pipe or a script, use `uri-playground match` or `check`.")
    from playground.app.start import run

    sys.exit(run(start))


@click.command("open")
@click.argument("source", required=False)
@click.argument("uris", nargs=-1, metavar="[URI]...")
@source_options
def open_app(source: str | None, uris: tuple[str, ...], **options: Any) -> None:
    """Open the app (the default). With no SOURCE: your last work, or the bookshop."""
    from playground.app.start import Start

    require_text(uris)
    opened = None
    if source is not None:
        opened = open_source(source, Options(**options))
        opened = opened._replace(workspace=opened.workspace.with_uris(uris))
        opened = opened if options["server"] else opened.choose_for(uris)
    elif any(options.values()):
        raise click.UsageError("These options go with a SOURCE.")
    _run(Start(opened))


@click.command()
@click.argument("target", nargs=-1, required=True, metavar="URL | -- COMMAND...")
@click.option(
    "-H", "--header", "headers", metavar="'NAME: VALUE'", multiple=True, help="Send a header; never saved or shown."
)
@click.option(
    "--timeout", type=click.FloatRange(0.1), default=15, show_default=True, help="Seconds to wait for a reply."
)
def connect(target: tuple[str, ...], headers: tuple[str, ...], timeout: float) -> None:
    """Compare predictions with a running server's replies.

    The server's lists are loaded at once; a URI is read only when you press Ctrl+R. Headers may also come from
    URI_PLAYGROUND_HEADERS, one a line, which keeps them out of your shell's history.

    \b
      uri-playground connect http://localhost:8000/mcp -H "Authorization: Bearer $TOKEN"
      uri-playground connect -- python server.py
    """
    from playground.app.start import Start
    from playground.live.target import Target

    if importlib.util.find_spec("mcp") is None:
        raise FileProblem("connect needs the SDK's client. In the project's folder, run: pip install '.[live]'")
    is_url = len(target) == 1 and target[0].lower().startswith(("http://", "https://"))
    try:
        urlsplit(target[0] if is_url else "")
    except ValueError:
        raise click.UsageError("That is not a valid URL.") from None
    if headers and not is_url:
        raise click.UsageError("--header goes with a URL.")
    lines = [*os.environ.get("URI_PLAYGROUND_HEADERS", "").splitlines(), *headers] if is_url else []
    pairs = [re.fullmatch(r"\s*([\w-]+)\s*:\s*([ -~]*?)\s*", line, re.ASCII) for line in lines if line.strip()]
    if not all(pairs):
        raise click.UsageError("Write each header as 'Name: value', in ASCII.")
    _run(Start(live=Target(target[0] if is_url else target, {pair[1]: pair[2] for pair in pairs if pair}, timeout)))


@click.command()
@click.argument("pack", required=False, type=click.Path(path_type=Path))
@click.option("--check", "only_check", is_flag=True, help="Prove that each starter fails and each solution passes.")
def learn(pack: Path | None, only_check: bool) -> None:
    """Take the course, or a teacher's PACK (.toml)."""
    from playground.app.start import Start
    from playground.course.judge import flaws
    from playground.course.pack import load_pack

    course = load_pack(pack)
    if not only_check:
        return _run(Start(course=course, in_course=True))
    faulty = 0
    for exercise in course.exercises:
        found = flaws(exercise)
        faulty += bool(found)
        say([("✗ ", "bad") if found else ("✓ ", "good"), (exercise.id, "")])
        for flaw in found:
            say([(f"    {flaw}", "bad")])
    say([(f"{counted(len(course.exercises), 'exercise')}, {faulty} faulty.", "bold")])
    sys.exit(1 if faulty else 0)


@click.command()
@click.argument("source", required=False)
@click.option("--host", default="127.0.0.1", show_default=True, help="Off loopback, visitors need the printed link.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one.")
@click.option("--learn", "in_course", is_flag=True, help="Start visitors in the course.")
@click.option("--public-url", metavar="URL", help="The address that visitors use, behind a proxy.")
@click.option("--max-visitors", type=click.IntRange(1), default=40, show_default=True, help="How many at once.")
@click.option(
    "--idle-minutes", type=click.FloatRange(0.001), default=30, show_default=True, help="Then a visit pauses."
)
def serve(source: str | None, in_course: bool, **settings: Any) -> None:
    """Serve the app to browsers, for a workshop.

    Each visitor gets a private copy of SOURCE, which may also be a teacher's pack, and cannot reach this machine's
    files.

    \b
      uri-playground serve --learn --host 0.0.0.0
    """
    from playground.course.pack import is_pack, load_pack
    from playground.web.handout import pack_up
    from playground.web.server import Settings, serve_forever
    from playground.workspace.model import BOOKSHOP

    pack = Path(source) if source and is_pack(source) else None
    opened = open_source(source, Options()) if source and not pack else Opened(BOOKSHOP)
    serve_forever(
        pack_up(opened, load_pack(pack) if pack else None, in_course or bool(pack)), Settings(**settings), click.echo
    )
