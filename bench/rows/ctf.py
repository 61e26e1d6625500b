"""Reading CTF, and printing it as babeltrace2 does."""
import pathlib
import sys

from harness import PROJECT, Bench


def lengthened(bench: Bench, case: str, folder: str, megabytes: int) -> pathlib.Path:
    return bench.made(f"{case}-{megabytes}", [sys.executable, PROJECT / "bench" / "lengthen_ctf.py",
                                              bench.case(f"ports/{case}") / "trace" / folder, "{}", megabytes])


def wordy(bench: Bench, kind: str) -> pathlib.Path:
    return bench.made(f"strings-{kind}", [sys.executable, "-B", PROJECT / "bench" / "make_strings.py", kind, "{}", 128])


def small_rows(bench: Bench, peer: str) -> None:
    """What the classes that never occur cost a job of 20,000 events."""
    for name, case in ("CTF 1.8", "ctf1-lttng-kernel-x86"), ("CTF 2", "ctf2-lttng-kernel-x86"):
        path = bench.case(f"ports/{case}") / "trace" / "kernel"
        trimmed = bench.made(f"{case}-trimmed", [sys.executable, PROJECT / "bench" / "trim_ctf.py", bench.sextant, path, "{}"])
        bench.row(f"info {name}, small", ["info", path], [peer, path, "-o", "dummy"], "babeltrace2 -o dummy")
        bench.row(f"info {name}, small, against the floor", ["info", path], [bench.sextant, "info", trimmed],
                  "only the classes that occur")


def rows(bench: Bench) -> None:
    peer = bench.peer("babeltrace2")
    usual = bench.case("bench/bench-lttng") / "lttng"
    traces = {"CTF 1.8": usual,
              "CTF 2": lengthened(bench, "ctf2-lttng-kernel-x86", "kernel", 96),
              "CTF 2 from user space": lengthened(bench, "ctf2-lttng-ust-x86", "ust/uid/0/64-bit", 128),
              "CTF 2, strings and sequences": wordy(bench, "sequences"),
              "CTF 2, log messages": wordy(bench, "logs"),
              "CTF 2, sequences in sequences": wordy(bench, "rows"),
              "CTF 2, arrays of strings and structures": wordy(bench, "arrays"),
              "CTF 2, variants in arrays": wordy(bench, "variants")}

    for name, path in traces.items():
        target = 0 if "variants" in name else 20
        bench.row(f"info {name}", ["info", path], [peer, path, "-o", "dummy"], "babeltrace2 -o dummy",
                  target=target, megabytes=100)
        for form in "babeltrace", "text":
            bench.row(f"print {name}, {form} format", ["print", "--format", form, path], [peer, path], "babeltrace2",
                      target=target, megabytes=100)
    small_rows(bench, peer)
    bench.row("print CTF 1.8, the last 0.1%", ["print", usual, "--begin", "+99.9%"])
    if bench.wants("print CTF 1.8, 1,000 streams"):
        bench.row("print CTF 1.8, 1,000 streams", ["print", bench.scaled_ctf(1, 250, 1)], megabytes=100)
