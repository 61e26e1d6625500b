"""Reading CTF, and printing it as babeltrace2 does."""
import pathlib
import sys

from harness import PROJECT, Bench


def lengthened(bench: Bench, case: str, folder: str, megabytes: int) -> pathlib.Path:
    return bench.made(f"{case}-{megabytes}", [sys.executable, PROJECT / "bench" / "lengthen_ctf.py",
                                              bench.case(f"ports/{case}") / "trace" / folder, "{}", megabytes])


def rows(bench: Bench) -> None:
    peer = bench.peer("babeltrace2")
    usual = bench.case("bench/bench-lttng") / "lttng"
    traces = {"CTF 1.8": usual,
              "CTF 2": lengthened(bench, "ctf2-lttng-kernel-x86", "kernel", 96),
              "CTF 2 from user space": lengthened(bench, "ctf2-lttng-ust-x86", "ust/uid/0/64-bit", 128)}

    for name, path in traces.items():
        bench.row(f"info {name}", ["info", path], [peer, path, "-o", "dummy"], "babeltrace2 -o dummy",
                  target=20, megabytes=100)
        bench.row(f"print {name}", ["print", "--format", "babeltrace", path], [peer, path], "babeltrace2",
                  target=20, megabytes=100)
    bench.row("print CTF 1.8 as text", ["print", usual], [peer, usual], "babeltrace2", target=20, megabytes=100)
    bench.row("print CTF 1.8, the last 0.1%", ["print", usual, "--begin", "+99.9%"])
    if bench.wants("print CTF 1.8, 1,000 streams"):
        bench.row("print CTF 1.8, 1,000 streams", ["print", bench.scaled_ctf(1, 250, 1)], megabytes=100)
