"""Seeded generators, rich in delimiters, repeated literals and escapes."""

from engine import ResourceSecurity, ResourceSpec
from engine.handlers.derive import derive
from engine.libraries.grammars.rfc import parse

LITERALS = [
    "/",
    "/",
    ".",
    "-",
    "--",
    "a",
    "ab",
    "aa",
    ".d",
    "/x/",
    "?",
    "#",
    "&",
    ";",
    "=",
    ",",
    ";a",
    "é",
    " ",
    "%",
    "}",
]
ATOMS = [
    *LITERALS,
    *["x", "b", "1", "42", "..", "../", "\\", ":", "C:", "+", "=v", "a=", "&b=", "?a=", ";b=", "{", "\n", "．"],
    *["%2F", "%2f", "%2E", "%00", "%5C", "%25", "%C3%A9", "%C3", "%A9", "%ZZ", "%2", "%20", "%F0%9F%98%80", "%7D"],
]
OPERATORS = ["", "", "", "+", "#", ".", "/", ";", "?", "?", "&"]
NAMES = ["a", "b", "c", "d", "ab", "e", "f", "g"]


def text(rng, most=3, atoms=ATOMS):
    return "".join(rng.choices(atoms, k=rng.randint(0, most)))


def template(rng, literals=LITERALS, heads=("", "s://", "s://", "é:"), most=4):
    """Mostly, but not always, one that the SDK accepts."""
    names = rng.sample(NAMES, len(NAMES))
    out = rng.choice(heads)
    for _ in range(rng.randint(0, most)):
        if rng.random() < 0.6:
            out += text(rng, 2, literals)
        operator = rng.choice(OPERATORS)
        star = operator in (".", "/", ";")
        specs = [names.pop() + ("*" if star and rng.random() < 0.25 else "") for _ in range(rng.choice([1, 1, 1, 2]))]
        out += "{" + operator + ",".join(specs) + "}"
    return out + (text(rng, 2, literals) if rng.random() < 0.3 else "")


def valid_template(rng, **options):
    while parse(candidate := template(rng, **options)).problems:
        pass
    return candidate


def broken_template(rng):
    atoms = [*"{{{}}}+#./;?&*,:=!_ ", "a", "b", "a.b", "3", "%20", "é", "{a}", "{?q}", "{+p}", "{/s*}", "\n"]
    return text(rng, 9, atoms)


def uri_for(rng, template_text, atoms=ATOMS):
    """Fill the template by hand, without encoding, and sometimes damage the result."""
    from urllib.parse import quote

    tree = parse(template_text)
    encode = rng.random() < 0.2
    out = ""
    for literal, slot in zip(tree.literals, [*tree.path_slots, None], strict=True):
        out += quote(literal, safe=":/?#[]@!$&'()*+,;=%") if encode else literal
        if slot is None:
            break
        name, operator, explode = slot.variable
        for _ in range(rng.randint(0, 3) if explode else 1):
            lead = (operator + name * (operator == ";")) * explode
            out += lead + "=" * (operator == ";" and rng.random() < 0.8) + text(rng, rng.choice([1, 1, 3]), atoms)
    if tree.query_names and rng.random() < 0.8:
        keys = rng.choices([*tree.query_names, "z", ""], k=rng.randint(0, 4))
        out += "?" + "&".join(key + rng.choice(["=", "=", ""]) + text(rng, 2, atoms) for key in keys)
    if rng.random() < 0.25:
        at = rng.randint(0, len(out))
        out = out[:at] + text(rng, 1, atoms) + out[at + rng.randint(0, 2) :]
    return out


def policy(rng):
    return ResourceSecurity(*(rng.random() < 0.75 for _ in range(3)), set(rng.sample(NAMES, rng.randint(0, 2))))


SCALARS = [
    *["str", "str", "int", "float", "bool", "bytes", "Decimal", "UUID", "date", "datetime", "Path", "Any", "time"],
    *['Literal["a", "1"]', "Literal[1, 2]", "int | str", "int | None", "Optional[float]", "Union[bool, int]", "'int'"],
    *["Annotated[int, Field(ge=1, le=50)]", 'Annotated[str, Field(pattern="^a", max_length=3)]', "PositiveInt"],
    *["Annotated[str, Field(ge=1)]", "conint(gt=1)", "StrictInt", "Color", "Level", "timedelta", "float | int"],
]
LISTS = [
    "list[str]",
    "list[int]",
    "List[float]",
    "tuple[int, ...]",
    "tuple[str, int]",
    "set[int]",
    "list",
    "Sequence[date]",
]
ENUMS = 'class Color(str, Enum):\n    RED = "a"\n    BLUE = "b"\nclass Level(Enum):\n    LOW = 1\n    HIGH = auto()'
VALUES = [
    *[
        "1",
        "42",
        "0",
        "-1",
        "1.5",
        "1.0",
        "1e3",
        "1_000",
        "%201",
        "nan",
        "true",
        "no",
        "a",
        "b",
        "",
        "abc",
        "%FF",
        "P1D",
    ],
    *[
        "2024",
        "2024-02-29",
        "2024-02-30",
        "2024-01-01T10:00:00Z",
        "10:30",
        "12345678123456781234567812345678",
        "..",
        "%00",
    ],
]


def typed_handler(rng, template_text, faults=0.0):
    tree = parse(template_text)
    required, optional = [], []
    for name, _, explode in tree.variables:
        kinds = LISTS if explode != (rng.random() < 0.05) else SCALARS
        written = name if rng.random() < 0.1 else f"{name}: {rng.choice(kinds)}"
        if (name in tree.query_names) != (rng.random() < faults):
            optional.append(f"{written} = {rng.choice(['None', '7', repr('x'), 'Field(default=3)'])}")
        elif rng.random() >= faults:
            required.append(written)
    if rng.random() < (0.2 if tree.slots else faults):
        context = rng.choice(["Context", "Context | None", "'Context'", "Context[Any, Any]", "Annotated[Context, 1]"])
        required.insert(rng.randint(0, len(required)), f"{'_ctx' if rng.random() < faults else 'ctx'}: {context}")
    if required and rng.random() < faults:
        required.insert(rng.randint(1, len(required)), "/")
    if rng.random() < faults:
        optional.append(rng.choice(["**kwargs", "*args", "extra: int = 1", "other: Context = None"]))
    return f"{rng.choice(['', 'async '])}handler({', '.join(required + optional)})"


def resource(rng, **options):
    text_ = valid_template(rng, **options)
    handler = typed_handler(rng, text_) if rng.random() < 0.3 else derive(parse(text_))
    return ResourceSpec(text_, handler, policy(rng) if rng.random() < 0.3 else None)
