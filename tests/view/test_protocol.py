"""What the server says about a trace whose every state is known."""
import itertools
import random
import shutil

import support
import viewer
from viewer import CLOCK, HANDOFF, HISTOGRAM, START, over, us

WHOLE = over(us(0), us(1000), 1000)


class Handoff(viewer.Case):
    @classmethod
    def setUpClass(cls):
        cls.server = viewer.Server(HANDOFF)
        cls.addClassCleanup(cls.server.stop)

    def states(self, output, name):
        """The row's states, as (start in us, style, label)."""
        styles = self.server.style_names(output)
        question = WHOLE | {"requested_items": [self.server.rows(output)[name]]}
        states = self.server.model(f"timeGraph/{output}/states", question)["rows"][0]["states"]
        return [((s["start"] - START) / 1000, styles[int(s["style"]["parentKey"])], s.get("label"))
                for s in states if "style" in s]

    def tooltip(self, output, name, time):
        return self.server.ask(f"outputs/timeGraph/{output}/tooltip", {
            "requested_times": [time], "requested_items": [self.server.rows(output)[name]]})

    def curve(self, output, name, columns):
        question = over(us(0), us(1000), columns) | {
            "requested_items": [self.server.rows(output)[name]]}
        return self.server.model(f"XY/{output}/xy", question)["series"][0]["yValues"]

    def test_range_is_exact(self):
        self.assertEqual([self.server.experiment[key] for key in ["start", "end"]], [us(0), us(1000)])

    def test_threads_are_grouped_by_process_with_the_busiest_first(self):
        entries = self.server.model("timeGraph/threads/tree", {})["entries"]
        self.assertEqual([(*entry["labels"], entry["parentId"]) for entry in entries], [
            ("shop", "100", -1), ("producer", "101", 0), ("consumer", "102", 0), ("shop", "100", 0),
            ("<img src=x>", "200", -1)])

    def test_thread_states_name_their_system_calls(self):
        self.assertEqual(self.states("threads", "producer"), [
            (0, "running", None), (200, "system call", "read"), (210, "blocked", "read"),
            (505, "waiting for CPU", None), (520, "system call", "read"), (530, "running", None),
            (850, "interrupted", None), (870, "running", None)])

    def test_cpus_show_threads_and_handlers(self):
        self.assertEqual([(start, label) for start, _, label in self.states("cpus", "CPU 0")],
                         [(0, "producer"), (210, None), (520, "producer")])
        self.assertEqual(self.states("cpus", "Interrupts"),
                         [(500, "interrupt", "24/virtio0"), (850, "softirq", "NET_RX")])
        self.assertEqual(self.states("cpus", "NET_RX"), [(850, "softirq", None)])
        self.assertEqual(self.states("idle", "CPU 1"), [(112, "state 1", "state 1")])

    def test_tooltip_gives_the_extent_and_the_waker(self):
        found = self.tooltip("threads", "consumer", us(300))
        self.assertEqual((found["start"], found["end"]), (us(110), us(700)))
        self.assertEqual(found["model"], {"State": "blocked", "Thread": "consumer", "TID": "102",
                                          "System call": "futex", "Woken by": "producer 101"})
        self.assertEqual(self.tooltip("threads", "producer", us(510))["model"]["Woken by"],
                         "interrupt 24/virtio0")

    def test_arrows_go_from_waker_to_sleeper(self):
        rows = self.server.rows("threads")
        self.assertEqual(self.server.model("timeGraph/threads/arrows", WHOLE), [
            {"sourceId": rows["producer"], "targetId": rows["consumer"], "start": us(700),
             "end": us(700)}])

    def test_charts(self):
        self.assertEqual(self.curve("usage", "CPU 0", 10), [100, 100, 10, 0, 0, 80] + [100] * 4)
        self.assertEqual(self.curve("usage", "All CPUs", 10)[:2], [73.333333, 36.666667])
        self.assertEqual(self.curve("frequency", "CPU 0", 5), [1.2e9] * 3 + [2.4e9] * 2)
        self.assertEqual(self.curve(HISTOGRAM, "Events", 2), [10, len(self.server.lines()) - 10])

    def test_lost_events_are_marked_and_noted(self):
        marks = self.server.model("threads/annotations", WHOLE)["annotations"]["Lost events"]
        self.assertEqual([mark["label"] for mark in marks], ["318 events lost on CPU 2"])
        self.assertTrue(us(900) <= marks[0]["time"] <= us(950))
        notes = self.server.ask("status", {})["notes"]
        self.assertTrue([n for n in notes if n["kind"] == "warning" and "318" in n["text"]], notes)

    def test_table_filters_by_label_thread_and_name(self):
        self.assertEqual(self.server.lines(events=["softirq_entry"], filter='vec == "NET_RX"'), [[
            "1767370000.000850001", "0", "producer", "101", "irq:softirq_entry", "vec=3 [action=NET_RX]",
            str(us(850))]])
        self.assertEqual([line[6] for line in self.server.lines(tids=[200])],
                         [str(us(800.001)), str(us(800.003))])

    def test_table_search_finds_the_nearest_match(self):
        rows = [row for row, line in enumerate(self.server.lines()) if "waking" in line[4]]
        for start, direction, expected in [(0, "NEXT", rows[:1]), (rows[0] + 1, "NEXT", rows[1:]),
                                           (rows[1] + 1, "NEXT", []), (99, "PREVIOUS", rows[1:]),
                                           (rows[1] - 1, "PREVIOUS", rows[:1]), (0, "PREVIOUS", [])]:
            found = self.server.model("table/events/lines", {
                "requested_table_index": start, "requested_table_count": 1,
                "table_search_expressions": {"4": "wak.ng$"}, "table_search_direction": direction})
            self.assertEqual([(line["index"], line["tags"]) for line in found["lines"]],
                             [(row, 8) for row in expected])

    def test_why_follows_the_waker(self):
        found = self.server.ask("why", {"thread": "102"} | over(us(110), us(700)))
        self.assertEqual({segment["tid"] for segment in found["path"]}, {101})
        self.assertEqual(self.server.ask("why", {"thread": "consumer"})["begin_ns"], us(110))


class Lacking(viewer.Case):
    def test_trace_without_switches_says_what_to_record(self):
        path = self.tmp / "trace.txt"
        path.write_text("".join(line for line in HANDOFF.read_text().splitlines(True)
                                if "sched_switch" not in line))
        server = self.serve(path)
        reply = server.ask("outputs/timeGraph/threads/tree", {})
        self.assertEqual(reply["status"], "FAILED")
        self.assertRegex(reply["statusMessage"], r"\n.*trace-cmd record.*sched_switch")
        self.assertTrue(server.lines())

    def test_trace_without_events_is_served(self):
        path = self.tmp / "trace.txt"
        path.write_text("# tracer: nop\n#\n# entries-in-buffer/entries-written: 0/0   #P:4\n")
        server = self.serve(path)
        self.assertEqual(server.lines(), [])
        question = over(0, 20, 1500) | {"requested_items": [0]}
        self.assertEqual(server.model(f"XY/{HISTOGRAM}/xy", question)["series"][0]["yValues"], [0] * 20)

    def test_xml_view_without_its_events_names_them(self):
        path = self.tmp / "other.xml"
        path.write_text(CLOCK.read_text().replace("power_cpu_frequency", "gear_change"))
        reply = self.serve(HANDOFF, "--xml", path).ask("outputs/timeGraph/xml0.gears/tree", {})
        self.assertEqual(reply["status"], "FAILED")
        self.assertIn("gear_change", reply["statusMessage"])


class Xml(viewer.Case):
    def await_status(self, server, is_wanted):
        status = server.ask("status", {})
        for _ in range(10):
            if is_wanted(status):
                return status
            status = server.ask("status", {"revision": status["revision"]})
        self.fail(status)

    def test_saved_file_is_reloaded_and_a_slip_keeps_the_old_views(self):
        path = self.tmp / "clock.xml"
        shutil.copy(CLOCK, path)
        server = self.serve(HANDOFF, "--xml", path)
        question = WHOLE | {"requested_items": [server.rows("xml0.gears")["0"]]}

        def labels():
            row, = server.model("timeGraph/xml0.gears/states", question)["rows"]
            return [state["label"] for state in row["states"] if "style" in state]

        def errors(status):
            return [note["text"] for note in status["notes"] if note["kind"] == "error"]

        self.assertEqual(labels(), ["slow", "fast"])
        path.write_text(CLOCK.read_text().replace("stateChange", "stateChang"))
        self.assertRegex(errors(self.await_status(server, errors))[0], r"clock\.xml:6:")
        self.assertEqual(labels(), ["slow", "fast"])
        (self.tmp / "new").write_text(CLOCK.read_text().replace("fast", "quick"))
        (self.tmp / "new").rename(path)
        self.await_status(server, lambda status: not errors(status))
        self.assertEqual(labels(), ["slow", "quick"])


class RandomTrace(viewer.Case):
    """One CPU runs threads for lengths from 0 ns to 1 ms, in bursts of short and of long ones."""

    @classmethod
    def setUpClass(cls):
        rng, cls.switches, time, tid = random.Random(9), [], START, 1
        for _ in range(60):
            longest = rng.choice([1, 2, 4, 6])
            for _ in range(rng.choice([1, 3, 70, 1500]) if longest < 6 else 2):
                before, tid = tid, rng.choice([t for t in [1, 2, 3] if t != tid])
                tid = 4 if before != 4 and rng.random() < 0.001 else tid
                time += int(10 ** rng.uniform(0, longest))
                cls.switches.append((time, before, tid))

    def setUp(self):
        super().setUp()
        self.rng = random.Random(10)
        self.path = self.tmp / "trace.txt"

    def serve_switches(self, switches):
        self.path.write_text("".join(
            f"t{old}-{old} [000] d..2. {time // 10**9}.{time % 10**9:09}: sched_switch: "
            f"prev_comm=t{old} prev_pid={old} prev_prio=120 prev_state=R ==> "
            f"next_comm=t{new} next_pid={new} next_prio=120\n" for time, old, new in switches))
        return self.serve(self.path)

    def windows(self):
        first, last = self.switches[0][0], self.switches[-1][0]
        yield first, last, 1500
        for _ in range(40):
            start = self.rng.choice(self.switches[:-1])[0]
            span = 1 + int((last - start - 1) ** self.rng.random())
            yield start, start + span, self.rng.choice([7, 200, 1500])

    def test_no_state_vanishes_and_none_is_invented(self):
        server = self.serve_switches(self.switches)
        truth = [(a[0], b[0], a[2]) for a, b in itertools.pairwise(self.switches)]
        for start, end, asked in self.windows():
            reply = server.model("timeGraph/cpus/states", over(start, end, asked) | {
                "requested_items": [0], "compact": True})
            columns, (row,) = reply["columns"], reply["rows"]

            def cells(left, right, tid):
                return {(column, tid) for column in range(left * columns // (end - start),
                                                          (right - 1) * columns // (end - start) + 1)}

            def near(marks):
                return {(column + step, tid) for column, tid in marks for step in [-2, -1, 0, 1, 2]}

            inside = [(max(a, start) - start, min(b, end) - start, tid)
                      for a, b, tid in truth if a < end and b > start]
            listed = {tuple(state[:3]) for state in row["states"]}
            real = set().union(*itertools.starmap(cells, inside))
            drawn = set().union(*itertools.starmap(cells, listed)) | {
                (row["columns"][at // 16], ord(letter) - ord("#"))
                for at, letter in enumerate(row["mix"]) if letter != " "}
            with self.subTest(start=start, end=end, columns=columns):
                self.assertLessEqual(listed, set(inside))
                self.assertLessEqual({s for s in inside if (s[1] - s[0]) * columns > 2 * (end - start)},
                                     listed)
                self.assertEqual(real - near(drawn), set())
                self.assertEqual(drawn - near(real), set())
                self.assertLessEqual(len(listed) + len(row["columns"]), 3 * columns + 2)

    def test_editor_gets_no_more_states_than_it_has_pixels(self):
        server = self.serve_switches(self.switches)
        for start, end, columns in self.windows():
            question = over(start, end, columns) | {"requested_items": [0]}
            states = server.model("timeGraph/cpus/states", question)["rows"][0]["states"]
            self.assertLessEqual(len(states), columns)
            self.assertTrue(states[0]["start"] <= start and states[-1]["end"] >= end)

    def test_any_row_of_the_table_is_the_right_event(self):
        switches = [(time // 100 * 100, old, new) for time, old, new in self.switches]
        server = self.serve_switches(switches)
        for choice, wanted in [({}, switches),
                               ({"filter": "next_pid == 4"}, [s for s in switches if s[2] == 4]),
                               ({"tids": [2]}, [s for s in switches if s[1] == 2])]:
            for row in [0, len(wanted) - 1, len(wanted), *self.rng.sample(range(len(wanted)), 10)]:
                lines = server.lines(requested_table_index=row, **choice)
                self.assertEqual([(int(line[6]), int(line[3])) for line in lines],
                                 [switch[:2] for switch in wanted[row:row + 100]])


if __name__ == "__main__":
    support.main()
