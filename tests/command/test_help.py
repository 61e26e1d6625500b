"""Help, man pages, completion and the layers of the source."""
import re
import shutil
import sys

import support


class Help(support.Case):
    def commands(self):
        return re.findall(r"(?m)^  ([a-z-]+)  +[A-Z]", self.sextant("--help").stdout)

    def test_every_command_has_examples_that_use_its_own_options(self):
        self.assertEqual(len(self.commands()), 11)
        for command in self.commands():
            options, examples = self.sextant(command, "--help").stdout.split("\nExamples:\n")
            calls = re.findall(rf"sextant {command} ([^|\n]*)", re.sub(r"'.*?'|\".*?\"", "", examples, flags=re.S))
            self.assertTrue(calls, command)
            for option in re.findall(r" (--[a-z-]+)", " ".join(calls)):
                self.assertIn(f" {option}", options, command)
            self.assertIn(f".TH sextant-{command} 1", self.sextant("man", command).stdout)

    def test_wrong_usage_exits_2(self):
        for arguments in [], ["nonsense"], ["info"], ["convert", "x"], ["info", "--nonsense", "x"]:
            self.assertTrue(self.sextant(*arguments, status=2).stderr)

    def test_a_full_disk_under_stdout_is_a_failure(self):
        example = support.PROJECT / "examples" / "perf.data"
        for command in ("info", "print", "formats", "state", "report cpu", "why --thread workload-small",
                        "sql 'select * from events'"):
            done = self.run_program("sh", "-c", f'"$0" {command} "$1" >/dev/full', support.SEXTANT, example, status=1)
            self.assertIn("cannot write", done.stderr, command)

    def test_completion_offers_commands_options_and_their_words(self):
        script = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _sextant "$1"; echo "${COMPREPLY[@]}"'
        for words, expected in ((["co"], "convert"), (["convert", "--fo"], "--force --formats"),
                                (["convert", "--to", "c"], "ctf ctf2"), (["report", "sy"], "syscalls")):
            done = self.run_program("bash", "-c", script, support.PROJECT / "packaging/completion.bash", support.SEXTANT, *words)
            self.assertEqual(done.stdout.strip(), expected)

    def test_an_include_that_points_the_wrong_way_is_rejected(self):
        check = sys.executable, support.PROJECT / "tools/check-layers"
        self.run_program(*check)
        shutil.copytree(support.PROJECT / "src/model", self.tmp / "src/model")
        (self.tmp / "src/model/wrong.c").write_text('#include "write/sink.h"\n')
        self.assertIn("wrong.c:1", self.run_program(*check, self.tmp, status=1).stdout)


support.main()
