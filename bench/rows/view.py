"""The viewer in Chromium, timed by web/tests/bench.ts."""
import json
import os
import pathlib
import shutil
import subprocess

from harness import PROJECT, Bench, Missing, Timing

WEB = PROJECT / "web"
WORK = {
    "open": ("view: open and draw", 1),
    "redraw": ("view: redraw 60 rows, slowest zoom", 10),
    "jump": ("view: jump in the table", 10),
}


def time_page(bench: Bench, trace: pathlib.Path) -> dict[str, float]:
    chromium, bundle = shutil.which("chromium"), bench.cache / "view.cjs"
    if not chromium or not (WEB / "node_modules").exists():
        raise Missing("chromium, or web/node_modules")
    subprocess.run(["esbuild", WEB / "tests" / "bench.ts", "--bundle", "--platform=node",
                    "--packages=external", "--log-level=warning", f"--outfile={bundle}"], check=True)
    settings = {"SEXTANT": str(bench.sextant), "CHROMIUM": chromium, "NODE_PATH": str(WEB / "node_modules")}
    return json.loads(subprocess.check_output(["node", bundle, trace], env=os.environ | settings))


def rows(bench: Bench) -> None:
    for suffix, times in ("", 1), (", ten times", 10):
        wanted = {key: work for key, work in WORK.items() if bench.wants(work[0] + suffix)}
        if not wanted:
            continue
        peer = bench.try_measure([bench.peer("babeltrace2"), bench.case("bench/bench-lttng") / "lttng",
                                  "-c", "sink.utils.dummy"])
        seconds = time_page(bench, bench.scaled_perf(times) if suffix
                            else bench.case("bench/bench-perf") / "perf.data")
        for key, (name, target) in wanted.items():
            # Only opening may grow with the trace.
            bench.report(name + suffix, Timing(seconds[key]), peer, "babeltrace2 reads the usual size",
                         0 if suffix and key == "open" else target)
