"""Classes that never occur, and types that are spelled alike, behave like any others."""
import json

import support
from traces import Array, Int, Key, Struct, Text, Trace, essence, sequence

POINT = Struct({"point": Struct({"x": Int(32), "y": Int(32)})})


class Classes(support.Case):
    def each(self):
        for version in (1, 2):
            trace = Trace({1: ("one", POINT), 2: ("two", POINT), 3: ("rare", Struct({"why": Text(), "code": Int(8)}))},
                          version, context=Struct({"depth": Int(8)}))
            values = {"depth": 255, "point": {"x": 2**32 - 1, "y": 2}}
            yield trace, trace.write(self.tmp / str(version), trace.packet([(5, 1, values), (6, 2, values)]))

    def write(self, metadata, data):
        folder = self.tmp / str(len(list(self.tmp.iterdir())))
        folder.mkdir()
        (folder / "metadata").write_text(metadata)
        (folder / "stream").write_bytes(data)
        return folder

    def test_a_class_without_events_has_its_fields(self):
        for _, folder in self.each():
            listed = self.json("formats", "--json", "-e", "rare", folder)
            self.assertEqual([field["name"] for field in listed[0]["fields"]][-2:], ["why", "code"])
            self.assertIn("why", self.sextant("formats", "-e", "rare", folder).stdout)
            self.assertEqual(self.events(folder, "--filter", "code == 1"), [])
            self.assertIn("code", self.sextant("print", folder, "--filter", "cod == 1", status=2).stderr)
            self.assertEqual(len(self.events(folder, "--cast", "rare.code=s8")), 2)
            self.assertIn("why", self.sextant("print", "--format", "csv", "-e", "rare", folder).stdout.split("\n")[0])
            self.assertEqual(self.sextant("sql", "--format", "csv", "select count(why) n from rare", folder).stdout.split(), ["n", "0"])

    def test_a_cast_changes_only_its_own_class(self):
        for trace, folder in self.each():
            casts = ["--cast", "two.point.x=s32", "--cast", "two.depth=s8"]
            trace.written[1]["fields"] = {"depth": -1, "point": {"x": -1, "y": 2}}
            self.assertEqual(essence(self.events(folder, *casts)), trace.written)
            self.sextant("convert", folder, *casts, "-fo", self.tmp / "out")
            self.assertEqual(essence(self.events(self.tmp / "out")), trace.written)

    def test_a_mistake_in_a_class_without_events_gets_its_line(self):
        for version, old, new, cause in ((1, "q[n]", "q[m]", "the length 'm' is not"), (1, "q[n]", "q[n", "expected ']'"),
                                         (2, '"n"\n', '"m"\n', "the length 'm' is not"), (2, '"q",', '"q"', "invalid JSON")):
            payload = Struct({"n": Int(8), "q": Array(Int(8), Key("n"))})
            trace = Trace({id: (f"e{id}", payload) for id in range(3)}, version)
            before, _, after = trace.metadata().decode().rpartition(old)
            # CTF 2 names the line on which the fragment starts, and for a missing comma the line after it.
            place = before if version == 1 else before + "\n" if "JSON" in cause else before.rpartition("\x1e")[0]
            folder = self.write(before + new + after, trace.packet([(5, 0, {"n": 0})]))
            self.assertIn(f"metadata line {place.count(chr(10)) + 1}: {cause}", self.sextant("info", folder, status=1).stderr)

    def test_the_same_tsdl_can_mean_another_type(self):
        folder = self.write("""/* CTF 1.8 */ typealias integer { size = 8; } := t;
            trace { major = 1; minor = 8; byte_order = le; };
            stream { event.header := struct { t id; }; };
            event { name = a; id = 0; fields := struct { t x; }; };
            event { name = b; id = 1; typealias integer { size = 16; } := t; fields := struct { t x; }; };
            event { name = c; id = 2; fields := struct { t x; }; };
            event { name = d; id = 3; fields := struct { t x; } align(32); };
            event { name = e; id = 4; fields := struct { t x; /* }; */ t y; }; };
            event { name = f; id = 5; fields := struct { t x; /* }; */ t z; }; };
            """, bytes([0, 1, 1, 2, 1, 2, 3, 4, 5, 6, 5, 7, 8, 3, 0, 0, 9]))
        self.assertEqual([event["fields"] for event in self.events(folder)],
                         [{"x": 1}, {"x": 258}, {"x": 3}, {"x": 5, "y": 6}, {"x": 7, "z": 8}, {"x": 9}])

    def test_json_that_only_looks_like_a_field_class(self):
        names = ['a}', 'b"field-class":{', 'c\\', '\\"}}', "d"]
        trace = Trace({id: (name, Struct({name: Int(8) for name in names})) for id, name in enumerate(names)}, 2)
        data = trace.packet([(id, id, dict.fromkeys(names, id)) for id in range(len(names))])
        extra = {"attributes": {"field-class": {}, "my-field-class": Int(8).json(), "x": {"field-class": {"type": 1}}}}
        fragments = [fragment | extra for fragment in trace.fragments()]
        for text in (sequence(fragments), "".join("\x1e" + json.dumps(f, separators=(",", ":")) for f in fragments)):
            self.assertEqual(essence(self.events(self.write(text, data))), trace.written)


support.main()
