"""Short seeded runs; ROUNDS=100 makes them last minutes. Any exception but a clear refusal is a failure."""

import re
from contextlib import suppress

from engine import Router, ServerSpec
from engine.analysis.check import check_server, check_uri
from engine.analysis.diagnostic_fixes import fixes_of
from engine.export import FORMS, ExportError, export
from engine.render.template import tree_rows
from engine.render.trace import fix_rows, trace_rows
from engine.render.verdict import verdict_line
from engine.routing.report import report
from playground.app.actions import ACTIONS
from playground.workspace.drafts import Drafts
from playground.workspace.files import FileProblem
from playground.workspace.model import BOOKSHOP
from playground.workspace.saving import to_toml
from playground.workspace.sources import Opened, open_text
from tests.engine.test_source import EVERY_FORM
from tests.playground.test_workspace import COMMENTED, essence
from tests.support import generate
from tests.support.cases import router
from tests.support.driver import running

TOKEN = re.compile(r"\w+|\s+|.")
SPICE = [
    *"()[]{},:=*/|'\"#\\@.\0é\n",
    "None",
    "lambda",
    "self",
    "**",
    "...",
    "1e999",
    "9" * 5_000,
    "Field",
    "Context",
    "()",
]


def mutated(rng, text, most=3):
    tokens = TOKEN.findall(text) or [""]
    for _ in range(rng.randint(0, most)):
        at = rng.randrange(len(tokens))
        alike = [token for token in tokens if token.isidentifier() == tokens[at].isidentifier() and token.strip()]
        tokens[at] = rng.choice(
            ["", rng.choice(SPICE), rng.choice(alike or [""]), rng.choice(alike or [""]), tokens[at] * 2]
        )
    return "".join(tokens)


def exercise(routes, uris):
    """Ask for everything that any interface can ask for, and count the answers."""
    answers = [fixes_of(routes, diagnostic) for diagnostic in check_server(routes)]
    answers += [tree_rows(resource.tree) for resource in routes.resources]
    for trace in routes.explain_all(uris):
        answers += [
            trace_rows(trace),
            fix_rows(trace.fixes, routes.spec),
            verdict_line(trace),
            report(trace),
            check_uri(trace),
        ]
    for form in FORMS:
        with suppress(ExportError):
            compile(export(routes, form, uris), "export", "exec")
    return len(answers)


def test_templates(rng, rounds):
    for _ in rounds(600):
        texts = [mutated(rng, generate.template(rng), 2), generate.broken_template(rng), generate.valid_template(rng)]
        assert exercise(router(*rng.sample(texts, rng.randint(1, 3))), [generate.uri_for(rng, text) for text in texts])


def test_signatures(rng, rounds):
    for _ in rounds(800):
        template = rng.choice(["s://{a}", "s://{a}/x{/b*}{?c}", "s://x{?a,b}"])
        resource = (
            template,
            mutated(rng, generate.typed_handler(rng, template, 0.05), 2),
            None,
            rng.choice([None, "r"]),
        )
        uris = [generate.uri_for(rng, template, [rng.choice(generate.VALUES)]) for _ in range(2)]
        assert exercise(router(resource, enums=generate.ENUMS), uris)


def test_server_sources(rng, rounds):
    seeds = [EVERY_FORM, export(Router.from_spec(BOOKSHOP.server), "server"), export(router("x://{a}"), "lowlevel")]
    opened = 0
    for _ in rounds(400):
        lines = mutated(rng, rng.choice(seeds)).split("\n")
        lines.insert(rng.randrange(len(lines)), rng.choice(lines) * (rng.random() < 0.3))
        with suppress(FileProblem):
            for _, server in open_text("\n".join(lines)).servers:
                opened += bool(exercise(Router.from_spec(server), ["s://v2/1/totals", "imports://../x"]))
    assert opened > 30


def test_workspaces(rng, rounds):
    seeds = [
        COMMENTED,
        to_toml(BOOKSHOP._replace(server=ServerSpec(BOOKSHOP.server.resources[-3:], enums=generate.ENUMS))),
    ]
    opened = 0
    for _ in rounds(800):
        with suppress(FileProblem):
            found = open_text(mutated(rng, rng.choice(seeds), 2))
            if found.kind == "workspace":
                opened += bool(exercise(Router.from_spec(found.workspace.server), found.workspace.uris[:2]))
                kept = found.workspace._replace(uris=tuple(filter(None, found.workspace.uris)))
                assert essence(open_text(to_toml(kept, found.text)).workspace)[:2] == essence(kept)[:2]
    assert opened > 100


async def test_random_keys_pastes_clicks_and_resizes(rng, rounds, tmp_path, monkeypatch, private_state):
    monkeypatch.chdir(tmp_path)
    editing = (
        "backspace delete enter tab shift+tab up down left right home end escape escape escape space pageup pagedown"
    )
    editing += " shift+left shift+down ctrl+a ctrl+k ctrl+u ctrl+w ctrl+x ctrl+c ctrl+v ctrl+d f6 f7 ctrl+shift+k"
    keys = editing.split() * 2 + [action.key for action in ACTIONS if action.key not in ("", "ctrl+q")]
    async with running(Opened(BOOKSHOP)) as user:
        for _ in rounds(400):
            choice = rng.random()
            # Whatever is typed into a file dialog must stay within the test's folder.
            harmless = (
                (lambda text: text) if user.app.screen is user.main else (lambda text: re.sub(r"[/\\~]", "", text))
            )
            if choice < 0.45:
                await user.press(rng.choice(keys))
            elif choice < 0.75:
                await user.type(harmless("".join(rng.choices("{}{}+?/*,.:abcd12<>é日", k=rng.randint(1, 3)))))
            elif choice < 0.85:
                pasted = rng.choice(
                    [generate.text(rng, 8), generate.template(rng), COMMENTED, "\x1b[2J\0[/b]\t", "x" * 300]
                )
                await user.paste(harmless(pasted))
            elif choice < 0.97:
                await user.pilot.click(
                    offset=(rng.randrange(user.app.size.width), rng.randrange(user.app.size.height - 1))
                )
            else:
                await user.pilot.resize_terminal(
                    *rng.choice([(120, 36), (80, 24), (rng.randint(8, 200), rng.randint(3, 60))])
                )
            assert [line for line in user.screen.split("\n") if not line.isprintable()] == []
            assert user.main.editor.template.value == user.session.spec.template
            assert len(user.main.uris.document.lines) == max(len(user.session.workspace.uris), 1)
        if user.main.mode == "course":
            user.main.action_leave_course()
        user.session.set_template("last://{edit}")
        last = user.session.workspace
    assert (
        essence(Drafts(private_state).latest()[0].workspace)[0].resources[user.session.position][:2]
        == last.server.resources[user.session.position][:2]
    )
