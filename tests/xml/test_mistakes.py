"""Mistakes in a file, its encodings, and its limits."""
import support
from kit import *

GOOD = """<?xml version="1.0" encoding="UTF-8"?>
<tmfxml>
  <stateProvider id="a" version="1">
    <location id="Place"><stateAttribute type="constant" value="Café"/></location>
    <eventHandler eventName="app:begin">
      <stateChange>
        <stateAttribute type="location" value="Place"/>
        <stateValue type="eventField" value="size"/>
      </stateChange>
    </eventHandler>
  </stateProvider>
</tmfxml>
"""
RESULT = ["Café 1 2 long 4"]
SET = change("A", value("int", 1))


class Files(Case):
    def setUp(self):
        super().setUp()
        self.events = self.trace(event(1, "app:begin", size=4, colour="red"), event(2, "app:end"))

    def file(self, content):
        (self.tmp / "a.xml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.tmp / "a.xml"

    def test_encodings_and_line_ends(self):
        crlf = GOOD.replace("\n", "\r\n")
        for content in (crlf, "\ufeff" + GOOD, "\n\n" + GOOD, "My analysis\n" + GOOD, GOOD.split("\n", 1)[1],
                        GOOD.replace("UTF-8", "UTF-16"), GOOD.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
                        crlf.encode("utf-16"), GOOD.encode("utf-16-be"), ("\ufeff" + GOOD).encode("utf-16-be"),
                        GOOD.replace("UTF-8", "UTF-16").encode("utf-16-le")):
            with self.subTest(content[:20]):
                self.assertEqual(self.rows(self.events, self.file(content)), RESULT)

    def test_other_letter_case_works_with_a_warning(self):
        self.assertEqual(self.rows(self.events, self.file(GOOD.replace("eventField", "eventfield")), warns=True), RESULT)
        self.assertIn('a.xml:8:9: Trace Compass needs "eventfield" to be written "eventField"', self.warnings)

    def test_mistakes_get_their_place_their_cause_and_the_nearest_name(self):
        for old, new, expected in (
                ("<stateValue", "<stateValeu", r"8:9: <stateChange> cannot hold <stateValeu>\n.*: stateValue"),
                ('type="eventField"', 'type="field"', r'8:9: .*type="field"\n.*: eventField'),
                ('value="size"', 'valeu="size"', r'8:9: .*no attribute "valeu"\n.*: value'),
                ('value="size"', "", r"8:9: <stateValue> needs value="),
                ('value="Place"', 'value="Plaec"', r'7:9: there is no location named "Plaec"\n.*: Place'),
                ("eventName=", "event=", r"5:5: <eventHandler> needs eventName=.*\n.*where it says event"),
                ("app:begin", "app:(begin", r"5:5: .*not a valid pattern"),
                ('"eventField" value="size"', '"int" value="0x10"', r"8:9: .*not a whole decimal number"),
                ('"eventField" value="size"', '"int" value="4294967295"', r'8:9: .*does not fit.*\n.*type="long"'),
                ('"eventField" value="size"', '"int" value="$BUSY"', r'8:9: there is no definedValue named "BUSY"'),
                ('"constant" value="Café"', '"location" value="Place"', r"4:26: .*by way of itself"),
                ("      </stateChange>\n", "", r"9:7: mismatched tag\n.*<stateChange> of line 6 is still open"),
                ('"size"', '"a<b"', r"8:\d+: .*\n.*&lt;"),
                ("<stateChange>", "<stateChange>4", r"6:20: <stateChange> cannot hold text"),
                ("<location ", '<definedValue name="" value="1"/><location ', r"4:5: <definedValue> needs name="),
                ("tmfxml", "html", r"2:1: the outermost element is <html>"),
                (GOOD, "", r"1:1: no element found")):
            with self.subTest(new):
                self.assertRegex(self.refusal(self.events, self.file(GOOD.replace(old, new))), "a.xml:" + expected)

    def test_mistakes_in_a_pattern(self):
        for wrong, expected in ((dict(target="dnoe"), r'no state named "dnoe"\n.*: done'),
                                (dict(target="done", cond="t:u"), r'no test named "u"'),
                                (dict(target="done", action="x"), r'no action named "x"')):
            xml = self.xml(pattern(test("t", elapsed("more", "s", 1)),
                                   tag("fsm", state("s", wrong), tag("final", id="done"), id="f")))
            self.assertRegex(self.refusal(self.events, xml), expected)

    def test_an_unmatched_handler_is_reported_with_the_traces_names(self):
        self.assertEqual(self.rows(self.events, self.file(GOOD.replace("app:begin", "app:bgein")), warns=True), [])
        self.assertRegex(self.warnings, r'a.xml:5:5: "app:bgein" matched no event.*: app:begin, app:end')

    def test_a_missing_field_is_reported_with_the_events_fields(self):
        self.assertEqual(self.rows(self.events, self.file(GOOD.replace("size", "szie")), warns=True), [])
        self.assertRegex(self.warnings, r'a.xml:8:9: the field "szie" was never found in app:begin.* is size.*size, colour')
        self.rows(self.events, self.file(GOOD.replace("size", "vpid")), warns=True)
        self.assertIn("add-context", self.warnings)

    def test_a_field_of_only_some_events_is_no_mistake(self):
        self.assertEqual(self.rows(self.events, self.file(GOOD.replace("app:begin", "app:*"))), ["Café 1 1 long 4"])

    def test_keys_of_another_type_are_reported(self):
        names = tag("mappingGroup", tag("entry", value("int", 4), value("string", "four")), id="m")
        self.rows(self.events, self.xml(provider(names, handler("*", change("A", field("size", mappingGroup="m"))))), warns=True)
        self.assertIn("has type long", self.warnings)

    def test_any_other_emptiness_is_reported(self):
        self.assertEqual(self.rows(self.events, self.xml(provider(handler("*", change("A", query("B"))))), warns=True), [])
        self.assertIn("gave no attribute a value", self.warnings)

    def test_a_change_of_type_names_the_event(self):
        xml = self.xml(provider(handler("app:begin", SET), handler("app:end", change("A", value("long", 1)))))
        self.assertRegex(self.refusal(self.events, xml), r"a.xml:1:\d+: on app:end at 0.000000002: .*\n.*forcedType")

    def test_several_analyses_need_a_choice(self):
        xml = self.xml(provider(handler("*", SET)), provider(handler("*", change("B", value("int", 2))), id="b"))
        self.assertIn("choose among a, b with --analysis", self.refusal(self.events, xml, status=2))
        self.assertEqual(self.rows(self.events, xml, "--analysis", "b"), ["B 1 2 int 2"])

    def test_a_missing_file_lists_the_shipped_analyses(self):
        self.assertIn("cpu-power", self.refusal(self.events, "cpu-pwoer"))

    def test_names_cannot_control_the_terminal(self):
        trace = self.trace(event(1, "e", k="\x1b[2J"), event(2, "other"))
        xml = self.xml(provider(handler("e", change(".k", field("k")))), view(tag("entry", tag("display", type="self"), path="*")))
        text = self.sextant("state", trace, "--xml", xml, "--view", "v").stdout
        self.assertEqual(text.count("\\x1b[2J"), 2)

    def with_doctype(self, declarations, use):
        return self.file(GOOD.replace("Café", use).replace("<tmfxml>", f"<!DOCTYPE tmfxml {declarations}><tmfxml>"))

    def test_external_entities_are_never_loaded(self):
        (self.tmp / "other.dtd").write_text('<!ENTITY x "loaded">')
        self.assertIn("never loaded", self.refusal(
            self.events, self.with_doctype(f'[<!ENTITY x SYSTEM "{self.tmp}/other.dtd">]', "&x;")))
        self.assertEqual(self.rows(self.events, self.with_doctype(f'SYSTEM "{self.tmp}/other.dtd"', "Café&x;"), warns=True), RESULT)
        self.assertIn("never loaded", self.warnings)
        self.assertEqual(self.rows(self.events, self.with_doctype('[<!ENTITY x "Café">]', "&x;")), RESULT)

    def test_limits(self):
        entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
        self.assertIn("amplification", self.refusal(self.events, self.with_doctype(f'[<!ENTITY e0 "x">{entities}]', "&e12;")))
        self.assertIn("at most 16 MiB", self.refusal(self.events, self.file(GOOD + " " * (16 << 20))))
        doubling = (tag("location", path(f"@l{n + 1}/@l{n + 1}"), id=f"l{n}") for n in range(40))
        for parts, expected in (
                ([provider(handler("*", tag("stateChange", tag("if", "<not>" * 200 + "</not>" * 200))))], "128 deep"),
                ([provider(*doubling, tag("location", path("A"), id="l40"), handler("*", SET))], "100000 in all"),
                ([provider(handler("((a{99}){99}){99}", SET))], "more than 4096"),
                ([provider(handler("*", SET), id=n) for n in range(257)], "at most 256")):
            self.assertIn(expected, self.refusal(self.events, self.xml(*parts)))

    def test_a_large_file_works(self):
        count = 20000
        places = (tag("location", path(f"A/{n}"), id=n) for n in range(count))
        handlers = (handler("app:begin", change(f"@{n}", field("size"))) for n in range(count))
        self.assertEqual(len(self.rows(self.events, self.xml(provider(*places, *handlers)))), count)


if __name__ == "__main__":
    support.main()
