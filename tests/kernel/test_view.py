"""The LTTng view: names, values, system calls and the state dump."""
import csv

import perfdata
import support
from perfdata import Recording


class ViewCase(support.Case):
    def view(self, recording, *options):
        events = self.events(recording.save(self.tmp / "perf.data"), "--names", "lttng", *options)
        return [(event["name"], event["fields"]) for event in events]

    def only(self, recording, glob, *options):
        return self.view(recording, "-e", glob, *options)


class Rules(ViewCase):
    def test_fields_have_lttngs_names_order_and_values(self):
        for layout in {}, {"order": ">", "long": 4}:
            events = {name: list(fields.items()) for name, fields in self.view(perfdata.everything(**layout))}
            self.assertEqual(events["sched_switch"], [
                ("prev_comm", "app"), ("prev_tid", 7), ("prev_prio", 20), ("prev_state", 1),
                ("next_comm", "old"), ("next_tid", 8), ("next_prio", -51)])
            self.assertEqual(events["block_rq_issue"], [
                ("dev", 8 << 20 | 17), ("sector", 64), ("nr_sector", 8), ("bytes", 4096), ("tid", 7),
                ("rwbs", 1633), ("comm", "app"), ("cmd", "")])

    def test_a_fork_has_thread_and_process_ids(self):
        recording = Recording().name(7, "app").name(8, "app", pid=7).fork(9, 7, 10, pid=7)
        recording.sample("sched:sched_process_fork", 11, "app", 8, "app", 9, tid=8, pid=7)
        self.assertEqual(self.only(recording, "sched_process_fork")[0][1], {
            "parent_comm": "app", "parent_tid": 8, "parent_pid": 7, "child_comm": "app", "child_tid": 9, "child_pid": 7})

    def test_rwbs_letters_become_a_mask(self):
        masks = {"R": 4, "RA": 12, "WS": 33, "FF": 1280, "F": 256, "WFS": 545, "DE": 130, "N": 0, "FN": 1024}
        recording = Recording()
        for time, letters in enumerate(masks):
            recording.sample("block:block_rq_issue", time, 1, 0, 0, 0, letters, "", "")
        self.assertEqual([fields["rwbs"] for _, fields in self.only(recording, "block_*")], list(masks.values()))

    def test_events_without_a_rule_take_lttngs_name_and_keep_their_fields(self):
        names = {"irq:tasklet_entry": "irq_tasklet_entry", "timer:timer_start": "timer_start", "demo:tick": "tick",
                 "net:netif_rx": "net_if_rx", "skb:consume_skb": "skb_consume", "kmem:kfree": "kmem_kfree",
                 "irq_vectors:reschedule_entry": "x86_irq_vectors_reschedule_entry", "kvm:kvm_exit": "kvm_x86_exit",
                 "probe:kfree": "kfree", "compaction:mm_compaction_end": "compaction_end"}
        recording = Recording()
        for time, name in enumerate(names):
            recording.tracepoints[name] = ["int pid"]
            recording.sample(name, time, 5)
        self.assertEqual(self.view(recording), [(name, {"pid": 5}) for name in names.values()])

    def test_switch_records_stand_in_for_sched_switch(self):
        recording = Recording().name(7, "a").name(8, "b").sample("demo:tick", 1, 0)
        recording.side(15, recording.pack("ii", 8, 8), 10, tid=7, misc=3 << 13)
        recording.side(15, recording.pack("ii", 7, 7), 11, tid=8)
        recording.side(15, recording.pack("ii", 0, 0), 20, tid=8, misc=1 << 13)
        switches = [(f["prev_comm"], f["prev_state"], f["next_tid"]) for _, f in self.only(recording, "sched_switch")]
        self.assertEqual(switches, [("a", 256, 8), ("b", 1, 0)])
        self.assertEqual(self.json("info", "--json", self.tmp / "perf.data")["events"], 1)


class SystemCalls(ViewCase):
    def test_openat_on_every_machine(self):
        for machine, order, long, number in [
                ("x86_64", "<", 8, 257), ("i686", "<", 4, 295), ("armv7l", "<", 4, 322), ("aarch64", "<", 8, 56),
                ("s390x", ">", 8, 288), ("riscv64", "<", 8, 56), ("ppc64", ">", 8, 286), ("ppc64le", "<", 8, 286)]:
            for named in machine, None:
                with self.subTest(machine=machine, named=named):
                    recording = Recording(order, long, named).call(5, number, -100, 0x5000, 2, 0x101a4, ret=-2)
                    self.assertEqual(self.view(recording), [
                        ("syscall_entry_openat", {"dfd": -100, "filename": "(unknown)", "flags": 2, "mode": 0o644,
                                                  "filename_address": 0x5000}),
                        ("syscall_exit_openat", {"ret": -2})])

    def test_a_64_bit_argument_takes_a_pair_of_registers(self):
        for machine, order, number, rest in ("i686", "<", 180, [2, 1]), ("armv7l", "<", 180, [9, 2, 1]), \
                                            ("ppc", ">", 179, [9, 1, 2]):
            recording = Recording(order, 4, machine).call(5, number, 3, 0x10, 20, *rest)
            self.assertEqual(self.view(recording)[0],
                             ("syscall_entry_pread64", {"fd": 3, "count": 20, "pos": 2**32 + 2, "buf": 0x10}))

    def test_an_unknown_machine_or_number_is_not_guessed(self):
        recording = Recording(machine=None).call(5, 1, 7).call(8, 1000, 7)
        self.assertEqual([(name, fields["id"]) for name, fields in self.only(recording, "*entry*")],
                         [("syscall_entry_unknown", 1), ("syscall_entry_unknown", 1000)])
        self.assertIn("--machine", self.sextant("info", self.tmp / "perf.data").stderr)
        self.assertEqual([name for name, _ in self.only(recording, "*entry*", "--machine", "X86_64")],
                         ["syscall_entry_write", "syscall_entry_unknown"])

    def names(self, recording):
        return [name.replace("syscall_", "") for name, _ in self.only(recording, "*syscall*")]

    def test_the_width_follows_fork_and_exec(self):
        for machine, execve, write, exit_number in ("x86_64", 59, 1, 59), ("aarch64", 221, 64, 11):
            recording = Recording(machine=machine).name(7, "old").vdso(7, 32).call(10, 4).fork(8, 7, 20).call(30, 4, tid=8)
            recording.sample("raw_syscalls:sys_enter", 40, 11, [], tid=8).name(8, "new", 41, is_exec=True).vdso(8, 64, 42)
            recording.sample("raw_syscalls:sys_exit", 43, exit_number, 0, tid=8, cpu=1).call(50, write, tid=8).call(60, 4)
            compat, native = ["compat_entry_write", "compat_exit_write"], ["entry_write", "exit_write"]
            self.assertEqual(self.names(recording), 2 * compat + ["compat_entry_execve", "exit_execve"] + native + compat)

    def test_without_task_records_the_width_comes_from_the_events(self):
        recording = Recording().call(10, 20, tid=5).call(20, 4, 1, 0xffd01000, 3, tid=5)
        recording.call(30, 1, 1, 0xf7000000, tid=6).call(40, 1, 1, 0x7fff00001000, tid=6)
        self.assertEqual(self.names(recording)[::2],
                         ["compat_entry_getpid", "compat_entry_write", "entry_write", "entry_write"])

    def test_a_call_recorded_both_ways_appears_once(self):
        for named, expected in (20, ["/etc/motd"] * 20), (2, ["(unknown)"] * 20):
            recording = Recording()
            for i in range(20):
                recording.call(10 * i + 1, 257, -100, 0x5000)
                if i < named:
                    recording.sample("syscalls:sys_enter_openat", 10 * i, 257, -100, 0x5000, 0, 0, "/etc/motd")
            self.assertEqual([f["filename"] for _, f in self.only(recording, "syscall_entry_*")], expected)

    def test_numbers_agree_with_the_kernels_table(self):
        if not (table := support.SHARED / "traces/ports/syscall-numbers.tsv").exists():
            support.missing(table)
        rows = list(csv.DictReader(table.read_text().splitlines(), delimiter="\t"))
        for machine in "x86_64", "s390x", "arm", "aarch64":
            recording = Recording(long=4 if machine == "arm" else 8, machine=machine)
            calls = [row for row in rows if row[machine] != "-" and int(row[machine]) < 1024]
            for time, row in enumerate(calls):
                recording.sample("raw_syscalls:sys_exit", time, int(row[machine]), 0)
            names = [name.removeprefix("exit_") for name in self.names(recording)]
            self.assertNotIn("unknown", names)
            # LTTng uses the kernel's function names, which differ for some old calls.
            same = sum(name == row["name"] for name, row in zip(names, calls))
            self.assertGreater(same, len(calls) * (0.8 if machine == "arm" else 0.96))


class OldLttng(support.Case):
    def test_raw_calls_and_old_names_reach_the_view(self):
        trace = support.shared("public/ctf.tar.zst") / "ctf/ctf-testsuite/stream/pass/lttng-modules-trace"
        names = {event["name"] for event in self.events(trace, "--names", "lttng", "--machine", "x86_64")}
        self.assertLessEqual({"syscall_entry_read", "syscall_exit_read", "irq_softirq_entry"}, names)
        self.assertFalse({"syscall_entry_enter", "sys_enter", "softirq_entry"} & names)


class StateDump(ViewCase):
    def threads(self, recording, *options):
        return [(f["tid"], f["pid"], f["ppid"], f["name"]) for _, f in self.only(recording, "*process_state", *options)]

    def test_it_has_the_threads_that_live_at_its_time(self):
        recording = Recording().fork(7, 1).name(7, "app").fork(9, 7, pid=7).name(9, "sleeper", pid=7)
        recording.fork(8, 7, 20).name(7, "renamed", 30).exit(9, 35).sample("demo:tick", 10, 0).sample("demo:tick", 50, 0)
        self.assertEqual(self.threads(recording), [(7, 7, 1, "app"), (9, 7, 1, "sleeper")])
        self.assertEqual(self.threads(recording, "--begin", "+30ns"), [(7, 7, 1, "renamed"), (8, 8, 7, "app")])

    def test_a_thread_whose_name_comes_before_its_fork_is_there_once(self):
        recording = Recording().name(9, "early", pid=7).fork(9, 7, pid=7).sample("demo:tick", 10, 0)
        self.assertEqual(self.threads(recording), [(9, 7, -1, "early")])

    def test_a_cut_of_an_lttng_trace_gets_one_too(self):
        recording = Recording().name(7, "app").sample("sched:sched_process_fork", 10, "app", 7, "app", 8)
        recording.sample("sched:sched_switch", 20, "app", 7, 120, 1, "child", 8, 120).sample("demo:tick", 50, 0)
        self.sextant("convert", recording.save(self.tmp / "perf.data"), "-o", self.tmp / "whole")
        self.sextant("convert", self.tmp / "whole", "--begin", "+30ns", "-o", self.tmp / "cut")
        self.assertEqual([(e["fields"]["tid"], e["fields"]["name"]) for e in self.events(self.tmp / "cut", "-e", "*_state")],
                         [(7, "app"), (8, "child")])

    def test_it_names_interrupts_and_disks(self):
        events = dict(self.view(perfdata.everything()))
        self.assertEqual(events["lttng_statedump_interrupt"], {"irq": 11, "name": "eth0", "action": "eth0", "tid": -1})
        self.assertEqual(events["lttng_statedump_block_device"], {"dev": 8 << 20 | 17, "diskname": "sdb1"})


support.main()
