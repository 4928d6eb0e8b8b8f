"""`uri-playground check`."""

import gc
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

import click

from engine import ResourceSpec
from engine.analysis import only_fix
from engine.model import CODES
from engine.render import SEVERITY_LOOKS
from engine.wording import counted
from playground.cli.check_output import PRINTERS
from playground.cli.findings import (
    Finding,
    expanded,
    findings_in,
    is_waved_through,
    opened_for,
    servers_of,
    settings_for,
)
from playground.cli.output import Output, say_aside
from playground.cli.source import Options, source_options
from playground.workspace.files import FileProblem, shown_path
from playground.workspace.sources import Opened, open_file

_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
"""Syntax trees are many objects and no garbage; by default, collecting takes longer than parsing."""


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a diagnostic.")
@click.option(
    "--format", "form", type=click.Choice(["text", "github"]), default="text", help="github annotates a pull request."
)
@click.option("--ignore", metavar="CODE", type=click.Choice(list(CODES)), multiple=True, help="Leave a code out.")
@click.option("--fix", is_flag=True, help="Mend the templates that have one right spelling, in the source.")
@click.option("--diff", is_flag=True, help="Only show what --fix would change.")
@source_options
def check(
    sources: tuple[str, ...], as_json: bool, form: str, ignore: tuple[str, ...], fix: bool, diff: bool, **options: Any
) -> None:
    """Find what is wrong with templates, handlers and their order.

    A folder is read as a project, and its workspaces' pins are checked too. Errors and warnings give exit status 1;
    notes do not.

    \b
      uri-playground check .
      uri-playground check server.py --diff
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    run = _Run(Options(**options))
    for source in (each for pattern in sources for each in expanded(pattern)):
        settings = settings_for(source)
        if unknown := [code for code in settings.ignore if code not in CODES]:
            raise FileProblem(f"[tool.uri-playground] ignores {unknown[0]}, which is no diagnostic's code.")
        ignored = {*ignore, *settings.ignore}
        for opened in opened_for(source, run.options, settings):
            if isinstance(opened, FileProblem):
                run.fail(opened)
            elif diff:
                run.mend(opened, ignored, write=False)
            else:
                run.report(
                    run.mend(opened, ignored, write=True) if fix else opened, ignored, "json" if as_json else form
                )
    run.out.flush()
    if not as_json and (run.resources or not run.counts["unusable"]):
        say_aside([(run.summary(only_fixes=diff), "dim")])
    gc.freeze()  # Or else Python would go through the trees once more as it ends.
    counts = run.counts
    sys.exit(2 if counts["unusable"] else 1 if counts["error"] or counts["warning"] or (diff and counts["fix"]) else 0)


class _Run:
    def __init__(self, options: Options) -> None:
        self.options, self.out = options, Output()
        self.counts: Counter[str] = Counter()
        self.resources: set[object] = set()
        self._said: set[object] = set()
        """Several SOURCEs may be parts of one project."""

    def fail(self, problem: FileProblem) -> None:
        self.counts["unusable"] += 1
        say_aside([(f"Error: {problem}", "bad")])

    def _findings(self, opened: Opened, ignored: Collection[str]) -> Iterator[Finding]:
        servers = servers_of(opened, all_of_them=not self.options.server)
        for server in servers:
            self.resources |= {
                (each.origin.file, each.line, each.template) if each.origin else (opened.path, at, each)
                for at, each in enumerate(server.resources)
            }
        lines = {file: text.split("\n") for file, text in opened.texts.items() if "uri-playground:" in text}
        for finding in findings_in(opened, servers):
            if finding.diagnostic.code not in ignored and not is_waved_through(
                finding, lines.get(finding.file or "", ())
            ):
                yield finding

    def report(self, opened: Opened, ignored: Collection[str], form: str) -> None:
        for finding in sorted(
            self._findings(opened, ignored), key=lambda each: (each.file or "", each.diagnostic.line or 0)
        ):
            diagnostic = finding.diagnostic
            if (
                key := (finding.file, diagnostic.line, diagnostic.code, diagnostic.message, finding.template)
            ) not in self._said:
                self._said.add(key)
                self.counts[diagnostic.severity] += 1
                PRINTERS[form](self.out, finding)

    def mend(self, opened: Opened, ignored: Collection[str], *, write: bool) -> Opened:
        """Show or make the changes that have one right answer, and give the source as it then is."""
        from engine.source import CannotPatch
        from playground.workspace.patching import apply, patches_for

        if opened.kind != "source" or opened.path is None:
            return opened
        changes: dict[ResourceSpec, ResourceSpec] = {}
        for router, diagnostic, _ in self._findings(opened, ignored):
            if (fix := only_fix(router, diagnostic)) and fix.resource:
                before = router.spec.resources[fix.position]
                try:
                    list(patches_for([(before, fix.resource)], opened.texts))
                    changes.setdefault(before, fix.resource)
                except CannotPatch as error:
                    say_aside([(f"Not fixed: {error}.", "warn")])
        patches = list(patches_for(changes.items(), opened.texts))
        self.counts["fix"] += len(changes)
        if not write:
            for line in (line for patch in patches for line in patch.diff()):
                self.out.say([(line, {"+": "good", "-": "bad"}.get(line[0], ""))])
        elif patches:
            apply(patches, changes.items(), opened.path, opened.library)
            for before, after in changes.items():
                place = f"{shown_path(before.origin.file)}:{before.line}" if before.origin else ""
                say_aside([(f"{place}: ", "bold"), (f"fixed: {before.template} is now {after.template}", "good")])
            again = open_file(opened.path, opened.library)
            self.resources.clear()
            return again.choose(self.options.server) if self.options.server else again
        return opened

    def summary(self, *, only_fixes: bool) -> str:
        if only_fixes:
            return f"--fix would mend {counted(self.counts['fix'], 'template')}."
        found = ", ".join(counted(self.counts[severity], severity) for severity in SEVERITY_LOOKS)
        checked = f"Checked {counted(len(self.resources), 'resource')}" if self.resources else "No resource was found"
        return f"{checked}: {found}."
