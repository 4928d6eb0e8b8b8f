"""`uri-playground share`."""

from typing import Any

import click

from playground.cli.output import Output
from playground.cli.source import Options, open_source, require_resources, require_text, source_options
from playground.workspace import sharing


@click.command()
@click.argument("source")
@click.argument("uris", nargs=-1, metavar="[URI]...")
@click.option("--site", metavar="URL", envvar=sharing.SITE_VARIABLE, show_envvar=True, help="Where the link opens.")
@source_options
def share(source: str, uris: tuple[str, ...], site: str | None, **options: Any) -> None:
    """Print a link that opens a case or, with no site, a code. Either is a SOURCE, and can be pasted into the app.

    It holds the library, templates, signatures, policy, URIs and pins, and no path or handler's body.

    \b
      uri-playground share server.py 'books://978/extra' --site https://example.org/playground/
    """
    require_text([*uris, site or ""])
    if site and (not site.startswith(("http://", "https://")) or any(char.isspace() for char in site)):
        raise click.BadParameter("write it as https://NAME/PATH/.", param_hint="--site")
    opened = open_source(source, Options(**options)).with_uris(uris)
    opened = opened if options["server"] else opened.choose_for(uris)
    require_resources(opened)
    Output().write(sharing.share(opened.workspace, opened.texts, opened.place, site or "") + "\n", flush=True)
