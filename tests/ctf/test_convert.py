"""CTF to CTF, as either version: every value stays, and babeltrace2 reads the result."""
import os
import re

import support
from random_traces import write_random
from traces import Array, Blob, Int, Key, Optional, Struct, Text, Trace, Variant, babeltrace_2_1

SEEDS = range(int(os.environ.get("SEEDS", 12)))
FORMS = ("ctf", "ctf2")


def restore(kind, value, form):
    """A converted value in its first shape: without the lengths and selectors that were added."""
    if isinstance(value, dict) and "value" in value:
        value = value["value"]
    if isinstance(kind, Struct):
        return {name: restore(member, value[name], form) for name, member in kind.members.items()}
    if isinstance(kind, Variant):
        return {name: restore(kind.options[name], inside, form) for name, inside in value.items()}
    if isinstance(kind, Array):
        return [restore(kind.element, item, form) for item in value]
    if isinstance(kind, Optional):
        value = (value or [None])[0] if form == "ctf" else value
        return None if value is None else restore(kind.element, value, form)
    return bytes(value).hex() if isinstance(kind, Blob) and form == "ctf" else value


class Convert(support.Case):
    def convert(self, source, form, *options):
        out = self.tmp / f"out{len(list(self.tmp.iterdir()))}"
        self.sextant("convert", source, "-o", out, "--to", form, "--names", "native", *options)
        return out

    def restored(self, trace, folder, form):
        payloads, context = dict(trace.classes.values()), trace.context.members if trace.context else {}
        return [{"ts": event["ts"], "name": event["name"],
                 "fields": restore(Struct(context | payloads[event["name"]].members), event["fields"], form)}
                for event in self.events(folder)]

    def assert_same(self, ours, theirs):
        for a, b in zip(ours, theirs):
            self.assertEqual(a, b)
        self.assertEqual(len(ours), len(theirs))

    def text(self, *arguments):
        return self.sextant("print", "--format", "babeltrace", *arguments).stdout.split("\n")

    def each(self, for_peer=False):
        for seed in SEEDS:
            for version in (1, 2):
                folder = self.tmp / f"{seed}-{version}"
                trace = write_random(folder, seed, version, for_peer)
                for form in FORMS:
                    yield self.subTest(seed=seed, version=version, form=form), trace, folder, form

    def test_random_values_read_back_equal(self):
        for label, trace, folder, form in self.each():
            with label:
                self.assert_same(self.restored(trace, self.convert(folder, form), form), trace.written)

    def test_a_filter_and_a_time_cut_lose_no_field(self):
        for label, trace, folder, form in self.each():
            with label:
                part = trace.written[len(trace.written) // 3:-2]
                begin, end = (f"{event['ts'] // 10**9}.{event['ts'] % 10**9:09}" for event in (part[0], part[-1]))
                names = {event["name"] for event in part[:4]}
                has_threads = "vtid" in part[0]["fields"]
                out = self.convert(folder, form, "--begin", begin, "--end", end, *(f"-e{name}" for name in names),
                                   *["--filter", "vtid == 7"] * has_threads)
                self.assert_same(self.restored(trace, out, form),
                                 [e for e in part if e["name"] in names and e["fields"].get("vtid", 7) == 7])

    def test_babeltrace2_reads_what_we_read(self):
        peer = babeltrace_2_1()
        for label, _, folder, form in self.each(for_peer=True):
            with label:
                out = self.convert(folder, form)
                self.assert_same(self.text(out), self.run_program(peer, out).stdout.split("\n"))

    def test_recordings_print_the_same_afterwards(self):
        def lines(*arguments):
            """The order of a value's labels depends on the version."""
            return [re.sub(r"\( \{ (.*?) \}", lambda m: str(sorted(m[1].split(", "))), line) for line in self.text(*arguments)]

        for source in (support.case("lttng/lttng-kernel-ust") / "lttng", support.case("ports/ctf1-lttng-kernel-x86") / "trace",
                       support.case("ports/ctf2-lttng-kernel-x86") / "trace", support.case("triple/triple-a") / "lttng"):
            for form in FORMS:
                with self.subTest(source=source, form=form):
                    self.assert_same(lines(self.convert(source, form)), lines(source))

    def test_a_variant_keeps_its_selector(self):
        for names in (("a", "b"), ("_a", "_b")):
            ranges = {names[0]: [[0, 0]], names[1]: [[1, 5]]}
            payload = Struct({"k": Int(8, labels=ranges), "v": Variant(Key("k"), ranges, dict(zip(names, (Int(8), Int(16)))))})
            for version in (1, 2):
                trace = Trace({0: ("e", payload)}, version)
                folder = trace.write(self.tmp / f"{names[0]}{version}", trace.packet([(k, 0, {"k": k, "v": 9}) for k in (0, 3)]))
                for form in FORMS:
                    self.assertEqual(self.text(self.convert(folder, form)), self.text(folder))

    def test_a_length_is_not_mistaken_for_its_namesake(self):
        context = Struct({"n": Int(8), "a": Array(Int(8), Key("n")), "x.y": Int(8), "x_y": Int(8), "b": Array(Int(8), Key("x_y"))})
        trace = Trace({0: ("e", Struct({"s": Text()}))}, 2, context=context, packet_fields={"n": Int(8, values=[9])})
        values = {"n": 1, "a": [5], "x.y": 7, "x_y": 2, "b": [6, 7], "s": "end"}
        folder = trace.write(self.tmp / "t", trace.packet([(1, 0, values)], n=9))
        for form in FORMS:
            [event] = self.events(self.convert(folder, form))
            self.assertEqual([event["fields"][name] for name in "abs"], [[5], [6, 7], "end"])
            self.assertIn(9, event["fields"].values())

    def test_names_that_tsdl_cannot_hold(self):
        names = ["struct", "Bool", "_x", "x", "a b", "a-b", "9", "", "\"; };"]
        trace = Trace({0: ("e \"; };", Struct({name: Int(8) for name in names}))}, 2)
        folder = trace.write(self.tmp / "t", trace.packet([(1, 0, {name: i for i, name in enumerate(names)})]))
        for form in FORMS:
            out = self.convert(folder, form)
            [event] = self.events(out)
            self.assertEqual((event["name"], list(event["fields"].values())), ("e \"; };", list(range(len(names)))))
            self.run_program(babeltrace_2_1(), out)

    def test_flags_stay_flags_in_ctf2(self):
        trace = Trace({0: ("e", Struct({"f": Int(8, kind="bit-map", flags={"low": [[0, 1]], "odd": [[1, 1], [3, 3]]})}))}, 2)
        folder = trace.write(self.tmp / "t", trace.packet([(f, 0, {"f": f}) for f in range(16)]))
        self.assertEqual(self.text(self.convert(folder, "ctf2")), self.text(folder))


support.main()
