"""FastMCP 3."""

from dataclasses import replace

from engine.libraries.conversion import Conversion
from engine.libraries.fastmcp2 import FASTMCP2
from engine.libraries.grammars.wildcards import WildcardGrammar
from engine.libraries.library import DECORATOR_KEYWORDS, HTTP_KEYWORDS, Change, ClientError, Replies
from engine.libraries.registration import Registration

_NOT_FOUND = ClientError(-32002, "Resource not found: Unknown resource: {uri!r}")

FASTMCP3 = replace(
    FASTMCP2,
    name="fastmcp3",
    title="FastMCP 3",
    short_title="Fast3",
    subject="FastMCP 3",
    release="3.4.18",
    api=replace(
        FASTMCP2.api,
        decorator_keywords=(*DECORATOR_KEYWORDS, "tags", "version", "app", "auth", "task"),
        decorators_give_objects=False,
        dropped_keywords=(*HTTP_KEYWORDS, "description", "debug", "log_level", "include_tags", "exclude_tags"),
        mount_keywords=("server", "namespace", "prefix", "as_proxy", "tool_names"),
    ),
    grammar=WildcardGrammar(
        title="FastMCP 3",
        blank_values=True,
        hyphens=True,
        delimits=True,
        survives_bad_patterns=True,
        respelling="from values",
    ),
    registration=Registration(
        exact_names=False, static_context="injected", injects_dependencies=True, refuses_self=True
    ),
    conversion=Conversion(first="strictly", hides_injected=True),
    replies=Replies(
        not_found=_NOT_FOUND,
        failed=ClientError(0, "Error reading resource {uri!r}: {error}"),
        static_failed=ClientError(0, "Error reading resource {uri!r}: {error}"),
    ),
    oldest="3.0.0",
    last_patches=("3.0.2", "3.1.1", "3.2.4", "3.3.1"),
    changes=(
        Change("3.2.0", "a bad bool or number fails at once", {"first": "leniently"}),
        Change(
            "3.2.0",
            "a template that cannot be compiled no longer fails others",
            {"survives_bad_patterns": False, "tries_every_template": True, "broken": _NOT_FOUND},
        ),
        Change("3.3.0", "an empty query value is kept", {"blank_values": False}),
        Change("3.3.0", "a name may have hyphens", {"hyphens": False}),
        Change("3.4.13", "a matched URI is written anew and routed again", {"respelling": None}),
        Change("3.4.15", "a variable stops at the punctuation before it", {"delimits": False}),
    ),
)
