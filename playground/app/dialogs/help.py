"""The help screen, made from the tables that the engine itself reads."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from engine import UriTemplate
from engine.model.codes import HAZARDS
from engine.model.policy import RULES
from engine.render.template import template_line
from engine.render.text import Line, Row
from engine.render.verdict import LOOKS
from engine.template.operators import OPERATORS
from playground.app.actions import Action
from playground.app.dialogs.simple import Dialog
from playground.app.panes.text import RowsView


def _section(title: str, text: str) -> Iterator[Row]:
    yield from (Row([], []), Row([], [(title, "key bold")]), Row([], [(text, "")]))


def _item(term: str, role: str, *meaning: tuple[str, str]) -> Row:
    return Row([(f"  {term:<16}", role)], list(meaning))


def _example(text: str, uri: str) -> Line:
    template = UriTemplate.parse(text)
    return [*template_line(template.tree), (f"  {uri}  →  {template.match(uri)}", "dim")]


def help_rows(actions: Sequence[Action]) -> Iterator[Row]:
    yield Row([], [("Edit a template, its handler and some URIs. Every verdict is what the MCP Python SDK does.", "")])
    yield from _section(
        "Operators", "A value ends at one of its stop characters. Each is decoded once, after matching."
    )
    for operator in OPERATORS.values():
        stops = f"; stops at {' '.join(operator.stops)}" if operator.stops else ""
        star = f"; {{{operator.symbol}a*}} gives a list" if operator.explodes else ""
        yield _item(f"{{{operator.symbol}a}}", "var0 bold", (operator.summary + stops + star, ""))
        yield _item("", "", *_example(*operator.example))
    yield from _section(
        "Matching",
        "A static URI wins; then the first template that matches decides, even if its read then fails. Only a final "
        "{?query} is optional, so its parameters need defaults. One variable at most may span segments, and two "
        "variables need a literal between them.",
    )
    yield from _section(
        "Security rules", "They see each decoded value. A resource's own policy replaces the server's whole."
    )
    for rule in RULES.values():
        yield _item(rule.title, "bad", (f"{rule.fires} {rule.reason}", ""), (f"; {rule.passes} passes", "dim"))
    yield from _section(
        "Hazards", "The rules are only a pre-filter. These pass it, as does a symlink; safe_join is the boundary."
    )
    for hazard in HAZARDS:
        yield Row([("  · ", "warn")], [(hazard.summary, ""), (f"  {hazard.example[2]}", "dim")])
    yield from _section(
        "Verdicts", "A client sees -32602 for a miss and a rejection alike, and -32603 for invalid and escaped."
    )
    for look in LOOKS.values():
        yield _item(f"{look.glyph} {look.words}", look.role, (look.meaning, ""))
    yield from _section(
        "Keys",
        "Tab or a click moves between panes; Space flips a switch. Drag over text to select it, and Ctrl+C copies it. "
        "Ctrl+P has further commands.",
    )
    for action in actions:
        if action.key:
            yield _item(action.key.title(), "bold", (action.help, ""))


class HelpDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f1,q", "close")]

    def __init__(self, actions: Sequence[Action]) -> None:
        super().__init__(classes="tall")
        self._view = RowsView()
        self._view.show(list(help_rows(actions)))

    def compose(self) -> ComposeResult:
        yield self.frame("Help", "↑ ↓ scroll", self._view)
