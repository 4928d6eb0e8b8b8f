import pytest

from engine import ResourceSecurity, ResourceSpec, ServerSpec
from playground.app.session import Session
from playground.workspace.model import BOOKSHOP, Workspace
from playground.workspace.pasted import classify
from playground.workspace.sources import Opened
from tests.support import generate


def session_of(*resources, **server):
    return Session(Opened(Workspace(ServerSpec(resources, **server))))


def type_in(session, text, at=None):
    for char in text:
        template = session.spec.template
        place = len(template) if at is None else at
        session.set_template(template[:place] + char + template[place:])
        at = None if at is None else at + 1


@pytest.mark.parametrize(
    ("handler", "templates", "expected"),
    [
        ("f(a: int)", ["{a}", "{a}/{", "{a}/{b", "{a}/{bc}"], "f(a: int, bc: str)"),
        ("f(id: int = 3)", ["{id}", "{i}", "{in}", "{inx}"], "f(inx: int = 3)"),
        ("f(id: int)", ["{id}", "{i}", "{}", "{n}", "{no}"], "f(no: int)"),
        ("f(a: int, b: date)", ["{a}/{b}", "{a}", "{a}/{b}"], "f(a: int, b: date)"),
        ("f(a: int, ctx: Context)", ["x{a}", "x{?a}"], "f(ctx: Context, a: int | None = None)"),
        ("f(id: int)", ["{id}", "{id", "{i", "{", "", "{", "{i", "{id}"], "f(id: int)"),
        ("f(id: int)", ["x{id}", "x{id", "x{i", "x{", "x", "x{", "x{i", "x{it}"], "f(it: str)"),
        ("f(p: str)", ["{/p}", "{/p*}"], "f(p: list[str])"),
        ("f(q: int)", ["x{q}", "x{?q}", "x{q}"], "f(q: int)"),
        ("f(a: int, b: float)", ["{a}", "{a}/{b}"], "f(a: int, b: float)"),
        ("f(a: int, b: float)", ["{a}/{b}", "{b}"], "f(b: float)"),
        ("f(a: int, b: date)", ["{a}/{b}", "{x}/{b}", "{x}/{y}", "{n}/{x}/{y}"], "f(x: int, y: date, n: str)"),
        ("f(p: int, b: date)", ["{p}/{b}", "{p}/{}", "{p}/{p}", "{p}/{p2}"], "f(p: int, p2: date)"),
        ("def f(a:int) -> str:", ["x{a}", "xy{a}"], "def f(a:int) -> str:"),
        ("get(id: int)", ["", "x", "x{id}"], "get(id: int)"),
    ],
)
def test_the_handler_follows_the_template(handler, templates, expected):
    session = session_of(ResourceSpec(templates[0], handler))
    for template in templates[1:]:
        session.set_template(template)
    assert session.spec.handler == expected


def test_a_name_that_passes_through_another_leaves_that_one_alone():
    session = session_of(ResourceSpec("book://{page}", "get(page: int)"))
    type_in(session, "{?page_size}")
    assert session.spec.handler == "get(page: int, page_size: str | None = None)"


def test_typing_anything_and_erasing_it_leaves_no_trace(rng, rounds):
    for _ in rounds(300):
        resource = generate.resource(rng)._replace(security=None)
        session = session_of(resource, security=generate.policy(rng))
        before, at = session.server, rng.randint(0, len(resource.template))
        typed = generate.template(rng, heads=[""])
        type_in(session, typed, at)
        for length in reversed(range(len(typed))):
            session.set_template(resource.template[:at] + typed[:length] + resource.template[at:])
        assert session.server == before, typed


@pytest.mark.parametrize(
    ("pasted", "handler"),
    [
        ("users://{name}", "read_users(name: str)"),
        ("users://{order_id}", "read_users(order_id: str)"),
        ("orders://{slug}", "read_orders(slug: str)"),
        ("orders://{order_id}/lines/{n}", "get_order(order_id: int, n: str)"),
    ],
)
def test_only_a_related_template_inherits_the_handler(pasted, handler):
    session = Session(Opened(BOOKSHOP))
    session.select_resource(1)
    session.set_template(pasted, replaced_all=True)
    assert session.resource.handler_text == handler


def test_an_exemption_follows_its_variable_unless_another_resource_would_feel_it():
    exempt = ResourceSecurity(exempt_params={"key"})
    own = session_of(ResourceSpec("a://{key}", None, exempt), ResourceSpec("b://{key}"))
    alone = session_of(ResourceSpec("a://{key}"), ResourceSpec("b://{other}"), security=exempt)
    shared = session_of(ResourceSpec("a://{key}"), ResourceSpec("b://{key}"), security=exempt)
    for session in (own, alone, shared):
        type_in(session, "_2", at=8)
    assert [each.policy.exempt_params for each in (own, alone, shared)] == [{"key_2"}, {"key_2"}, {"key"}]


def test_an_erased_name_keeps_its_type_for_whoever_goes_on():
    session = session_of(ResourceSpec("users://{id}", "get(id: int)"))
    for template in ("users://{i}", "users://{}"):
        session.set_template(template)
    reopened = session_of(session.spec)
    type_in(reopened, "uid", at=9)
    assert reopened.spec.handler == "get(uid: int)"


def test_an_unrelated_template_does_not_inherit_the_root():
    session = session_of(ResourceSpec("files://{+path}", root="docs"))
    session.set_template("users://{id}", replaced_all=True)
    assert session.spec.root is None


@pytest.mark.parametrize("typed", [" ", "f"])
def test_a_handler_that_is_typed_and_erased_leaves_a_resource_low_level(typed):
    session = session_of(before := ResourceSpec("docs://{name}", lowlevel=True))
    session.set_handler(typed)
    session.set_handler("")
    assert session.spec == before


def test_a_pasted_function_gives_its_signature():
    pasted = classify("async def get(id: int = 1) -> str:\n    '''Doc.'''\n    return str(id)\n")
    assert pasted == ("handler", "async get(id: int=1)")
