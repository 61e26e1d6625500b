"""RTEMS records as an LTTng trace, in the tools that read those."""
import re

import records
import support


class Convert(records.Case):
    def convert(self, name):
        self.sextant("convert", records.FIXTURES / name, "-o", self.tmp / "out")
        return self.tmp / "out"

    def test_babeltrace_reads_the_switches_and_the_losses(self):
        done = self.run_program(support.peer("babeltrace2"), "--clock-cycles", self.convert("server.bin"))
        truth = records.read_truth(records.FIXTURES / "server.tsv")[0]
        found = re.findall(r"(?m)^\[(\d+)\].* sched_switch: \{ cpu_id = (\d+) .* next_tid = (\d+)", done.stdout)
        self.assertEqual(sorted(tuple(map(int, row)) for row in found),
                         sorted((ns, cpu, 0 if data >> 24 == 9 else data) for cpu, rows in truth.items()
                                for ns, event, data in rows if event == "THREAD_SWITCH_IN"))
        self.assertEqual(sorted(map(int, re.findall(r"discarded (\d+) events", done.stderr))),
                         sorted(data for rows in truth.values() for _, event, data in rows if event == "PER_CPU_OVERFLOW"))
        self.assertIn('name = "downlink-packetizer-0"', done.stdout)

    def test_environment_describes_the_target(self):
        self.sextant("convert", self.save(records.Stream().cpu().uptime(5)), "-o", self.tmp / "out")
        metadata = (self.tmp / "out" / "kernel" / "metadata").read_text()
        for line in ('rtems_arch = "SPARC"', 'rtems_bsp = "leon3"', 'rtems_version = "6.1-abcdef"', 'domain = "kernel"',
                     'tracer_name = "lttng-modules"'):
            self.assertIn(line, metadata)

    def test_long_pause_takes_the_extended_header(self):
        times = [10**6, 10**6 + 1, 10**6 + 4 * 10**6, 10**6 + 8 * 10**6]
        stream = records.Stream(frequency=1000).cpu().uptime(times[0]).marks(*times)
        self.sextant("convert", self.save(stream), "-o", self.tmp / "out")
        text = self.run_program(support.peer("babeltrace2"), "--clock-cycles", self.tmp / "out").stdout
        self.assertEqual([int(ns) for ns in re.findall(r"(?m)^\[(\d+)\].* USER_0", text)], [t * 10**6 for t in times])

    def test_lttng_analyses_report(self):
        out = self.convert("version-9.bin")
        for program, option, expected in (("lttng-cputop", "--limit=99", r"% +sensor \(184614913\)"),
                                          ("lttng-irqstats", "--stats", r"(?m)^27: .* \d+\.\d+")):
            done = self.run_program(support.peer(program), "--no-progress", option, out,
                                    env=support.ENV | {"LC_ALL": "C.UTF-8"})
            self.assertRegex(done.stdout, expected)


support.main()
