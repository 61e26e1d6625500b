"""`sextant formats`: tables, the values of enum names, and the forms that format files come in."""
import gzip
import re

import support
from recording import FORMATS, Recording, btf, tracedat


def table(print_fmt, declaration="int v"):
    return tracedat.format_file("demo", 1, [(declaration, 8 if "long" in declaration else 4)], print_fmt)


def symbolic(*names):
    return '"%s", __print_symbolic(REC->v, ' + ", ".join(f'{{ {name}, "{name}" }}' for name in names) + ")"


class FormatCase(support.Case):
    def write(self, data, name="format"):
        (self.tmp / name).parent.mkdir(parents=True, exist_ok=True)
        (self.tmp / name).write_bytes(data)
        return self.tmp / name

    def field(self, path, *options):
        return self.json("formats", "--json", path, "-e", "demo", *options)[0]["fields"][0]

    def values(self, path, *options):
        return {row["label"]: row["value"] for row in self.field(path, *options)["enum"]}


class Tables(FormatCase):
    def test_json(self):
        [cls] = self.json("formats", FORMATS, "--json", "-e", "sched_switch")
        fields = {field["name"]: field for field in cls["fields"]}
        self.assertEqual((cls["name"], cls["print_fmt"]), ("sched:sched_switch", "compiled"))
        self.assertEqual(fields["prev_comm"], {"name": "prev_comm", "type": "string"})
        self.assertEqual(fields["prev_state"]["enum"], [{"value": 0, "label": "R"}, {"value": 256, "label": "R+"}])
        self.assertEqual(fields["prev_state"]["flags"][:2], [{"mask": 1, "label": "S"}, {"mask": 2, "label": "D"}])

    def test_text(self):
        self.assertEqual(self.sextant("formats", FORMATS, "-e", "irq_handler_exit").stdout,
                         "irq:irq_handler_exit\n  irq  s32\n  ret  s32\n"
                         "    = 0          unhandled\n    = 1          handled\n")

    def test_the_lttng_view_keeps_tables(self):
        [cls] = self.json("formats", FORMATS, "--json", "--names", "lttng", "-e", "softirq_entry")
        self.assertEqual((cls["name"], cls["fields"][0]["enum"][3]), ("irq_softirq_entry", {"value": 3, "label": "NET_RX"}))

    def test_a_cast_shows(self):
        path = self.write(table('"%d", REC->v'))
        self.assertEqual(self.field(path, "--cast", "demo.v=s8")["type"], "s8")

    def test_a_table_of_a_shifted_or_negated_field_gives_the_fields_values(self):
        for key, value in ("REC->v >> 4 & 15", 0x30), ("-REC->v", -3):
            path = self.write(table(f'"%s", __print_symbolic({key}, {{ 3, "X" }})'))
            self.assertEqual(self.values(path), {"X": value})

    def test_the_top_bit(self):
        path = self.write(table('"%s", __print_flags(REC->v, "|", { 1UL << 63, "TOP" })', "unsigned long v"))
        self.assertEqual(self.field(path)["flags"], [{"mask": 2**63, "label": "TOP"}])

    def test_labels_stay_text(self):
        path = self.write(table(r'"%s", __print_symbolic(REC->v, { 1, "\033[2J\"" })'))
        self.assertEqual(self.values(path), {'\033[2J"': 1})
        self.assertNotIn("\033", self.sextant("formats", path).stdout)


class Names(FormatCase):
    def test_an_unknown_name_is_null_and_no_label(self):
        dat = Recording().with_format("demo", [("int v", 4)], symbolic("MYSTERY", "RCU_SOFTIRQ"))
        path = dat.add([(1, 0, 1, "demo", {"v": 0}), (2, 0, 1, "demo", {"v": 9})]).save(self.tmp / "trace.dat")
        self.assertEqual(self.values(path), {"MYSTERY": None, "RCU_SOFTIRQ": 9})
        self.assertEqual([(e["text"], e["labels"]) for e in self.events(path)],
                         [("0x0", {}), ("RCU_SOFTIRQ", {"v": "RCU_SOFTIRQ"})])

    def test_an_unknown_name_in_a_choice(self):
        dat = Recording().with_format("demo", [("int v", 4)], '"%s", REC->v == 1 ? "one" : REC->v == MYSTERY ? "odd" : "rest"')
        path = dat.add([(1, 0, 1, "demo", {"v": 1}), (2, 0, 1, "demo", {"v": 0})]).save(self.tmp / "trace.dat")
        self.assertEqual(self.values(path), {"one": 1, "odd": None})
        self.assertEqual([(e["text"], e["labels"]) for e in self.events(path)], [("one", {"v": "one"}), ("0x0", {})])

    def test_a_value_that_changed_needs_the_kernels_version(self):
        for release, value in ("4.19.0", 9), ("6.1.0", 10), ("99.0", None):
            dat = Recording(release).with_format("demo", [("int v", 4)], symbolic("NETDEV_GOING_DOWN"))
            self.assertEqual(self.values(dat.save(self.tmp / "trace.dat")), {"NETDEV_GOING_DOWN": value})

    def test_btf_gives_values_and_wins_over_the_built_in_ones(self):
        values = {"MODE_ON": 7, "MODE_BAD": -2, "TCP_CLOSE": 70}
        path = self.write(table(symbolic(*values, "MODE_WIDE"), "long v"))
        for order in "<>":
            types = self.write(btf(values, {"MODE_WIDE": 2**40}, order=order), "btf")
            self.assertEqual(self.values(path, "--btf", types), values | {"MODE_WIDE": 2**40})

    def test_btf_for_a_recording(self):
        dat = Recording().with_format("demo", [("int v", 4)], symbolic("MODE_ON"))
        self.assertEqual(self.values(dat.save(self.tmp / "trace.dat"), "--btf", support.FIXTURES / "tracepoint/enums.btf"),
                         {"MODE_ON": 7})

    def test_btf_in_an_elf_file(self):
        elf = self.tmp / "vmlinux"
        self.run_program(support.peer("objcopy"), "--add-section", f".BTF={support.FIXTURES}/tracepoint/enums.btf",
                         support.peer("true"), elf)
        self.assertEqual(self.values(self.write(table(symbolic("MODE_ON"))), "--btf", elf), {"MODE_ON": 7})

    def test_a_name_of_several_enums_counts_only_beside_its_neighbour(self):
        types = self.write(btf({"X_A": 1, "X_B": 2}, {"X_A": 5, "X_C": 6}, {"DATA": 3, "BSS": 4}), "btf")
        for names, values in (("X_A", "DATA"), [None, None]), (("X_A", "X_C"), [5, 6]):
            self.assertEqual(list(self.values(self.write(table(symbolic(*names))), "--btf", types).values()), values)

    def test_bad_btf_is_refused(self):
        good = btf({"A_B": 1})
        for data, message in (good[:-3], "cut short"), (b"", "not BTF"), (btf({"A_B": 1}, first_string=b"x"), "module"):
            done = self.sextant("formats", FORMATS, "--btf", self.write(data, "types"), status=1)
            self.assertRegex(done.stderr, f"types: .*{message}")


class Inputs(FormatCase):
    def test_saved_by_other_tools(self):
        text = FORMATS.read_bytes()
        clean = self.sextant("formats", FORMATS).stdout
        for name, data in {"CRLF": text.replace(b"\n", b"\r\n"), "BOM": b"\xef\xbb\xbf" + text,
                           "spaces": text.replace(b"\t", b"    "), "blank lines": text.replace(b"\n", b"\n\n"),
                           "text above": b"$ cat format\n" + text, "gzip": gzip.compress(text),
                           "head": re.sub(rb"(?m)^(==> .*)", rb"\1 <==", text), "no last newline": text.rstrip()}.items():
            with self.subTest(name):
                self.assertEqual(self.sextant("formats", self.write(data, "all.txt")).stdout, clean)
        self.assertEqual(self.sextant("formats", "-", input=text).stdout, clean)

    def test_a_folder_names_systems(self):
        self.write(table('""'), "events/one/demo/format")
        self.write(table('""'), "events/two/demo/format")
        self.write(table('""'), "instances/x/events/one/demo/format")
        self.write(b"0\n", "events/one/enable")
        self.assertEqual([c["name"] for c in self.json("formats", self.tmp, "--json")], ["one:demo", "two:demo"])

    def test_a_bad_print_fmt_keeps_its_fields(self):
        [cls] = self.json("formats", self.write(table('"%d", (')), "--json")
        self.assertEqual((cls["print_fmt"], cls["fields"]), ("failed", [{"name": "v", "type": "s32"}]))

    def test_bad_fields_cost_one_class(self):
        done = self.sextant("formats", self.write(table('""').replace(b"offset:8", b"offset:x") + FORMATS.read_bytes()), status=3)
        self.assertIn("the format of demo: field 5", done.stderr)
        self.assertIn("sched_switch", done.stdout)

    def test_too_many_fields(self):
        path = self.write(tracedat.format_file("demo", 1, [(f"int f{n}", 4) for n in range(1021)], '""'))
        self.assertIn("over 1024 fields", self.sextant("formats", path, status=1).stderr)

    def test_other_commands_take_no_format_file_for_a_trace(self):
        self.assertIn("not a trace", self.sextant("print", FORMATS, status=1).stderr)


class RealKernels(support.Case):
    def test_every_format_loads_and_nearly_all_compile(self):
        public = support.shared("public/formats.tar.zst") / "formats"
        for path, count in (public, 2808), (support.case("ftrace/formats-6.1"), 3226), \
                (support.case("ports/x86-7.2-formats") / "all-formats.txt", 1727):
            classes = self.json("formats", "--json", path)
            self.assertEqual(len(classes), count)
            # That one has no print fmt at all.
            self.assertLessEqual({c["name"] for c in classes if c["print_fmt"] == "failed"}, {"sched:sched_switch_end"})

    def test_the_kernels_own_text(self):
        check = support.SHARED / "tools" / "check"
        self.run_program(check if check.exists() else support.missing(check), support.SEXTANT, "render")


if __name__ == "__main__":
    support.main()
