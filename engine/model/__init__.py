"""Frozen data that every layer shares: what is declared, what is found, and what would mend it."""

from engine.model.codes import CODES, HAZARDS
from engine.model.diagnostic import Diagnostic, by_severity
from engine.model.fix import Fix, default_fix
from engine.model.folder import DiskFolder, Folder, ImaginedFolder
from engine.model.pin import Details
from engine.model.policy import RULES
from engine.model.spec import DEFAULT_LIBRARY, Doubt

__all__ = [
    "CODES",
    "DEFAULT_LIBRARY",
    "HAZARDS",
    "RULES",
    "Details",
    "Diagnostic",
    "DiskFolder",
    "Doubt",
    "Fix",
    "Folder",
    "ImaginedFolder",
    "by_severity",
    "default_fix",
]
