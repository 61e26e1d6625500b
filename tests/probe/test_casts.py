"""--cast and type files."""
import gzip
import struct

import probing
import support
from probing import HERE

DEMO = HERE / "probe-demo.data.zst"
CORNERS = HERE / "corners.data.zst"

METADATA = """/* CTF 1.8 */
trace { major = 1; minor = 8; byte_order = %s; };
typealias integer { size = 8; align = 8; } := u8;
typealias integer { size = 16; align = 8; } := u16;
typealias integer { size = 32; align = 8; } := u32;
event { name = "app:packet"; fields := struct {
    u32 word; u8 bytes[4]; struct { u16 port; u8 kind; } hops[2];
    integer { size = 3; align = 1; } low; integer { size = 5; align = 1; } high;
    u8 count; u8 tail[count]; }; };
"""


class Casts(probing.Case):
    def shown(self, cast, trace=DEMO, index=1):
        event, field = cast.split("=")[0].split(".")
        words = self.text(event, trace, "--cast", cast, index=index).split(" ")
        return dict(word.split("=", 1) for word in words if "=" in word)[field]

    def test_every_type_prints(self):
        for cast, wanted in {
            "take_misc.port=u16": "8001", "take_misc.port=U16": "8001",
            "take_misc.port=s8": "65", "take_misc.port=o16": "017501",
            "take_unsigned.u8=s8": "-2", "take_unsigned.u16=s16": "-2",
            "take_unsigned.u32=s32": "-2", "take_unsigned.u64=s64": "-2",
            "take_signed.s8=u8": "129", "take_signed.s16=x16": "0xfed4",
            "take_signed__return.arg1=s32": "-427", "take_misc.letter=char": "'b'",
            "take_misc.flag=bool": "true", "take_many.h=pointer": "0xf4240",
            "take_many.h=symbol": "0xf4240", "take_unsigned.u32=errno": "-ENOENT",
            "take_many.b=errno": "2", "take_many.b=u32 errno": "ENOENT",
            "take_misc.port=b4@8/16": "15", "take_misc.port=sb4@8/16": "-1",
            "take_misc.port=u8[2]": "{65,31}", "take_misc.port=x8[]": "{0x41,0x1f}",
            "take_request.tag=u8[3]": "{116,97,103}", "take_request.tag=char[2]": "{'t','a'}",
            "take_many.c=enum(A,B,C,D)": "D", "take_many.g=enum(NO=-1, YES=1)": "NO",
            "take_many.c=enum(FEW=1..5)": "FEW", "take_many.c=enum(1=A,3=C)": "C",
            "take_many.f=enum(A,B)": "6", "take_many.f=flags(R,W,X)": "W|X",
            "take_many.e=flags(R=1,W=0x2)": "R|0x4",
        }.items():
            with self.subTest(cast):
                self.assertEqual(self.shown(cast), wanted)
        for cast, wanted in {"take_sample.ratio=float": "0.5", "take_sample.mean=double": "-1.25",
                             "take_sample.row=u16": "{65532,65531,65535}",
                             "take_sample.levels=enum(L=-2,H=3)": "{L,H}"}.items():
            self.assertEqual(self.shown(cast, CORNERS), wanted)

    def test_cast_reaches_json_filters_and_every_text_format(self):
        cast = ["--cast", "take_unsigned.u8=s8 enum(MOST=-1, NEXT=-2)"]
        for condition in ['u8 == "NEXT"', "u8 == -2", "u8 < -1 && u8 > -3"]:
            (event,) = self.events(DEMO, *cast, "-e", "take_unsigned", "--filter", condition)
            self.assertEqual((event["fields"]["u8"], event["labels"]["u8"]), (-2, "NEXT"))
        for form in ["text", "ftrace", "perf", "csv"]:
            self.assertIn("NEXT", self.sextant("print", DEMO, *cast, "--format", form).stdout)

    def test_cast_reaches_converted_ctf_and_sql(self):
        casts = [DEMO, "--cast", "take_unsigned.u8=s8 enum(MOST=-1)", "--cast", "*.u16=o16",
                 "--cast", "*.u32=s32", "--cast", "*.u64=u64"]
        for version in ["ctf", "ctf2"]:
            self.sextant("convert", *casts, "--to", version, "-o", self.tmp / version)
            self.assertIn(f"u8=MOST u16=0177777 u32=-1 u64={2**64 - 1}",
                          self.sextant("print", self.tmp / version).stdout)
        self.assertIn('u8 = ( "MOST" : container = -1 ), u16 = 0177777, u32 = -1,',
                      self.run_program(support.peer("babeltrace2"), self.tmp / "ctf").stdout)
        self.assertEqual(self.json("sql", "select u8, u8_label, u32 from take_unsigned limit 1",
                                   *casts, "--format", "jsonl"),
                         {"u8": -1, "u8_label": "MOST", "u32": -1})

    def test_errno_filter_takes_the_negative_value_only(self):
        casts = [DEMO, "--cast", "take_many.[ag]=errno", "-e", "take_many", "--filter"]
        self.assertEqual([e["fields"]["g"] for e in self.events(*casts, "g == EPERM")], [-1])
        self.assertEqual(self.events(*casts, "a == EPERM"), [])

    def test_globs_pass_over_strings_and_bookkeeping(self):
        event = self.events(DEMO, "-e", "take_request", "--cast", "probe_*:take_req*.*=u16")[1]
        self.assertIn('id=1001 path="/var/demo" tag="tag" colour=0 x=65535', event["text"])
        self.assertGreater(event["fields"]["__probe_ip"], 2**32)

    def test_the_last_cast_wins_and_starts_from_the_recorded_value(self):
        self.assertIn("port=0x1f40", self.text("take_misc", DEMO, "--cast", "take_misc.port=u8",
                                               "--cast", "*.port=x16"))

    def test_wrong_casts_say_why(self):
        for cast, words in {
            "take_mist.port=u16": ["no event matches take_mist", "take_misc"],
            "take_misc.prot=u16": ["no field of take_misc matches prot", "port"],
            "*.nothing=u8": ["no field"], "take_misc.port=u64": ["64 bits", "only 16"],
            "take_misc.port=double": ["does not fit probe_probe:take_misc.port"],
            "take_misc.port=string": ["array of bytes"], "take_request.path=u32": ["a string"],
            "*.path=u32": ["does not fit any"], "take_misc.port=u8[3]": ["2 bytes"],
            "take_misc.flag=enum(A=300)": ["value of A"], "take_misc.port=u17": ["8, 16, 32"],
            "take_misc.port=b9@8/16": ["bitfield"], "take_misc.port=word": ["the types are"],
            "take_misc.port=enum(A=1": ["expected , or )"], "take_misc.port": ["EVENT.FIELD=TYPE"],
            "port=u8": ["EVENT.FIELD=TYPE"], "take_misc.port=": ["expected a type"],
            "take_misc.port=u8\nx.y=u8": ["more after"], "*.perf_callchain=u8[]": ["cannot change"],
        }.items():
            with self.subTest(cast):
                done = self.sextant("print", DEMO, "--cast", cast, status=2)
                self.assertEqual(done.stdout, "")
                for word in words:
                    self.assertIn(word, done.stderr)

    def test_text_traces_show_casts_also_from_a_pipe(self):
        arguments = ["--cast", "probe_probe:take_misc.port=u16", "--cast", "*.letter=char"]
        wanted = "colour=-1 flag=0x0 letter='a' port=8000 size=0x0"
        self.assertEqual(self.text("take_misc", HERE / "probe-demo.txt", *arguments), wanted)
        piped = self.sextant("print", "-", *arguments, input=(HERE / "probe-demo.txt").read_bytes())
        self.assertIn(wanted, piped.stdout)

    def test_a_string_that_looks_like_a_field_is_left_alone(self):
        trace = self.write("t.txt", '  a-1 [000] ..... 1.000000: p: (0x4000) s="x" xn=2 n=255\n')
        self.assertEqual(self.text("p", trace, "--cast", "p.n=s8"), 's="x" xn=2 n=-1')

    def test_ctf_in_both_byte_orders(self):
        for order, mark, bits in [("le", "<", 5 | 30 << 3), ("be", ">", 5 << 5 | 30)]:
            self.write(f"{order}/metadata", METADATA % order)
            self.write(f"{order}/stream", struct.pack(
                f"{mark}f4sHBHBBB2H", 1.5, b"ab\0d", 65535, 1, 80, 2, bits, 4, 258, 772))
            casts = ["word=float", "bytes=string", "hops.port=s16", "hops.kind=x8",
                     "hops.kind=enum(A=1,B)", "high=sb5@0/8", "low=b2@1/8", "tail=u16[]"]
            arguments = [self.tmp / order] + [f"--cast=packet.{cast}" for cast in casts]
            self.assertEqual(self.events(*arguments)[0]["fields"], {
                "word": 1.5, "bytes": "ab", "low": 2, "high": -2, "count": 4, "tail": [258, 772],
                "hops": [{"port": -1, "kind": 1}, {"port": 80, "kind": 2}]})
            self.assertIn("{port=-1 kind=A}", self.sextant("print", *arguments).stdout)
            self.assertIn("keep it", self.sextant("print", arguments[0], "--cast",
                                                  "packet.hops.port=u8", status=2).stderr)

    def test_lttng_names_reach_native_fields_and_the_reverse(self):
        trace = support.case("perf/perf-sched") / "perf.data"
        for field in ["prev_pid", "prev_tid"]:
            for names, shown in [("native", "prev_pid"), ("lttng", "prev_tid")]:
                events = self.events(trace, "-e", "sched_switch", "--names", names,
                                     "--cast", f"sched_switch.{field}=x32")
                self.assertEqual([event["labels"][shown] for event in events],
                                 [hex(event["fields"][shown]) for event in events])

    def test_a_system_call_is_cast_alone(self):
        events = self.events(support.case("ports/x86-7.2-perf") / "perf.data", "--names", "lttng",
                             "-e", "syscall_exit_*", "--cast", "syscall_exit_openat.ret=errno")
        labelled = {(event["name"], event["fields"]["ret"], event["labels"]["ret"])
                    for event in events if "ret" in event["labels"]}
        self.assertIn(("syscall_exit_openat", -2, "-ENOENT"), labelled)
        self.assertEqual({name for name, _, _ in labelled}, {"syscall_exit_openat"})

    def test_big_endian_tracepoints(self):
        trace = support.case("ports/s390x-dat") / "trace.dat"
        plain = self.events(trace, "-e", "sys_exit")
        cast = self.events(trace, "-e", "sys_exit", "--cast", "sys_exit.ret=u16")
        self.assertEqual([e["fields"]["ret"] for e in cast],
                         [e["fields"]["ret"] & 0xffff for e in plain])


class TypeFiles(probing.Case):
    TEXT = """# Types of the demo.

type colour = enum(COLOUR_NONE = -1,  # none
                   RED, GREEN,
                   BLUE = 7)
take_misc.colour = colour
probe_probe:take_misc.flag=bool  # a comment
take_misc.letter = char
take_misc.port = u16
"""
    WANTED = "colour=COLOUR_NONE flag=false letter='a' port=8000 size=0x0"

    def test_clean_result_from_any_editor(self):
        text = self.TEXT
        for content in [text, text.replace("\n", "\r\n"), text.replace("\n", "\r"), "\ufeff" + text, text.rstrip(),
                        text.replace("type c", "TYPE c").replace("u16", "U16"),
                        text.encode("utf-16"), gzip.compress(text.encode())]:
            self.assertEqual(self.text("take_misc", DEMO, "--types", self.write("t", content)),
                             self.WANTED)

    def test_order_of_authority(self):
        types = self.write("t", "take_misc.port = s8\ntake_misc.port = o16\ntake_misc.size=s8\n")
        later = self.write("u", "take_misc.size = x64\ntake_misc.letter = u8\n")
        self.assertEqual(
            self.text("take_misc", DEMO, "--cast", "take_misc.letter=x8", "--types", types,
                      "--types", later, "--debuginfo", HERE / "probe-demo"),
            "colour=COLOUR_NONE flag=false letter=0x61 port=017500 size=0x0")

    def test_mistakes_name_their_line(self):
        for line, words in {"take_misc.port = u64": "does not fit", "take_misc.prot = u8": "prot",
                            "take_misc.port u8": "EVENT.FIELD=TYPE", "const A = b": "NUMBER",
                            "take_misc.port = color": "expected a type", "type = u8": "type NAME",
                            "p:group/event": "no place"}.items():
            path = self.write("t", self.TEXT + line + "\n")
            message = self.sextant("print", DEMO, "--types", path, status=2).stderr
            self.assertIn(f"{path}:10: ", message)
            self.assertIn(words, message)

    def test_other_events_are_a_remark_unless_nothing_matches(self):
        done = self.sextant("print", DEMO, "--types", self.write("t", self.TEXT + "other.x = u8"))
        self.assertIn("line 10 (other.x)", done.stderr)
        done = self.sextant("print", DEMO, "--types", self.write("t", "a.x=u8\nb.x=u8"), status=2)
        self.assertIn("t:1: no event matches a", done.stderr)

    def test_files_that_are_no_type_files(self):
        for path, words in [(HERE / "probe-demo", "--debuginfo"), (self.tmp / "no", "No such file"),
                            (self.write("big", b" " * (16 << 20) + b"#"), "16 MiB"),
                            (self.write("many", "a.b=u8\n" * 50001), "50000"),
                            (self.write("labels", "a.b=enum(" + "A," * 65537 + ")"), "65536")]:
            self.assertIn(words, self.sextant("print", DEMO, "--types", path, status=1).stderr)

    def test_the_largest_file_is_read(self):
        path = self.write("t", "take_misc.port=u16\n" * 25000 +
                          "".join(f"e{i}.f=enum(A,B)\n" for i in range(25000)))
        self.assertIn("port=8000", self.text("take_misc", DEMO, "--types", path))

    def test_constants_resolve_names_in_a_print_fmt(self):
        self.run_program(support.peer("zstd"), "-d", DEMO, "-o", self.tmp / "plain")
        old = (b'"(%lx) colour=%d flag=0x%x letter=%d port=0x%x size=0x%Lx", REC->__probe_ip, '
               b"REC->colour, REC->flag, REC->letter, REC->port, REC->size")
        new = b'"colour=%s", __print_symbolic(REC->colour, { HUE_NONE, "none" }, { HUE_BLUE, "blue" })'
        data = (self.tmp / "plain").read_bytes()
        self.assertIn(old, data)
        trace = self.write("perf.data", data.replace(old, new.ljust(len(old))))
        types = self.write("t", "const HUE_NONE = -1\nconst HUE_BLUE = 0x7\n")
        events = self.events(trace, "-e", "take_misc", "--types", types)
        self.assertEqual([events[0]["text"], events[3]["text"], events[3]["labels"]["colour"]],
                         ["colour=none", "colour=blue", "blue"])

    def test_definitions_give_text_the_widths_that_it_lacks(self):
        trace = self.write("script.txt", "  demo 1 [000] 1.000000000: probe_probe:take_signed: "
                           "(55000116f) s8=128 s16=65236 s32=1 s64=2\n")
        self.assertEqual(self.text("take_signed", trace, "--types", HERE / "probe-demo.cache"),
                         "s8=-128 s16=-300 s32=1 s64=2")


support.main()
