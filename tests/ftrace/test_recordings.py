"""Real recordings: a trace.dat and each text of it hold the same events."""
import collections
import re

import support


class Recordings(support.Case):
    def by_cpu(self, path):
        events = collections.defaultdict(list)
        for event in self.events(path):
            events[event["cpu"]].append(event)
        return events

    def compare(self, binary, text, skipped=()):
        ours, wrong = self.by_cpu(text), {}
        for cpu, events in self.by_cpu(binary).items():
            for true, read in zip(events, ours[cpu], strict=True):
                pairs = {key: (true[key], read[key]) for key in ("name", "tid")}
                pairs |= {name: (true["fields"][name], value) for name, value in read["fields"].items()
                          if type(true["fields"].get(name)) is type(value) and name not in ("buf", *skipped)}
                wrong |= {(true["name"], name): pair for name, pair in pairs.items() if pair[0] != pair[1]}
        self.assertEqual(wrong, {})

    def test_texts_of_one_recording(self):
        folder = support.case("ftrace/text")
        for name in ("trace", "trace-tgid", "trace-noirq", "trace-latency", "report", "report-raw"):
            with self.subTest(name):
                self.compare(folder / "trace.dat", folder / f"{name}.txt")
        # trace-cmd's plug-in swaps the letters X and Z.
        for name in ("report-default", "report-latency"):
            with self.subTest(name):
                self.compare(folder / "trace.dat", folder / f"{name}.txt", skipped=["prev_state"])

    def test_text_converts_like_its_trace_dat(self):
        folder = support.case("ftrace/text")
        counts = []
        for name in ("trace.dat", "trace.txt"):
            self.sextant("convert", folder / name, "-o", self.tmp / name)
            counts.append({c["name"]: c["count"] for c in self.json("info", "--json", self.tmp / name)["classes"]})
        self.assertEqual(*counts)

    def test_big_endian_linux_7(self):
        folder = support.case("ports/s390x-dat-v6-text")
        self.compare(folder / "trace.dat", folder / "trace.txt")

    def test_instances_with_their_own_sub_buffer_sizes(self):
        folder = support.case("ports/x86-7.2-dat-subbuf")
        texts = self.events(folder / "trace.txt") + self.events(folder / "trace-calls.txt")
        self.assertEqual(*(collections.Counter((e["name"], e["tid"], e["cpu"]) for e in events)
                           for events in (self.events(folder / "trace.dat"), texts)))

    def test_times_are_trace_cmds(self):
        for name in ("ftrace/dat-v7-zstd", "ftrace/dat-instance", "ftrace/dat-dropped", "ftrace/dat-function-graph",
                     "ports/armhf-dat", "ports/s390x-dat", "ports/arm64-16k-dat"):
            with self.subTest(name):
                folder = support.case(name)
                report = re.findall(r"-(\d+) +\[(\d+)\].* (\d+)\.(\d{9}): ", (folder / "report.txt").read_text(errors="replace"))
                self.assertEqual(collections.Counter((e["tid"], e["cpu"], e["ts"]) for e in self.events(folder / "trace.dat")),
                                 collections.Counter((int(tid), int(cpu), int(s + ns)) for tid, cpu, s, ns in report))


support.main()
