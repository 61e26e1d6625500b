"""Printing perf.data and trace.dat."""
from harness import Bench


def rows(bench: Bench) -> None:
    perf = bench.case("bench/bench-perf") / "perf.data"
    dat = bench.case("bench/bench-ftrace") / "trace.dat"
    script = [bench.peer("perf"), "script", "--ns", "--force", "-i", perf]
    report = [bench.peer("trace-cmd"), "report", "-N", "-i", dat]

    for path, native, peer, peer_name in (perf, "perf", script, "perf script"), (dat, "ftrace", report, "trace-cmd report -N"):
        bench.row(f"print {path.name}", ["print", path], peer, peer_name, target=20, megabytes=100)
        bench.row(f"print {path.name}, {native} format", ["print", path, "--format", native], peer, peer_name,
                  target=20, megabytes=100)
        for form in "jsonl", "csv":
            bench.row(f"print {path.name}, {form}", ["print", path, "--format", form],
                      [bench.sextant, "print", path], "our text", target=0.5, megabytes=100)
    if bench.wants("print perf.data, ten times"):
        bench.row("print perf.data, ten times", ["print", bench.scaled_perf(10)], megabytes=100)
