"""Types and names from DWARF and symbol tables, for what is already recorded."""
import re
import struct

import probing
import support
from probing import HERE

DEMO = HERE / "probe-demo.data.zst"
DEMO_ID = "efbb0c2e5853557e5e1f0da1b7075fdc38476d3c"
TYPED = "colour=COLOUR_NONE flag=false letter='a' port=8000 size=0"
RAW = "colour=-1 flag=0x0 letter=97 port=0x1f40 size=0x0"

KERNEL = """
enum state { IDLE, BUSY };
struct device { unsigned short unit; enum state state; };
__attribute__((section(".init.text"))) void start_kernel(void) {}
int open_device(struct device *device, _Bool wait) { return device->unit + wait; }
"""

UST = """/* CTF 1.8 */
typealias integer { size = 8; align = 8; } := u8;
typealias integer { size = 64; align = 8; } := u64;
trace { major = 1; minor = 8; byte_order = le; };
env { domain = "ust"; tracer_name = "lttng-ust"; };
stream { event.header := struct { u8 id; }; event.context := struct { u8 _vpid; }; };
event { id = 0; name = "lttng_ust_statedump:bin_info";
        fields := struct { u64 _baddr; u64 _memsz; string _path; }; };
event { id = 1; name = "lttng_ust_statedump:build_id";
        fields := struct { u64 _baddr; u8 _length; u8 _build_id[_length]; }; };
event { id = 2; name = "app:call"; fields := struct { u64 _addr; }; };
"""


class Types(probing.Case):
    def test_every_value_of_the_demo(self):
        for program in ["probe-demo", "probe-demo-O2"]:
            events = self.events(HERE / f"{program}.data.zst", "--debuginfo", HERE / program)
            self.assert_values(events, probing.demo_values, 6)

    def test_every_value_that_perf_probe_recorded(self):
        case = support.case("perf/perf-uprobes")
        for trace, option, source in [("perf.data", "--debuginfo", "probe-demo"),
                                      ("perf.data", "--types", "dot-debug"),
                                      ("perf-script.txt", "--debuginfo", "probe-demo")]:
            events = [event | {"name": event["name"].removesuffix("_by_hand")}
                      for event in self.events(case / trace, option, case / source)
                      if not event["name"].endswith("request_bits")]
            self.assert_values(events, probing.demo_values, 12,
                               without=["label_string", "sample1"] * trace.endswith(".txt"))

    def test_perfs_wrong_bitfields_are_pointed_out(self):
        case = support.case("perf/perf-uprobes")
        done = self.sextant("print", case / "perf.data", "--types", case / "dot-debug")
        self.assertIn("request_bits.weight holds the wrong bits", done.stderr)
        self.assertNotIn("by_hand", done.stderr)

    def test_kprobes_print_as_in_the_kernels_text(self):
        case = support.case("perf/perf-kprobes")
        ours = self.sextant("print", case / "trace.dat", "--format", "ftrace").stdout
        self.assertEqual(*[[line for line in text.splitlines() if not line.startswith("#")]
                           for text in (ours, (case / "trace.txt").read_text())])

    def test_members_arrays_floats_and_inlined_code(self):
        for trace, program in [("corners.data.zst", "corners"), ("corners.dat", "corners"),
                               ("corners-clang.data.zst", "corners-clang")]:
            events = self.events(HERE / trace, "--debuginfo", HERE / program)
            self.assert_values(events, probing.corner_values, 3, without=["global"])

    def test_text_has_no_mappings_and_needs_none(self):
        events = self.events(HERE / "probe-demo.txt", "--debuginfo", HERE / "probe-demo")
        self.assert_values(events, probing.demo_values, 6, without=["label_string"])

    def test_a_lone_probe_with_any_name_is_placed_by_its_fields(self):
        trace = self.write("t.txt", "  a-1 [000] ..... 1.000000: mine: (0x55c128a07255) " + RAW + "\n")
        self.assertEqual(self.text("mine", trace, "--debuginfo", HERE / "probe-demo"), TYPED)

    def test_a_whole_container_is_not_taken_for_its_bitfield(self):
        arguments = ["request_bits", HERE / "probe-demo-O2.old.data.zst"]
        self.assertEqual(self.text(*arguments, "--debuginfo", HERE / "probe-demo-O2"),
                         self.text(*arguments))

    def test_kernel_probes_take_types_from_vmlinux(self):
        vmlinux = self.build("vmlinux", self.write("k.c", KERNEL), "-nostdlib", "-static",
                             "-Wl,-e,start_kernel")
        trace = self.write("t.txt", "  a-1 [000] ..... 1.000000: mine: (open_device+0x0/0x20) "
                           "wait=0xff01 unit=0x10 state=0x1\n")
        self.assertEqual(self.text("mine", trace, "--debuginfo", vmlinux),
                         "wait=true unit=16 state=BUSY")

    def test_members_of_one_name_and_two_types_are_left_alone(self):
        source = self.write("p.c", "enum e { A }; struct a { enum e kind; }; "
                            "struct b { int kind; enum e own; }; "
                            "int main(void) { return 0; } void f(struct a *a, struct b *b) {}")
        program = self.build("p", source)
        offset = int(self.sextant("probe", program, "f").stdout.split(":")[-1], 16)
        trace = self.write("t.txt", f"  a-1 [000] ..... 1.000000: f: ({0x550000000 + offset:#x}) "
                           "kind=0x0 own=0x0\n")
        self.assertEqual(self.text("f", trace, "--debuginfo", program), "kind=0x0 own=A")


class Finding(probing.Case):
    def cache(self, name, content):
        return self.write(f".debug/.build-id/{DEMO_ID[:2]}/{DEMO_ID[2:]}/{name}", content)

    def recorded_at(self, name):
        """The recording, as if its program had been at this short relative path under /."""
        self.run_program(support.peer("zstd"), "-df", DEMO, "-o", self.tmp / "plain")
        old = b"/usr/local/bin/probe-demo\0"
        new = f"/proc/self/cwd/{name}".encode().ljust(len(old), b"\0")
        return self.write("perf.data", (self.tmp / "plain").read_bytes().replace(old, new))

    def test_in_the_build_id_cache(self):
        self.assertEqual(self.text("take_misc", DEMO), RAW)
        self.cache("elf", (HERE / "probe-demo").read_bytes())
        self.assertEqual(self.text("take_misc", DEMO), TYPED)

    def test_the_cache_says_what_renamed_values_are(self):
        self.cache("elf", (HERE / "probe-demo").read_bytes())
        cache = (HERE / "probe-demo.cache").read_text().replace("sample1=req->samples[1]",
                                                                "sample1=req->tag[1]:s16")
        probes = self.cache("probes", cache.replace("y=req->at.y", "y=req->colour"))
        self.assertIn("y=RED sample1=0", self.text("take_request", DEMO))
        moved = probes.parent.rename(self.tmp / "elsewhere")
        for path in [moved, moved / "probes"]:
            self.assertIn("y=RED", self.text("take_request", DEMO, "--types", path))

    def test_at_the_recorded_path_only_with_its_build_id(self):
        trace = self.recorded_at("demo")
        self.write("demo", (HERE / "probe-demo").read_bytes())
        self.assertIn(TYPED, self.sextant("print", trace, cwd=self.tmp).stdout)
        self.write("demo", (HERE / "probe-demo-O2").read_bytes())
        done = self.sextant("print", trace, cwd=self.tmp)
        self.assertIn(RAW, done.stdout)
        self.assertIn("is not the build that was recorded", done.stderr)

    def test_separate_and_compressed_debug_files(self):
        objcopy, program = support.peer("objcopy"), HERE / "probe-demo"
        self.run_program(objcopy, "--only-keep-debug", "--compress-debug-sections", program,
                         self.tmp / "x.debug")
        self.run_program(objcopy, "--strip-all", "--add-gnu-debuglink=x.debug", program, "x",
                         cwd=self.tmp)
        for name in ["x.debug", "x"]:
            self.assertEqual(self.text("take_misc", DEMO, "--debuginfo", self.tmp / name), TYPED)
        (self.tmp / "x.debug").unlink()
        self.assertIn("no debug information",
                      self.sextant("print", DEMO, "--debuginfo", self.tmp / "x").stderr)

    def test_another_build_is_refused(self):
        namesake = self.write("probe-demo", (HERE / "probe-demo-O2").read_bytes())
        for trace, program, words in [(DEMO, HERE / "probe-demo-O2", "build id"),
                                      (DEMO, namesake, DEMO_ID),
                                      (HERE / "probe-demo.txt", namesake, "does not match"),
                                      (DEMO, HERE / "probe-demo.c", "cannot be read as ELF"),
                                      (DEMO, self.tmp, "not a regular file")]:
            done = self.sextant("print", trace, "--debuginfo", program, status=1)
            self.assertEqual(done.stdout, "")
            self.assertIn(words, done.stderr)

    def test_each_recording_takes_its_own_binary(self):
        events = self.events(DEMO, HERE / "corners.data.zst", "--debuginfo", HERE / "corners",
                             "--debuginfo", HERE / "probe-demo", "--offset", f"{DEMO}=0")
        self.assert_values(events, probing.demo_values, 6)
        self.assert_values(events, probing.corner_values, 3, without=["global"])


class Names(probing.Case):
    def test_frames_are_named_as_perf_names_them(self):
        frame = re.compile(r"^\t *\w+ (\S+) \((/usr/local/bin/corners)\)$", re.M)
        ours = self.sextant("print", HERE / "corners.data.zst", "--debuginfo", HERE / "corners")
        wanted = frame.findall((HERE / "corners.frames").read_text())
        self.assertGreaterEqual(len(wanted), 18)
        self.assertEqual(frame.findall(ours.stdout), wanted)

    def test_a_function_pointer_is_named(self):
        self.assertIn(" step=twice ", self.text("take_sample", HERE / "corners.data.zst",
                                                "--debuginfo", HERE / "corners"))

    def test_lttng_ust_says_where_a_program_was_loaded(self):
        base = 0x550000000
        self.write("ust/metadata", UST)
        self.write("ust/stream", struct.pack("<BBQQ5s", 0, 7, base, 0x5000, b"/app") +
                   struct.pack("<BBQB", 1, 7, base, 20) + bytes.fromhex(DEMO_ID) +
                   b"".join(struct.pack("<BBQ", 2, pid, base + 0x1240) for pid in (7, 8)))
        arguments = [self.tmp / "ust", "--cast", "call.addr=symbol", "--debuginfo"]
        events = self.events("-e", "call", *arguments, HERE / "probe-demo")
        self.assertEqual([event["labels"]["addr"] for event in events],
                         ["take_misc+0x4", "0x550001240"])
        self.sextant("print", *arguments, HERE / "corners", status=1)

    def test_without_mappings_a_program_is_where_it_was_linked(self):
        trace = self.write("t.txt", "  a-1 [000] ..... 1.000000: e: at=0x1240\n")
        self.assertEqual(self.text("e", trace, "--cast", "e.at=symbol", "--debuginfo",
                                   HERE / "probe-demo"), "at=take_misc+0x4")


support.main()
