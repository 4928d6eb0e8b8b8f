import os

import pytest

from engine import ResourceSpec, limits
from engine.model.folder import DiskFolder
from playground.web.handout import pack_up, unpack
from playground.workspace.drafts import Drafts
from playground.workspace.sources import open_file
from playground.workspace.state import state_folder
from tests.support.driver import running, scratch

WORKSPACE = '# Mine.\nformat = 1\n\n[[resources]]\ntemplate = "x://{a}"\nroot = "docs"\n'
SERVER = """\
from mcp.server.mcpserver import MCPServer
mcp, admin = None, None
mcp = MCPServer("wiki")
admin = MCPServer("admin")
@admin.resource("admin://{key}")
def key(key: str): ...
@mcp.resource("wiki://{page}")
def page(page: str): ...
@mcp.resource("other://" + somewhere())
def other(): ...
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.uris.toml").write_text(WORKSPACE)
    (tmp_path / "server.py").write_text(SERVER)
    return tmp_path


async def test_saving_keeps_comments_and_the_file_is_the_next_start(folder):
    async with running(open_file(folder / "shop.uris.toml")) as user:
        await user.type("/b")
        assert "edited" in user.pane("#header")
        await user.press("ctrl+s")
        await user.is_told("Saved")
        assert "edited" not in user.pane("#header")
    assert (folder / "shop.uris.toml").read_text() == WORKSPACE.replace("{a}", "{a}/b")
    async with running() as user:
        assert "shop.uris.toml" in user.pane("#header")


async def test_a_file_that_changed_on_disk_is_not_overwritten_unasked(folder):
    file = folder / "shop.uris.toml"
    (folder / "sub").mkdir()
    async with running(open_file(file)) as user:
        file.write_text(theirs := WORKSPACE + "# Theirs.\n")
        await user.press("b", "ctrl+s")
        await user.click_on("Save under another name")
        await user.sees("Save the workspace")
        await user.press("ctrl+u")
        await user.type("sub/copy\n")
        await user.is_told("Saved")
    assert file.read_text() == theirs
    assert open_file(folder / "sub" / "copy.uris.toml").workspace.server.resources == (
        ResourceSpec("x://{a}b", root="../docs"),
    )


async def test_unsaved_work_comes_back_after_a_quit_and_after_opening_something_else(folder):
    async with running(scratch("x://{a}", "x://1")) as user:
        await user.type("/mine")
    async with running() as user:
        assert (user.pane("#template"), user.session.uri) == ("x://{a}/mine", "x://1")
        await user.press("!", "ctrl+o")
        await user.click_on("shop.uris.toml")
        await user.sees("shop.uris.toml", "#header")
        await user.press("ctrl+o")
        await user.click_on("Unsaved: playground")
        await user.sees("x://{a}/mine!", "#template")


async def test_opening_a_file_says_when_it_has_unsaved_work(folder):
    async with running(open_file(folder / "shop.uris.toml")) as user:
        await user.press("b")
    async with running(open_file(folder / "shop.uris.toml")) as user:
        await user.is_told("unsaved work on shop.uris.toml")


async def test_a_broken_file_leaves_the_work_as_it_is(folder):
    (folder / "new.toml").write_text("format = 7")
    async with running(scratch("x://{a}")) as user:
        await user.press("ctrl+o")
        await user.click_on("A file, by its path")
        await user.sees("never run")
        await user.type("new.toml\n")
        await user.is_told("it has format 7")
        assert user.pane("#template") == "x://{a}"


async def test_a_source_opens_on_the_cause_reloads_on_save_and_is_never_written(folder):
    file, uris = folder / "server.py", ["wiki://a/b"]
    opened = open_file(file).choose_for(uris)
    async with running(opened._replace(workspace=opened.workspace.with_uris(uris)), (80, 24)) as user:
        await user.sees("Use {+page} to keep slashes", "#trace")
        assert "server.py:9: The URI depends on somewhere()" in user.pane("#banner")
        file.write_text("def broken(:")
        await user.is_told("server.py:1: it cannot be read as Python")
        file.write_text(mended := SERVER.replace("{page}", "{+page}"))
        await user.sees("page(page='a/b')", "#uris")
        await user.press("f2", "2", "s")
        await user.sees("Save the export")
        await user.press("enter")
        await user.is_told("never written to")
        await user.press("escape")
        await user.command("Switch server")
        await user.click_on("admin  1 resource")
        await user.sees("admin://{key}", "#template")
    assert file.read_text() == mended


async def test_unsaved_work_outlives_switching_servers_and_a_visit_to_the_course(folder):
    file = folder / "server.py"
    async with running(open_file(file)) as user:
        await user.type("/edited")
        await user.command("Switch server")
        await user.click_on("mcp  1 resource")
        await user.sees("wiki://{page}", "#template")
        await user.press("down", "down")
        await user.type("wiki://mine")
        await user.press("f5")
        await user.click_on("A first variable")
        await user.sees("1/26")
        await user.command("Leave the course")
        file.write_text(SERVER.replace("page: str", "page: int"))
        await user.is_told("Reloaded")
    kept = [draft.open().opened.workspace for draft in Drafts(state_folder()).others()]
    assert [(each.server.resources[0].template, each.uris) for each in kept] == [
        ("wiki://{page}", ("wiki://mine",)),
        ("admin://{key}/edited", ()),
    ]
    assert kept[0].server.doubts == open_file(file).choose("mcp").workspace.server.doubts != ()


async def test_work_that_cannot_be_kept_is_not_dropped_unasked(folder):
    (blocked := folder / "a-file").touch()
    async with running(scratch("x://{a}"), state=blocked) as user:
        await user.press("b", "ctrl+q")
        await user.is_told("No draft could be written")
        assert user.app.is_running


def test_a_broken_sibling_is_still_watched(folder):
    (folder / "names.py").write_text("URI = (")
    (folder / "server.py").write_text("from names import URI\n" + SERVER)
    assert folder / "names.py" in open_file(folder / "server.py").files


async def test_a_save_that_changes_no_resource_keeps_the_edit_and_its_draft(folder):
    file = folder / "server.py"
    async with running(open_file(file)) as user:
        await user.type("/edited")
        file.write_text("# A new first line.\n" + SERVER)
        await user.until(lambda: user.session.spec.line == 6)
        assert user.pane("#template") == "admin://{key}/edited"
    async with running() as user:
        assert user.pane("#template") == "admin://{key}/edited"


async def test_a_changed_source_leaves_the_edits_in_a_draft(folder):
    file = folder / "server.py"
    async with running(open_file(file)) as user:
        await user.type("/edited")
        file.write_text(SERVER.replace("admin://", "root://"))
        await user.is_told("Reloaded server.py. Ctrl+Z")
        assert user.pane("#template") == "root://{key}"
    (draft,) = Drafts(state_folder()).others()
    assert draft.open().opened.workspace.server.resources[0].template == "admin://{key}/edited"


async def test_a_saved_source_still_says_unknown(folder):
    (file := folder / "server.py").write_text('@mcp.resource("k://" + kind())\ndef k(): ...')
    opened = open_file(file)
    async with running(opened._replace(workspace=opened.workspace.with_uris(["k://a"]))) as user:
        await user.press("ctrl+s")
        await user.sees("Save the workspace")
        await user.press("enter")
        await user.is_told("Saved")
        assert "1 unknown" in user.pane("#header")
    async with running(open_file(folder / "server.uris.toml")) as user:
        assert "1 unknown" in user.pane("#header")
        assert "The URI depends on kind()" in user.pane("#banner")


async def test_an_export_saved_elsewhere_finds_its_root(folder):
    (folder / "out").mkdir()
    async with running(open_file(folder / "shop.uris.toml")) as user:
        await user.press("f2", "s")
        await user.sees("Save the export")
        await user.press("ctrl+a")
        await user.type("out/x\n")
        await user.is_told("Saved")
    assert 'Path(__file__).parent / "../docs"' in (folder / "out" / "x.py").read_text()


def test_a_root_on_another_drive_is_saved_in_full(folder, monkeypatch):
    def no_way(*_):
        raise ValueError("path is on mount 'C:', start on mount 'D:'")

    server = open_file(folder / "shop.uris.toml").workspace.server
    monkeypatch.setattr(os.path, "relpath", no_way)
    assert server.seen_from(DiskFolder("/elsewhere")).resources[0].root == str(folder / "docs")


def visiting(folder):
    return running(handout=unpack(pack_up(open_file(folder / "server.py"), None, False)).handout)


async def test_a_visitor_comes_back_to_the_same_server_place_and_cursor(folder):
    async with visiting(folder) as user:
        await user.press("down", "down")
        await user.type("a://1\na://22")
        await user.press("left", "left")
    async with visiting(folder) as user:
        await user.type("x")
        assert user.session.workspace.uris == ("a://1", "a://x22")
        await user.click("#template")
        await user.press("end", "left")
    async with visiting(folder) as user:
        await user.type("s")
        assert user.pane("#template") == "admin://{keys}"
        await user.command("Switch server")
        await user.click_on("mcp  1 resource")
        await user.sees("wiki://{page}", "#template")


async def test_a_visitor_gets_back_what_was_on_screen_and_can_go_back_to_the_handout(folder):
    async with visiting(folder) as user:
        await user.type("/mine")
        await user.press("ctrl+o")
        await user.click_on("The bookshop example")
        await user.sees("books://{isbn}", "#template")
    async with visiting(folder) as user:
        assert user.pane("#template") == "books://{isbn}"
        await user.press("ctrl+o")
        await user.click_on("The host's handout")
        await user.until(lambda: user.pane("#template") == "admin://{key}")
    (folder / "server.py").write_text(SERVER.replace("admin://", "newer://"))
    async with visiting(folder) as user:
        assert user.pane("#template") == "newer://{key}"


async def test_a_visitors_drafts_are_never_deleted_unasked(folder, monkeypatch):
    monkeypatch.setattr(limits, "VISITOR_DRAFTS", 14)
    async with visiting(folder) as user:
        for number in range(15):
            await user.type(f"/{number}")
            await user.press("ctrl+e")
        await user.is_told("At most 14 pieces")
        assert (user.pane("#template"), len(Drafts(state_folder()).others())) == ("/14", 14)
        await user.press("ctrl+o")
        await user.click_on("Older unsaved work (2)")
        await user.sees("admin://{key}/0")
        await user.press("escape", "ctrl+o")
        await user.click_on("Delete unsaved work")
        await user.sees("Delete which?")
        await user.click_on("/13")
        await user.click_on("Delete it")
        await user.press("ctrl+e")
        assert user.session.server.resources == ()
