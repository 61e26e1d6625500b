"""LTTng's tools read what convert writes, and it is the twin of LTTng's own recording."""
import json
import sys

import support


class Peers(support.Case):
    def convert(self, path, *options):
        self.sextant("convert", path, "-fo", self.tmp / "out", *options)
        return self.tmp / "out"

    def test_it_is_lttngs_twin(self):
        triple = support.case("triple/triple-a")
        support.peer("babeltrace2")
        for name, options in ("perf.data", []), ("trace.dat", ["--no-statedump"]):
            done = self.run_program(sys.executable, support.SHARED / "tools/twin-check", *options,
                                    self.convert(triple / name), triple / "lttng", timeout=280)
            self.assertIn("events 100.00%", done.stdout)

    def test_every_babeltrace_reads_it_whole(self):
        out = self.convert(support.case("perf/perf-callchain") / "perf.data")
        count = self.json("info", "--json", out)["events"]
        for program in support.peer("babeltrace2"), "babeltrace2", support.peer("babeltrace"):
            self.assertEqual(len(self.run_program(program, out).stdout.splitlines()), count)

    def test_babeltrace_sees_the_losses(self):
        out = self.convert(support.case("perf/perf-lost") / "perf.data")
        warnings = self.run_program(support.peer("babeltrace2"), out).stderr.splitlines()
        self.assertEqual(sum(int(line.split()[3]) for line in warnings), 2823)

    def test_lttng_analyses_report_on_it(self):
        out = self.convert(support.case("triple/triple-a") / "perf.data", "--begin", "+1.5s", "--end", "+2s")
        for tool in "cputop", "schedstats", "irqstats", "syscallstats", "iolatencystats", "memtop":
            with self.subTest(tool):
                results = json.loads(self.run_program(support.peer(f"lttng-{tool}-mi"), out).stdout)["results"]
                self.assertTrue(any(table["data"] for table in results))


support.main()
