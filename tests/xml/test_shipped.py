"""The analyses that ship, and those that new-analysis drafts."""
from collections import Counter

import support
from kit import *

SHIPPED = sorted((support.PROJECT / "analyses").glob("*.xml"))


def switch(time, on, tid):
    return event(time, "sched_switch", on=on, prev_comm="a", prev_tid=1, prev_prio=20, prev_state=0,
                 next_comm="b", next_tid=tid, next_prio=20)


class Shipped(Case):
    def text(self, *lines):
        file = self.tmp / "trace.txt"
        file.write_text("# tracer: nop\n" + "".join(
            f"  app-{tid}  [000] .....  0.{time:06}: {text}\n" for time, (tid, text) in enumerate(lines, 1)))
        return file

    def test_they_validate_against_trace_compass(self):
        validate(self, *SHIPPED)

    def test_each_says_what_to_record(self):
        trace = self.trace(event(1, "other"))
        for file in SHIPPED:
            self.rows(trace, file.stem, warns=True)
            self.assertRegex(self.warnings, rf"^sextant: {file.stem}: the trace has none of its events; record \S+( \S+)+\n$")

    def test_cpu_power(self):
        trace = self.text((0, "cpu_idle: state=1 cpu_id=0"), (0, "cpu_frequency: state=800000 cpu_id=3"),
                          (0, "cpu_idle: state=4294967295 cpu_id=0"))
        self.assertEqual(self.rows(trace, "cpu-power"), [
            "CPUs/0/Idle 1000 2999 int 1", "CPUs/0/Idle 3000 3000 int -1", "CPUs/3/Frequency 2000 3000 long 800000"])

    def test_a_task_may_end_on_another_cpu(self):
        a, b = (dict(vpid=1, vtid=tid, procname="w") for tid in (2, 3))
        trace = self.trace(event(1, "rt:task_label", context=a, id=5, label="gemm"),
                           event(2, "rt:task_begin", on=0, context=a, id=5),
                           event(3, "rt:task_begin", on=1, context=b, id=6),
                           event(4, "rt:task_end", on=1, context=a, id=5),
                           event(5, "rt:task_end", on=1, context=b, id=6))
        self.assertEqual(self.rows(trace, "user-tasks", "--path", "*/Task"), [
            "CPUs/0/Task 2 3 string gemm", "CPUs/1/Task 3 4 string 6",
            "Threads/2/Task 2 3 string gemm", "Threads/3/Task 3 4 string 6"])
        self.assertIn("w (3)", self.rows(trace, "user-tasks", "--view", "user-tasks.threads"))

    def test_markers(self):
        marks = [(1, "E"), (1, "B|1|outer"), (1, "B|1|in|ner"), (2, "S|1|load|9"), (1, "Elephant"), (1, "E|1"),
                 (1, "C|1|queue|2.5"), (1, "C|1|bad|x"), (1, "F|1|load|9"), (1, "E"), (1, "hello")]
        trace = self.text(*((tid, f"tracing_mark_write: {text}") for tid, text in marks))
        self.assertEqual(self.rows(trace, "markers", "--segments"), [
            "2000 10000 outer depth int 1 tid long 1", "3000 6000 in|ner depth int 2 tid long 1",
            "4000 9000 load depth int 1"])
        self.assertEqual(self.rows(trace, "markers", "--path", "Counters/*"), ["Counters/queue (1) 7000 11000 double 2.5"])

    def test_function_calls_of_a_program(self):
        thread = dict(vtid=2, procname="w")
        trace = self.trace(event(1, "lttng_ust_cyg_profile_fast:func_entry", context=thread, addr=0x40),
                           event(4, "lttng_ust_cyg_profile_fast:func_exit", context=thread))
        self.assertEqual(self.rows(trace, "function-calls", "--view", "function-calls.stacks"),
                         ["w (2)", "w (2)/1", "w (2)/1 1 3 64 0x40"])

    def test_futex_waits_skip_wakes_and_survive_a_lost_exit(self):
        def call(time, on, op):
            return event(time, "syscall_entry_futex", on=on, uaddr=64, op=op)

        def back(time, on, ret):
            return event(time, "syscall_exit_futex", on=on, ret=ret)
        trace = self.trace(switch(1, 0, 7), switch(2, 1, 8), call(3, 0, 128), call(4, 0, 393), call(5, 1, 129),
                           back(6, 1, 1), back(9, 0, -110), domain="kernel")
        self.assertEqual(self.rows(trace, "futex-waits", "--segments"), ["4 9 wait ret long -110 tid int 7 uaddr long 64"])

    def test_block_requests_with_a_requeue_and_a_flush(self):
        def request(time, what, sector, count, rwbs):
            return event(time, f"block_rq_{what}", dev=8 << 20 | 16, sector=sector, nr_sector=count, rwbs=rwbs)
        trace = self.trace(request(1, "issue", 0, 8, 4), request(2, "issue", 0, 8, 4), request(3, "issue", 0, 0, 256),
                           request(4, "issue", 64, 8, 33), request(5, "complete", -1, 0, 256),
                           request(6, "complete", 64, 8, 33), request(7, "complete", 0, 8, 4), domain="kernel")
        self.assertEqual([row.split(" sector ")[0] for row in self.rows(trace, "block-requests", "--segments")],
                         ["2 7 read disk string 8:16", "3 5 flush disk string 8:16", "4 6 write disk string 8:16"])
        self.assertEqual(self.rows(trace, "block-requests", "--path", "*/In flight")[-1].split()[-1], "0")


class Recordings(Case):
    def test_function_graph_gives_the_same_calls_from_both_its_files(self):
        folder = support.case("ftrace/dat-function-graph")
        binary, text = (Counter(row.split(" ", 2)[2] for row in self.rows(folder / name, "function-calls", "--segments"))
                        for name in ("trace.dat", "trace.txt"))
        self.assertGreater(text.total(), 2000)
        self.assertEqual(text - binary, binary - text)

    def from_each_tracer(self, *options):
        folder = support.case("triple/triple-a")
        return [[row.split() for row in self.rows(folder / name, *options)] for name in ("lttng", "perf.data", "trace.dat")]

    def assert_same_but_for_the_ends(self, runs):
        """The three tracers started and stopped at different times."""
        shortest = min(runs, key=len)
        for run in runs:
            self.assertIn(" ".join(shortest), " ".join(run))

    def test_cpu_power_is_the_same_from_each_tracer(self):
        results = self.from_each_tracer("cpu-power")
        paths = {row[0] for row in results[0]}
        self.assertEqual(len(paths), 8)
        for path in paths:
            with self.subTest(path):
                runs = [[row[-1] for row in rows if row[0] == path] for rows in results]
                self.assertGreater(min(map(len, runs)), 0)
                self.assert_same_but_for_the_ends(runs)

    def test_segments_are_the_same_from_each_tracer(self):
        for name in "block-requests", "futex-waits":
            with self.subTest(name):
                lttng, *others = (Counter(" ".join(row[2:]) for row in rows)
                                  for rows in self.from_each_tracer(name, "--segments"))
                self.assertGreater(lttng.total(), 10)
                for other in others:
                    self.assertLessEqual(((lttng - other) + (other - lttng)).total(), lttng.total() / 200)


class Drafts(Case):
    def draft(self, trace, *options):
        file = self.tmp / "new.xml"
        file.write_text(self.sextant("new-analysis", trace, *options).stdout)
        return file

    def tasks(self):
        return self.trace(event(1, "rt:task_begin", on=1, id=5, label="gemm"), event(4, "rt:task_end", on=1, id=5),
                          event(6, "rt:tick"))

    def test_a_draft_works_on_the_real_fields(self):
        trace = self.tasks()
        file = self.draft(trace, "-e", "rt:task_*")
        self.assertIn("id = 5", file.read_text())
        self.assertEqual(self.rows(trace, file), ["CPUs/1 1 3 string gemm", "CPUs/1/Count 1 3 long 1", "CPUs/1/Count 4 6 long 2"])
        self.assertEqual(self.rows(trace, file, "--view", "my-analysis.states"), ["1", "1 1 3 -2147483648 gemm"])
        self.assertEqual(len(self.rows(trace, file, "--view", "my-analysis.rate")), 100)
        validate(self, file)

    def test_an_event_without_fields(self):
        trace = self.tasks()
        self.assertEqual(self.values(trace, self.draft(trace, "-e", "rt:tick"))["CPUs/0"], "string rt:tick")

    def test_odd_names_and_values_stay_text(self):
        trace = self.trace(event(1, 'a+b<"&(--*', text="--> <x> \x01\udcff\uffff ---"), event(2, "aab"))
        file = self.draft(trace, "-e", "a+*", "--id", '<">')
        self.assertEqual(self.values(trace, file, "--analysis", '<">')["CPUs/0/Count"], "long 1")

    def test_an_unknown_event_gets_the_nearest_names(self):
        self.assertIn("rt:tick", self.sextant("new-analysis", self.tasks(), "-e", "rt:tikc", status=2).stderr)
        self.sextant("new-analysis", self.tasks(), status=2)

    def test_a_file_is_replaced_only_with_force(self):
        file = self.tmp / "mine.xml"
        file.write_text("mine")
        command = "new-analysis", self.tasks(), "-e", "rt:tick", "-o", file
        self.assertIn("--force", self.sextant(*command, status=1).stderr)
        self.assertEqual(file.read_text(), "mine")
        self.sextant(*command, "--force")
        self.assertIn("<tmfxml>", file.read_text())

    def test_every_event_of_a_kernel(self):
        trace = support.case("triple/triple-a") / "perf.data"
        self.assertGreater(len(self.rows(trace, self.draft(trace, "-e", "*"), "--at", "+50%")), 4)


if __name__ == "__main__":
    support.main()
