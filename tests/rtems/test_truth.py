"""Every item and thread name against what the simulator knows to be true."""
import collections
import random
import sys

import records
import support


class Truth(records.Case):
    def compare_items(self, path, truth, early):
        ours, doubts, doubtful = collections.defaultdict(list), collections.Counter(), 0
        for event in self.events(path):
            cpu, fields = event["cpu"], event["fields"]
            if event["name"] == "UNRELIABLE_TIME":
                doubts[cpu] = fields["items"]
                doubtful += fields["items"]
            else:
                ours[cpu].append((None if doubts[cpu] else event["ts"], event["name"], fields["data"]))
                doubts[cpu] -= doubts[cpu] > 0
        lost = sum(data for rows in truth.values() for _, event, data in rows if event == "PER_CPU_OVERFLOW")
        if lost:
            self.assertIn(f"lost {lost:,} events", self.sextant("print", path).stderr)
        for cpu, rows in truth.items():
            rows = [row for row in rows if row[1] != "PER_CPU_OVERFLOW"]
            self.assertEqual([row[1:] for row in ours[cpu]], [row[1:] for row in rows])
            wrong = [(a, b) for a, b in zip(ours[cpu], rows) if a[0] is not None and not -early <= a[0] - b[0] <= 1]
            self.assertEqual(wrong[:3], [])
        return doubtful

    def compare_switches(self, path, truth, names):
        ours = collections.defaultdict(list)
        for event in self.events(path, "--names", "lttng"):
            if event["name"] == "sched_switch":
                ours[event["cpu"]].append([event["fields"][f"{side}_{what}"] for side in ("prev", "next")
                                           for what in ("tid", "comm")])
        for cpu, rows in truth.items():
            expected, previous = [], [-1, ""]
            for _, event, data in rows:
                thread = [0, f"IDLE/{cpu}"] if data >> 24 == 9 else [data, names.get(data, "")]
                if event == "THREAD_SWITCH_IN":
                    expected.append(previous + thread)
                previous = {"THREAD_SWITCH_OUT": thread, "PER_CPU_OVERFLOW": [-1, ""]}.get(event, previous)
            self.assertEqual(ours[cpu], expected)

    def compare(self, path, truth_path, early=0):
        """Returns how many items were marked as having a doubtful time."""
        truth, names = records.read_truth(truth_path)
        self.compare_switches(path, truth, names)
        return self.compare_items(path, truth, early)

    def test_fixtures(self):
        for name in ("server.bin", "version-9.bin", "console.txt", "dump.txt"):
            with self.subTest(name):
                path = records.FIXTURES / name
                self.assertEqual(self.compare(path, path.with_suffix(".tsv")), 0)

    def test_shared_cases(self):
        for truth in sorted(support.shared("rtems/cases.tar.zst").glob("cases/*/truth.tsv")):
            name = truth.parent.name
            with self.subTest(name):
                doubtful = self.compare(next(truth.parent.glob("input.*")), truth,
                                        3000 if name == "uptime-skew" else 0)
                self.assertEqual(doubtful > 0, name in ("no-uptime", "server-overflow-twice"))

    def test_random_targets(self):
        simulator = support.SHARED / "rtems" / "make-records.py"
        if not simulator.exists():
            support.missing(simulator)
        for seed in range(16):
            pick = random.Random(seed).choice
            options = {"version": pick([9, 10]), "bits": pick([32, 64]), "endian": pick(["little", "big"]),
                       "mode": pick(["server", "dump"]), "wrap": pick(["none", "base64", "console"]),
                       "cpus": pick([1, 2, 5]), "ring": pick([32, 256, 4096]), "stall": pick([0, 0.2]),
                       "frequency": pick([32768, 10**6, 19200000, 33333333, 10**9, 3999999999]),
                       "gap-us": pick([50, 1000, 100000]), "start-s": pick([0, 12.5, 4e6]), "items": 1500,
                       "seed": seed, "truth": self.tmp / "truth"}
            with self.subTest(**options):
                self.run_program(sys.executable, simulator, self.tmp / "input", *pick([[], ["--zlib"]]),
                                 *(f"--{name}={value}" for name, value in options.items()))
                self.compare(self.tmp / "input", self.tmp / "truth")


support.main()
