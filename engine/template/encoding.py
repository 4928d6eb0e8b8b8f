"""Percent-encoding, and the way back from a decoded value to the URI's own characters."""

import re
from urllib.parse import quote, unquote

from engine.model.problems import Span

_RESERVED = ":/?#[]@!$&'()*+,;="
ENCODED = re.compile(rf"[^A-Za-z0-9._~%{re.escape(_RESERVED)}-]")
"""A character that `encode_literal` changes."""
TRIPLET = re.compile(r"(%[0-9A-Fa-f]{2})")
_ASCII_OR_MULTIBYTE = re.compile(r"%[0-7][0-9A-Fa-f]|(?:%[89A-Fa-f][0-9A-Fa-f])+")


def encode_literal(text: str) -> str:
    """Give the second spelling under which a literal or a static URI is found."""
    return quote(text, safe=_RESERVED + "%", errors="surrogatepass")


def encode_value(value: str, *, reserved: bool) -> str:
    if not reserved:
        return quote(value, safe="")
    # Splitting on a group leaves the existing escapes, which reserved expansion keeps, at the odd places.
    return "".join(part if i % 2 else quote(part, safe=_RESERVED) for i, part in enumerate(TRIPLET.split(value)))


def raw_span(raw: str, decoded: Span) -> Span:
    """Find the part of `raw` that decodes to this span of its decoded form."""

    def locate(index: int) -> int:
        for unit in _ASCII_OR_MULTIBYTE.finditer(raw):
            if unit.start() >= index:
                break
            index += len(unit[0]) - len(unquote(unit[0]))
        return index

    return locate(decoded[0]), locate(decoded[1])
