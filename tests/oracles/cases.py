"""Seeded servers and URIs for any library, and the comparison of its answers with ours."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from engine import ResourceSecurity, ResourceSpec, Router, ServerSpec
from engine.libraries.catalogue import get_library
from engine.template.syntax import Text
from tests.support import generate

HEADS = [
    *["x://", "x://d/", "x://d/"] * 5,
    "x:///",
    "file:///",
    "file://",
    "http://h/",
    "http://",
    "X://",
    "m_x://",
    "x:",
]
PLAIN_LITERALS = ["/", "/", "/", "/a/", "-", ".md", "/v1/"]
ODD_LITERALS = [*"-._,;:@=&+*?$^()[|\\#% }é", "--", "?q=", "&r=", "%2F", "%c3%a9", "/../", "\\?", "(a)", "😀"]
PLAIN_FORMS = ["{%s}"] * 6 + ["{%s*}", "{+%s}"]
ODD_FORMS = [
    *["{#%s}", "{.%s}", "{/%s}", "{/%s*}", "{;%s}", "{+%s*}", "{.%s*}", "{%s,z}", "{%s-x}", "{%s?}", "{%s:path}"],
    *["{%s.y}", "{ %s }", "{_%s}", "{a}%.0s", "{a*}%.0s", "{%s", "{}%.0s", "{{%s}}", "{1%s}", "{é%s}", "{class}%.0s"],
]
QUERIES = ["{?q}", "{?q,r}", "{?q}{&r}"]
ODD_QUERIES = [
    "{?q*}",
    "{?q}{?r}",
    "{?q-x}",
    "{?q, r}",
    "?v=1{&q}",
    "?v={v}{&q,r}",
    "?q={q}&r={r}",
    "{?a}",
    "{&q}",
    "{?q}/z",
]
PLAIN_VALUES = ["1", "42", "abc", "true", "a%20b", "Zürich", "a,b", "a/b", "..%2Fetc", "a b", "2024-02-29", "a-b"]
ODD_VALUES = [
    *generate.ATOMS,
    *generate.VALUES,
    "%2e%2E",
    "/../",
    "/./",
    "@",
    ",,",
    "\t",
    "`",
    "|",
    "^",
    "'",
    '"',
    "on",
]


def template(rng, odd):
    """Write a template of which each part is odd with this chance."""

    def pick(plain, strange):
        return rng.choice(strange if rng.random() < odd else plain)

    text = pick(HEADS[:3], HEADS)
    count = rng.choice([0, 1, 1, 1, 2, 2, 3])
    for index, name in enumerate("abc"[:count]):
        text += pick(PLAIN_FORMS, ODD_FORMS) % name
        if index < count - 1 or rng.random() < 0.3:
            text += pick(PLAIN_LITERALS, [*ODD_LITERALS, ""])
    if not count:
        text += "s" + (pick(["", "/t"], ODD_LITERALS) if rng.random() < 0.5 else "")
    return text + pick(QUERIES, ODD_QUERIES) if rng.random() < 0.3 else text


def handler(rng, tree, odd, library):
    required, optional = [], []
    for name, slot in {slot.variable.name: slot for slot in tree.slots if not slot.unnameable}.items():
        is_list = slot.is_list != (rng.random() < odd / 4)
        kinds = generate.LISTS if is_list else generate.SCALARS if rng.random() < 0.3 else ["str", "str", "int", "bool"]
        written = f"{name}: {rng.choice(kinds)}"
        if (slot.key is not None) != (rng.random() < odd / 8):
            optional.append(f"{written} = {rng.choice(['None', '7', repr('x'), 'Field(default=3)'])}")
        elif rng.random() > odd / 8:
            required.append(written)
    if rng.random() < 0.15:
        required.append(rng.choice(["ctx: Context", "ctx: Context | None", "ctx: 'Context'"]))
    if required and rng.random() < odd / 8:
        required.append("/")
    if rng.random() < odd / 2:
        extras = ["**kwargs", "*args", "extra: int = 1"]
        has_depends = library.registration and library.registration.injects_dependencies
        optional.append(rng.choice([*extras, "db = Depends(database)"] if has_depends else extras))
    return f"{rng.choice(['', 'async '])}handler({', '.join(required + optional)})"


def uri(rng, tree, odd):
    def value():
        if rng.random() < odd:
            return "".join(rng.choices(ODD_VALUES, k=rng.randint(0, 3)))
        return rng.choice(PLAIN_VALUES)

    text = ""
    for part in tree.parts:
        if isinstance(part, Text):
            text += quote(part.text, safe=":/?#[]@!$&'()*+,;=%") if rng.random() < odd / 2 else part.text
            continue
        for slot in (each for each in part.slots if each.key is None):
            text += slot.lead + (slot.variable.operator if slot.is_list else "") + value()
    keys = [slot.key for slot in tree.query_slots]
    if keys and rng.random() < 0.8:
        pairs = [
            key + rng.choice(["="] * 5 + [""]) + value() for key in rng.choices([*keys * 3, "z"], k=rng.randint(1, 3))
        ]
        text += ("&" if "?" in text else "?") + "&".join(pairs)
    if rng.random() < odd / 2:
        at = rng.choice([len(text), rng.randint(0, len(text))])
        text = text[:at] + rng.choice([*ODD_VALUES, "?k=v", "#f", "/"]) + text[at + rng.randint(0, 1) :]
    return text


def case(rng, name, *, odd=None, uris=12):
    """Make a server with URIs, as JSON data. By default some are ordinary, and most are not."""
    library = get_library(name)
    odd = rng.choice([0, 0.15, 0.4]) if odd is None else odd
    trees = [library.grammar.parse(template(rng, odd)) for _ in range(rng.randint(1, 3))]
    if rng.random() < odd / 2:
        trees.append(rng.choice(trees))
    resources = [{"template": tree.text, "handler": handler(rng, tree, odd, library)} for tree in trees]
    made = {"resources": resources, "uris": [uri(rng, rng.choice(trees), odd) for _ in range(uris)]}
    for holder in (made, *resources) if library.has_rules else ():
        if rng.random() < odd / 2:
            policy = asdict(generate.policy(rng))
            holder["security"] = policy | {"exempt_params": sorted(policy["exempt_params"])}
    if library.can_mask_errors and rng.random() < odd / 4:
        made["options"] = {"mask_error_details": True}
    return made


def router_for(made, name):
    def policy(holder):
        return ResourceSecurity(**holder["security"]) if "security" in holder else None

    resources = tuple(ResourceSpec(each["template"], each["handler"], policy(each)) for each in made["resources"])
    spec = ServerSpec(resources, "oracle", policy(made) or ResourceSecurity(), generate.ENUMS, library=name)
    return Router.from_spec(spec._replace(masks_errors="options" in made))


def case_for(routes, uris):
    """Describe a router to an oracle."""

    def policy(security):
        return asdict(security) | {"exempt_params": sorted(security.exempt_params)}

    resources = [{"template": each.spec.template, "handler": each.handler_text} for each in routes.resources]
    made = {"resources": resources, "uris": list(uris)}
    policies = [routes.security, *(each.security for each in routes.spec.resources)]
    for holder, security in zip([made, *resources], policies, strict=True):
        if security and routes.library.has_rules:
            holder["security"] = policy(security)
    return made


def recorded_file(name):
    return Path(__file__).parents[1] / "data" / "answers" / f"{name.replace('==', '-')}.jsonl"


def ask(oracle, made):
    return oracle.ask({"enums": generate.ENUMS, **made})


def predicted(trace):
    """Give a trace in the shape of an oracle's reply."""
    if trace.error:
        return list(trace.error)
    if trace.library.language == "typescript":
        return [trace.index, trace.arguments]
    return [trace.index, {name: repr(sorted(v) if isinstance(v, set) else v) for name, v in trace.arguments.items()}]


def _same(ours, theirs, *, words, keys):
    if isinstance(theirs, str):
        return ours == json.loads(theirs.replace("TzInfo(UTC)", "TzInfo(0)"))  # As older pydantic writes it.
    if not isinstance(ours[1], str) or ours[0] != theirs[0]:
        return False
    return not words or _steady(ours[1], keys) == _steady(theirs[1], keys)


def _steady(message, keys):
    """Drop what varies from run to run: pydantic's release, a misfit call's objects, and which bad key comes first."""
    if keys > 1:
        message = re.sub(r"(?s)(Invalid \w+ value for|invalid literal for|could not convert).*", "a bad value", message)
    return re.sub(r"(?s)pydantic.dev/[\d.]+|input_value=(?:ArgsKwargs|<|\{).*", "", message)


def disagreements(made, answer, name, *, words=True):
    """List where an oracle's answer differs from ours. A read that we call unknown is None."""
    routes = router_for(made, name)
    if routes.table.refused != answer["refused"]:
        return [("refused", routes.table.refused, answer["refused"])]
    found = []
    for text, theirs in zip(made["uris"], answer["replies"], strict=True):
        trace = routes.explain(text)
        if trace.outcome == "unknown":
            found.append(None)
        elif not _same(ours := predicted(trace), theirs, words=words, keys=len(trace.query_keys)):
            found.append((text, ours, theirs))
    return found
