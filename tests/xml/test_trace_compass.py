"""Our results against those of the real Trace Compass."""
import re
import subprocess

import support

BASE = support.SHARED / "tracecompass"


class TraceCompass(support.Case):
    def cases(self, name):
        if not BASE.exists():
            support.missing(BASE)
        for line in (BASE / name).read_text().splitlines():
            case, xml, id, archive, inside, expected = line.split("\t")
            yield case, ["state", support.shared(archive) / inside, "--xml", BASE / xml], id, expected

    def compare(self, name, *options):
        for case, command, id, expected in self.cases(name):
            with self.subTest(case):
                ours = self.sextant(*command, "--format", "tsv", *options, id).stdout.split("\n")
                theirs = subprocess.check_output(["zstd", "-dc", BASE / expected]).decode().split("\n")
                self.assertIsNone(next((pair for pair in zip(ours, theirs) if pair[0] != pair[1]), None))
                self.assertEqual(len(ours), len(theirs))

    def test_histories(self):
        self.compare("cases.tsv", "--analysis")

    def test_segments(self):
        self.compare("segments.tsv", "--segments", "--analysis")

    def test_views(self):
        self.compare("views.tsv", "--view")

    def test_failures_name_their_place_and_cause(self):
        causes = {"fails-type-change": "cannot take type", "fails-int-then-long": "cannot take type long",
                  "fails-parse": "cannot be forced", "fails-unknown-location": "no location named"}
        for case, command, _, _ in self.cases("failures.tsv"):
            with self.subTest(case):
                done = self.sextant(*command, status=1)
                self.assertRegex(done.stderr, rf"{re.escape(case)}\.xml:\d+:\d+: .*{causes[case]}")
                self.assertEqual(done.stdout, "")

    def test_shortcomings_are_not_copied(self):
        found = {case: self.sextant(*command, "--format", "tsv", "--analysis", id).stdout
                 for case, command, id, _ in self.cases("quirks.tsv")}
        self.assertIn("/storedFields/", found["fsm-stored-fields"])
        self.assertRegex(found["ust-cpu-id"], r"(?m)^CPUs/3\t")


if __name__ == "__main__":
    support.main()
