"""Reports on real recordings, against figures worked out here from the native tools' text."""
import collections
import functools
import re

import support

TRACERS = "perf.data", "trace.dat", "lttng"
Event = collections.namedtuple("Event", "tid cpu ts name text")


@functools.cache
def native(name):
    """The lines of `trace-cmd report` or of `perf script`."""
    text = (support.case("triple/triple-a") / name).read_text(errors="replace")
    return [Event(int(tid), int(cpu), int(seconds + ns), name, rest) for tid, cpu, seconds, ns, name, rest in
            re.findall(r"(?m)(-1|\d+) +\[(\d{3})\] +(\d+)\.(\d{9}): +(?:\w+:)?(\w+): +(.*)$", text)]


def field(event, name):
    return re.search(rf"\b{name}=([^\s\]]+)", event.text)[1]


def figures(durations):
    ordered = sorted(durations)
    return (len(ordered), sum(ordered), ordered[0], ordered[-1],
            *(ordered[-(-len(ordered) * percent // 100) - 1] for percent in (50, 90, 99)))


def pairs(events, opens, closes):
    """Durations by group. @opens gives an event's (key, group) and @closes its key, or None."""
    waiting, durations = {}, collections.defaultdict(list)
    for event in events:
        if (key := closes(event)) in waiting:
            group, since = waiting.pop(key)
            durations[group].append(event.ts - since)
        if opened := opens(event):
            waiting.setdefault(opened[0], (opened[1], event.ts))
    return {group: figures(values) for group, values in durations.items()}


def spreads(rows, *keys, count="count"):
    return {tuple(row[key] for key in keys) if keys[1:] else row[keys[0]]:
            tuple(row[name] for name in (count, "total_ns", "min_ns", "max_ns", "p50_ns", "p90_ns", "p99_ns"))
            for row in rows if row[count]}


class NativeText(support.Case):
    maxDiff = 2000

    def report(self, kind, name="trace.dat"):
        return self.json("report", kind, support.case("triple/triple-a") / name, "--json")

    def test_cpu(self):
        for name, text in ("trace.dat", "report.txt"), ("perf.data", "perf-script.txt"):
            since, wanted = {}, collections.Counter()
            for event in native(text):
                if event.name == "sched_switch":
                    prev, to = map(int, re.findall(r"(?:pid=|:)(\d+) (?:\w+_prio|\[)", event.text))
                    if prev and event.cpu in since:
                        # A leader that dies in another thread's exec leaves under that one's id.
                        tid, begin = since[event.cpu]
                        wanted[tid if re.search(r"\bX ==>", event.text) else prev] += event.ts - begin
                    since[event.cpu] = to, event.ts
            self.assertEqual({row["tid"]: row["run_ns"] for row in self.report("cpu", name)["threads"] if row["run_ns"]},
                             wanted)

    def test_sched(self):
        def switched_in(event):
            return event.name == "sched_switch" and int(field(event, "next_pid")) or None

        def preempted(event):
            if event.name == "sched_switch" and field(event, "prev_state") in ("R", "R+"):
                return (int(field(event, "prev_pid")),) * 2

        asleep = set()

        def woken(event):
            if event.name == "sched_switch":
                asleep.discard(switched_in(event))
                if not preempted(event):
                    asleep.add(int(field(event, "prev_pid")))
            elif event.name == "sched_wakeup_new" or event.name == "sched_waking" and int(field(event, "pid")) in asleep:
                return (int(field(event, "pid")),) * 2

        report = self.report("sched")
        self.assertEqual(spreads(report["preemption_threads"], "tid"), pairs(native("report.txt"), preempted, switched_in))
        # This simple count misses a thread's first wake-up, and one that overtakes its sleeper.
        ours, wanted = spreads(report["wakeup_threads"], "tid"), pairs(native("report.txt"), woken, switched_in)
        same = [tid for tid in wanted if ours[tid][0] == wanted[tid][0]]
        self.assertGreater(len(same), 50)
        self.assertEqual({tid: ours[tid] for tid in same}, {tid: wanted[tid] for tid in same})
        self.assertAlmostEqual(report["wakeup"]["total_ns"] / sum(row[1] for row in wanted.values()), 1, delta=0.03)

    def test_irq(self):
        report = self.report("irq")
        for key, begin, end, number, name in (("irqs", "irq_handler_entry", "irq_handler_exit", "irq", "name"),
                                              ("softirqs", "softirq_entry", "softirq_exit", "vec", "action"),
                                              ("raises", "softirq_raise", "softirq_entry", "vec", "action")):
            self.assertEqual(spreads(report[key], "name", count="timed" if key == "raises" else "count"), pairs(
                native("report.txt"), lambda e: e.name == begin and ((e.cpu, field(e, number)), field(e, name)),
                lambda e: e.name == end and (e.cpu, field(e, number))))

    def test_syscalls(self):
        names = {"202": "futex", "230": "clock_nanosleep", "262": "newfstatat", "44": "sendto", "75": "fdatasync"}
        calls = [(event, event.text.split()) for event in native("report.txt") if event.name.startswith("sys_")]
        rows = [row for row in self.report("syscalls")["syscalls"] if row["name"] in names.values()]
        compat = {event.tid for event, words in calls if words[1] == "243"}  # set_thread_area
        calls = [(event, words) for event, words in calls if words[1] in names and event.tid not in compat]
        wanted = pairs([event for event, _ in calls], lambda e: e.name == "sys_enter" and (e.tid, names[e.text.split()[1]]),
                       lambda e: e.name == "sys_exit" and e.tid)
        errors = collections.Counter(names[words[1]] for event, words in calls
                                     if event.name == "sys_exit" and words[3].startswith("-"))
        rows = [row for row in rows if not row["compat"]]
        self.assertGreaterEqual(len(rows), 4)
        for row in rows:
            self.assertEqual((spreads([row], "name", count="timed"), row["errors"]),
                             ({row["name"]: wanted[row["name"]]}, errors[row["name"]]))

    def test_io(self):
        def place(event):
            kind, sector, sectors = re.search(r" F?([RWF])\w* .*\(\) (\d+) \+ (\d+)", event.text).groups()
            return (kind, sector if sectors != "0" else None), dict(R="read", W="write", F="flush")[kind]

        self.assertEqual(spreads(self.report("io")["devices"], "direction"), pairs(
            native("report.txt"), lambda e: e.name == "block_rq_issue" and place(e),
            lambda e: e.name == "block_rq_complete" and place(e)[0]))

    def test_mem(self):
        threads, masks = collections.Counter(), collections.Counter()
        for event in native("report.txt"):
            if event.name == "mm_page_alloc":
                threads[event.tid] += 1 << int(field(event, "order"))
                masks[field(event, "gfp_flags")] += 1 << int(field(event, "order"))
        report = self.report("mem")
        self.assertEqual({row["tid"]: row["allocated_pages"] for row in report["threads"] if row["allocations"]}, threads)
        self.assertEqual({row["label"]: row["allocated_pages"] for row in report["gfp_masks"]}, masks)

    def test_freq(self):
        report, events = self.report("freq"), native("report.txt")
        for key, name, value in ("frequencies", "cpu_frequency", "khz"), ("idle_states", "cpu_idle", "state"):
            since, wanted = {}, collections.Counter()
            ends = [Event(0, 0, events[-1].ts, name, f"state=0 cpu_id={cpu}") for cpu in range(4)]
            for event in events + ends:
                if event.name == name:
                    cpu = int(field(event, "cpu_id"))
                    if cpu in since and since[cpu][0] != 2**32 - 1:
                        wanted[cpu, since[cpu][0]] += event.ts - since[cpu][1]
                    since[cpu] = int(field(event, "state")), event.ts
            self.assertEqual({(row["cpu"], row[value]): row["total_ns"] for row in report[key]}, wanted)

    def test_a_recording_of_one_process_invents_no_delay(self):
        report = self.json("report", "sched", support.case("perf/perf-process") / "perf.data", "--json")
        self.assertIn("Record all CPUs", report["notes"][0])
        self.assertLess(report["wakeup"]["max_ns"], 50e6)


class ThreeTracers(support.Case):
    def reports(self, kind):
        for name in TRACERS:
            path = support.case("triple/triple-a") / name
            begin, end = (f"{event['ts'] // 10**9}.{event['ts'] % 10**9:09}" for event in
                          self.events(path, "-e", "sched_process_exec", "--filter", 'filename ~ "*/mark-*"'))
            yield self.json("report", kind, path, "--json", "--begin", begin, "--end", end)

    def test_counts_between_the_marks_are_equal(self):
        for kind, tables in {
            "cpu": {"threads": "tid comm slices preempted", "cpus": "cpu switches"},
            "sched": {"wakeup_threads": "tid count", "preemption_threads": "tid count"},
            "irq": {"irqs": "irq name count", "softirqs": "name count", "raises": "name count"},
            "syscalls": {"syscalls": "name count compat errors timed", "errors": "name error count"},
            "io": {"devices": "major minor direction count bytes", "threads": "tid direction count"},
            "mem": {"orders": "order allocated_pages freed_pages", "gfp_masks": "mask label allocated_pages"},
            "freq": {"idle_states": "cpu state count"},
        }.items():
            reports = list(self.reports(kind))
            for table, keys in tables.items():
                # LTTng records nothing of a call whose number is out of range.
                perf, ftrace, lttng = ({tuple(row[key] for key in keys.split()) for row in report[table]
                                        if row.get("name") != "unknown_1000"} for report in reports)
                with self.subTest(kind=kind, table=table):
                    self.assertTrue(perf)
                    self.assertEqual(perf, ftrace)
                    self.assertEqual(perf, lttng)

    def test_the_worst_delays_are_the_same(self):
        for report in self.reports("sched"):
            self.assertEqual([(report[kind]["outliers"][0]["comm"], round(report[kind]["max_ns"] / 1e6))
                              for kind in ("wakeup", "preemption")], [("pong", 83), ("hog", 196)])

    def test_all_three_at_once_count_nothing_twice(self):
        folder = support.case("triple/triple-a")
        done = self.sextant("report", "io", *(folder / name for name in TRACERS), "--json")
        self.assertIn('"latency": {"count": 344,', done.stdout)
        self.assertIn("left out of the report", done.stderr)


if __name__ == "__main__":
    support.main()
