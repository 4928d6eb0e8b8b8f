"""All that guards the selected resource, under headings that say how far each switch reaches."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from textual import events

from engine.model import RULES
from engine.render import Line, Row, variable_roles
from playground.app.panes.rows import RowList
from playground.app.session import Session


class Switch(NamedTuple):
    on: bool
    label: Line
    flip: Callable[[], object]


class SecurityPane(RowList):
    cursor = 1

    def __init__(self, session: Session, ask_for_root: Callable[[], object]) -> None:
        super().__init__(id="security", classes="pane")
        self.border_title = "Security"
        self._session = session
        self._ask_for_root = ask_for_root
        self._entries: list[Switch | str] = []
        """Switches and headings."""

    @property
    def wanted_height(self) -> int:
        return len(self._entries) + 2

    def show(self) -> None:
        session, spec = self._session, self._session.spec
        this_one = f"resource {session.position + 1}"
        library = session.router.library
        if library.has_rules:
            self._entries = [f"Rules of {this_one if spec.security else 'the whole server'}"]
            self._entries += [*self._rules(), *self._exemptions()]
        else:
            self._entries = [f"{library.title} has no rules:", "every value reaches the handler."]
        if session.resource:
            self._entries.append(f"Only for {this_one}")
            own = spec._replace(security=None if spec.security else session.policy)
            if library.has_rules:
                self._entries.append(
                    Switch(bool(spec.security), [("rules of its own", "")], partial(session.set_resource, own))
                )
            root = ("a root…", "dim") if spec.root is None else (spec.root, "bold")
            self._entries.append(Switch(spec.root is not None, [("safe_join onto ", ""), root], self._ask_for_root))
        self.styles.height = self.wanted_height
        self.move_to(self.cursor)

    def _rules(self) -> list[Switch]:
        session, policy, trace = self._session, self._session.policy, self._session.trace()
        fired = trace.rule if trace and trace.index == session.position else None
        switches = []
        for rule in RULES.values():
            on = policy.enforces(rule)
            label = [(rule.title, ""), ("  ← fired" if rule.id == fired else "", "bad bold")]
            switches.append(Switch(on, label, partial(session.set_policy, policy.with_rule(rule, not on))))
        return switches

    def _exemptions(self) -> list[Switch]:
        """List each variable, and each exempt name that is none of them."""
        session, policy = self._session, self._session.policy
        roles = variable_roles(dict.fromkeys(session.resource.tree.names if session.resource else ()))
        switches = []
        for name in (*roles, *sorted(policy.exempt_params - set(roles))):
            on = name in policy.exempt_params
            label = [("exempt ", ""), (name, f"{roles.get(name, 'warn')} bold")]
            if name not in roles:
                label.append(("  not used here", "dim"))
            switches.append(Switch(on, label, partial(session.set_policy, policy.with_exemption(name, not on))))
        return switches

    def row(self, index: int) -> Row:
        if isinstance(entry := self._entries[index], str):
            return Row([(" ", "")], [(entry, "dim")])
        pointer = "▸" if self.has_focus and index == self.cursor else " "
        return Row([(pointer, "bold"), ("[x] ", "good") if entry.on else ("[ ] ", "dim")], entry.label)

    def move_to(self, index: int) -> None:
        """Go to a switch, passing over a heading."""
        switches = [at for at, entry in enumerate(self._entries) if isinstance(entry, Switch)] or [0]
        if index < self.cursor:
            index = max((at for at in switches if at <= index), default=switches[0])
        else:
            index = min((at for at in switches if at >= index), default=switches[-1])
        self.show_rows(range(len(self._entries)), index)

    def action_activate(self) -> None:
        if isinstance(entry := self._entries[self.cursor], Switch):
            entry.flip()

    def on_click(self, event: events.Click) -> None:
        if (index := self.index_under(event)) is not None and isinstance(self._entries[index], Switch):
            self.move_to(index)
            self.action_activate()
