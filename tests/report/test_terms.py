"""Each term of docs/reports.md, on traces small enough to work out by hand."""
import collections
import re

import support
from print import small_ctf
from state import machine
from state.machine import START, X86, enter, fork, irq_entry, irq_exit, leave, lost, softirq, switch, wakeup, waking


def pick(rows, *keys):
    return sorted(tuple(row[key] for key in keys) for row in rows)


def at(time):
    return f"{(START + time) // 10**9}.{(START + time) % 10**9:09}"


class Reporting(machine.TraceCase):
    def report(self, kind, lines, *options):
        return self.json("report", kind, self.write(*lines), "--json", *X86, *options)

    def lttng(self, kind, events, *options):
        return self.json("report", kind, small_ctf.write_kernel(self.tmp / "kernel", events), "--json", *options)


class Cpu(Reporting):
    LINES = [(0, 0, 1, waking(2, 0)), (10, 0, 1, switch(1, "R", 2)), (20, 1, 0, switch(0, "R", 1)),
             (50, 0, 2, switch(2, "S", 0)), (70, 1, 1, switch(1, "R+", 2)), (100, 0, 0, waking(3, 0))]

    def test_slices_edges_and_cpus(self):
        report = self.report("cpu", self.LINES)
        self.assertEqual(pick(report["threads"], "tid", "comm", "run_ns", "edge_ns", "slices", "preempted"),
                         [(1, "t1", 50, 10, 1, 2), (2, "t2", 40, 30, 1, 0)])
        self.assertEqual(pick(report["cpus"], "cpu", "busy_ns", "idle_ns", "unknown_ns", "busy_percent"),
                         [(0, 50, 50, 0, 50), (1, 80, 0, 20, 80)])

    def test_a_range_cuts_slices_even_if_it_holds_no_event(self):
        report = self.report("cpu", self.LINES, "--begin", at(30), "--end", at(45))
        self.assertEqual(pick(report["threads"], "tid", "run_ns", "percent"), [(1, 15, 100), (2, 15, 100)])

    def test_selection(self):
        for options, threads in ((("--tid", "2"), [(2, 70)]), (("--cpu", "1"), [(1, 50), (2, 30)]),
                                 (("--filter", 'next_comm == "t1"'), [(1, 50)])):
            self.assertEqual(pick(self.report("cpu", self.LINES, *options)["threads"], "tid", "cpu_ns"), threads)

    def test_a_reused_id_is_another_thread(self):
        report = self.report("cpu", [(0, 0, 1, switch(1, "S", 2)), (5, 0, 2, switch(2, "X", 1)), (6, 0, 1, fork(1, 2)),
                                     (10, 0, 1, switch(1, "S", 2)), (30, 0, 2, switch(2, "S", 0))])
        self.assertEqual(pick(report["threads"], "tid", "run_ns"), [(1, 5), (2, 5), (2, 20)])

    def test_an_exec_swaps_the_ids_of_two_threads(self):
        start = [(0, 0, 0, switch(0, "R", 1)), (1, 0, 1, fork(1, 2)), (2, 1, 0, switch(0, "R", 2))]
        for leader in 1, 2:
            report = self.report("cpu", start + [(10, 0, leader, switch(leader, "X", 0)), (22, 1, 1, switch(1, "R", 0))])
            self.assertEqual((pick(report["threads"], "tid", "run_ns"), report["unpaired"]), ([(1, 30)], 0))

    def test_a_loss_or_a_missing_switch_is_nobodys_time(self):
        report = self.report("cpu", [(0, 0, 0, switch(0, "R", 1)), lost(0), (50, 0, 1, switch(1, "S", 2)),
                                     (60, 0, 3, switch(3, "S", 4)), (75, 0, 4, switch(4, "S", 0))])
        self.assertEqual(pick(report["threads"], "tid", "cpu_ns"), [(4, 15)])
        self.assertEqual((report["cpus"][0]["unknown_ns"], report["lost"], report["gaps"], report["unpaired"]),
                         (60, 7, 1, 2))

    def test_threads_add_up_to_processes(self):
        dump = [(0, 0, "lttng_statedump_process_state", dict(tid=tid, pid=5, name=f"n{tid}")) for tid in (5, 6, 7)]
        report = self.lttng("cpu", dump + [small_ctf.switch(time, 0, prev, to) for time, prev, to in
                                           ((0, 0, 6), (10, 6, 7), (30, 7, 8), (70, 8, 0))])
        self.assertEqual([(row["pid"], row["comm"], row["run_ns"]) for row in report["processes"]],
                         [(None, "t8", 40), (5, "n5", 30)])


class Sched(Reporting):
    def waits(self, lines, *options):
        report = self.report("sched", lines, *options)
        return [[(row["tid"], row["begin_ns"] - START, row["duration_ns"]) for row in report[kind]["outliers"]]
                for kind in ("wakeup", "preemption")]

    def test_wake_ups_and_preemption_are_apart(self):
        lines = [(0, 0, 1, waking(2, 0)), (3, 0, 1, wakeup(2, 0)), (10, 0, 1, switch(1, "R+", 2)),
                 (12, 0, 2, waking(1, 0)), (40, 1, 0, switch(0, "R", 1))]
        self.assertEqual(self.waits(lines), [[(2, 0, 10)], [(1, 10, 30)]])
        self.assertEqual(self.waits(lines, "--tid", "2"), [[(2, 0, 10)], []])
        self.assertEqual(self.waits(lines, "--cpu", "1"), [[], [(1, 10, 30)]])
        self.assertEqual(self.waits(lines, "--begin", at(1)), [[], [(1, 10, 30)]])
        self.assertEqual(self.waits(lines, "--end", at(39)), [[(2, 0, 10)], []])
        self.assertEqual(pick(self.report("sched", lines)["preemption"]["outliers"], "by_tid", "by_comm", "cpu"),
                         [(2, "t2", 1)])

    def test_a_wake_up_that_overtakes_its_sleeper(self):
        early = [(0, 0, 0, switch(0, "R", 1)), (5, 1, 2, waking(1, 0))]
        out, back = (10, 0, 1, switch(1, "S", 0)), (50, 0, 0, switch(0, "R", 1))
        self.assertEqual(self.waits(early + [out, (20, 1, 2, wakeup(1, 0)), back])[0], [(1, 10, 40)])
        self.assertEqual(self.waits(early + [out, back])[0], [(1, 10, 40)])
        self.assertEqual(self.waits(early + [out, (30, 1, 2, waking(1, 0)), back])[0], [(1, 30, 20)])
        self.assertEqual(self.waits(early + [(6, 1, 2, wakeup(1, 0)), out, (30, 1, 2, wakeup(1, 0)), back])[0],
                         [(1, 30, 20)])

    def test_a_second_wake_up_shows_a_run_that_was_missed(self):
        self.assertEqual(self.waits([(0, 0, 1, waking(2, 1)), (1, 0, 1, wakeup(2, 1)), (90, 0, 1, waking(2, 0)),
                                     (95, 0, 1, switch(1, "S", 2))])[0], [(2, 90, 5)])

    def test_a_cpu_whose_start_was_overwritten_could_hide_a_run(self):
        self.assertEqual(self.waits([
            (0, 0, 1, waking(2, 0)), (30, 0, 1, switch(1, "S", 2)), lost(1), (40, 1, 3, waking(4, 1)),
            (45, 1, 3, switch(3, "S", 4))])[0], [(4, 40, 5)])

    def test_a_loss_on_any_cpu_could_hide_a_run(self):
        self.assertEqual(self.waits([
            (0, 0, 1, waking(2, 0)), (1, 1, 3, waking(4, 1)), lost(1), (20, 1, 3, waking(5, 1)),
            (25, 0, 1, waking(4, 0)), (30, 0, 1, switch(1, "S", 2)), (40, 0, 2, switch(2, "S", 4))])[0], [(4, 25, 15)])

    def test_waits_are_those_of_a_toy_kernel(self):
        for seed in range(8):
            toy = machine.Machine(seed, 3000)
            since, before, wanted = {}, {}, collections.Counter()
            for line, states in zip(toy.lines, toy.truth):
                for tid in toy.tids:
                    state, old = states.get(f"Threads/{tid}"), before.get(f"Threads/{tid}")
                    if state == machine.WAIT_CPU != old and before:
                        since[tid] = line.time
                    elif state != machine.WAIT_CPU and tid in since:
                        wanted[tid] += line.time - since.pop(tid)
                before = states
            report, found = self.report("sched", toy.lines), collections.Counter()
            for row in report["wakeup_threads"] + report["preemption_threads"]:
                found[row["tid"]] += row["total_ns"]
            self.assertEqual(found, wanted, seed)


class Irq(Reporting):
    LINES = [(0, 0, 1, irq_exit(9)), (10, 0, 1, irq_entry(4)), (11, 0, 1, softirq("raise", 3)),
             (12, 1, 0, softirq("raise", 3)), (13, 0, 1, softirq("raise", 3)), (15, 0, 1, irq_exit(4)),
             (20, 0, 1, softirq("entry", 3)), (22, 0, 1, irq_entry(4)),
             (24, 0, 1, "irq_handler_exit: irq=4 ret=unhandled"), (50, 0, 1, softirq("exit", 3)),
             (60, 0, 1, softirq("entry", 1)), (61, 0, 1, softirq("exit", 1))]

    def test_handlers_and_raises(self):
        report = self.report("irq", self.LINES)
        self.assertEqual(pick(report["irqs"], "irq", "name", "count", "total_ns", "unhandled"), [(4, "dev4", 2, 7, 1)])
        self.assertEqual(pick(report["softirqs"], "name", "total_ns"), [("NET_RX", 30), ("TIMER", 1)])
        self.assertEqual(pick(report["raises"], "name", "count", "timed", "max_ns"), [("NET_RX", 3, 1, 9)])
        self.assertEqual(pick(report["cpus"], "cpu", "irq_ns", "softirq_ns"), [(0, 7, 31)])
        self.assertEqual((report["unpaired_begins"], report["unpaired_ends"]), (1, 1))

    def test_labels_select(self):
        report = self.report("irq", self.LINES, "--filter", 'vec == "TIMER"')
        self.assertEqual((pick(report["softirqs"], "name"), report["irqs"]), ([("TIMER",)], []))

    def test_an_empty_table_says_what_it_needs(self):
        text = self.sextant("report", "irq", self.write(*self.LINES[-2:])).stdout
        self.assertRegex(text, r"(?s)It needs irq_softirq_raise.*Record with: trace-cmd record")

    def test_deep_nesting_is_unpaired_past_the_limit(self):
        report = self.report("irq", [(n, 0, 1, irq_entry(n)) for n in range(17)] +
                             [(40 - n, 0, 1, irq_exit(n)) for n in (16, *range(14, -1, -1))])
        self.assertEqual((report["irq"]["count"], report["unpaired"]), (16, 1))


class Syscalls(Reporting):
    def test_counts_errors_and_latency(self):
        report = self.report("syscalls", [
            (0, 0, 1, leave("futex")), (10, 0, 1, enter("read")), (12, 1, 2, enter("read")),
            (30, 0, 2, "sys_exit: NR 0 = -11"), (50, 1, 1, "sys_exit: NR 0 = -4096"), (60, 1, 1, enter("write"))])
        self.assertEqual(pick(report["syscalls"], "name", "count", "timed", "errors", "total_ns"),
                         [("read", 2, 2, 1, 58), ("write", 1, 0, 0, 0)])
        self.assertEqual(report["errors"], [dict(name="read", error="EAGAIN", errno=11, count=1)])
        self.assertEqual((report["unpaired_begins"], report["unpaired_ends"]), (1, 1))
        self.assertEqual(report["latency"]["histogram"], [dict(min_ns=16, max_ns=31, count=1),
                                                          dict(min_ns=32, max_ns=63, count=1)])

    def test_calls_that_return_twice_or_never_are_not_unpaired(self):
        report = self.report("syscalls", [
            (0, 0, 1, enter("clone")), (5, 1, 2, leave("clone")), (9, 0, 1, "sys_exit: NR 56 = 2"),
            (10, 0, 1, "sys_enter: NR 15 (0, 0, 0, 0, 0, 0)"), (11, 0, 1, "sys_exit: NR -1 = -4"),
            (12, 1, 2, "sys_enter: NR 231 (0, 0, 0, 0, 0, 0)")])
        self.assertEqual(pick(report["syscalls"], "name", "count", "errors", "total_ns"),
                         [("clone", 1, 0, 9), ("exit_group", 1, 0, 0), ("rt_sigreturn", 1, 0, 0)])
        self.assertEqual(report["unpaired"], 0)

    def test_a_filter_sees_the_arguments(self):
        lines = [(0, 0, 1, "sys_enter: NR 0 (3, 0, 8, 0, 0, 0)"), (7, 0, 1, leave("read")),
                 (10, 0, 1, enter("read")), (11, 0, 1, leave("read"))]
        report = self.report("syscalls", lines, "--filter", "fd == 3")
        self.assertEqual((pick(report["syscalls"], "count", "total_ns"), report["unpaired"]), ([(1, 7)], 0))

    def test_a_loss_spares_a_thread_that_stayed_elsewhere(self):
        report = self.report("syscalls", [
            (0, 0, 0, switch(0, "R", 1)), (1, 0, 1, enter("read")), (2, 1, 2, enter("write")), lost(1),
            (20, 1, 2, leave("write")), (30, 0, 1, leave("read"))])
        self.assertEqual(pick(report["syscalls"], "name", "total_ns"), [("read", 29), ("write", 0)])

    def test_lttng_with_no_contexts(self):
        report = self.lttng("syscalls", [
            (1, 0, "compat_syscall_entry_read", dict(fd=0)), small_ctf.switch(2, 0, 5, 6),
            (3, 0, "syscall_entry_unknown", dict(id=318)), (4, 0, "syscall_exit_unknown", dict(id=318, ret=8)),
            (5, 0, "syscall_entry_execve", dict(argv=0)),
            (6, 0, "sched_process_exec", dict(filename="/bin/new", tid=9, old_tid=6)),
            (7, 0, "compat_syscall_exit_execve", dict(ret=0)),
            small_ctf.switch(8, 1, 0, 5), (9, 1, "compat_syscall_exit_read", dict(ret=2**32 - 2)),
            (10, 1, "syscall_entry_unknown", dict(id=9999))])
        self.assertEqual(pick(report["syscalls"], "name", "compat", "errors", "total_ns"),
                         [("execve", 0, 0, 2), ("getrandom", 0, 0, 1), ("read", 1, 1, 8), ("unknown_9999", 0, 0, 0)])
        self.assertEqual(pick(report["latency"]["outliers"], "name", "tid", "comm"),
                         [("execve", 9, "new"), ("getrandom", 6, "t6"), ("read", 5, "t5")])

    def test_old_lttng_has_one_exit_for_all_calls(self):
        report = self.lttng("syscalls", [small_ctf.switch(0, 0, 0, 5), (1, 0, "sys_open", dict(flags=0)),
                                         (4, 0, "exit_syscall", dict(ret=-2))])
        self.assertEqual(pick(report["syscalls"], "name", "errors", "total_ns"), [("open", 1, 3)])


class Io(Reporting):
    @staticmethod
    def request(time, what, rwbs, sector, sectors, tid=1, error=0):
        fields = dict(dev=8 << 20 | 16, sector=sector, nr_sector=sectors, rwbs=rwbs)
        return time, 0, f"block_rq_{what}", fields | (dict(error=error) if what == "complete" else dict(tid=tid))

    def devices(self, *requests):
        report = self.lttng("io", [self.request(*request) for request in requests])
        return pick(report["devices"], "direction", "count", "bytes", "total_ns", "errors"), report["unpaired"]

    def test_a_read_and_a_write_of_one_sector_do_not_mix(self):
        self.assertEqual(self.devices((0, "issue", 4, 8, 8), (10, "issue", 33, 8, 2), (11, "complete", 1, 8, 2, 0, -5),
                                      (50, "complete", 4, 8, 8)),
                         ([("read", 1, 4096, 50, 0), ("write", 1, 1024, 1, 1)], 0))

    def test_flushes_have_no_sector_and_pair_in_order(self):
        report = self.lttng("io", [self.request(*request) for request in (
            (0, "issue", 1280, 0, 0), (5, "issue", 1280, 0, 0), (20, "complete", 1280, -1, 0),
            (21, "complete", 97, 64, 0), (22, "complete", 1280, -1, 0))])
        self.assertEqual(pick(report["latency"]["outliers"], "direction", "sector", "duration_ns"),
                         [("flush", None, 17), ("flush", None, 20)])
        self.assertEqual(report["unpaired"], 0)

    def test_parts_and_requeues(self):
        self.assertEqual(self.devices((0, "issue", 4, 8, 8), (1, "requeue", 4, 8, 8), (10, "issue", 4, 8, 8),
                                      (20, "complete", 4, 8, 2), (30, "complete", 4, 10, 6), (40, "issue", 2, 0, 1),
                                      (41, "complete", 4, 99, 1)), ([("read", 1, 4096, 20, 0)], 2))

    def test_the_inserter_owns_a_request(self):
        report = self.lttng("io", [(0, 0, "lttng_statedump_block_device", dict(dev=8 << 20 | 16, diskname="sdb")),
                                   self.request(0, "insert", 1, 8, 8, 5), self.request(30, "issue", 1, 8, 8, 99),
                                   self.request(10**9 // 2, "complete", 1, 8, 8)], "--tid", "5")
        self.assertEqual(pick(report["threads"], "tid", "bytes_per_second"), [(5, 8192)])
        self.assertEqual(pick(report["queues"], "device", "major", "minor", "total_ns"), [("sdb", 8, 16, 30)])


class Mem(Reporting):
    def test_pages_count_their_order(self):
        def allocate(time, order, flags, pfn=1):
            return time, 0, "kmem_mm_page_alloc", dict(pfn=pfn, order=order, gfp_flags=flags)

        report = self.lttng("mem", [small_ctf.switch(0, 0, 0, 5), allocate(1, 3, 0xdc0), allocate(2, 0, 0xcc0),
                                    allocate(3, 9, 0xcc0, -1), allocate(4, 41, 0xcc0),
                                    (5, 0, "kmem_mm_page_free", dict(order=1))])
        self.assertEqual(pick(report["processes"], "comm", "allocations", "failures", "allocated_pages", "net_pages"),
                         [("t5", 2, 1, 9, 7)])
        self.assertEqual(pick(report["gfp_flags"], "name", "allocated_pages"), [("GFP_KERNEL", 9), ("__GFP_ZERO", 8)])
        self.assertEqual(pick(report["orders"], "order", "allocated_pages", "freed_pages"),
                         [(0, 1, 0), (1, 0, 2), (3, 8, 0), (9, 0, 0)])

    def test_text_has_labels_but_no_masks(self):
        report = self.json("report", "mem", support.FIXTURES / "report" / "all.txt", "--json")
        self.assertEqual(pick(report["gfp_masks"], "mask", "label", "allocated_pages"), [(None, "GFP_KERNEL|__GFP_ZERO", 4)])


class Freq(Reporting):
    LINES = [(time, cpu, 0, f"cpu_{what}: state={state} cpu_id=1") for time, cpu, what, state in (
        (0, 1, "idle", 2**32 - 1), (20, 0, "frequency", 1000), (30, 1, "idle", 2), (40, 0, "frequency", 1000),
        (80, 0, "frequency", 3000), (100, 1, "idle", 2**32 - 1))]

    def test_residency_is_of_the_cpu_that_the_event_names(self):
        report = self.report("freq", self.LINES)
        self.assertEqual(pick(report["frequencies"], "cpu", "khz", "count", "total_ns"), [(1, 1000, 1, 60), (1, 3000, 1, 20)])
        self.assertEqual(pick(report["idle_states"], "cpu", "state", "percent"), [(1, 2, 70)])
        self.assertEqual(pick(report["cpus"], "mean_khz", "unknown_frequency_ns", "awake_ns"), [(1500, 20, 30)])

    def test_a_range_knows_the_state_from_before_it(self):
        report = self.report("freq", self.LINES, "--begin", at(50), "--end", at(60))
        self.assertEqual(pick(report["frequencies"] + report["idle_states"], "percent"), [(100,), (100,)])

    def test_a_loss_makes_it_unknown(self):
        report = self.report("freq", self.LINES[:4] + [lost(0)] + self.LINES[4:])
        self.assertEqual(pick(report["cpus"], "unknown_frequency_ns", "unknown_idle_ns"), [(60, 0)])


class Command(Reporting):
    def test_missing_events_are_named_with_the_record_command(self):
        path = self.write((0, 0, 1, "tracing_mark_write: hello"))
        for kind, event in dict(cpu="sched_switch", sched="sched_waking", irq="irq_handler_entry", io="block_rq_issue",
                                syscalls="syscall_entry", mem="mm_page_alloc", freq="cpu_idle").items():
            done = self.sextant("report", kind, path, "--json", status=1)
            self.assertEqual(done.stdout, "")
            self.assertRegex(done.stderr, f"(?s){event}.*trace-cmd record")
        self.assertIn("lttng enable-event", self.sextant(
            "report", "sched", small_ctf.write_kernel(self.tmp / "k", [small_ctf.switch(0, 0, 1, 2)]), status=1).stderr)

    def test_an_empty_selection_is_no_success(self):
        for options in ("--tid", "77"), ("--begin", "999"), ("--end", "1"), ("-e", "sched_waking"):
            done = self.sextant("report", "cpu", self.write(*Cpu.LINES), *options, status=1)
            self.assertEqual((done.stdout, "nothing to measure in the selection" in done.stderr), ("", True))

    def test_wrong_usage(self):
        path = self.write(*Cpu.LINES)
        for arguments, part in (((path,), "cpu, sched"), (("cpu", path, "--top", "10001"), "10000"), (("cpu",), "trace"),
                                (("freq", path, "--tid", "1"), "CPUs"), (("cpu", path, "--filter", "nxt_tid == 1"), "next_tid")):
            self.assertIn(part, self.sextant("report", *arguments, status=2).stderr)

    def test_text_is_aligned_ranked_and_safe(self):
        events = [small_ctf.switch(n * n, 0, n, n + 1) for n in range(1, 31)]
        events[-1][3]["prev_comm"] = "é\x1b[2J"
        path = small_ctf.write_kernel(self.tmp / "k", events)
        text = self.sextant("report", "CPU", path).stdout
        title, *rows, more = text.split("\n\n")[3].split("\n")
        self.assertEqual((title, len(rows), more), ("CPU time by thread", 21, "  and 9 more, which --all shows"))
        self.assertEqual(len({len(row) for row in rows}), 1)
        self.assertRegex(rows[1], r"^ +30  é\\x1b\[2J .* 59 ns +0\.000000841$")
        self.assertNotIn("more", self.sextant("report", "cpu", path, "--all").stdout)
        self.assertEqual([row["tid"] for row in self.json("report", "cpu", path, "--json", "--top", "3")["slice"]["outliers"]],
                         [30, 29, 28])

    def test_an_outlier_can_be_pasted(self):
        path = self.write(*machine.Machine(1, 500).lines)
        text = self.sextant("report", "sched", path).stdout
        begin, end, tid = re.search(r"Preemption: longest\n.*\n.* (\S+\.\d{9}) +(\S+) +\d+ +(\d+)", text).groups()
        events = self.events(path, "--begin", begin, "--end", end)
        self.assertEqual((events[0]["fields"]["prev_pid"], events[-1]["fields"]["next_pid"]), (int(tid), int(tid)))
        parts = self.json("why", path, "--thread", tid, "--begin", begin, "--end", end, "--json", *X86)["parts"]
        self.assertEqual([part["state"] for part in parts], ["preempted"])


if __name__ == "__main__":
    support.main()
