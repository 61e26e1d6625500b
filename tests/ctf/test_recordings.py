"""Real traces print as babeltrace2 2.1 prints them."""
import csv
import hashlib
import subprocess

import support


class Recordings(support.Case):
    def assert_prints(self, trace, clock, reference):
        ours = self.sextant("print", "--format", "babeltrace", clock, "--no-delta", trace).stdout
        for a, b in zip(ours.split("\n"), reference.read_bytes().decode(errors="replace").split("\n"), strict=True):
            self.assertEqual(a, b)

    def test_lttng_2_13(self):
        for name in ("ust", "kernel-ust", "discarded", "overwritten", "snapshot"):
            case = support.case(f"lttng/lttng-{name}")
            self.assert_prints(case / "lttng", "--clock-cycles", case / "babeltrace.txt")

    def test_newest_lttng(self):
        for name in ("ctf1-lttng-kernel-x86", "ctf2-lttng-kernel-x86", "ctf2-lttng-ust-x86", "ctf2-lttng-ust-s390x"):
            case = support.case(f"ports/{name}")
            self.assert_prints(case / "trace", "--clock-seconds", case / "babeltrace2.txt")

    def test_losses_add_up_as_babeltrace2s_warnings_do(self):
        self.assertIn("lost 67 packets", self.sextant("print", support.case("lttng/lttng-overwritten") / "lttng").stderr)
        self.assertIn("lost 13,535 events", self.sextant("print", support.case("lttng/lttng-discarded") / "lttng").stderr)

    def public(self, table):
        folder = support.shared("public/ctf.tar.zst") / "ctf"
        with open(folder / table) as file:
            for row in csv.DictReader(file, delimiter="\t"):
                yield row, subprocess.run([support.SEXTANT, "print", "--format", "babeltrace", "--clock-seconds",
                                           "--no-delta", folder / row["path"]], capture_output=True, timeout=60)

    def test_public_cases(self):
        for row, done in self.public("cases.tsv"):
            with self.subTest(row["path"]):
                self.assertIn(done.returncode, (0, 3) if row["expect"] == "read" else (1, 3))
                if row["expect"] == "read":
                    self.assertEqual(hashlib.sha256(done.stdout).hexdigest(), row["sha256"])

    def test_disputed_cases_do_not_crash(self):
        for row, done in self.public("disputed.tsv"):
            self.assertIn(done.returncode, (0, 1, 3), row["path"])


support.main()
