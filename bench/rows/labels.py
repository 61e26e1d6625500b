"""A label through the C API, beside rendering the event with libtraceevent."""
from harness import Bench

COUNT = 3_000_000


def rows(bench: Bench) -> None:
    events = bench.case("ftrace/formats-6.1") / "events"
    for event, field, values in [("irq/softirq_entry", "vec", [1, 7, 9, 3, 4]),
                                 ("sched/sched_switch", "prev_state", [1, 0, 256, 2, 128]),
                                 ("kmem/mm_page_alloc", "gfp_flags", [0xcc0, 0x140dca, 0x400dc0, 0x2800, 0x152c4a])]:
        name = f"label of {field}, {COUNT:,} times"
        if bench.wants(name):
            ours, theirs = (bench.measure([bench.build / "bench" / "labels", library, events / event / "format",
                                           field, COUNT, *values]) for library in ("sextant", "libtraceevent"))
            bench.report(name, ours, theirs, "libtraceevent", target=20)
