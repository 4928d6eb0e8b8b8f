"""Build URI: a field for each variable, a preview, and a warning when the URI does not match back."""

from collections.abc import Awaitable, Callable, Sequence

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Label, Static

from engine.render import LOOKS, Line, shown, uri_line, variable_roles, verdict_line
from engine.routing import Resource, Slot, Values
from engine.wording import clip
from playground.app.dialogs.simple import Dialog, buttons
from playground.app.panes.field import Field
from playground.app.session import Session
from playground.app.styling import rich_text

Completer = Callable[[str, str, str, dict[str, str]], Awaitable[Sequence[str]]]
"""Given a template, a variable, its text so far and the other values, asks a live server."""


def _advice(slot: Slot) -> str:
    if slot.is_list:
        return "items, separated by commas"
    return "" if slot.key is None else "optional"


class BuildDialog(Dialog[None]):
    AUTO_FOCUS = "Field"

    def __init__(self, session: Session, resource: Resource, complete: Completer | None) -> None:
        super().__init__()
        self._session, self._resource, self._complete = session, resource, complete
        self._preview = Static(id="preview")
        self._offered: Sequence[str] = ()
        self._fields = {
            slot.variable: Field(lambda _: self._edited(), placeholder=_advice(slot)) for slot in resource.tree.slots
        }

    def compose(self) -> ComposeResult:
        roles, dark = variable_roles(self._resource.tree.names), self.app.current_theme.dark
        rows = [
            Horizontal(Label(rich_text([(clip(str(variable), 19), f"{roles[variable.name]} bold")], dark)), field)
            for variable, field in self._fields.items()
        ]
        values = VerticalScroll(*rows, id="values", can_focus=False)
        title = f"Build a URI for {clip(self._resource.spec.template, 60)}"
        yield self.frame(title, "Tab next · Enter adds it", values, self._preview, buttons(add="Add to the URIs"))

    def on_mount(self) -> None:
        self._show()

    def on_descendant_focus(self) -> None:
        self._edited()

    def _values(self) -> Values:
        values: Values = {}
        for slot in self._resource.tree.slots:
            text = self._fields[slot.variable].value
            if slot.is_list and (text or slot.key is None):
                values[slot.variable.name] = text.split(",") if text else []
            elif text or slot.key is None:
                values[slot.variable.name] = text
        return values

    def _edited(self) -> None:
        self._offered = ()
        self._show()
        if self._complete:
            self._ask_server()

    @work(group="completions", exclusive=True)
    async def _ask_server(self) -> None:
        for variable, field in self._fields.items():
            if field.has_focus and self._complete:
                others = {v.name: f.value for v, f in self._fields.items() if f.value and f is not field}
                self._offered = await self._complete(self._resource.spec.template, variable.name, field.value, others)
                field.suggest(next((each for each in self._offered if each.startswith(field.value)), ""))
                self._show()

    def _show(self) -> None:
        template, values = self._resource.pattern, self._values()
        uri = template.expand(values)
        trace = self._session.router.explain(uri)
        back = trace.values if trace.index == self._session.position else None
        look = LOOKS[trace.outcome]
        lines: list[Line] = [uri_line(trace), [(f"{look.glyph} ", look.role), *verdict_line(trace)]]
        if self._session.predicting:
            lines = [[(uri, "")]]
        elif trace.unknown or trace.no_url:
            pass  # The verdict says it all.
        elif miss := template.miss(trace.url):
            lines.append([(f"! It does not match back: {miss.message}.", "warn")])
        elif back is not None and back != values:
            changes = [
                f"{name} comes back as {shown(back.get(name))}"
                for name in {**values, **back}
                if back.get(name) != values.get(name)
            ]
            lines.append([(f"! It does not match back to the same values: {'; '.join(changes[:3])}.", "warn")])
        elif trace.index != self._session.position:
            lines.append([("! It matches back, but this resource does not get it.", "warn")])
        if self._offered:
            lines.append(
                [("The server offers (→ takes the first): ", "dim"), (clip(", ".join(self._offered), 200), "")]
            )
        dark = self.app.current_theme.dark
        self._preview.update(Content("\n").join(Content.from_rich_text(rich_text(line, dark)) for line in lines))

    def action_add(self) -> None:
        if self.is_active:
            self._session.add_uris([self._resource.pattern.expand(self._values())])
            self.finish()

    def on_input_submitted(self) -> None:
        self.action_add()
