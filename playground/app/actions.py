"""The one registry of actions, from which the key bindings, the key bar, the palette and the help are made."""

from typing import Literal, NamedTuple

Mode = Literal["playground", "course", "live"]
_ALL: tuple[Mode, ...] = ("playground", "course", "live")
_WORK: tuple[Mode, ...] = ("playground", "live")
_COURSE: tuple[Mode, ...] = ("course",)


class Action(NamedTuple):
    name: str
    """An `action_` method of the main screen."""
    key: str
    label: str
    help: str
    weight: int = 0
    """Above 0 it is in the key bar, where the lightest go first when there is no room."""
    modes: tuple[Mode, ...] = _ALL
    other_key: str = ""

    @property
    def keys(self) -> list[str]:
        return [key for key in (self.key, self.other_key) if key]

    @property
    def key_name(self) -> str:
        return self.key.replace("ctrl+", "^").upper()


ACTIONS = (
    Action("help", "f1", "Help", "The library's expressions and rules, and the keys", 10),
    Action("read_live", "ctrl+r", "Read", "Read the selected URI from the live server", 10, ("live",)),
    Action("hint", "ctrl+g", "Hint", "Show the next hint, and after the last one offer the solution", 9, _COURSE),
    Action("next_exercise", "ctrl+l", "Next", "Go to the next exercise", 9, _COURSE),
    Action("export", "f2", "Export", "Write a snippet, a server or tests", 7),
    Action("build", "f3", "Build URI", "Make a URI from values", 5),
    Action("fix", "f4", "Fix", "Apply the first fix or, where each would lose part of a value, choose one", 6, _WORK),
    Action("lessons", "f5", "Lessons", "List the course's exercises", 7, ("playground", "course")),
    Action("library", "f6", "Library", "Choose the library, or the release, that the verdicts are for", 1, _WORK),
    Action("compare", "f7", "Compare", "Show the URIs on every library, side by side, or go back", 8),
    Action("find", "ctrl+f", "Find URIs that differ", "In Compare, add URIs on which the libraries disagree", 0, _WORK),
    Action("side", "f8", "Side", "Show or hide the resources, parse tree and security switches", 8),
    Action("pin", "f9", "Pin", "Pin the selected URI's outcome as expected, or unpin it; in a lesson, predict it", 2),
    Action("problems", "f10", "Problems", "List every diagnostic and, outside lessons, every fix", 3),
    Action(
        "write",
        "f12",
        "Write to source",
        "Show the changed templates as a diff, and write them to the source",
        0,
        ("playground",),
    ),
    Action("new", "ctrl+e", "New", "Start an empty playground; unsaved work is kept", 8, ("playground",)),
    Action(
        "open",
        "ctrl+o",
        "Open",
        "Open a link, a workspace, a server's source, unsaved work or the bookshop",
        4,
        ("playground",),
    ),
    Action("save", "ctrl+s", "Save", "Save the workspace", 7, _WORK),
    Action("share", "ctrl+l", "Share", "Copy a link that opens this case, or the trace as Markdown", 6, _WORK),
    Action("undo", "ctrl+z", "Undo", "Undo the last change, in any pane", 1),
    Action("redo", "ctrl+y", "Redo", "Redo what was undone", other_key="ctrl+shift+z"),
    Action("palette", "ctrl+p", "Commands", "Search all commands", 8),
    Action("quit", "ctrl+q", "Quit", "Quit; unsaved work is kept for next time", 8),
    Action("save_as", "", "Save as", "Save the workspace under another name", 0, _WORK),
    Action("markdown", "", "Copy as Markdown", "Copy the template, the URI and its trace for a bug report", 0, _WORK),
    Action("rename", "", "Rename", "Name the server", 0, _WORK),
    Action("add_resource", "", "Add resource", "Add a resource after the last one"),
    Action("remove_resource", "", "Remove resource", "Remove the selected resource"),
    Action("move_up", "", "Move resource up", "Register the selected resource earlier"),
    Action("move_down", "", "Move resource down", "Register the selected resource later"),
    Action("root", "", "Set root", "Name the folder that the selected resource, and no other, joins its path onto"),
    Action("expect", "", "Expect", "Choose the outcome to pin to the selected URI"),
    Action("switch_server", "", "Switch server", "Go to another server of the same file", 0, ("playground",)),
    Action("solution", "", "Show solution", "Replace your answer by the solution", 0, _COURSE),
    Action("reset_exercise", "", "Reset exercise", "Go back to the exercise's start", 0, _COURSE),
    Action("leave_course", "", "Leave the course", "Go back to the playground", 0, _COURSE),
    Action("reconnect", "", "Reconnect", "Connect to the live server again", 0, ("live",)),
    Action("theme", "", "Theme: light or dark", "Switch between the light and the dark colours"),
)


def available(mode: Mode, *, visitor: bool) -> list[Action]:
    return [
        action
        for action in ACTIONS
        if mode in action.modes and not (visitor and action.name in ("quit", "save_as", "write"))
    ]
