"""Reports on perf.data."""
from harness import Bench


def rows(bench: Bench) -> None:
    usual = bench.case("bench/bench-perf") / "perf.data"
    perf = bench.peer("perf")

    bench.row("report sched", ["report", "sched", usual], [perf, "sched", "latency", "--force", "-i", usual],
              "perf sched latency", target=4, megabytes=100)
    bench.row("report syscalls", ["report", "syscalls", usual], [perf, "trace", "-s", "--force", "-i", usual],
              "perf trace -s", target=8, megabytes=100)
    for kind in "sched", "syscalls", "io":
        if bench.wants(f"report {kind}, ten times"):
            bench.row(f"report {kind}, ten times", ["report", kind, bench.scaled_perf(10)], megabytes=100)
