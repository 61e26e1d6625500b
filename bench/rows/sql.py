"""SQL, beside building the kernel's whole history."""
from harness import Bench

GROUPS = "SELECT next_comm, count(*), max(next_prio) FROM sched_switch GROUP BY 1"
DELAYS = ("SELECT max((SELECT min(ts) FROM sched_switch WHERE next_tid = w.tid AND ts >= w.ts) - ts) "
          "FROM sched_waking w")


def rows(bench: Bench) -> None:
    perf = bench.case("bench/bench-perf") / "perf.data"
    for name, path in [("perf.data", perf), ("trace.dat", bench.case("bench/bench-ftrace") / "trace.dat"),
                       ("LTTng", bench.case("bench/bench-lttng") / "lttng")]:
        bench.row(f"sql GROUP BY, {name}", ["sql", GROUPS, path],
                  [bench.sextant, "state", path, "--at", "+100%"], "sextant state", target=1)
    bench.row("sql, a lookup for each wake-up", ["sql", DELAYS, perf])
