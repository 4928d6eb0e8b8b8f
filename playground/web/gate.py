"""Who may come in: the Host, Origin and token checks."""

import ipaddress
import secrets
import socket
from contextlib import suppress
from urllib.parse import urlsplit


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(name)
    return None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


class Gate:
    def __init__(self, host: str, public_url: str | None) -> None:
        self._local = is_loopback(host)
        self._public = urlsplit(public_url or "")
        own_name = socket.gethostname().lower()
        self._names = {self._public.hostname} | (
            set() if self._local else {host.lower(), own_name, f"{own_name}.local"}
        )
        self.token = None if self._local and not public_url else secrets.token_urlsafe(12)
        """Needed wherever other machines can reach the server, directly or through a proxy."""

    def knows_host(self, header: str) -> bool:
        """Refuse foreign names, which another site could have pointed at this address."""
        with suppress(ValueError):
            if name := urlsplit(f"//{header}").hostname:
                return is_loopback(name) or name in self._names or (not self._local and _address(name) is not None)
        return False

    def knows_origin(self, origin: str, host_header: str) -> bool:
        own = (f"http://{host_header}", f"{self._public.scheme}://{self._public.netloc}")
        return origin.lower() in (each.lower() for each in own if each != "://")

    def accepts(self, token: str) -> bool:
        return self.token is None or secrets.compare_digest(token.encode(errors="replace"), self.token.encode())
