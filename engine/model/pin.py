"""What a read is expected to give."""

from collections.abc import Mapping
from typing import NamedTuple


class Details(NamedTuple):
    """What a pin may hold beside the outcome."""

    handler: str | None = None
    arguments: Mapping[str, object] | None = None
    """As JSON. Those that it leaves out may be anything."""
