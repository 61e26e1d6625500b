"""State machines, timers, stored fields and segments."""
import random

import support
from kit import *

SAME = condition(query("#CurrentScenario/key"), field("key"))
KEEP = tag("action", change("#CurrentScenario/key", field("key")), id="keep")


def pairs(*exits, tests="", before="", keep=KEEP, report=segment("pair"), opening=None, **attributes):
    """A scenario begins at "open". By default it ends at a "close" with the same key."""
    exits = exits or [dict(event="close", cond="same", target="done", action="report")]
    start = dict(event="open", target="open", action="keep") | (opening or {})
    return pattern(test("same", SAME), tests, keep, tag("action", report, id="report"),
                   tag("fsm", state("idle", start), state("open", *exits), tag("final", id="done"),
                       id="f", **attributes), before=before)


class Patterns(Case):
    def overlapping(self):
        return self.trace(event(10, "open", key=1, n=7), event(20, "open", key=2, n=8),
                          event(30, "open", key=1, n=9), event(40, "close", key=1, ret=0),
                          event(1020, "close", key=2, ret=-1))

    def segments(self, trace, xml, *options, **more):
        return self.rows(trace, self.xml(xml), "--segments", *options, **more)

    def test_the_oldest_scenario_consumes_an_event(self):
        self.assertEqual(self.segments(self.overlapping(), pairs()), ["10 40 pair", "20 1020 pair"])

    def test_without_consuming_all_get_it(self):
        self.assertEqual(self.segments(self.overlapping(), pairs(consuming="false")),
                         ["10 40 pair", "20 1020 pair", "30 40 pair"])

    def test_a_single_scenario(self):
        self.assertEqual(self.segments(self.overlapping(), pairs(multiple="false")), ["10 40 pair"])

    def test_a_range_selects_what_overlaps_it(self):
        self.assertEqual(self.segments(self.overlapping(), pairs(), "--at", "+100ns"), ["20 1020 pair"])

    def test_timers_fire_at_events(self):
        xml = pairs(dict(cond="late", target="done", action="report"),
                    tests=test("late", elapsed("more", "open", 15)), consuming="false")
        self.assertEqual(self.segments(self.overlapping(), xml), ["10 30 pair", "20 40 pair", "30 1020 pair"])

    def test_stored_fields_reach_the_segment(self):
        xml = pairs(dict(event="close", cond="same", target="done", action="report", saveStoredFields="true"),
                    before=tag("storedField", id="n", alias="size") + tag("storedField", id="ret"),
                    opening=dict(saveStoredFields="true"))
        self.assertEqual(self.segments(self.overlapping(), xml),
                         ["10 40 pair ret long 0 size long 7", "20 1020 pair ret long -1 size long 8"])

    def test_segment_times_and_fields(self):
        report = segment("pair", tag("segTime", tag("begin", type="eventField", value="timestamp"),
                                     tag("duration", type="long", value=5)),
                         tag("segContent", tag("segField", field("ret"), name="r", type="string"),
                             tag("segField", name="c", type="int", value=3)))
        self.assertEqual(self.segments(self.overlapping(), pairs(report=report)),
                         ["40 45 pair c int 3 r string 0", "1020 1025 pair c int 3 r string -1"])

    def test_a_segment_can_read_the_scenarios_own_records(self):
        report = segment("pair", tag("segContent", tag("segField", query("#CurrentScenario/state"), name="s", type="string")))
        self.assertEqual(self.segments(self.overlapping(), pairs(report=report))[0], "10 40 pair s string open")

    def test_a_pool_lends_its_lowest_free_number(self):
        keep = tag("action", change("#CurrentScenario/key", field("key")), change("P/+", field("key")), id="keep")
        trace = self.trace(event(1, "open", key=5), event(2, "open", key=6), event(3, "close", key=5),
                           event(4, "open", key=7), event(5, "close", key=6), event(6, "close", key=7))
        self.assertEqual(self.rows(trace, self.xml(pairs(keep=keep)), "--path", "P/*"),
                         ["P/0 1 2 long 5", "P/0 4 5 long 7", "P/1 2 4 long 6"])

    def test_statistics(self):
        text = self.sextant("state", self.overlapping(), "--xml", self.xml(pairs()), "--segments").stdout
        self.assertEqual(text.splitlines()[-2].split(), "NAME COUNT MIN MEDIAN MEAN P99 MAX STDDEV TOTAL".split())
        self.assertEqual(" ".join(text.splitlines()[-1].split()),
                         "pair 2 30 ns 30 ns 515 ns 1.00 us 1.00 us 686 ns 1.03 us")

    def test_no_segment_is_reported(self):
        trace = self.trace(event(1, "open", key=1), event(2, "close", key=2))
        self.assertEqual(self.segments(trace, pairs(), warns=True), [])
        self.assertIn("made no segment", self.warnings)

    def test_many_open_scenarios_each_find_their_own_end(self):
        count = 30000
        keys = random.Random(1).sample(range(count), count)
        trace = self.trace(*(event(key, "open", key=key) for key in range(count)),
                           *(event(count + at, "close", key=key) for at, key in enumerate(keys)))
        self.assertTrue(self.segments(trace, pairs()) ==
                        [f"{key} {count + at} pair" for key, at in sorted(zip(keys, range(count)))])


if __name__ == "__main__":
    support.main()
