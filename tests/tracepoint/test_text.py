"""The text of recorded events: against a C compiler, with symbols and strings, and the examples."""
import pathlib
import random
import struct

import support
from recording import Recording

TYPES = {"signed char": 1, "unsigned char": 1, "short": 2, "unsigned short": 2, "int": 4, "unsigned int": 4,
         "long long": 8, "unsigned long long": 8}


def expression(rng, depth):
    """C that is defined for all values, given -fwrapv. Few brackets, so that precedence counts."""
    def inner():
        return expression(rng, depth - 1)

    if depth == 0:
        return rng.choice([f"REC->f{rng.randrange(len(TYPES))}"] * 3 + [
            rng.choice(["0", "1", "7", "017", "'a'", "0x80000000", "2147483648", "0xffffffffffffffff"]),
            f"{rng.randrange(300)}{rng.choice(['', 'u', 'LL', 'ULL'])}"])
    return rng.choice([
        lambda: f"{inner()} {rng.choice('+ - * & | ^ < > <= >= == != && ||'.split())} {inner()}",
        lambda: f"({inner()} {rng.choice('+ - * ^'.split())} {inner()})",
        lambda: f"(({inner()}) {rng.choice('/%')} ((({inner()}) & 127) + 1))",
        lambda: f"(({inner()}) {rng.choice(['<<', '>>'])} {rng.randrange(31)})",
        lambda: f"{rng.choice('-~!')} {inner()}",
        lambda: f"({rng.choice(list(TYPES))}){inner()}",
        lambda: f"({inner()} ? {inner()} : {inner()})",
    ])()


class TextCase(support.Case):
    def texts(self, dat, events, *options, form="jsonl"):
        path = dat.add([(n + 1, 0, 7, *event) for n, event in enumerate(events)]).save(self.tmp / "trace.dat")
        if form == "jsonl":
            return [event["text"] for event in self.events(path, *options)]
        lines = self.sextant("print", "--format", form, path, *options).stdout.splitlines()
        return [line.split(": ", 1)[1] for line in lines if line[0] != "#"]


class Text(TextCase):
    def test_expressions_as_a_compiler_has_them(self):
        rng = random.Random(3)
        expressions = [f"(long long)({expression(rng, rng.randrange(1, 5))})" for _ in range(600)]
        rows = [[rng.choice([0, 1, 2**63, 2**64 - 1, 2**31, rng.getrandbits(64)]) for _ in TYPES] for _ in range(8)]
        (self.tmp / "truth.c").write_text(
            "#include <stdio.h>\nstruct {" + "".join(f"{name} f{n};" for n, name in enumerate(TYPES)) + "} rows[] = {" +
            ",".join("{" + ",".join(f"{value}ULL" for value in row) + "}" for row in rows) + "}, *REC;\n"
            f"int main(void) {{ for (REC = rows; REC < rows + {len(rows)}; REC++) {{" +
            "".join(f'printf("%lld\\n", {text});\n' for text in expressions) + "}}")
        self.run_program(support.peer("cc"), "-w", "-fwrapv", self.tmp / "truth.c", "-o", self.tmp / "truth")
        truth = self.run_program(self.tmp / "truth").stdout.split()
        for order in "<>":
            dat = Recording(order=order).with_format(
                "demo", [(f"{name} f{n}", size) for n, (name, size) in enumerate(TYPES.items())],
                '"' + "%lld " * len(expressions) + '", ' + ", ".join(expressions))
            ours = " ".join(self.texts(dat, [("demo", {f"f{n}": v for n, v in enumerate(row)}) for row in rows])).split()
            self.assertEqual(len(ours), len(truth))
            self.assertEqual([e for e, a, b in zip(expressions * len(rows), ours, truth) if a != b], [])

    def test_a_long_is_the_kernels(self):
        for long, text in (4, "4294967295 4 0000002a"), (8, "18446744073709551615 8 000000000000002a"):
            dat = Recording(long=long).with_format("demo", [("int v", 4)], '"%lu %zu %p", -1UL, sizeof(long), REC->v')
            self.assertEqual(self.texts(dat, [("demo", {"v": 42})]), [text])

    def test_symbols_of_the_user_come_first(self):
        def texts(*options):
            dat = Recording().with_format("demo", [("unsigned long f", 8)], '"%ps %pS", REC->f, REC->f')
            return self.texts(dat, [("demo", {"f": f}) for f in (0xc0001008, 0xd0000004, 16)], *options)

        self.assertEqual(texts(), ["vfs_read vfs_read+0x8/0x1000", "0xd0000004 0xd0000004", "0x10 0x10"])
        (self.tmp / "kallsyms").write_bytes(b"d0000020 t end\t[xfs]\r\nd0000000 t xfs_go\t[xfs]\r\nc0001000 T mine\r\n")
        self.assertEqual(texts("--kallsyms", self.tmp / "kallsyms")[:2],
                         ["mine mine+0x8", "xfs_go [xfs] xfs_go+0x4/0x20 [xfs]"])

    def test_symbols_without_addresses_are_refused(self):
        path = Recording().save(self.tmp / "trace.dat")
        for text, message in ("0000000000000000 T _text\n", "as root"), ("hello\n", "ADDRESS TYPE NAME"):
            (self.tmp / "kallsyms").write_text(text)
            self.assertIn(message, self.sextant("print", path, "--kallsyms", self.tmp / "kallsyms", status=1).stderr)

    def test_trace_printk(self):
        dat = Recording().with_kernel_formats().with_format("demo", [("const char * s", 8)], '"%s", REC->s')
        dat.printk = b'0xc1 : "%c %s=%llu %*d%%\\n"\n0xc2 : "say \\"hi\\"\\n"\n'
        arguments = b"xab\0" + struct.pack("<Qii", 2**40, 3, -1)
        self.assertEqual(self.texts(dat, [
            ("bprint", {"ip": 0xc0001004, "fmt": 0xc1, "buf": arguments}),
            ("bprint", {"ip": 0xc0001004, "fmt": 0xc1, "buf": arguments[:4]}),
            ("bputs", {"ip": 0xc0001004, "str": 0xc2}), ("demo", {"s": 0xc2}), ("demo", {"s": 0xc3})]),
            ["vfs_read: x ab=1099511627776  -1%", "vfs_read: x ab=? ?%", 'vfs_read: say "hi"', 'say "hi"\n', "0xc3"])

    def test_the_tick_rate_comes_from_another_format(self):
        [text] = self.texts(Recording().with_kernel_formats(), [("jbd2_checkpoint_stats", {"chp_time": 3})])
        self.assertIn("chp_time 12 ", text)

    def test_system_calls_in_the_style_of_their_kernel(self):
        for release, argument in ("6.1.0", "1f"), ("7.2.0", "0x1f"):
            events = [("sys_enter_close", {"fd": 31}), ("sys_exit_close", {"ret": -9})]
            self.assertEqual(self.texts(Recording(release).with_kernel_formats(), events, form="ftrace"),
                             [f"sys_close(fd: {argument})", "sys_close -> 0xfffffffffffffff7"])


class Examples(support.Case):
    def example(self, name, events):
        path = Recording().with_kernel_formats().add(events).save(self.tmp / "trace.dat")
        program = pathlib.Path(support.SEXTANT).parent / "examples" / name
        self.assertIn("cannot open", self.run_program(program, self.tmp / "none", status=1).stderr)
        return [line.split() for line in self.run_program(program, path).stdout.splitlines()]

    def test_softirq_time(self):
        events = [(time, cpu, 7, f"softirq_{edge}", {"vec": vec}) for time, cpu, edge, vec in [
            (5, 0, "exit", 1), (10, 0, "entry", 3), (12, 1, "entry", 3), (20, 0, "exit", 3), (42, 1, "exit", 3),
            (50, 0, "entry", 9), (51, 0, "exit", 9)]]
        self.assertEqual(self.example("softirq_time", events),
                         ["3 NET_RX 2 runs 40 ns".split(), "9 RCU 1 runs 1 ns".split()])

    def test_gfp_flags(self):
        events = [(1, 0, 7, "mm_page_alloc", {"gfp_flags": 0xcc0}), (2, 0, 7, "mm_page_alloc", {"gfp_flags": 0xdc0, "order": 3})]
        self.assertEqual(self.example("gfp_flags", events),
                         ["GFP_KERNEL 2 allocations 9 pages".split(), "__GFP_ZERO 1 allocations 8 pages".split()])


if __name__ == "__main__":
    support.main()
