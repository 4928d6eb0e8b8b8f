"""Small helpers that keep messages short and uniform."""

from collections.abc import Iterable


def clip(text: str, limit: int = 40) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def quoted(text: str, limit: int = 40) -> str:
    return f'"{clip(text, limit)}"'


def listed(words: Iterable[str], last: str = "and", limit: int = 6) -> str:
    """Join words as a sentence does: "a, b and c"."""
    items = list(words)
    if len(items) > limit:
        items[limit - 1 :] = [f"{len(items) - limit + 1} more"]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
