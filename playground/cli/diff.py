"""`uri-playground diff`."""

import gc
import json
import os
import select
import stat
import sys
from collections.abc import Iterator
from typing import Any

import click

from engine import Router
from engine.diff import Difference, difference_of, paragraphs, records
from engine.model import Diagnostic
from playground.cli.match import standard_input
from playground.cli.output import Output, say_aside
from playground.cli.pairing import paired
from playground.cli.source import Options, named_library_option, open_source, template_options
from playground.workspace.sources import Opened

_WAIT_SECONDS = 2
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


@click.command()
@click.argument("old")
@click.argument("new", required=False)
@named_library_option("--from", "from_library", "The library before, in place of the one that OLD names.")
@named_library_option("--to", "to_library", "The library after, in place of the one that NEW, or else OLD, names.")
@click.option("--against", metavar="GIT-REF", help="Compare OLD at this revision with OLD as it is now.")
@click.option("--stdin", "waits", is_flag=True, help="Wait for URIs on standard input, however late they come.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a finding, and then a summary.")
@template_options
def diff(
    old: str,
    new: str | None,
    from_library: str | None,
    to_library: str | None,
    against: str | None,
    waits: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Find the URIs that break, change or open when the library or the code changes.

    A workspace's own URIs, and any on standard input, are replayed too. The exit status is 1 if a URI breaks, changes
    or gets past a security rule, or a resource is refused.

    \b
      uri-playground diff server.py --to mcp2
      uri-playground diff old.py new.py
      uri-playground diff . --against main < uris.txt
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if new and against:
        raise click.UsageError("--against takes the place of a second SOURCE; give one or the other.")
    if not (new or against or from_library or to_library):
        raise click.UsageError("Say what to compare it with: a second SOURCE, --to LIB or --against GIT-REF.")
    chosen = Options(**options)
    after = open_source(new or old, chosen._replace(library=to_library))
    earlier = chosen._replace(library=from_library, server=None)
    before = _at(against, after, from_library) if against else open_source(old, earlier)
    if against and after.declared and before.declared not in ("", after.declared):
        after = _as_declared(after, old, chosen)
    servers = paired(before, after, only_the_chosen=bool(chosen.server))
    differences = [difference_of(Router.from_spec(each.before), Router.from_spec(each.after)) for each in servers]
    differences[0].failures = _failures(before, after)
    differences[0].unread = _unread(before, after)
    for uri in _own_uris(before, after, waits=waits):
        for difference in differences:
            difference.replay([uri])
    out = Output()
    for number, (server, difference) in enumerate(zip(servers, differences, strict=True)):
        if as_json:
            for record in records(difference):
                out.write(json.dumps(record | {"server": server.name} if server.name else record) + "\n")
        else:
            out.write("\n" if number else "")
            _describe(out, difference, server.label)
    out.flush()
    gc.freeze()
    sys.exit(1 if any(difference.fails for difference in differences) else 0)


def _at(revision: str, now: Opened, library: str | None) -> Opened:
    from playground.workspace.revisions import opened_at

    if now.path is None:
        raise click.UsageError("--against goes with a file or a folder.")
    then = opened_at(revision, now, library)
    if then.path is None:
        say_aside([(f"{now.path} is not in {revision}, so all of it is new.", "warn")])
    return then


def _as_declared(now: Opened, source: str, options: Options) -> Opened:
    """The requirements have changed, and the environment may not have caught up."""
    is_so = now.workspace.server.library == now.declared
    return now if is_so else open_source(source, options._replace(library=now.declared))


def _unread(*sides: Opened) -> list[str]:
    notes = (note for side in sides for note in side.unreadable)
    return [f"{os.path.basename(note.file or '')}:{note.line}: {note.message.rstrip('.')}" for note in notes]


def _failures(before: Opened, after: Opened) -> list[Diagnostic]:
    """List what newly keeps the source from being imported, such as a release without its module."""
    known = {note.code for note in before.notes}
    return [note for note in after.notes if note.severity == "error" and note.code not in known]


def _own_uris(before: Opened, after: Opened, *, waits: bool) -> Iterator[str]:
    yield from filter(None, dict.fromkeys([*before.workspace.uris, *after.workspace.uris]))
    if sys.stdin is not None and (waits or _has_input()):
        yield from standard_input(may_be_empty=not waits)


def _has_input() -> bool:
    """A CI job's standard input may be a pipe that stays open and silent for ever."""
    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except OSError:  # It is held in memory.
        return True
    if stat.S_ISREG(mode) or stat.S_ISCHR(mode) or os.name == "nt":
        return not sys.stdin.isatty()
    if select.select([sys.stdin], [], [], _WAIT_SECONDS)[0]:
        return True
    say_aside([("Nothing came on standard input, so nothing of it is replayed; --stdin waits for it.", "dim")])
    return False


def _describe(out: Output, difference: Difference, server: str) -> None:
    before, after = difference.sides.before.library, difference.sides.after.library
    libraries = f"On {after.title}" if before.name == after.name else f"From {before.title} to {after.title}"
    out.say([(libraries, "bold"), (f", the server {server}" if server else "", "bold")])
    for lines in paragraphs(difference):
        out.write("\n")
        for line in lines:
            out.say(line)
