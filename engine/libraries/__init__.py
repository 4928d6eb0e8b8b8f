"""One module for each library: what it accepts, normalises, matches, decodes, screens, converts and replies."""

from engine.libraries.catalogue import LIBRARIES, UnknownLibrary, get_library, release_key
from engine.libraries.library import Library

__all__ = ["LIBRARIES", "Library", "UnknownLibrary", "get_library", "release_key"]
