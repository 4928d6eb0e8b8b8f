"""The SOURCE argument and its options, shared by the commands."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

from engine import ResourceSecurity, ResourceSpec, Router, ServerSpec
from engine.analysis import check_resource, fixes_of
from engine.libraries import LIBRARIES, UnknownLibrary, get_library
from engine.model import DEFAULT_LIBRARY, RULES
from engine.render import fault_marks, fix_line, paint, plain
from playground.cli.output import say_aside
from playground.workspace.files import FileProblem, shown_path
from playground.workspace.model import Workspace
from playground.workspace.sources import Opened, is_a_share, is_path, open_file, open_shared

EVERY_LIBRARY = "all"
Command = TypeVar("Command", bound=Callable[..., Any])


class Options(NamedTuple):
    handler: str | None = None
    exempt: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    server: str | None = None
    library: str | None = None


def _checked_library(context: click.Context, _: click.Parameter, name: str | None) -> str | None:
    if name is None or (name == EVERY_LIBRARY and context.command.name == "match"):
        return name
    try:
        return get_library(name).name
    except UnknownLibrary as error:
        raise click.BadParameter(f"{error}.") from None


def named_library_option(flag: str, name: str, advice: str) -> Callable[[Command], Command]:
    return click.option(flag, name, metavar="LIB", callback=_checked_library, help=advice)


library_option = named_library_option(
    "--library",
    "library",
    f"{', '.join(LIBRARIES)}, or a release such as fastmcp==4.0.4. It overrides what SOURCE says.",
)


def template_options(command: Command) -> Command:
    for option in (
        click.option("--server", metavar="NAME", help="In a source with several servers, the variable that holds one."),
        click.option(
            "--allow", type=click.Choice(list(RULES)), multiple=True, help="Switch a rule off for a template."
        ),
        click.option("--exempt", metavar="NAME", multiple=True, help="Exempt a template's variable from all rules."),
        click.option("--handler", metavar="SIGNATURE", help="A template's handler, as 'name(a: int, b: str = \"x\")'."),
    ):
        command = option(command)
    return command


def source_options(command: Command) -> Command:
    return template_options(library_option(command))


def require_text(arguments: Iterable[str]) -> None:
    for argument in arguments:
        if argument.encode(errors="replace").decode() != argument:
            raise click.UsageError(f"{argument!a} is not text in this locale's encoding; percent-encode those bytes.")


def open_source(source: str, options: Options) -> Opened:
    if not source.strip():
        raise click.UsageError("SOURCE is empty. For the current folder, give a dot.")
    if is_path(source) or is_a_share(source):
        if options.handler is not None or options.exempt or options.allow:
            raise click.UsageError("--handler, --exempt and --allow go with a template; a file has its own.")
        if is_a_share(source):
            return open_shared(source, options.library)
        opened = open_file(Path(os.path.expanduser(source)), options.library)
        return opened.choose(options.server) if options.server else opened
    if options.server:
        raise click.UsageError("--server goes with a source.")
    require_text([source, options.handler or "", *options.exempt])
    library = options.library or DEFAULT_LIBRARY
    tree = get_library(library).grammar.parse(source)
    if not tree.problems and (unused := sorted(set(options.exempt) - set(tree.names))):
        raise click.UsageError(f"--exempt {unused[0]!a}: the template has no such variable.")
    policy = ResourceSecurity(exempt_params=set(options.exempt))
    for rule in options.allow:
        policy = policy.with_rule(RULES[rule], False)
    resource = ResourceSpec(source, options.handler, policy if policy.changes() else None)
    return Opened(Workspace(ServerSpec((resource,), library=library)))


def file_of(resource: ResourceSpec) -> str | None:
    return resource.origin.file if resource.origin else None


def warn(path: Path | str | None, line: int | None, message: str) -> None:
    name = shown_path(str(path))
    say_aside([(f"{name}:{line}: " if line else f"{name}: ", "bold"), (message, "warn")])


def usable_router(opened: Opened, server: ServerSpec) -> Router:
    """Report what the library would refuse: in a file the other resources go on, and a template alone is unusable."""
    router = Router.from_spec(server)
    library = router.library
    for position in () if library.doubt else router.table.refused:
        resource = router.resources[position]
        if opened.kind != "scratch":
            reason = router.refusals(position)[0].message
            warn(
                file_of(resource.spec) or opened.label,
                resource.spec.line,
                f"{library.subject} would refuse {resource.spec.template[:200]}. {reason}",
            )
            continue
        errors = [each for each in check_resource(router, position) if each.severity == "error"]
        lines = [f"{library.says} would refuse this resource."]
        for error in errors[:8]:
            text = resource.handler_text if error.field == "handler" else resource.spec.template
            lines += ["", f"  {error.message}"]
            if error.span and len(text) <= 200:
                pieces = paint(text, fault_marks([error], error.field))
                lines += [
                    "    " + plain(pieces),
                    "    " + "".join(("^" if r else " ") * len(t) for t, r in pieces).rstrip(),
                ]
        lines += [f"  Fix: {plain(fix_line(fix, server))}" for fix in fixes_of(router, errors[0])]
        raise FileProblem("\n".join(lines))
    return router


def require_resources(opened: Opened) -> None:
    for note in opened.notes:
        if note.code != "assumption":  # Each read that depends on one says so itself.
            warn(note.file or opened.label, note.line, note.message)
    if not (opened.servers or opened.workspace.server.resources or opened.workspace.server.doubts):
        raise FileProblem(f"{opened.label}: no resource was found in it.")
