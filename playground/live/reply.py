"""What a live server answered, beside what was predicted."""

import re
from typing import NamedTuple

from engine import Trace
from engine.libraries import LIBRARIES
from engine.render import Row, labelled
from engine.wording import clip

_NOT_FOUND = re.compile(r"(?i)unknown resource|resource .*not found")
_LIKELY_CAUSES = {
    ("served", "failed"): "the handler's types refuse a value, or it raised",
    ("served", "not found"): "the server's policy is stricter, or the handler says that it is not found",
    ("not found", "served"): "the server's policy is laxer, or it matches by other rules",
    ("not found", "failed"): "the server's policy is laxer, and then its handler failed",
}
"""By what was predicted and what came."""


class LiveProblem(Exception):
    """The server hangs, has gone, or does not speak MCP."""


class Reply(NamedTuple):
    code: int | None
    """None for contents."""
    text: str
    mime_type: str | None = None
    log: str = ""
    """What a command wrote to its standard error during a read that failed."""

    @property
    def is_a_miss(self) -> bool:
        """Each library has a code of its own for that, and some use it for failures too."""
        codes = {each.replies.not_found.code for each in LIBRARIES.values()}
        return self.code in codes and _NOT_FOUND.search(self.text) is not None

    def differs_from(self, trace: Trace) -> bool:
        if trace.outcome == "unknown":
            return False
        if trace.error is None or self.code is None:
            return trace.error is not None or self.code is not None
        if trace.outcome in ("no_match", "rejected") and not (trace.no_url or trace.broken):
            return not self.is_a_miss
        return self.is_a_miss

    def report(self, trace: Trace) -> dict[str, object]:
        said = {"code": self.code, "text": self.text, "mime_type": self.mime_type, "stderr": self.log or None}
        return {
            "reply": {key: value for key, value in said.items() if value is not None},
            "differs": self.differs_from(trace),
        }

    def rows(self, trace: Trace) -> list[Row]:
        """Say in brief how it stands to the prediction."""
        said = [
            ("served " if self.code is None else f"{self.code} ", "bold"),
            (clip(" ".join(self.text[:999].split()), 200), ""),
        ]
        if trace.outcome == "unknown":
            return list(labelled("=", "good", "server", [said]))
        if not self.differs_from(trace):
            return list(labelled("=", "good", "server", [[*said, ("  as predicted", "dim")]]))
        predicted = "served" if trace.error is None else "failed" if trace.failure or trace.escape else "not found"
        came = "served" if self.code is None else "not found" if self.is_a_miss else "failed"
        cause = _LIKELY_CAUSES.get((predicted, came), f"the server is not on {trace.library.title} (F6)")
        return list(labelled("≠", "bad", "server", [said, [(f"differs from the prediction; perhaps {cause}", "bad")]]))

    def whole_rows(self) -> list[Row]:
        if self.code is not None:
            return list(labelled("!", "warn", "stderr", [[(line, "dim")] for line in self.log.splitlines()]))
        lines = [[(line, "")] for line in self.text.splitlines()]
        return list(labelled("·", "dim", "reply", [[(self.mime_type or "no MIME type", "dim")], *lines]))
