"""Where a live server is."""

import re
from dataclasses import dataclass, field
from pathlib import PurePath
from urllib.parse import parse_qsl, urlsplit

_SHORTEST_SECRET, _LONG = 4, 16
_CREDENTIAL = re.compile("auth|token|key|secret|pass|cookie|session|sig", re.IGNORECASE)


@dataclass(frozen=True)
class Target:
    address: str | tuple[str, ...] = field(repr=False)
    """A streamable HTTP URL, or a command that speaks on stdio."""
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    timeout: float = 15

    @property
    def label(self) -> str:
        """Name it without the parts that tend to hold credentials."""
        if isinstance(self.address, str):
            return urlsplit(self.address).netloc.rpartition("@")[2]
        return PurePath(self.address[0]).name

    def redact(self, text: str, *, every_header: bool = True) -> str:
        """Hide what was sent, should a server or an error repeat it.

        A short, plain setting such as tenant=books may well be part of a template; there, `every_header` is off.
        """
        named = list(self.headers.items())
        if isinstance(self.address, str):
            url = urlsplit(self.address)
            named += [("password", url.password or ""), *parse_qsl(url.query)]
        values = [value for name, value in named if _CREDENTIAL.search(name) or len(value) >= _LONG]
        secrets = [part for value in values for part in (value, value.rpartition(" ")[2]) if part]
        for secret in (*secrets, *filter(None, self.headers.values() if every_header else ())):
            whole_word = rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])"
            is_distinct = secret in secrets and len(secret) >= _SHORTEST_SECRET
            text = text.replace(secret, "•••") if is_distinct else re.sub(whole_word, "•••", text)
        return text
