"""`sextant state`: the kernel's rules on small traces, and the command's options."""
import support
from machine import *


class Rules(TraceCase):
    def test_a_sleep_in_a_system_call(self):
        history = self.history(
            (0, 0, 0, switch(0, "R", 7)), (5, 0, 7, enter("write")), (8, 0, 7, leave("write")),
            (10, 0, 7, enter("read")), (20, 0, 7, switch(7, "S", 0)),
            (30, 0, 0, irq_entry(4)), (40, 0, 0, waking(7, 0)), (45, 0, 0, wakeup(7, 0)),
            (50, 0, 0, irq_exit(4)), (60, 0, 0, switch(0, "R", 7)), (70, 0, 7, leave("read")))
        self.assertEqual(history.changes("Threads/7"), [
            (0, USER), (5, SYSCALL), (8, USER), (10, SYSCALL), (20, BLOCKED), (40, WAIT_CPU),
            (60, SYSCALL), (70, USER)])
        self.assertEqual(history.changes("Threads/7/System_call"),
                         [(5, "write"), (8, None), (10, "read"), (70, None)])
        self.assertEqual(history.changes("CPUs/0")[3:], [
            (10, CPU_SYSCALL), (20, CPU_IDLE), (30, CPU_IRQ), (50, CPU_IDLE), (60, CPU_SYSCALL),
            (70, CPU_USER)])
        self.assertEqual(history.changes("IRQs/4\\/dev4"), [(30, 0), (50, None)])
        self.assertEqual(history.at("Threads/7/Prio", 0), 20)

    def test_every_prev_state(self):
        for letter, state in {"R": WAIT_CPU, "R+": WAIT_CPU, "S": BLOCKED, "D": BLOCKED,
                              "T": BLOCKED, "t": BLOCKED, "I": BLOCKED, "P": BLOCKED,
                              "X": None, "Z": None}.items():
            with self.subTest(letter):
                history = self.history((0, 0, 0, switch(0, "R", 7)), (9, 0, 7, switch(7, letter, 0)))
                self.assertEqual(history.at("Threads/7", 9), state)

    def test_a_start_inside_a_long_system_call(self):
        """Its intervals fill many blocks, on two CPUs, before the exit comes."""
        lines = []
        for i in range(500):
            lines += [(20 * i, i % 2, 8 + i % 2, switch(8 + i % 2, "R", 7)),
                      (20 * i + 10, i % 2, 7, switch(7, "R+", 8 + i % 2))]
        history = self.history(*lines, (10000, 0, 8, switch(8, "R", 7)), (10010, 0, 7, leave("read")))
        self.assertEqual(history.changes("Threads/7/System_call"), [(0, "read"), (10010, None)])
        for i in range(500):
            self.assertEqual(history.at("Threads/7", 20 * i), SYSCALL)
            self.assertEqual(history.at(f"CPUs/{i % 2}", 20 * i), CPU_SYSCALL)
            self.assertEqual(history.at(f"CPUs/{i % 2}", 20 * i + 10), CPU_USER)

    def test_a_start_inside_a_softirq(self):
        history = self.history(
            (0, 0, 7, waking(8, 0)), (10, 0, 7, irq_entry(4)), (20, 0, 7, irq_exit(4)),
            (30, 0, 7, softirq("exit", 3)), (40, 0, 7, switch(7, "R+", 8)))
        self.assertEqual(history.changes("Threads/7"), [(0, INTERRUPTED), (30, USER), (40, WAIT_CPU)])
        self.assertEqual(history.changes("CPUs/0"),
                         [(0, CPU_SOFTIRQ), (10, CPU_IRQ), (20, CPU_SOFTIRQ), (30, CPU_USER)])

    def test_a_start_inside_a_handler(self):
        history = self.history((0, 0, 7, waking(8, 0)), (20, 0, 7, irq_exit(4)),
                               (40, 0, 7, switch(7, "R+", 8)))
        self.assertEqual(history.changes("CPUs/0"), [(0, CPU_IRQ), (20, CPU_USER)])

    def test_a_wake_up_before_the_switch_out(self):
        for early in [waking(7, 0)], [wakeup(7, 0)]:
            history = self.history(
                (0, 0, 0, switch(0, "R", 7)), (10, 1, 8, *early), (20, 0, 7, switch(7, "S", 0)),
                (30, 0, 0, switch(0, "R", 7)))
            self.assertEqual(history.changes("Threads/7"), [(0, USER), (20, WAIT_CPU), (30, USER)])

    def test_a_wake_up_that_prevents_a_sleep_does_not_end_the_next(self):
        history = self.history(
            (0, 0, 0, switch(0, "R", 7)), (10, 1, 8, waking(7, 0)), (12, 1, 8, wakeup(7, 0)),
            (20, 0, 7, switch(7, "S", 0)), (50, 1, 8, waking(7, 0)), (60, 0, 0, switch(0, "R", 7)))
        self.assertEqual(history.changes("Threads/7"),
                         [(0, USER), (20, BLOCKED), (50, WAIT_CPU), (60, USER)])

    def test_the_queue_of_sched_waking_is_only_a_guess(self):
        history = self.history((0, 0, 7, switch(7, "S", 0)), (10, 0, 0, waking(7, 0)),
                               (20, 1, 0, switch(0, "R", 7)))
        self.assertEqual(history.changes("Threads/7/Current_cpu_rq"), [(10, 1)])

    def test_a_reused_id_inherits_nothing_and_survives_a_late_free(self):
        history = self.history(
            (0, 0, 0, switch(0, "R", 7)), (5, 0, 7, enter("read")), (10, 0, 7, process("exit", 7)),
            (20, 0, 7, switch(7, "X", 8)), (25, 0, 8, enter("clone")), (30, 0, 8, fork(8, 7)),
            (40, 0, 8, process("free", 7)), (50, 0, 8, switch(8, "R+", 7)))
        self.assertEqual(history.changes("Threads/7")[2:], [(20, None), (30, WAIT_CPU), (50, SYSCALL)])
        self.assertEqual(history.at("Threads/7/System_call", 40), "clone")
        self.assertEqual(history.at("Threads/7/Exec_name", 40), "t8")
        self.assertEqual(history.changes("Threads/7/PPID"), [(30, 8)])

    def test_exec_by_a_second_thread(self):
        history = self.history(
            (0, 0, 0, switch(0, "R", 8)), (5, 0, 8, enter("execve")), (10, 1, 7, switch(7, "Z", 0)),
            (20, 0, 7, "sched_process_exec: filename=/bin/a-very-long-program pid=7 old_pid=8"),
            (30, 0, 7, leave("execve")))
        self.assertEqual(history.changes("Threads/7"), [(20, SYSCALL), (30, USER)])
        self.assertEqual(history.changes("Threads/8"), [(0, USER), (5, SYSCALL), (20, None)])
        self.assertEqual(history.changes("CPUs/0/Current_thread"), [(0, 8), (20, 7)])
        self.assertEqual(history.at("Threads/7/Exec_name", 20), "a-very-long-pro")

    def test_lost_events(self):
        history = self.history(
            (0, 0, 6, switch(6, "S", 7)), (1, 1, 0, switch(0, "R", 8)), (10, 0, 7, enter("read")),
            (20, 1, 8, enter("write")), lost(0), (50, 0, 9, switch(9, "S", 7)))
        self.assertEqual(history.changes("Threads/7"), [(0, USER), (10, SYSCALL), (11, UNKNOWN), (50, USER)])
        self.assertEqual(history.changes("Threads/6"), [(0, BLOCKED), (11, UNKNOWN)])
        self.assertEqual(history.changes("Threads/8"), [(1, USER), (20, SYSCALL)])
        self.assertEqual(history.changes("CPUs/0/Current_thread"), [(0, 7), (11, None), (50, 7)])

    def test_a_missing_switch(self):
        history = self.history((0, 0, 0, switch(0, "R", 7)), (10, 0, 7, enter("read")),
                               (50, 0, 8, enter("write")))
        self.assertEqual(history.changes("CPUs/0/Current_thread"), [(0, 7), (11, None), (50, 8)])
        self.assertEqual(history.at("Threads/7", 11), UNKNOWN)

    def test_a_recording_of_one_process_knows_nothing_of_the_others(self):
        history = self.history((0, 0, 7, waking(9, 1)), (10, 0, 7, switch(7, "R+", 8)),
                               (50, 0, 7, switch(7, "S", 8)), (90, 1, 6, enter("read")))
        self.assertEqual(history.changes("Threads/7"), [(0, USER), (10, WAIT_CPU), (11, UNKNOWN), (50, BLOCKED)])
        self.assertEqual(history.changes("Threads/8"), [(10, USER), (11, UNKNOWN), (50, USER), (51, UNKNOWN)])
        self.assertEqual(history.changes("Threads/9"), [(0, WAIT_CPU), (1, UNKNOWN)])

    def test_nothing_is_known_between_two_recordings(self):
        first = self.write((0, 0, 6, switch(6, "S", 7)), (10, 0, 7, irq_entry(4))).rename(self.tmp / "first.txt")
        second = self.write((500, 0, 7, switch(7, "S", 6)), (600, 0, 6, irq_entry(4)))
        history = History(self.sextant("state", first, second, "--format", "tsv", "--offset", f"{second}=0").stdout)
        self.assertEqual(history.changes("CPUs/0/Current_thread"), [(0, 7), (11, None), (500, 6)])
        self.assertEqual(history.changes("Threads/6")[:3], [(0, BLOCKED), (11, UNKNOWN), (500, USER)])

    def test_a_call_with_no_exit_does_not_last(self):
        history = self.history((0, 0, 0, switch(0, "R", 7)), (10, 0, 7, enter("read")),
                               (50, 0, 7, enter("write")), (60, 0, 7, leave("write")))
        self.assertEqual(history.changes("Threads/7"), [(0, USER), (50, SYSCALL), (60, USER)])

    def test_a_line_stays_busy_while_any_cpu_handles_it(self):
        history = self.history(
            (0, 0, 0, switch(0, "R", 7)), (10, 0, 7, irq_entry(4)), (20, 1, 0, irq_entry(4)),
            (25, 1, 0, softirq("raise", 3)), (30, 1, 0, irq_exit(4)), (35, 1, 0, softirq("entry", 3)),
            (40, 0, 7, irq_exit(4)), (50, 1, 0, softirq("exit", 3)))
        self.assertEqual(history.changes("IRQs/4\\/dev4"), [(10, 0), (20, 1), (30, 0), (40, None)])
        self.assertEqual(history.changes("Soft_IRQs/3"), [(25, 1), (35, 8), (50, None)])

    def test_handlers_past_their_limits(self):
        history = self.history((0, 0, 0, switch(0, "R", 7)), *((n, 0, 7, irq_entry(n)) for n in range(1, 18)),
                               (20, 0, 7, irq_exit(1)), (30, 0, 7, irq_entry(4) + "x" * 500))
        self.assertEqual(history.changes("IRQs/16\\/dev16"), [(16, 0), (17, None)])
        self.assertEqual(history.changes("CPUs/0")[1:], [(1, CPU_IRQ), (20, CPU_USER), (30, CPU_IRQ)])
        self.assertEqual(history.at("IRQs/4\\/dev4" + "x" * 124, 30), 0)

    def test_frequencies(self):
        history = self.history((0, 0, 0, switch(0, "R", 7)),
                               (10, 0, 7, "cpu_frequency: state=3000000 cpu_id=1"),
                               (20, 0, 7, "cpu_frequency: state=800000 cpu_id=1"))
        self.assertEqual(history.changes("CPUs/1/Frequency"), [(10, 3 * 10**9), (20, 8 * 10**8)])
        self.assertEqual(history.changes("CPUs/1/Min frequency"), [(0, 8 * 10**8)])
        self.assertEqual(history.changes("CPUs/1/Max frequency"), [(0, 3 * 10**9)])


class Command(TraceCase):
    def setUp(self):
        super().setUp()
        self.trace = self.write((0, 0, 0, switch(0, "R", 7)), (1500, 0, 7, switch(7, "S", 10)),
                                (3000, 0, 10, switch(10, "R+", 7)))

    def test_at_prints_whole_intervals_of_matching_paths(self):
        done = self.sextant("state", self.trace, "--at", "+60%", "--path", "Threads/?", "--path", "Threads/10")
        self.assertEqual(done.stdout.splitlines(), [
            "ATTRIBUTE           START    DURATION  VALUE",
            "Threads/7   100.000001500     1.50 us  1 (blocked)",
            "Threads/10  100.000001500     1.50 us  2 (running)"])

    def test_tsv_is_sorted_by_bytes(self):
        lines = self.sextant("state", self.trace, "--format", "tsv", "--end", "+1us").stdout.splitlines()
        self.assertEqual(lines, sorted(lines))
        self.assertIn("CPUs/0/Current_thread\t100000000000\t100000001499\tint\t7", lines)

    def test_mistakes_are_explained(self):
        for words, status, message in [
            (["--path", "Thread/7"], 1, "Threads/7"),
            (["--at", "5"], 2, "it runs from 100.000000000 to 100.000003000"),
            (["--at", "+0", "--begin", "+0"], 2, "do not go together"),
            (["--segments"], 2, "needs --xml"),
        ]:
            with self.subTest(words):
                done = self.sextant("state", self.trace, *words, status=status)
                self.assertIn(message, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_no_switches_gives_the_record_command(self):
        done = self.sextant("state", self.write((0, 0, 7, enter("read"))), status=1)
        self.assertIn("trace-cmd record -C mono -e sched:sched_switch", done.stderr)

    def test_a_name_stays_text(self):
        trace = self.write((0, 0, 0, switch(0, "R", 7).replace("t7", "a\x1b[2J\\b")))
        self.assertIn("a\\x1b[2J", self.sextant("state", trace).stdout)
        self.assertIn("\ta\x1b[2J\\\\b\n", self.sextant("state", trace, "--format", "tsv").stdout)


if __name__ == "__main__":
    support.main()
