import itertools

import pytest
from mcp.shared.uri_template import UriTemplate as SdkTemplate

from engine import UriTemplate
from engine.analysis.automaton import Language
from engine.analysis.check import check_order
from engine.analysis.diagnostic_fixes import fixes_of
from engine.analysis.rivals import possible_rivals
from tests.support import generate
from tests.support.cases import router


def findings(*templates):
    return [d for d in check_order(router(*templates)) if d.code != "unlisted"]


def test_the_automaton_accepts_what_the_matcher_matches(rng, rounds):
    for _ in rounds(3_000):
        template = UriTemplate.parse(generate.valid_template(rng))
        language = Language([template])
        for _ in range(4):
            uri = generate.uri_for(rng, template.template)
            states = language.start
            for char in uri:
                states = language.move(states, char)
            assert language.accepts(states) == (template.match(uri) is not None), (template, uri)


def test_no_pair_that_shares_a_uri_is_ruled_out(rng, rounds):
    options = {"literals": ["/", "/", "a", "é", "?", "."], "heads": ["", "s:"], "most": 3}
    templates = [UriTemplate.parse(generate.valid_template(rng, **options)) for _ in rounds(300)]
    shared = 0
    for index, rivals in enumerate(possible_rivals([template.tree for template in templates])):
        rivals = set(rivals)
        for uri in [generate.uri_for(rng, templates[index].template, ["a", "/", "é", ".", "?"]) for _ in range(5)]:
            if templates[index].match(uri) is not None:
                sharing = {other for other in range(index) if templates[other].match(uri) is not None}
                assert sharing <= rivals, (templates[index], uri)
                shared += len(sharing)
    assert shared > 1_000


def test_claims_agree_with_brute_force_on_the_sdk(rng, rounds):
    """Every URI of up to six characters over a small alphabet is put to the SDK's matcher."""
    uris = ["".join(chars) for size in range(7) for chars in itertools.product("ax/.?", repeat=size)]
    uris += [uri[:at] + odd + uri[at:] for uri in uris if len(uri) < 6 for at in range(len(uri) + 1) for odd in "#&"]
    pieces = ["a", "/", ".", "{%}", "{%}", "{+%}", "{/%}", "{.%}", "{/%*}", "{.%*}", "{?%}", "{#%}"]
    languages = {}
    while len(languages) < len(rounds(45)):
        text = "".join(piece.replace("%", f"v{i}") for i, piece in enumerate(rng.choices(pieces, k=rng.randint(1, 4))))
        if "{" in text and not generate.parse(text).problems:
            theirs = SdkTemplate.parse(text)
            languages[text] = {uri for uri in uris if theirs.match(uri) is not None}

    real = found = 0
    for (first, earlier), (second, later) in itertools.permutations(languages.items(), 2):
        claim = next(iter(findings(first, second)), None)
        if claim:
            assert None not in (SdkTemplate.parse(first).match(claim.uri), SdkTemplate.parse(second).match(claim.uri))
            assert claim.code == "overlap" or later <= earlier, (first, second)
        if earlier & later:
            real += 1
            found += claim is not None and (claim.code == "unreachable") == (later <= earlier)
    print(f"recall {found}/{real}")
    assert real > 300
    assert found / real >= 0.99


def test_one_general_template_hides_three():
    found = findings("db://{schema}/{table}", "db://{schema}/views", "db://stats/{t}", "db://{s}/{t}.csv", "db://{a}")
    assert [(d.code, d.position, d.rival) for d in found] == [("unreachable", at, 0) for at in (1, 2, 3)]


@pytest.mark.parametrize(
    ("templates", "expected"),
    [
        (("x://{a}/totals", "x://{a}/{b}"), [("overlap", "note", "x://a/totals")]),
        (("x://{a}", "x://{+p}"), [("overlap", "note", "x://p")]),
        (("x://{a}", "x://index"), [("overlap", "note", "x://index")]),
        (("x://{a}/b", "x://c/{d}"), [("overlap", "note", "x://c/b")]),
        (("x://{a}/b", "x://{a}/c"), []),
        (("x://r/{+p}", "x://r", "x://r{/p*}"), [("unreachable", "error", "x://r/p")]),
        (("x://{a}", "x://{a}"), [("duplicate", "warning", None)]),
    ],
)
def test_severity_and_witness(templates, expected):
    assert [(d.code, d.severity, d.uri) for d in findings(*templates)] == expected


def test_a_template_that_wins_only_an_encoded_static_uri_is_not_unreachable():
    templates = ("é{+a}", "%C3%A9{b}", "é")
    assert router(*templates).explain("%C3%A9").index == 1
    assert "unreachable" not in [d.code for d in findings(*templates)]


def test_moving_up_is_offered_unless_it_hides_the_other():
    routes = router("x://{a}/{b}", "x://{c}/totals", "x://{d}/{e}")
    narrow, same = (fixes_of(routes, d) for d in check_order(routes) if d.code == "unreachable")
    assert [fix.move_to for fix in narrow] == [0]
    assert same == []
