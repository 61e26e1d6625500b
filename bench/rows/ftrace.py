"""Converting trace.dat, and reading text."""
from harness import Bench, Timing

LINES_PER_SECOND = 5_000_000


def rows(bench: Bench) -> None:
    usual = bench.case("bench/bench-ftrace") / "trace.dat"
    out = bench.out

    bench.row("convert trace.dat", ["convert", usual, "-o", out],
              [bench.sextant, "convert", bench.case("bench/bench-perf") / "perf.data", "-o", out],
              "convert perf.data", target=1, megabytes=100)
    if bench.wants("info ftrace text"):
        text = bench.ftrace_text()
        with open(text, "rb") as file:
            lines = sum(1 for _ in file)
        bench.report("info ftrace text", bench.measure([bench.sextant, "info", text]),
                     Timing(lines / LINES_PER_SECOND), "5 million lines a second", target=1, megabytes=100)
