"""What convert writes, and what it must never destroy."""
import os
import resource
import signal
import struct
import subprocess
import time

import perfdata
import support
from perfdata import Recording

EXAMPLE = support.PROJECT / "examples" / "perf.data"


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Content(support.Case):
    def convert(self, path, *options):
        self.sextant("convert", path, "-fo", self.tmp / "out", *options)
        return self.tmp / "out"

    def test_it_reads_back_as_the_lttng_view(self):
        def listing(*arguments):
            return [(e["ts"], e["cpu"], e["name"], {k: v for k, v in e["fields"].items() if k != "_perf_callchain_length"})
                    for e in self.events(*arguments)]

        for path in [EXAMPLE, *(support.FIXTURES / "perf").glob("*.data")]:
            for version in "ctf", "ctf2":
                theirs, ours = listing(path, "--names", "lttng"), listing(self.convert(path, "--to", version))
                self.assertEqual([row[:3] for row in ours], [row[:3] for row in theirs])
                for written, original in zip(ours, theirs):
                    self.assertEqual({key: written[3][key] for key in original[3]}, original[3])

    def test_native_names_rename_and_add_nothing(self):
        self.assertEqual(self.json("info", "--json", self.convert(EXAMPLE, "--names", "native"))["classes"],
                         self.json("info", "--json", EXAMPLE)["classes"])

    def test_any_number_of_jobs_gives_the_same_bytes(self):
        self.assertEqual(files(self.convert(EXAMPLE, "-j", 1)), files(self.convert(EXAMPLE, "-j", 7)))

    def test_the_index_describes_each_packet(self):
        recording = Recording()
        for i in range(40000):
            recording.sample("demo:tick", 1000 + i * i * 2**12, i)
        folder = self.convert(recording.lost(5, 2**50).save(self.tmp / "perf.data")) / "kernel"
        stream, index = (folder / "channel0_0").read_bytes(), (folder / "index/channel0_0.idx").read_bytes()
        self.assertEqual(struct.unpack(">4I", index[:16]), (0xc1f1dcc1, 1, 1, 72))
        at = 0
        for offset, size, content, begin, end, lost, _, _, number in struct.iter_unpack(">9Q", index[16:]):
            self.assertEqual((offset, *struct.unpack_from("=6Q", stream, at + 32)), (at, begin, end, content, size, number, lost))
            at += size // 8
        self.assertEqual((at, lost), (len(stream), 5))
        self.assertGreater(number, 2)
        self.assertEqual([e["ts"] for e in self.events(folder, "-e", "tick")], [1000 + i * i * 2**12 for i in range(40000)])

    def test_the_wall_clock_becomes_the_offset(self):
        recording = Recording().sample("demo:tick", 5, 0)
        recording.clock, recording.wall = perfdata.MONOTONIC, 1_700_000_000_123_456_789
        self.assertEqual(self.events(self.convert(recording.save(self.tmp / "perf.data")))[0]["ts"], recording.wall + 5)

    def test_without_switches_each_event_has_its_threads_name(self):
        recording = Recording().name(7, "one").name(7, "two", 8).sample("demo:tick", 5, 0).sample("demo:tick", 9, 0)
        events = self.events(self.convert(recording.save(self.tmp / "perf.data")), "-e", "tick")
        self.assertEqual([(e["tid"], e["comm"]) for e in events], [(7, "one"), (7, "two")])

    def test_text_from_the_trace_stays_text_in_the_metadata(self):
        recording = Recording()
        recording.texts[3] = host = 'a"; }; \\ \n/* é'
        recording.tracepoints['demo:a"b\\'] = ["int struct", "int struct"]
        path = recording.sample('demo:a"b\\', 5, 1, 2).save(self.tmp / "perf.data")
        for version in "ctf", "ctf2":
            out = self.convert(path, "--to", version)
            self.assertEqual(self.json("info", "--json", out)["sources"][0]["hostname"], host)
            event = self.events(out)[0]
            self.assertEqual((event["name"], list(event["fields"].values())[-2:]), ('a"b\\', [1, 2]))

    def test_a_selection_of_nothing_is_a_valid_trace(self):
        out = self.convert(EXAMPLE, "--names", "native", "--tid", 999999)
        self.assertEqual(self.json("info", "--json", out)["events"], 0)


class Safety(support.Case):
    def test_an_existing_output_needs_force_which_spares_other_files(self):
        out = self.tmp / "out"
        out.mkdir()
        self.sextant("convert", EXAMPLE, "-o", out)
        (out / "notes.txt").write_text("mine")
        before = files(out)
        self.assertIn("--force", self.sextant("convert", EXAMPLE, "--cpu", 0, "-o", out, status=1).stderr)
        self.assertEqual(files(out), before)
        self.sextant("convert", EXAMPLE, "--cpu", 0, "-o", out, "--force")
        self.assertEqual(sorted(files(out)), ["kernel/channel0_0", "kernel/index/channel0_0.idx", "kernel/metadata", "notes.txt"])

    def test_force_never_deletes_an_input_or_a_folder_that_is_no_trace(self):
        self.sextant("convert", EXAMPLE, "-o", self.tmp / "out")
        (self.tmp / "linux/kernel").mkdir(parents=True)
        (self.tmp / "linux/kernel/fork.c").write_text("mine")
        (self.tmp / "perf.data").write_bytes(EXAMPLE.read_bytes())
        before = files(self.tmp)
        for source, output in ("out", "out"), ("perf.data", "perf.data"), ("perf.data", "linux"):
            self.sextant("convert", self.tmp / source, "-fo", self.tmp / output, status=1)
        self.assertEqual(files(self.tmp), before)

    def test_a_full_disk_leaves_the_old_output_and_nothing_else(self):
        self.sextant("convert", EXAMPLE, "--cpu", 0, "-o", self.tmp / "old")
        small = self.tmp / "plain.data"
        small.write_bytes(many_ticks(5000))
        before = sorted(self.tmp.rglob("*")), files(self.tmp)
        for output in "old", "new":
            done = self.sextant("convert", small, "-fo", self.tmp / output, status=1,
                                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
            self.assertIn(f"{output}/kernel/channel0_0", done.stderr)
        self.assertEqual((sorted(self.tmp.rglob("*")), files(self.tmp)), before)

    def disturb(self, act):
        """Freeze a conversion that has begun to write, and act before it goes on."""
        path = self.tmp / "perf.data"
        for attempt in range(20):
            path.write_bytes(many_ticks(2_000_000))
            with subprocess.Popen([support.SEXTANT, "convert", path, "-fo", self.tmp / f"out{attempt}"],
                                  stderr=subprocess.PIPE, text=True) as process:
                while process.poll() is None and not list(self.tmp.glob(".sextant*")):
                    time.sleep(0.001)
                process.send_signal(signal.SIGSTOP)
                if is_caught := list(self.tmp.glob(".sextant*/new")) and not list(self.tmp.glob(".sextant*/*/*/metadata")):
                    act(process, path)
                process.send_signal(signal.SIGCONT)
                message = process.communicate()[1]
            if is_caught:
                self.assertEqual(process.returncode, 1, message)
                self.assertEqual([*self.tmp.glob(".*"), *self.tmp.glob(f"out{attempt}")], [])
                return message
        self.fail("the conversion was always too quick")

    def test_ctrl_c_leaves_nothing(self):
        self.assertIn("interrupted", self.disturb(lambda process, _: process.send_signal(signal.SIGINT)))

    def test_an_input_that_shrinks_is_an_error(self):
        self.assertIn("perf.data: the file shrank", self.disturb(lambda _, path: os.truncate(path, 4096)))

    def test_an_input_that_shrinks_under_print_is_an_error(self):
        (self.tmp / "perf.data").write_bytes(many_ticks(500_000))
        with subprocess.Popen([support.SEXTANT, "print", self.tmp / "perf.data"], stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            process.stdout.readline()
            os.truncate(self.tmp / "perf.data", 4096)
            self.assertIn(b"perf.data: the file shrank", process.communicate()[1])
        self.assertEqual(process.returncode, 1)


def many_ticks(count):
    recording = Recording().sample("demo:tick", 5, 0)
    recording.records = [recording.records[0] * count]
    return recording.as_file()


support.main()
