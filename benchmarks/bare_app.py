"""The baseline: one Input and one Static, at Textual's default settings."""

from textual.app import App, ComposeResult
from textual.widgets import Input, Static


class Bare(App[None]):
    def compose(self) -> ComposeResult:
        yield from (Input(), Static("length 0."))

    def on_input_changed(self, event: Input.Changed) -> None:
        self.query_one(Static).update(f"length {len(event.value)}.")


if __name__ == "__main__":
    Bare().run()
