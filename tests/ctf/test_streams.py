"""Clocks, contexts, losses, seeking, and traces in many files or folders."""
import json
import pathlib
import random
import re
import struct

import support
from traces import Int, Struct, Text, Trace, babeltrace_2_1, counter, ticks


def long_stream(trace, cpu, packets, size):
    """counter()'s events, the nth at time 10 n + @cpu. Quicker than trace.packet()."""
    result = []
    for number in range(packets):
        times = range(10 * size * number + cpu, 10 * size * (number + 1), 10)[:size]
        body = b"".join(struct.pack("<HII", 1, time, time) for time in times)
        bits = 8 * (84 + len(body))
        head = trace.packet([], cpu, number, timestamp_begin=times[0], timestamp_end=times[-1], content_size=bits, packet_size=bits)
        result.append(head[:84] + body)
    return b"".join(result)


class Streams(support.Case):
    def numbers(self, *arguments, **options):
        return [event["fields"]["n"] for event in self.events(*arguments, **options)]

    def test_compact_times_wrap(self):
        for header, bits in (("compact", 27), ("large", 32), ("aligned", 32), ("serial", 32)):
            for big in (False, True):
                trace, times = counter(header=header, big=big), [i * (2**bits - 5) for i in range(1, 40)]
                folder = trace.write(self.tmp / f"{header}{big}", trace.packet(ticks(times)))
                self.assertEqual([event["ts"] for event in self.events(folder)], times)

    def test_stream_classes_have_their_own_clocks(self):
        def stream(id, clock):
            return (f"stream {{ id = {id}; event.header := struct {{ integer {{ size = 8; map = clock.{clock}.value; }} t; }}; }};"
                    f"event {{ name = {clock}; stream_id = {id}; }};")

        self.tmp.joinpath("metadata").write_text(
            "/* CTF 1.8 */ trace { byte_order = le; packet.header := struct { integer { size = 8; } stream_id; }; };"
            "clock { name = slow; freq = 10; offset_s = 100; offset = -5; }; clock { name = quick; freq = 1000; offset_s = 100; };"
            + stream(0, "slow") + stream(1, "quick"))
        self.tmp.joinpath("a").write_bytes(bytes([0, 1, 6]))
        self.tmp.joinpath("b").write_bytes(bytes([1, 50, 250, 4]))
        self.assertEqual([(event["name"], event["ts"] // 10**6) for event in self.events(self.tmp)],
                         [("slow", 99600), ("quick", 100050), ("slow", 100100), ("quick", 100250), ("quick", 100260)])

    def test_contexts_give_the_cpu_and_the_thread(self):
        context = Struct({"vpid": Int(32, True), "vtid": Int(32, True), "procname": Text(17)})
        trace = counter(context=context)
        events = [(n, 1, {"n": n, "vpid": 70, "vtid": 70 + n % 2, "procname": f"worker{n % 2}"}) for n in range(40)]
        folder = trace.write(self.tmp / "t", trace.packet(events[:20], cpu=3), trace.packet(events[20:], cpu=5))
        self.assertEqual([(e["cpu"], e["pid"], e["tid"], e["comm"]) for e in self.events(folder)],
                         [(3 if n < 20 else 5, 70, 70 + n % 2, f"worker{n % 2}") for n in range(40)])
        self.assertEqual(self.numbers(folder, "--cpu", "3", "--tid", "71"), list(range(1, 20, 2)))
        self.assertEqual(self.numbers(folder, "--filter", 'cpu_id == 5 && procname == "worker0"'), list(range(20, 40, 2)))

    def test_losses_are_reported_where_they_are(self):
        trace = counter()
        folder = trace.write(self.tmp / "t", trace.packet(ticks([1, 2]), discarded=3, timestamp_end=9)
                             + trace.packet(ticks([10]), number=1, discarded=3) + trace.packet(ticks([50]), number=4, discarded=10))
        done = self.sextant("print", folder)
        self.assertIn("lost 10 events and 2 packets, in 3 places", done.stderr)
        self.assertEqual([" ".join([line.split()[0][-2:], *line.split()[5:]]) for line in done.stdout.splitlines()], [
            "01 n=1", "02 n=2", "02 events=3 packets=0 duration_ns=7", "10 n=10", "10 events=0 packets=2 duration_ns=40",
            "50 n=50", "50 events=7 packets=0 duration_ns=0"])

    def test_files_chunks_and_snapshots_make_one_stream(self):
        trace = counter()
        packets = [trace.packet(ticks([10 * i, 10 * i + 1]), number=i, discarded=i and 4) for i in range(12)]
        expected = [10 * i + j for i in range(12) for j in range(2)]
        trace.write(self.tmp / "files", **{f"chan_0_{(i + 5) % 12}": packet for i, packet in enumerate(packets)})
        for name, part in (("z", packets[:5]), ("a", packets[5:])):
            trace.write(self.tmp / "chunks" / name, b"".join(part))
        for name, part in (("1", packets[:6]), ("2", packets[3:9]), ("3", packets[3:])):
            trace.write(self.tmp / "snapshots" / name, b"".join(part))
        for name in ("files", "chunks", "snapshots"):
            self.assertEqual(self.numbers(self.tmp / name), expected)
            self.assertRegex(self.sextant("print", self.tmp / name).stderr, "^[^\n]*lost 4 events\n$")
        self.assertIn("lost 4 events in or before", self.sextant("print", self.tmp / "chunks" / "a").stderr)

    def test_a_later_chunk_may_declare_more(self):
        first, second = counter(), Trace({1: ("tick", Struct({"n": Int(32)})), 2: ("tock", Struct({"n": Int(8)}))})
        first.write(self.tmp / "1", first.packet(ticks([1])))
        second.write(self.tmp / "2", second.packet([(2, 2, {"n": 2})], number=1))
        self.assertEqual(self.numbers(self.tmp), [1, 2])
        self.assertEqual(self.numbers(self.tmp / "2", self.tmp / "1"), [1, 2])

    def test_streams_that_share_an_id_lose_nothing(self):
        trace = counter()
        folder = trace.write(self.tmp / "t", trace.packet(ticks([1, 3, 5])), trace.packet(ticks([2, 4, 6])))
        self.assertEqual(self.numbers(folder), [1, 2, 3, 4, 5, 6])
        folder = trace.write(self.tmp / "many", *(trace.packet([(1, 1, {"n": n}), (2, 1, {"n": n})]) for n in range(100)))
        self.assertEqual(sorted((e["ts"], e["fields"]["n"]) for e in self.events(folder)), [(t, n) for t in (1, 2) for n in range(100)])

    def test_any_range_gives_what_a_scan_gives(self):
        rng, packed, bare = random.Random(3), counter(), counter(header="serial", packets=False)
        packed.write(self.tmp / "packed", long_stream(packed, 0, 30, 5000))
        bare.write(self.tmp / "bare", b"".join(struct.pack("<IBI", time, 1, time) for time in range(0, 1_500_000, 10)))
        for begin in [0, 299_990, 299_995, 300_000, 1_499_990] + [rng.randrange(1_500_000) for _ in range(10)]:
            for name in ("packed", "bare"):
                self.assertEqual(self.numbers(self.tmp / name, "--begin", f"0.{begin:09}", "--end", f"0.{begin + 95:09}"),
                                 [n for n in range(begin, min(begin + 96, 1_500_000)) if n % 10 == 0])

    def test_a_late_begin_does_not_read_what_is_before_it(self):
        trace = counter()
        data = bytearray(long_stream(trace, 0, 30, 5000))
        data[len(data) // 2 + 84 + 10 * 100] = 77
        folder = trace.write(self.tmp / "t", data)
        self.sextant("print", folder, "-e", "tick", "--filter", "n == 1", status=3)
        self.assertEqual(self.numbers(folder, "--begin", "0.001499980"), [1499980, 1499990])

    def test_a_long_stream_is_counted_in_parts_as_if_in_one_go(self):
        trace, packets, events = counter(), 26, 50_000
        whole = long_stream(trace, 0, packets, events)
        size = len(whole) // packets
        # The id of a packet's first, second or last event, and the time of its first.
        for event, offset, patch in ((0, 0, b""), (0, 0, b"M"), (1, 0, b"M"), (events - 1, 0, b"M"), (0, 2, b"\x7f")):
            data = bytearray(whole)
            for at in range(84 + 10 * event + offset, len(data), size):
                data[at:at + len(patch)] = patch if not offset else bytes([data[at] | patch[0]])
            folder = trace.write(self.tmp / f"{event}-{offset}-{patch.hex()}", data)
            counted = self.sextant("info", "--json", folder, status=3 * bool(patch))
            read = self.sextant("sql", "--format", "csv", "select count(n) from tick", folder, status=3 * bool(patch))
            self.assertEqual(json.loads(counted.stdout)["events"], int(read.stdout.split()[1]))
            self.assertEqual(sorted(counted.stderr.splitlines()), sorted(read.stderr.splitlines()))

    def test_many_files_need_few_descriptors_and_little_memory(self):
        trace = counter()
        for files, events in ((1000, 10_000), (32, 400_000)):
            one, last = long_stream(trace, 0, 1, events), 10 * (events - 1)
            folder = trace.write(self.tmp / str(files), *(one[:24] + struct.pack("<Q", i) + one[32:] for i in range(files)))
            done = self.run_program("sh", "-c", 'ulimit -n 256; exec "$@"', "-", support.peer("time"), "-f", "%M",
                                    support.SEXTANT, "print", folder, "--filter", f"n == 0 || n == {last // 2 + 5} || n == {last}")
            self.assertEqual(done.stdout.count(f"n={last}\n"), files)
            if b"san_init" not in pathlib.Path(support.SEXTANT).read_bytes():
                self.assertLess(int(done.stderr), 100_000)

    def test_ties_and_overlapping_packets_come_in_babeltrace2s_order(self):
        for name, host in (("9", "a"), ("10", "a"), ("1", "b")):
            trace = counter(env={"hostname": host})
            late = trace.packet(ticks([10]), cpu=2, timestamp_end=25) + trace.packet(ticks([20, 30]), cpu=2, number=1)
            folder = trace.write(self.tmp / name, late, *(trace.packet([(22, 1, {"n": int(name)})], cpu=cpu) for cpu in (10, 1)))
            (folder / "metadata").write_text(re.sub('uuid = ".*?";', "", trace.tsdl()))
        self.assertEqual(self.sextant("print", "--format", "babeltrace", "--no-delta", self.tmp).stdout,
                         self.run_program(babeltrace_2_1(), "--no-delta", self.tmp).stdout)
        times = [event["ts"] for event in self.events(self.tmp)]
        self.assertEqual(times, sorted(times))

    def test_clock_options_are_babeltrace2s(self):
        peer, zone = babeltrace_2_1(), support.ENV | {"TZ": "XYZ-5:30"}
        for frequency in (10**9, 32768, 2_100_000_000):
            trace = counter(frequency=frequency, offset=1_700_000_000, env={"hostname": "h", "procname": "p", "vpid": 7})
            # Enough for several chunks, with a long wait before each likely first event.
            times = [i * 997 + i // 1024 * 20_000 * frequency for i in range(9000)]
            folder = trace.write(self.tmp / str(frequency), trace.packet(ticks(times)))
            for options in ([], ["--clock-seconds"], ["--clock-cycles"], ["--clock-gmt"], ["--clock-date"],
                            ["--clock-date", "--clock-gmt", "--no-delta"], ["--clock-cycles", "--no-delta"]):
                ours = self.sextant("print", "--format", "babeltrace", folder, *options, env=zone).stdout
                for a, b in zip(ours.splitlines(), self.run_program(peer, folder, *options, env=zone).stdout.splitlines(), strict=True):
                    self.assertEqual(a, b, options)


support.main()
