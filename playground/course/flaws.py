"""What keeps an exercise from being started unsolved and then finished in the app."""

from collections.abc import Iterator

from engine import Router
from engine.export import FORMS
from playground.course.judge import Attempt, goal_text, is_solved, shortfall
from playground.course.pack import Exercise


def flaws(exercise: Exercise) -> Iterator[str]:
    starter, starting = exercise.starter_router, exercise.starting()
    if is_solved(exercise, Attempt(starting, starter)):
        yield "the starter already meets every goal"
    if starter.table.refused and any(goal.is_about_the_starter for goal in exercise.goals):
        yield "a goal is about the starter, which is a server that would not start"
    for uri in exercise.to_predict:
        if not uri or uri not in starting.uris:
            yield f'the URI to predict, "{uri}", is not shown; drop the goal\'s text, or add it to starter.uris'
        if (trace := starter.explain(uri)).unknown:
            yield f"the outcome of {uri} cannot be predicted: {trace.unknown}"
    for goal in exercise.goals:
        if goal.kind == "predict" and "outcome" in goal.model_fields_set:
            outcome = starter.explain(goal.uri or "").outcome
            if goal.outcome != outcome and (goal.outcome != "not_served" or outcome == "served"):
                yield f"the outcome of {goal.uri} is {outcome}, and its goal says {goal.outcome}"

    # A learner can change neither the Enums nor a fixed server.
    solved = exercise.solved()
    server = starting.server if exercise.has_fixed_server else solved.server._replace(enums=starting.server.enums)
    solution = Attempt(solved._replace(server=server), Router.from_spec(server), FORMS)
    for goal in exercise.goals:
        if (reason := shortfall(goal, exercise, solution)) is not None:
            yield f"the solution misses: {goal_text(goal)}" + (f" ({reason})" if reason else "")
