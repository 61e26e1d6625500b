"""The page "Custom views": its examples print what it shows, and it lists everything."""
import os
import re

import support
from kit import validate

PAGE = (support.PROJECT / "docs/custom-views.md").read_text()


class Page(support.Case):
    def write_files(self):
        files = re.findall(r"```xml (\S+)\n(.*?)```", PAGE, re.S)
        for name, text in files:
            (self.tmp / name).write_text(text)
        return [self.tmp / name for name, _ in files]

    def test_examples(self):
        self.write_files()
        (self.tmp / "examples").symlink_to(support.PROJECT / "examples")
        environment = support.ENV | {"PATH": f"{os.path.dirname(support.SEXTANT)}:{os.environ['PATH']}"}
        commands = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", PAGE, re.M)
        self.assertGreater(len(commands), 4)
        for command, output in commands:
            done = self.run_program("sh", "-c", f"{command} 2>&1", cwd=self.tmp, env=environment)
            self.assertEqual(done.stdout, output, command)

    def test_examples_validate_against_trace_compass(self):
        validate(self, *self.write_files())

    def test_every_element_and_shipped_view_is_listed(self):
        schema = (support.PROJECT / "src/analysis/xml/schema.c").read_text()
        for element in re.findall(r'\{ "(\w+)", XML_', schema):
            self.assertRegex(PAGE, rf"`<{element}[ >]")
        for file in (support.PROJECT / "analyses").glob("*.xml"):
            for id in re.findall(r'^  <\w+ id="(.*?)"', file.read_text(), re.M):
                self.assertIn(f"`{id}`", PAGE)


if __name__ == "__main__":
    support.main()
