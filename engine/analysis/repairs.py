"""Checked repairs of one resource: each result registers, and has lost the problem."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from engine.analysis.check import resource_problems
from engine.analysis.template_edits import with_query_keys
from engine.analysis.template_lint import PLACEHOLDER
from engine.analysis.template_rewrites import TEMPLATE_REWRITES
from engine.analysis.url_lint import never_matches
from engine.handlers.derive import default_parameters, derive, rewrite, with_default
from engine.handlers.handler import Handler
from engine.handlers.names import why_impossible
from engine.handlers.parameter import EMPTY, Kind, Parameter
from engine.handlers.types import alternatives, choices
from engine.libraries.library import Library
from engine.model.problems import Problem
from engine.model.spec import ResourceSpec
from engine.routing.resource import Resource, compile_resource
from engine.wording import listed

_MOST_STEPS = 6


class Repair(NamedTuple):
    message: str
    spec: ResourceSpec


def with_parameter(resource: Resource, handler: Handler, changed: Parameter) -> ResourceSpec:
    parameters = (changed if p.name == changed.name else p for p in handler.parameters)
    return resource.spec._replace(handler=rewrite(handler, parameters))


def as_text(resource: Resource, parameter: Parameter) -> Parameter:
    """Retype a parameter to take whatever its variable gives."""
    plain = default_parameters(resource.tree).get(parameter.name, Parameter(parameter.name, annotation_text="str"))
    return parameter._replace(annotation_text=plain.annotation_text, default_text=plain.default_text)


def _count(resource: Resource, code: str) -> int:
    return sum(each.code == code for each in resource_problems(resource))


def repairs(resource: Resource, problem: Problem, enums: str) -> Iterator[Repair]:
    before = _count(resource, problem.code)
    for message, spec in _guesses(resource, problem):
        repaired = registrable(spec, resource.library, enums)
        if repaired and _count(repaired, problem.code) < before:
            went_further = repaired.spec.template != spec.template
            yield Repair(f"{message}, and mend the rest" if went_further else message, repaired.spec)


def _obstacle(resource: Resource) -> Problem | None:
    """Give the first thing that keeps a resource from being registered and matched."""
    found = (*resource.refusals, *(fault.problem for fault in resource.faults))
    return found[0] if found else never_matches(resource)


def registrable(spec: ResourceSpec, library: Library, enums: str) -> Resource | None:
    """Mend whatever else keeps a changed resource from working, by the likeliest guess each time."""
    for _ in range(_MOST_STEPS):
        resource = compile_resource(spec, library, enums)
        if (obstacle := _obstacle(resource)) is None:
            return resource
        too_many = len(resource.tree.problems) + len(resource.tree.faults) > _MOST_STEPS
        if too_many or (guess := next(_guesses(resource, obstacle), None)) is None:
            break
        spec = guess.spec
    return None


def _guesses(resource: Resource, problem: Problem) -> Iterator[Repair]:
    code = problem.code
    if code in ("static-with-parameters", "parameter-mismatch") and PLACEHOLDER.search(resource.tree.text):
        yield from _guesses(resource, Problem("foreign-placeholder", "", (0, 0)))
    if problem.field == "template" and problem.span and code in TEMPLATE_REWRITES:
        for message, template in TEMPLATE_REWRITES[code](resource, problem.span):
            yield Repair(message, resource.with_template(template))
    elif code == "unused-exemption" and (policy := resource.spec.security):
        kept = replace(policy, exempt_params=policy.exempt_params & set(resource.tree.names))
        yield Repair("Drop the unused exemption", resource.spec._replace(security=kept))
    elif code == "bad-handler":
        yield Repair("Start again from the template's variables", resource.spec._replace(handler=derive(resource.tree)))
    elif resource.handler and code in ("parameter-mismatch", "static-with-parameters"):
        yield from _match_names(resource, resource.handler)
    elif resource.handler and problem.field == "handler":
        for parameter in resource.handler.parameters:
            if parameter.span == problem.span:
                yield from _retype(resource, resource.handler, parameter, code)
                break


def _match_names(resource: Resource, handler: Handler) -> Iterator[Repair]:
    tree = resource.tree
    context = handler.context if tree.slots and handler.context not in tree.names else None
    registration = resource.library.registration
    excused = [
        p
        for p in handler.parameters
        if p.default is not EMPTY and tree.slots and registration and not registration.exact_names
    ]
    kept = [
        p for p in handler.parameters if p.name == context or p in excused or (p.name in tree.names and not p.context)
    ]
    extra = [p for p in handler.parameters if p not in kept]
    missing = [p for name, p in default_parameters(tree).items() if name not in {each.name for each in kept}]
    if len(extra) == len(missing) == 1 and extra[0].kind is Kind.POSITIONAL_OR_KEYWORD and not extra[0].context:
        renamed = rewrite(handler, [*kept, extra[0]._replace(name=missing[0].name)])
        yield Repair(
            f"Rename the parameter {extra[0].name} to {missing[0].name}", resource.spec._replace(handler=renamed)
        )
        return
    for parameter in extra if tree.slots and not context and not missing else ():
        if parameter.name in ("ctx", "context") and not parameter.annotation_text:
            typed = with_parameter(resource, handler, parameter._replace(annotation_text="Context"))
            yield Repair(f"Annotate {parameter.name} as Context", typed)
            return
    if extra and extra[0].name in ("self", "cls"):
        bound = rewrite(handler, handler.parameters[1:])
        message = "Register the bound method, with mcp.resource(uri)(self.method), which hides self"
        yield Repair(message, resource.spec._replace(handler=bound))
        return
    keys = [p.name for p in extra if not p.context and p.kind is not Kind.VAR_KEYWORD and not why_impossible(p.name)]
    if keys and not missing and resource.library.grammar.optional_query:
        template = with_query_keys(tree, keys)
        yield Repair(f"Take {listed(keys)} from the query", resource.spec._replace(template=template))
    steps = [f"{verb} {listed(p.name for p in which)}" for verb, which in (("add", missing), ("drop", extra)) if which]
    yield Repair(
        f"In the handler, {' and '.join(steps)}", resource.spec._replace(handler=rewrite(handler, kept + missing))
    )


def _retype(resource: Resource, handler: Handler, parameter: Parameter, code: str) -> Iterator[Repair]:
    name = parameter.name
    if code == "impossible-name":
        renamed = (p._replace(name=name.lstrip("_") or "ctx") if p is parameter else p for p in handler.parameters)
        yield Repair("Drop the underscore", resource.spec._replace(handler=rewrite(handler, renamed)))
    elif code == "positional-only":
        named = (
            p._replace(kind=Kind.POSITIONAL_OR_KEYWORD) if p.kind < Kind.KEYWORD_ONLY else p for p in handler.parameters
        )
        yield Repair("Let the parameters be passed by name", resource.spec._replace(handler=rewrite(handler, named)))
    elif code == "query-needs-default":
        yield Repair(f"Give {name} a default", with_parameter(resource, handler, with_default(parameter)))
    elif code == "required-query":
        field = re.sub(r"\((?:\.\.\.,? ?)?", "(default=None, ", parameter.default_text, count=1).replace(", )", ")")
        yield Repair(
            f"Give {name} a default", with_parameter(resource, handler, parameter._replace(default_text=field))
        )
    elif code == "stays-string":
        options = [type(parameter.default)] if parameter.annotation is EMPTY else alternatives(parameter.annotation)
        number = next(each.__name__ for each in options if each in (int, float, bool))
        typed = parameter._replace(annotation_text=f"{number} | None" if type(None) in options else number)
        yield Repair(f"Annotate {name} as {number}", with_parameter(resource, handler, typed))
    elif code in ("never-converts", "list-mismatch", "list-refused", "unannotated"):
        values = choices(parameter.annotation)
        if values and all(type(value) is int for value in values) and code == "never-converts":
            ranged = parameter._replace(annotation_text=f"Annotated[int, Field(ge={min(values)}, le={max(values)})]")
            yield Repair(f"Take {name} as an int within the range", with_parameter(resource, handler, ranged))
        plain = as_text(resource, parameter)
        yield Repair(f"Take {name} as {plain.annotation_text}", with_parameter(resource, handler, plain))
