"""Seeded changes of a server, and what brute force finds of them."""

import re
from itertools import product

from engine import ResourceSecurity, ResourceSpec, Router, ServerSpec
from engine.diff.search import owner_of
from engine.libraries import LIBRARIES
from tests.oracles import cases

ALPHABET = ["a", "1", "/", ".", "-", ",", "?", "=", "&", "#", "%2F"]
SMALL_PARTS = ["{%s}"] * 4 + ["{+%s}", "{%s*}", "{/%s}", "{.%s}", "{/%s*}"]
SMALL_LITERALS = ["", "/", "/", "a", "a/", "-", ".", "/a", "1"]
TYPES = ["str"] * 6 + ["int", "bool", "float", 'Literal["a", "1"]', "Annotated[int, Field(gt=1)]"]
AWKWARD = ["1", "42", "abc", "true", "a%20b", "a b", "Zürich", "a,b", "a/b", "a%2Fb", "..%2Fetc", "R&D", "a+b", "a:b"]
AWKWARD += ["", "a.b", "a-b", "a;b", "a=b", "a@b", "100%25", "a?b", "a#b", "..", "%2Fetc", "2024-02-29", "-1", "1.5"]
REAL = [
    ["hass://entities/{entity_id}", "hass://entities", "hass://search/{query}/{limit}"],
    ["hass://entities/{entity_id}/detailed", "hass://entities/domain/{domain}"],
    ["memory://man/{ref*}", "memory://{workspace}/{project}/info", "memory://{project}/{path*}"],
    ["file:///{+path}", "file:///logs/{date}.log"],
    ["repo://{owner}/{repo}/contents{/path*}", "repo://{owner}/{repo}/refs/heads/{branch}/contents{/path*}"],
    ["weather://{city}/current{?units,lang}", "weather://{city}/{day}"],
    ["docs://{name}.{ext}", "docs://index.md"],
    ["https://example.com/api/{version}/users/{id}", "users://{id}/profile"],
    ["search://items?q={q}&page={page}", "db://{schema}.{table}", "logs://{from_}-{to}"],
    ["my_app://notes/{id}", "wiki://café/{title}", "data://{id}{?format}"],
]


def typed(rng, template):
    keys = {name for names in re.findall(r"\{[?&]([\w,]+)", template) for name in names.split(",")}
    lists = re.findall(r"\{/(\w+)\*", template)
    names = [name for names in re.findall(r"\{\W?([\w,]+)", template) for name in names.split(",")]
    parameters = [
        f"{name}: {'list[str]' if name in lists else rng.choice(TYPES)}{' = None' if name in keys else ''}"
        for name in names
    ]
    return ", ".join(parameters)


def small_template(rng):
    text = rng.choice(["x://", "x://d/", "x://d/"]) + rng.choice(["", "", "a"])
    for name in "pq"[: rng.choice([0, 1, 1, 1, 2, 2])]:
        text += rng.choice(SMALL_PARTS) % name + rng.choice(SMALL_LITERALS)
    return text + rng.choice([""] * 5 + ["{?a}"])


def server(rng, templates):
    resources = (ResourceSpec(each, f"f{number}({typed(rng, each)})") for number, each in enumerate(templates))
    return ServerSpec(tuple(resources), library=rng.choice(list(LIBRARIES)))


def edited(rng, spec, new_template):
    """Change a template, a type, a policy, the order, or what there is."""
    at = rng.randrange(len(spec.resources))
    old = spec.resources[at]
    way = rng.choice(["operator", "operator", "template", "types", "policy", "order", "add", "remove"])
    if way == "operator":
        template = re.sub(
            r"\{[+/.]?(\w+)\*?\}", lambda found: rng.choice(SMALL_PARTS) % found[1], old.template, count=1
        )
        handler = old.handler.replace("list[str]", "str")
        return spec.with_resource(at, old._replace(template=template, handler=handler))
    if way in ("template", "types"):
        template = new_template() if way == "template" else old.template
        return spec.with_resource(at, ResourceSpec(template, f"f{at}({typed(rng, template)})"))
    if way == "policy":
        return spec.with_resource(at, old._replace(security=ResourceSecurity(reject_absolute_paths=False)))
    if way == "add":
        template = new_template()
        return spec.inserted(at, ResourceSpec(template, f"added({typed(rng, template)})"))
    return spec.without(at) if way == "remove" else spec.moved(at, rng.randrange(len(spec.resources)))


def change(rng, templates, new_template):
    """Give routers from before and after a move to another library, or an edit."""
    before = server(rng, templates)
    if rng.random() < 0.5:
        after = before._replace(library=rng.choice([name for name in LIBRARIES if name != before.library]))
    else:
        after = edited(rng, before, new_template)
    return Router.from_spec(before), Router.from_spec(after)


def small_change(rng):
    return change(rng, [small_template(rng) for _ in range(rng.randint(1, 3))], lambda: small_template(rng))


def real_change(rng):
    templates = rng.choice(REAL)
    return change(rng, templates, lambda: rng.choice(templates).replace("://", "://v2/", rng.randrange(2)))


def odd_change(rng):
    return change(rng, [cases.template(rng, 0.15) for _ in range(rng.randint(1, 3))], lambda: cases.template(rng, 0.15))


def small_uris(routers, length):
    """Give every text of up to `length` letters after each template's head."""
    heads = {each.template.partition("{")[0] for side in routers for each in side.spec.resources} | {"x://d/"}
    tails = ["".join(each) for size in range(length + 1) for each in product(ALPHABET, repeat=size)]
    return [head + tail for head in sorted(heads) for tail in tails]


def awkward_uris(routers):
    """Fill each template with every pair of awkward values, the first in one variable and the second in the rest."""
    for template in sorted({each.template for side in routers for each in side.spec.resources}):
        path, _, keys = re.sub(r"\{([/.])(\w+)\*?\}", r"\1{\2}", template).partition("{?")
        places = re.sub(r"\{[^}]*\}", "{}", path) + "".join(
            f"?{key}={{}}" for key in keys.rstrip("}").split(",")[:1] if key
        )
        count = places.count("{}")
        for odd, usual, at in product(AWKWARD, AWKWARD[:4], range(max(count, 1))):
            yield places.format(*(odd if place == at else usual for place in range(count)))


def kinds_among(sides, reads):
    """Give a URI for each resource and kind."""
    return {(owner_of(sides, read), read.kind): read.uri for read in reads if read.kind}


def reported(difference):
    return [finding.read for group in difference.groups for each in group.findings.values() for finding in each]
