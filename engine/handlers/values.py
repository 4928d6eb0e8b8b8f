"""Converted values as JSON data."""

from typing import Any

from engine.handlers.handler import Opaque


def jsonable(value: object) -> Any:
    """Write a converted value as pydantic does, in strict JSON."""
    if isinstance(value, str | int | None):
        return getattr(value, "value", value)
    if isinstance(value, Opaque):
        return {"unknown": value.source}
    from pydantic_core import from_json, to_json  # Already loaded wherever a value was converted.

    try:
        return from_json(to_json(value, inf_nan_mode="strings", fallback=str))
    except ValueError:
        return str(value)
