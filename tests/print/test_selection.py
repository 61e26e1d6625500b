"""Choosing events by name, CPU, thread, time and filter."""
import fnmatch
import operator
import random
import struct

import small_ctf
import support

TRACE = support.FIXTURES / "ftrace" / "trace.txt"
X86 = "--machine", "x86_64"


class Selecting(support.Case):
    def names(self, *arguments):
        return [event["name"].split(":")[-1] for event in self.events(TRACE, *X86, *arguments)]

    def places(self, expression):
        """Which events of the fixture with all kinds of field pass."""
        times = [event["ts"] for event in self.events(small_ctf.KINDS)]
        return [times.index(event["ts"]) for event in self.events(small_ctf.KINDS, "--filter", expression)]

    def refusal(self, *arguments):
        done = self.sextant("print", *arguments, status=2)
        self.assertEqual(done.stdout, "")
        return done.stderr


class Selection(Selecting):
    def test_events_go_by_either_name_and_by_glob(self):
        for glob in "softirq_raise", "irq_softirq_raise", "*soft*":
            self.assertEqual(self.names("-e", glob), ["softirq_raise"])
            self.assertEqual(self.names("-e", glob, "--names", "lttng"), ["irq_softirq_raise"])
        self.assertEqual(self.names("-e", "sched_waking,softirq_raise"), self.names("-e", "sched_waking", "-e", "*raise"))

    def test_a_system_call_goes_by_its_lttng_name(self):
        self.assertEqual(self.names("-e", "syscall_entry_openat"), ["sys_enter_openat"])
        self.assertEqual(self.names("-e", "syscall_entry_read"), [])

    def test_cpu_thread_and_time(self):
        self.assertEqual(self.names("--cpu", "2-3", "--tid", "0"), ["sched_switch"])
        self.assertEqual(self.names("--begin", "159.365", "--end", "159.365010"), ["irq_handler_entry", "irq_handler_exit"])
        self.assertEqual(self.names("--begin", "+100%"), ["sched_switch"])
        self.assertEqual(self.names("--end", "+0"), ["sys_enter"])

    def test_lttngs_threads_follow_from_its_switches(self):
        trace = small_ctf.write_kernel(self.tmp / "kernel", [
            (1, 0, "tick", dict(n=0)), small_ctf.switch(2, 0, 5, 6), (3, 0, "tick", dict(n=1)),
            small_ctf.switch(4, 1, 7, 5), (5, 1, "tick", dict(n=2)), (6, 0, "tick", dict(n=3))])
        self.assertEqual([event["ts"] for event in self.events(trace, "--tid", "5")], [2, 5])
        self.assertEqual([event["ts"] for event in self.events(trace, "--tid", "6", "--begin", "+4ns")], [6])

    def test_a_trace_with_no_threads_says_so(self):
        done = self.sextant("print", small_ctf.KINDS, "--tid", "1")
        self.assertEqual(done.stdout, "")
        self.assertIn("whose thread is unknown", done.stderr)

    def test_an_unknown_event_gets_the_nearest_names(self):
        message = self.refusal(TRACE, "-e", "sched_swich", "--format", "csv")
        self.assertIn("no event is named 'sched_swich'", message)
        self.assertIn("sched_switch", message)


class Filter(Selecting):
    def test_comparisons(self):
        for expression, places in {
            "small < 0": [0], "small >= -5": [0, 1, 2], "small == 0xfffffffb": [0], "big > 100": [0],
            "big == -1": [0], "mask & 0x10": [0], "!(mask & 0xff)": [2], "real < 0": [2], "real == 0.1": [0],
            "real != 0.1": [1, 2], "real > -9": [0, 2], 'colour == "green"': [0], "colour == green": [0],
            "colour == 'far blue'": [1], 'colour != "far blue"': [0, 2], 'colour ~ "*ee*"': [0],
            'text == "two words"': [5], 'text ~ "t[uvw]o*"': [5], 'text !~ "two*"': [], 'name ~ "!x*"': [5],
            "point.x == 2": [4], "point.label == a": [3], "list[1] < 0": [3], "list[1] != 7": [3],
            "value.word == hi": [4], "value.number == 9": [3], "cpu == 1": [1, 3, 5], "CPU & CPUS{0,2-3}": [0, 2, 4],
            "small == 7 || count == 0": [1, 4], "small != 7": [0, 2], "\ufeff small\r\n== 7": [1],
        }.items():
            self.assertEqual(self.places(expression), places, expression)

    def test_tracepoint_labels_and_the_current_thread(self):
        self.assertEqual(self.names("--filter", 'vec == "NET_RX"'), ["softirq_raise"])
        self.assertEqual(self.names("--filter", 'vec == "TIMER"'), [])
        self.assertEqual(self.names("--filter", 'prev_state == "D" && COMM == bash'), ["sched_switch"])
        self.assertEqual(self.names("-e", "sys_exit", "--filter", "ret == -ENOENT && common_pid == 339"), ["sys_exit"])

    def test_lttng_and_text_have_labels_too(self):
        lttng = small_ctf.write_kernel(self.tmp / "kernel", [
            (1, 0, "irq_softirq_entry", dict(vec=3)), small_ctf.switch(2, 0, 5, 6, 2),
            (3, 0, "kmem_mm_page_alloc", dict(gfp_flags=0xdc0)), (4, 0, "kmem_mm_page_alloc", dict(gfp_flags=0xcc0))])
        either = 'vec == "NET_RX" || prev_state == "D" || gfp_flags & "__GFP_ZERO"'
        self.assertEqual([event["labels"] for event in self.events(lttng, "--filter", either)],
                         [{"vec": "NET_RX"}, {"prev_state": "D"}, {"gfp_flags": "GFP_KERNEL|__GFP_ZERO"}])
        text = support.FIXTURES / "report" / "all.txt"
        self.assertEqual([len(self.events(text, "--filter", f'gfp_flags & "{names}"')) for names in
                          ("__GFP_ZERO", "GFP_DMA|GFP_KERNEL", "GFP_KERN", "GFP_KERNEL_ACCOUNT")], [1, 1, 0, 0])

    def test_mistakes_are_explained(self):
        for expression, parts in {
            "smal == 1": ["no selected event has a field 'smal'", "small"],
            'colour == "gren"': ["has no label 'gren'", "green"],
            "small == many": ["integer with no labels"], "text < 3": ["not a number"], "real & 1": ["float"],
            "small = 1": ["column 7", "=="], "small ==": ["ends where a value"], "(small == 1": ["')'"],
            "small == 1 big == 2": ["column 12", "&& or ||"], 'text == "open': ["closing quote"],
            "small == 99999999999999999999": ["64-bit"], "point.y == 1": ["point.y"], " ": ["a field's name"],
        }.items():
            message = self.refusal(small_ctf.KINDS, "--filter", expression)
            for part in parts:
                self.assertIn(part, message, expression)

    def test_limits(self):
        self.assertEqual(self.places(" || ".join(f"big == {n}" for n in range(512))), [1, 2])
        self.assertEqual(self.places("(" * 64 + "big == 12" + ")" * 64), [1])
        for expression, part in ((" || ".join(["big == 1"] * 513), "512 comparisons"), ("(" * 65, "64 parentheses"),
                                 ("!" * 65537, "65536 bytes")):
            self.assertIn(part, self.refusal(small_ctf.KINDS, "--filter", expression))

    def test_random_filters_agree_with_python(self):
        rng = random.Random(3)
        records = [dict(a=rng.randrange(-4, 5), b=rng.randrange(8), s=rng.choice(["ab", "abc", "b", ""]))
                   for _ in range(200)]
        trace = small_ctf.write(self.tmp / "t", {"e": "s32 a; u8 b; string s;"}, [
            (time, 0, "e", struct.pack("<iB", r["a"], r["b"]) + r["s"].encode() + b"\0") for time, r in enumerate(records)])
        signs = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
                 ">=": operator.ge, "&": operator.and_}

        def factor(depth):
            pick = rng.random()
            if depth and pick < 0.4:
                text, test = chain(depth - 1)
                return (f"({text})", test) if pick < 0.2 else (f"!({text})", lambda r: not test(r))
            if pick > 0.85:
                glob = rng.choice(["a*", "*b", "?", "*"])
                return f's ~ "{glob}"', lambda r: fnmatch.fnmatch(r["s"], glob)
            field, sign = rng.choice("ab"), rng.choice(list(signs))
            value = rng.randrange(-4 if field == "a" else 0, 6)
            return f"{field} {sign} {value}", lambda r: signs[sign](r[field], value)

        def chain(depth):
            groups = [[factor(depth) for _ in range(rng.randint(1, 3))] for _ in range(rng.randint(1, 2))]
            return (" || ".join(" && ".join(text for text, _ in group) for group in groups),
                    lambda r: any(all(test(r) for _, test in group) for group in groups))

        for _ in range(80):
            text, test = chain(3)
            self.assertEqual([event["ts"] for event in self.events(trace, "--filter", text)],
                             [time for time, record in enumerate(records) if test(record)], text)


class Recordings(Selecting):
    def test_flag_names_compare(self):
        path = support.case("perf/perf-kmem") / "perf.data"
        events = self.events(path, "-e", "kmem:mm_page_alloc")
        for expression, test in {
            'gfp_flags & "__GFP_ZERO"': lambda flags: flags & 0x100,
            '!(gfp_flags & "__GFP_ZERO")': lambda flags: not flags & 0x100,
            'gfp_flags & "GFP_KERNEL_ACCOUNT"': lambda flags: flags & 0x400cc0 == 0x400cc0,
            'gfp_flags == "GFP_KERNEL_ACCOUNT|__GFP_ZERO"': lambda flags: flags == 0x400dc0,
        }.items():
            wanted = [event for event in events if test(event["fields"]["gfp_flags"])]
            self.assertTrue(0 < len(wanted) < len(events))
            self.assertEqual(self.events(path, "-e", "mm_page_alloc", "--filter", expression), wanted, expression)
        self.assertIn("__GFP_ZERO", self.refusal(path, "--filter", 'gfp_flags & "GFP_ZERO"'))

    def test_a_raw_system_call_goes_by_its_lttng_name_and_fields(self):
        path = support.case("triple/triple-a") / "trace.dat"
        wanted = self.events(path, "-e", "sys_enter", "--filter", "id == 1 && args[2] == 1")
        self.assertGreater(len(wanted), 10)
        self.assertEqual(self.events(path, "-e", "syscall_entry_write", "--filter", "count == 1"), wanted)

    def test_a_thread_has_the_same_events_under_every_tracer(self):
        folder = support.case("triple/triple-a")
        counts = {len(self.events(folder / name, "--tid", "205", "-e", "sched_*,block_*,irq_*"))
                  for name in ("perf.data", "trace.dat", "lttng")}
        self.assertEqual(len(counts), 1)
        self.assertGreater(counts.pop(), 1000)


if __name__ == "__main__":
    support.main()
