"""Short seeded runs; ROUNDS=100 makes them last minutes. Any exception but a clear refusal is a failure."""

import json
import re
from collections import Counter
from contextlib import suppress

from engine import Router, ServerSpec
from engine.analysis.check import check_server, check_uri
from engine.analysis.diagnostic_fixes import fixes_of
from engine.export import FORMS, ExportError, export
from engine.model.codes import CODES
from engine.render.json_report import report
from engine.render.template import tree_rows
from engine.render.text import plain
from engine.render.trace import fix_rows, trace_rows
from engine.render.verdict import verdict_line
from playground.app.actions import ACTIONS
from playground.workspace.drafts import Drafts
from playground.workspace.files import FileProblem
from playground.workspace.model import BOOKSHOP
from playground.workspace.saving import to_toml
from playground.workspace.sources import Opened
from tests.engine.test_source import EVERY_FORM
from tests.playground.test_workspace import COMMENTED, essence
from tests.support import generate
from tests.support.cases import open_text, router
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
    """Ask for everything that any interface can ask for, hold the answers to each other, and list the outcomes."""
    for diagnostic in check_server(routes):
        assert diagnostic.code in CODES and diagnostic.message
        for fix in fixes_of(routes, diagnostic):
            assert not routes.edited(fix.apply(routes.spec)).resources[fix.destination].refusals, fix
    for resource in routes.resources:
        assert bool(tree_rows(resource.tree)) == bool(resource.tree.parts)
    traces = routes.explain_all(uris)
    for trace in traces:
        record = json.loads(json.dumps(report(trace), allow_nan=False))
        assert ("error" in record) == (trace.outcome not in ("served", "unknown"))
        shown = "\n".join(plain(row.lead + row.body) for row in trace_rows(trace) + fix_rows(trace.fixes, routes.spec))
        assert ("→ client" in shown) == ("error" in record and not trace.refused)
        assert plain(verdict_line(trace))
        assert all(0 <= each.span[0] <= each.span[1] <= len(trace.uri) for each in check_uri(trace) if each.span)
    for form in FORMS:
        with suppress(ExportError):
            compile(export(routes, form, uris), "export", "exec")
            assert not routes.table.refused
    return [trace.outcome for trace in traces]


def test_templates(rng, rounds):
    outcomes = Counter()
    for _ in rounds(600):
        texts = [mutated(rng, generate.template(rng), 2), generate.broken_template(rng), generate.valid_template(rng)]
        routes = router(*rng.sample(texts, rng.randint(1, 3)))
        outcomes.update(exercise(routes, [generate.uri_for(rng, text) for text in texts]))
    assert min(outcomes[each] for each in ("served", "no_match", "rejected")) > 20


def test_signatures(rng, rounds):
    outcomes = Counter()
    for _ in rounds(800):
        template = rng.choice(["s://{a}", "s://{a}/x{/b*}{?c}", "s://x{?a,b}"])
        handler = mutated(rng, generate.typed_handler(rng, template, 0.05), 2)
        uris = [generate.uri_for(rng, template, [rng.choice(generate.VALUES)]) for _ in range(2)]
        routes = router((template, handler, None, rng.choice([None, "r"])), enums=generate.ENUMS)
        outcomes.update(exercise(routes, uris))
    assert min(outcomes[each] for each in ("served", "invalid", "no_match")) > 20


def test_server_sources(rng, rounds):
    seeds = [EVERY_FORM, export(Router.from_spec(BOOKSHOP.server), "server"), export(router("x://{a}"), "lowlevel")]
    outcomes = Counter()
    for _ in rounds(400):
        lines = mutated(rng, rng.choice(seeds)).split("\n")
        at = rng.randrange(len(lines))
        lines.insert(at, rng.choice(lines) if rng.random() < 0.3 else "")
        with suppress(FileProblem):
            for _, server in open_text("\n".join(lines)).servers:
                outcomes.update(exercise(Router.from_spec(server), ["s://v2/1/totals", "imports://../x"]))
    assert min(outcomes[each] for each in ("no_match", "escaped")) > 10


def test_workspaces(rng, rounds):
    seeds = [
        COMMENTED,
        to_toml(BOOKSHOP._replace(server=ServerSpec(BOOKSHOP.server.resources[-3:], enums=generate.ENUMS))),
    ]
    opened = 0
    for _ in rounds(800):
        try:
            found = open_text(mutated(rng, rng.choice(seeds), 2))
        except FileProblem:
            continue
        if found.kind == "workspace":
            opened += 1
            exercise(Router.from_spec(found.workspace.server), found.workspace.uris[:2])
            edited = found.workspace._replace(uris=("new://", *filter(None, found.workspace.uris)))
            assert essence(open_text(to_toml(edited, found.text)).workspace)[:2] == essence(edited)[:2]
    assert opened > 100


async def test_random_keys_pastes_clicks_and_resizes(rng, rounds, tmp_path, monkeypatch, private_state):
    monkeypatch.chdir(tmp_path)
    editing = (
        "backspace delete enter tab shift+tab up down left right home end escape escape escape space pageup pagedown"
    )
    editing += " shift+left shift+down ctrl+a ctrl+k ctrl+u ctrl+w ctrl+x ctrl+c ctrl+v ctrl+d f6 f7 ctrl+shift+k"
    editing += " ctrl+backspace ctrl+delete ctrl+home ctrl+end ctrl+shift+end"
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
                here, there = (
                    (rng.randrange(user.app.size.width), rng.randrange(user.app.size.height - 1)) for _ in "12"
                )
                await (user.drag(here, there) if rng.random() < 0.2 else user.click_at(*here, rng.choice([1, 1, 2, 3])))
            else:
                await user.pilot.resize_terminal(
                    *rng.choice([(120, 36), (80, 24), (rng.randint(8, 200), rng.randint(3, 60))])
                )
            assert [line for line in user.screen.split("\n") if not line.isprintable()] == []
            assert user.main.editor.template.value == user.session.spec.template
            assert len(user.main.uris.document.lines) == max(len(user.session.workspace.uris), 1)
        if user.session.mode == "course":
            user.main.action_leave_course()
        user.session.set_template("last://{edit}")
        last = user.session.workspace
    assert (
        essence(Drafts(private_state).latest()[0].workspace)[0].resources[user.session.position][:2]
        == last.server.resources[user.session.position][:2]
    )
