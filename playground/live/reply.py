"""What a live server answered, beside what was predicted."""

from typing import NamedTuple

from engine import Trace
from engine.libraries import Library
from engine.render import Row, labelled
from engine.wording import clip

_LIKELY_CAUSES = {
    ("served", "failed"): "the handler's types refuse a value, or it raised",
    ("served", "not found"): "the server's policy is stricter, or the handler says that it is not found",
    ("not found", "served"): "the server's policy is laxer, or it matches by other rules",
    ("not found", "failed"): "the server's policy is laxer, and then its handler failed",
}
"""By what was predicted and what came."""


def _kind(code: int | None, library: Library) -> str:
    """Tell what a code means. Some libraries have one for a miss and a failure alike, which tells nothing."""
    replies = library.replies
    codes = {"served": None, "not found": replies.not_found.code, "failed": replies.failed.code}
    kinds = [kind for kind, each in codes.items() if each == code]
    return kinds[0] if len(kinds) == 1 else ""


class LiveProblem(Exception):
    """The server hangs, has gone, or does not speak MCP."""


class Reply(NamedTuple):
    code: int | None
    """None for contents."""
    text: str

    def differs_from(self, trace: Trace) -> bool:
        return trace.outcome != "unknown" and self.code != (trace.error and trace.error.code)

    def rows(self, trace: Trace) -> list[Row]:
        said = [("served " if self.code is None else f"{self.code} ", "bold"), (clip(self.text, 200), "")]
        if not self.differs_from(trace):
            return list(labelled("=", "good", "server", [[*said, ("  as predicted", "dim")]]))
        kinds = _kind(trace.error.code if trace.error else None, trace.library), _kind(self.code, trace.library)
        cause = _LIKELY_CAUSES.get(kinds, f"the server is not on {trace.library.title} (F6), or its handler raised")
        return list(labelled("≠", "bad", "server", [said, [(f"differs from the prediction; perhaps {cause}", "bad")]]))
