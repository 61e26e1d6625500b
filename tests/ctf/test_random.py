"""Random types and values read back equal, and print as babeltrace2 prints them."""
import os
import random
import struct

import support
from random_traces import write_random
from traces import Float, Int, Struct, Trace, essence, babeltrace_2_1

SEEDS = range(int(os.environ.get("SEEDS", 25)))


class RandomTraces(support.Case):
    def each(self, for_peer=False):
        for seed in SEEDS:
            for version in (1, 2):
                folder = self.tmp / f"{seed}-{version}"
                yield self.subTest(seed=seed, version=version), folder, write_random(folder, seed, version, for_peer)

    def assert_same(self, ours, theirs):
        for a, b in zip(ours, theirs):
            self.assertEqual(a, b)
        self.assertEqual(len(ours), len(theirs))

    def test_values_read_back_equal(self):
        for label, folder, trace in self.each():
            with label:
                self.assert_same(essence(self.events(folder)), trace.written)

    def test_text_is_babeltrace2s(self):
        peer = babeltrace_2_1()
        for label, folder, _ in self.each(for_peer=True):
            with label:
                self.assert_same(self.sextant("print", "--format", "babeltrace", folder).stdout.split("\n"),
                                 self.run_program(peer, folder).stdout.split("\n"))

    def test_overlapping_labels_come_in_babeltrace2s_order(self):
        peer = babeltrace_2_1()
        for version in (1, 2):
            members = {f"n{size}": Int(8, labels={f"LABEL_{i * 7919 % 1000}{'x' * (i % 11)}": [[0, 1]] for i in range(size)})
                       for size in (2, 3, 13, 14, 30, 60, 130, 600)}
            trace = Trace({0: ("e", Struct(members))}, version)
            folder = trace.write(self.tmp / str(version), trace.packet([(1, 0, dict.fromkeys(members, 1))]))
            self.assert_same(self.sextant("print", "--format", "babeltrace", folder).stdout.split(" = "),
                             self.run_program(peer, folder).stdout.split(" = "))

    def test_floats_print_as_printf_does(self):
        rng = random.Random(1)
        values = [0.0, -0.0, 1e-5, 1e-4, 999999.5, 999999.4, 1e6, 100000.5, 0.5, 1e22, 1e300, 5e-324, float("inf")]
        values += [rng.uniform(-10, 10) * 10.0 ** rng.randint(-30, 30) for _ in range(5000)]
        values += [round(rng.uniform(0, 10), rng.randint(0, 7)) * 10 ** rng.randint(0, 8) for _ in range(5000)]
        values += [struct.unpack("d", rng.randbytes(7) + b"\x40")[0] for _ in range(1000)]
        trace = Trace({0: ("e", Struct({"x": Float(64)}))})
        folder = trace.write(self.tmp / "t", trace.packet([(1, 0, {"x": x}) for x in values]))
        lines = self.sextant("print", "--format", "babeltrace", folder).stdout.splitlines()
        self.assert_same([line.split()[-2] for line in lines], [f"{x:g}" for x in values])


support.main()
