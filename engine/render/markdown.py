"""A trace for a bug report."""

import re

from engine.analysis.read_fixes import fixes_for
from engine.libraries.catalogue import OTHER
from engine.model.spec import ResourceSpec
from engine.render.text import plain, visible
from engine.render.trace import fix_rows, trace_rows
from engine.render.verdict import LOOKS, verdict_text
from engine.routing.trace import Trace


def as_markdown(trace: Trace, selected: ResourceSpec) -> str:
    """`selected` is shown if no resource gets the URI. All of the user's text stands in one fenced block."""
    resource = trace.resource.spec if trace.resource else selected
    facts = {
        "template": resource.template,
        "handler": resource.handler,
        "URI": trace.uri,
        "verdict": verdict_text(trace),
    }
    lines = [f"{label:<9}{visible(text)}" for label, text in facts.items() if text]
    rows = [*trace_rows(trace), *fix_rows(fixes_for(trace), trace.router.spec)]
    block = "\n".join([*lines, "", *(plain(row.lead + row.body).rstrip() for row in rows)])
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block))])
    look, library = LOOKS[trace.outcome], trace.library
    release = "an unknown framework" if library.name.startswith(OTHER) else f"`{library.package}` {library.release}"
    return (
        f"**{look.glyph} {look.words}** on {release}, as uri-playground predicts it:\n\n{fence}text\n{block}\n{fence}\n"
    )
