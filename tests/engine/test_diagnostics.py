from collections import Counter

import pytest

from engine import ResourceSecurity, ResourceSpec, Router, ServerSpec
from engine.analysis.check import check_server, check_uri
from engine.analysis.diagnostic_fixes import fixes_of
from engine.model.codes import CODES
from engine.model.fix import default_fix
from engine.render.text import plain
from engine.render.trace import fix_rows, trace_rows
from engine.template.encoding import encode_literal
from tests.support import generate
from tests.support.cases import FIELD, router, server_of
from tests.support.sdk import Oracle


@pytest.mark.parametrize("code", [code for code in CODES.values() if code.example[0]], ids=lambda code: code.id)
def test_each_codes_example_raises_it(code):
    template, handler, uri = code.example
    routes = router((template, handler or None), library=code.library or "mcp2")
    assert code.id in [d.code for d in check_server(routes) + check_uri(routes.explain(uri))]


def test_an_ordinary_server_raises_only_the_listing_note():
    routes = router("config://shop", ("books://{isbn}{?n}", "f(isbn: str, n: int = 1)"), "pg://host:5432/{+path}")
    assert [d.code for d in check_server(routes)] == ["unlisted"]


@pytest.mark.parametrize(
    ("template", "rewritten"),
    [
        ("x://{path*}", "x://{+path}"),
        ("x://{p:path}", "x://{+p}"),
        ("x://{p:.*}", "x://{+p}"),
        ("x://{id:int}", "x://{id}"),
        ("x://weather/{city?}", "x://weather{?city}"),
        ("x://users/:id/posts/:post", "x://users/{id}/posts/{post}"),
        ("x://files/<path:name>", "x://files/{+name}"),
        ("x://{account-no}/{branch-no}", "x://{account_no}/{branch_no}"),
        ("x://find?term={term}&page={page}", "x://find{?term,page}"),
        ("x://a{?tags*}", "x://a{?tags}"),
        ("x://{{id}}", "x://{id}"),
        ("x://{+path}{ext}", "x://{+path}{.ext}"),
        ("x://{a}{/b*}", "x://{a}/{+b}"),
        ("x://{from}/{a", "x://{from_}/{a}"),
        ("x://a{?b}{?c}", "x://a{?b}{&c}"),
    ],
)
def test_other_dialects_get_a_rewrite(template, rewritten):
    routes = router(template)
    assert fixes_of(routes, check_server(routes)[0])[0].resource.template == rewritten


FIELD_EXPLANATIONS = [
    ['{page} stops at "/"', "wiki://{+page}", "wiki2://{+page}", "wiki3://{+page}"],
    ['{where} stops at "/"', "tree://{+where}"],
    ['case matters: expected "HelpDesk://index"', "HelpDesk://{+doc}", "may lower-case it"],
    ["Valid RFC 6570, but the SDK refuses it", "media://{+item}"],
    ["text used; after and before defaulted"],
    ["count and offset used", 'did you mean "count"?', "shop://items?count=5"],
    ["style defaulted", "style = 'plain'"],
    ['"?term=" is missing', '{term} stops at "&"', "lib://shelf/find{?term}"],
    ["→ 'crème brûlée'", '"+" is not a space here'],
    ["not with lower-case escapes", 'case matters: expected "notes://r%C3%A9sum%C3%A9/"'],
    ['Send "/" as %2F: bus://feed/ops%2Falerts'],
    ["{?status,top} was never filled in", "Drop the unfilled {?status,top}: plant://faults/u42"],
    ['{key} stops at "/"', "kv://a%2Fb/meta"],
    ["not even a Context", "drop ctx: read_1()"],
    ["The template has no variable owner", "task://{tid}/title/{title}{?owner}"],
    ['Not valid RFC 6570: "account-no" is not a name', "crm://{account_no}/summary"],
    ['expected it to end with ".csv"', "rec://rows/9.csv"],
    ['takes the scheme "court_files" as written, but a client that parses URIs may refuse it'],
    ["{?labels} gives one string, never a list", "labels repeated, so only the first counts"],
    ["Never used", "never tried: blog://posts/{group}/totals", "Put the narrower blog://posts/{group}/totals first"],
    ["path traversal in leaf", "→ '../../private.txt'"],
    ['{/ids*} stops at "?"'],
    ["only in resources/templates/list, which many clients never show"],
]


@pytest.mark.parametrize(("case", "phrases"), list(zip(FIELD, FIELD_EXPLANATIONS, strict=True)), ids=range(1, 24))
def test_each_reported_problem_is_explained(case, phrases):
    routes = Router.from_spec(server_of(case))
    rows, said = [], []
    for diagnostic in check_server(routes):
        said.append(diagnostic.message)
        rows += fix_rows(fixes_of(routes, diagnostic), routes.spec)
    for trace in routes.explain_all(read["uri"] for read in case["reads"]):
        rows += trace_rows(trace) + fix_rows(trace.fixes, routes.spec)
    text = "\n".join(said + [plain(row.body) for row in rows])
    for phrase in phrases:
        assert phrase in text


async def test_every_offered_fix_works_on_the_sdk(rng, rounds):
    fixed = Counter()
    for _ in rounds(250):
        resources = [generate.resource(rng, heads=["s://", "s://x/"], most=2) for _ in range(rng.randint(1, 3))]
        if rng.random() < 0.3:
            resources.append(ResourceSpec("s://" + generate.broken_template(rng)))
        spec = ServerSpec(tuple(resources), enums=generate.ENUMS)
        routes = Router.from_spec(spec)
        for _ in range(4):
            trace = routes.explain(
                generate.uri_for(rng, rng.choice(resources).template, generate.ATOMS + generate.VALUES)
            )
            for fix in trace.fixes:
                outcome, served = await Oracle(fix.apply(spec)).verdict(trace.uri if fix.uri is None else fix.uri)
                assert outcome == "served", (spec, trace.uri, fix)
                assert served[0] == (fix.position if fix.move_to is None else fix.move_to)
                fixed[trace.outcome] += 1
    assert min(fixed[outcome] for outcome in ("no_match", "rejected", "invalid")) > 30


def test_every_repair_of_a_resource_registers_on_the_sdk(rng, rounds):
    repaired = Counter()
    for _ in rounds(700):
        template = rng.choice([generate.template, generate.broken_template])(rng)
        handler = generate.typed_handler(rng, template, faults=0.2) if rng.random() < 0.6 else None
        routes = router((template, handler), enums=generate.ENUMS)
        for diagnostic in check_server(routes)[:2]:
            for fix in fixes_of(routes, diagnostic):
                assert not Oracle(fix.apply(routes.spec)).refused, (template, handler, fix)
                repaired[diagnostic.code] += 1
    assert len(repaired) > 14


@pytest.mark.parametrize("value", ["../../etc/passwd", "..", "%2E%2E%5Cx", "/etc/passwd", "C:%5Cx", "a%00", "/../%00"])
def test_an_exemption_never_comes_first_for_a_real_escape(value):
    trace = router("m://{+path}").explain(f"m://{value}")
    first, *_, last = (fix.changes(trace.router.spec) for fix in trace.fixes)
    assert "security" not in first
    assert "security" in last
    assert "gives up" in trace.fixes[-1].message


def test_the_exemption_is_the_narrowest():
    alone, among_others = router("k://{key}").explain("k://x:y"), router("k://{db}/{key}").explain("k://a/x:y")
    assert alone.fixes[0].changes(alone.router.spec) == {"security": {"reject_absolute_paths": False}}
    assert among_others.fixes[0].changes(among_others.router.spec) == {"security": {"exempt_params": ["key"]}}


@pytest.mark.parametrize(
    ("template", "handler", "uri", "change"),
    [
        ("file:///{+path}", None, "file://a/b", {"uri": "file:///a/b"}),
        ("n://{a}{?draft}", "f(a, draft: bool = False)", "n://a?draft", {"uri": "n://a?draft=1"}),
        ("n://{a}{;w}", "f(a, w: int)", "n://a;w", {"uri": "n://a;w=1"}),
        ("n://x{;w*}", "f(w: list[int])", "n://x;w=2;w", {"uri": "n://x;w=2;w=1"}),
        ("n://x{?a}", "f(a: int = 0)", "n://x?a=#top", {"uri": "n://x#top"}),
        ("n://{a}{?q}", None, "n://a/notes#1.md", {"template": "n://{+a}{?q}", "uri": "n://a/notes%231.md"}),
        ("b://{id}", None, "b://1?page=2", {"template": "b://{id}{?page}"}),
        ("b://{id}", None, "b://1/", {"uri": "b://1"}),
        ("books://{id}", None, "boks://1", {"uri": "books://1"}),
        ("c://{n}.d{/p*}", None, "c://my.data.d/y", {"uri": "c://my%2Edata.d/y"}),
        ("o://x{?n,m}", "f(n: int | None = None, m: int = 0)", "o://x?n=&m=1", {"uri": "o://x?m=1"}),
        ("s://{by}", 'f(by: Literal["new", "top"])', "s://Top", {"uri": "s://top"}),
        ("l://{v}", "f(v: Literal[1, 2])", "l://1", {"handler": "f(v: Annotated[int, Field(ge=1, le=2)])"}),
        ("c://{v}", "f(v, ctx)", "c://1", {"handler": "f(v, ctx: Context)"}),
        ("q://x{?n}", "f(n: int = Field(ge=1))", "q://x", {"handler": "f(n: int = Field(default=None, ge=1))"}),
        ("m://{a}/{b}", "f(\n a: str,\n b: list[str])", "m://1/2", {"handler": "f(a: str, b: str)"}),
        ("p://{v}", "f(v, /)", "p://1", {"handler": "f(v)"}),
        ("café/{a}", None, encode_literal("café/").lower() + "x", {"uri": "caf%C3%A9/x"}),
    ],
)
def test_the_first_fix_is_the_likely_one(template, handler, uri, change):
    trace = router((template, handler)).explain(uri)
    assert trace.fixes[0].changes(trace.router.spec) == change


def test_a_template_of_nothing_but_faults_lists_only_the_first():
    routes = router("x://" + "{" * 8_000)
    assert [fixes_of(routes, diagnostic) for diagnostic in check_server(routes)] == [[]] * 20


def test_a_real_functions_fix_is_for_the_parameter_at_fault():
    def handler(a: str, b: int | str): ...

    routes = Router()
    routes.resource("x://{a}/{b}")(handler)
    assert fixes_of(routes, check_server(routes)[0])[0].resource.handler == "handler(a: str, b: int)"


@pytest.mark.parametrize(
    ("template", "uri", "change", "lost"),
    [
        ("n://{a}{?q}", "n://a/notes#1.md", {"template": "n://{+a}{?q}"}, '"#1.md"'),
        ("n://notes", "n://notes#1.md", {"uri": "n://notes"}, '"#1.md"'),
        ("n://{a}", "n://what?.md", {"uri": "n://what"}, '"?.md"'),
        ("n://f?t={t}", "n://f?t=a&b", {"template": "n://f{?t}"}, '"b"'),
        ("file://{+path}", "file:///docs/a", {"template": "file:///{+path}"}, 'the leading "/"'),
        ("file://{+path}", "file:///docs/a", {"uri": "file://docs/a"}, 'the leading "/"'),
    ],
)
def test_a_fix_that_loses_part_of_a_value_says_so_and_is_not_the_default(template, uri, change, lost):
    trace = router(template).explain(uri)
    (fix,) = (fix for fix in trace.fixes if fix.changes(trace.router.spec) == change)
    assert (fix.loses, fix.message.endswith(f"does not get {lost}")) == (lost, True)
    assert default_fix(trace.fixes) is not fix
    assert "fix 1" not in plain(fix_rows(trace.fixes, trace.router.spec)[trace.fixes.index(fix)].lead)


def test_the_default_fix_of_a_miss_hands_over_every_value(rng, rounds):
    checked = 0
    for _ in rounds(600):
        template = rng.choice(["s://", "s:///", "s://d/"]) + rng.choice(["{a}", "{+a}", "{a}/{b}", "{a}.md"])
        template += rng.choice(["", "{?q}"])
        pieces = [f"V{number}V{rng.choice('/#?&,.')}" for number in range(3)]
        uri = rng.choice(["s://", "s://d/", "s:/"]) + "".join(rng.sample(pieces, rng.randint(1, 3)))[:-1]
        routes = router(template)
        if (trace := routes.explain(uri)).outcome == "no_match" and (fix := default_fix(trace.fixes)):
            after = Router.from_spec(fix.apply(routes.spec)).explain(fix.uri or uri)
            assert all(piece[:3] in str(after.values) for piece in pieces if piece[:3] in uri), (template, uri, fix)
            checked += 1
    assert checked > 50


def test_a_path_without_a_root_is_flagged_beside_one_with_a_root():
    resources = ["files://{+path}", ("logs://{name}", None, None, "logs"), "books://{isbn}", "faq://a{#topic}"]
    routes = router(*resources)
    (warning,) = (each for each in check_server(routes) if each.code == "unguarded-path")
    assert (warning.position, warning.severity) == (0, "warning")
    mended = Router.from_spec(fixes_of(routes, warning)[0].apply(routes.spec))
    for server in (mended, router(resources[0], *resources[2:])):
        assert "unguarded-path" not in [each.code for each in check_server(server)]


def test_a_server_wide_exemption_of_no_variable_is_noted():
    routes = router("x://{a}", security=ResourceSecurity(exempt_params={"a", "gone"}))
    assert "exempts gone, but" in next(d.message for d in check_server(routes) if d.code == "unused-exemption")
