"""The `Ui` of the real app. All text goes on screen as text, never as markup. Dialogs are imported when first used."""

import io
from collections.abc import Sequence

from textual.app import App

from engine.render import Line, Row, visible
from engine.wording import clip
from playground.app.ui import Choice, Severity


class Prompts:
    def __init__(self, app: App[None]) -> None:
        self._app = app

    def tell(self, message: str, severity: Severity = "information") -> None:
        timeout = 4 if severity == "information" else 10
        self._app.clear_notifications()
        self._app.notify(visible(clip(message, 600)), severity=severity, timeout=timeout, markup=False)

    async def ask(self, title: str, advice: str, value: str = "") -> str | None:
        from playground.app.dialogs.simple import TextDialog

        return await self._app.push_screen_wait(TextDialog(title, advice, value))

    async def ask_for_paste(self) -> str | None:
        from playground.app.dialogs.simple import PasteDialog

        return await self._app.push_screen_wait(PasteDialog())

    async def choose(self, title: str, options: Sequence[tuple[Line, Choice]], start: int = 0) -> Choice | None:
        from playground.app.dialogs.simple import ChoiceDialog

        index = await self._app.push_screen_wait(ChoiceDialog(title, [line for line, _ in options], start))
        return None if index is None else options[index][1]

    async def review(self, title: str, rows: Sequence[Row], yes: str) -> bool:
        from playground.app.dialogs.simple import ReviewDialog

        return bool(await self._app.push_screen_wait(ReviewDialog(title, rows, yes)))

    def download(self, name: str, text: str) -> None:
        self._app.deliver_binary(
            io.BytesIO(text.encode()), save_directory="/", save_filename=name, mime_type="text/plain"
        )
        self.tell(f"Downloading {name}.")
