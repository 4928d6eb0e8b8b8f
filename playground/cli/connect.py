"""`uri-playground connect`."""

import json
import os
import re
import sys
from collections.abc import Iterable
from itertools import takewhile
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from engine import Router, ServerSpec
from engine.render import report
from playground.cli.launch import run_app
from playground.cli.match import standard_input
from playground.cli.output import Output
from playground.cli.source import Options, library_option, open_source, require_resources, require_text
from playground.workspace.files import CannotGoOn

if TYPE_CHECKING:
    from playground.live.target import Target


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="URL [URI]... | [URI]... -- COMMAND...")
@click.option(
    "-H", "--header", "headers", metavar="'NAME: VALUE'", multiple=True, help="Send a header; never saved or shown."
)
@click.option(
    "--timeout", type=click.FloatRange(0.1), default=15, show_default=True, help="Seconds to wait for a reply."
)
@click.option("--source", metavar="SOURCE", help="The server's source, for its library, types and policy.")
@click.option("--json", "as_json", is_flag=True, help="Read each URI, and print one JSON object for it; no app opens.")
@library_option
def connect(
    words: tuple[str, ...],
    headers: tuple[str, ...],
    timeout: float,
    source: str | None,
    as_json: bool,
    library: str | None,
) -> None:
    """Compare predictions with a running server's replies.

    The server's lists are loaded at once; in the app, a URI is read only when you press Ctrl+R. Headers may also come
    from URI_PLAYGROUND_HEADERS, one a line, which keeps them out of your shell's history.

    \b
      uri-playground connect http://localhost:8000/mcp -H "Authorization: Bearer $TOKEN"
      uri-playground connect --source . -- python server.py
      uri-playground connect 'books://1' --json -- python server.py
    """
    import asyncio

    from playground.app.start import Start

    _require_the_client()
    target, uris = _target(words, headers, timeout)
    require_text(uris)
    opened = open_source(source, Options(library=library)).choose_for(uris) if source else None
    if opened:
        require_resources(opened)
    if not as_json:
        return run_app(Start(opened, live=target, live_uris=uris, library=library))
    agrees = asyncio.run(_read_all(target, uris or standard_input(), opened and opened.workspace.server, library))
    sys.exit(0 if agrees else 1)


def _require_the_client() -> None:
    from importlib.metadata import PackageNotFoundError, version

    try:
        found = version("mcp")
    except PackageNotFoundError:
        found = ""
    if not found.startswith("2."):
        has = f", and this environment has mcp {found}; give uri-playground one of its own" if found else ""
        raise CannotGoOn(
            f"connect needs the client of SDK v2{has}. In the project's folder, run: pip install '.[live]'"
        )


def _target(words: tuple[str, ...], headers: tuple[str, ...], timeout: float) -> "tuple[Target, tuple[str, ...]]":
    """Tell the server from the URIs, which follow a URL or come before a command."""
    from playground.live.target import Target

    uris = tuple(takewhile(lambda word: re.match(r"[^:/\\]{2,}:|.://", word), words))
    if command := words[len(uris) :]:
        if headers:
            raise click.UsageError("--header goes with a URL.")
        return Target(command, {}, timeout), uris
    try:
        is_url = urlsplit(uris[0]).scheme in ("http", "https")
    except ValueError:
        raise click.UsageError("That is not a valid URL.") from None
    if not is_url:
        raise click.UsageError("Name the server: an http(s) URL first, or a command after --.")
    lines = [*os.environ.get("URI_PLAYGROUND_HEADERS", "").splitlines(), *headers]
    pairs = [re.fullmatch(r"\s*([\w-]+)\s*:\s*([ -~]*?)\s*", line, re.ASCII) for line in lines if line.strip()]
    if not all(pairs):
        raise click.UsageError("Write each header as 'Name: value', in ASCII.")
    return Target(uris[0], {pair[1]: pair[2] for pair in pairs if pair}, timeout), uris[1:]


async def _read_all(target: "Target", uris: Iterable[str], source: ServerSpec | None, library: str | None) -> bool:
    """Print each prediction with the reply, and tell whether all of them agree."""
    from playground.live.client import Connection
    from playground.live.listing import with_source
    from playground.live.reply import LiveProblem

    out, connection, agrees = Output(), Connection(target), True
    try:
        listed = await connection.open()
        server = with_source(listed, source) if source else listed
        router = Router.from_spec(server._replace(library=library or server.library))
        for uri in uris:
            trace, reply = router.explain(uri), await connection.read(uri)
            agrees &= not reply.differs_from(trace)
            out.write(json.dumps(report(trace) | reply.report(trace)) + "\n", flush=True)
    except LiveProblem as problem:
        raise CannotGoOn(str(problem)) from None
    finally:
        await connection.close()
    return agrees
