"""The line at the top, with the totals, and the line of keys at the bottom."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from textual import events, work
from textual.geometry import Size
from textual.strip import Strip

from engine.render import LOOKS, Line, Row
from engine.wording import clip
from playground.app.actions import Action
from playground.app.panes.rows import LinePainter
from playground.app.session import Session
from playground.app.styling import strips_of, width_of
from playground.workspace.model import BOOKSHOP

_SLICE = 0.001
"""Seconds of counting between looks at the keyboard."""


class Bar(LinePainter, can_focus=False):
    def line(self, width: int) -> Line:
        raise NotImplementedError

    def visible_strips(self, top: int, size: Size) -> Sequence[Strip]:
        return strips_of(Row([], self.line(size.width)), size.width, self.rich_style, self.dark, wrap=False)


class Header(Bar):
    def __init__(self, session: Session) -> None:
        super().__init__(id="header")
        self._session = session
        self.seat = 0
        self._totals: Counter[str] | None = None
        self._counted: object = None

    def show(self) -> None:
        workspace = self._session.workspace
        if workspace is not self._counted:
            self._counted = workspace
            self._totals = self._session.totals(_SLICE) if len(workspace.uris) <= 200 else None
            if self._totals is None:
                self._count()
        self.repaint()

    @work(group="totals", exclusive=True)
    async def _count(self) -> None:
        await asyncio.sleep(0.05)
        while (totals := self._session.totals(_SLICE)) is None:
            await asyncio.sleep(0)
        self._totals = totals
        self.repaint()

    def line(self, width: int) -> Line:
        session = self._session
        path, chosen = session.opened.path, session.opened.chosen
        right: Line = [("counting…", "dim")] if self._totals is None else []
        if self._totals and not session.predicting:
            right = [(f"  {self._totals[o]:,} {look.words}", look.role) for o, look in LOOKS.items() if self._totals[o]]
            if unmet := self._totals["unmet"]:
                right.append((f"  {unmet:,} not as pinned", "bad bold"))
        notes = [path.name if path else "", chosen if len(session.opened.servers) > 1 else ""]
        if session.dirty and session.mode != "course":
            notes.append("edited")
        elif session.server.resources is BOOKSHOP.server.resources:
            notes.append("an example; ^E starts empty")
        if self.seat and session.mode == "course":
            notes.append(f"seat {self.seat}")
        left = [(clip(session.server.name, 60), "bold"), ("".join(f" · {note}" for note in notes if note), "dim")]
        chip = [(self._chip, "on-warn bold" if session.router.library.doubt else "on-var0 bold"), (" ", "")]
        if width_of(chip + left + right) > width:
            left = [(clip(session.server.name, max(width - width_of(chip + right), 2)), "bold")]
        return [*chip, *left, (" " * (width - width_of(chip + left + right)), ""), *right]

    @property
    def _chip(self) -> str:
        key = "" if self._session.mode == "course" else "F6 "
        return f" {key}{clip(self._session.router.library.title, 30)} "

    async def on_click(self, event: events.Click) -> None:
        if event.x < self.gutter.left + len(self._chip):
            await self.screen.run_action("key('library')")


class KeyBar(Bar):
    """Shows as many keys as fit, dropping the least important first."""

    _actions: Sequence[Action] = ()
    _fitted: Sequence[Action] = ()

    def show(self, actions: Sequence[Action]) -> None:
        self._actions = actions
        self.repaint()

    @staticmethod
    def _label(action: Action) -> Line:
        return [(action.key_name, "key bold"), (f" {action.label}  ", "")]

    def line(self, width: int) -> Line:
        fitted = list(self._actions)
        while fitted and sum(width_of(self._label(action)) for action in fitted) > width + 2:
            fitted.remove(min(fitted, key=lambda action: action.weight))
        self._fitted = fitted
        line = [piece for action in fitted for piece in self._label(action)]
        return [*line[:-1], (line[-1][0].rstrip(), "")] if line else []

    async def on_click(self, event: events.Click) -> None:
        edge = self.gutter.left
        for action in self._fitted:
            if event.x < (edge := edge + width_of(self._label(action))):
                await self.screen.run_action(action.name)
                return
