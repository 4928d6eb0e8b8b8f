"""`uri-playground match`."""

import io
import json
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Any

import click

from engine import Router, Trace, limits
from engine.analysis import Comparer, Comparison
from engine.render import LOOKS, causes, comparison_rows, fix_rows, report, trace_rows, uri_line, verdict_line
from engine.wording import clip, listed
from playground.cli.output import Output, is_terminal, say_aside
from playground.cli.source import (
    EVERY_LIBRARY,
    Options,
    open_source,
    require_resources,
    require_text,
    source_options,
    usable_router,
    warn,
)
from playground.workspace.files import FileProblem
from playground.workspace.sources import best_server

_CUT_SHORT = 141
"""The status of any program that a closed pipe ends."""


@click.command()
@click.argument("source")
@click.argument("uris", nargs=-1, metavar="[URI]...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a URI.")
@source_options
def match(source: str, uris: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Say what the server does with each URI, and why.

    URIs given here are traced in full. With none, they are read from standard input, one a line, and each gets one
    line back; if nothing is piped in, a workspace's own are taken. With --library all, each is read on every
    library, and like answers are grouped.

    \b
      uri-playground match 'orders://{id}' orders://abc --handler 'get(id: int)'
      uri-playground match 'cities://{name}' 'cities://New%20York' --library all
      uri-playground match server.py --json < uris.txt
    """
    require_text(uris)
    compares = options["library"] == EVERY_LIBRARY
    opened = open_source(source, Options(**options)._replace(library=None if compares else options["library"]))
    require_resources(opened)
    several = len(opened.servers) > 1 and not options["server"]
    servers = opened.servers if several else [(opened.chosen, opened.workspace.server)]
    routers = {
        name: Router.from_spec(server) if compares else usable_router(opened, server) for name, server in servers
    }
    comparers = {name: Comparer(router) for name, router in routers.items() if compares}
    if several:
        warn(opened.path, None, f"each URI goes to the first of {listed(routers)} that matches it; --server picks one.")

    if not uris and sys.stdin is None:
        raise FileProblem("Standard input is closed; give the URIs as arguments.")
    out = Output()
    all_served = True
    streaming = not uris and not sys.stdin.seekable()
    for uri in uris or _with_progress(_piped_or_own(opened.workspace.uris)):
        name = best_server(routers, uri) if several else opened.chosen
        server = name if several else ""
        if compares:
            all_served &= _print_comparison(out, comparers[name].compare(uri), server, as_json=as_json)
        else:
            trace = routers[name].explain(uri)
            all_served &= trace.outcome == "served"
            if as_json:
                _print_json(out, report(trace), server)
            else:
                _describe(out, trace, server, in_full=bool(uris))
        if streaming:
            out.flush()
        if out.reader_left and not all_served:
            break
        if out.reader_left and streaming:  # A stream may never end, so its verdict stays open.
            sys.exit(_CUT_SHORT)
    out.flush()
    sys.exit(0 if all_served else 1)


def _print_json(out: Output, record: dict[str, Any], server: str) -> None:
    out.write(json.dumps(record | {"server": server} if server else record) + "\n")


def _print_comparison(out: Output, comparison: Comparison, server: str, *, as_json: bool) -> bool:
    """Print each library's answer, and tell whether all of them serve the URI."""
    if as_json:
        for number, group in enumerate(comparison.groups):
            why = {trace: {"cause": said} for said, traces in causes(comparison, number).items() for trace in traces}
            for trace in group:
                _print_json(out, report(trace) | {"group": number + 1} | why.get(trace, {}), server)
    else:
        out.say([(clip(comparison.traces[0].uri, 240), "bold"), (f"  on {server}" if server else "", "dim")])
        out.say_rows(comparison_rows(comparison))
    return all(first.outcome == "served" for first, *_ in comparison.groups)


def _describe(out: Output, trace: Trace, server: str, *, in_full: bool) -> None:
    glyph, words, role, _ = LOOKS[trace.outcome]
    where = (f"  on {server}" if server else "", "dim")
    out.say([(f"{glyph} {words:<9}", f"{role} bold"), *uri_line(trace), ("  ", ""), *verdict_line(trace), where])
    if in_full:
        out.say_rows([*trace_rows(trace), *fix_rows(trace.fixes, trace.router.spec)])


def standard_input(*, may_be_empty: bool = False) -> Iterator[str]:
    if sys.stdin.isatty():
        say_aside([("Type URIs, one a line; end with Ctrl+D.", "dim")])
    lines = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "surrogateescape")
    found = False
    for number, line in enumerate(iter(lambda: lines.readline(limits.LINE_LENGTH + 2), ""), 1):
        if len(line.rstrip("\n")) > limits.LINE_LENGTH:
            raise FileProblem(f"standard input:{number}: the line is longer than {limits.LINE_LENGTH:,} characters.")
        if "\0" in line or not (line.isascii() or line.encode(errors="replace").decode() == line):
            raise FileProblem(f"standard input:{number}: it is not UTF-8 text; save it as UTF-8.")
        if uri := line.strip():
            found = True
            yield uri
    if not found and not may_be_empty:
        say_aside([("Standard input held no URI.", "warn")])


def _piped_or_own(listed_uris: Sequence[str]) -> Iterator[str]:
    """Where nothing is piped in, take those of the workspace or the shared case."""
    own = [uri for uri in listed_uris if uri]
    piped = iter(()) if own and sys.stdin.isatty() else standard_input(may_be_empty=bool(own))
    if (first := next(piped, None)) is None:
        yield from own
    else:
        yield first
        yield from piped


def _with_progress(uris: Iterator[str]) -> Iterator[str]:
    if not is_terminal(sys.stderr) or is_terminal(sys.stdout):
        yield from uris
        return
    due = time.monotonic() + 0.5
    try:
        for count, uri in enumerate(uris):
            if (now := time.monotonic()) > due:
                due = now + 0.2
                click.echo(f"\r{count:,} URIs", nl=False, err=True)
            yield uri
    finally:
        click.echo("\r\x1b[K", nl=False, err=True)
