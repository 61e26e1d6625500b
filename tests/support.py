"""What the command tests share: running the program, finding inputs, and skipping."""
import json
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import unittest

PROJECT = pathlib.Path(__file__).resolve().parent.parent
FIXTURES = PROJECT / "tests" / "fixtures"
SHARED = pathlib.Path(os.environ.get("SEXTANT_SHARED", PROJECT.parent / "shared"))
SEXTANT = os.environ.get("SEXTANT", str(PROJECT / "build" / "sextant"))
ENV = os.environ | {"TZ": "UTC", "LC_ALL": "C"}


def missing(what):
    """Skip for lack of something optional; CI must have it all."""
    if os.environ.get("CI"):
        raise AssertionError(f"{what} is missing in CI")
    raise unittest.SkipTest(f"{what} is missing")


def peer(name):
    """The path of another program; SEXTANT_PEERS names a folder with newer builds."""
    newer = os.environ.get("SEXTANT_PEERS")
    return (newer and shutil.which(name, path=newer)) or shutil.which(name) or missing(name)


def shared(archive):
    """The folder into which an archive of the shared material is unpacked."""
    source = SHARED / archive
    if not source.exists():
        missing(source)
    cache = pathlib.Path(tempfile.gettempdir(), "sextant-test-cases")
    folder = cache / f"{archive.replace('/', '-')}-{source.stat().st_size}"
    if not folder.exists():
        cache.mkdir(exist_ok=True)
        partial = tempfile.mkdtemp(dir=cache)
        subprocess.run(["tar", "--zstd", "-xf", source, "-C", partial], check=True)
        try:
            os.rename(partial, folder)
        except OSError:  # another test was quicker
            shutil.rmtree(partial)
    return folder


def case(name):
    """A shared recording, such as case("triple/triple-a")."""
    return shared(f"traces/{name}.tar.zst") / name.split("/")[-1]


class Case(unittest.TestCase):
    """A test with a scratch folder, self.tmp."""

    def setUp(self):
        self.tmp = pathlib.Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.tmp, ignore_errors=True)

    def run_program(self, *command, status=0, **options):
        done = subprocess.run([str(word) for word in command], capture_output=True,
                              **{"env": ENV, "timeout": 120} | options)
        done.stdout = done.stdout.decode(errors="replace")
        done.stderr = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def sextant(self, *arguments, **options):
        """Run the program and require an exit status (status=0 unless given)."""
        return self.run_program(SEXTANT, *arguments, **options)

    def json(self, *arguments, **options):
        return json.loads(self.sextant(*arguments, **options).stdout)

    def events(self, *arguments, **options):
        """The events of `print --format jsonl`."""
        text = self.sextant("print", "--format", "jsonl", *arguments, **options).stdout
        return [json.loads(line) for line in text.split("\n") if line]


def main():
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(77 if len(result.skipped) >= result.testsRun else 0)
