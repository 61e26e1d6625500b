"""The kernel's history, and `why` on top of it."""
from harness import Bench


def rows(bench: Bench) -> None:
    lttng = bench.case("bench/bench-lttng") / "lttng"
    whole = ["--at", "+100%"]

    bench.row("state, LTTng", ["state", lttng, *whole], [bench.peer("babeltrace2"), lttng, "-o", "dummy"],
              "babeltrace2 -o dummy", target=4, megabytes=256)
    bench.row("state, perf.data", ["state", bench.case("bench/bench-perf") / "perf.data", *whole], megabytes=256)
    bench.row("why, LTTng", ["why", lttng, "--thread", "pipes", "--begin", "+0"], megabytes=256)
    for name, scale in ("ten times", (10, 1, 1)), ("256 CPUs", (1, 64, 1)):
        if bench.wants(f"state, {name}"):
            bench.row(f"state, {name}", ["state", bench.scaled_ctf(*scale), *whole], megabytes=256)
