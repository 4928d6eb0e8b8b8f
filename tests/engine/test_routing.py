import threading
from collections import Counter

import pytest
from mcp.server.mcpserver import Context as SdkContext

from engine import (
    Context,
    InvalidSignature,
    InvalidUriTemplate,
    ReadError,
    ResourceSecurity,
    ResourceSpec,
    Router,
    ServerSpec,
)
from engine.template.encoding import encode_literal
from tests.support import generate
from tests.support.cases import router
from tests.support.sdk import Oracle, define, namespace, replies, verdict


async def test_routing_agrees_with_the_sdk(rng, rounds):
    seen = Counter()
    options = {"literals": ["/", "a", "é", " ", ".", "abcd/"], "heads": ["s://", "s://é"], "most": 2}
    for _ in rounds(120):
        resources = [generate.resource(rng, **options) for _ in range(rng.choice([3, 6, 40]))]
        resources += [rng.choice(resources)._replace(handler=None, security=generate.policy(rng))]
        spec = ServerSpec(tuple(resources), security=generate.policy(rng), enums=generate.ENUMS)
        ours, oracle = Router.from_spec(spec), Oracle(spec)
        assert not oracle.refused
        for _ in range(30):
            template = rng.choice(resources).template
            uri = generate.uri_for(rng, template) if "{" in template else encode_literal(template)
            expected = await oracle.verdict(uri)
            assert verdict(ours.explain(uri)) == expected, (spec, uri)
            seen[expected[0]] += 1
    assert set(seen) == {"served", "no_match", "rejected", "invalid"}


async def test_registration_and_conversion_agree_with_the_sdk(rng, rounds):
    seen = Counter()
    templates = ["s://{a}", "s://{a}/{b}{?c}", "s://x{/a*}", "s://x{?a,b}", "s://x", "s://{a}{&b}", "s://x{;a*}{?b}"]
    names = namespace(generate.ENUMS)
    for _ in rounds(600):
        template = rng.choice(templates)
        signature = generate.typed_handler(rng, template, faults=0.07)
        spec = ServerSpec((ResourceSpec(template, signature),), enums=generate.ENUMS)
        from_text, from_function, oracle = Router.from_spec(spec), Router(), Oracle(spec)
        assert bool(from_text.resources[0].refusals) == bool(oracle.refused), (template, signature, oracle.refused)
        if oracle.refused:
            seen["refused"] += 1
            with pytest.raises(ValueError):
                from_function.resource(template)(define(signature, names))
            continue
        from_function.resource(template)(define(signature, names))
        for _ in range(8):
            uri = generate.uri_for(rng, template, [rng.choice(generate.VALUES)])
            expected = await oracle.verdict(uri)
            assert verdict(from_text.explain(uri)) == expected, (template, signature, uri)
            assert verdict(from_function.explain(uri)) == expected, (template, signature, uri)
            seen[expected[0]] += 1
    assert min(seen[kind] for kind in ("served", "invalid", "refused")) > 50


@pytest.mark.parametrize(
    "name",
    ["class", "None", "a.b", "1x", "_x", "model_config", "model_dump_one_level", "model_dump", "json", "self", "match"],
)
def test_names_are_refused_as_by_the_sdk(name):
    spec = ServerSpec((ResourceSpec(f"x://{{{name}}}", f"f({name}: str)"),))
    assert bool(Router.from_spec(spec).resources[0].refusals) == bool(Oracle(spec).refused)


@pytest.mark.parametrize(
    "annotation",
    [
        "int[str]",
        "Optional['date']",
        "list['int']",
        "Optional[int, str]",
        'Annotated[str, Field(pattern="(")]',
        'Annotated[int, Field(ge="a")]',
        "dict[int]",
    ],
)
def test_malformed_annotations_are_refused_as_by_the_sdk(annotation):
    spec = ServerSpec((ResourceSpec("x://{a}", f"f(a: {annotation})"),))
    assert bool(Router.from_spec(spec).resources[0].refusals) == bool(Oracle(spec).refused)


async def test_errors_are_what_the_sdks_client_sees():
    spec = ServerSpec((ResourceSpec("o://{n}", "f(n: int)"),))
    uris = ["o://x", "o://..", "nothing", "o://" + "1" * 70_000]
    assert [Router.from_spec(spec).explain(uri).error for uri in uris] == await replies(Oracle(spec).server, uris)


async def test_read_calls_sync_and_async_handlers():
    routes = Router(resource_security=ResourceSecurity(reject_absolute_paths=False))

    @routes.resource("orders://{order_id}", mime_type="application/json")
    def get_order(order_id: int):
        return order_id, threading.current_thread() is threading.main_thread()

    @routes.resource("files://{+path}{?n}", security=ResourceSecurity(exempt_params={"path"}))
    async def read_file(ctx: Context, path: str, n: int = 1):
        return ctx, path, n

    @routes.resource("sdk://{+a}")
    async def with_the_sdks_context(a: str, ctx: SdkContext | None = None):
        return a, ctx

    assert await routes.read("orders://12") == (12, False)
    assert await routes.read("files://../x?n=2", context="here") == ("here", "../x", 2)
    assert await routes.read("sdk:///etc") == ("/etc", None)
    with pytest.raises(ReadError) as failed:
        await routes.read("orders://abc")
    assert (failed.value.code, failed.value.trace.parameter) == (-32603, "order_id")


@pytest.mark.parametrize(
    ("template", "signature", "message"),
    [
        ("x://1", "f()", "Error reading resource x://1"),
        ("x://{a}", "f(a)", "Error creating resource from template x://1"),
    ],
)
async def test_a_handler_that_raises(template, signature, message):
    routes = Router()
    routes.resource(template)(define(signature, {}, "raise KeyError"))
    assert routes.explain("x://1").outcome == "served"
    with pytest.raises(ReadError, match=message) as failed:
        await routes.read("x://1")
    assert isinstance(failed.value.__cause__, KeyError)


def test_the_decorator_refuses_with_the_sdks_exception_names():
    with pytest.raises(InvalidUriTemplate):
        Router().resource("x://{a")
    with pytest.raises(InvalidSignature):
        Router().resource("x://{_a}")(define("f(_a)", {}))
    with pytest.raises(ValueError, match="lambda"):
        Router().resource("x://{a}")(lambda a: a)
    with pytest.raises(TypeError):
        Router().resource(print)


def test_a_trace_lists_other_matches_and_near_misses():
    routes = router("db://{a}/{b}", "other://{x}", "db://{a}/totals", "db://x/totals")
    assert (routes.explain("db://x/totals").index, routes.explain("db://x/totals").also) == (3, [0, 2])
    assert [near.position for near in routes.explain("db://y/z/totals").nearest] == [2, 0, 3]


def test_the_nearest_of_a_thousand_is_found():
    routes = router(*(f"api://{{tenant}}/kind{i}/{{id}}" for i in range(1000)))
    assert routes.explain("api://t/kind765/1").index == 765
    assert routes.explain("api://t/kind765/1/2").nearest[0].position == 765


@pytest.mark.parametrize(
    "signature", ["f(a: Money)", "f(a: Annotated[int, AfterValidator(g)])", "f(a: int = Field(ge=N))"]
)
def test_an_unknown_annotation_is_not_guessed(signature):
    trace = router(("x://{a}", signature)).explain("x://1")
    assert (trace.outcome, trace.parameter, trace.error) == ("unknown", "a", None)


def test_what_does_not_depend_on_an_unknown_annotation_is_still_decided():
    routes = router(("x://{n}{?a}", "f(n: int, a: Money = None)"), ("y://{n}", "g(n: int, ctx: AppContext)"))
    uris = ["x://1", "x://z?a=1", "x://..", "y://1", "y://z"]
    assert [routes.explain(uri).outcome for uri in uris] == ["served", "invalid", "rejected", "unknown", "invalid"]
