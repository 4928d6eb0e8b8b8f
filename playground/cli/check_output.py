"""A finding as text, as JSON, or as an annotation of a pull request."""

import json
from collections.abc import Callable

from engine.analysis import fixes_of
from engine.render import SEVERITY_LOOKS, fix_line, plain
from engine.wording import clip
from playground.cli.findings import Finding
from playground.cli.output import Output
from playground.workspace.files import shown_path

_IN_A_MESSAGE = {ord(char): f"%{ord(char):02X}" for char in "%\r\n"}
_IN_A_PROPERTY = _IN_A_MESSAGE | {ord(char): f"%{ord(char):02X}" for char in ":,"}


def _subject(finding: Finding) -> str:
    subject = finding.diagnostic.uri if finding.diagnostic.field == "uri" else finding.template
    return f"{clip(subject, 100)}: " if subject else ""


def _print_text(out: Output, finding: Finding) -> None:
    router, diagnostic, file = finding
    place = f"{shown_path(file)}:{diagnostic.line or 1}: " if file else ""
    severity = (f"{diagnostic.severity}: ", f"{SEVERITY_LOOKS[diagnostic.severity][1]} bold")
    about = (_subject(finding), "var0")
    out.say([(place, "bold"), severity, about, (diagnostic.message, ""), (f" [{diagnostic.code}]", "dim")])
    for fix in fixes_of(router, diagnostic):
        out.say([("    fix: ", "good"), *fix_line(fix, router.spec)])


def _print_json(out: Output, finding: Finding) -> None:
    router, diagnostic, file = finding
    record = {
        "code": diagnostic.code,
        "severity": diagnostic.severity,
        "library": router.library.name,
        "message": diagnostic.message,
        "template": finding.template,
        "file": file and shown_path(file),
        "line": diagnostic.line,
        "field": diagnostic.field,
        "span": diagnostic.span,
        "fixes": [fix.report(router.spec) for fix in fixes_of(router, diagnostic)],
    }
    if diagnostic.uri is not None:
        record["uri" if diagnostic.rival is None else "witness"] = diagnostic.uri
    out.write(json.dumps(record) + "\n")


def _print_github(out: Output, finding: Finding) -> None:
    router, diagnostic, file = finding
    lines = [plain([(_subject(finding) + diagnostic.message, "")])]
    lines += [f"Fix: {plain(fix_line(fix, router.spec))}" for fix in fixes_of(router, diagnostic)]
    place = f"file={shown_path(file).translate(_IN_A_PROPERTY)},line={diagnostic.line or 1}," if file else ""
    level = "notice" if diagnostic.severity == "note" else diagnostic.severity
    message = "\n".join(lines).translate(_IN_A_MESSAGE)
    out.write(f"::{level} {place}title={diagnostic.code}::{message}\n".encode(errors="replace"))


PRINTERS: dict[str, Callable[[Output, Finding], None]] = {
    "text": _print_text,
    "json": _print_json,
    "github": _print_github,
}
