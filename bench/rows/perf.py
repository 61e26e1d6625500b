"""Converting and counting perf.data."""
from harness import Bench


def rows(bench: Bench) -> None:
    usual = bench.case("bench/bench-perf") / "perf.data"
    small = bench.case("perf/perf-sched") / "perf.data"
    out = bench.out
    to_ctf = [bench.peer("perf-ctf"), "data", "convert", "--to-ctf", out, "--force", "-i"]

    bench.row("convert perf.data", ["convert", usual, "-o", out],
              [*to_ctf, usual], "perf data convert", target=150, megabytes=100)
    bench.row("convert perf.data, against the floor", ["convert", usual, "-o", out], ["cp", usual, out], "cp")
    bench.row("convert perf.data, 5,000 events", ["convert", small, "-o", out],
              [*to_ctf, small], "perf data convert", target=10)
    for name, scale in ("ten times", (10, 1, 1)), ("256 CPUs", (1, 64, 1)):
        if bench.wants(f"convert perf.data, {name}"):
            path = bench.scaled_perf(*scale)
            bench.row(f"convert perf.data, {name}", ["convert", path, "-o", out], ["cp", path, out], "cp",
                      megabytes=100)
    bench.row("info perf.data", ["info", usual], [bench.peer("perf"), "report", "--stats", "--force", "-i", usual],
              "perf report --stats", target=3, megabytes=100)
