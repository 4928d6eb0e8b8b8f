"""A comparison of libraries, as bands of like answers and as sentences."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from os.path import commonprefix
from typing import NamedTuple

from engine.analysis.causes import cause_of
from engine.analysis.compare import Comparison
from engine.model.codes import CODES
from engine.render.text import Line, Row
from engine.render.verdict import LOOKS, shown, verdict_line, verdict_text
from engine.routing.trace import Trace
from engine.wording import listed

_SERVED_TINTS = ("on-good", "on-var0", "on-var1", "on-var2")
"""For answers that are all served, and yet differ."""
_SHARED_START = 6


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


def _few_words(firsts: Sequence[Trace]) -> list[str]:
    """Say each group's answer. Of a long start that the served ones share, only the end is kept."""
    texts = {
        trace: ", ".join(shown(value, 400) for value in trace.arguments.values())
        for trace in firsts
        if trace.arguments and trace.outcome == "served"
    }
    shared = len(commonprefix(list(texts.values()))) if len(texts) > 1 else 0
    if shared > _SHARED_START:
        texts = {trace: f"…{text[shared - 2 :]}" for trace, text in texts.items()}
    return [texts.get(trace) or _outcome(trace) for trace in firsts]


def bands(comparison: Comparison) -> list[Band]:
    firsts = [group[0] for group in comparison.groups]
    tints, words = _tints(comparison.groups), _few_words(firsts)
    # What is served with other values must be told apart without colour too.
    glyphs = [
        "≠" if tint in _SERVED_TINTS[1:] else LOOKS[each.outcome].glyph
        for each, tint in zip(firsts, tints, strict=True)
    ]
    numbers = {trace: number for number, group in enumerate(comparison.groups) for trace in group}
    runs = groupby(comparison.traces, numbers.__getitem__)
    return [Band(len(list(run)), glyphs[number], words[number], tints[number]) for number, run in runs]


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


def _refusal(trace: Trace) -> str:
    """The library's own message has advice, which may not hold for the others of its group."""
    return f"Resource {trace.refused[0] + 1}: {CODES[trace.router.refusals(trace.refused[0])[0].code].summary}"


def _details(comparison: Comparison, number: int) -> Iterator[Line]:
    group, said = comparison.groups[number], causes(comparison, number)
    first = group[0]
    if first.refused and not first.unknown:
        yield [(f"The server does not start. {'' if said else _refusal(first)}".strip(), "warn")]
    elif not any(verdict_text(first) in sentence for sentence in said):
        yield verdict_line(first)
    for sentence, traces in said.items():
        yield [(f"{_titles(traces)}: " if len(traces) < len(group) else "", "dim"), (sentence, "var3")]
    if not first.refused:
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
