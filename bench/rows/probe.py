"""What casts and a large debug file cost."""
import pathlib
import subprocess

from harness import PROJECT, Bench, Timing

# These reach most of the events.
CASTS = ["--cast=sys_exit.ret=errno", "--cast=sys_e*.id=x16",
         "--cast=sched_*.*prio=enum(NORMAL=120)", "--cast=mm_page_*.order=u8"]


def large_program(bench: Bench) -> pathlib.Path:
    """The demo, behind 400 source files with over 100 MB of DWARF."""
    members = " ".join(f"long m{i};" for i in range(20))
    source = bench.cache / "probe-filler.c"
    source.write_text("".join(f"struct s{i} {{ {members} }};\n"
                              f"static long f{i}(struct s{i} *s, int n) {{ return s->m1 + n; }}\n"
                              for i in range(800)))
    filler = bench.made("probe-filler", ["cc", "-g", "-c", source, "-o", "{}"])
    return bench.made("probe-large", ["cc", "-g", *[filler] * 400,
                                      PROJECT / "tests/fixtures/probe/probe-demo.c", "-o", "{}"])


def rows(bench: Bench) -> None:
    for form in "text", "jsonl":
        if bench.wants(f"print {form} with casts"):
            plain = ["print", bench.case("bench/bench-perf") / "perf.data", "--format", form]
            bench.row(f"print {form} with casts", [*plain, *CASTS], [bench.sextant, *plain],
                      "without casts", target=0.91)
    name = "print with a 100 MB debug file"
    if bench.wants(name):
        program = large_program(bench)
        definition = subprocess.check_output([bench.sextant, "probe", program, "take_request"])
        address = 0x550000000000 + int(definition.split(b":")[-1], 16)
        trace = bench.cache / "probe-large.txt"
        trace.write_text(f"demo-1 [000] ..... 1.000000: take_request: ({address:#x}) colour=-1 total=0x1\n")
        bench.report(name, bench.measure([bench.sextant, "print", trace, "--debuginfo", program]),
                     Timing(1), "one second", target=1)
