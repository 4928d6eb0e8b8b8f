"""`uri-playground site`."""

from pathlib import Path

import click

from playground.cli.launch import handout_of
from playground.cli.output import Output, say_aside
from playground.cli.source import library_option
from playground.workspace.files import FileProblem


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.argument("source", required=False)
@click.option("--learn", "in_course", is_flag=True, help="Start visitors in the course.")
@library_option
def site(folder: Path, source: str | None, in_course: bool, library: str | None) -> None:
    """Write the app as plain files that any static host serves. It then runs in each visitor's browser.

    Visitors start from SOURCE, which may also be a teacher's pack. Building needs Node.js, and the first time also
    npm, pip and a network.

    \b
      uri-playground site public --learn
    """
    from playground.site.build import build_site

    handout = handout_of(source, library, in_course=in_course)
    try:
        build_site(folder, handout, lambda line: say_aside([(line, "dim")]))
    except OSError as error:
        raise FileProblem(f"{error.filename or folder}: the site cannot be written: {error.strerror}.") from None
    Output().say([(f"Wrote the site into {folder}. To look at it: python -m http.server --directory {folder}", "")])
