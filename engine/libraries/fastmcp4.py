"""FastMCP 4, which is built on SDK v2 and has its rules."""

from dataclasses import replace

from engine.libraries.conversion import Conversion
from engine.libraries.fastmcp3 import FASTMCP3
from engine.libraries.grammars.wildcards import WildcardGrammar
from engine.libraries.library import DECORATOR_KEYWORDS, Change, ClientError, Replies
from engine.libraries.registration import Registration

FASTMCP4 = replace(
    FASTMCP3,
    name="fastmcp4",
    title="FastMCP 4",
    short_title="Fast4",
    subject="FastMCP 4",
    release="4.2.12",
    api=replace(
        FASTMCP3.api,
        decorator_keywords=(*DECORATOR_KEYWORDS, "tags", "version", "app", "auth", "security"),
        dropped_keywords=tuple(each for each in FASTMCP3.api.dropped_keywords if each != "description"),
        mount_keywords=("server", "namespace", "tool_names"),
        imports_servers=False,
        policy_module="fastmcp.resources",
        none_is_no_policy=True,
        error_class="MCPError",
    ),
    grammar=WildcardGrammar(
        title="FastMCP 4",
        several_queries=True,
        blank_values=True,
        query_lists=True,
        written_query="can be continued",
        drops_fragment=True,
        hyphens=True,
        any_name=True,
        repeats=True,
        refuses_operators=True,
        delimits=True,
        encoded_literals=True,
        survives_bad_patterns=True,
        respelling="keeping the query",
    ),
    registration=Registration(
        exact_names=False,
        static_context="injected",
        injects_dependencies=True,
        refuses_positional_only=True,
        refuses_self=True,
    ),
    conversion=Conversion(
        first="strictly",
        reads_quoted_types=True,
        names_the_parameter=True,
        names_beside_aliases=True,
        hides_injected=True,
    ),
    replies=Replies(
        not_found=ClientError(-32602, "Resource not found: {sent!r}"),
        failed=ClientError(-32603, "Error reading resource {uri!r}: {error}"),
        static_failed=ClientError(-32603, "Error reading resource {uri!r}: {error}"),
        bad_value=ClientError(-32602, "{error}"),
    ),
    parses_reads=None,
    has_rules=True,
    hyphenated_exemptions=True,
    oldest="4.0.0",
    last_patches=("4.0.11", "4.1.8"),
    changes=(
        Change("4.0.6", "literals also match percent-encoded", {"encoded_literals": False}),
        Change("4.0.6", "a query key can give a list", {"query_lists": False}),
        Change("4.1.0", "a fragment is dropped", {"drops_fragment": False}),
        Change("4.1.0", "positional-only parameters are refused", {"refuses_positional_only": False}),
        Change("4.1.7", "a query that is written out can match", {"written_query": "never matches"}),
        Change("4.1.8", "odd characters of a name become underscores", {"any_name": False}),
        Change("4.2.0", "{&key} and further {?key} are known", {"several_queries": False}),
        Change("4.2.0", "operators that it does not know are refused", {"refuses_operators": False}),
        Change("4.2.0", "a parameter with an alias is found by its name", {"names_beside_aliases": False}),
        Change("4.2.3", "quoted annotations are converted like others", {"reads_quoted_types": False}),
        Change("4.2.6", "a bad bool or number gives -32602", {"names_the_parameter": False, "bad_value": None}),
        Change("4.2.7", "a matched URI is written anew and routed again", {"respelling": None}),
        Change("4.2.9", "a variable stops at the punctuation before it", {"delimits": False}),
        Change("4.2.10", "a variable may be used twice", {"repeats": False}),
        Change("4.2.10", "{&key} continues a query that is written out", {"written_query": "matches"}),
    ),
)
