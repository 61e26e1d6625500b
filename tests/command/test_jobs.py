"""Every command gives the same output on one thread and on several, for every format."""
import support

COMMANDS = [["info"], ["print"], ["print", "--format", "jsonl", "--names", "lttng"], ["print", "--format", "babeltrace"],
            ["state", "--at", "+50%"], ["report", "sched"], ["report", "irq"], ["state", "--xml", "futex-waits", "--at", "+50%"],
            ["sql", "select name, count(*) from events group by 1"]]


class Jobs(support.Case):
    def compare(self, path, commands):
        for command in commands:
            with self.subTest(path=path.name, command=command):
                self.assertEqual(self.sextant(*command, path, "-j", 4).stdout, self.sextant(*command, path, "-j", 1).stdout)
        for jobs in 1, 4:
            self.sextant("convert", path, "-j", jobs, "-fo", self.tmp / str(jobs))
        for file in (self.tmp / "1").glob("*/*_*"):
            self.assertEqual(file.read_bytes(), (self.tmp / "4" / file.relative_to(self.tmp / "1")).read_bytes())

    def test_the_example(self):
        self.compare(support.PROJECT / "examples" / "perf.data", COMMANDS[:5])

    def test_each_tracers_recording(self):
        triple = support.case("triple/triple-a")
        for name in "perf.data", "trace.dat", "lttng":
            self.compare(triple / name, COMMANDS)
        self.compare(triple / "report.txt", COMMANDS[:2])
        self.compare(support.case("perf/perf-callchain") / "perf.data", [["print", "--format", "perf"]])

    def test_rtems(self):
        self.compare(next((support.FIXTURES / "rtems").glob("s*.bin")), COMMANDS[:5])


support.main()
