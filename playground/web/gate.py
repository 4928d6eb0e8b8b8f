"""Who may come in: the Host, Origin and token checks."""

import ipaddress
import secrets
import socket
from contextlib import suppress
from urllib.parse import urlsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(name)
    return None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def normalised_public_url(text: str) -> str:
    """Write an address as a browser does in its Origin header, with the path after it; or raise ValueError."""
    if "://" not in text:
        raise ValueError(f"say which visitors use: https://{text} or http://{text}")
    url = urlsplit(text.strip())
    if url.scheme not in _DEFAULT_PORTS or not url.hostname or url.username or url.query or url.fragment:
        raise ValueError("write it as https://NAME, with a port or a path if need be")
    address = _address(url.hostname)
    host = f"[{address}]" if address and address.version == 6 else url.hostname.encode("idna").decode()
    port = "" if url.port in (None, _DEFAULT_PORTS[url.scheme]) else f":{url.port}"
    return f"{url.scheme}://{host}{port}{url.path.rstrip('/')}"


class Gate:
    def __init__(self, host: str, public_url: str | None, token: str) -> None:
        self._local = is_loopback(host)
        self._public = urlsplit(public_url or "")
        own_name = socket.gethostname().lower()
        self._names = {self._public.hostname} | (
            set() if self._local else {host.lower(), own_name, f"{own_name}.local"}
        )
        self.token = None if self._local and not public_url else token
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
