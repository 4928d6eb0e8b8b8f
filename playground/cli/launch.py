"""The commands that start the app: in this terminal, as a course, or in browsers."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from engine.wording import counted
from playground.cli.output import Output, is_terminal
from playground.cli.source import Options, library_option, open_source, require_text, source_options
from playground.workspace.files import CannotGoOn, FileProblem
from playground.workspace.sharing import SITE_VARIABLE
from playground.workspace.sources import Opened, is_path

if TYPE_CHECKING:
    from playground.app.start import Start
    from playground.course.pack import Course


def run_app(start: "Start") -> None:
    if not (is_terminal(sys.stdin) and is_terminal(sys.stdout)):
        raise CannotGoOn("The app needs a terminal. In a pipe or a script, use `uri-playground match` or `check`.")
    from playground.app.run import run

    sys.exit(run(start._replace(site=os.environ.get(SITE_VARIABLE, ""))))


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
        opened = open_source(source, Options(**options)).with_uris(uris)
        if opened.kind == "source" and not opened.servers and opened.path and opened.path.is_dir():
            raise FileProblem(f"{source}: no resource was found in it.")
        opened = opened if options["server"] else opened.choose_for(uris)
    elif any(Options(**options)._replace(library=None)):
        raise click.UsageError("These options go with a SOURCE.")
    run_app(Start(opened, library=options["library"]))


@click.command()
@click.argument("pack", required=False, type=click.Path(path_type=Path))
@click.option("--check", "only_check", is_flag=True, help="Prove that each starter fails and each solution passes.")
def learn(pack: Path | None, only_check: bool) -> None:
    """Take the course, or a teacher's PACK (.toml)."""
    from playground.app.start import Start
    from playground.course.flaws import flaws
    from playground.course.pack import load_pack

    course = load_pack(pack)
    if not only_check:
        return run_app(Start(course=course, in_course=True))
    out, faulty = Output(), 0
    for exercise in course.exercises:
        found = list(flaws(exercise))
        faulty += bool(found)
        out.say([("✗ ", "bad") if found else ("✓ ", "good"), (exercise.id, "")])
        for flaw in found:
            out.say([(f"    {flaw}", "bad")])
    out.say([(f"{counted(len(course.exercises), 'exercise')}, {faulty} faulty.", "bold")])
    out.flush()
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
@click.option("--fresh", is_flag=True, help="Delete the room's work and link, and start a new room.")
@library_option
def serve(source: str | None, in_course: bool, public_url: str | None, library: str | None, **settings: Any) -> None:
    """Serve the app to browsers, for a workshop.

    Each visitor gets a private copy of SOURCE, which may also be a teacher's pack, and cannot reach this machine's
    files. Started again with the same SOURCE and port, the room has its link and everyone's work back.

    \b
      uri-playground serve --learn --host 0.0.0.0
    """
    from playground.web.gate import normalised_public_url
    from playground.web.server import serve_forever
    from playground.web.workshop import Settings

    try:
        public_url = public_url and normalised_public_url(public_url)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--public-url") from None
    handout = handout_of(source, library, in_course=in_course)
    subject = os.path.realpath(source) if source and is_path(source) else source or ""
    out = Output()
    serve_forever(
        handout,
        Settings(subject=subject, public_url=public_url, **settings),
        lambda line: out.write(f"{line}\n", flush=True),
    )


def handout_of(source: str | None, library: str | None, *, in_course: bool) -> dict[str, Any]:
    """Give what visitors start from."""
    from playground.course.pack import is_pack
    from playground.web.handout import pack_up
    from playground.workspace.model import BOOKSHOP

    course = _sound_pack(Path(source)) if source and is_pack(source) else None
    opened = open_source(source, Options(library=library)) if source and not course else Opened(BOOKSHOP.on(library))
    return pack_up(opened, course, in_course or course is not None)


def _sound_pack(path: Path) -> "Course":
    """Load a pack, unless a room would get stuck on it."""
    from playground.course.flaws import flaws
    from playground.course.pack import load_pack

    course = load_pack(path)
    if found := [f"  {exercise.id}: {flaw}" for exercise in course.exercises for flaw in flaws(exercise)]:
        raise FileProblem("\n".join([f"{path}: it fails `learn --check`, so it is not served.", *found]))
    return course
