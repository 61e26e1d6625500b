"""Time graphs, charts and call stacks."""
import support
from kit import *

SELF = tag("display", type="self")
THREADS = provider(handler("e", change("T/.id", field("n", forcedType="int")),
                           change("T/.id/Name", field("who")), change("T/.id/Parent", field("parent")),
                           change("Extra/.id", field("n"))))


def part(kind, name):
    return tag(kind, type="constant", value=name)


class Views(Case):
    def show(self, *entries, parents=(0, 1, 2), warns=False, **options):
        trace = self.trace(*(event(10 * id, "e", id=id, n=id + 10, who=who, parent=parent)
                             for id, who, parent in zip((1, 2, 3), ("init", "sh", "a/b"), parents)),
                           event(109, "last"))
        self.arguments = "state", trace, "--xml", self.xml(THREADS, view(*entries, **options)), "--view", "v"
        return self.rows(trace, *self.arguments[3:], warns=warns)

    def paths(self, *entries, **options):
        return [row for row in self.show(*entries, **options) if " " not in row]

    def test_states_are_labelled_as_in_trace_compass(self):
        self.assertEqual(self.show(tag("entry", SELF, path="*/1")),
                         ["1", "1", "1 10 108 11 11", "1 10 108 11 0xb"])

    def test_people_see_the_legend(self):
        self.show(tag("definedValue", name="busy", value=12, color="#ff0000"), tag("entry", SELF, path="T/[12]"))
        lines = self.sextant(*self.arguments).stdout.splitlines()
        self.assertEqual([line.split()[-1] for line in lines], ["STATE", "11", "busy"])

    def test_names_and_parents(self):
        self.assertEqual(self.paths(tag("entry", SELF, part("name", "Name"), path="T/*")), ["a\\/b", "init", "sh"])
        self.assertEqual(self.paths(tag("entry", SELF, part("parent", "Parent"), path="T/*")), ["1", "1/2", "1/2/3"])

    def test_parents_in_a_circle_are_cut(self):
        self.assertEqual(self.paths(tag("entry", SELF, part("parent", "Parent"), path="T/*"), parents=(2, 1, 3)),
                         ["2", "2/1", "3"])

    def test_a_nested_entry_uses_what_the_star_matched(self):
        inner = tag("entry", SELF, path="Extra/$1", analysisId="a")
        self.assertEqual(self.paths(tag("entry", inner, path="T/*")), ["1", "1/1", "2", "2/2", "3", "3/3"])

    def test_a_query_names_the_attribute(self):
        display = tag("display", path("T/2/Parent"), type="query")
        self.assertEqual(self.show(tag("entry", display, path="T")), ["T", "T 10 108 11 11"])

    def test_charts_have_a_hundred_samples(self):
        rows = self.show(tag("entry", SELF, path="T/2"), kind="xyView")
        self.assertEqual(rows, [f"2 {time} {12 * (time >= 20)}" for time in range(10, 110)])
        rows = self.show(tag("entry", SELF, path="T/2", displayType="delta"), kind="xyView")
        self.assertEqual(rows, [f"2 {time} {12 * (time == 20)}" for time in range(10, 110)])

    def test_an_entry_without_rows_is_reported(self):
        self.assertEqual(self.show(tag("entry", SELF, path="Extras/*"), warns=True), [])
        self.assertRegex(self.warnings, r'a.xml:1:\d+: no attribute matches "Extras/\*".*Extra/1')
        self.assertEqual(self.show(tag("entry", part("display", "Nmae"), path="T/*"), warns=True), [])
        self.assertRegex(self.warnings, r'"T/\*/Nmae".*T/1/Name')

    def test_an_unknown_analysis_or_view_is_refused(self):
        trace, xml = self.trace(event(1, "e")), self.xml(THREADS, view(tag("entry", SELF, path="*"), of="b"))
        self.assertRegex(self.refusal(trace, xml, "--view", "v"), r'a.xml:1:\d+: .*"b"\n.*it has a')
        self.assertRegex(self.refusal(trace, xml, "--view", "w"), r'no view named "w"\n.*it has v')

    def test_a_view_of_the_kernel_analysis(self):
        xml = self.xml(view(tag("entry", part("display", "Current_thread"), path="CPUs/*"),
                            of="org.eclipse.tracecompass.analysis.os.linux.kernel"))
        switch = dict(prev_comm="a", prev_tid=1, prev_prio=20, prev_state=0, next_comm="b", next_tid=2, next_prio=20)
        trace = self.trace(event(1, "sched_switch", **switch), event(9, "e"), domain="kernel")
        self.assertEqual(self.rows(trace, xml, "--view", "v"), ["0", "0 1 8 2 2"])

    def test_entries_that_multiply_are_refused(self):
        entry = SELF
        for _ in range(20):
            entry = tag("entry", entry, path="*/*", analysisId="a")
        trace = self.trace(*(event(n, "e", id=n, n=n, who="", parent=0) for n in range(9)))
        self.assertIn("more than 1000000 rows", self.refusal(trace, self.xml(THREADS, view(entry)), "--view", "v"))


class CallStacks(Case):
    def calls(self, level, *options, **more):
        trace = self.trace(event(1, "in", on=3, t=7, f=0x10), event(2, "in", on=2, t=7, f=0x20),
                           event(5, "out", t=7), event(9, "last"))
        stack = provider(handler("in", change("P/.t/CallStack", field("f", stack="push")), change("P/.t/cpu", field("cpu"))),
                         handler("out", change("P/.t/CallStack", value("null", stack="pop"))))
        group = tag("callstackGroup", tag("level", path="P"), tag("level", path=level), tag("thread", level=1, cpu="cpu"))
        return self.rows(trace, self.xml(tag("callstack", group, stack, id="c")), *options, **more)

    def test_calls_are_segments(self):
        self.assertEqual(self.calls("*", "--segments"), ["1 9 0x10 cpu int 3 depth int 1 tid long 7",
                                                         "2 5 0x20 cpu int 2 depth int 2 tid long 7"])

    def test_each_depth_is_a_row(self):
        self.assertEqual(self.calls("*", "--view", "c"),
                         ["P", "P/7", "P/7/1", "P/7/1 1 8 16 0x10", "P/7/2", "P/7/2 2 4 32 0x20"])

    def test_levels_that_find_no_stack_are_reported(self):
        self.assertEqual(self.calls("x", "--view", "c", warns=True), [])
        self.assertIn("P/7/CallStack", self.warnings)


if __name__ == "__main__":
    support.main()
