"""A URI as a WHATWG URL parser leaves it. pydantic's parser is the one that the Python libraries use."""

import re
from functools import cache
from typing import TYPE_CHECKING

from engine.template.pattern import CannotTell

if TYPE_CHECKING:
    from pydantic_core import SchemaValidator

_CONTROLS_AND_SPACE = "".join(map(chr, range(0x21)))
_DOTS = (".", "%2e", "..", ".%2e", "%2e.", "%2e%2e")
_PARTS = re.compile(r"(?P<scheme>[^:/?#]*):(?://(?P<host>[^/?#]*))?(?P<path>[^?#]*)")


class NoUrl(ValueError):
    """The message says why the parser refuses it."""


@cache
def _parser() -> "SchemaValidator":
    from pydantic_core import SchemaValidator  # Only libraries that parse URLs pay for this import.

    return SchemaValidator({"type": "url"})


def pydantic_url(uri: str) -> str:
    try:
        return str(_parser().validate_python(uri))
    except ValueError as error:
        reason = re.search(r"valid URL, (.*?) \[type=", str(error))
        raise NoUrl(reason[1] if reason else "it is not text") from None


def _dispute(scheme: str, host: str | None, path: str) -> str | None:
    """Say where Node's parser and pydantic's, or Node's own releases, part ways on a URI in lower case."""
    segments = path.split("/")
    last_dots = max((index for index, each in enumerate(segments) if each in _DOTS), default=0)
    names = [each for each in segments[:last_dots] if each not in _DOTS]
    if "^" in path:
        return 'Node\'s releases differ on "^" in a path'
    if any(each.startswith(".") or re.fullmatch("[a-z][:|]", each) for each in names):
        return "Node's releases differ on a dot segment after a drive, or after a name that starts with a dot"
    if host and ("\\" in host or host.rpartition("@")[1:] == ("@", "") or "@:" in host):
        return "a host with a backslash, or with nothing after its @, is not modelled"
    if host is None and path.startswith("/") and (last_dots or "//" in path):
        return "such a path with no host before it is not modelled"
    if scheme == "file" and (host in (None, "localhost") or re.search(r"[\\:|]|//", f"{host}{path}")):
        return "such a file: URL is not modelled"
    return None


def node_url(uri: str) -> str:
    parts = _PARTS.match(re.sub(r"[\t\n\r]", "", uri).strip(_CONTROLS_AND_SPACE).lower())
    if parts and (reason := _dispute(*parts.groups())):
        raise CannotTell(reason)
    url = pydantic_url(uri)
    if parts and parts["path"].rpartition("/")[2] in _DOTS[2:] and (left := _PARTS.match(url)) and left["path"] == "/":
        raise CannotTell('Node\'s releases differ on a last ".." that leaves no path')
    return url


def url_changes(uri: str, url: str) -> list[str]:
    """Say what a URL parser has done to a URI."""
    scheme, _, rest = uri.strip().partition(":")
    changes = []
    if scheme != scheme.lower():
        changes.append("the scheme is put in lower case")
    if re.search(r"(?i)/(?:\.|%2e){1,2}(?=[/?#]|$)", rest.removeprefix("//").partition("?")[0]):
        changes.append("dot segments are resolved")
    if url.count("%") > uri.count("%"):
        changes.append("characters are percent-encoded")
    if re.search(r"[\t\r\n]", uri) or uri != uri.strip(" "):
        changes.append("white space is dropped")
    hosts = [re.match(r"[^:]*:/*([^/?#]*)", each) for each in (uri.strip(), url)]
    if hosts[0] and hosts[1] and hosts[0][1] != hosts[1][1] and hosts[0][1].count("%") == hosts[1][1].count("%"):
        changes.append("the host or port is rewritten")
    if url.partition("?")[0].endswith("/") and not re.search(r"[/.\\]$", uri.strip().partition("?")[0]):
        changes.append('"/" is added after the host')
    return changes or ["its slashes are rewritten"]
