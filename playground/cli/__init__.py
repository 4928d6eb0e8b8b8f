"""The command line. Each command imports what it needs when it runs, so that all of them start quickly."""

import gc
import sys
from importlib import import_module
from typing import Any

import click

from playground.cli.output import say_aside, silence
from playground.workspace.files import CannotGoOn

_COMMANDS = {
    "open": ("launch", "open_app"),
    "match": ("match", "match"),
    "check": ("check", "check"),
    "diff": ("diff", "diff"),
    "export": ("export", "export"),
    "share": ("share", "share"),
    "connect": ("connect", "connect"),
    "learn": ("launch", "learn"),
    "serve": ("launch", "serve"),
    "site": ("site", "site"),
}
"""Each command's module, and its name there."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name]
        gc.disable()  # Importing makes many objects and no garbage.
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), name)
        gc.enable()
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = bool(args) and (args[0] in _COMMANDS or args[0] in ("-h", "--help", "--version"))
        if not named and args and args[0].isalpha():
            from difflib import get_close_matches

            if meant := get_close_matches(args[0], list(_COMMANDS), 1):
                raise click.UsageError(f"There is no command {args[0]}; did you mean {meant[0]}?", ctx)
        return super().parse_args(ctx, args if named else ["open", *args])

    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_usage(ctx.command_path, "[SOURCE [URI]...]")
        formatter.write_usage(ctx.command_path, "COMMAND [ARGS]...", prefix="   or: ")

    def main(self, *arguments: Any, **options: Any) -> Any:
        """On Windows, click would expand the "%" and "*" of URIs and templates as a shell does."""
        try:
            return super().main(*arguments, **options, windows_expand_args=False)
        except CannotGoOn as problem:
            message = str(problem)
        except OSError as error:  # From click's own writing of help or of an error.
            silence(sys.stdout)
            message = f"The output cannot be written: {error.strerror}."
        for line in f"Error: {message}".split("\n"):
            say_aside([(line, "")])
        sys.exit(2)


@click.group(
    "uri-playground",
    _Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="uri-playground")
def main() -> None:
    """See what an MCP server does with a resource URI, and why.

    A SOURCE is a project's folder, a server's source (.py, .ts or .js; never run), a workspace (.toml), a template, or
    a shared link or code. Without a command, the app opens.

    \b
      uri-playground
      uri-playground 'manuals://{+path}' 'manuals://..%2Fetc'
      uri-playground server.py 'books://978/extra'

    Exit status: 0 if all is served or nothing is wrong, 1 otherwise, 2 for an unusable SOURCE or call.
    """
