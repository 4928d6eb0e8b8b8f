"""Every diagnostic's stable code. The reference page is made from this table."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]


class Code(NamedTuple):
    id: str
    severity: Severity
    summary: str
    example: tuple[str, str, str] = ("", "", "")
    """A template, a handler and a URI that raise it; each may be empty."""
    library: str = ""
    """One on which the example does so, if not the default."""


def _code(
    id_: str, severity: Severity, summary: str, template: str = "", handler: str = "", uri: str = "", on: str = ""
) -> Code:
    return Code(id_, severity, summary, (template, handler, uri), on)


GROUPS = {
    "Templates that are refused or cannot work": (
        _code("unclosed-brace", "error", "An expression is never closed.", "x://{a"),
        _code("empty-expression", "error", "An expression names no variable.", "x://{}"),
        _code("bad-name", "error", "A name holds other characters, or another dialect's syntax.", "x://{p:path}"),
        _code("prefix-modifier", "error", "A length modifier, which cannot be matched.", "x://{a:3}"),
        _code("unsupported-explode", "error", "A star on an operator that gives no list.", "x://{path*}"),
        _code("repeated-variable", "error", "A name is used twice.", "x://{a}/{a}"),
        _code("second-query", "error", "There is more than one query expression.", "x://a{?b}{?c}"),
        _code("adjacent-variables", "error", "No literal lies between two variables.", "x://{+path}{ext}"),
        _code("two-multi-segment", "error", "Two variables span segments.", "x://{+a}/{+b}"),
        _code("template-too-large", "error", "The template is past the SDK's length or variable limit."),
        _code("unsupported-expression", "error", "The library lacks this spelling.", "x://{+a}", on="fastmcp3"),
        _code("no-url", "error", "A static URI is no URL.", "roster/today", on="mcp1"),
        _code("regex-literal", "error", "Read as a regular expression, the text cannot work.", "x://$a/{b}", on="mcp1"),
        _code("never-matches", "error", "No URI is like this once it is parsed or cut.", "file://{name}", on="mcp1"),
        _code("duplicate-refused", "error", "TypeScript refuses a static URI twice."),
    ),
    "Handlers that are refused": (
        _code("impossible-name", "error", "No handler can have a parameter of this name.", "x://{class}"),
        _code("parameter-mismatch", "error", "Parameters and variables differ.", "x://{a}", "f(a, b=1)"),
        _code("query-needs-default", "error", "A query key's parameter has no default.", "x://a{?b}", "f(b: int)"),
        _code("static-with-parameters", "error", "A static resource takes a parameter.", "x://a", "f(ctx: Context)"),
        _code(
            "list-refused", "error", "A key's list meets a single value.", "x://a{?b*}", "f(b: int = 1)", on="fastmcp4"
        ),
        _code("bad-handler", "error", "Python or pydantic refuses the signature.", "x://{a}", "f(a: int[str])"),
    ),
    "Conversion": (
        _code("positional-only", "error", "Values are passed by name, so reads fail.", "x://{a}", "f(a, /)"),
        _code("never-converts", "warning", "No text converts to this type.", "x://{a}", "f(a: Literal[1, 2])"),
        _code("list-mismatch", "warning", "A list meets a single value, or the reverse.", "x://{a}", "f(a: list[str])"),
        _code(
            "required-query", "warning", "A query key's Field has no default.", "x://a{?n}", "f(n: int = Field(ge=1))"
        ),
        _code("stays-string", "warning", "A number is expected; text arrives.", "x://{a}", "f(a: int | str)"),
        _code("lenient-bool", "note", "Any text but true, 1 and yes is False.", "x://{a}", "f(a: bool)", on="fastmcp2"),
        _code("unannotated", "note", "Without an annotation, the value stays text.", "x://{a}", "f(a)"),
        _code("empty-is-not-none", "note", "An empty query value is not None.", "x://a{?n}", "f(n: int | None = None)"),
        _code("number-as-datetime", "note", "A bare number is seconds since 1970.", "x://{t}", "f(t: datetime)"),
        _code(
            "unknown-annotation", "note", "The type is not known, so neither is the verdict.", "x://{a}", "f(a: Money)"
        ),
    ),
    "Templates that may not do what was meant": (
        _code("foreign-placeholder", "warning", "Another dialect's placeholder is literal text.", "x://users/:id"),
        _code("stray-brace", "warning", "A closing brace closes nothing, and is literal text.", "x://a}"),
        _code("literal-query", "warning", "A written-out query is required and ordered.", "x://find?term={term}"),
        _code("regex-special", "warning", "A character has a regular expression's meaning.", "x://a?q={q}", on="mcp1"),
        _code("odd-expression", "warning", "An expression means something else here.", "x://{path*}", on="ts1"),
        _code("ignored-query", "warning", "Only the first query expression counts.", "x://a{?b}{?c}", on="fastmcp3"),
        _code("static-rewritten", "warning", "A static URI is found only in another spelling.", "X://a", on="fastmcp4"),
        _code("regex-dot", "note", "A dot stands for any character.", "x://{a}.md", on="mcp1"),
        _code("unmodelled", "note", "Reads that reach this template are unknown.", "x://[ab]/{c}", on="mcp1"),
        _code("path-like-name", "note", "A variable named like a path stops at a slash.", "x://{path}"),
        _code("encoded-literal", "note", "Literal text matches in two spellings only.", "x://café/{a}"),
        _code("odd-scheme", "note", "Clients may lower-case or refuse this scheme.", "My_Files://{a}"),
        _code("unlisted", "note", "Templates are absent from resources/list. Given once a server.", "x://{a}"),
        _code("unused-exemption", "note", "A policy exempts a name that no variable under it has."),
        _code("unguarded-path", "warning", "A path that keeps slashes has no root, while another resource has one."),
        _code("unused-root", "note", "A resource has a root and no path variable to join onto it."),
    ),
    "Order": (
        _code("unreachable", "error", "Every URI of this template goes to an earlier one. Said only when proven."),
        _code("overlap", "warning", "Some of its URIs go to an earlier one. A note unless the other order is better."),
        _code("duplicate", "warning", "Declared twice, so that one handler is never called."),
    ),
    "URIs": (
        _code(
            "misspelt-key",
            "warning",
            "An ignored query key resembles a known one.",
            "x://a{?count}",
            "",
            "x://a?cuont=5",
        ),
        _code("unexpanded", "warning", "The URI still holds an expression.", "x://{a}{?b}", "", "x://1{?b}"),
        _code("expectation", "error", "A URI does not have the outcome that is pinned to it."),
    ),
    "Hazards": (
        _code(
            "unchecked-path",
            "warning",
            "A value that climbs out, with no rule to stop it.",
            "e://d/{p}",
            "",
            "e://d/..%2Fx",
            "fastmcp2",
        ),
        _code(
            "still-encoded",
            "warning",
            "A value that arrives still percent-encoded.",
            "e://{p}",
            "",
            "e://a%20b",
            "mcp1",
        ),
        _code(
            "joined-items",
            "warning",
            "List items that are absolute once joined.",
            "a://r{/p*}",
            "",
            "a://r//etc/passwd",
        ),
        _code(
            "rejoined-variables",
            "warning",
            "Variables that escape once they are put back together.",
            "b://{d}/{+n}",
            "",
            "b:///etc/passwd",
        ),
        _code(
            "backslash-level",
            "warning",
            "A backslash that the rule counts as a level and POSIX does not.",
            "d://{+p}",
            "",
            "d://a%5Cb/../../secret",
        ),
        _code(
            "double-decoding",
            "warning",
            "An escape that appears after a second decoding.",
            "e://{p}",
            "",
            "e://%252e%252e%252Fsecret",
        ),
        _code(
            "normalisation",
            "warning",
            "An escape that appears after Unicode NFKC normalisation.",
            "e://{p}",
            "",
            "e://．．／secret",
        ),
        _code(
            "control-character",
            "warning",
            "Control characters, which can forge log lines and headers.",
            "e://{p}",
            "",
            "e://a%0D%0Ab",
        ),
    ),
    "Source files": (
        _code("unresolved", "note", "A resource or policy cannot be known without running the file."),
        _code("bad-decorator", "error", "The decorator is used in a way that the library does not take."),
        _code("bad-call", "error", "Some other call of the server is one that the library refuses."),
        _code("wrong-release", "error", "The release that the project pins lacks what the server imports."),
        _code("assumption", "note", "A resource rests on something that only running the code would confirm."),
        _code("library", "note", "Which library and release the verdicts are for, where that had to be assumed."),
    ),
}
CODES = {code.id: code for group in GROUPS.values() for code in group}
HAZARDS = GROUPS["Hazards"]
