import asyncio
import hashlib

import pytest

from engine.export import FORMS
from engine.model.folder import DiskFolder
from engine.model.policy import RULES
from engine.render.text import plain
from engine.render.verdict import LOOKS
from playground.course.flaws import flaws
from playground.course.markdown import markdown_rows
from playground.course.pack import is_pack, load_pack
from playground.course.progress import Progress, Record
from playground.workspace.model import Place
from tests.support.command import run
from tests.support.driver import running
from tests.support.sdk import Oracle, verdict

COURSE = load_pack(None)
EXERCISES = {exercise.id: exercise for exercise in COURSE.exercises}
PACK = """\
format = 1
title = "Ours"
[[exercises]]
id = "one"
title = "First"
text = "Keep **slashes**."
starter.resources = [{ template = "a://{p}" }]
solution.resources = [{ template = "a://{+p}" }]
goals = [{ uri = "a://x/y" }]
"""


async def enter_policy(user, policy):
    for rule in RULES.values():
        if user.session.policy.enforces(rule) != policy.enforces(rule):
            await user.click_on(f"] {rule.title}")
    for name in policy.exempt_params:
        await user.click_on(f"] exempt {name}")


async def enter_solution(user, exercise):
    """Get from the starter to the solution with keys and clicks alone."""
    solution = exercise.solved()
    if exercise.id == "order":
        await user.click_on("2✗blog://")
        await user.press("<")
    for position, wanted in enumerate(solution.server.resources):
        await user.pilot.click("#resources", offset=(3, 1 + position))
        if user.session.spec.template != wanted.template:
            await user.retype("#template", wanted.template)
        if wanted.handler not in (None, user.session.resource.handler_text):
            await user.retype("#handler", wanted.handler)
        if wanted.security:
            await user.click_on("] rules of its own")
        await enter_policy(user, wanted.security or solution.server.security)
        if wanted.root:
            await user.click_on("] safe_join onto")
            await user.sees("Root folder")
            await user.type(wanted.root + "\n")
    for uri in exercise.solution.uris:
        await user.pilot.click("#uris", offset=(5, 1))
        await user.press("end", "enter")
        await user.type(uri)
    for row, outcome in enumerate(solution.expected.values()):
        await user.pilot.click("#uris", offset=(5, 1 + row))
        assert "Press F9" in user.pane("#trace")
        await user.press("f9")
        await user.click_on(LOOKS[outcome].meaning)
    for goal in exercise.goals:
        if goal.kind == "export":
            await user.press("f2")
            await user.sees("Low-level Server")
            await user.press(str(list(FORMS).index(goal.form) + 1), "escape")


async def test_the_whole_course_is_solved_through_the_ui():
    async with running(in_course=True, size=(120, 40)) as user:
        for exercise in COURSE.exercises:
            assert "Solved" not in user.pane("#lesson"), exercise.id
            await enter_solution(user, exercise)
            await user.sees("Solved", "#lesson")
            await user.press("ctrl+l")
    async with running(in_course=True) as user:
        await user.press("f5")
        await user.sees(f"{len(EXERCISES)} of {len(EXERCISES)} solved")


ON_THE_SDK = {name: each for name, each in EXERCISES.items() if each.starter.library == "mcp2"}


@pytest.mark.parametrize("exercise", ON_THE_SDK.values(), ids=ON_THE_SDK)
async def test_the_sdk_confirms_each_solution_and_each_prediction(exercise, tmp_path):
    for link, target in exercise.links.items():
        (tmp_path / link).parent.mkdir()
        (tmp_path / link).symlink_to(target)
    uris = [*exercise.solved().uris, *(uri for goal in exercise.goals for uri in (goal.uri, *goal.also) if uri)]
    for routes in (exercise.starter_router, exercise.solution_router):
        oracle = Oracle(routes.spec._replace(folder=DiskFolder(str(tmp_path))))
        assert sorted(oracle.refused) == routes.table.refused
        for uri in uris:
            assert verdict(routes.explain(uri)) == await oracle.verdict(uri)


async def test_hints_come_one_at_a_time_then_the_solution_and_a_reset():
    async with running(size=(80, 24)) as user:
        await user.press("!", "f5")
        await user.click_on("Literals between variables")
        await user.sees("2/26")
        await user.press("ctrl+g")
        await user.sees("Hint 1 of 2", "#lesson")
        assert "Hint 2" not in user.pane("#lesson")
        await user.press("ctrl+g", "ctrl+g")
        await user.click_on("Show the solution")
        await user.sees("Literal text tells where", "#lesson")
        await user.command("Reset exercise")
        await user.sees("[ ] books://978/chapters/intro", "#lesson")
        await user.command("Leave the course")
        await user.sees("books://{isbn}!", "#template")


async def test_a_half_done_answer_is_saved():
    async with running(in_course=True) as user:
        await user.press("ctrl+l")
        await user.type("/chap")
    async with running(in_course=True) as user:
        assert user.pane("#template") == "books://{isbn}/chap"


async def test_a_teachers_pack_is_checked_and_run(tmp_path):
    (file := tmp_path / "pack.toml").write_text(PACK)
    assert (run("learn", "--check").exit_code, run("learn", file, "--check").exit_code) == (0, 0)
    async with running(course=load_pack(file), in_course=True) as user:
        assert user.pane("#lesson") == "Keep slashes. [ ] a://x/y is served now: gets no match"


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        ("a://{p}", "a://{+p}", 1, "the starter already meets every goal"),
        ("a://{+p}", "b://{+p}", 1, "the solution misses: a://x/y is served"),
        ("{ uri =", "{ url =", 2, "pack.toml:9: exercises #1, goals #1, url: there is no such key"),
        ('"a://{+p}" }', '"a://{+p}" }, { template = "b://{" }', 1, "resource 2 stops the server from starting"),
        ('"a://x/y" }', '"a://x/y" }, { uri = "b://", outcome = "not_served", rule = "null_byte" }', 1, "misses"),
        ("{ uri =", '{ kind = "predict", text = "Guess", uri =', 1, "is not shown"),
        (
            'a://{p}" }]\nsolution.resources = [{ template = "a://{+p}" }]\ngoals = [{',
            'a://{+p}", handler = "f(p: Money)" }]\ngoals = [{ kind = "predict",',
            1,
            "cannot be predicted",
        ),
        ("{ uri =", '{ outcome = "fine", uri =', 2, "goals #1, outcome: it should be 'served', 'no_match'"),
        ('"one"', '"No. 1"', 2, "id: it should be 1 to 60 lower-case letters, digits and dashes."),
        ('[{ uri = "a://x/y" }]', "[]", 2, "goals: it is empty, and needs at least one entry."),
        ("{ uri =", '{ rule = "dots", uri =', 2, 'goals #1: there is no rule "dots"; it should be null_byte'),
        ('"First"', "1", 2, "pack.toml:5: exercises #1, title: it should be text, in quotes."),
    ],
)
def test_a_faulty_pack_is_named(tmp_path, old, new, status, message):
    (file := tmp_path / "pack.toml").write_text(PACK.replace(old, new))
    result = run("learn", file, "--check")
    assert (result.exit_code, message in result.output) == (status, True), result.output
    refused = run("serve", file)
    assert (refused.exit_code, message in refused.stderr) == (2, True)


def test_an_idle_window_does_not_undo_anothers_answer(tmp_path):
    exercise = COURSE.exercises[0]
    busy, idle = Progress(tmp_path, COURSE), Progress(tmp_path, COURSE)
    stale = idle.read(exercise)
    busy.keep(exercise, Record(exercise.solved(), solved=True), Place())
    idle.keep(exercise, stale, Place())
    later = Progress(tmp_path, COURSE)
    assert (later.solved, later.read(exercise).workspace) == ({exercise.id}, exercise.solved())


async def go_to(user, name):
    await user.press("f5")
    await user.click_on(f" {EXERCISES[name].title}   ")
    await user.until(lambda: user.session.server.name == EXERCISES[name].title and user.app.screen is user.main)
    await user.settle()


async def solved_count(expected):
    async with running(in_course=True) as user:
        await user.press("f5")
        await user.sees(f": {expected} of 26 solved")


@pytest.mark.parametrize(
    ("name", "wrong"), [("traversal", "files://..%2Fsecrets"), ("hazard", "files://all//etc/passwd.bak")]
)
async def test_what_is_passed_through_while_typing_solves_nothing(name, wrong):
    async with running(in_course=True) as user:
        await go_to(user, name)
        await user.type(wrong[:-1].removesuffix(".ba"))
        await user.sees("Solved", "#lesson")
        await asyncio.sleep(0.4)  # Long enough for the progress to be written.
        await user.type(wrong.removeprefix(user.session.uri))
        assert "Solved" not in user.pane("#lesson")
    await solved_count(0)


async def test_a_solution_that_was_only_shown_does_not_count_and_the_answer_behind_it_lasts():
    async with running() as user:
        await user.type("/outside")
        await go_to(user, "variable")
        await user.type("/mine")
        await user.command("Show solution")
        await user.sees("does not count as solved", "#lesson")
        await user.press("down", "down", "x", "ctrl+l")
        await go_to(user, "variable")
        await user.press("ctrl+z", "ctrl+z")
        assert user.pane("#template") == "books://978/mine"
        await user.press("ctrl+y")
        await user.command("Leave the course")
        await user.press("ctrl+z")
        assert user.pane("#template") == "books://{isbn}"
    await solved_count(0)
    async with running(in_course=True) as user:
        await user.press("ctrl+z")
        assert user.pane("#template") == "books://978/mine"
        await user.command("Reset exercise")
        await user.retype("#template", "books://{n}")
        await user.sees("Solved", "#lesson")
    await solved_count(1)


async def test_the_server_of_a_prediction_cannot_be_edited():
    async with running(in_course=True) as user:
        await go_to(user, "predict-basics")
        await user.retype("#handler", "f(id)")
        await user.is_told("only the URIs can be changed")
        await user.click_on("] path traversal")
        assert user.session.server == EXERCISES["predict-basics"].starting().server
        assert user.pane("#handler") == "get_order(id: int)"


@pytest.mark.parametrize("name", ["lowlevel", "export"])
async def test_an_export_goal_stays_met_after_a_reload(name):
    async with running(in_course=True, size=(120, 40)) as user:
        await go_to(user, name)
        await enter_solution(user, EXERCISES[name])
    async with running(in_course=True, size=(120, 40)) as user:
        await user.sees("Solved", "#lesson")


async def test_a_changed_starter_shows_and_the_earlier_answer_is_one_undo_away(tmp_path):
    (file := tmp_path / "pack.toml").write_text(PACK)
    async with running(course=load_pack(file), in_course=True) as user:
        await user.type("/mine")
    file.write_text(PACK.replace("a://{p}", "a://{better}"))
    async with running(course=load_pack(file), in_course=True) as user:
        await user.is_told("This exercise has changed")
        assert user.pane("#template") == "a://{better}"
        await user.press("ctrl+z")
        assert user.pane("#template") == "a://{p}/mine"


def test_progress_of_the_first_format_opens_whole(tmp_path):
    (folder := tmp_path / "courses" / hashlib.sha256(COURSE.title.encode()).hexdigest()[:16]).mkdir(parents=True)
    (folder / "_current.json").write_text('{"id": "export"}')
    workspace = '{"format": 1, "name": "Your own server", "resources": [{"template": "logs://{d}"}], "uris": []}'
    (folder / "export.json").write_text(f'{{"solved": true, "hints": 2, "workspace": {workspace}}}')
    progress = Progress(tmp_path, COURSE)
    record = progress.read(progress.current)
    assert (progress.solved, record.hints, "server" in record.exported) == ({"export"}, 2, True)
    assert record.workspace.server.resources[0].template == "logs://{d}"


def test_a_teachers_markdown_keeps_its_links_lists_and_tables():
    text = (
        "See [the RFC](https://example.org/rfc).\n\n3. one\n   - inner\n4. two\n\n"
        "| Op | Keeps |\n|---|---|\n| `+` | slashes |\n\n"
        "| Operator | What it does |\n|---|---|\n| `?` | takes a key of the query, in any order |"
    )
    assert [plain(row.lead + row.body).rstrip() for row in markdown_rows(text) if row.body] == [
        "See the RFC (https://example.org/rfc).",
        *["3. one", "   · inner", "4. two"],
        *["Op  Keeps", "+   slashes"],
        *["· Operator: ?", "  What it does: takes a key of the query, in any order"],
    ]


async def test_a_reload_does_not_make_a_passing_key_count():
    async with running(in_course=True) as user:
        await go_to(user, "traversal")
        await user.type("files://..%2Fsecret")
        await user.sees("Solved", "#lesson")
    async with running(in_course=True) as user:
        await user.press("end", "s")
        assert user.session.uri == "files://..%2Fsecrets"
    await solved_count(0)


MIXED = PACK.replace("goals = [", 'goals = [{ kind = "predict", uri = "a://x/y" }, ')


async def test_predictions_come_before_the_change_that_an_exercise_asks_for(tmp_path):
    (file := tmp_path / "pack.toml").write_text(MIXED)
    async with running(course=load_pack(file), in_course=True) as user:
        await user.retype("#template", "a://{+p}")
        assert user.pane("#template") == "a://{p}"
        await user.press("f9")
        await user.click_on("no resource matches")
        await user.retype("#template", "a://{+p}")
        await user.sees("Solved", "#lesson")
        assert "p='x/y'" in user.pane("#uris")


def test_a_prediction_that_names_a_wrong_outcome_is_a_flaw(tmp_path):
    (file := tmp_path / "pack.toml").write_text(MIXED.replace('"predict",', '"predict", outcome = "served",'))
    assert list(flaws(load_pack(file).exercises[0])) == ["the outcome of a://x/y is no_match, and its goal says served"]


def test_a_pack_is_known_however_its_exercises_are_written(tmp_path):
    (file := tmp_path / "pack.toml").write_text('format = 1\nexercises = [{ id = "one" }]')
    assert is_pack(str(file))


def test_two_tabs_keep_their_places_and_both_answers(private_state):
    course = load_pack(None)
    first, second = course.exercises[:2]
    one, other = (Progress(private_state, course, tab) for tab in ("tab-1", "tab-2"))
    records = [each.read(first) for each in (one, other)]
    one.keep(first, Record(first.solved()), Place())
    one.keep(second, one.read(second), Place())
    for uri in ("b://1", "b://12"):
        other.keep(first, Record(records[1].workspace._replace(uris=(uri,))), Place())
    again = Progress(private_state, course, "tab-1")
    assert (again.current, again.read(first).earlier.server) == (second, first.solved().server)
