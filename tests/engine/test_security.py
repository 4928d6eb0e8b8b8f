import os

import pytest
from mcp.shared import path_security as sdk

import engine
from engine.model.codes import HAZARDS
from engine.model.folder import DiskFolder, ImaginedFolder
from engine.model.policy import RULES
from engine.security.sandbox import join_within
from tests.support import generate
from tests.support.cases import CORE, router, server_of
from tests.support.sdk import sdk_policy

PATH_ATOMS = ["..", "..", ".", "/", "/", "/", "\\", "a", "in", "out", "up", "root", "C:", "é:", "\0", "...", " "]
LINKS = (("root/in", "a"), ("root/out", "../secret"), ("root/a/up", ".."))


def test_the_rules_agree_with_the_sdk(rng, rounds):
    for _ in rounds(20_000):
        value = generate.text(rng, 7, PATH_ATOMS)
        assert engine.contains_path_traversal(value) == sdk.contains_path_traversal(value), value
        assert engine.is_absolute_path(value) == sdk.is_absolute_path(value), value
        policy = generate.policy(rng)
        params = {"a": value, "b": [generate.text(rng, 3, PATH_ATOMS) for _ in range(2)]}
        assert policy.validate(params) == sdk_policy(policy).validate(params)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "root" / "a").mkdir(parents=True)
    (tmp_path / "secret").mkdir()
    for link, target in LINKS:
        (tmp_path / link).symlink_to(target)
    return tmp_path.resolve()


def joined(join, error, *arguments):
    try:
        return str(join(*arguments))
    except error:
        return None


def test_safe_join_agrees_with_the_sdk_on_disk_and_in_memory(rng, rounds, folder):
    imagined = ImaginedFolder(LINKS, str(folder))
    for _ in rounds(3_000):
        parts = [generate.text(rng, 6, PATH_ATOMS) for _ in range(rng.randint(0, 2))]
        expected = joined(sdk.safe_join, sdk.PathEscapeError, folder / "root", *parts)
        assert joined(engine.safe_join, engine.PathEscapeError, folder / "root", *parts) == expected, parts
        assert joined(join_within, engine.PathEscapeError, imagined, "root", parts) == expected, parts


def test_the_sandbox_stage_sees_a_symlink_and_writes_nothing(folder):
    before = sorted(os.walk(folder))
    files = router(("f://{+p}{.e}", None, None, "root"), folder=DiskFolder(str(folder)))
    assert files.explain("f://in/x.md").path == folder / "root/a/x.md"
    escaped = files.explain("f://out/x.md")
    assert (escaped.outcome, escaped.error.code) == ("escaped", -32603)
    assert f"a symlink leads to {folder / 'secret/x.md'}" in escaped.escape
    assert sorted(os.walk(folder)) == before


def test_a_rejection_names_the_item_and_its_raw_and_decoded_part():
    trace = router("s://x{/p*}").explain("s://x/ok/%C3%A9%2F..%2F%2e.%2Fetc")
    rule, parameter, item, value, span = trace.violation
    assert (rule.id, parameter, item, value, span) == ("path_traversal", "p", 1, "é/../../etc", (5, 7))
    assert trace.uri[slice(*trace.culprit)] == "%2e."


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_each_rules_examples_hold(rule):
    assert router("x://{+p}").explain(f"x://{rule.fires}").rule == rule.id
    assert router("x://{+p}").explain(f"x://{rule.passes}").outcome == "served"


@pytest.mark.parametrize("kind", HAZARDS, ids=lambda kind: kind.id)
def test_each_hazards_example_raises_it_and_is_served(kind):
    trace = router(kind.example[0], library=kind.library or "mcp2").explain(kind.example[2])
    assert trace.outcome == "served"
    assert [hazard.kind for hazard in trace.hazards] == [kind.id]


def test_only_the_dangerous_recorded_cases_have_hazards():
    for case in CORE:
        routes = engine.Router.from_spec(server_of(case))
        for read in case["reads"]:
            assert bool(routes.explain(read["uri"]).hazards) == ("dangerous" in case["name"]), read


@pytest.mark.parametrize("uri", ["h://a:80/x", "h://é:100%25/ｆｕｌｌ.md", "h://v1..2:x/a%5Cb", "h://a:b/50%2520off"])
def test_ordinary_values_raise_no_hazard(uri):
    trace = router("h://{host}:{port}/{+path}").explain(uri)
    assert (trace.outcome, trace.hazards) == ("served", [])


@pytest.mark.parametrize("way", ["a/" * 99, "a/" * 99 + "../" * 99 + "out", "here/" * 99 + "out", "out/" + "a/" * 99])
def test_a_deep_path_resolves_as_on_the_disk(way, tmp_path):
    (tmp_path / "here").symlink_to(".")
    (tmp_path / "out").symlink_to("..")
    assert DiskFolder(str(tmp_path)).resolve(way) == (tmp_path / way).resolve()
