"""XML analyses, each printing all that it finds, against babeltrace2 merely reading the trace."""
from harness import PROJECT, SHARED, Bench


def rows(bench: Bench) -> None:
    trace = bench.case("bench/bench-lttng") / "lttng"
    read = [bench.peer("babeltrace2"), trace, "-o", "dummy"]
    state = ["state", trace, "--format", "tsv", "--xml"]
    files = SHARED / "tracecompass" / "analyses"

    for name, arguments, target in (
            ("state provider, locations-queries", [files / "own/locations-queries.xml"], 5),
            ("state provider, stacks", [files / "own/stacks.xml"], 5),
            ("pattern, fsm-timers", [files / "own/fsm-timers.xml"], 2),
            ("pattern, futex-waits", ["futex-waits"], 2),
            ("pattern, Trace Compass's futex segments", [files / "public/futex_analysis_lttng.xml", "--segments"], 2)):
        bench.row(f"XML {name}", [*state, *arguments], read, "babeltrace2 -o dummy", target=target)

    many = PROJECT / "bench" / "open-scenarios.xml"
    one = bench.made("one-scenario.xml", ["sh", "-c", 'sed s/-10000/-1/ "$0" >"$1"', many, "{}"])
    bench.row("XML pattern, 10,000 scenarios open", [*state, many, "--segments"],
              [bench.sextant, *state, one, "--segments"], "the same with one", target=0.8)
