"""Rows as HTML, for notebooks. All text is escaped."""

from collections.abc import Iterable, Sequence
from html import escape

from engine.analysis.check import check_server
from engine.model.fix import Fix
from engine.render.template import diagnostic_row, template_line, tree_rows
from engine.render.text import Line, Row, visible
from engine.render.trace import fix_rows, trace_rows
from engine.render.verdict import LOOKS, uri_line, verdict_line
from engine.routing.router import Router
from engine.routing.trace import Trace
from engine.template.syntax import Tree

# Mid-tones, since a notebook may be light or dark.
_COLOURS = ("#1a8fd1", "#b05fd9", "#0f9e94", "#c97a1a", "#d65a9a", "#6f7ff0")
_STYLES = {
    "dim": "color:#858c94",
    "bold": "font-weight:bold",
    "mark": "text-decoration:underline",
    "good": "color:#2a9a47",
    "warn": "color:#b98600",
    "bad": "color:#e04848",
    **{f"var{index}": f"color:{colour}" for index, colour in enumerate(_COLOURS)},
}
_CELL = "text-align:left;vertical-align:top;white-space:pre-wrap;padding:1px 8px 1px 0;border:none"


def _line(line: Line) -> str:
    return "".join(
        f'<span style="{";".join(_STYLES[role] for role in roles.split())}">{escape(visible(text))}</span>'
        for text, roles in line
        if text
    )


def _table(rows: Iterable[Sequence[Line]]) -> str:
    body = "".join(
        '<tr style="background:none">' + "".join(f'<td style="{_CELL}">{_line(cell)}</td>' for cell in row) + "</tr>"
        for row in rows
    )
    # The classes keep MathJax from reading "$" in a URI as mathematics.
    return f'<table class="tex2jax_ignore mathjax_ignore" style="font-family:monospace;margin:4px 0">{body}</table>'


def _lines(rows: Iterable[Row]) -> str:
    return _table([row.lead + row.body] for row in rows)


def template_html(tree: Tree) -> str:
    return _lines([Row([], template_line(tree)), *tree_rows(tree)])


def trace_html(trace: Trace, fixes: Sequence[Fix]) -> str:
    return _table([*trace_rows(trace), *fix_rows(fixes, trace.router.spec)])


def verdicts_html(traces: Iterable[Trace]) -> str:
    looks = ((trace, LOOKS[trace.outcome]) for trace in traces)
    return _table([[(f"{look.glyph} {look.words}", look.role)], uri_line(t), verdict_line(t)] for t, look in looks)


def router_html(router: Router) -> str:
    verdicts: dict[int | None, Line] = {}
    for diagnostic in check_server(router):
        if diagnostic.severity != "note":
            row = diagnostic_row(diagnostic)
            verdicts.setdefault(diagnostic.position, row.lead + row.body)
    fine = [("✓ registered", "good")]
    return _table(
        [[(str(at + 1), "dim")], template_line(resource.tree), [(resource.handler_text, "")], verdicts.get(at, fine)]
        for at, resource in enumerate(router.resources)
    )
