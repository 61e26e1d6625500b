"""Strings, arrays and structures inside each other, through every way of reading and printing."""
import support
from traces import Array, Int, Key, Struct, Text, Trace, essence

NAMES = Struct({"n": Int(8), "names": Array(Text(), Key("n")), "after": Int(8)})


class Compounds(support.Case):
    def write(self, payload, values, version=2):
        """Enough follows these events for the quick loop to read all but the first."""
        trace = Trace({1: ("e", payload), 2: ("filler", Struct({"x": Text(200)}))}, version)
        data = trace.packet([(i, 1, value) for i, value in enumerate(values)] + [(len(values), 2, {"x": ""})])
        return trace, trace.write(self.tmp / str(len(list(self.tmp.iterdir()))), data)

    def lines(self, form, folder):
        return self.sextant("print", "--format", form, "-e", "e", folder).stdout.splitlines()

    def test_an_escape_at_every_place_of_a_string(self):
        texts = ["x" * size for size in range(70)]
        texts += ["x" * at + '"' + "y" * rest for at in range(50) for rest in (0, 1, 17, 33)]
        payload = Struct({"first": Text(), "inner": Struct({"a": Text(), "b": Text(90), "c": Text()}), "last": Text()})
        trace, folder = self.write(payload, [{"first": t, "inner": dict.fromkeys("abc", t), "last": t} for t in texts])
        self.assertEqual(essence(self.events(folder)), trace.written)
        for text, ours, theirs in zip(texts, self.lines("text", folder), self.lines("babeltrace", folder), strict=True):
            self.assertTrue(ours.endswith('first="@" inner={a="@" b="@" c="@"} last="@"'.replace("@", text)), ours)
            self.assertTrue(theirs.endswith('{ first = "@", inner = { a = "@", b = "@", c = "@" }, last = "@" }'
                                            .replace("@", text.replace('"', '\\"'))), theirs)

    def test_control_characters_stay_text_wherever_they_are(self):
        raw, shown = "a\033[2J\né\x9b", "a\\x1b[2J\\né\\xc2\\x9b"
        for members, value in (({"x": Text()}, raw), ({"x": Text(40)}, raw), ({raw: Int(8)}, 1), ({"x": Array(Text(), 1)}, [raw]),
                               ({"x": Int(8, labels={raw: [[1, 1]]})}, 1), ({"x": Array(Int(8, labels={raw: [[1, 1]]}), 1)}, [1])):
            _, folder = self.write(Struct(members | {"last": Text()}), [dict.fromkeys(members, value) | {"last": raw}])
            self.assertEqual([line.count(shown) for line in self.lines("text", folder)], [2], members)

    def test_integers_of_every_length(self):
        sizes = [0, 2**31 - 1] + [10**power + step for power in range(10) for step in (-1, 0)]
        for kind, values in ((Int(32), sizes + [2**32 - 1]), (Int(32, True), [-size for size in sizes] + [-2**31]),
                             (Int(64), [10**power + step for power in range(20) for step in (-1, 0)] + list(range(10_000)))):
            trace, folder = self.write(Struct({"q": Array(kind, len(values))}), [{"q": values}])
            self.assertEqual(essence(self.events(folder)), trace.written)
            self.assertTrue(self.lines("text", folder)[0].endswith(f"q={{{','.join(map(str, values))}}}"))
            listed = ", ".join(f"[{i}] = {value}" for i, value in enumerate(values))
            self.assertTrue(self.lines("babeltrace", folder)[0].endswith(f"q = [ {listed} ] }}"))

    def test_names_of_members_stay_text(self):
        names = ["n" * 23, "n" * 24, "n" * 500, 'a"b', "\033[2J"]
        trace, folder = self.write(Struct({"s": Struct(dict.fromkeys(names, Int(8)))}), [{"s": dict.fromkeys(names, 1)}])
        self.assertEqual(essence(self.events(folder)), trace.written)
        shown = names[:-1] + ["\\x1b[2J"]
        self.assertIn(" ".join(f"{name}=1" for name in shown), self.lines("text", folder)[0])
        self.assertIn(", ".join(f"{name} = 1" for name in shown), self.lines("babeltrace", folder)[0])

    def test_labels_of_many_values_and_lengths(self):
        names = {value: '"' * (value % 3) + "x" * (value % 70) + str(value) for value in range(0, 400, 2)}
        kind = Int(16, labels={name: [[value, value]] for value, name in names.items()})
        rows = [{"a": i * 7 % 400, "b": i // 2 % 400} for i in range(2000)]
        _, folder = self.write(Struct({"a": kind, "b": kind}), rows)
        self.assertEqual([event["labels"] for event in self.events(folder, "-e", "e")],
                         [{key: names[value] for key, value in row.items() if value in names} for row in rows])

    def test_many_empty_structures(self):
        trace, folder = self.write(Struct({"q": Array(Struct({}), 60_000)}), [{"q": [{}] * 60_000}])
        self.assertEqual(essence(self.events(folder)), trace.written)
        self.assertEqual(self.lines("babeltrace", folder)[0].count("{ }"), 60_000)

    def test_an_array_keeps_its_length_when_that_is_cast(self):
        trace, folder = self.write(NAMES, [{"n": 200, "names": ["a"] * 200, "after": 7}] * 2)
        self.assertEqual([event["fields"] for event in self.events(folder, "-e", "e", "--cast", "e.n=s8")],
                         [{"n": -56, "names": ["a"] * 200, "after": 7}] * 2)
        self.assertEqual(len(self.events(folder, "--filter", 'names[199] == "a"')), 2)

    def test_sequences_inside_sequences(self):
        rows = [{"m": len(q), "q": q, "again": q} for q in ([], [7], [300] * 200)]
        for count, again in ((Int(8), {}), (Int(64, big=True), {}), (Int(12), {}), (Int(16, True), {}),
                             (Int(8), {"again": Array(Int(16), Key("m"))})):
            row = Struct({"m": count, "q": Array(Int(16), Key("m"))} | again)
            trace, folder = self.write(Struct({"n": Int(8), "rows": Array(row, Key("n"))}), [{"n": 3, "rows": rows}] * 3)
            self.assertEqual(essence(self.events(folder)), trace.written)
            self.assertEqual(len(self.events(folder, "--filter", "rows[2].q[199] == 300")), 3)
            if count.bits == 8:
                cast = self.events(folder, "--cast", "e.rows.m=s8")[1]["fields"]["rows"][2]
                self.assertEqual((cast["m"], cast["q"]), (-56, [300] * 200))
        _, folder = self.write(Struct({"s": Struct({"m": Int(64), "q": Array(Int(16), Key("m"))})}),
                               [{"s": {"m": m, "q": [1]}} for m in (1, 1, 2**63)])
        self.assertEqual(self.sextant("print", "-e", "e", folder, status=3).stdout.count("q={1}"), 2)

    def test_padding_between_arrays_of_strings(self):
        class Padded(Array):
            def json(self):
                return super().json() | {"minimum-alignment": 64}

        pair = Padded(Text(), 2)
        pair.align = 64
        trace, folder = self.write(Struct({"n": Int(8), "q": Array(pair, Key("n"))}), [{"n": 2, "q": [["a", "bc"]] * 2}] * 3)
        self.assertEqual(essence(self.events(folder)), trace.written)

    def test_more_strings_than_the_packet_holds(self):
        good = {"n": 1, "names": ["a"], "after": 7}
        _, folder = self.write(NAMES, [good, good, {"n": 255, "names": ["a"], "after": 7}])
        done = self.sextant("print", "-e", "e", folder, status=3)
        self.assertEqual(done.stdout.count('names={"a"}'), 2)
        self.assertIn("runs past the end", done.stderr)

    def test_a_length_in_the_event_header(self):
        folder = self.tmp / "t"
        folder.mkdir()
        (folder / "metadata").write_text("""/* CTF 1.8 */ typealias integer { size = 8; } := u8;
            trace { major = 1; minor = 8; byte_order = le; };
            stream { event.header := struct { u8 id; u8 size; }; };
            event { name = e; id = 0; fields := struct { u8 q[stream.event.header.size]; }; };""")
        lists = [[0] * (i % 3) for i in range(200)]
        (folder / "stream").write_bytes(b"".join(bytes([0, len(q), *q]) for q in lists))
        self.assertEqual([event["fields"]["q"] for event in self.events(folder)], lists)


support.main()
