import pytest

from engine import ResourceSpec, Router
from engine.export import FORMS
from engine.render.verdict import LOOKS
from engine.security.rules import RULES, UNCHECKED
from engine.security.sandbox import DiskFolder
from playground.course.judge import Attempt, holds
from playground.course.pack import load_pack
from playground.course.progress import Progress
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


def solves(exercise, *resources):
    server = exercise.starting().server._replace(resources=resources)
    attempt = Attempt(exercise.starting()._replace(server=server), Router.from_spec(server), FORMS)
    return all(holds(goal, exercise, attempt) for goal in exercise.goals)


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
            await user.click_on("] this resource only")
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


@pytest.mark.parametrize("exercise", COURSE.exercises, ids=EXERCISES)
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


@pytest.mark.parametrize("exercise", COURSE.exercises, ids=EXERCISES)
def test_no_catch_all_passes(exercise):
    scheme = exercise.starter.resources[0].template.partition(":")[0]
    templates = ["{+all}"] + [f"{scheme}://{{+all}}"] * (exercise.id != "reserved")
    assert not any(solves(exercise, ResourceSpec(t, None, policy)) for t in templates for policy in (None, UNCHECKED))
    assert not solves(exercise)


def test_any_right_answer_passes():
    assert solves(EXERCISES["variable"], ResourceSpec("books://{number}"))
    assert solves(EXERCISES["two-variables"], ResourceSpec("books:/{/b}/chapters{/c}"))
    assert solves(EXERCISES["query"], ResourceSpec("reviews://{b}{?limit}", "f(*, limit: PositiveInt = 10, b)"))


async def test_hints_come_one_at_a_time_then_the_solution_and_a_reset():
    async with running(size=(80, 24)) as user:
        await user.press("!", "f5")
        await user.click_on("Literals between variables")
        await user.sees("2/22")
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
        assert user.pane("#lesson") == "Keep slashes. [ ] a://x/y is served"


@pytest.mark.parametrize(
    ("old", "new", "status", "message"),
    [
        ("a://{p}", "a://{+p}", 1, "the starter already meets every goal"),
        ("a://{+p}", "b://{+p}", 1, "the solution misses: a://x/y is served"),
        ("{ uri =", "{ url =", 2, "pack.toml:9: exercises #1, goals #1, url: there is no such key"),
    ],
)
def test_a_faulty_pack_is_named(tmp_path, old, new, status, message):
    (file := tmp_path / "pack.toml").write_text(PACK.replace(old, new))
    result = run("learn", file, "--check")
    assert (result.exit_code, message in result.output) == (status, True), result.output


def test_an_idle_window_does_not_undo_anothers_answer(tmp_path):
    exercise = COURSE.exercises[0]
    busy, idle = Progress(tmp_path, COURSE), Progress(tmp_path, COURSE)
    stale = idle.work(exercise)
    busy.solved.add(exercise.id)
    busy.keep(exercise, exercise.solved())
    idle.keep(exercise, stale)
    later = Progress(tmp_path, COURSE)
    assert (later.solved, later.work(exercise)) == ({exercise.id}, exercise.solved())
