"""Reading a server's source without running it."""

from engine.python_text import UnreadablePython
from engine.source.folders import PYTHON, TYPESCRIPT, Settings, UnusableSettings, files_in, project_root, settings_of
from engine.source.patches import CannotPatch, Edit, edit_for, patched
from engine.source.reading import Reading
from engine.source.sources import read_folder, read_source

__all__ = [
    "PYTHON",
    "TYPESCRIPT",
    "CannotPatch",
    "Edit",
    "Reading",
    "Settings",
    "UnreadablePython",
    "UnusableSettings",
    "edit_for",
    "files_in",
    "patched",
    "project_root",
    "read_folder",
    "read_source",
    "settings_of",
]
