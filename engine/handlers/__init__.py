"""Handler signatures: reading them, registering them and converting their arguments."""

from engine.handlers.enums import read_enums
from engine.handlers.signature import signature_in
from engine.handlers.values import jsonable

__all__ = ["jsonable", "read_enums", "signature_in"]
