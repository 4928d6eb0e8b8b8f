import json
import pickle
from pathlib import Path
from urllib.parse import unquote

import pytest
from mcp.shared import uri_template as sdk

from engine import InvalidUriTemplate, UriTemplate
from engine.libraries.grammars.rfc import parse
from engine.template.encoding import raw_span
from tests.support import generate

RFC_SUITE = Path(__file__).parents[3] / "shared" / "rfc6570"


def described(kind, error, text, **limits):
    try:
        template = kind.parse(text, **limits)
    except error as refusal:
        return refusal.template, refusal.position
    variables = [(v.name, v.operator, v.explode) for v in template.variables]
    return str(template), variables, template.variable_names, template.query_variable_names


def test_parsing_agrees_with_the_sdk(rng, rounds):
    for _ in rounds(20_000):
        text = rng.choice([generate.template, generate.broken_template])(rng)
        limits = {"max_variables": 2, "max_length": 20} if rng.random() < 0.1 else {}
        ours = described(UriTemplate, InvalidUriTemplate, text, **limits)
        assert ours == described(sdk.UriTemplate, sdk.InvalidUriTemplate, text, **limits), text
        assert UriTemplate.is_template(text) == sdk.UriTemplate.is_template(text)


def test_any_text_has_a_tree_that_covers_it(rng, rounds):
    for _ in rounds(5_000):
        text = generate.broken_template(rng)
        tree = parse(text)
        assert "".join(text[slice(*part.span)] for part in tree.parts) == text
        assert all(text[slice(*slot.span)] == slot.variable.name for slot in tree.slots)


def test_matching_agrees_with_the_sdk(rng, rounds):
    matched = pairs = 0
    for _ in rounds(4_000):
        text = generate.valid_template(rng)
        ours, theirs = UriTemplate.parse(text), sdk.UriTemplate.parse(text)
        for _ in range(10):
            uri = generate.uri_for(rng, text)
            values, expected = ours.match(uri), theirs.match(uri)
            assert values == expected, (text, uri)
            assert list(values or ()) == list(expected or ()), (text, uri)
            matched += values is not None
            pairs += 1
    print(f"{pairs:,} pairs, {matched:,} of them matches")
    assert 0.3 < matched / pairs < 0.8


def test_spans_and_misses_agree_with_the_verdict(rng, rounds):
    for _ in rounds(10_000):
        template = UriTemplate.parse(generate.valid_template(rng))
        uri = generate.uri_for(rng, template.template)
        values, miss = template.match(uri), template.miss(uri)
        assert (values is None) == (miss is not None)
        if miss:
            assert 0 <= miss.span[0] <= miss.span[1] <= len(uri), (template, uri)
            continue
        located = {
            c.name: unquote(uri[slice(*c.span)]) if c.items is None else [unquote(uri[slice(*s)]) for s in c.items]
            for c in template.captures(uri)
        }
        assert located == values, (template, uri)


def test_expansion_agrees_with_the_sdk(rng, rounds):
    for _ in rounds(5_000):
        text = generate.valid_template(rng)
        values = {
            name: generate.text(rng) if rng.random() < 0.6 else [generate.text(rng) for _ in range(rng.randint(0, 3))]
            for name in rng.sample(generate.NAMES, 6)
        }
        assert UriTemplate.parse(text).expand(values) == sdk.UriTemplate.parse(text).expand(values), (text, values)


@pytest.mark.parametrize("value", [1, None, {"a": "b"}, [1], b"x", {"a"}])
def test_expansion_takes_only_strings_and_lists_of_them(value):
    for kind in (UriTemplate, sdk.UriTemplate):
        with pytest.raises(TypeError):
            kind.parse("{a}").expand({"a": value})


def test_a_decoded_character_maps_back_to_its_escape(rng, rounds):
    for _ in rounds(10_000):
        raw = generate.text(rng, 8)
        value = unquote(raw)
        if (at := value.rfind(".")) >= 0:
            assert raw[slice(*raw_span(raw, (at, at + 1)))].upper() in (".", "%2E")


def test_the_limits_are_the_sdks():
    template = UriTemplate.parse("{a}")
    assert template.match("x" * 65_536) and template.match("x" * 65_537) is None
    assert template.match("xx", max_uri_length=1) is None
    assert UriTemplate.parse("x" * 8_192) and UriTemplate.parse("/".join(f"{{v{i}}}" for i in range(256)))
    for text in ("x" * 8_193, "/".join(f"{{v{i}}}" for i in range(257))):
        with pytest.raises(InvalidUriTemplate):
            UriTemplate.parse(text)


def test_a_half_typed_template_reports_every_error():
    tree = parse("x://{a/{b:3}/{}/{c-d}/{a}")
    assert tree.names == ["a", "b", "a"]
    assert [p.code for p in tree.problems] == [
        "unclosed-brace",
        "prefix-modifier",
        "empty-expression",
        "bad-name",
        "repeated-variable",
    ]


@pytest.mark.parametrize("text", ["{a:3}", "{a*}", "{?a*}", "{a%20b}", "{a}{b}", "{a}/{a}", "{+a}/{+b}", "{?a}{?b}"])
def test_valid_rfc_6570_that_the_sdk_refuses(text):
    assert parse(text).problems[0].message.startswith("Valid RFC 6570, but")


@pytest.mark.parametrize("text", ["{a", "{}", "{+}", "{a-b}", "{a:0}", "{a:path}", "{=a}", "{a..b}", "{a,}"])
def test_text_that_is_not_rfc_6570(text):
    assert parse(text).problems[0].message.startswith("Not valid RFC 6570")


@pytest.mark.parametrize(
    ("template", "uri", "message", "rest"),
    [
        ("books://{isbn}", "books://978/extra", '{isbn} stops at "/"', "/extra"),
        ("db://{a}/{b}", "db://x/y/z", '{b} stops at "/"', "/z"),
        ("db://{a}/{b}/{c}", "db://x/y", 'expected "/" after {b}', ""),
        ("db://{a}/rows/{b}", "db://x/row/1", 'expected "/rows/" after {a}', "/row/1"),
        ("books://{isbn}", "boks://1", 'expected it to start with "books://"', "ks://1"),
        ("Books://{isbn}", "books://1", 'case matters: expected "Books://"', "books://1"),
        ("caf\xe9/{a}", "cafe\u0301/1", 'the accents of "caf\xe9/" look the same but', "e\u0301/1"),
        ("kv://{k}/meta", "kv://a/meta/", 'unexpected "/" after "/meta"', "/"),
        ("r://{n}.csv", "r://9_csv", 'expected it to end with ".csv"', "_csv"),
        ("e://x{;a}", "e://x;ab", '{;a} needs "=" after ";a", not "b"', "b"),
        ("c://{n}.d{/p*}", "c://my.data.d/y", '{n} ends at the first ".d", never at a later one', "ata.d/y"),
    ],
)
def test_a_miss_points_where_a_person_would(template, uri, message, rest):
    miss = UriTemplate.parse(template).miss(uri)
    assert miss.message.startswith(message)
    assert uri[miss.span[0] :] == rest


def test_query_keys_are_used_repeated_or_ignored():
    keys = UriTemplate.parse("x{?a,b}").query_keys("x?z=1&a=2&&a=3#b=4")
    assert [(key.key, key.use) for key in keys] == [("z", "ignored"), ("a", "used"), ("a", "repeated")]


@pytest.mark.skipif(not RFC_SUITE.is_dir(), reason="the RFC 6570 suite is not in ../shared/rfc6570")
def test_the_rfc_suite_passes_wherever_the_sdk_supports_it():
    expanded = 0
    for file in sorted(RFC_SUITE.glob("*.json")):
        for group in json.loads(file.read_text("utf-8")).values():
            values = {name: value for name, value in group["variables"].items() if value is not None}
            for text, expected in group["testcases"]:
                try:
                    theirs = sdk.UriTemplate.parse(text).expand(values)
                except (sdk.InvalidUriTemplate, TypeError):
                    with pytest.raises((InvalidUriTemplate, TypeError)):
                        UriTemplate.parse(text).expand(values)
                    continue
                ours = UriTemplate.parse(text).expand(values)
                assert ours == theirs
                # The SDK leaves literals as written, where the RFC validates and encodes them.
                if expected is not False and text.isascii():
                    assert ours in ([expected] if isinstance(expected, str) else expected), text
                    expanded += 1
    assert expanded > 100


def test_a_template_survives_pickling():
    template = pickle.loads(pickle.dumps(UriTemplate.parse("x://{a}-{b}")))
    assert template.match("x://1-2-3") == {"a": "1-2", "b": "3"}
