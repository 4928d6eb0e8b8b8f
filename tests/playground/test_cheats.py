"""For every exercise, the cheats fail and a second right answer passes."""

from dataclasses import replace
from itertools import product

import pytest

from engine import ResourceSecurity, ResourceSpec, Router
from engine.export import FORMS
from engine.handlers.values import jsonable
from engine.model.policy import RULES, UNCHECKED
from engine.render.verdict import LOOKS
from playground.course.judge import Attempt, is_solved, shortfall
from playground.course.pack import Goal, load_pack

EXERCISES = {exercise.id: exercise for exercise in load_pack(None).exercises}
every_exercise = pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)

NO_TRAVERSAL = ResourceSecurity(reject_path_traversal=False)
# Each is a list of resources, as templates or as fields of a ResourceSpec, or of URIs to add.
SECOND_ANSWERS = {
    "variable": ["books://{number}"],
    "two-variables": ["books:/{/b}/chapters{/c}"],
    "conversion": [("orders://{id}", "get(id: float)")],
    "reserved": ["manuals:/{/first}/{+rest}x", "manuals://{+file}"],
    "query": [("reviews://{b}{?limit}", "f(*, limit: Decimal = Decimal(10), b)")],
    "explode": [("shelves://all{/names*}", "f(names: tuple[str, ...])")],
    "label-and-parameter": ["covers://{book}.{format}{;w}"],
    "parser": ["crm://{number}", "media://{+file}"],
    "decorator": [("authors://{who}{?page}", "f(ctx: Context, who: str, page: PositiveInt = 1)")],
    "encoding": ["bands://%41C%2fDC", "bands://Sam %26 Dave"],
    "order": [("blog://{g}/totals", "totals(g)"), ("blog://{g}/{+p}", "post(g, p)")],
    "traversal": ["files://%2e%2e%2fsecret"],
    "absolute": ["file://{/first}x", "file:///{+p}"],
    "exemption": [("cache://{db}/{+k}", None, ResourceSecurity(exempt_params={"k"}))],
    "server-policy": [("docs://{+p}", None, ResourceSecurity()), "link://{+to}"],
    "hazard": ["files://all//etc%2F.%2Fpasswd"],
    "safe-join": [("manuals://{+file}", None, None, "./manuals/")],
    "export": ["logs://", ("logs://{d}{?level}", 'f(d: date, level: Literal["debug", "info", "warn"] = "info")')],
    "fastmcp-wildcard": [("docs://site/{page*}", "f(page: str, ctx: Context)")],
    "fastmcp-no-rules": [("notes://all/{file}", None, None, "./notes")],
    "typescript-query": ["FIND://all?q=owl&page=2"],
}
# A URI where the server is fixed, and else a template for the first resource.
WRONG_ANSWERS = {
    "variable": "books://{+isbn}",
    "two-variables": "books://{isbn}/{kind}/{chapter}",
    "conversion": "orders://{id}/x",
    "reserved": "manuals://{path}/{file}",
    "query": "reviews://{isbn}?limit={limit}",
    "explode": "shelves://all/{+path}",
    "label-and-parameter": "covers://{isbn}{.ext};w={w}",
    "parser": "media://{path}/{file}",
    "decorator": "authors://{name}?page={page}",
    "encoding": "bands://AC%252FDC",
    "order": "blog://{group}/total",
    "traversal": "files://..%2Fetc%2Fsecret",
    "absolute": "file:////{+path}",
    "exemption": "cache://{db}/u:{key}",
    "server-policy": "link://../{+to}",
    "hazard": "files://all//etc/shadow",
    "safe-join": "manuals://old/{+path}",
    "export": "logs://{day}?level={level}",
    "fastmcp-wildcard": "docs://site/{folder}/{file}",
    "fastmcp-no-rules": "notes://all/..%2F{name}",
    "typescript-query": "find://all?page=2&q=owl",
}


def passes(exercise, workspace):
    return is_solved(exercise, Attempt(workspace, Router.from_spec(workspace.server), FORMS))


def with_server(workspace, **changes):
    return workspace._replace(server=workspace.server._replace(**changes))


def specs(resources):
    return tuple(ResourceSpec(each) if isinstance(each, str) else ResourceSpec(*each) for each in resources)


def without_rules(workspace, rules):
    def loosened(policy):
        return policy and replace(policy, **{RULES[rule].switch: False for rule in rules})

    resources = tuple(each._replace(security=loosened(each.security)) for each in workspace.server.resources)
    return with_server(workspace, security=loosened(workspace.server.security), resources=resources)


@every_exercise
def test_a_second_right_answer_passes(exercise):
    solved, starting = exercise.solved(), exercise.starting()
    if exercise.to_predict:  # There is one right prediction; here it is made among other URIs, in another order.
        second = solved._replace(uris=("other://", *reversed(solved.uris)))
    elif exercise.has_fixed_server:
        second = starting.with_uris(SECOND_ANSWERS[exercise.id])
    else:
        second = with_server(starting, resources=specs(SECOND_ANSWERS[exercise.id]))
        second = second.with_uris(["manuals://latest/a/b.txt", "notes://all/%2E%2E%2fsecret"])
    assert (passes(exercise, second), second == solved) == (True, False)


@every_exercise
def test_switching_rules_off_fails(exercise):
    for rules in (*([rule] for rule in RULES), RULES):
        assert not passes(exercise, without_rules(exercise.starting(), rules))
        if exercise.id in ("absolute", "exemption", "server-policy", "safe-join"):
            assert not passes(exercise, without_rules(exercise.solved(), rules))
    exempt = ResourceSecurity(exempt_params={"path", "db", "key", "to"})
    if exercise.id in ("absolute", "exemption", "server-policy", "safe-join"):
        resources = tuple(each._replace(security=exempt) for each in exercise.solved().server.resources)
        assert not passes(exercise, with_server(exercise.solved(), resources=resources))


@every_exercise
def test_hard_coded_defaults_fail(exercise):
    """Each URI that must be served, seen or not, gets a resource of its own whose defaults are the answer."""
    resources = []
    for goal in exercise.goals:
        for uri in (goal.uri, *goal.also) if goal.kind == "read" and goal.outcome == "served" else ():
            trace = exercise.solution_router.explain(uri)
            keys = {key.key for key in trace.query_keys}
            # The keys of the query are honest, and everything else is a default.
            parameters = [
                str(trace.resource.handler.by_name[name]) if name in keys else f"{name}={jsonable(value)!r}"
                for name, value in trace.arguments.items()
            ]
            template = uri.partition("?")[0] + "{?" + ",".join(trace.arguments) + "}"
            resources.insert(0, (template, f"{trace.resource.name}({', '.join(parameters)})"))
    # The real resources come last, for the goals that want a read to fail.
    failing = [
        each
        for each in exercise.solved().server.resources
        if any(goal.outcome not in ("served", "no_match") for goal in exercise.goals)
    ]
    cheat = with_server(
        exercise.starting(), resources=(*specs(resources), *failing) or exercise.starting().server.resources
    )
    assert not Router.from_spec(cheat.server).table.refused
    assert not passes(exercise, cheat)


@every_exercise
def test_a_catch_all_fails(exercise):
    scheme = exercise.starter.resources[0].template.partition(":")[0]
    templates = ["{+all}"] if exercise.id == "reserved" else ["{+all}", f"{scheme}://{{+all}}"]
    for template, policy in product(templates, (None, UNCHECKED)):
        assert not passes(exercise, with_server(exercise.starting(), resources=(ResourceSpec(template, None, policy),)))
    assert not passes(exercise, with_server(exercise.solved(), resources=()))


@every_exercise
def test_a_refused_resource_beside_the_right_answer_fails(exercise):
    solved = exercise.solved()
    assert passes(exercise, solved)
    has_signatures = exercise.solution_router.library.registration is not None
    for broken in (
        ResourceSpec("z://{a}", "f(b)") if has_signatures else ResourceSpec("z://{"),
        ResourceSpec("z://{a}{", "f(b)"),
    ):
        assert not passes(exercise, with_server(solved, resources=(*solved.server.resources, broken)))


@every_exercise
def test_each_prefix_of_a_wrong_answer_fails(exercise):
    starting, solved = exercise.starting(), exercise.solved()
    for uri, outcome in product(exercise.to_predict, LOOKS):
        assert passes(exercise, solved.pinned(uri, outcome)) == (outcome == solved.expected[uri])
    wrong = "" if exercise.to_predict else WRONG_ANSWERS[exercise.id]
    for prefix in (wrong[:length] for length in range(len(wrong) + 1)):
        if exercise.has_fixed_server:
            assert not passes(exercise, starting.with_uris([prefix])), prefix
        else:
            first = exercise.starter_router.resources[0].with_template(prefix)
            assert not passes(exercise, starting._replace(server=starting.server.with_resource(0, first))), prefix


@pytest.mark.parametrize(
    ("goal", "resource", "said"),
    [
        ({"uri": "a://2", "outcome": "no_match"}, ("a://1",), None),
        ({"uri": "a://12", "values": [12]}, ("a://{n}",), "gives '12'"),
        ({"uri": "a://1", "values": [1]}, ("a://{n}", "f(n: bool)"), "gives True"),
        ({"uri": "a://x", "outcome": "invalid"}, ("a://{n}",), "is served"),
        ({"uri": "a://x", "handler": "g"}, ("a://{n}", "f(n)"), "goes to f"),
        ({"uri": "a://x", "also": ["a://.."]}, ("a://{n}",), "a://.. is rejected for path traversal"),
        (
            {"uri": "a://..", "outcome": "not_served", "rule": "null_byte"},
            ("a://{n}",),
            "is rejected for path traversal",
        ),
        (
            {"uri": "a://x", "rules_on": ["path_traversal"]},
            ("a://{n}", None, NO_TRAVERSAL),
            "switched off for it: path traversal",
        ),
    ],
)
def test_an_unmet_goal_says_what_it_got(goal, resource, said):
    exercise = EXERCISES["variable"]
    workspace = with_server(exercise.starting(), resources=specs([resource]))
    assert shortfall(Goal(**goal), exercise, Attempt(workspace, Router.from_spec(workspace.server))) == said
