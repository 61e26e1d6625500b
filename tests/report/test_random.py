"""Lawless events with extreme values: reports survive them, and their figures still add up."""
import random

import support
from print import small_ctf

KINDS = "cpu", "sched", "irq", "syscalls", "io", "mem", "freq"
REQUEST = "dev sector nr_sector rwbs tid"
CLASSES = {
    "sched_switch": "prev_tid prev_state next_tid next_prio", "sched_waking": "tid", "sched_wakeup": "tid",
    "sched_process_fork": "child_tid child_pid", "sched_process_exec": "tid old_tid filename",
    "lttng_statedump_process_state": "tid pid name", "irq_handler_entry": "irq name", "irq_handler_exit": "irq ret",
    "irq_softirq_raise": "vec", "irq_softirq_entry": "vec", "irq_softirq_exit": "vec",
    "syscall_entry_read": "fd", "syscall_exit_read": "ret", "syscall_entry_unknown": "id", "syscall_exit_unknown": "id ret",
    "block_rq_insert": REQUEST, "block_rq_issue": REQUEST, "block_rq_requeue": REQUEST, "block_rq_complete": REQUEST,
    "kmem_mm_page_alloc": "order gfp_flags pfn", "kmem_mm_page_free": "order",
    "power_cpu_frequency": "cpu_id state", "power_cpu_idle": "cpu_id state",
}


def events(rng, step):
    def value(field):
        if field.endswith("name"):
            return rng.choice(["", "/", 'a"\n', "x" * 40])
        return rng.choice([-1, -2, 16, 2**31, 2**32 - 1, 2**63 - 1, -2**63]) if rng.random() < 0.1 else rng.randrange(3)

    time = 0
    for _ in range(3000):
        time += rng.randrange(step)
        name = rng.choice(list(CLASSES))
        yield time, rng.randrange(3), name, {field: value(field) for field in CLASSES[name].split()}


class Random(support.Case):
    def test_figures_add_up(self):
        for seed, step in enumerate([2, 1000, 1000, 10**9, 2**50]):
            trace = small_ctf.write_kernel(self.tmp / str(seed), list(events(random.Random(seed), step)))
            for kind in KINDS:
                self.assertIn("Unpaired", self.sextant("report", kind, trace, "--begin", "+10%").stdout)
                report = self.json("report", kind, trace, "--json")
                for summary in report.values():
                    if isinstance(summary, dict) and summary["count"]:
                        self.assertEqual(sum(part["count"] for part in summary["histogram"]), summary["count"])
                        self.assertEqual(summary["outliers"][0]["duration_ns"], summary["max_ns"])
                        ranks = [0] + [summary[f"{key}_ns"] for key in ("min", "p50", "p90", "p99", "max")]
                        self.assertEqual(ranks, sorted(ranks))

    def test_neighbouring_ranges_add_up(self):
        for seed in range(4):
            trace = small_ctf.write_kernel(self.tmp / str(seed), list(events(random.Random(seed), 1000)))
            for kind, table, key in ("cpu", "cpus", "busy_ns"), ("freq", "frequencies", "total_ns"):
                whole, *halves = (sum(row[key] for row in self.json("report", kind, trace, "--json", *options)[table])
                                  for options in ((), ("--end", "+50%"), ("--begin", "+50%")))
                self.assertEqual(sum(halves), whole, kind)


if __name__ == "__main__":
    support.main()
