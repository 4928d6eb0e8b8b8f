"""The manual's tables, made from the code's own. Run this module to rewrite them."""

import re
from pathlib import Path

from engine import UriTemplate, limits
from engine.handlers.known import KNOWN
from engine.libraries import LIBRARIES
from engine.model.codes import GROUPS
from engine.model.policy import RULES
from engine.render import TRAITS
from engine.render.verdict import LOOKS
from engine.template.operators import OPERATORS
from playground.app.actions import ACTIONS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def code(text):
    return f"`{text}`" if text else ""


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def _operator(operator):
    text, uri = operator.example
    values = UriTemplate.parse(text).match(uri)
    return (
        code(f"{{{operator.symbol}a}}"),
        operator.summary,
        code(" ".join(operator.stops)),
        f"`{text}` takes `{uri}` as `{values}`",
    )


def _diagnostics(codes):
    def example(each):
        text = " with ".join(map(code, filter(None, each.example)))
        return f"{text} on {code(each.library)}" if each.library else text

    rows = ((code(each.id), each.severity, each.summary, example(each)) for each in codes)
    return table(["Code", "Severity", "Meaning", "Example"], rows)


def _libraries():
    libraries = LIBRARIES.values()
    rows = [
        ["Library", *(each.title for each in libraries)],
        ["Package", *(code(each.package) for each in libraries)],
        ["Releases", *(" to ".join(dict.fromkeys([each.oldest, each.release])) for each in libraries)],
    ]
    for title, trait in TRAITS.items():
        rows.append([title, *(code(text) if "{" in text else text for text in map(trait, libraries))])
    return table(["", *map(code, LIBRARIES)], rows)


def _releases():
    changes = {}
    for library in LIBRARIES.values():
        for change in library.changes:
            what = re.sub(r"\{[^}]*\}", lambda found: code(found[0]), change.what)
            changes.setdefault(f"{code(library.package)} {change.release}", []).append(what)
    return table(["From", "What is new"], ((release, "; ".join(what)) for release, what in changes.items()))


TABLES = {
    "libraries": _libraries(),
    "releases": _releases(),
    "verdicts": table(
        ["", "Outcome", "Meaning"], ((look.glyph, code(name), look.meaning) for name, look in LOOKS.items())
    ),
    "keys": table(["Key", "Action"], ((action.key.title(), action.help) for action in ACTIONS if action.key)),
    "operators": table(["Expression", "Takes", "Stops at", "Example"], map(_operator, OPERATORS.values())),
    "rules": table(
        ["Rule", "Switch", "Fires on a part that", "Rejected", "Passes"],
        ((code(r.id), code(r.switch), r.reason, code(r.fires), code(r.passes)) for r in RULES.values()),
    ),
    "types": ", ".join(map(code, KNOWN)),
    "diagnostics": "\n\n".join(f"## {title}\n\n{_diagnostics(codes)}" for title, codes in GROUPS.items()),
    "limits": table(
        ["What", "Limit"],
        [
            ("a template", f"{limits.TEMPLATE_LENGTH:,} characters"),
            ("variables in a template", limits.VARIABLES),
            (
                "a URI that a template of SDK v2 can match; a longer one is `no_match`",
                f"{limits.URI_LENGTH:,} characters",
            ),
            ("a URI in a file, a paste or standard input", f"{limits.LINE_LENGTH:,} characters"),
            ("a handler's signature", f"{limits.SIGNATURE_LENGTH:,} characters, {limits.NESTING} levels deep"),
            ("a source file, a pack or a pasted file", f"{limits.SOURCE_BYTES / 1e6:g} MB"),
            ("a workspace file", f"{limits.WORKSPACE_BYTES / 1e6:g} MB"),
            ("problems of one kind that are listed for a resource", limits.PROBLEMS),
            ("statements followed in a project; past that, calls and loops are unknown", f"{limits.STEPS:,}"),
            ("resources", f"{limits.RESOURCES:,}"),
            ("URIs in a workspace; standard input has no limit", f"{limits.URIS:,}"),
            ("a paste in a browser", f"{limits.SOURCE_BYTES / 1e6:g} MB"),
            ("a share code", f"{limits.SHARE_CODE_LENGTH:,} characters, {limits.SHARED_BYTES / 1e6:g} MB unpacked"),
            ("a visitor's drafts", limits.VISITOR_DRAFTS),
            (
                "visitors whose work a room keeps; then the longest absent is forgotten",
                f"{limits.VISITORS_REMEMBERED:,}",
            ),
        ],
    ),
}


def with_tables(text):
    marked = r"(?s)(<!-- table: (\w+) -->\n).*?(<!-- end -->)"
    return re.sub(marked, lambda found: f"{found[1]}{TABLES[found[2]]}\n{found[3]}", text)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(with_tables(page.read_text("utf-8")), "utf-8")
