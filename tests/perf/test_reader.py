"""perf.data as people have it, whole and damaged."""
import gzip
import random
import re
import subprocess

import perfdata
import support
from perfdata import Recording


def ticks(recording, count, cpus=1):
    for i in range(count):
        recording.sample("demo:tick", 1000 + i, i, cpu=i // 50 % cpus)
    return recording


class Layouts(support.Case):
    def listing(self, path, **options):
        return [(e["ts"], e["cpu"], e["tid"], e["comm"], e["name"], e["fields"]) for e in self.events(path, **options)]

    def test_every_container_gives_the_same_events(self):
        plain = perfdata.everything().save(self.tmp / "plain")
        expected = self.listing(plain)
        self.assertEqual([row[0] for row in expected], [999, 1000, 1001, 1501, 1700, 1701, 1800, 2000, 2100])
        copies = {"pipe": perfdata.everything().as_pipe(), "big": perfdata.everything(order=">").as_file(),
                  "big pipe": perfdata.everything(order=">").as_pipe(), "gzip": gzip.compress(plain.read_bytes()),
                  "zstd": subprocess.check_output(["zstd", "-c", plain])}
        for size in 64, 96, 144, 200:
            recording = perfdata.everything()
            recording.attr_size = size
            copies[f"attr {size}"], copies[f"attr {size} pipe"] = recording.as_file(), recording.as_pipe()
        for name, data in copies.items():
            with self.subTest(name):
                (self.tmp / "copy").write_bytes(data)
                self.assertEqual(self.listing(self.tmp / "copy"), expected)
                self.assertEqual(self.listing("-", input=data), expected)

    def test_both_kinds_of_compressed_record_continue_one_stream(self):
        for kind in 81, 83:
            recording = ticks(Recording(), 300)
            packed = subprocess.check_output(["zstd", "-c"], input=b"".join(recording.records))
            recording.records = []
            for at in range(0, len(packed), 101):
                piece = packed[at:at + 101]
                recording.record(kind, piece if kind == 81 else
                                 recording.pack("Q", len(piece)) + piece + bytes(-len(piece) % 8))
            events = self.events(recording.save(self.tmp / "perf.data"))
            self.assertEqual([e["fields"]["value"] for e in events], list(range(300)))

    def test_any_sample_type_keeps_the_payload_and_its_own_parts(self):
        choose = random.Random(2)
        for _ in range(40):
            kind = choose.getrandbits(17) | perfdata.RAW | perfdata.TIME | perfdata.IDENTIFIER
            recording = Recording(choose.choice("<>"), choose.choice([4, 8]), sample_type=kind)
            rest = recording.parts([(perfdata.BRANCHES, recording.pack("4Q", 1, 5, 6, 0)),
                                    (perfdata.USER_REGS, recording.pack("3Q", 2, 8, 9)),
                                    (perfdata.USER_STACK, recording.pack("3Q", 8, 0, 8)),
                                    (perfdata.WEIGHT, recording.pack("Q", 77)),
                                    (perfdata.DATA_SRC, recording.pack("Q", 1))])
            recording.sample("demo:tick", 5, -3, cpu=2, chain=[1, 2], rest=rest)
            recording.sample("irq:irq_handler_entry", 6, 9, "disk", cpu=2, rest=rest)
            first, second = self.events(recording.save(self.tmp / "perf.data"))
            with self.subTest(hex(kind)):
                self.assertEqual((first["fields"]["value"], second["fields"]["name"]), (-3, "disk"))
                self.assertEqual(first["cpu"], 2 if kind & perfdata.CPU else None)
                self.assertEqual(first["tid"], 7)
                self.assertEqual(first["fields"].get("perf_callchain"), [1, 2] if kind & perfdata.CALLCHAIN else None)
                self.assertEqual(first["fields"].get("perf_weight"), 77 if kind & perfdata.WEIGHT else None)

    def test_samples_in_any_order_come_out_sorted_and_whole(self):
        choose = random.Random(3)
        for spread, run in (30, 700), (10**6, 700), (5000, 1):
            recording, times = Recording(), []
            for i in range(40000):
                times.append(10**7 + 10 * i + choose.randrange(spread))
                recording.sample("demo:tick", times[-1], i, cpu=i // run % 3)
            path = recording.save(self.tmp / "perf.data")
            events = self.events(path)
            self.assertEqual([e["ts"] for e in events], sorted(times))
            self.assertEqual(sorted((e["fields"]["value"], e["ts"]) for e in events), list(enumerate(times)))
            late = sorted(times)[30000]
            self.assertEqual([e["ts"] for e in self.events(path, "--begin", f"0.{late:09}")],
                             [time for time in sorted(times) if time >= late])


class Losses(support.Case):
    def test_lost_events_are_reported_with_status_0(self):
        path = ticks(Recording(), 5).lost(40, 2000).save(self.tmp / "perf.data")
        self.assertIn("lost 40 events", self.sextant("print", path).stderr)
        self.assertEqual(self.json("info", "--json", path)["lost"], 40)

    def test_the_closing_sum_adds_only_what_no_record_told(self):
        for total in 40, 47:
            recording = ticks(Recording(), 5).lost(40, 2000)
            path = recording.side(13, recording.pack("Q", total)).save(self.tmp / "perf.data")
            self.assertEqual(self.json("info", "--json", path)["lost"], total)
            self.sextant("convert", path, "-o", self.tmp / "out", "--force")
            self.assertEqual(self.json("info", "--json", self.tmp / "out")["lost"], total)


class Damage(support.Case):
    def test_a_scribble_costs_only_its_records(self):
        recording = ticks(Recording(), 200)
        recording.records[100] = b"\xee" * len(recording.records[100])
        path = recording.save(self.tmp / "perf.data")
        done = self.sextant("print", path, status=3)
        self.assertEqual(len(done.stdout.splitlines()), 199)
        self.assertRegex(done.stderr, f"{path}: at byte {path.read_bytes().index(recording.records[100])}, no record")

    def test_a_killed_recording_is_salvaged_with_formats(self):
        recording = ticks(Recording(), 20)
        data = recording.as_file()
        end = data.index(recording.records[-1]) + len(recording.records[-1])
        (self.tmp / "perf.data").write_bytes(data[:48] + bytes(8) + data[56:end - 5])
        (self.tmp / "format").write_bytes(recording.format_file("demo:tick"))
        self.assertIn("--formats", self.sextant("info", self.tmp / "perf.data", status=3).stderr)
        events = self.events(self.tmp / "perf.data", "--formats", self.tmp / "format", status=3)
        self.assertEqual([e["fields"]["value"] for e in events], list(range(19)))

    def test_every_cut_names_the_file_and_a_byte(self):
        data = perfdata.everything().as_file()
        for size in range(8, len(data), 97):
            (self.tmp / "cut").write_bytes(data[:size])
            done = subprocess.run([support.SEXTANT, "convert", self.tmp / "cut", "-fo", self.tmp / "out"],
                                  capture_output=True, text=True, timeout=60)
            self.assertIn(done.returncode, (1, 3), size)
            self.assertRegex(done.stderr, re.escape(str(self.tmp / "cut")) + r".*byte \d+")

    def test_a_foreign_file_is_refused(self):
        (self.tmp / "photo").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(100))
        self.assertIn("photo: not a trace: at byte 0", self.sextant("info", self.tmp / "photo", status=1).stderr)

    def test_too_many_kinds_of_event_are_refused(self):
        recording = Recording()
        record = recording.pack("IHH", 64, 0, 8 + 128) + recording.attr("demo:tick")
        data = recording.pack("QQ", 0x32454c4946524550, 16) + record * 40000
        self.assertIn("over 32768 kinds", self.sextant("info", "-", input=data, status=1).stderr)


class Info(support.Case):
    def test_it_counts_what_was_recorded_and_says_how_to_record_the_rest(self):
        info = self.json("info", "--json", perfdata.everything().save(self.tmp / "perf.data"))
        self.assertEqual([info[key] for key in ("format", "events", "lost", "begin_ns", "end_ns", "cpus")],
                         ["perf", 9, 3, 999, 2100, 2])
        self.assertEqual(info["classes"][0], {"name": "raw_syscalls:sys_enter", "count": 2})
        analyses = {analysis["name"]: analysis for analysis in info["analyses"]}
        self.assertTrue(analyses["report cpu"]["ready"])
        self.assertRegex(analyses["report mem"]["record"], "^perf record .*kmem:mm_page_alloc")

    def test_a_host_name_cannot_control_the_terminal(self):
        recording = ticks(Recording(), 1)
        recording.texts[3] = "a\x1b[2Jb"
        self.assertIn("a\\x1b[2Jb", self.sextant("info", recording.save(self.tmp / "perf.data")).stdout)


support.main()
