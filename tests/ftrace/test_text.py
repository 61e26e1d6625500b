"""Text: every dialect, typed fields, ordinary variations, damage, and pipes."""
import gzip
import json
import os
import random
import select
import subprocess
import zlib

import support

FIXTURES = support.FIXTURES / "ftrace"
TRACE = (FIXTURES / "trace.txt").read_bytes()


def line(text, time=1.0):
    return f"            bash-339     [001] .....   {time:.6f}: {text}\n".encode()


class TextCase(support.Case):
    def save(self, content):
        (self.tmp / "trace").write_bytes(content)
        return self.tmp / "trace"

    def read(self, content, *arguments, **options):
        return self.events(self.save(content), *arguments, **options)

    def messages(self, content, **options):
        return self.sextant("print", self.save(content), **options).stderr


class Dialects(TextCase):
    def test_columns(self):
        for head, expected in {
            "  a b-1-42    [003] d.h1.  12.000345": ("a b-1", 42, None, 3, 12000345000),
            "  bash-42    [003] d..2  12.000345": ("bash", 42, None, 3, 12000345000),
            "  bash-42    [003] d...2..  12.000345": ("bash", 42, None, 3, 12000345000),
            "  bash-42    [1023]  12.000345678": ("bash", 42, None, 1023, 12000345678),
            "  bash-42    (   40) [003] .....  12.000345": ("bash", 42, 40, 3, 12000345000),
            "  bash-42    (-------) [003] .....  12.000345": ("bash", 42, None, 3, 12000345000),
            "  bash-42    [003] .....  987654321": ("bash", 42, None, 3, 987654321),
            "    bash-42        3d.h1. 254241us#": ("bash", 42, None, 3, 254241000),
            "    bash-42      3d.h1.   12.000345": ("bash", 42, None, 3, 12000345000),
            "net:             bash-42    [003]  12.000345": ("bash", 42, None, 3, 12000345000),
            " x [1] 2.5: y-42    [003] .....  12.000345": ("x [1] 2.5: y", 42, None, 3, 12000345000),
            "  a b    42 [003]  12.000345": ("a b", 42, None, 3, 12000345000),
            "  a b    40/42    [003]  12.000345678": ("a b", 42, 40, 3, 12000345678),
            "  a b    42  12.000345": ("a b", 42, None, None, 12000345000),
        }.items():
            with self.subTest(head):
                event, = self.read(f"{head}: irq:irq_handler_entry: irq=4 name=ttyS0\n".encode())
                self.assertEqual(tuple(event[key] for key in ("comm", "tid", "pid", "cpu", "ts")), expected)
                self.assertEqual(event["fields"], {"irq": 4, "name": "ttyS0"})

    def test_fields_are_typed(self):
        events = self.read(TRACE)
        self.assertEqual([(e["name"], e["fields"]) for e in events[:13]], [
            ("raw_syscalls:sys_enter", {"id": 257, "args": [0xffffff9c, 0x7ffc07d7fb60, 0x80000, 0, 0x7ffc07d7fd67, 0]}),
            ("syscalls:sys_enter_openat", {"dfd": 0xffffff9c, "filename": 0x7ffc07d7fb60, "flags": 0x80000, "mode": 0}),
            ("raw_syscalls:sys_exit", {"id": 257, "ret": -2}),
            ("syscalls:sys_exit_openat", {"ret": -2}),
            ("irq:irq_handler_entry", {"irq": 4, "name": "ttyS0"}),
            ("irq:irq_handler_exit", {"irq": 4, "ret": 1}),
            ("irq:softirq_raise", {"vec": 3}),
            ("sched:sched_waking", {"comm": "odd-1 [2]: x", "pid": 340, "prio": 120, "target_cpu": 2}),
            ("sched:sched_switch", {"prev_comm": "swapper/2", "prev_pid": 0, "prev_prio": 120, "prev_state": 0,
                                    "next_comm": "odd-1 [2]: x", "next_pid": 340, "next_prio": 120}),
            ("ftrace:print", {"ip": "tracing_mark_write", "buf": "B|340|draw"}),
            ("block:block_rq_issue", {"dev": 254 << 20, "rwbs": "WS", "bytes": 4096, "cmd": "", "sector": 2048,
                                      "nr_sector": 8, "comm": "odd-1 [2]: x"}),
            ("my_probe", {"count": -3, "mask": 255, "name": "a b", "on": 1}),
            ("ftrace:kernel_stack", {"text": "<stack trace>\n => do_open\n => do_syscall_64"})])
        self.assertEqual(events[6]["labels"], {"vec": "NET_RX"})
        self.assertEqual((events[13]["comm"], events[13]["fields"]["prev_state"]), ("bash", 2))

    def test_error_of_a_32_bit_kernel(self):
        events = self.read(line("sys_openat -> 0xfffffffe") + line("sys_mmap2 -> 0xb6f59000"))
        self.assertEqual([e["fields"]["ret"] for e in events], [-2, 0xb6f59000])

    def test_a_value_that_is_no_number_makes_its_field_text(self):
        events = self.read(line("mine: a=1 b=1") + line("mine: a=2 b=none"))
        self.assertEqual([e["fields"] for e in events], [{"a": 1, "b": "1"}, {"a": 2, "b": "none"}])

    def test_perf_script(self):
        waking, sample, switch = self.events(FIXTURES / "perf-script.txt")
        self.assertEqual(waking["fields"]["callchain"], [0xffffffff9b2e2a02, 0xed857])
        self.assertEqual((sample["name"], sample["comm"], sample["fields"]["period"], sample["labels"]["ip"]),
                         ("cycles:ppp", "Web Content", 250000, "draw(int, char)+0x14"))
        self.assertEqual((switch["fields"]["prev_state"], switch["fields"]["next_comm"]), (1, "swapper/0"))
        done = self.sextant("print", "--format", "perf", FIXTURES / "perf-script.txt")
        self.assertIn("ed857 sched_setaffinity+0x7 (/usr/lib/libc.so.6)", done.stdout)
        self.assertIn("lost 12 events", done.stderr)

    def test_function_tracer(self):
        for text in ("vfs_read <-ksys_read", "vfs_read(file=0x10) <-ksys_read", "function:    vfs_read <-- ksys_read",
                     "function:    vfs_read", "function:    vfs_read()"):
            event, = self.read(line(text))
            self.assertEqual((event["name"], event["fields"]["ip"]), ("ftrace:function", "vfs_read"))

    def test_function_graph(self):
        self.assertEqual([(e["name"], e["fields"]) for e in self.events(FIXTURES / "graph.txt")], [
            ("ftrace:funcgraph_entry", {"depth": 0, "func": "ksys_read"}),
            ("ftrace:funcgraph_entry", {"duration_ns": 135861, "depth": 1, "func": "vfs_read"}),
            ("irq:softirq_raise", {"vec": 1}),
            ("ftrace:funcgraph_exit", {"duration_ns": 244500, "depth": 0})])
        self.assertIn("funcgraph-abstime", self.messages(b"# tracer: function_graph\n 0)      |  vfs_read() {\n", status=1))

    def test_function_graph_without_durations(self):
        events = self.read(b"  1.000001 |   2)    bash-298    |  a() {\n  1.000002 |   2)    bash-298    |    b();\n"
                           b"  1.000003 |   2)    bash-298    |  }\n  1.000004 |   2)    bash-298    |x\n")
        self.assertEqual([(e["name"][17:], e["fields"]) for e in events], [
            ("entry", {"depth": 0, "func": "a"}), ("entry", {"depth": 1, "func": "b"}), ("exit", {"depth": 0}),
            ("entry", {"text": "|x"})])

    def test_own_output_reads_back(self):
        self.assertEqual(self.read(self.sextant("print", "--format", "ftrace", FIXTURES / "trace.txt").stdout.encode()),
                         self.read(TRACE))


class Variations(TextCase):
    def test_give_the_clean_result(self):
        clean = self.read(TRACE)
        for name, content in {
            "crlf": TRACE.replace(b"\n", b"\r\n"), "adb": TRACE.replace(b"\n", b"\r\r\n"),
            "bom": b"\xef\xbb\xbf" + TRACE, "blank lines": TRACE.replace(b"\n", b"\n\n"),
            "trailing blanks": TRACE.replace(b"\n", b" \t\n"), "no last newline": TRACE[:-1],
            "text above": b"$ cat trace\ncapturing trace... done\nTRACE:\n" + TRACE,
            "no header": TRACE[TRACE.index(b"  bash"):], "gzip": gzip.compress(TRACE), "cr": TRACE.replace(b"\n", b"\r"),
            "utf-16": TRACE.decode().encode("utf-16"), "big utf-16": ("\ufeff" + TRACE.decode()).encode("utf-16-be"),
            "atrace -z": b"TRACE:\n" + zlib.compress(TRACE),
            "systrace": b'<!DOCTYPE HTML>\n<script class="trace-data">\n' + TRACE + b"</script>\n</html>\n",
            "old systrace": b'<html><script>var linuxPerfData = "\\\n' + TRACE.replace(b"\n", b"\\n\\\n") + b'";\n',
        }.items():
            with self.subTest(name):
                self.assertEqual(self.read(content), clean)
                self.assertEqual(self.events("-", input=content)[:13], clean[:13])

    def test_losses(self):
        self.assertIn("lost 85 events", self.messages(TRACE))
        for done in (self.sextant("print", self.save(TRACE)), self.sextant("print", "-", input=TRACE)):
            self.assertRegex(done.stdout.splitlines()[0], r"159.364931000 .* lost_events +events=5 ")
        self.assertIn("lost 7 events", self.messages(line("a: b") + b"CPU:1 [7 EVENTS DROPPED]\n" + line("a: b")))
        self.assertIn("unknown number", self.messages(b"CPU:1 [LOST EVENTS]\n" + line("a: b")))

    def test_cut_and_garbled_lines_are_reported(self):
        good = line("irq_handler_entry: irq=4 name=ttyS0")
        for content in (good + good[:30], good + good.replace(b"1.0", b"?.?") + good, good + good[:-14],
                        good + good[:-27],
                        good + line("a: " + "x" * 70000)):
            self.assertIn("line 2 is an event that is cut short", self.messages(content, status=3))
        self.assertIn("line 2 is no event", self.messages(good + b"^C\n" + good))

    def test_too_many_kinds_of_event(self):
        self.assertIn("over 16384 kinds", self.messages(b"".join(line(f"e{n}: a=1") for n in range(16385)), status=1))

    def test_fields_past_the_limit_stay_in_the_text(self):
        event, = self.read(line("wide: " + " ".join(f"k{n}={n}" for n in range(100))))
        self.assertEqual(event["fields"], {f"k{n}": n for n in range(64)})
        self.assertTrue(event["text"].endswith("k99=99"))

    def test_text_above_the_first_event_has_a_limit(self):
        self.assertEqual(len(self.read(b"some words\n" * 20000 + line("a: b"))), 1)
        self.assertIn("not a trace", self.messages(b"some words\n" * 30000 + line("a: b"), status=1))

    def test_unsorted_blocks_on_any_number_of_threads(self):
        rng = random.Random(3)
        times = [rng.randrange(10**6) for _ in range(40000)]
        content = b"".join(line(f"mine: n={n}" + "\n more" * (n % 7 == 0), time) for n, time in enumerate(times))
        events = self.read(content, "-j", "3")
        self.assertEqual([(e["ts"] // 10**9, e["fields"]["n"]) for e in events], sorted((t, n) for n, t in enumerate(times)))
        self.assertTrue(all(e["text"].endswith("more") == (e["fields"]["n"] % 7 == 0) for e in events))
        self.assertTrue(events == self.read(content, "-j", "1"))
        self.assertEqual(len(self.read(content, "--begin", "900000")), sum(t >= 900000 for t in times))


class Pipes(TextCase):
    def test_events_show_as_they_arrive(self):
        with subprocess.Popen([support.SEXTANT, "print", "--format", "jsonl", "--filter", "n != 1", "-"],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
            for n in (0, 2, 3):
                text = line("skipped: n=1") + line(f"event_{n}: n={n}")
                os.write(process.stdin.fileno(), text[:-20])
                os.write(process.stdin.fileno(), text[-20:])
                self.assertTrue(select.select([process.stdout], [], [], 20)[0])
                self.assertEqual(json.loads(process.stdout.readline())["fields"], {"n": n})
            process.stdin.close()
            self.assertEqual(process.wait(20), 0)

    def test_long_pipe_equals_the_file(self):
        content = b"".join(line(f"sched_waking: comm=a pid={n} prio=120 target_cpu=001", n) for n in range(20000))
        self.assertTrue(self.events("-", input=content) == self.read(content))


support.main()
