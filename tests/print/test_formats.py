"""The formats of `print`, and what they do with odd text and odd outputs."""
import csv
import io
import json
import os
import pty
import random
import re
import struct
import subprocess

import small_ctf
import support

FORMATS = "text", "ftrace", "perf", "jsonl", "csv"
TRACE = support.FIXTURES / "ftrace" / "trace.txt"
SCRIPT = support.FIXTURES / "ftrace" / "perf-script.txt"
CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")


class Printing(support.Case):
    def lines(self, *arguments):
        return self.sextant("print", *arguments).stdout.split("\n")[:-1]

    def rows(self, *arguments):
        return list(csv.DictReader(io.StringIO(self.sextant("print", "--format", "csv", *arguments).stdout)))

    def texts(self, texts):
        return small_ctf.write(self.tmp / "texts", {"say": "string what;"},
                               [(time, 0, "say", text + b"\0") for time, text in enumerate(texts)])


class Formats(Printing):
    def test_text_is_aligned_and_interpreted(self):
        self.assertEqual(self.lines(TRACE, "-e", "softirq_raise,irq_handler_exit", "--begin", "159.365", "--end", "159.3651"), [
            "   159.365010000 [001]             bash 339     irq:irq_handler_exit       irq=4 ret=handled",
            "   159.365020000 [001]             bash 339     irq:softirq_raise          vec=3 [action=NET_RX]"])

    def test_text_shows_every_kind_of_value(self):
        self.assertEqual([" ".join(line.split()) for line in self.lines(small_ctf.KINDS)], [
            "1.000000001 [000] - - numbers small=-5 big=18446744073709551615 mask=0xf0 real=0.1 colour=green",
            "1.000000002 [001] - - numbers small=7 big=12 mask=0xf real=nan colour=far blue",
            "1.099999999 [000] - - numbers small=0 big=0 mask=0x0 real=-2.5 colour=77",
            '1.100000000 [001] - - nested point={x=-1 label="a"} count=2 list={3,-4} kind=number value={number=9}',
            '2.000000000 [000] - - nested point={x=2 label="b"} count=0 list={} kind=word value={word="hi"}',
            '12345678.000000000 [001] - - words name="first" text="two words"'])

    def test_jsonl_has_raw_values_and_labels(self):
        events = self.events(small_ctf.KINDS)
        self.assertEqual(events[0], dict(
            ts=1_000_000_001, cpu=0, pid=None, tid=None, comm=None, name="numbers", labels={"colour": "green"},
            fields=dict(small=-5, big=2**64 - 1, mask=0xf0, real=0.1, colour=1)))
        self.assertIsNone(events[1]["fields"]["real"])
        self.assertEqual(events[2]["labels"], {})
        self.assertEqual(events[3]["fields"], dict(point=dict(x=-1, label="a"), count=2, list=[3, -4], kind=0,
                                                   value={"number": 9}))
        self.assertEqual(events[4]["fields"]["list"], [])

    def test_jsonl_has_a_tracepoints_text(self):
        event, = self.events(TRACE, "-e", "softirq_raise")
        self.assertEqual((event["comm"], event["tid"], event["fields"], event["labels"], event["text"]),
                         ("bash", 339, {"vec": 3}, {"vec": "NET_RX"}, "vec=3 [action=NET_RX]"))

    def test_csv_gives_named_events_a_column_for_each_field(self):
        self.assertEqual(list(self.rows(small_ctf.KINDS)[0]), ["ts", "cpu", "pid", "tid", "comm", "name", "text"])
        rows = self.rows(small_ctf.KINDS, "-e", "*")
        self.assertEqual([row["small"] for row in rows], ["-5", "7", "0", "", "", ""])
        self.assertEqual(rows[2]["real"], "-2.5")
        self.assertEqual(json.loads(rows[3]["point"]), dict(x=-1, label="a"))
        self.assertEqual((rows[5]["name"], rows[5]["fields.name"], rows[5]["fields.text"]),
                         ("words", "first", "two words"))

    def test_csv_of_nothing_has_its_header(self):
        self.assertEqual(self.lines(small_ctf.KINDS, "--format", "csv", "--cpu", "9"), ["ts,cpu,pid,tid,comm,name,text"])

    def test_ftrace_gives_the_kernels_lines_back(self):
        def body(lines):
            return [line for line in lines if not line.startswith(("#", "CPU:"))]

        ours = self.lines(TRACE, "--format", "ftrace")
        self.assertEqual(ours[0], "# tracer: nop")
        self.assertEqual(body(ours), body(TRACE.read_text().replace("<...>", " bash").splitlines()))
        self.assertIn("CPU:1 [LOST 80 EVENTS]", ours)

    def test_ftrace_says_lttngs_switches_in_the_kernels_words(self):
        trace = small_ctf.write_kernel(self.tmp / "kernel", [
            small_ctf.switch(1000, 2, 5, 6, 256), (2499, 2, "irq_softirq_entry", dict(vec=3))])
        self.assertEqual([" ".join(line.split()) for line in self.lines(trace, "--format", "ftrace")[4:]], [
            "<...>-5 [002] ..... 0.000001: sched_switch: prev_comm=t5 prev_pid=5 prev_prio=120 prev_state=R+"
            " ==> next_comm=t6 next_pid=6 next_prio=120",
            "<...>-6 [002] ..... 0.000002: softirq_entry: vec=3 [action=NET_RX]"])

    def test_perf_has_call_chains_as_flame_graph_scripts_want_them(self):
        head, *frames = self.lines(SCRIPT, "--format", "perf", "-e", "sched_waking")
        self.assertRegex(head, r"^perf +144 \[000\] +7\.457649785: +sched:sched_waking: comm=migration/0 pid=16")
        self.assertEqual(frames, SCRIPT.read_text().split("\n")[1:4])

    def test_text_shows_where_events_were_lost(self):
        self.assertEqual(sum("lost_events" in line and "events=80" in line for line in self.lines(TRACE)), 1)

    def test_times_and_numbers_are_exact(self):
        rng = random.Random(1)
        times = sorted([rng.getrandbits(rng.randrange(63)) for _ in range(500)] +
                       [10**power + step for power in range(1, 19) for step in (-1, 0, 1)])
        values = [rng.getrandbits(rng.randrange(65)) for _ in times]
        trace = small_ctf.write(self.tmp / "t", {"n": "u64 d; s64 s; integer { size = 64; align = 8; base = 16; } x;"},
                                [(time, 0, "n", struct.pack("<Q", value) * 3) for time, value in zip(times, values)])
        self.assertEqual([line.split()[:1] + line.split()[-3:] for line in self.lines(trace)], [
            [f"{time // 10**9}.{time % 10**9:09}", f"d={value}", f"s={value - (value >> 63 << 64)}", f"x={value:#x}"]
            for time, value in zip(times, values)])
        self.assertEqual([event["ts"] for event in self.events(trace)], times)
        self.assertEqual([int(row["ts"]) for row in self.rows(trace)], times)


class Safety(Printing):
    def test_any_bytes_stay_text(self):
        rng = random.Random(2)
        pieces = [b"a", b"word ", b'"', b"\\", b",", b"\n", b"\r", b"\t", b"\x1b[2J", b"\x7f", b"\xc2\x9b", b"\xff",
                  b"\xe2\x82", "é€😀".encode()]
        texts = [b"x" * size + piece for size in range(40) for piece in pieces]
        texts += [b"".join(rng.choices(pieces, k=rng.randrange(30))) for _ in range(300)]
        trace = self.texts(texts)
        for form in FORMATS:
            output = subprocess.check_output([support.SEXTANT, "print", trace, "--format", form]).decode()
            self.assertIsNone(CONTROLS.search(output), form)
        for form in "text", "perf":
            self.assertEqual(len(self.lines(trace, "--format", form)), len(texts))
        self.assertEqual([row["name"] for row in self.rows(trace, "-e", "say")], ["say"] * len(texts))
        self.assertEqual([re.sub("\ufffd+", "\ufffd", event["fields"]["what"]) for event in self.events(trace)],
                         [re.sub("\ufffd+", "\ufffd", text.decode(errors="replace")) for text in texts])

    def test_a_spreadsheet_runs_no_formula(self):
        rows = self.rows(self.texts([b"=1+1", b"+1", b"-1", b"@A1", b"\t=1", b"a=1"]), "-e", "say")
        self.assertEqual([row["what"] for row in rows], ["'=1+1", "'+1", "'-1", "'@A1", "\\t=1", "a=1"])

    def test_a_threads_name_stays_text(self):
        path = self.tmp / "trace.txt"
        path.write_text('# tracer: nop\n  =a,"\x1b[m-7 [000] 1.000000: tracing_mark_write: =cmd()\n')
        row, = self.rows(path)
        self.assertEqual((row["comm"], row["text"].count("=cmd()")), ("'=a,\"\\x1b[m", 1))
        self.assertNotEqual(row["text"][0], "=")
        for form in FORMATS:
            self.assertNotIn("\x1b", self.sextant("print", path, "--format", form).stdout)

    def test_a_long_string_is_whole(self):
        text = b'"\n' * 200_000
        self.assertEqual(self.events(self.texts([text]))[0]["fields"]["what"], text.decode())


class Output(Printing):
    def long_trace(self):
        path = self.tmp / "long.txt"
        path.write_text("# tracer: nop\n" + "".join(
            f"  t{i % 700}-{1 + i % 700} [{i * 7 % 5:03}] {1 + i // 3 / 1e4:.6f}: tick: n={i}\n" for i in range(40_000)))
        return path

    def on_terminal(self, *arguments, **variables):
        ours, theirs = pty.openpty()
        environment = {key: value for key, value in support.ENV.items() if key != "NO_COLOR"}
        subprocess.run([support.SEXTANT, "print", small_ctf.KINDS, *arguments], stdout=theirs, check=True,
                       env=environment | {"TERM": "xterm"} | variables)
        output = os.read(ours, 4096).decode()
        os.close(ours)
        os.close(theirs)
        return output

    def test_colour_is_for_terminals(self):
        self.assertIn("\x1b[", self.on_terminal())
        self.assertNotIn("\x1b", self.on_terminal(NO_COLOR="1") + self.on_terminal("--color", "never") +
                         self.on_terminal("--format", "csv"))
        coloured = self.sextant("print", TRACE, "--color", "always").stdout
        self.assertEqual(re.sub("\x1b\\[[0-9;]*m", "", coloured), self.sextant("print", TRACE).stdout)

    def test_any_number_of_jobs_gives_the_same_bytes(self):
        trace = self.long_trace()
        for form in FORMATS:
            one = self.lines(trace, "--format", form, "-j", "1")
            self.assertGreaterEqual(len(one), 40_000)
            self.assertTrue(one == self.lines(trace, "--format", form, "-j", "5"), form)
        self.assertTrue(all(event["comm"] == f"t{event['tid'] - 1}" for event in self.events(trace)))

    def test_a_closed_pipe_ends_it_quietly(self):
        with subprocess.Popen([support.SEXTANT, "print", self.long_trace()], stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as program:
            self.assertIn(b"tick", program.stdout.readline())
            program.stdout.close()
            self.assertEqual((program.stderr.read(), program.wait(30)), (b"", 0))

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([support.SEXTANT, "print", TRACE], stdout=full, stderr=subprocess.PIPE, env=support.ENV)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"No space left", done.stderr)


class Recordings(Printing):
    def test_every_format_has_every_event_of_every_tracer(self):
        folder = support.case("triple/triple-a")
        for name, count in ("perf.data", 108_198), ("trace.dat", 91_866), ("lttng", 97_113):
            for form, head in zip(FORMATS, (0, 4, 0, 0, 1)):
                self.assertEqual(len(self.lines(folder / name, "--format", form)), count + head, (name, form))

    def test_perf_has_the_frames_of_perf_script(self):
        def frames(text):
            """Not the names: some addresses have several, and the binaries are not here."""
            return sorted(re.findall(r"(?m)^\t *(\w+) .* \((/.*|\[.*\])\)$", re.sub(r"\(\[.*", "([])", text)))

        folder = support.case("perf/perf-callchain")
        ours = self.sextant("print", folder / "perf.data", "--format", "perf", "--kallsyms", folder / "kallsyms").stdout
        theirs = (folder / "perf-script.txt").read_text()
        self.assertEqual(ours.count("\n\n"), theirs.count("\n\n"))
        self.assertGreater(ours.count(" try_to_wake_up+0x2d2 ([kernel.kallsyms])\n"), 100)
        self.assertIn(" virtio_queue_rq+0x49 ([virtio_blk])\n", ours)
        self.assertEqual(set(frames(ours)) ^ set(frames(theirs)), set())


if __name__ == "__main__":
    support.main()
