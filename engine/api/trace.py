"""Traces as users of the library get them."""

from functools import cached_property

from engine.analysis.read_fixes import fixes_for
from engine.model.fix import Fix
from engine.render.html import trace_html, verdicts_html
from engine.render.verdict import verdict_text
from engine.routing import trace


class Trace(trace.Trace):
    @cached_property
    def fixes(self) -> list[Fix]:
        """Changes that get the URI served, each one checked, the best first."""
        return fixes_for(self)

    def __repr__(self) -> str:
        return f"<Trace {self.uri!r} {self.outcome}: {verdict_text(self)}>"

    def _repr_html_(self) -> str:
        return trace_html(self, self.fixes)


class Verdicts(list[Trace]):
    """Traces that a notebook shows as one table."""

    def _repr_html_(self) -> str:
        return verdicts_html(self)
