"""FastMCP 2."""

from engine.libraries.conversion import Conversion
from engine.libraries.grammars.wildcards import WildcardGrammar
from engine.libraries.library import DECORATOR_KEYWORDS, Api, Change, ClientError, Library, Replies
from engine.libraries.registration import Registration
from engine.libraries.urls import pydantic_url

_SEPARATORS = ("tool_separator", "resource_separator", "prompt_separator")
_PREFIX_FORMAT = "resource_prefix_format"

FASTMCP2 = Library(
    name="fastmcp2",
    title="FastMCP 2",
    short_title="Fast2",
    subject="FastMCP 2",
    package="fastmcp",
    release="2.14.7",
    api=Api(
        module="fastmcp",
        server="FastMCP",
        decorator_keywords=(*DECORATOR_KEYWORDS, "tags", "enabled", "task"),
        decorators_give_objects=True,
        dropped_keywords=("description",),
        mount_keywords=("server", "prefix", "as_proxy", "tool_names", *_SEPARATORS),
        imports_servers=True,
        returns_text=True,
        test_client="session",
        hiding_keywords=("enabled", "auth", "version", "include_tags", "exclude_tags", "transforms", _PREFIX_FORMAT),
    ),
    grammar=WildcardGrammar(title="FastMCP 2"),
    registration=Registration(exact_names=False, static_context="injected", injects_dependencies=True),
    conversion=Conversion(
        first="leniently", hides_injected=True, wrapper_name="without_injected_parameters.<locals>.wrapper"
    ),
    replies=Replies(
        not_found=ClientError(0, "Unknown resource: {uri!r}"),
        failed=ClientError(0, "Error reading resource from template {uri!r}: {error}"),
        static_failed=ClientError(0, "Error reading resource {uri!r}: {error}"),
    ),
    parses_reads=pydantic_url,
    parses_statics=pydantic_url,
    duplicate_static="last",
    can_mask_errors=True,
    oldest="2.11.0",
    last_patches=("2.11.3", "2.12.5", "2.13.3"),
    changes=(
        Change("2.13.0", "{?key} is known, and a query is no part of a value", {"optional_query": False}),
        Change("2.13.0", "FastMCP converts int, float and bool itself", {"first": "nothing"}),
        Change("2.13.1", "a match that gives no value counts", {"needs_a_value": True}),
        Change("2.14.0", "Depends(…) is filled in", {"injects_dependencies": False, "wrapper_name": ""}),
        Change(
            "2.14.0", "a static resource takes any kind of Context", {"static_context": "injected if written plainly"}
        ),
    ),
)
