"""Every fix and every witness, on the real library that it is for."""

import json
from collections import Counter

import pytest

from engine import Router
from engine.analysis.check import check_server
from engine.analysis.diagnostic_fixes import fixes_of
from tests.oracles import cases
from tests.oracles.environments import TESTED
from tests.support.cases import router


def served_by(reply):
    return json.loads(reply)[0] if isinstance(reply, str) else None


@pytest.mark.parametrize("name", TESTED)
def test_each_fix_of_a_read_gets_it_served(name, real, rng, rounds):
    fixed = Counter()
    for _ in rounds(120):
        made = cases.case(rng, name, uris=4)
        routes = cases.router_for(made, name)
        for trace in routes.explain_all(made["uris"]):
            for fix in (each for each in trace.fixes if each.library is None):
                after, uri = Router.from_spec(fix.apply(routes.spec)), trace.uri if fix.uri is None else fix.uri
                (reply,) = cases.ask(real(name), cases.case_for(after, [uri]))["replies"]
                assert served_by(reply) == after.explain(uri).index is not None, (made, trace, fix)
                fixed[trace.outcome] += 1
    assert fixed["no_match"] > 20


@pytest.mark.parametrize("name", TESTED)
def test_each_repair_registers_and_each_witness_goes_to_the_rival(name, real, rng, rounds):
    repaired, witnesses = Counter(), 0
    for _ in rounds(150):
        routes = cases.router_for(made := cases.case(rng, name, uris=0), name)
        for diagnostic in check_server(routes):
            if diagnostic.rival is not None and (trace := routes.explain(diagnostic.uri)).outcome == "served":
                (reply,) = cases.ask(real(name), cases.case_for(routes, [diagnostic.uri]))["replies"]
                assert served_by(reply) == trace.index != diagnostic.position, (made, diagnostic)
                witnesses += 1
            for fix in (each for each in fixes_of(routes, diagnostic) if each.library is None):
                after = Router.from_spec(fix.apply(routes.spec))
                refused = cases.ask(real(name), cases.case_for(after, []))["refused"]
                assert fix.destination not in refused, (made, fix)
                repaired[diagnostic.code] += 1
    assert len(repaired) > 2
    assert witnesses > 2


@pytest.mark.parametrize(
    ("old", "template", "uri", "upgrade"),
    [
        ("fastmcp==2.11.3", "fx://table{?base}", "fx://table?base=GBP", "fastmcp==2.13.0"),
        ("fastmcp==4.0.0", "menu://carte/entrées/{dish}", "menu://carte/entr%C3%A9es/soup", "fastmcp==4.0.6"),
    ],
)
def test_an_upgrade_is_offered_and_works(old, template, uri, upgrade, real):
    routes = router(template, library=old)
    (fix,) = (each for each in routes.explain(uri).fixes if each.library)
    assert fix.library == upgrade
    for name, index in ((old, None), (upgrade, 0)):
        (reply,) = cases.ask(real(name), cases.case_for(routes.on(upgrade), [uri]))["replies"]
        assert served_by(reply) == index
