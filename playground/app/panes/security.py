"""The switches of the policy in force for the selected resource, and its root."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from textual import events

from engine.render.text import Line, Row, variable_roles
from engine.security.rules import RULES
from playground.app.panes.rows import RowList, set_title
from playground.app.session import Session


class Switch(NamedTuple):
    on: bool
    label: Line
    flip: Callable[[], object]


class SecurityPane(RowList):
    def __init__(self, session: Session, ask_for_root: Callable[[], object]) -> None:
        super().__init__(id="security", classes="pane")
        self._session = session
        self._ask_for_root = ask_for_root
        self._switches: list[Switch] = []

    def show(self) -> None:
        session, policy, spec = self._session, self._session.policy, self._session.spec
        trace = session.trace()
        fired = trace.violation if trace and trace.index == session.position else None
        switches = []
        for rule in RULES.values():
            label = [(rule.title, ""), ("  ← fired" * (fired is not None and fired.rule is rule), "bad bold")]
            on = policy.enforces(rule)
            switches.append(
                Switch(on, label, partial(lambda r, o: session.set_policy(policy.with_rule(r, o)), rule, not on))
            )
        for name, role in variable_roles(
            dict.fromkeys(session.resource.tree.names if session.resource else ())
        ).items():
            on = name in policy.exempt_params
            flip = partial(lambda n, o: session.set_policy(policy.with_exemption(n, o)), name, not on)
            switches.append(Switch(on, [("exempt ", ""), (name, f"{role} bold")], flip))
        if session.resource:
            own = spec._replace(security=None if spec.security else policy)
            switches.append(
                Switch(bool(spec.security), [("this resource only", "")], partial(session.set_resource, own))
            )
            root = [("safe_join onto ", ""), ("a root…", "dim") if spec.root is None else (spec.root, "bold")]
            switches.append(Switch(spec.root is not None, root, self._ask_for_root))
        self._switches = switches
        set_title(self, f"Security · {'this resource' if spec.security else 'whole server'}")
        self.styles.height = len(switches) + 2
        self.show_rows(len(switches), self.cursor)

    def row(self, index: int) -> Row:
        on, label, _ = self._switches[index]
        pointer = "▸" if self.has_focus and index == self.cursor else " "
        return Row([(pointer, "bold"), ("[x] ", "good") if on else ("[ ] ", "dim")], label)

    def move_to(self, index: int) -> None:
        self.show_rows(len(self._switches), index)

    def action_activate(self) -> None:
        self._switches[self.cursor].flip()

    def on_click(self, event: events.Click) -> None:
        if (index := self.index_under(event)) is not None:
            self.move_to(index)
            self.action_activate()
