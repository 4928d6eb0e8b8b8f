"""A comparison of libraries, as bands of like answers and as sentences."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from engine.analysis.causes import cause_of
from engine.analysis.compare import Comparison
from engine.render.text import Line, Row
from engine.render.verdict import LOOKS, shown, verdict_line, verdict_text
from engine.routing.trace import Trace
from engine.wording import listed

_SERVED_TINTS = ("on-good", "on-var0", "on-var1", "on-var2")
"""For answers that are all served, and yet differ."""


class Band(NamedTuple):
    """Neighbouring libraries with like answers."""

    libraries: int
    glyph: str
    words: str
    tint: str


def _tints(groups: Sequence[Sequence[Trace]]) -> list[str]:
    tints, served = [], 0
    for first, *_ in groups:
        if first.outcome == "served":
            tints.append(_SERVED_TINTS[served % len(_SERVED_TINTS)])
            served += 1
        else:
            tints.append(f"on-{LOOKS[first.outcome].role}")
    return tints


def _outcome(trace: Trace) -> str:
    if trace.outcome == "no_match" and (trace.no_url or trace.refused):
        return "no URL" if trace.no_url else "refused"
    return LOOKS[trace.outcome].words


def _few_words(trace: Trace) -> str:
    arguments = trace.arguments if trace.outcome == "served" else None
    return ", ".join(shown(value, 80) for value in arguments.values()) if arguments else _outcome(trace)


def bands(comparison: Comparison) -> list[Band]:
    groups, tints = comparison.groups, _tints(comparison.groups)
    numbers = {trace: number for number, group in enumerate(groups) for trace in group}
    return [
        Band(len(list(run)), LOOKS[groups[number][0].outcome].glyph, _few_words(groups[number][0]), tints[number])
        for number, run in groupby(comparison.traces, numbers.__getitem__)
    ]


def _titles(traces: Sequence[Trace]) -> str:
    return listed((trace.library.title for trace in traces), limit=10)


def causes(comparison: Comparison, number: int) -> dict[str, list[Trace]]:
    """Say how a group differs from those before it, with the traces that each sentence is true of."""
    earlier = [trace for group in comparison.groups[:number] for trace in group]
    said: dict[str, list[Trace]] = {}
    for trace in comparison.groups[number]:
        if cause := cause_of(trace, earlier):
            said.setdefault(str(cause), []).append(trace)
    return said


def _client_line(group: Sequence[Trace]) -> Line:
    by_code: dict[int, list[Trace]] = {}
    for trace in group:
        if error := trace.error:
            by_code.setdefault(error.code, []).append(trace)
    codes = [f"{code} on {_titles(traces)}" if len(by_code) > 1 else str(code) for code, traces in by_code.items()]
    return [(f"The client gets {'; '.join(codes)}.", "dim")] if codes else []


def _details(comparison: Comparison, number: int) -> Iterator[Line]:
    group, said = comparison.groups[number], causes(comparison, number)
    first = group[0]
    if first.refused and not first.unknown:
        yield [] if said else [(first.router.refusals(first.refused[0])[0].message, "warn")]
    elif not any(verdict_text(first) in sentence for sentence in said):
        yield verdict_line(first)
    for sentence, traces in said.items():
        yield [(f"{_titles(traces)}: " if len(traces) < len(group) else "", "dim"), (sentence, "var3")]
    yield _client_line(group)


def comparison_rows(comparison: Comparison, *, spaced: bool = False) -> list[Row]:
    rows: list[Row] = []
    for number, (group, tint) in enumerate(zip(comparison.groups, _tints(comparison.groups), strict=True)):
        if spaced and rows:
            rows.append(Row([], []))
        look = LOOKS[group[0].outcome]
        who = "Every library" if len(comparison.groups) == 1 else _titles(group)
        rows.append(Row([(f" {look.glyph} {_outcome(group[0]):<9}", f"{tint} bold"), (" ", "")], [(who, "bold")]))
        rows += [Row([(" " * 13, "")], line) for line in _details(comparison, number) if line]
    return rows
