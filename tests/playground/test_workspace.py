import os
import tomllib

import pytest

from engine import ResourceSecurity, ResourceSpec, ServerSpec
from playground.workspace.drafts import Drafts
from playground.workspace.files import FileProblem, write_atomically
from playground.workspace.model import BOOKSHOP, Place, Workspace
from playground.workspace.saving import to_toml
from playground.workspace.sources import Opened, open_file
from tests.support import generate
from tests.support.cases import open_text

COMMENTED = """\
# The shop.
format = 1
name = "Bookshop"  # its name

[security]  # for all
reject_absolute_paths = true

# Books first.
[[resources]]
template = "books://{isbn}"  # by number

# Then manuals.
[[resources]]
template = 'manuals://{+path}'
handler = "read_manual(path: str)"
security = { exempt_params = ["path"] }  # safe_join guards it
root = "manuals"

# What must hold.
[[uris]]
uri = "manuals://../x"
expect = "escaped"  # never served
# The end.
"""


def essence(workspace):
    return workspace.server._replace(folder=None), workspace.uris, dict(workspace.expected)


def test_the_format_opens_whole():
    workspace = open_text(COMMENTED).workspace
    manuals = ResourceSpec(
        "manuals://{+path}", "read_manual(path: str)", ResourceSecurity(exempt_params={"path"}), "manuals"
    )
    assert workspace.server.resources == (ResourceSpec("books://{isbn}"), manuals)
    assert (workspace.server.name, workspace.expected) == ("Bookshop", {"manuals://../x": "escaped"})


def test_comments_move_with_their_resources_and_outlive_edits():
    workspace = open_text(COMMENTED).workspace
    server = workspace.server.with_resource(0, ResourceSpec("books://{+isbn}"))
    edited = to_toml(workspace._replace(server=server), COMMENTED)
    assert edited == COMMENTED.replace("books://{isbn}", "books://{+isbn}")
    moved = to_toml(workspace._replace(server=server.moved(1, 0)).with_uris(["a://b"]), edited)
    assert (
        moved.index("# Then manuals.")
        < moved.index("manuals://{+")
        < moved.index("# Books first.")
        < moved.index("books://")
    )
    assert moved.count("#") == COMMENTED.count("#")


def test_any_workspace_survives_saving_over_any_other(rng, rounds):
    atoms = [*generate.ATOMS, '"', "'", '"""', "\x1b", "\x7f", "\0", "\r", "\r\n", "\u2028", "\n[[uris]]\n"]
    inline = 'format = 1\nsecurity.reject_null_bytes = false\nuris = [{uri = "a"}]\n[[resources]]\ntemplate = "a"\n'
    text = ""
    for _ in rounds(300):
        base = rng.choice(
            [text, text, COMMENTED, inline, inline + "[resources.security]\nexempt_params = ['a']\n# end"]
        )
        resources = [generate.resource(rng, literals=atoms[-9:]) for _ in range(rng.randint(0, 3))]
        resources = [r._replace(root=rng.choice([None, "r"]), lowlevel=rng.random() < 0.1) for r in resources]
        policy = rng.choice([ResourceSecurity(), generate.policy(rng)])
        uris = tuple("u" + generate.text(rng, 4, atoms) for _ in range(rng.randint(0, 3)))
        server = ServerSpec(tuple(resources), generate.text(rng, 3, atoms), policy, rng.choice(["", generate.ENUMS]))
        workspace = Workspace(server, uris, dict.fromkeys(uris[:1], "served"))
        text = to_toml(workspace, base)
        tomllib.loads(text)
        assert essence(open_text(text).workspace) == essence(workspace), text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"format = 2\nnew = 1", "has format 2, and this version reads format 1"),
        (b'name = "x"', "format: it is missing"),
        (b"format = 1\n[[resources]\n", "line 2"),
        (
            b'format = 1\n[[resources]]\ntemplate = "a"\n[[resources]]\ntemplate = 3',
            ":5: resources #2, template: it should be",
        ),
        (
            b'format = 1\n[[resources]]\ntemplate = "a"\nhandlr = "f()"',
            ":4: resources #1, handlr: there is no such key",
        ),
        (b'format = 1\n[[uris]]\nuri = "a"\nexpect = "ok"', ":4: uris #1, expect: it should be 'served'"),
        (b'format = 1\nenums = "import os"', ":2: enums: only Enum classes"),
        (b'format = 1\nname = "caf\xe9"', ":2: it is not UTF-8"),
        ("format = 1".encode("utf-16"), "not UTF-8"),
        (b"a = " + b"[" * 5_000, "nested too deeply"),
        (b"#" * 16_000_001, "larger than the limit of 16 MB"),
    ],
    ids=range(11),
)
def test_a_broken_file_gets_its_place_and_cause(tmp_path, content, message):
    (file := tmp_path / "w.toml").write_bytes(content)
    with pytest.raises(FileProblem) as problem:
        open_file(file)
    assert message in str(problem.value)
    assert file.read_bytes() == content


def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path):
    (file := tmp_path / "w.toml").write_bytes(COMMENTED.replace("\n", "\r\n").encode("utf-8-sig"))
    assert essence(open_file(file).workspace) == essence(open_text(COMMENTED).workspace)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (file := tmp_path / "w.toml").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(FileProblem, match="No space left"):
        write_atomically(file, "new")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("w.toml", "old")]


def test_a_write_keeps_the_mode_and_a_symlink(tmp_path):
    (file := tmp_path / "w.toml").touch(0o600)
    (link := tmp_path / "link.toml").symlink_to(file)
    write_atomically(link, "new")
    assert (link.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_two_windows_never_touch_each_others_drafts(tmp_path):
    first, second = Drafts(tmp_path), Drafts(tmp_path)
    first.keep(Opened(BOOKSHOP.with_uris(["one://"])), Place())
    resumed, unsaved, _ = second.latest()
    assert (essence(resumed.workspace), unsaved) == (essence(BOOKSHOP.with_uris(["one://"])), True)
    second.keep(Opened(BOOKSHOP.with_uris(["two://"])), Place())
    assert {draft.open().opened.workspace.uris[0] for draft in Drafts(tmp_path).others()} == {"one://", "two://"}


def test_a_closed_draft_is_taken_over_and_a_damaged_one_is_left(tmp_path):
    for number in range(3):
        window = Drafts(tmp_path)
        window.latest()
        window.keep(Opened(BOOKSHOP.with_uris([f"n://{number}"])), Place())
        window.close()
    (draft,) = Drafts(tmp_path).others()
    (damaged := draft.file.with_name("damaged.json")).write_text("{")
    assert Drafts(tmp_path).latest()[0].workspace.uris[0] == "n://2"
    assert damaged.read_text() == "{"


def test_only_a_regular_file_is_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(FileProblem, match="not a regular file"):
        write_atomically(pipe, "new")
    assert pipe.is_fifo()


def test_a_draft_of_format_1_opens_whole(tmp_path):
    (tmp_path / "drafts").mkdir()
    (tmp_path / "drafts" / "0.closed.json").write_text(
        '{"workspace": {"format": 1, "name": "shop", "resources": [{"template": "x://{a}", "root": "docs"}],'
        ' "uris": [{"uri": "x://1", "expect": "served"}]}, "folder": "/srv", "path": "/srv/shop.uris.toml",'
        ' "text": "format = 1", "doubts": [["unresolved", "y://", 1, false, null]], "notes": [["unresolved", "?", 3]]}'
    )
    opened, unsaved, _ = Drafts(tmp_path).latest()
    server = opened.workspace.server
    assert (unsaved, str(opened.path), opened.text, opened.notes[0].line) == (
        True,
        "/srv/shop.uris.toml",
        "format = 1",
        3,
    )
    assert (server.resources, server.doubts[0].start) == ((ResourceSpec("x://{a}", root="docs"),), "y://")
    assert opened.workspace.expected == {"x://1": "served"}
