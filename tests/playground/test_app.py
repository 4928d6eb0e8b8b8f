import pytest
from rich.cells import cell_len

from engine import ResourceSecurity
from engine.template.operators import OPERATORS
from playground.app.actions import ACTIONS
from playground.app.screen import MainScreen
from playground.workspace.model import BOOKSHOP
from playground.workspace.sources import Opened
from tests.support.driver import running, scratch

HOSTILE = [
    "[/b]",
    "[b]x[/]",
    "list[str]",
    "\x1b[2J",
    "%1B[31m%00",
    "\u202e",
    "\0",
    "{a}%0D%0A",
    "日本語\t",
    "$x [@click=app.quit]",
]


def test_every_action_has_its_method():
    assert [action.name for action in ACTIONS if not hasattr(MainScreen, f"action_{action.name}")] == []


async def test_the_first_screen_shows_each_operator_and_outcome():
    async with running() as user:
        used = {variable.operator for resource in user.session.router.resources for variable in resource.tree.variables}
        assert used == set(OPERATORS)
        await user.sees("8 served 1 no match 1 rejected 1 invalid 1 escaped", "#header")
        template = user.main.editor.template
        assert (user.app.focused, tuple(template.selection)) == (template, (14, 14))


@pytest.mark.parametrize("size", [(120, 36), (80, 24)])
async def test_a_rejection_shows_its_cause_the_clients_error_and_a_fix(size):
    async with running(scratch("manuals://{+path}", "manuals://..%2Fetc"), size) as user:
        await user.sees('F4 picks Ask for a path inside the directory; the handler then does not get ".."', "#trace")
        assert "path traversal in path = ../etc" in user.pane("#trace")
        assert "-32602 Unknown resource: manuals://..%2Fetc" in user.pane("#trace")


async def test_everything_follows_each_key():
    async with running(scratch("o://{id}", "o://7/x?n=2", handler="get(id: int)")) as user:
        assert '{id} stops at "/"' in user.pane("#uris")
        await user.type("/{part")
        assert 'this "{" is never closed' in user.pane("#problems")
        assert "part one segment" in user.pane("#tree")
        await user.type("}{?n}")
        assert user.pane("#handler") == "get(id: int, part: str, n: str | None = None)"
        assert "get(id=7, part='x', n='2')" in user.pane("#uris")
        assert "id = 7 int" in user.pane("#trace")
        await user.retype("#handler", "get(id: bool, part, n=1)")
        assert "id: should be a valid boolean" in user.pane("#uris")
        assert "1 invalid" in user.pane("#header")


async def test_keys_in_a_burst_keep_their_order():
    async with running(scratch("b://978")) as user:
        await user._send([*["backspace"] * 3, *"{id}", "down", "down", *"b://12", "left", "backspace", *"3"])
        assert (user.session.spec.template, user.session.workspace.uris) == ("b://{id}", ("b://32",))


async def test_the_switches_act_at_once_by_mouse_and_keyboard():
    async with running(scratch("m://{+p}", "m://../x")) as user:
        await user.click_on("path traversal  ← fired")
        assert "1 served" in user.pane("#header")
        await user.press("space")
        assert "1 rejected" in user.pane("#header")
        await user.click_on("rules of its own")
        await user.click_on("exempt p")
        assert "would fire on p, but p is exempt" in user.pane("#trace")
        assert (user.session.server.security, user.session.spec.security.exempt_params) == (ResourceSecurity(), {"p"})
        await user.click_on("safe_join onto")
        await user.sees("Root folder")
        await user.type("docs\n")
        await user.sees("safe_join refuses", "#trace")


async def test_one_key_applies_a_fix_and_one_undoes_it():
    async with running(scratch("w://{page}", "w://a/b")) as user:
        await user.press("f4")
        assert (user.pane("#template"), user.pane("#header")[-8:]) == ("w://{+page}", "1 served")
        await user.press("ctrl+z")
        assert user.pane("#template") == "w://{page}"
        await user.click_on('Send "/" as %2F')
        assert "✓ w://a%2Fb" in user.pane("#uris")
        await user.press("ctrl+z", "ctrl+y")
        assert user.session.uri == "w://a%2Fb"


async def test_resources_are_added_reordered_and_removed():
    async with running(scratch("b://{g}/{p}", "b://news/totals")) as user:
        await user.click_on("a add")
        await user.type("b://{g}/totals")
        await user.sees("Never used", "#problems")
        assert "never tried: b://{g}/totals" in user.pane("#trace")
        await user.press("f10")
        await user.sees("Problems, and fixes")
        await user.click_on("+ Put the narrower")
        await user.sees("read_b_totals(g='news')", "#uris")
        await user.click_on("2 b://{g}/{p}")
        await user.press("<", "d", "d", "d")
        assert "there is no resource" in user.pane("#uris")
        await user.press("enter")
        await user.type("x")
        assert [resource.template for resource in user.session.server.resources] == ["x"]


async def test_moving_through_the_uris_selects_their_resources():
    async with running() as user:
        await user.press("down", "down", "down", "down")
        assert (user.session.uri, user.pane("#template")) == ("orders://12345", "orders://{order_id}")
        await user.click_on("7 help://faq")
        assert user.session.uri == "help://faq#returns"


async def test_a_pin_holds_until_the_verdict_changes():
    async with running(scratch("x://{a}", "x://1")) as user:
        await user.press("f9")
        assert "= pinned" in user.pane("#uris")
        await user.type("/")
        assert "≠ expected served" in user.pane("#uris")
        assert "1 not as pinned" in user.pane("#header")


async def test_several_lines_can_be_pasted_into_any_field():
    async with running(scratch("")) as user:
        await user.paste("x://{a}\r\nx://1\r\n")
        await user.retype("#handler", "")
        await user.paste("def f(\n    a: int,\n) -> str:")
        await user.press("down", "end")
        await user.paste("\ufeffx://2\r\n\r\n x://z ")
        assert user.session.workspace.uris == ("x://1", "x://2", "x://z")
        assert "2 served 1 invalid" in user.pane("#header")
        await user.click("#template")
        await user.paste('    @mcp.resource("y://{n}")\n    def g(n: float): ...')
        await user.sees("g(n: float)", "#handler")


async def test_a_uri_with_a_line_break_survives_editing_the_others():
    async with running(scratch("x://{a}", "x://1", "x://a\nb\u2028")) as user:
        await user.press("down", "down", "2")
        assert user.session.workspace.uris == ("x://12", "x://a\nb\u2028")


async def test_build_uri_warns_when_it_does_not_match_back():
    async with running(scratch("x://f{.e}{?q}")) as user:
        await user.press("f3")
        await user.sees("Build a URI")
        await user.type("tar.gz")
        assert 'It does not match back: {.e} stops at "."' in user.pane("#preview")
        await user.press("backspace", "backspace", "backspace", "tab")
        await user.type("a&b")
        assert user.pane("#preview") == "x://f.tar?q=a%26b ✓ read_x_f(e='tar', q='a&b')"
        await user.press("enter")
        await user.sees("✓ x://f.tar?q=a%26b", "#uris")


async def test_build_uri_warns_when_the_values_come_back_changed():
    async with running(scratch("x://{a}-{b}")) as user:
        await user.press("f3")
        await user.sees("Build a URI")
        await user.press("1", "tab", "2", "-", "3")
        assert "a comes back as '1-2'" in user.pane("#preview")


async def test_export_previews_copies_and_asks_before_overwriting(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "server.py").write_text("mine")
    async with running(scratch("x://{a}", "x://1")) as user:
        await user.press("f2")
        for key, expected in (
            ("1", "@mcp.resource"),
            ("3", "stdio_server"),
            ("right", "import pytest"),
            ("2", "mcp.run()"),
        ):
            await user.press(key)
            await user.sees(expected, "#code")
        await user.press("c")
        assert user.app.clipboard.endswith("mcp.run()\n")
        for answer, overwritten in (("Cancel", False), ("Overwrite it", True)):
            await user.press("s")
            await user.sees("Save the export")
            await user.press("enter")
            await user.click_on(answer)
            await user.until(lambda wanted=overwritten: (file.read_text() == user.app.clipboard) == wanted)


async def test_export_refuses_with_the_reason():
    async with running(scratch("x://{a*}")) as user:
        await user.press("f2")
        await user.sees("Nothing to export. The SDK would refuse x://{a*}", "#code")


async def test_help_the_palette_and_the_theme():
    async with running() as user:
        await user.press("f1")
        await user.sees("keeps slashes; stops at ? #")
        await user.press("end")
        await user.sees("Ctrl+Z")
        await user.press("escape")
        await user.command("Theme")
        await user.until(lambda: not user.app.current_theme.dark)
    async with running() as user:
        assert not user.app.current_theme.dark


async def test_at_80_by_24_the_side_folds_away_and_stays_reachable():
    async with running(size=(80, 24)) as user:
        assert "Parse tree" not in user.screen
        await user.press("f8", "down")
        assert all(title in user.screen for title in ("Resources", "Parse tree", "Security", "Trace"))
        assert user.pane("#template") == "orders://{order_id}"


async def test_totals_of_many_uris_are_never_shown_stale():
    async with running(scratch("x://{a}", *(f"x://{n}" for n in range(5_000)))) as user:
        await user.sees("5,000 served", "#header")
        user.session.set_template("x://1{a}")
        assert "served" not in "".join(text for text, _ in user.main.header.line(120))
        await user.sees("1,111 served 3,889 no match", "#header")


async def test_no_text_crashes_or_garbles_the_screen():
    def assert_clean():
        lines = user.screen.split("\n")
        assert all(line.isprintable() and cell_len(line) == 120 for line in lines), user.screen

    for text in HOSTILE:
        server = BOOKSHOP.server._replace(name=text, resources=scratch(f"x{text}/{{v}}").workspace.server.resources)
        async with running(Opened(BOOKSHOP._replace(server=server, uris=(f"x{text}/{text}", text)))) as user:
            assert_clean()
            for key in ("f3", "f2", "f10", "ctrl+o", "ctrl+s", "ctrl+p"):
                await user.press(key)
                await user.until(lambda: user.app.screen is not user.main)
                await user.paste(text * (key != "ctrl+o"))
                assert_clean()
                await user.press("escape")
                await user.until(lambda: user.app.screen is user.main)
            for _ in range(3):
                await user.paste(text)
                await user.press("f4", "down")
                assert_clean()
            if text == "[/b]":
                assert "[/b]" in user.pane("#template")


async def test_control_characters_copied_into_the_palette_stay_visible():
    async with running() as user:
        user.app.copy_to_clipboard("a\x1b[2Jb")
        await user.press("ctrl+p")
        await user.sees("Search for commands")
        await user.press("ctrl+v")
        await user.sees("a␛[2Jb")
