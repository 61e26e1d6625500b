"""sextant probe."""
import random
import re
import subprocess

import probing
import support
from probing import HERE

PROGRAMS = ["probe-demo", "probe-demo-O2", "corners", "corners-clang"]
# What probe-demo.c has added up when it first calls take_request(); the second sum wraps.
FIRST_TOTAL = (-128 + 2**31 - 1 - 2**57) + (255 + 65535 + 2**32 - 1) % 2**32 + (116 + 1) + (96 + 8000)
README = ("tracing mini-HOWTO:\n\t fetcharg: +|-[u]<offset>(<fetcharg>), \\imm-value\n"
          "\t     type: s8/16/32/64, u8/16/32/64, %sstring,\n"
          "\t           b<bit-width>@<bit-offset>/<container-size>\n\t    field: x8 char\n")


class Definitions(probing.Case):
    def define(self, program, *arguments):
        text = self.sextant("probe", program, *arguments).stdout
        return text.replace(str(program.resolve().parent), "/usr/local/bin")

    def values(self, program, *arguments):
        return [line.split(" ", 2)[2] for line in self.define(program, *arguments).splitlines()]

    def test_they_are_those_that_the_kernel_took(self):
        for program in PROGRAMS:
            self.assertEqual(self.define(HERE / program, *probing.specs(program)),
                             (HERE / f"{program}.probes").read_text())

    def test_they_equal_perfs_where_perf_is_right(self):
        case = support.case("perf/perf-uprobes")
        for level in ["", "-O2"]:
            ours = self.define(case / f"probe-demo{level}", *probing.specs("probe-demo"))
            perfs = (case / f"probe-definitions{level}.txt").read_text()
            self.assertEqual(*[[line for line in text.splitlines()
                                if not re.search("/(request_bits|global) ", line)]
                               for text in (ours, perfs)])
            self.assertEqual(re.findall(r"b\d+@\d+/32", ours),
                             ["b1@0/32", "b3@1/32", "b12@4/32", "b5@16/32"])

    def test_the_type_file_restores_every_value(self):
        for program, trace in [(name, f"{name}.data.zst") for name in PROGRAMS] + [
                ("corners", "corners.dat"), ("corners", "corners.txt")]:
            types = self.tmp / f"{trace}.types"
            self.define(HERE / program, *probing.specs(program), "--types-out", types)
            events = self.events(HERE / trace, "--types", types)
            if program.startswith("corners"):
                self.assert_values(events, probing.corner_values, 3)
            else:
                self.assert_values(events, probing.demo_values, 6)
                self.assertEqual(self.text("global", HERE / trace, "--types", types),
                                 f"total={FIRST_TOTAL}")

    def test_an_old_kernel_prints_the_same(self):
        types = self.tmp / "types"
        self.assertEqual(self.define(HERE / "probe-demo-O2", *probing.specs("probe-demo"),
                                     "--tracefs-readme", HERE / "README.old", "--types-out", types),
                         (HERE / "probe-demo-O2.old.probes").read_text())
        events = self.events(HERE / "probe-demo-O2.old.data.zst", "--types", types)
        self.assert_values(events, probing.demo_values, 6)
        self.assertRegex(events[4]["text"], "opaque=0x0 number=0x7f")

    def test_only_listed_types_are_used(self):
        spec = "take_misc port letter:char size:x32"
        for listed, wanted in [("", "u16 u8 u32"), ("x8/16/32/64, ", "x16 x8 x32"),
                               ("x8/16/32/64, char, ", "x16 char x32")]:
            for text in [README % listed, "\ufeff" + (README % listed).replace("\n", "\r\n")]:
                (line,) = self.values(HERE / "probe-demo", spec, "--tracefs-readme",
                                      self.write("README", text))
                self.assertEqual(re.findall(r":(\w+)", line), wanted.split())
        for readme, words in [(self.tmp / "README", "cannot fetch arrays"),
                              (HERE / "corners.c", "not the README")]:
            self.assertIn(words, self.sextant("probe", HERE / "corners", "take_sample sample->levels",
                                              "--tracefs-readme", readme, status=1).stderr)

    def test_kprobes_and_their_types_from_a_real_kernel(self):
        arguments = [HERE / "kernel.data.zst", "--types", HERE / "kernel.types"]
        self.assertEqual(self.text("do_sys_openat2", *arguments, index=-1), 'dfd=-100 path="/mnt/passwd" '
                         "flags=33345 mode=0644 system_state=SYSTEM_RUNNING")
        self.assertIn('i_write_hint=WRITE_LIFE_NOT_SET name="ext4"',
                      self.text("ext4_file_open", *arguments))

    def test_kernels_and_modules_are_probed_by_symbol(self):
        source = self.write("k.c", '__attribute__((section(".init.text"))) void start(void) {}\n'
                            "long count; int tick(short by) { return count += by; }")
        vmlinux = self.build("vmlinux", source, "-O2", "-nostdlib", "-static", "-Wl,-e,start")
        module = self.build("my-driver.ko", source, "-O2", "-c")
        self.assertRegex(self.define(vmlinux, "tick by count"),
                         r"^p:probe/tick tick\+0 by=\S+:s16 count=@count\+0:s64\n$")
        self.assertEqual(self.define(module, "tick%return"), "r:probe/tick__return my_driver:tick+0\n")

    def test_ways_to_name_a_place(self):
        for spec, wanted in {
            "take_misc": "take_misc 0x14d0", "take_misc+4": "take_misc 0x14d4",
            "mine=take_misc@probe-demo.c": "mine 0x14d0", "0x14d0": "take_misc 0x14d0",
            "take_request:4": "take_request_L4 0x150d", "probe-demo.c:59": "take_request 0x150d",
            "take_m*": "take_many 0x1520 take_misc 0x14d0", "_start": "_start 0x1380",
        }.items():
            found = re.findall(r"/(\w+) \S+:(\w+)", self.define(HERE / "probe-demo-O2", spec))
            self.assertEqual(" ".join(" ".join(pair) for pair in sorted(found)), wanted, spec)
        self.assertIn("p:web/hit ", self.define(HERE / "corners", "web:hit=twice n"))

    def test_a_line_that_only_calls_inlined_code(self):
        self.assertEqual(self.values(HERE / "corners-clang", "take_level:4 given"), ["given=%bp:s32"])

    def test_other_ways_to_build(self):
        for flags in ["-O0 -no-pie", "-O2 -flto", "-O2 -gsplit-dwarf", "-O1 -gz -shared -fPIC",
                      "-O2 -gdwarf-4 -fdebug-types-section"]:
            program = self.build("corners", HERE / "corners.c", *flags.split())
            types = self.tmp / "types"
            self.sextant("probe", program, "take_sample sample->mean sample->wide rounds",
                         "--types-out", types, "--force")
            self.assertEqual(re.findall(r" = (\w+(?: enum)?)", types.read_text()),
                             ["double", "u64 enum", "u16"], flags)
            self.assertEqual(len(self.values(program, "note level")), 2, flags)

    def test_other_architectures(self):
        source = self.write("f.c", "struct s { unsigned a : 3, b : 5; }; "
                            "int f(struct s *p, short n) { return p->b + n; }")
        for target, wanted in {"aarch64": "b=+0(%x0):b5@3/32 n=%x1:s16",
                               "armv7": "b=+0(%r0):b5@3/32 n=%r1:s16",
                               "s390x": "b=+0(%r2):b5@24/32 n=%r3:s16",
                               "powerpc64le": "b=+0(%gpr3):b5@3/32 n=%gpr4:s16"}.items():
            for version in [4, 5]:
                module = self.build("m.ko", source, f"--target={target}-linux-gnu", "-O1", "-c",
                                    f"-gdwarf-{version}", compiler="clang")
                self.assertEqual(self.values(module, "f p->b n"), [wanted], (target, version))

    def test_mistakes_say_what_there_is(self):
        for spec, status, words in [
            ("take_level nothing", 1, "variables available here: given, size"),
            ("take_level unused", 1, "optimised out\n  hint: variables available here: given, size"),
            ("take_sample sample->maen", 1, "mean"), ("take_sampel", 1, "take_sample"),
            ("take_sample sample.mean", 2, "->mean"), ("take_sample $retval", 2, "%return"),
            ("take_sample%return sample", 2, "gone"), ("note%return", 1, "inlined"),
            ("take_sample:900", 1, "no statement"), ("twice+4000", 2, "past the end"),
            ("take_pair pair", 1, "name a member"), ("twice n:string", 2, "pointer"),
            ("twice n:u7", 2, "8, 16, 32"), ("twice a;b=n", 2, "cannot name"), ("", 2, "empty"),
            ("twice" + " n" * 129, 1, "128"), ("twice n" + "[0]" * 17, 1, "16 members"),
        ]:
            with self.subTest(spec):
                done = self.sextant("probe", HERE / "corners", "twice", spec, "--types-out",
                                    self.tmp / "t", status=status)
                self.assertIn(words, done.stderr)
                self.assertEqual((done.stdout, list(self.tmp.iterdir())), ("", []))

    def test_a_spec_cannot_add_a_line_of_its_own(self):
        done = self.sextant("probe", HERE / "corners", 'twice s=\\"a\n-:other"', status=2)
        self.assertEqual(done.stdout, "")

    def test_a_type_file_is_replaced_only_with_force(self):
        types = self.write("t", "mine")
        arguments = ["probe", HERE / "corners", "twice n", "--types-out", types]
        self.assertIn("--force", self.sextant(*arguments, status=1).stderr)
        self.assertEqual(types.read_text(), "mine")
        self.sextant(*arguments, "--force")
        self.assertIn("probe_corners:twice.n = s32\n", types.read_text())

    def test_a_damaged_binary_never_crashes(self):
        whole, chance = (HERE / "corners").read_bytes(), random.Random(6)
        for _ in range(60):
            data = bytearray(whole)
            for _ in range(8):
                data[chance.randrange(0x3000, len(data))] = chance.randrange(256)
            path = self.write("corners", bytes(data))
            for command in [["probe", path, *probing.specs("corners")],
                            ["print", HERE / "corners.data.zst", "--debuginfo", path]]:
                done = subprocess.run([support.SEXTANT, *command], capture_output=True, timeout=60)
                self.assertIn(done.returncode, [0, 1, 2], done.stderr)


support.main()
