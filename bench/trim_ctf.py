"""Copy an LTTng recording, and leave out of its metadata the classes that have no event.

usage: trim_ctf.py SEXTANT TRACE OUT
"""
import json
import pathlib
import re
import shutil
import subprocess
import sys

# An event class, in TSDL or in CTF 2, with its name.
EVENT = re.compile(r'^event \{\s*name = "(.*?)".*?^\};|\x1e\{"type":"event-record-class"[^\x1e]*?"name":"(.*?)"[^\x1e]*',
                   re.DOTALL | re.MULTILINE)


def trim(sextant: str, trace: pathlib.Path, out: pathlib.Path) -> None:
    info = json.loads(subprocess.check_output([sextant, "info", "--json", trace]))
    used = {cls["name"] for cls in info["classes"]}
    shutil.copytree(trace, out)
    text, count = EVENT.subn(lambda found: found[0] if (found[1] or found[2]) in used else "",
                             (trace / "metadata").read_text())
    if not count:
        sys.exit(f"{trace}: no event class was found in its metadata")
    (out / "metadata").write_text(text)


if __name__ == "__main__":
    trim(sys.argv[1], pathlib.Path(sys.argv[2]), pathlib.Path(sys.argv[3]))
