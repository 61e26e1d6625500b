"""Several traces on one timeline."""
import perfdata
import support

WALL = 1_700_000_000 * 10**9


class Merge(support.Case):
    def recording(self, name, time, clock=perfdata.MONOTONIC, wall=None, host="box"):
        recording = perfdata.Recording().sample("demo:tick", time, ord(name))
        recording.clock, recording.wall, recording.texts[3] = clock, wall, host
        return recording.save(self.tmp / name)

    def times(self, *arguments):
        return [(chr(e["fields"]["value"]), e["ts"]) for e in self.events(*arguments, "-e", "tick")]

    def test_one_boots_monotonic_clock_lines_up_exactly(self):
        self.assertEqual(self.times(self.recording("a", 20, wall=WALL), self.recording("b", 10, wall=WALL + 999)),
                         [("b", 10), ("a", 20)])

    def test_other_boots_and_machines_line_up_by_wall_clock(self):
        first = self.recording("a", 20, wall=WALL)
        self.assertEqual(self.times(first, self.recording("b", 10, wall=WALL + 999, host="other")), [("a", 20), ("b", 1009)])
        self.assertEqual(self.times(first, self.recording("b", 10, wall=WALL + 10**12)), [("a", 20), ("b", 10**12 + 10)])

    def test_unrelated_clocks_need_an_offset(self):
        first = self.recording("a", 20)
        for second, why in ({"clock": None}, "monotonic clock"), ({"host": "other"}, "different machines"):
            path = self.recording("b", 10, **second)
            self.assertRegex(self.sextant("print", first, path, status=1).stderr, f"(?s){why}.*--offset")
            for offset in "1us", f"{path}=1us":
                self.assertEqual(self.times(first, path, "--offset", offset), [("a", 20), ("b", 1010)])
        self.sextant("print", first, "--offset", "nothing=1s", status=2)

    def test_converting_does_not_make_unrelated_clocks_look_related(self):
        for name in "ab":
            self.sextant("convert", self.recording(name, ord(name), clock=None), "-o", self.tmp / f"{name}.ctf")
        self.assertIn("--offset", self.sextant("print", self.tmp / "a.ctf", self.tmp / "b.ctf", status=1).stderr)

    def test_a_session_keeps_the_order_of_its_traces(self):
        inputs = self.recording("a", 20), self.recording("b", 10, clock=None), "--offset=-1us"
        self.sextant("convert", *inputs, "-o", self.tmp / "out")
        self.assertEqual(sorted(path.name for path in (self.tmp / "out").iterdir()), ["2-kernel", "kernel"])
        self.assertEqual(self.times(self.tmp / "out"), [("b", -990), ("a", 20)])

    def test_three_tracers_of_one_run_need_no_option(self):
        triple = support.case("triple/triple-a")
        events = self.events(triple / "perf.data", triple / "trace.dat", triple / "lttng", "-e", "sched_process_exec",
                             "--filter", 'filename ~ "*mark-end"')
        self.assertEqual(len(events), 3)
        self.assertLess(events[-1]["ts"] - events[0]["ts"], 10**6)

    def test_perf_and_lttng_ust_become_one_session(self):
        ust = support.case("lttng/lttng-ust")
        first = int((ust / "babeltrace.txt").read_text()[1:21])
        recording = perfdata.Recording().sample("demo:tick", first + 1, 0)
        recording.clock, recording.texts[3] = perfdata.MONOTONIC, "demo"
        self.sextant("convert", recording.save(self.tmp / "perf.data"), ust, "-o", self.tmp / "out")
        self.assertEqual(sorted(path.name for path in (self.tmp / "out").iterdir()), ["kernel", "ust"])
        lines = self.run_program(support.peer("babeltrace2"), "--clock-cycles", self.tmp / "out").stdout.splitlines()
        self.assertEqual([int(line[1:21]) for line in lines[:2]], [first, first + 1])
        self.assertIn(" tick: ", lines[1])
        self.assertEqual(self.events(self.tmp / "out")[0]["ts"], self.events(ust)[0]["ts"])


support.main()
