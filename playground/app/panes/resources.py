"""The server's resources, in the order of registration."""

import math
from collections.abc import Mapping, Sequence
from typing import ClassVar

from rich.cells import cell_len
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content

from engine.model import Diagnostic
from engine.render import SEVERITY_LOOKS, Row, template_line
from playground.app.panes.rows import RowList
from playground.app.session import Session

_LONGEST = 200
_BUTTONS = (
    "[@click=screen.add_resource]a add[/]  [@click=screen.remove_resource]d del[/]  "
    "[@click=screen.move_up]< up[/]  [@click=screen.move_down]> down[/]"
)


class ResourceList(RowList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a,insert,plus", "screen.add_resource"),
        Binding("d,delete,minus", "screen.remove_resource"),
        Binding("less_than_sign,shift+up", "screen.move_up"),
        Binding("greater_than_sign,shift+down", "screen.move_down"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(id="resources", classes="pane")
        self._session = session
        self._order: Sequence[Diagnostic] = ()
        self._flags: Mapping[int | None, str] = {}
        self.border_title = "Resources"
        self.border_subtitle = Content.from_markup(_BUTTONS)

    def show(self, order: Sequence[Diagnostic], width: int, most_lines: int) -> None:
        """Long templates are wrapped, as long as all of them then fit into `most_lines`."""
        if order is not self._order:
            self._order = order
            self._flags = {each.position: each.severity for each in order if each.severity != "note"}
        resources = self._session.server.resources
        row_at: Sequence[int] = range(len(resources))
        if len(resources) < most_lines:
            room = max(width - self._margin, 1)
            lines = [max(math.ceil(cell_len(each.template[:_LONGEST]) / room), 1) for each in resources]
            if sum(lines) <= most_lines:
                row_at = [index for index, count in enumerate(lines) for _ in range(count)]
        self.styles.height = max(min(len(row_at), most_lines), 1) + 2
        self.show_rows(row_at, self._session.position)

    @property
    def _margin(self) -> int:
        """What the border, the scrollbar and a row's lead take of the pane's width."""
        return 5 + len(str(len(self._session.server.resources)))

    @property
    def wanted_width(self) -> int:
        return self._margin + max((len(each.template) for each in self._session.server.resources), default=0)

    def row(self, index: int) -> Row:
        resources = self._session.router.resources
        severity = "error" if resources[index].refusals else self._flags.get(index)
        glyph, role = SEVERITY_LOOKS[severity] if severity else (" ", "")
        number = f"{index + 1:>{len(str(len(resources)))}}"
        lead = [("▸" if index == self.cursor else " ", "bold"), (number, "dim"), (glyph, f"{role} bold")]
        return Row(lead, template_line(resources[index].tree, _LONGEST))

    def move_to(self, index: int) -> None:
        self._session.select_resource(index)

    def action_activate(self) -> None:
        self.screen.set_focus(self.screen.query_one("#template"))

    def on_click(self, event: events.Click) -> None:
        if (index := self.index_under(event)) is not None:
            self.move_to(index)
