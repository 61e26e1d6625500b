"""`sextant sql`: its tables, its output, and every shortcut against plain SQLite on a copy of the rows."""
import csv
import io
import json
import random
import sqlite3
import sys

import support

sys.path.append(str(support.PROJECT / "tests" / "tracepoint"))
from recording import Recording  # noqa: E402

DEMO = [("int v", 4), ("unsigned int tid", 4), ("u64 address", 8), ("char word[16]", 16), ("u8 pair[2]", 2), ("short V", 2)]
ANALYSIS = """<tmfxml>
<pattern id="softirqs" version="1"><patternHandler>
  <action id="note"><stateChange><stateAttribute type="constant" value="Last"/>
    <stateAttribute type="eventField" value="cpu"/><stateValue type="eventField" value="vec"/></stateChange></action>
  <action id="done"><segment><segType segName="softirq"/>
    <segContent><segField name="vec" type="long"><stateValue type="eventField" value="vec"/></segField></segContent></segment></action>
  <fsm id="run" initial="wait">
    <state id="wait"><transition event="irq_softirq_entry" target="running" action="note"/></state>
    <state id="running"><transition event="irq_softirq_exit" target="end" action="done"/></state>
    <final id="end"/></fsm>
</patternHandler></pattern>
<timeGraphView id="last"><head><analysis id="softirqs"/></head>
  <definedValue name="network" value="3"/><entry path="Last/*"><display type="self"/></entry></timeGraphView>
</tmfxml>"""


def busy(seed, count=1500):
    """Three CPUs of random work, with equal times and with events that are the same in every way."""
    rng, time, events, running = random.Random(seed), 1000, [], [0, 0, 0]
    while len(events) < count:
        time, cpu = time + rng.choice([0, 1, 50, 5000]), rng.randrange(3)
        tid, other = running[cpu], rng.choice([t for t in range(11, 19) if t not in running])
        name, values = rng.choice([
            ("sched_switch", {"prev_pid": tid, "prev_comm": f"t{tid}", "prev_state": rng.choice([0, 1, 2, 256]),
                              "next_pid": other, "next_comm": f"t{other}"}),
            ("sched_waking", {"pid": other, "comm": f"t{other}", "target_cpu": rng.randrange(3)}),
            ("softirq_entry", {"vec": rng.choice([1, 3, 12])}),
            ("demo", {"v": rng.randrange(-2, 3), "tid": other, "address": 2**64 - rng.randrange(1, 4),
                      "word": rng.choice(["", "a", "A", "ab", "12", "é"])})])
        events += [(time, cpu, tid, name, values)] * (1 if name == "sched_switch" else rng.choice([1, 1, 2]))
        running[cpu] = other if name == "sched_switch" else tid
    return events


class SqlCase(support.Case):
    def record(self, events, name="trace.dat", fields=DEMO):
        dat = Recording().with_kernel_formats().with_format("demo", fields, '"v=%d", REC->v')
        self.trace = dat.add(events).save(self.tmp / name)
        return self.trace

    def objects(self, query, *options):
        return [json.loads(line) for line in self.sextant("sql", query, self.trace, "--format", "jsonl", *options).stdout.splitlines()]

    def rows(self, query, *options):
        return [tuple(row.values()) for row in self.objects(query, *options)]


class Tables(SqlCase):
    def setUp(self):
        super().setUp()
        self.record([
            (100, 0, 0, "sched_switch", {"prev_comm": "swapper/0", "next_pid": 7, "next_comm": "worker one", "next_prio": 120}),
            (200, 0, 7, "softirq_entry", {"vec": 3}), (250, 0, 7, "softirq_exit", {"vec": 3}),
            (300, 0, 7, "demo", {"v": 255, "tid": 9, "address": 2**64 - 1, "word": "=1,\"\033", "pair": b"\1\2", "V": 4}),
            (400, 0, 7, "sched_switch", {"prev_pid": 7, "prev_comm": "worker one", "prev_state": 1, "next_comm": "swapper/0"}),
            (500, 1, 0, "softirq_entry", {"vec": 12})])

    def test_a_class_has_typed_columns_and_the_payload_keeps_its_names(self):
        self.assertEqual(self.objects("SELECT * FROM demo"), [
            {"ts": 300, "cpu": 0, "ctx_tid": 7, "pid": None, "comm": "worker one", "v": 255, "tid": 9, "address": 2**64 - 1,
             "word": "=1,\"\033", "pair": [1, 2], "V_2": 4}])
        self.assertEqual(self.rows("SELECT ctx_cpu, ctx_comm, address = 0xffffffffffffffff, pair ->> 1 FROM demo"), [(0, "worker one", 1, 2)])

    def test_names_and_values_are_lttngs_unless_asked(self):
        self.assertEqual(self.rows("SELECT next_tid, next_prio FROM sched_switch LIMIT 1"), [(7, 20)])
        for table in "sched_switch", '"sched:sched_switch"':
            self.assertEqual(self.rows(f"SELECT next_pid, next_prio FROM {table} LIMIT 1", "--names", "native"), [(7, 120)])

    def test_labels(self):
        self.assertEqual(self.rows("SELECT vec, vec_label, label('irq_softirq_entry', 'vec', vec - 3) FROM irq_softirq_entry"),
                         [(3, "NET_RX", "HI"), (12, None, "RCU")])

    def test_casts_show(self):
        self.assertEqual(self.rows("SELECT v, tid_label FROM demo", "--cast", "demo.v=s8", "--cast", "demo.tid=u32 enum(NINE=9)"),
                         [(-1, "NINE")])

    def test_events_are_those_of_print(self):
        self.assertEqual(self.rows("SELECT ts, cpu, tid, name, fields FROM events"),
                         [(e["ts"], e["cpu"], e["tid"], e["name"], e["fields"]) for e in self.events(self.trace, "--names", "lttng")])

    def test_threads_and_states(self):
        self.assertEqual(self.rows("SELECT tid, comm FROM threads"), [(0, "swapper"), (7, "worker one")])
        self.assertEqual(self.rows("SELECT ts, dur, end_ts, state FROM thread_states WHERE tid = 7"),
                         [(100, 100, 200, "running"), (200, 50, 250, "interrupted"), (250, 150, 400, "running"), (400, 101, 501, "blocked")])
        listed = [line.split("\t") for line in self.sextant("state", self.trace, "--format", "tsv").stdout.splitlines()]
        self.assertEqual(self.rows("SELECT path, ts, end_ts - 1, value || '' FROM states ORDER BY path, ts"),
                         [(path, int(start), int(end), value) for path, start, end, _, value in listed])

    def test_threads_need_no_switches_and_states_say_that_they_do(self):
        self.record([(1, 0, 7, "demo", {}), (2, 0, 8, "demo", {})])
        self.assertEqual(self.rows("SELECT tid, comm FROM threads"), [(7, "worker one"), (8, None)])
        done = self.sextant("sql", "SELECT * FROM states", self.trace, status=1)
        self.assertEqual((done.stdout, "sched_switch" in done.stderr), ("", True))

    def test_xml(self):
        (self.tmp / "a.xml").write_text(ANALYSIS)
        xml = "--xml", self.tmp / "a.xml"
        self.assertEqual(self.rows("SELECT * FROM segments", *xml), [("softirqs", "softirq", 200, 50, 250, {"vec": 3})])
        self.assertEqual(self.rows("SELECT analysis, path, ts, value FROM xml_states WHERE path GLOB 'Last/*'", *xml),
                         [("softirqs", "Last/0", 200, 3), ("softirqs", "Last/1", 500, 12)])
        self.assertEqual(self.rows("SELECT view, ts, label FROM view_states ORDER BY view DESC, ts", *xml),
                         [("softirqs.segments", 200, "softirq"), ("last", 200, "network"), ("last", 500, "12")])
        self.assertIn("--xml", self.sextant("sql", "SELECT * FROM segments", self.trace, status=2).stderr)

    def test_recordings_share_a_table_that_has_all_their_fields(self):
        first = self.trace
        self.record([(350, 0, 7, "demo", {"v": 1, "word": 5, "extra": 6})], "other.dat", [("int extra", 4), ("int word", 4), ("int v", 4)])
        self.assertEqual(self.rows("SELECT v, typeof(word), extra FROM demo", first), [(255, "text", None), (1, "integer", 6)])

    def test_the_selection_applies(self):
        for options, times in (["--cpu", "1"], [500]), (["--begin", "+150ns"], [500]), (["--filter", "vec == NET_RX"], [200]), (["--tid", "7"], [200]):
            self.assertEqual([ts for ts, in self.rows("SELECT ts FROM irq_softirq_entry", *options)], times)
        self.assertEqual(self.rows("SELECT name, count(*) FROM events GROUP BY 1", "-e", "sched_switch"), [("sched_switch", 2)])

    def test_no_query_lists_the_tables(self):
        listed = {row["name"]: row for row in csv.DictReader(io.StringIO(self.sextant("sql", self.trace, "--format", "csv").stdout))}
        self.assertEqual(listed["irq_softirq_entry"], {"name": "irq_softirq_entry", "events": "2", "columns": "ts, cpu, tid, pid, comm, vec, vec_label"})
        self.assertLessEqual({"events", "threads", "states"}, set(listed))
        self.assertNotIn("sched_waking", listed)

    def test_percentiles_are_by_nearest_rank(self):
        self.assertEqual(self.rows("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1000) SELECT percentile(i, 0), "
                                   "percentile(i, 50), percentile(i, 99.9), percentile(i / 2.0, 100), percentile(NULL, 1), "
                                   "percentile(i + (1 << 60), 50) - (1 << 60) FROM n"), [(1, 500, 999, 500, None, 500)])

    def test_output_stays_text(self):
        query = "SELECT word, -v AS n, NULL AS none, 0.5 AS half, x'00ff' AS bytes FROM demo"
        self.assertEqual(self.sextant("sql", query, self.trace).stdout,
                         'word         n  none  half  bytes\n=1,"\\x1b  -255         0.5  00ff\n')
        self.assertEqual(self.sextant("sql", query, self.trace, "--format", "csv").stdout,
                         'word,n,none,half,bytes\n"\'=1,""\033",-255,,0.5,00ff\n')
        self.assertEqual(self.objects("SELECT 1 AS a, 9e999 AS a, json_array(1) AS j, '[1]' AS t"), [{"a": 1, "a_2": None, "j": [1], "t": "[1]"}])
        self.assertEqual(self.rows("""SELECT pair FROM demo UNION ALL SELECT '1,"x":2'"""), [([1, 2],), ('1,"x":2',)])

    def test_it_only_reads(self):
        for query in ["DELETE FROM events", "UPDATE demo SET v = 1", "INSERT INTO threads(tid) VALUES (1)", "DROP TABLE demo",
                      "CREATE TABLE t(a)", "CREATE TEMP TABLE t AS SELECT 1", f"ATTACH '{self.tmp}/new' AS n", f"VACUUM INTO '{self.tmp}/new'",
                      "PRAGMA query_only = 0", "BEGIN IMMEDIATE", "SELECT load_extension('none')", "SELECT 1; DELETE FROM events"]:
            with self.subTest(query):
                self.assertRegex(self.sextant("sql", query, self.trace, status=2).stderr, "read-only|may not be|not authorized|no such table")
        self.assertEqual(list(self.tmp.iterdir()), [self.trace])

    def test_mistakes_are_named(self):
        for query, message in [("SELECT * FROM softirq_entry", "irq_softirq_entry"), ("SELECT s.next_pid FROM sched_switch s", "next_tid"),
                               ("SELEKT 1", 'near "SELEKT"'), ("", "empty"), ("/* nothing */", "empty"),
                               ("SELECT label('demo', 'wort', 1)", "word"), ("SELECT label('none', 'v', 1)", "'none'"),
                               ("SELECT percentile(1, 101)", "0 to 100")]:
            with self.subTest(query):
                self.assertIn(message, self.sextant("sql", query, self.trace, status=2).stderr)
        self.assertIn("name a trace", self.sextant("sql", "SELECT 1", status=2).stderr)
        self.assertIn("cannot open none.dat", self.sextant("sql", "none.dat", status=1).stderr)

    def test_a_query_as_an_editor_saves_it(self):
        self.assertEqual(self.rows("\ufeff-- count\r\n\r\nselect COUNT(*)\r\nfrom DEMO;\r\n"), [(1,)])


class Shortcuts(SqlCase):
    """Each query names its order in full, or has its rows sorted here."""

    def setUp(self):
        super().setUp()
        self.record(busy(1))
        self.plain = sqlite3.connect(":memory:")
        self.addCleanup(self.plain.close)
        for table in "events sched_switch sched_waking demo irq_softirq_entry threads states thread_states lttng_statedump_end".split():
            columns = self.rows(f"SELECT name, type FROM pragma_table_info('{table}')")
            self.plain.execute(f"CREATE TABLE {table}({', '.join(f'{name} {kind}' for name, kind in columns)})")
            self.plain.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})",
                                   self.rows(f"SELECT {', '.join(f'coalesce({name}, NULL)' for name, _ in columns)} FROM {table}"))
        self.times = [ts for ts, in self.plain.execute("SELECT ts FROM events")]

    def compare(self, queries):
        for jobs in 1, 3:
            found = self.objects("; ".join(f"{query}; SELECT 1 AS the_end" for query in queries), "-j", jobs)
            for query in queries:
                end = found.index({"the_end": 1})
                ours, found = [tuple(row.values()) for row in found[:end]], found[end + 1:]
                theirs = self.plain.execute(query).fetchall()
                if "ORDER BY" not in query.rsplit(")", 1)[-1]:
                    ours, theirs = sorted(ours, key=repr), sorted(theirs, key=repr)
                self.assertTrue(ours == theirs, f"{query}: {len(ours)} rows {ours[:3]}, not {len(theirs)} rows {theirs[:3]}")

    def condition(self, rng, tests):
        def time():
            return rng.choice(["{}", "{}.5", "'{}'", "({} + 0)"]).format(rng.choice([self.times[0], self.times[-1], *rng.sample(self.times, 3)]))

        tests = tests + [f"ts {relation} {time()}" for relation in ("<", "<=", ">", ">=", "=")] + [f"ts BETWEEN {time()} AND {time()}", "ts < 1e30", "ts > 'x'", "ts = NULL"]
        return rng.choice(["{}", "{} AND {}", "{} AND {} AND {}", "({} OR {})", "({} AND {} OR {})"]).format(*rng.sample(tests, 3))

    def test_constraints(self):
        rng = random.Random(2)
        tests = ["cpu = 1", "cpu = 0", "cpu = '2'", "cpu = 1.0", "cpu = -1", "cpu = 4294967297", "cpu IN (1, 2)", "cpu IN (0, '2', NULL)", "cpu IS NULL",
                 "tid = 12", "tid IN (SELECT tid FROM threads WHERE tid > 15)", "name = 'demo'", "name = 'DEMO' COLLATE NOCASE", "name = 5",
                 "name GLOB '*_s*'", "name LIKE 'LTTNG%'", "name IN ('sched_switch', 'lttng_statedump_end')", "name <> 'demo'"]
        shapes = ["SELECT ts, cpu, name FROM events WHERE {}", "SELECT count(*) FROM events WHERE {}", "SELECT max(ts) FROM events WHERE {}",
                  "SELECT ts FROM events WHERE {} ORDER BY ts", "SELECT ts FROM events WHERE {} ORDER BY ts DESC",
                  "SELECT name, tid, count(*), sum(ts) FROM events WHERE {} GROUP BY 1, 2"]
        self.compare([rng.choice(shapes).format(self.condition(rng, tests)) for _ in range(300)])

    def test_constraints_on_states(self):
        rng = random.Random(3)
        times = [f"end_ts {relation} {time}" for relation in ("<", "<=", ">", ">=", "=") for time in rng.sample(self.times, 2)]
        paths = ["path = 'Threads/12'", "path = 'none'", "path IN ('CPUs/0', 'Threads/13')", "path GLOB 'CPUs/*'", "path LIKE '%name'", "value = 2"]
        self.compare([f"SELECT * FROM states WHERE {self.condition(rng, times + paths)}" for _ in range(25)] +
                     [f"SELECT state, sum(dur) FROM thread_states WHERE {self.condition(rng, times + ['tid = 12', 'tid IN (13, 99)'])} GROUP BY 1"
                      for _ in range(60)])

    def test_groups(self):
        self.compare(["SELECT word, v, count(*), min(ts), group_concat(ts) FROM demo GROUP BY word, v",
                      "SELECT word, v FROM demo GROUP BY word, v ORDER BY word DESC, v",
                      "SELECT address + 0, count(*) FROM demo GROUP BY address ORDER BY address",
                      "SELECT lower(word), count(*) FROM demo GROUP BY word COLLATE NOCASE",
                      "SELECT vec_label, count(*) FROM irq_softirq_entry GROUP BY 1 ORDER BY 1 NULLS LAST",
                      "SELECT ts, count(*) FROM events GROUP BY ts", "SELECT ts, cpu, count(*) FROM events GROUP BY ts, cpu",
                      "SELECT DISTINCT cpu, name FROM events", "SELECT count(*) FROM lttng_statedump_end",
                      "SELECT comm, group_concat(DISTINCT name) FROM events GROUP BY comm HAVING count(*) > 3",
                      "SELECT value, count(*) FROM states GROUP BY value",
                      "SELECT d.v, count(*), sum(t.tid) FROM demo d, threads t GROUP BY d.v"])

    def test_joins(self):
        self.compare([
            "SELECT w.ts, (SELECT min(ts) FROM sched_switch WHERE next_tid = w.tid AND ts >= w.ts) FROM sched_waking w",
            "SELECT w.ts, (SELECT max(ts) FROM sched_switch WHERE prev_tid = w.tid AND cpu = 1 AND ts < w.ts) FROM sched_waking w",
            "SELECT w.ts, (SELECT ts FROM events WHERE name = 'demo' AND ts < w.ts ORDER BY ts DESC LIMIT 1) FROM sched_waking w",
            "SELECT t.comm, count(*) FROM events e JOIN threads t USING (tid) GROUP BY 1",
            "SELECT s.ts, d.ts FROM sched_switch s JOIN demo d ON d.cpu = s.cpu AND d.ts BETWEEN s.ts AND s.ts + 100",
            "SELECT s.ts, count(w.ts) FROM sched_switch s LEFT JOIN sched_waking w ON w.comm = s.next_comm AND w.target_cpu = s.cpu GROUP BY 1",
            "SELECT t.tid, count(*) FROM threads t CROSS JOIN demo d ON d.word = t.tid GROUP BY 1",
            "SELECT d.word, count(*) FROM demo d CROSS JOIN threads t ON t.tid = d.word GROUP BY 1",
            "SELECT t.tid, count(*) FROM threads t CROSS JOIN sched_switch s ON s.prev_tid = t.tid OR s.next_tid = t.tid GROUP BY 1",
            "SELECT t.tid, count(*) FROM threads t CROSS JOIN events e ON e.tid = t.tid OR e.cpu = t.tid - 11 GROUP BY 1",
            "SELECT t.tid, count(*) FROM threads t CROSS JOIN events e ON e.cpu IN (t.tid - 11, t.tid - 12) GROUP BY 1",
            "SELECT t.tid, count(d.v) FROM (SELECT tid FROM threads WHERE tid < 13) t FULL JOIN demo d ON d.tid = t.tid GROUP BY 1",
            "SELECT w.ts, s.state FROM sched_waking w JOIN thread_states s ON s.tid = w.tid AND s.ts <= w.ts AND s.end_ts > w.ts",
            "SELECT d.ts, s.value FROM demo d JOIN states s ON s.path = 'CPUs/' || d.cpu AND s.ts <= d.ts AND s.end_ts > d.ts",
            "SELECT t.tid, count(*) FROM threads t CROSS JOIN thread_states s ON s.comm = t.comm GROUP BY 1",
            "SELECT ts - lag(ts) OVER (PARTITION BY cpu ORDER BY ts) FROM sched_switch"])


class Scale(SqlCase):
    def test_a_lookup_reads_one_row_however_many_follow(self):
        """This would take minutes if each of the subqueries read on to the end."""
        self.trace = self.tmp / "trace.txt"
        self.trace.write_text("".join(f"  a-1 [000] .... {n}.000000: tick: v=1\n" for n in range(1, 100001)))
        self.assertEqual(self.rows("SELECT sum((SELECT min(ts) FROM tick WHERE v = t.v AND ts > t.ts) - "
                                   "(SELECT max(ts) FROM tick WHERE ts < t.ts)) FROM tick t"), [(2 * 99998 * 10**9,)])
        self.assertEqual(self.rows("SELECT count(*), sum(ts / 1000000000) FROM (SELECT ts FROM tick ORDER BY ts DESC LIMIT 200000)"),
                         [(100000, 5000050000)])


class Recordings(SqlCase):
    def answer(self, name, columns, table):
        self.trace = support.case("triple/triple-a") / name
        return self.rows("WITH marks AS (SELECT min(ts) AS first, max(ts) AS last FROM sched_process_exec WHERE filename GLOB '*mark-*') "
                         f"SELECT {columns}, count(*) FROM marks, {table} WHERE ts BETWEEN first AND last GROUP BY {columns}")

    def test_three_tracers_give_one_answer(self):
        perf = self.answer("perf.data", "next_tid", "sched_switch")
        self.assertGreater(len(perf), 20)
        for name in "trace.dat", "lttng":
            self.assertEqual(self.answer(name, "next_tid", "sched_switch"), perf)

    def test_lttng_without_contexts_gets_its_threads_from_the_switches(self):
        for table in "syscall_entry_openat", "(SELECT * FROM syscall_entry_openat WHERE tid = 203)":
            self.assertEqual(self.answer("lttng", "tid, comm", table), self.answer("perf.data", "tid, comm", table))


if __name__ == "__main__":
    support.main()
