"""The help screen, made from the tables that the engine itself reads."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from engine.libraries import Library
from engine.model import RULES
from engine.render import LOOKS, TRAITS, Row, hazards_of, spellings, template_line
from playground.app.actions import Action
from playground.app.dialogs.simple import Dialog
from playground.app.panes.text import RowsView


def _section(title: str, text: str) -> Iterator[Row]:
    yield from (Row([], []), Row([], [(title, "key bold")]), Row([], [(text, "")]))


def _item(term: str, role: str, *meaning: tuple[str, str]) -> Row:
    return Row([(f"  {term:<19}", role)], list(meaning))


def _expressions(library: Library) -> Iterator[Row]:
    yield from _section("Expressions", f"These work on {library.subject}. A value ends at one of its stop characters.")
    for trace, meaning, stops in spellings(library):
        assert trace.resource is not None
        tree = trace.resource.tree
        yield _item(
            str(tree.variables[-1]), "var0 bold", (f"{meaning}; stops at {' '.join(stops)}" if stops else meaning, "")
        )
        yield _item("", "", *template_line(tree), (f"  {trace.uri}  →  {trace.values}", "dim"))


def _rules(library: Library) -> Iterator[Row]:
    if not library.has_rules:
        yield from _section("Security rules", f"{library.says} has none: every value reaches the handler.")
        return
    yield from _section(
        "Security rules", "They see each decoded value. A resource's own policy replaces the server's whole."
    )
    for rule in RULES.values():
        yield _item(rule.title, "bad", (f"{rule.fires} {rule.reason}", ""), (f"; {rule.passes} passes", "dim"))


def help_rows(actions: Sequence[Action], library: Library) -> Iterator[Row]:
    yield Row([], [(f"Edit a template, its handler and some URIs. Every verdict is what {library.subject} does.", "")])
    yield from _expressions(library)
    yield from _section(
        f"Matching on {library.title}",
        "A static URI wins; then the first template that matches decides, even if its read then fails.",
    )
    for title, trait in TRAITS.items():
        yield _item(title, "bold", (trait(library), ""))
    yield from _rules(library)
    yield from _section("Hazards", "These can reach a handler, as can a symlink; safe_join is the boundary.")
    for hazard in hazards_of(library):
        yield Row([("  · ", "warn")], [(hazard.summary, ""), (f"  {hazard.example[2]}", "dim")])
    yield from _section("Verdicts", "A client cannot tell a miss from a rejection, nor invalid from escaped.")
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

    def __init__(self, actions: Sequence[Action], library: Library) -> None:
        super().__init__(classes="tall")
        self._view = RowsView()
        self._view.show(list(help_rows(actions, library)))

    def compose(self) -> ComposeResult:
        yield self.frame("Help", "↑ ↓ scroll", self._view)
