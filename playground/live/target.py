"""Where a live server is."""

from dataclasses import dataclass, field
from pathlib import PurePath
from urllib.parse import parse_qsl, urlsplit

_SHORTEST_SECRET = 4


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

    def redact(self, text: str) -> str:
        """Hide the credentials, should a server or an error repeat them."""
        secrets = [secret for value in self.headers.values() for secret in (value, value.rpartition(" ")[2])]
        if isinstance(self.address, str):
            url = urlsplit(self.address)
            secrets += [url.password or "", *(value for _, value in parse_qsl(url.query))]
        for secret in secrets:
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "•••")
        return text
