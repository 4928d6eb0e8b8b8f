"""One line of the table."""

import sys
from pathlib import Path
from typing import NamedTuple

PLAYGROUND = str(Path(sys.executable).with_name("uri-playground"))


class Row(NamedTuple):
    work: str
    ours: str
    baseline: str
    result: str
    target: str
    met: bool


def duration(seconds: float) -> str:
    scale, unit = next((s, u) for s, u in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")) if seconds >= s or u == "µs")
    return f"{seconds / scale:.3g} {unit}"


def faster(work: str, ours: float, baseline: float, times: float) -> Row:
    ratio = baseline / ours
    return Row(work, duration(ours), duration(baseline), f"{ratio:.1f}x faster", f"{times:g}x", ratio >= times)


def at_most(work: str, ours: float, baseline: float, times: float) -> Row:
    ratio = ours / baseline
    return Row(work, duration(ours), duration(baseline), f"{ratio:.2f}x bare", f"≤ {times:g}x", ratio <= times)
