"""`sextant why` on small traces."""
import support
from machine import *


def summary(parts):
    return [(part["text"], part["duration_ns"]) for part in parts]


def setprio(tid, old, new):
    return f"sched_pi_setprio: comm={name(tid)} pid={tid} oldprio={old} newprio={new}"


# 7 waits for 8, which waits for a disk and then for 9 to leave its CPU.
CHAIN = [
    (0, 0, 0, switch(0, "R", 7)), (0, 1, 0, switch(0, "R", 8)), (50, 0, 7, enter("futex")),
    (60, 1, 8, enter("read")), (100, 0, 7, switch(7, "S", 0)), (200, 1, 8, switch(8, "D", 9)),
    (690, 1, 9, softirq("entry", 4)), (695, 1, 9, "block_rq_complete: 254,0 R () 4096 + 8 [0]"),
    (700, 1, 9, waking(8, 1)), (710, 1, 9, softirq("exit", 4)), (900, 1, 9, switch(9, "R+", 8)),
    (1000, 1, 8, waking(7, 0)), (1100, 0, 0, switch(0, "R", 7)), (1200, 0, 7, leave("futex"))]


class Why(TraceCase):
    def why(self, lines, *words):
        return self.json("why", self.write(*lines), "--json", *X86, *words)

    def test_the_longest_wait_as_a_tree(self):
        self.assertEqual(self.sextant("why", self.write(*CHAIN), "--thread", 7, *X86).stdout, """\
t7 (7), its longest wait: 1.00 us from 100.000000100 to 100.000001100

   900 ns  90.0%  blocked in futex, woken by t8 (8)
   500 ns  50.0%  |- t8 (8) blocked in read, woken by disk 254,0 (read at sector 4096)
   200 ns  20.0%  |- t8 (8) running in read, 2 times
   200 ns  20.0%  `- t8 (8) waiting for a CPU after a wake-up, behind t9 (9)
   100 ns  10.0%  waiting for a CPU after a wake-up, while that CPU was idle
""")

    def test_the_critical_path(self):
        path = self.why(CHAIN, "-t", "t7")["path"]
        self.assertEqual([(segment["tid"], segment["state"], segment["end_ns"] - START) for segment in path], [
            (8, "running", 200), (8, "blocked", 700), (8, "waking", 900), (8, "running", 1000),
            (7, "waking", 1100)])
        self.assertEqual((path[1]["by"], path[1]["operation"], path[1]["sector"]), ("disk", "read", 4096))

    def test_an_interval_that_ends_inside_a_sleep_still_names_the_waker(self):
        answer = self.why(CHAIN, "-t", "0x7", "--begin", "+80ns", "--end", "+300ns")
        self.assertEqual(summary(answer["parts"]),
                         [("blocked in futex, woken by t8 (8)", 200), ("running", 20)])
        self.assertEqual([part["duration_ns"] for part in answer["parts"][0]["parts"]], [100, 100])

    def test_interrupted_and_preempted(self):
        answer = self.why(CHAIN, "-t", 9, "--begin", "+200ns")
        self.assertEqual([summary(part["parts"]) for part in answer["parts"]], [
            [("running outside system calls", 680)], [("preempted by t8 (8)", 300)],
            [("interrupted by softirq BLOCK", 20)]])

    def test_each_kind_of_waker(self):
        timer = "hrtimer=0xffff0000 function=hrtimer_wakeup now=1"
        packet = "net_dev_queue: dev={} skbaddr=0xffff0000 len=60"
        for before, text in [
            ([f"hrtimer_expire_entry: {timer}"], "woken by a timer"),
            ([irq_entry(4)], "woken by interrupt 4/dev4"),
            ([packet.format("eth0"), softirq("entry", 3)], "woken by softirq NET_RX"),
            ([packet.format("lo"), softirq("entry", 3)], "woken by a packet from t8 (8)"),
            ([irq_entry(4), irq_exit(4)], "woken by t8 (8)"),
        ]:
            lines = [(0, 0, 7, switch(7, "S", 8)), *((10, 0, 8, text) for text in before),
                     (20, 0, 8, waking(7, 0))]
            self.assertEqual(summary(self.why(lines, "-t", 7)["parts"]), [(f"blocked, {text}", 20)])

    def test_a_waker_that_was_forked_during_the_sleep(self):
        answer = self.why([(0, 0, 7, switch(7, "S", 8)), (30, 0, 8, fork(8, 9)),
                           (35, 0, 8, switch(8, "S", 9)), (45, 0, 9, waking(7, 0))], "-t", 7)
        self.assertEqual([(segment["tid"], segment["state"]) for segment in answer["path"]],
                         [(8, "running"), (9, "waking"), (9, "running")])

    def test_two_threads_with_one_id_are_kept_apart(self):
        lines = [(0, 0, 7, fork(7, 8)), (10, 0, 7, switch(7, "R", 8)),
                 (20, 0, 8, switch(8, "X", 7).replace("t8", "old")), (30, 0, 7, fork(7, 8)),
                 (40, 0, 7, switch(7, "R", 8)), (45, 0, 8, switch(8, "S", 7).replace("t8", "new"))]
        self.assertEqual(summary(self.why(lines, "-t", 7, "--begin", "+0")["parts"][1]["parts"]),
                         [("preempted by old (8)", 10), ("preempted by new (8)", 5)])

    def test_spinning_on_a_boosted_owner(self):
        answer = self.why([
            (0, 0, 0, switch(0, "R", 7)), (0, 1, 0, switch(0, "R", 8)), (10, 0, 7, setprio(8, 120, 19)),
            (90, 1, 8, setprio(8, 19, 120)), (100, 0, 7, switch(7, "S", 0))], "-t", 7, "--begin", "+0")
        self.assertEqual(summary(answer["parts"]), [("running, spinning on a lock of t8 (8)", 80), ("running", 20)])
        self.assertEqual((answer["path"][1]["tid"], answer["path"][1]["prio"]), (8, -81))

    def test_lost_events_are_unknown_time_and_a_note(self):
        answer = self.why([(0, 0, 7, switch(7, "S", 8)), (9, 0, 8, enter("read")), lost(0),
                           (50, 0, 8, switch(8, "S", 7)), (55, 0, 7, switch(7, "X", 0)),
                           (57, 0, 0, irq_entry(4))], "-t", 7, "--begin", "+0")
        self.assertEqual([(part["state"], part["duration_ns"]) for part in answer["parts"]],
                         [("unknown", 40), ("blocked", 10), ("running", 5), ("exited", 2)])
        self.assertIn("lost events", answer["notes"][0])
        self.assertIn("No sched_waking or sched_wakeup", answer["notes"][1])
        self.assertIn("trace-cmd record", answer["notes"][2])

    def test_a_sleep_that_never_ends(self):
        answer = self.why([(0, 0, 7, switch(7, "D", 8)), (50, 0, 8, enter("read"))], "-t", 7)
        self.assertEqual(summary(answer["parts"]), [("blocked, until the trace ends", 50)])

    def test_of_namesakes_the_one_that_waited_longest(self):
        lines = [(time, cpu, tid, text.replace("t9", "t8")) for time, cpu, tid, text in CHAIN]
        answer = self.why(lines, "-t", "t8")
        self.assertEqual(answer["tid"], 8)
        self.assertIn("The others: 9.", answer["notes"][0])

    def test_a_long_chain_is_cut_with_a_note(self):
        tids = range(1, 101)
        lines = [(tid, 0, tid, switch(tid, "S", tid + 1)) for tid in tids]
        for step, tid in enumerate(reversed(tids)):
            lines += [(200 + 2 * step, 0, tid + 1, waking(tid, 0)),
                      (201 + 2 * step, 0, tid + 1, switch(tid + 1, "S", tid))]
        answer = self.why(lines, "-t", 1)
        self.assertEqual(max(segment["tid"] for segment in answer["path"]), 65)
        self.assertIn("through 64 threads", answer["notes"][0])

    def test_a_long_path_is_cut_but_the_parts_are_whole(self):
        lines = [(time, 0, 7 + time % 2, switch(7 + time % 2, "R", 8 - time % 2)) for time in range(12001)]
        answer = self.why(lines, "-t", 7, "--begin", "+0")
        self.assertEqual((len(answer["path"]), answer["path_is_cut"]), (10000, True))
        self.assertEqual([part["duration_ns"] for part in answer["parts"]], [6000, 6000])

    def test_mistakes_are_explained(self):
        for words, status, message in [
            ([], 2, "--thread is missing"),
            (["-t", "0"], 2, "idle CPUs"),
            (["-t", "99999999999999999999"], 1, "no thread has the id"),
            (["-t", "T7"], 1, "the nearest names are: t7"),
            (["-t", "7", "--begin", "200"], 2, "outside the trace"),
            (["-t", "7", "--begin", "+9ns", "--end", "+1ns"], 2, "--begin is after --end"),
        ]:
            with self.subTest(words):
                self.assertIn(message, self.sextant("why", self.write(*CHAIN), *words, status=status).stderr)

    def test_a_name_stays_text(self):
        lines = [(time, cpu, tid, text.replace("t8", '"\x1b[2J')) for time, cpu, tid, text in CHAIN]
        self.assertEqual(self.why(lines, "-t", 7)["parts"][0]["comm"], '"\x1b[2J')
        self.assertNotIn("\x1b", self.sextant("why", self.write(*lines), "-t", 7).stdout)


if __name__ == "__main__":
    support.main()
