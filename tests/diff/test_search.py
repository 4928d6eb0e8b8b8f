"""The search against brute force, and its witnesses and rewrites on the real libraries."""

import json

import pytest

from engine import Router
from engine.diff import difference_of, paragraphs, records
from tests.oracles import cases
from tests.support import changes


@pytest.mark.parametrize("family", ["small", "real"])
def test_every_kind_that_brute_force_finds_is_reported(family, rng, rounds):
    occurring, missed, proofs = 0, [], 0
    for _ in rounds(120):
        routers = changes.small_change(rng) if family == "small" else changes.real_change(rng)
        uris = changes.small_uris(routers, 3) if family == "small" else changes.awkward_uris(routers)
        difference = difference_of(*routers)
        sides = difference.sides
        truth = changes.kinds_among(sides, map(sides.read, uris))
        found = changes.kinds_among(sides, changes.reported(difference))
        assert not (truth and difference.is_proven_alike), (truth, [side.spec for side in routers])
        proofs += difference.is_proven_alike
        occurring += len(truth)
        described = [(side.library.name, [each[:3] for each in side.spec.resources]) for side in routers]
        missed += [(key, uri, described) for key, uri in truth.items() if key not in found]
    print(f"{family}: {occurring - len(missed)} of {occurring}; {proofs} proofs", *missed[:25], sep="\n")
    assert proofs > 0
    assert len(missed) <= occurring / 100


def answers(real, routes, uris):
    """Give what the real library serves each URI with, or None."""
    made = cases.case_for(routes, uris)
    replies = cases.ask(real(routes.library.name), made)["replies"]
    return [json.loads(reply) if isinstance(reply, str) else None for reply in replies]


@pytest.mark.parametrize("make", [changes.small_change, changes.real_change, changes.odd_change])
def test_every_witness_holds_on_the_real_libraries(make, real, rng, rounds):
    confirmed = 0
    for _ in rounds(60):
        difference = difference_of(*make(rng))
        sides, reads = difference.sides, changes.reported(difference)
        before, after = (answers(real, side, [read.uri for read in reads]) for side in (sides.before, sides.after))
        for read, old, new in zip(reads, before, after, strict=True):
            assert (old is None, new is None) == (read.kind == "opens", read.kind == "breaks"), (
                read.before,
                read.after,
            )
            for trace, answer in ((read.before, old), (read.after, new)):
                assert answer is None or answer == cases.predicted(trace)
        confirmed += len(reads)
        assert list(paragraphs(difference)) and json.dumps(list(records(difference)))
    assert confirmed > 100


def test_every_rewrite_serves_an_old_uri_again_on_the_real_library(real, rng, rounds):
    checked = 0
    for _ in rounds(60):
        difference = difference_of(*changes.real_change(rng))
        after = difference.sides.after
        for group in difference.groups:
            changing = {pair: each for pair, each in group.rewrites().items() if each.fix.changes(after.spec)}
            if len(changing) != 1:
                continue
            ((pair, (fix, adds, _)),) = changing.items()
            spec = after.spec.inserted(fix.position, fix.resource) if adds else fix.apply(after.spec)
            replies = answers(real, Router.from_spec(spec), [finding.read.uri for finding in group.findings[pair]])
            assert fix.destination in [reply[0] for reply in replies if reply], fix
            checked += 1
    assert checked > 15
