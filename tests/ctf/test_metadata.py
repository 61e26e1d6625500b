"""What metadata may say, and what is said of metadata that is wrong."""
import struct

import support
from traces import UUID, Int, Struct, Trace, counter, sequence, ticks

PRELUDE = """/* CTF 1.8 */
typealias integer { size = 8; } := u8;
trace { major = 1; minor = 8; byte_order = le; };
"""
U8 = Int(8).json()


class Metadata(support.Case):
    def write(self, metadata, data=b""):
        folder = self.tmp / str(len(list(self.tmp.iterdir())))
        folder.mkdir()
        (folder / "metadata").write_bytes(metadata if isinstance(metadata, bytes) else metadata.encode())
        (folder / "stream").write_bytes(data)
        return folder

    def fields(self, metadata, data, status=0):
        return [event["fields"] for event in self.events(self.write(metadata, data), status=status)]

    def refusal(self, metadata):
        return self.sextant("print", self.write(metadata), status=1).stderr

    def tsdl(self, members, before=""):
        return f"{PRELUDE}{before}event {{ name = e; fields := struct {{ {members} }}; }};\n"

    def ctf2(self, members, *before):
        payload = {"type": "structure", "member-classes": [{"name": n, "field-class": c} for n, c in members.items()]}
        return sequence([{"type": "preamble", "version": 2}, *before, {"type": "data-stream-class"},
                         {"type": "event-record-class", "name": "e", "payload-field-class": payload}])

    def test_tsdl_declarations(self):
        before = """env { width = 2; };
            typealias integer { size = 16; byte_order = network; signed = TRUE; } := const signed short;
            typealias u8 := int; // for enumerations
            typedef u8 pair[0x2], single;
            enum kind { none, some = 5 ... 6, "all" };
            variant body { struct {} none; pair some; string all; };
        """
        members = """signed short a; pair b[2]; enum kind k; variant body <k> v; single _struct, __x;
            struct { u8 n; } inner; u8 by_path[inner.n]; u8 by_root[event.fields.inner.n]; u8 by_env[env.width];"""
        self.assertEqual(self.fields(self.tsdl(members, before), b"\xff\xfe\1\2\3\4\7hi\0\5\6\1\7\10\11\12"), [{
            "a": -2, "b": [[1, 2], [3, 4]], "k": 7, "v": {"all": "hi"}, "struct": 5, "_x": 6, "inner": {"n": 1},
            "by_path": [7], "by_root": [8], "by_env": [9, 10]}])

    def test_an_integer_of_over_64_bits_is_its_bytes(self):
        self.assertEqual(self.fields(self.tsdl("integer { size = 128; } x;"), bytes(range(16))), [{"x": bytes(range(16)).hex()}])

    def test_ctf2_aliases_and_paths_through_arrays_and_variants(self):
        def array(*path):
            return {"type": "dynamic-length-array", "element-field-class": "byte",
                    "length-field-location": {"origin": "event-record-payload", "path": list(path)}}

        def record(**members):
            return {"type": "structure", "member-classes": [{"name": n, "field-class": c} for n, c in members.items()]}

        options = [{"selector-field-ranges": [[i, i]], "field-class": c}
                   for i, c in enumerate([record(n="byte"), record(pad="byte", n="byte")])]
        members = {"k": "byte", "v": {"type": "variant", "selector-field-location": {"path": ["k"]}, "options": options},
                   "a": array("v", "n"),
                   "rows": {"type": "static-length-array", "length": 2, "element-field-class": record(n="byte", row=array("rows", "n"))}}
        metadata = self.ctf2(members, {"type": "field-class-alias", "name": "byte", "field-class": U8})
        self.assertEqual(self.fields(metadata, bytes([0, 1, 7, 0, 1, 8, 1, 9, 2, 5, 6, 0, 0])), [
            {"k": 0, "v": {"option0": {"n": 1}}, "a": [7], "rows": [{"n": 0, "row": []}, {"n": 1, "row": [8]}]},
            {"k": 1, "v": {"option1": {"pad": 9, "n": 2}}, "a": [5, 6], "rows": [{"n": 0, "row": []}] * 2}])

    def test_text_that_is_not_in_its_encoding(self):
        metadata = self.ctf2({"s": {"type": "null-terminated-string", "encoding": "utf-16le"}})
        self.assertEqual(self.fields(metadata, b"a\0\0\xd8b\0\0\0"), [{"s": "a\ufffdb"}])

    def test_text_as_editors_leave_it(self):
        for version in (1, 2):
            trace = counter(version=version)
            text, data = trace.metadata(), trace.packet(ticks([5]))
            for changed in (text.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + text, b"\n\n" + text + b"\n\n",
                            b"Recorded on Monday\n" + text, text + bytes(100), text.replace(b"CTF 1.8", b"ctf 1.8")):
                self.assertEqual(self.fields(changed, data), [{"n": 5}])

    def test_metadata_in_packets(self):
        for version, order in ((1, "<"), (1, ">"), (2, "<"), (2, ">")):
            trace = counter(version=version, big=order == ">")
            text, packets = trace.metadata(), b""
            for at in range(0, len(text), 300):
                part, head = text[at:at + 300], 37 if version == 1 else 44
                packets += (struct.pack(order + "I16sIII3xBB", 0x75D11D57, UUID, 0, 8 * (head + len(part)), 8 * 400,
                                        *((1, 8) if version == 1 else (2, 0)))
                            + struct.pack(order + "3xI", 8 * head) * (version - 1) + part).ljust(400, b"\0")
            self.assertEqual(self.fields(packets, trace.packet(ticks([5]))), [{"n": 5}])

    def test_without_the_version_comment(self):
        trace = counter()
        folder = self.write(trace.metadata().split(b"\n", 1)[1], trace.packet(ticks([5])))
        done = self.sextant("print", folder, status=3)
        self.assertIn("n=5", done.stdout)
        self.assertIn("/* CTF 1.8 */ is missing", done.stderr)

    def test_cut_in_its_last_event(self):
        for version in (1, 2):
            trace = Trace({1: ("tick", Struct({"n": Int(32)})), 2: ("tock", Struct({"m": Int(32)}))}, version)
            for cut in (4, 20, 57, 100):
                self.assertEqual(self.fields(trace.metadata()[:-cut], trace.packet(ticks([5])), 3), [{"n": 5}])

    def test_invalid_tsdl_gets_its_line_and_cause(self):
        for members, cause in (("u9 x;", "no type is named 'u9'"), ("u8 x; u8 x;", "two members are named 'x'"),
                               ("u8 x[n];", "the length 'n' is not"), ("u8 x[x];", "the length 'x' is not"),
                               ("integer { align = 8; } x;", "an integer needs a size"), ("u8 x y;", "expected ';', found 'y'"),
                               ("integer { size = 8; align = 3; } x;", "an alignment must be a power of two"),
                               ("u8 k; variant <k> { u8 a; } v;", "the tag 'k' of a variant is not an enumeration"),
                               ("u8 x[99999999999999999999];", "this number does not fit")):
            self.assertIn(f"metadata line 4: {cause}", self.refusal(self.tsdl(members)))

    def test_invalid_ctf2_gets_its_line_and_cause(self):
        for member, cause in (({"type": "number"}, '"number" is not a known type'), ("u8", 'no field class alias is named "u8"'),
                              (U8 | {"length": "8"}, 'the property "length" must be'),
                              (U8 | {"mappings": {"a": [[2, 1]]}}, 'a range of "a"')):
            self.assertIn(f"metadata line 8: {cause}", self.refusal(self.ctf2({"x": member})))
        self.assertIn("line 3: invalid JSON", self.refusal(self.ctf2({}).replace(": 2", ": two")))
        self.assertIn("extension", self.refusal(sequence([{"type": "preamble", "version": 2, "extensions": {"x": {"y": 1}}}])))

    def test_limits(self):
        def nested(depth):
            return self.tsdl("struct { " * depth + "u8 x; " + "} s; " * depth)

        self.assertEqual(len(self.fields(nested(98), b"\1")), 1)
        self.assertIn("nest deeper than 100", self.refusal(nested(100_000)))
        doubling = "typedef u8 t0;" + "".join(f"typedef struct {{ t{i} a, b; }} t{i + 1};" for i in range(40))
        self.assertIn("more than 1048576 fields", self.refusal(self.tsdl("t40 x;", doubling)))
        distant = "u8 n;" + "".join(f"u8 a{i}[n];" for i in range(30_000))
        self.assertIn("comparisons", self.refusal(self.tsdl(distant)))
        folder = self.write(PRELUDE)
        with open(folder / "metadata", "r+b") as file:
            file.truncate(257 << 20)
        self.assertIn("larger than 256 MiB", self.sextant("print", folder, status=1).stderr)
        large = self.write(self.tsdl("u8 x;", "stream { packet.context := struct { u8 x[70000]; }; };"), b"\1" * 80000)
        self.assertIn("more than 64 KiB", self.sextant("print", large, status=3).stderr)

    def test_many_classes_and_many_fields(self):
        events = "".join(f"event {{ name = e{i}; id = {i}; fields := struct {{ u8 n; u8 a[n]; }}; }};" for i in range(50_000))
        header = "stream { event.header := struct { integer { size = 16; } id; }; };"
        self.assertEqual(self.fields(PRELUDE + header + events, struct.pack("<HBB", 49_999, 1, 7)), [{"n": 1, "a": [7]}])
        wide = self.write(self.tsdl("".join(f"u8 n{i}; u8 a{i}[n{i}];" for i in range(20_000))), b"\1\7" * 20_000)
        self.assertEqual(self.sextant("print", "--format", "babeltrace", wide).stdout.count("[0] = 7"), 20_000)

    def test_what_to_name(self):
        trace = counter()
        folder = trace.write(self.tmp / "t", trace.packet(ticks([5])))
        self.assertEqual(len(self.events(folder / "metadata")), 1)
        self.assertIn(f"name its folder, {folder}", self.sextant("print", folder / "chan_0", status=1).stderr)
        (folder / "metadata").write_bytes(b"")
        self.assertIn("metadata is empty", self.sextant("print", folder, status=1).stderr)
        (folder / "metadata").unlink()
        self.assertIn("no file named metadata", self.sextant("print", folder, status=1).stderr)

    def test_one_unreadable_trace_leaves_the_rest_of_a_session(self):
        trace = counter()
        for name in "abc":
            trace.write(self.tmp / name, trace.packet(ticks([ord(name)]), cpu=ord(name)))
        (self.tmp / "a" / "metadata").write_bytes(b"")
        (self.tmp / "c" / "metadata").write_bytes(trace.metadata().replace(b"stream {", b"stream ("))
        done = self.sextant("print", self.tmp, status=3)
        self.assertRegex(done.stdout, "^.* n=98\n$")
        self.assertRegex(done.stderr, "2 other inputs .* could not be read: .*a/metadata is empty")

    def test_names_stay_text_on_a_terminal(self):
        folder = self.write(PRELUDE + 'env { hostname = "\\033[2J"; }; event { name = "\\033[1m"; fields := struct { string s; }; };', b"\033[3m\0")
        self.assertEqual(self.sextant("print", "--format", "babeltrace", folder).stdout, '\\x1b[2J \\x1b[1m: { s = "\\e[3m" }\n')


support.main()
