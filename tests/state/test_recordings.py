"""States and `why` on real recordings, against Trace Compass and against the tracers' own text."""
import collections
import re
import subprocess

import support
from machine import BLOCKED, UNKNOWN, WAIT_CPU, WAIT_UNKNOWN, History

TRACERS = "trace.dat", "perf.data", "lttng"
PING, PONG, DISKIO, JOURNAL, PI_LOW, PI_HIGH, ECHO_CLIENT, ECHO_SERVER = 209, 210, 205, 137, 252, 253, 206, 211

Event = collections.namedtuple("Event", "tid cpu time name text")
Sleep = collections.namedtuple("Sleep", "begin end waking")


def report(folder):
    pattern = re.compile(r"-(\d+) +\[(\d+)\] +(\d+)\.(\d{9}): (\w+): +(.*)")
    found = map(pattern.search, (folder / "report.txt").read_text(errors="replace").splitlines())
    return [Event(int(m[1]), int(m[2]), int(m[3] + m[4]), m[5], m[6]) for m in found if m]


def sleeps(events, tid):
    begin = None
    for event in events:
        if event.name == "sched_switch" and f"next_pid={tid} " in event.text:
            begin = None
        elif event.name == "sched_switch" and re.search(f"prev_pid={tid} .*prev_state=[SD]", event.text):
            begin = event.time
        elif begin and event.name == "sched_waking" and f" pid={tid} " in event.text:
            yield Sleep(begin, event.time, event)
            begin = None


def seconds(ns):
    return f"{ns // 10**9}.{ns % 10**9:09}"


def total(parts, key, **wanted):
    return sum(part[key] for part in parts if wanted.items() <= part.items())


class TripleA(support.Case):
    @classmethod
    def setUpClass(cls):
        cls.folder = support.case("triple/triple-a")
        cls.report = report(cls.folder)

    def why(self, tid, *words, trace="trace.dat"):
        answer = self.json("why", self.folder / trace, "--thread", tid, "--json", *words)
        self.assertEqual(total(answer["parts"], "duration_ns"), answer["end_ns"] - answer["begin_ns"])
        self.assertEqual(answer["notes"], [])
        return answer

    def during(self, tid, sleep):
        return self.why(tid, "--begin", seconds(sleep.begin), "--end", seconds(sleep.end))

    def test_futex_ping_pong(self):
        for tid, other in (PING, PONG), (PONG, PING):
            theirs = [sleep.end - sleep.begin for sleep in sleeps(self.report, tid) if sleep.waking.tid == other]
            parts = self.why(tid, "--begin", "+0")["parts"]
            wanted = dict(state="blocked", syscall="futex", tid=other)
            self.assertGreater(len(theirs), 500)
            self.assertEqual(total(parts, "duration_ns", **wanted), sum(theirs))
            self.assertEqual(total(parts, "count", **wanted), len(theirs))

    def test_priority_inheritance(self):
        calls = [event for event in self.report if event.tid == PI_HIGH and event.name == "sys_enter"]
        waits = [sleep for sleep in sleeps(self.report, PI_HIGH)
                 if [call for call in calls if call.time < sleep.begin][-1].text.startswith("NR 202 ")]
        self.assertEqual([sleep.waking.tid for sleep in waits], [PI_LOW] * 3)
        for sleep in waits:
            answer = self.during(PI_HIGH, sleep)
            self.assertEqual([part["text"] for part in answer["parts"]], ["blocked in futex, woken by pi-low (252)"])
            self.assertEqual({segment["tid"] for segment in answer["path"]}, {PI_LOW})
            self.assertEqual(answer["path"][0]["prio"], 19 - 100)
        parts = self.why(PI_HIGH, "--begin", "+0")["parts"]
        boosts = sum(event.name == "sched_pi_setprio" and event.tid == PI_HIGH for event in self.report)
        self.assertEqual(total(parts, "count", state="running", tid=PI_LOW), boosts)

    def test_disk_waits(self):
        last, reads = {}, {}
        for event in self.report:
            if event.name == "sched_waking" and (m := re.match(r"254,0 R \(\) (\d+)", last.get(event.cpu, ""))):
                reads[event.time] = int(m[1])
            last[event.cpu] = event.text
        waits = [sleep for sleep in sleeps(self.report, DISKIO) if sleep.end in reads]
        self.assertGreater(len(waits), 20)
        for sleep in waits[::4]:
            (part,) = self.during(DISKIO, sleep)["parts"]
            self.assertEqual((part["by"], part["name"], part["operation"], part["sector"]),
                             ("disk", "254,0", "read", reads[sleep.end]))

    def test_the_longest_wait_leads_through_the_journal_to_the_disk(self):
        longest = max(sleep.end - sleep.begin for sleep in sleeps(self.report, DISKIO))
        for trace in TRACERS:
            part = self.why(DISKIO, trace=trace)["parts"][0]
            self.assertEqual((part["syscall"], part["tid"]), ("fdatasync", JOURNAL))
            self.assertEqual((part["parts"][0]["by"], part["parts"][0]["operation"]), ("disk", "write"))
            self.assertAlmostEqual(part["duration_ns"], longest, delta=1e6)

    def test_the_three_tracers_name_the_same_wakers(self):
        for tid, wanted in [(PING, dict(tid=PONG)), (DISKIO, dict(by="disk")),
                            (ECHO_CLIENT, dict(tid=ECHO_SERVER, operation="packet")), (202, dict(by="timer"))]:
            counts = [total(self.why(tid, "--begin", "+0", trace=trace)["parts"], "count", state="blocked", **wanted)
                      for trace in TRACERS]
            self.assertGreater(min(counts), 50)
            self.assertLessEqual(max(counts) - min(counts), max(counts) / 20, counts)

    def test_text_and_any_number_of_jobs_give_the_same_states(self):
        words = "--format", "tsv", "--path", "CPUs/*", "--path", "Threads/2??"
        first = self.sextant("state", self.folder / "trace.dat", "-j", 1, *words).stdout
        self.assertTrue(first == self.sextant("state", self.folder / "trace.dat", "-j", 3, *words).stdout)
        self.assertTrue(first == self.sextant("state", self.folder / "report.txt", *words).stdout)


class Others(support.Case):
    def history(self, trace):
        return History(self.sextant("state", trace, "--format", "tsv").stdout, 0)

    def test_states_agree_with_trace_compass(self):
        check = support.SHARED / "tools" / "check"
        if not check.exists():
            support.missing(check)
        done = subprocess.run([check, support.SEXTANT, "kernel"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout)

    def test_lttng_discards_at_the_end_of_the_packet_that_reports_it(self):
        history = self.history(support.case("lttng/lttng-discarded") / "lttng" / "kernel")
        self.assertIsNotNone(history.at("CPUs/0/Current_thread", 1798911353_330000000))
        self.assertIsNone(history.at("CPUs/0/Current_thread", 1798911353_500000000))
        self.assertIsNotNone(history.at("CPUs/0/Current_thread", 1798911353_555000000))

    def test_no_wait_is_trusted_until_every_cpu_of_a_snapshot_has_begun(self):
        history = self.history(support.case("lttng/lttng-snapshot") / "lttng")
        starts = [history.runs[f"CPUs/{cpu}/Current_thread"][0][0] for cpu in range(4)]
        middle = (min(starts) + max(starts)) // 2
        states = {history.at(path, middle) for path in list(history.runs) if re.fullmatch(r"Threads/\d+", path)}
        self.assertIn(UNKNOWN, states)
        self.assertFalse(states & {BLOCKED, WAIT_CPU})

    def test_rtems_does_not_say_why_a_thread_waits(self):
        trace = support.shared("rtems/cases.tar.zst") / "cases" / "le32-server" / "input.bin"
        runs = self.history(trace).runs
        threads = [path for path in runs if re.fullmatch(r"Threads/\d+", path)]
        states = {run[2] for path in threads for run in runs[path]}
        self.assertIn(WAIT_UNKNOWN, states)
        self.assertFalse(states & {BLOCKED, WAIT_CPU})
        answer = self.json("why", trace, "--thread", hex(int(threads[0].split("/")[1])), "--json")
        self.assertEqual([part["state"] for part in answer["parts"]], ["waiting"])

    def test_entries_whose_exits_were_not_enabled_are_ignored(self):
        trace = self.tmp / "ctf"
        self.sextant("convert", support.case("triple/triple-a") / "trace.dat", "-o", trace,
                     "-e", "sched_switch", "-e", "irq_softirq_entry", "-e", "syscall_entry_futex")
        self.assertEqual({run[2] for run in self.history(trace).runs["CPUs/0"]}, {0, 2})


if __name__ == "__main__":
    support.main()
