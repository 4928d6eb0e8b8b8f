"""Diagnostics and checked fixes."""

from engine.analysis.check import check_order, check_resource, check_server, check_workspace
from engine.analysis.compare import Comparer, Comparison
from engine.analysis.diagnostic_fixes import fixes_of, only_fix
from engine.analysis.pins import broken_pin, details_of
from engine.analysis.retyping import TemplateEdit
from engine.analysis.server_lint import unguarded_paths

__all__ = [
    "Comparer",
    "Comparison",
    "TemplateEdit",
    "broken_pin",
    "check_order",
    "check_resource",
    "check_server",
    "check_workspace",
    "details_of",
    "fixes_of",
    "only_fix",
    "unguarded_paths",
]
