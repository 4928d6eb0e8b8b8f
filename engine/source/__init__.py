"""Reading a server's source without running it."""

from engine.source.servers import SourceFile, read_source

__all__ = ["SourceFile", "read_source"]
