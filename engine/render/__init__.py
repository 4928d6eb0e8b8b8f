"""Styled text for traces, templates and diagnostics, free of any one display."""

from engine.render.compare import Band, bands, causes, comparison_rows
from engine.render.json_report import report
from engine.render.markdown import as_markdown
from engine.render.template import (
    SEVERITY_LOOKS,
    diagnostic_row,
    fault_marks,
    handler_marks,
    template_line,
    template_marks,
    tree_rows,
)
from engine.render.text import Line, Mark, Row, Styled, paint, plain, variable_roles, visible
from engine.render.trace import client_rows, fix_line, fix_rows, labelled, stage_rows, trace_rows
from engine.render.traits import TRAITS, hazards_of, spellings
from engine.render.verdict import LOOKS, shown, uri_line, uri_marks, verdict_line

__all__ = [
    "LOOKS",
    "SEVERITY_LOOKS",
    "TRAITS",
    "Band",
    "Line",
    "Mark",
    "Row",
    "Styled",
    "as_markdown",
    "bands",
    "causes",
    "client_rows",
    "comparison_rows",
    "diagnostic_row",
    "fault_marks",
    "fix_line",
    "fix_rows",
    "handler_marks",
    "hazards_of",
    "labelled",
    "paint",
    "plain",
    "report",
    "shown",
    "spellings",
    "stage_rows",
    "template_line",
    "template_marks",
    "trace_rows",
    "tree_rows",
    "uri_line",
    "uri_marks",
    "variable_roles",
    "verdict_line",
    "visible",
]
