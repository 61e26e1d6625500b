"""All that is whole is used, the rest is named, and the status is 3."""
import random

import support
from traces import Array, Int, Key, Struct, Text, Trace, Variant, VarInt, counter, ticks

HEAD = 84  # bytes of a packet's header and context
TICK = 10  # bytes of counter()'s event


class Damage(support.Case):
    def read(self, trace, *streams, says=(), status=3):
        """The n of each event, which must come in time order."""
        self.folder = trace.write(self.tmp / str(len(list(self.tmp.iterdir()))), *streams)
        message = self.sextant("print", self.folder, status=status).stderr
        for words in says:
            self.assertIn(words, message)
        self.found = self.events(self.folder, status=status)
        self.times = [event["ts"] for event in self.found]
        self.assertEqual(self.times, sorted(self.times))
        return [event["fields"]["n"] for event in self.found]

    def packets(self, trace, count=3, size=20):
        return [trace.packet(ticks(range(size * i, size * i + size)), number=i) for i in range(count)]

    def test_zeros_after_or_between_packets(self):
        for version in (1, 2):
            trace = counter(version=version)
            a, b, c = self.packets(trace)
            self.assertEqual(self.read(trace, a + b + c + bytes(5000),
                                       says=[f"chan_0, byte {3 * len(a)}: 5000 zero bytes"]), list(range(60)))
            self.assertEqual(self.read(trace, bytes(7) + a + bytes(3) + b + c), list(range(60)))

    def test_a_cut_at_any_byte_keeps_the_events_before_it(self):
        trace = counter()
        a, b = self.packets(trace, 2, 3)
        for size in range(1, len(b)):
            self.assertEqual(self.read(trace, a + b[:size], says=[f"byte {len(a)}: the"]),
                             list(range(3 + max(size - HEAD, 0) // TICK)), size)

    def test_a_packet_that_lacks_its_end_is_followed_by_whole_ones(self):
        trace = counter(big=True)
        a, b, c = self.packets(trace)
        self.assertEqual(self.read(trace, a + b[:HEAD + 55] + c, says=["cut short after 139 of its 288 bytes"]),
                         [*range(25), *range(40, 60)])

    def test_a_broken_packet_is_skipped(self):
        trace = counter()
        a, _, c = self.packets(trace)
        for fault, words in (({"magic": 1}, "magic number"), ({"stream_id": 9}, "stream class"),
                             ({"content_size": 10**6}, "larger than the packet"), ({"content_size": 8}, "impossible"),
                             ({"packet_size": 0, "content_size": 0}, "impossible")):
            broken = trace.packet(ticks(range(20, 40)), number=1, **fault)
            self.assertEqual(self.read(trace, a + broken + c, says=[words, "288 bytes were skipped"]),
                             [*range(20), *range(40, 60)])

    def test_a_packet_that_claims_the_rest_of_the_file_does_not_get_it(self):
        trace = counter()
        a, _, c = self.packets(trace)
        greedy = trace.packet(ticks(range(20, 40)), number=1, packet_size=2**40)
        self.assertEqual(self.read(trace, a + greedy + c), list(range(60)))

    def test_a_stream_of_another_trace_is_named(self):
        trace = counter()
        self.assertEqual(self.read(trace, trace.packet(ticks([1]), uuid=b"x" * 16), says=["UUID"]), [1])

    def test_a_file_that_is_no_stream_spoils_no_other(self):
        trace = counter()
        self.assertEqual(self.read(trace, trace.packet(ticks([1])), b"notes on this trace\n", b"", says=["chan_1, byte 0"]), [1])

    def test_a_serial_capture_goes_on_after_noise(self):
        rng = random.Random(1)
        trace = Trace({0x10: ("a", Struct({"n": Int(32), "name": Text(20)})), 0x11: ("b", Struct({"n": Int(32)}))},
                      header="serial", packets=False)
        events = [trace.packet([(10**6 * n, rng.choice([0x10, 0x11]), {"n": n, "name": "idle"})]) for n in range(100)]
        for at in (0, 1, 50, 97):
            wrong = events[at][:4] + b"\xee" + events[at][5:]
            self.assertEqual(self.read(trace, b"".join([*events[:at], wrong, *events[at + 1:]]),
                                       says=["no event with the id 238", f"{len(wrong)} bytes were skipped"]),
                             [n for n in range(100) if n != at])
            self.assertEqual(self.times, [10**6 * n for n in range(100) if n != at])
        self.assertEqual(self.read(trace, b"*** Booting Zephyr OS ***\r\n" + b"".join(events)), list(range(100)))
        self.assertEqual(self.read(trace, b"".join(events) + bytes(999)), list(range(100)))
        self.assertEqual(self.read(trace, b"".join(events)[:-2], says=["runs past the end"]), list(range(99)))

    def test_a_bad_id_in_a_packet_costs_one_event(self):
        trace = counter()
        a, b, c = map(bytearray, self.packets(trace))
        b[HEAD + 5 * TICK] = 77
        self.assertEqual(self.read(trace, a + b + c, says=["id 77"]), [n for n in range(60) if n != 25])

    def test_invalid_values(self):
        ranges = {"a": [[0, 0]]}
        cases = (({"k": Int(8), "v": Variant(Key("k"), ranges, {"a": Int(8)})}, b"\x09", "no option"),
                 ({"k": Int(64), "v": Array(Int(8), Key("k"))}, b"\xff" * 8, "past the end"),
                 ({"k": Int(64), "v": Array(Struct({}), Key("k"))}, b"\xff" * 8, "65,536 empty elements"),
                 ({"k": VarInt(), "v": Text(20)}, b"\xff" * 10 + b"\x01", "64 bits"))
        for members, poison, words in cases:
            trace = Trace({1: ("e", Struct({"n": Int(32)} | members))}, version=2)
            packets = [bytearray(trace.packet([(n, 1, {"n": n, "k": 0})], number=n, rng=random.Random(0))) for n in range(3)]
            packets[1][HEAD + TICK:HEAD + TICK + len(poison)] = poison
            self.assertEqual(self.read(trace, b"".join(packets), says=[words]), [0, 2])

    def test_time_that_steps_back_is_put_in_order(self):
        late, early = range(5000, 7000), range(1000, 3000)
        trace = counter()
        self.assertEqual(self.read(trace, trace.packet(ticks(late)) + trace.packet(ticks(early), number=1),
                                   says=["time steps back"]), [*early, *late])
        self.assertEqual(self.times, [*early, *late])
        self.assertEqual(self.read(trace, trace.packet(ticks([1, 2, 9, 4, 5])), says=["time steps back"]), [1, 2, 4, 5, 9])
        trace = counter(header="plain", packets=False)
        self.assertEqual(self.read(trace, trace.packet(ticks([*late, *early])), says=["byte 28000: time steps back"]),
                         [*early, *late])
        self.assertEqual(self.times, [*early, *late])

    def test_a_long_step_back_within_a_packet_keeps_the_true_times(self):
        trace = counter()
        times = [*range(5000, 7000), *range(1000, 3000)]
        self.assertEqual(self.read(trace, trace.packet(ticks(times), timestamp_end=2999), says=["time steps back"]), sorted(times))
        self.assertEqual(self.times, sorted(times))

    def test_a_long_step_back_that_its_packet_hides_loses_no_event(self):
        trace = counter()
        times = [*range(5000, 7000), *range(1000, 3000)]
        self.assertEqual(sorted(self.read(trace, trace.packet(ticks(times)), says=["given the latest time"])), sorted(times))

    def test_time_that_keeps_stepping_back_loses_no_event(self):
        trace, times = counter(header="plain", packets=False), range(3000, 0, -1)
        self.assertEqual(sorted(self.read(trace, trace.packet(ticks(times)))), sorted(times))

    def test_one_time_far_ahead_moves_only_its_event(self):
        trace = counter()
        packet = trace.packet(ticks([1, 2, 2**50 + 3, 4, 5]), timestamp_end=5)
        self.assertEqual(self.read(trace, packet, says=["long after its end"]), [1, 2, 3, 4, 5])
        self.assertEqual(self.times, [1, 2, 2, 4, 5])

    def test_known_faults_of_tracers_are_no_damage(self):
        trace = counter()
        for first, second in (({"timestamp_end": 15}, {}), ({"timestamp_end": 32}, {}), ({}, {"timestamp_end": 0})):
            data = trace.packet(ticks([10, 20]), **first) + trace.packet(ticks([30, 40]), number=1, **second)
            self.assertEqual(self.read(trace, data, status=0), [10, 20, 30, 40])

    def test_random_damage_ends_in_a_message(self):
        rng = random.Random(2)
        trace = Trace({1: ("e", Struct({"n": Int(32), "s": Text(), "k": Int(8, values=range(4)), "v": Array(Text(), Key("k"))}))})
        whole = b"".join(trace.packet(ticks(range(20 * i, 20 * i + 20)), number=i, rng=rng) for i in range(4))
        streams = []
        for _ in range(100):
            data = bytearray(whole)
            at = rng.randrange(len(data))
            data[at:at + rng.randint(0, 9)] = rng.randbytes(rng.randint(0, 9))
            streams.append(bytes(data))
        self.assertGreater(len(self.read(trace, *streams)), 100 * 70)


support.main()
