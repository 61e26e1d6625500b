"""State providers, fields and scripts."""
from unittest import mock

import support
from kit import *


class Changes(Case):
    def test_a_value_lasts_until_the_next_and_null_ends_it(self):
        trace = self.trace(event(10, "set", k="x", n=1), event(20, "set", k="x", n=1),
                           event(30, "set", k="x", n=2), event(40, "clear", k="x"),
                           event(50, "set", k="a/b", n=3), event(60, "other"))
        xml = self.xml(provider(handler("set", change("K/.k", field("n"))),
                                handler("clear", change("K/.k", value("null")))))
        self.assertEqual(self.rows(trace, xml),
                         ["K/a\\/b 50 60 long 3", "K/x 10 29 long 1", "K/x 30 39 long 2"])

    def test_locations_queries_and_increments(self):
        trace = self.trace(event(1, "run", on=1, who=7), event(2, "use", on=1, n=5),
                           event(3, "use", on=0, n=9), event(4, "use", on=1, n=6))
        current = tag("location", path("T"), tag("stateAttribute", path("C/.cpu"), type="query"), id="Now")
        xml = self.xml(provider(current, handler("run", change("C/.cpu", field("who"))),
                                handler("use", change("@Now", field("n", increment="true")))))
        self.assertEqual(self.values(trace, xml), {"C/1": "long 7", "T/7": "long 11"})

    def test_stacks(self):
        trace = self.trace(event(1, "in", f="a"), event(2, "in", f="b"), event(3, "out"),
                           event(4, "in", f="c"), event(5, "all"), event(6, "out"))
        xml = self.xml(provider(
            handler("in", change("S", field("f", stack="push"))),
            handler("out", change("S", value("null", stack="pop")), change("Top", query("S", stack="peek"))),
            handler("all", change("S", value("null", stack="popAll")))))
        self.assertEqual(self.rows(trace, xml, "--path", "S/*", "--path", "Top"),
                         ["S/1 1 4 string a", "S/2 2 2 string b", "S/2 4 4 string c", "Top 3 5 string a"])

    def test_conditions_and_mapping_groups(self):
        trace = self.trace(*(event(n, "e", n=n) for n in range(1, 6)))
        names = tag("mappingGroup", tag("entry", value("long", "$TWO"), value("string", "two")), id="m")
        middle = tag("and", condition(tag("field", name="n"), value("int", 1), "gt"),
                     tag("not", condition(field("n"), value("long", 4), "ge")))
        xml = self.xml(provider(tag("definedValue", name="TWO", value=2), names, handler("e", tag(
            "stateChange", tag("if", middle), tag("then", path("In/.n"), field("n", mappingGroup="m")),
            tag("else", path("Out"), value("int", 1, increment="true"))))))
        self.assertEqual(self.values(trace, xml), {"In/2": "string two", "Out": "int 3"})

    def test_future_changes_come_in_time_order_and_past_ones_are_reported(self):
        trace = self.trace(event(10, "e", at=50, n=1), event(20, "e", at=30, n=2),
                           event(40, "e", at=5, n=3), event(90, "other"))
        xml = self.xml(provider(handler("e", change(
            "A", field("n"), tag("futureTime", type="eventField", value="at")))))
        self.assertEqual(self.rows(trace, xml, warns=True), ["A 30 49 long 2", "A 50 90 long 1"])
        self.assertIn("in the past", self.warnings)

    def test_traces_merge(self):
        first, second = self.trace(event(1, "e", n=1), event(3, "e", n=3)), self.trace(event(2, "e", n=2))
        xml = self.xml(provider(handler("e", change("A", field("n")))))
        self.assertEqual(self.rows(first, xml, second), ["A 1 1 long 1", "A 2 2 long 2", "A 3 3 long 3"])

    def test_jobs_change_nothing(self):
        trace = self.trace(*(event(n, "e", on=n % 3, n=n * 7919 % 101) for n in range(30000)))
        xml = self.xml(provider(handler("e", change("A/.n", field("cpu")))))
        self.assertTrue(self.rows(trace, xml, "-j1") == self.rows(trace, xml, "-j4"))


class Fields(Case):
    def read(self, trace, *names, events="e"):
        changes = (change(f"{i}", field(name)) for i, name in enumerate(names))
        found = self.values(trace, self.xml(provider(handler(events, *changes))))
        return [found.get(str(i)) for i in range(len(names))]

    def test_context_works_bare_and_as_trace_compass_spells_it(self):
        trace = self.trace(event(5, "e", on=2, context=dict(vpid=10, vtid=11, procname="p")))
        self.assertEqual(
            self.read(trace, "cpu_id", "context.cpu_id", "cpu", "vpid", "context._vpid", "vtid",
                      "procname", "context._procname", "TID", "timestamp"),
            ["long 2", "long 2", "int 2", "long 10", "long 10", "long 11", "string p", "string p",
             "int 11", "long 5"])

    def test_payload_wins_a_tie(self):
        trace = self.trace(event(5, "e", on=2, context=dict(vpid=10), vpid=20, cpu_id=30, cpu=40))
        self.assertEqual(self.read(trace, "vpid", "context._vpid", "cpu_id", "context.cpu_id", "cpu"),
                         ["long 20", "long 10", "long 30", "long 2", "long 40"])

    def test_members_doubles_and_enumerations(self):
        trace = self.trace(event(5, "e", s=dict(inner=dict(n=4)), real=0.1, colour=Colour(1)))
        self.assertEqual(self.read(trace, "s.inner.n", "real", "colour", "colour.label"),
                         ["long 4", "double 0.10000000000000001", "string GREEN", "string GREEN"])
        xml = self.xml(provider(handler("e", change("A", field("colour", forcedType="int")))))
        self.assertEqual(self.values(trace, xml), {"A": "int 1"})

    def test_the_thread_of_a_kernel_event_comes_from_the_switches(self):
        switch = dict(prev_comm="a", prev_tid=1, prev_prio=20, prev_state=0, next_comm="b", next_tid=2,
                      next_prio=19)
        trace = self.trace(event(1, "sched_switch", **switch), event(2, "e"), domain="kernel")
        self.assertEqual(self.read(trace, "tid", "procname", "Prio"), ["int 2", "string b", "int 19"])

    def ftrace(self):
        file = self.tmp / "trace.txt"
        file.write_text("# tracer: nop\n"
                        "  sh-5  [001] ..s1  1.000000: softirq_entry: vec=3 [action=NET_RX]\n"
                        "  sh-5  [001] d..2  1.000001: sched_switch: prev_comm=sh prev_pid=5 prev_prio=120"
                        " prev_state=S ==> next_comm=cat next_pid=6 next_prio=120\n")
        return file

    def test_a_handler_fires_once_under_the_name_that_it_matched(self):
        cases = {"irq_softirq_entry": "irq_softirq_entry", "irq:softirq_entry": "irq:softirq_entry",
                 "softirq_entry": "softirq_entry", "*softirq_entry": "irq:softirq_entry"}
        for written, name in cases.items():
            xml = self.xml(provider(handler(written, change("Name", value("eventName")),
                                            change("Count", value("int", 1, increment="true")))))
            self.assertEqual(self.values(self.ftrace(), xml), {"Name": f"string {name}", "Count": "int 1"})

    def test_both_tracers_field_names_and_labels(self):
        self.assertEqual(self.read(self.ftrace(), "vec", "vec.label", "vtid", "procname", "cpu_id",
                                   events="irq_softirq_entry"),
                         ["long 3", "string NET_RX", "long 5", "string sh", "long 1"])
        for name, priority in ("sched_switch", 20), ("sched:sched_switch", 120):
            self.assertEqual(self.read(self.ftrace(), "next_tid", "next_pid", "next_prio", events=name),
                             ["long 6", "long 6", f"long {priority}"])


class Scripts(Case):
    def script(self, source, **attributes):
        inputs = field("n", id="n"), field("s", id="s")
        return (self.trace(event(1, "e", n=2**62 + 1, s="é")),
                self.xml(provider(handler("e", change("A", value("script", source, *inputs, **attributes))))))

    def test_results(self):
        for source, result in {"s + '!'": "string é!", "1 / 4": "double 0.25", "n > 0": "string true",
                               "s == 'x' ? 0 : n": f"long {2**62 + 1}"}.items():
            self.assertEqual(self.values(*self.script(source)), {"A": result})

    def test_a_syntax_error_is_found_on_loading(self):
        self.assertRegex(self.refusal(*self.script("n +")), r"a.xml:1:\d+: SyntaxError")

    def test_an_exception_gives_null_and_a_warning(self):
        for source in "nothing + 1", "(function f() { f() })()":
            self.assertEqual(self.rows(*self.script(source), warns=True), [])
            self.assertRegex(self.warnings, r"a.xml:1:\d+: the script failed")

    # AddressSanitizer's own teardown trips over the stack of a cancelled thread.
    @mock.patch.dict(support.ENV, ASAN_OPTIONS="use_sigaltstack=0")
    def test_endless_scripts_are_stopped(self):
        for source in "for (;;) try { for (;;); } catch (e) {}", f"/(a+)+b/.test('{'a' * 60}')":
            self.assertRegex(self.refusal(*self.script(source)),
                             r"a.xml:1:\d+: on e at .* more than 2 seconds")

    def test_memory_is_limited(self):
        self.assertIn("more than 64 MiB", self.refusal(*self.script("for (;;) s += s")))


if __name__ == "__main__":
    support.main()
