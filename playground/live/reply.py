"""What a live server answered, beside what was predicted."""

from typing import NamedTuple

from engine import Trace
from engine.render.text import Row
from engine.render.trace import labelled
from engine.wording import clip

_LIKELY_CAUSES = {
    (None, -32603): "the handler's types refuse a value, or it raised",
    (None, -32602): "the server's policy is stricter, or the handler says that it is not found",
    (-32602, None): "the server's policy is laxer, or it matches by other rules",
    (-32602, -32603): "the server's policy is laxer, and then its handler failed",
}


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
        predicted = trace.error and trace.error.code
        cause = _LIKELY_CAUSES.get((predicted, self.code), "the server does not work as the SDK's MCPServer does")
        return list(labelled("≠", "bad", "server", [said, [(f"differs from the prediction; perhaps {cause}", "bad")]]))
