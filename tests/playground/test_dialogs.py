"""Every control of every dialog is clicked, in the app as users run it."""

import pytest
from textual.widgets import Button, OptionList, Tab

from engine.export import FORMS
from playground.app.dialogs import build, export, help, simple
from playground.app.panes.field import Field
from playground.workspace.model import BOOKSHOP
from playground.workspace.sources import Opened, open_file
from tests.support.driver import running, scratch

OPENERS = {
    "Help": ["f1"],
    "Export": ["f2"],
    "Build a URI": ["f3"],
    "solved": ["f5"],
    "Problems": ["f10"],
    "Open": ["ctrl+o"],
    "Save the workspace": ["ctrl+s"],
    "Paste": ["ctrl+o", "down", "enter"],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


async def opened(user, title, *keys):
    for key in keys:
        before = user.app.screen
        await user.press(key)
        await user.until(lambda key=key, before=before: key == "down" or user.app.screen not in (before, user.main))
    await user.sees(title, None)
    await user.until(lambda: title in user.app.screen.query_one("Vertical").border_title)
    await user.settle()
    return user.app.screen


async def closed(user):
    await user.until(lambda: user.app.screen is user.main)
    await user.settle()


def test_no_kind_of_dialog_is_left_out():
    assert set(simple.Dialog.__subclasses__()) == {
        *(build.BuildDialog, export.ExportDialog, help.HelpDialog),
        *(simple.ChoiceDialog, simple.TextDialog, simple.PasteDialog, simple.ReviewDialog),
    }


@pytest.mark.parametrize("title", OPENERS)
async def test_a_click_inside_leaves_it_open_and_one_outside_or_on_esc_closes_it(title):
    async with running(scratch("x://{a}/{b}", "x://1")) as user:
        dialog = await opened(user, title, *OPENERS[title])
        frame = dialog.query_one("Vertical").region
        await user.click_at(frame.x + 1, frame.y + 1)
        await user.click_at(frame.x + 5, frame.y)
        assert user.app.screen is dialog
        await user.click_at(0, 0)
        await closed(user)
        await opened(user, title, *OPENERS[title])
        await user.click_on("Esc closes")
        await closed(user)
        assert user.session.spec.template == "x://{a}/{b}"


async def test_builds_fields_and_button():
    async with running(scratch("x://{a}/{b}{?c}")) as user:
        dialog = await opened(user, "Build a URI", "f3")
        for field, text in zip(reversed(dialog.query(Field)), "321", strict=True):
            await user.click_at(*field.region.offset)
            await user.type(text)
        assert len(dialog.query(Button)) == 1
        await user.click_on("Add to the URIs")
        await closed(user)
        assert (user.session.spec.template, user.session.workspace.uris) == ("x://{a}/{b}{?c}", ("x://1/2?c=3",))


async def test_exports_tabs_and_buttons(folder):
    async with running(scratch("x://{a}", "x://1")) as user:
        dialog = await opened(user, "Export", "f2")
        assert len(dialog.query(Button)) == 2
        for tab, form in reversed(list(zip(dialog.query(Tab), FORMS.values(), strict=True))):
            await user.click_at(*tab.region.offset)
            await user.click_on("c Copy")
            await user.until(lambda form=form: user.app.clipboard == form.write(user.session.router, ["x://1"]))
            user.app.clear_notifications()
            await user.until(lambda: not dialog.query("Toast"))
        await user.click_on("s Save")
        await user.sees("Save the export")
        await user.click_on("resources", times=2)
        await user.type("mine")
        await user.click_on("OK")
        await user.is_told("Saved")
        assert (folder / "mine.py").read_text() == user.app.clipboard


async def click_row(user, dialog, index):
    rows = dialog.query_one(OptionList)
    rows.highlighted = 0 if index else rows.option_count - 1
    await user.click_at(rows.content_region.x + 2, rows.content_region.y + index)
    await user.until(lambda: dialog not in user.app.screen_stack)
    await user.settle()


async def test_each_row_of_open(folder):
    (folder / "near.uris.toml").write_text('format = 1\nname = "Nearby"')
    async with running(scratch("x://{a}")) as user:
        await user.type("/draft")
        await user.press("ctrl+e")
        shows = ["never run", "Nearby", "as you would paste", "Bookshop", "Type a template", "Delete which?"]
        for index, text in [*zip((0, 1, 2, 3, 4, 6), shows, strict=True), (5, "x://{a}/draft")]:
            dialog = await opened(user, "Open", "ctrl+o")
            assert dialog.query_one(OptionList).option_count == 7
            await click_row(user, dialog, index)
            await user.sees(text)
            await user.press("escape")
            await closed(user)


async def test_each_row_of_lessons():
    async with running(in_course=True, size=(120, 40)) as user:
        for number in range(26, 0, -1):
            await click_row(user, await opened(user, "solved", "f5"), 1 + number)
            await user.sees(f"{number}/26")
        await user.type("!")
        await click_row(user, await opened(user, "solved", "f5"), 1)
        assert user.pane("#template") == "books://978"
        for answer, template in (("Cancel", "books://978!"), ("Forget them", "books://978")):
            await user.retype("#template", "books://978!")
            await click_row(user, await opened(user, "solved", "f5"), 28)
            await user.click_on(answer)
            await closed(user)
            assert user.pane("#template") == template
        await click_row(user, await opened(user, "solved", "f5"), 0)
        assert user.session.mode == "playground"


async def test_each_row_of_expect():
    async with running(scratch("x://{a}", "x://1")) as user:
        for index, outcome in enumerate(["served", "no_match", "rejected", "invalid", "escaped"]):
            await user.command("Expect")
            await click_row(user, await opened(user, "What happens to"), index)
            assert user.session.workspace.expected == {"x://1": outcome}


async def test_each_row_of_problems():
    workspace = BOOKSHOP._replace(uris=("books://978/extra", "reviews://1?limti=2"))
    async with running(Opened(workspace)) as user:
        results = []
        for index in range(4):
            dialog = await opened(user, "Problems", "f10")
            assert dialog.query_one(OptionList).option_count == 4
            await click_row(user, dialog, index)
            results.append((user.session.spec.template[:15], user.session.uri))
            await user.press("ctrl+z")
            await user.click_on("books://978/extra", within="#uris")
        assert results == [
            ("books://{+isbn}", "books://978/extra"),
            ("books://{isbn}", "books://978%2Fextra"),
            ("reviews://{isbn", "reviews://1?limti=2"),
            ("books://{isbn}", "books://978/extra"),
        ]


async def test_a_fix_that_loses_something_is_chosen_and_never_just_applied():
    async with running(scratch("file://{+path}", "file:///docs/a")) as user:
        await user.sees("F4 picks", "#trace")
        await opened(user, "gives something up", "f4")
        assert user.session.uri == "file:///docs/a"
        await user.click_on("Make the slash part")
        await closed(user)
        assert user.session.spec.template == "file:///{+path}"


async def test_the_key_bar_and_the_palette():
    async with running() as user:
        await user.click_on("F2 Export", times=2)
        await user.sees("Snippet")
        await user.press("escape")
        await user.click_on("^P Commands")
        await user.sees("Search for commands")
        await user.type("junk")
        await user.press("ctrl+a")
        await user.type("theme")
        await user.click_on("Theme: light or dark")
        await user.until(lambda: not user.app.current_theme.dark)


@pytest.mark.parametrize(("button", "template"), [("Cancel", "x://{a}"), ("Write ", "x://{a}/b")])
async def test_each_button_of_a_review(button, template, tmp_path):
    source = "from mcp.server import MCPServer\nmcp = MCPServer()\n@mcp.resource('%s')\ndef f(a): ..."
    (file := tmp_path / "server.py").write_text(source % "x://{a}")
    async with running(open_file(file)) as user:
        await user.type("/b")
        await opened(user, "Write this to the source?", "f12")
        await user.click_on("+@mcp.resource")
        await user.click_on(button, within=".buttons")
        await closed(user)
        await user.until(lambda: file.read_text() == source % template)
