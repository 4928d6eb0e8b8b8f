"""Keys, the mouse and the clipboard work as in any editor."""

import pytest

from engine import ResourceSecurity, ResourceSpec, ServerSpec
from playground.workspace.model import BOOKSHOP, Workspace
from playground.workspace.pasted import classify
from playground.workspace.sources import Opened
from tests.support.driver import running, scratch

LOW_LEVEL = 'from mcp.shared.uri_template import UriTemplate\nBOOK = UriTemplate.parse("low://{id}")\n'


async def test_select_all_then_typing_starts_an_unrelated_resource():
    async with running() as user:
        await user.press("ctrl+a")
        await user.type("users://{id}")
        assert (user.pane("#template"), user.pane("#handler")) == ("users://{id}", "read_users(id: str)")
        await user.press("down", "down", "ctrl+a")
        await user.type("users://7")
        assert user.session.workspace.uris == ("users://7",)


async def test_a_pasted_template_takes_no_types_over():
    async with running(scratch("orders://{id}", handler="get_order(id: int)")) as user:
        await user.press("ctrl+a")
        await user.paste("users://{name}")
        assert user.pane("#handler") == "read_users(name: str)"


async def test_word_and_end_keys_and_redo():
    async with running(scratch("x://one/two", "x://a/b", "x://c/d")) as user:
        await user.press("ctrl+backspace")
        assert user.pane("#template") == "x://one/"
        await user.press("ctrl+z")
        assert user.pane("#template") == "x://one/two"
        await user.press("ctrl+shift+z", "ctrl+home", "ctrl+delete", "ctrl+end", "!")
        assert user.pane("#template") == "one/!"
        await user.press("down", "down", "ctrl+end", "ctrl+backspace", "ctrl+home", "!")
        assert user.session.workspace.uris == ("!x://a/b", "x://c/")


async def test_double_click_takes_a_word_and_triple_click_the_line():
    async with running(scratch("x://one/{two}", "y://three/four", "z://five")) as user:
        await user.click_on("ne/{two}", times=2, within="#template")
        await user.type("1")
        await user.click_on("hree", times=2)
        await user.type("3")
        await user.click_on("five", times=3)
        await user.type("5")
        assert (user.session.spec.template, user.session.workspace.uris) == ("x://1/{two}", ("y://3/four", "5"))
        await user.click_on("1/{two}", times=3, within="#template")
        await user.press("ctrl+x", "ctrl+x", "down", "down", "ctrl+end", "ctrl+v")
        assert (user.session.spec.template, user.session.workspace.uris[1]) == ("", "5x://1/{two}")


async def test_dragging_over_a_fix_selects_it_and_a_click_applies_it_aloud():
    async with running(scratch("w://{page}", "w://a/b")) as user:
        x, y = await user.place_of("w://{+page}")
        await user.drag((x, y), (x + len("w://{+page}") - 1, y))
        await user.press("ctrl+c")
        assert (user.app.clipboard, user.session.spec.template) == ("w://{+page}", "w://{page}")
        await user.click_at(x, y)
        await user.is_told("Ctrl+Z undoes it")
        assert user.session.spec.template == "w://{+page}"


async def test_a_wrapped_line_of_the_trace_is_copied_whole():
    uri = "w://" + "-".join(f"part{number}" for number in range(20)) + "/x"
    async with running(scratch("w://{page}", uri)) as user:
        await user.sees("F4 fix", "#trace")
        await user.click("#trace")
        await user.press("ctrl+a", "ctrl+c")
        assert user.app.clipboard.split("\n")[0] == f"✗ route    nothing matches {uri}"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("x://{a}\n", "line"),
        ("x://{a}\r\nx://1", "template"),
        ("x://1?a=b\n\nx://2", "uris"),
        ("x://a.resource(1)\nx://[[resources]]", "uris"),
        ("def f(\n    a: int = 1,\n) -> str:", "handler"),
        (LOW_LEVEL, "source"),
        ('    @mcp.resource("y://{n}")\n    def g(n): ...', "source"),
        ('\ufeffformat = 1\nresources = [{ template = "x://{a}" }]', "workspace"),
    ],
)
def test_one_rule_tells_pasted_text_apart(text, kind):
    assert classify(text).kind == kind


@pytest.mark.parametrize("pane", ["#template", "#handler", "#uris", "#trace", "the dialog"])
async def test_a_source_opens_wherever_it_is_pasted(pane):
    async with running(scratch("x://{a}")) as user:
        if pane == "the dialog":
            await user.press("ctrl+o")
            await user.click_on("Paste a link")
            await user.sees("as you would paste")
        else:
            await user.click(pane)
        await user.paste(LOW_LEVEL)
        await user.sees("low://{id}", "#template")
        assert user.session.workspace.uris == ()


async def test_all_that_guards_a_resource_is_on_screen_with_its_reach():
    server = ServerSpec((ResourceSpec("a://{+path}"), ResourceSpec("b://{+file}", root="docs")))
    server = server._replace(security=ResourceSecurity(exempt_params={"old"}))
    async with running(Opened(Workspace(server))) as user:
        pane = user.pane("#security")
        assert pane.startswith("Rules of the whole server")
        assert "[x] exempt old not used here Only for resource 1 [ ] rules of its own [ ] safe_join onto" in pane
        await user.sees("keeps slashes and has no root", "#problems")
        await user.click_on("exempt old")
        assert user.session.server.security == ResourceSecurity()
        await user.press("f2")
        await user.sees("! a://{+path}: {+path} keeps slashes and has no root", "#code")


@pytest.mark.parametrize("size", [(120, 36), (80, 24)])
async def test_the_first_screen_shows_the_way_to_an_empty_start(size):
    async with running(size=size) as user:
        await user.click_on("^E New")
        await user.type("x://{a}")
        assert [each.template for each in user.session.server.resources] == ["x://{a}"]


async def test_templates_are_whole_while_there_is_room():
    long = "warehouse://{region}/sites/northern-division/shelves/upper-floor/boxes/{box}{?limit}"
    server = BOOKSHOP.server.inserted(0, ResourceSpec(long))
    async with running(Opened(Workspace(server))) as user:
        listed = user.pane("#resources").replace(" ", "")
        assert [each.template for each in server.resources if each.template not in listed] == []
        assert long in user.pane("#problems").replace(" ", "")
        await user.click_on("config://shop")
        assert user.pane("#template") == "config://shop"
