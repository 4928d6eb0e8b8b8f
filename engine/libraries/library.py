"""All that is known of one library, as traits. Nothing outside this package asks for a library by its name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from engine.libraries.conversion import Conversion
from engine.libraries.grammars.grammar import Grammar
from engine.libraries.registration import Registration

DECORATOR_KEYWORDS = ("uri", "name", "title", "description", "mime_type", "icons", "annotations", "meta")
"""What every Python library's `@resource` takes."""
HTTP_KEYWORDS = ("host", "port", "sse_path", "message_path", "streamable_http_path", "json_response", "stateless_http")
"""The newer libraries no longer take these when the server is made."""


class ClientError(NamedTuple):
    code: int
    message: str


@dataclass(frozen=True, kw_only=True)
class Replies:
    """What the client sees. A message may hold {sent}, the {uri} that the library looked up, and an {error}."""

    not_found: ClientError
    failed: ClientError
    """Conversion failed, or a template's handler raised."""
    static_failed: ClientError
    no_url: ClientError = ClientError(-32602, "Invalid request parameters")  # noqa: RUF009
    bad_value: ClientError | None = None
    """The library itself refused a value, where that is not just a failure."""
    broken: ClientError = ClientError(0, "{error}")  # noqa: RUF009
    """A template could not be compiled."""
    deliberate: Mapping[str, int] = field(default_factory=dict)
    """The exceptions whose message reaches the client as it is, each with the code that it gets if it has none."""


@dataclass(frozen=True, kw_only=True)
class Api:
    """The names that code for the library is written with."""

    module: str
    server: str
    """The server's class, which is imported from `module`, as are Context and the like."""
    also_in: tuple[str, ...] = ()
    """Other modules that have the class."""
    decorator_keywords: tuple[str, ...] = ()
    """All that `@resource` takes in any release."""
    decorators_give_objects: bool = False
    """They give the resource or the tool, and not the function."""
    dropped_keywords: tuple[str, ...] = ()
    """Those that another library's server takes, and this one's takes in no release."""
    mount_keywords: tuple[str, ...] = ()
    """All that `mount` takes in any release, if there is such a method."""
    imports_servers: bool = False
    policy_module: str = ""
    none_is_no_policy: bool = False
    """`security=None` switches the rules off, rather than leaving the server's in force."""
    hiding_keywords: tuple[str, ...] = ()
    """Those of the server or the decorator with which a resource that is declared may not be served."""
    has_safe_join: bool = False
    has_lowlevel_form: bool = False
    lowlevel_decorators: tuple[str, ...] = ()
    returns_text: bool = False
    """A handler must give text, and not a dict."""
    test_client: Literal["client", "session", "in-memory session", ""] = ""
    """How a test reads a URI as it is. FastMCP's own client would parse it first, so its session is used."""
    error_class: str = "McpError"
    stdio_module: str = ""


class Change(NamedTuple):
    """What a release changed, and the traits as they were before it."""

    release: str
    what: str
    before: Mapping[str, object]


@dataclass(frozen=True, eq=False, kw_only=True)
class Library:
    name: str
    title: str
    short_title: str
    """For a narrow column."""
    subject: str
    """How a sentence names it."""
    package: str
    release: str
    language: Literal["python", "typescript"] = "python"
    api: Api
    grammar: Grammar
    registration: Registration | None = None
    conversion: Conversion | None = None
    replies: Replies
    parses_reads: Callable[[str], str] | None = None
    """The URL parser that a read goes through first."""
    parses_statics: Callable[[str], str] | None = None
    """The one that a static URI goes through: it is found as that leaves it, and refused if it is no URL."""
    statics_as_written: bool = False
    """A static URI is never refused, and is found as written too."""
    encoded_statics: bool = False
    """A static URI is also found percent-encoded: after templates whose literals need no encoding, before others."""
    duplicate_static: Literal["first", "last", "refused"] = "first"
    duplicate_template: Literal["first", "last"] = "last"
    """Which handler is kept, in the first one's place."""
    tries_every_template: bool = False
    """A template that cannot be compiled then fails the reads of earlier ones too."""
    needs_a_value: bool = False
    """A template that matches without giving any value is overlooked."""
    longest_uri: int | None = None
    decodes: bool = True
    has_rules: bool = False
    hyphenated_exemptions: bool = False
    """Exempting "a-b" exempts `a_b`."""
    can_mask_errors: bool = False
    oldest: str
    """The first release that `changes` accounts for."""
    last_patches: tuple[str, ...] = field(default=(), repr=False)
    """The last release of each earlier minor version, from `oldest` on."""
    changes: tuple[Change, ...] = field(default=(), repr=False)
    """From the oldest on."""
    changes_to_come: tuple[Change, ...] = field(default=(), repr=False)
    """Of an older release, those that it does not have yet."""
    modelled_release: str = ""
    """Of another release, that of the library which it is made from."""
    doubt: str = ""
    """Why no verdict on it is certain."""

    @property
    def newest_release(self) -> str:
        return self.modelled_release or self.release

    @property
    def says(self) -> str:
        """How a sentence that starts with it names it."""
        return self.subject.replace("the ", "The ", 1)
