"""The worst templates and URIs that we could construct, at a quarter of the limits and at the limits."""

import timeit
from collections.abc import Callable, Iterator

from benchmarks.row import Row, duration
from engine import ResourceSpec, Router, ServerSpec, limits
from engine.analysis.check import check_server
from engine.analysis.diagnostic_fixes import fixes_of
from engine.libraries import LIBRARIES
from engine.render.json_report import report
from engine.render.trace import trace_rows

Case = tuple[list[ResourceSpec], str]


def cases(share: int) -> dict[str, Case]:
    """Make each case at one `share` of the limits."""
    count, length = limits.VARIABLES // share, limits.URI_LENGTH // share - 8
    names = [f"v{number}" for number in range(count)]

    def joined(literal: str, prefix: str = "") -> ResourceSpec:
        return ResourceSpec("x://" + literal.join(f"{{{prefix}{name}}}" for name in names))

    def filled(text: str, end: str = "") -> str:
        return "x://" + (text * length)[: length - len(end)] + end

    repeated = "a" * (limits.TEMPLATE_LENGTH // share - 40)
    wide, items = ResourceSpec("x://{+p}"), ResourceSpec("x:/{/p*}")
    return {
        "dashes": ([joined("-"), joined("--")], filled("-")),
        "dashes, then a stop": ([joined("-"), joined("-", ".")], filled("-", "/")),
        "slashes": ([joined("/"), wide], filled("/")),
        "commas": ([joined(",")], filled(",")),
        "a self-similar literal": ([ResourceSpec(f"x://{{a}}{repeated}b{end}{{b}}") for end in ("", "a")], filled("a")),
        "climbing items": ([items], filled("../")),
        "escapes": ([wide], filled("%C3%A9%2e", "%00")),
        "query keys": ([ResourceSpec(f"x://{{?{','.join(names)}}}")], filled("?w1=&v1&")),
        "integers": ([items._replace(handler="f(p: list[int])")], filled("x/")),
        "a deep path under a root": ([wide._replace(root="root")], filled("a/")),
        "wildcards": ([ResourceSpec(joined("/").template.replace("}", "*}") + "!")], filled("a/")),
        "adjacent variables": ([joined("")], filled("a", "/")),
        "open braces": ([ResourceSpec("x://" + "{" * len(repeated))], filled("{a")),
        "bad names": ([ResourceSpec(joined("/").template.replace("v", "-"))], filled("/")),
        "all overlapping": ([ResourceSpec(f"x://{{a}}-k{n}-{{b}}") for n in range(1_000 // share)], filled("-k")),
    }


def _seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=3))


def measure(case: Case, library: str) -> tuple[float, float, float]:
    """Time the verdict with its trace, the read's fixes, and all diagnostics with theirs."""
    router = Router.from_spec(ServerSpec(tuple(case[0]), library=library))
    verdict = _seconds(lambda: trace_rows(router.explain(case[1])))
    fixes = _seconds(lambda: report(router.explain(case[1])))
    return verdict, fixes, _seconds(lambda: [fixes_of(router, each) for each in check_server(router)])


def extremes() -> Iterator[Row]:
    measure(([ResourceSpec("x://{a}")], "x://warm-up"), "mcp1")
    small, full = (
        {f"{name} on {each}": measure(case, each) for name, case in cases(share).items() for each in LIBRARIES}
        for share in (4, 1)
    )
    for part, work in enumerate(("a verdict and its trace", "a read's fixes", "diagnostics with their fixes")):
        worst = max(full, key=lambda name: full[name][part])
        growth = full[worst][part] / small[worst][part]
        label = f"{work} at the limits, worst of {len(full)} ({worst}), against a quarter of them"
        yield Row(
            label,
            duration(full[worst][part]),
            duration(small[worst][part]),
            f"{growth:.1f}x the time",
            "near 4x",
            growth < 7,
        )
