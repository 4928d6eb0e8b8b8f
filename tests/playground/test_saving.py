"""Saving changes only what was edited, and each comment stays with its entry."""

import json
import random
import re

import pytest

from engine import ResourceSecurity, ResourceSpec, Router
from playground.app.session import Session
from playground.workspace.saving import to_toml
from playground.workspace.schema import read_workspace
from playground.workspace.snapshot import from_snapshot, to_snapshot
from playground.workspace.sources import open_file
from playground.workspace.toml_editing import written
from tests.playground.test_workspace import COMMENTED, essence
from tests.support import generate
from tests.support.cases import open_text

INTERLEAVED = """\
format = 1

# About a.
[[resources]]
template = "a://{x}"
[[uris]]  # About its URI.
uri = "a://1"
# About a's policy.
[resources.security]
exempt_params = [
  "x",  # Never a path.
]

# About b.
[[resources]]
template = "b://{y}"
"""
INLINE = """\
format = 1
resources = [  # All of them.
  # About a.
  { template = "a://{x}" },  # Beside a.

  # About b.
  { template = "b://{y}" }  # Beside b.
]
"""


def load(text):
    return read_workspace("the test", text)


def edited(text, change):
    workspace = load(text)
    return to_toml(workspace._replace(server=change(workspace.server)), text)


@pytest.mark.parametrize("text", [COMMENTED, INTERLEAVED, INLINE, "format=1", 'format=1\n[[uris]]\nuri=""\n\n\n'])
@pytest.mark.parametrize(
    "saved_as",
    [str, lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n"), lambda t: t.replace("\n", "\r\n", 1)],
    ids=["plain", "bom", "crlf", "mixed"],
)
def test_an_unedited_save_is_byte_for_byte_the_same(text, saved_as, tmp_path):
    (file := tmp_path / "w.toml").write_bytes(saved_as(text).encode())
    opened = open_file(file)
    assert to_toml(opened.workspace, opened.text).encode() == file.read_bytes()


@pytest.mark.parametrize("text", [COMMENTED, INLINE, "\ufeff" + COMMENTED.replace("\n", "\r\n")])
def test_an_edit_changes_only_its_own_value(text):
    first = load(text).server.resources[0]
    saved = edited(text, lambda server: server.with_resource(0, first._replace(template="new://{z}")))
    assert saved == text.replace(first.template, "new://{z}")


def test_comments_move_within_an_array():
    assert edited(INLINE, lambda server: server.moved(1, 0)) == (
        "format = 1\n"
        "resources = [  # All of them.\n"
        '  # About b.\n  { template = "b://{y}" },  # Beside b.\n\n'
        '  # About a.\n  { template = "a://{x}" }  # Beside a.\n'
        "]\n"
    )


def test_a_policy_that_stands_apart_from_its_resource_moves_with_it():
    assert edited(INTERLEAVED, lambda server: server.moved(1, 0)) == (
        'format = 1\n\n# About b.\n[[resources]]\ntemplate = "b://{y}"\n'
        '[[uris]]  # About its URI.\nuri = "a://1"\n\n'
        '# About a.\n[[resources]]\ntemplate = "a://{x}"\n'
        '# About a\'s policy.\n[resources.security]\nexempt_params = [\n  "x",  # Never a path.\n]\n'
    )


def test_what_a_source_left_unresolved_stays_unknown_once_saved(tmp_path):
    source = "from mcp.server import MCPServer\nmcp = MCPServer()\n"
    source += '@mcp.resource("k://" + kind())\ndef k(): ...\n@mcp.resource("p://{+p}", security=mine())\ndef p(p): ...'
    (file := tmp_path / "server.py").write_text(source)
    (saved := tmp_path / "saved.toml").write_text(to_toml(open_file(file).workspace))
    reopened = open_file(saved)
    outcomes = Router.from_spec(reopened.workspace.server).explain_all(["k://a", "p://../x", "p://a"])
    assert [trace.outcome for trace in outcomes] == ["unknown", "unknown", "served"]
    assert "the resource at server.py:3 is unresolved" in reopened.notes[0].message


class File:
    """A workspace in a random layout. Each entry has a word of its own, which is in its text and its comments."""

    def __init__(self, rng):
        self.rng = rng
        self.free = 0
        resources = [self.word() for _ in range(rng.randint(0, 4))]
        uris = [self.word() for _ in range(rng.randint(0, 3))]
        head, tables = ["format = 1\n"], []
        for name, words in (("resources", resources), ("uris", uris)):
            if rng.random() < 0.3:
                elements = "".join(self.element(name, word) for word in words)
                head.append(f"{name} = [{self.comment('  ', 'free')}\n{elements}]\n")
            else:
                tables.append([self.table(name, word) for word in words])
        self.text = "".join(head) + self.interleaved(tables) + self.gap()

    def word(self):
        return "".join(self.rng.choices("abcdefghijklmnopqrstuvwxyz", k=14))

    def comment(self, before, word, after=""):
        self.free += 1
        return f"{before}# {word} [[uris]] ',{self.free}{after}" if self.rng.random() < 0.5 else ""

    def gap(self):
        return self.rng.choice(["\n", "\n\n"]) + self.comment("", "free", "\n\n")

    def line(self, word, text):
        return self.comment("", word, "\n") + text + self.comment("  ", word) + "\n"

    def pairs(self, name, word):
        if name == "uris":
            return [f'uri = "{word}://#1"', *self.rng.sample(['expect = "served"'], self.rng.randint(0, 1))]
        names = f'[{self.comment(" ", word)}\n"a",{self.comment(" ", word)}\n]'
        policies = [f"security = {{ exempt_params = {names} }}", "security.reject_null_bytes = false"]
        others = ["root = 'r#'", 'handler = """\nf(a)"""', self.rng.choice(policies)]
        return [f"'template' = \"{word}://{{a}}\"", *self.rng.sample(others, self.rng.randint(0, 3))]

    def element(self, name, word):
        return self.line(word, f"  {{ {', '.join(self.pairs(name, word))} }},")

    def table(self, name, word):
        pairs = self.pairs(name, word)
        parts = [self.gap() + "".join(self.line(word, text) for text in (f"[[{name}]]", *pairs))]
        if name == "resources" and "security" not in str(pairs) and self.rng.random() < 0.4:
            parts.append("\n" + self.line(word, "[resources.security]") + self.line(word, "reject_null_bytes = false"))
        return parts

    def interleaved(self, lists):
        queues = [[part for table in tables for part in table] for tables in lists]
        text = ""
        while queues := [queue for queue in queues if queue]:
            text += self.rng.choice(queues).pop(0)
        return text


def edit_at_random(rng, session, new_word):
    """Make some of the edits that the app offers, with an undo here and there."""
    for _ in range(rng.randint(1, 8)):
        server, uris = session.server, list(session.workspace.uris)
        at, row = rng.randrange(len(server.resources) or 1), rng.randrange(len(uris) or 1)
        policy = rng.choice([None, ResourceSecurity(reject_path_traversal=False, exempt_params={"a", "b"})])
        match rng.choice("+-<<eeuUdzs"):
            case "+":
                session.set_server(server.inserted(at, ResourceSpec(f"{new_word()}://new")))
            case "-" if server.resources:
                session.set_server(server.without(at))
            case "<" if server.resources:
                session.set_server(server.moved(at, rng.randrange(len(server.resources))))
            case "e" if server.resources:
                old = server.resources[at]
                changes = {"template": old.template + "/x", "handler": None, "root": "d", "security": policy}
                changed = old._replace(**dict(rng.sample(sorted(changes.items()), 2)))
                session.set_server(server.with_resource(at, changed))
            case "u":
                session.set_uris([*uris[:row], f"{new_word()}://new", *uris[row:]], row)
            case "U" if uris:
                session.set_uris([*uris[:row], uris[row] + "2", *uris[row + 1 :]], row)
            case "d":
                session.set_uris(uris[:row] + uris[row + 1 :], 0)
            case "z":
                session.undo()
            case "s":
                session.set_server(server._replace(security=generate.policy(rng)))
    session.commit(session.workspace._replace(expected=dict.fromkeys(session.workspace.uris[:1], "no_match")))


def session_on(text):
    return Session(open_text(text))


def saved_by(session):
    edited = session.work.as_edited
    return to_toml(edited.workspace, edited.text, edited.lineage)


def test_a_new_entry_does_not_get_a_deleted_ones_comment():
    session = session_on(INLINE)
    session.select_resource(1)
    session.remove_resource()
    session.add_resource("b://{z}")
    assert "b." not in saved_by(session)


def test_a_retyped_and_moved_entry_keeps_its_comment_through_a_draft():
    session = session_on(INLINE)
    session.set_template("other://{name}", replaced_all=True)
    session.move_resource(1)
    resumed = Session(from_snapshot("the draft", json.loads(json.dumps(to_snapshot(session.work.as_edited)))))
    assert '# About a.\n  { template = "other://{name}" }  # Beside a.\n]' in saved_by(resumed)


def test_a_renamed_exemption_keeps_its_comment():
    session = session_on(INTERLEAVED)
    session.set_template("a://{xy}")
    assert '"xy",  # Never a path.' in saved_by(session)


def test_every_comment_stays_with_its_entry(rng, rounds):
    followed = 0
    for _ in rounds(400):
        file = File(random.Random(rng.random()))
        before = load(file.text)
        assert to_toml(before, file.text) == file.text
        edit_at_random(rng, session := session_on(file.text), file.word)
        after, saved = session.workspace, saved_by(session)
        assert essence(load(saved)) == essence(after), saved

        kept = {"free", *re.findall(r"(\w{14})://", str([after.server.resources, after.uris]))}
        comments = [re.findall(r"# (\w+) \[\[uris\]\] ',(\d+)", text) for text in (file.text, saved)]
        assert sorted(comments[1]) == sorted(each for each in comments[0] if each[0] in kept), (file.text, saved)
        # Nothing of another entry lies between an entry's comments and its text.
        words = [word for word in re.findall(r"\b[a-z]{14}\b", saved) if word in kept]
        runs = [word for at, word in enumerate(words) if words[at - 1 : at] != [word]]
        assert len(runs) == len(set(runs)) or saved == file.text, (file.text, saved)
        # And they are still its own on the next load: removing the entry removes just them.
        for position, resource in enumerate(after.server.resources):
            word = resource.template[:14]
            without = to_toml(after._replace(server=after.server.without(position)), saved)
            assert word not in without, (saved, without)
            assert without.count("# ") == saved.count("# ") - saved.count(f"# {word}"), (saved, without)
            followed += saved.count(f"# {word}")
    assert followed > 500


def test_strings_are_written_as_toml_1_0():
    assert written({"a": ['\x1b\x7f"', True]}) == '{ a = ["\\u001b\\u007f\\"", true] }'
