"""Registration, routing, arguments and errors, against each real library on the wire."""

import json
import re
from collections import Counter

import pytest
from pydantic.version import version_short

from engine import ResourceSpec, Router, ServerSpec
from engine.libraries.catalogue import LIBRARIES
from playground.course.pack import load_pack
from tests.oracles import cases
from tests.oracles.environments import OLDER, TESTED


def quotes_another_pydantic(line):
    """Each release of pydantic words its errors in its own way."""
    return any(release != version_short() for release in re.findall(r"errors\.pydantic\.dev/([\d.]+)/", line))


@pytest.mark.parametrize("name", TESTED)
def test_recorded_answers(name):
    found = []
    for line in cases.recorded_file(name).read_text().splitlines():
        made, answer = json.loads(line)
        words = name in LIBRARIES and not quotes_another_pydantic(line)
        found += cases.disagreements(made, answer, name, words=words)
    assert [each for each in found if each] == []
    assert len(found) < 56


@pytest.mark.parametrize("name", TESTED)
def test_no_verdict_differs_from_the_real_one(name, real, rng, rounds):
    outcomes = Counter()
    for _ in rounds(200):
        made = cases.case(rng, name)
        found = cases.disagreements(made, cases.ask(real(name), made), name, words=name in LIBRARIES)
        assert [each for each in found if each] == [], made
        outcomes.update(trace.outcome for trace in cases.router_for(made, name).explain_all(made["uris"]))
    assert min(outcomes["served"], outcomes["no_match"]) > 0.1 * outcomes.total() > outcomes["unknown"]


@pytest.mark.parametrize("name", OLDER)
def test_ordinary_reads_on_an_older_release_are_seldom_unknown(name, rng):
    made = [cases.case(rng, name, odd=0) for _ in range(300)]
    outcomes = Counter(
        trace.outcome for each in made for trace in cases.router_for(each, name).explain_all(each["uris"])
    )
    print(f"{name}: {outcomes['unknown']} of {outcomes.total():,} unknown")
    assert outcomes["unknown"] <= 0.15 * outcomes.total()


@pytest.mark.parametrize("name", LIBRARIES)
def test_spans_and_reasons_agree_with_the_verdict(name, rng, rounds):
    for _ in rounds(300):
        made = cases.case(rng, name)
        for trace in cases.router_for(made, name).explain_all(made["uris"]):
            for near in trace.nearest:
                assert 0 <= near.miss.span[0] <= near.miss.span[1] <= len(trace.routed), (made, trace)
            assert {capture.name for capture in trace.captures} == set(trace.values or ()), (made, trace)


@pytest.mark.parametrize("name", sorted(set(LIBRARIES) - {"mcp2"}))
@pytest.mark.parametrize(("template", "uri"), [("s://d/{a}.md", "s://d/.md"), ("s://d/{a}-x/{b}", "s://d/-x/1")])
def test_an_empty_value_before_a_literal_is_the_reason_for_a_miss(name, template, uri):
    router = Router.from_spec(ServerSpec((ResourceSpec(template),), library=name))
    assert router.explain(uri).nearest[0].miss.message == "{a} needs at least one character"


ELSEWHERE = {each.id: each for each in load_pack(None).exercises if each.starter.library != "mcp2"}


@pytest.mark.parametrize("exercise", ELSEWHERE.values(), ids=ELSEWHERE)
def test_the_real_library_confirms_the_courses_chapter(exercise, real):
    name = exercise.starter.library
    uris = [*exercise.solved().uris, *(uri for goal in exercise.goals for uri in (goal.uri, *goal.also) if uri)]
    for routes in (exercise.starter_router, exercise.solution_router):
        made = cases.case_for(routes, uris)
        assert cases.disagreements(made, cases.ask(real(name), made), name) == []
