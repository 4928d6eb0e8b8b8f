"""Reading a server's source without running it."""

from engine.python_text import UnreadablePython
from engine.source.servers import SourceFile, read_source

__all__ = ["SourceFile", "UnreadablePython", "read_source"]
