"""What the rows of the benchmark share: inputs, peers, timing and the table."""
import argparse
import dataclasses
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import time
from typing import Optional, Sequence, Union

PROJECT = pathlib.Path(__file__).resolve().parent.parent
SHARED = pathlib.Path(os.environ.get("SEXTANT_SHARED", PROJECT.parent / "shared"))
Command = Sequence[Union[str, int, pathlib.Path]]


class Missing(Exception):
    """An input or a peer that a row needs is not there."""


@dataclasses.dataclass
class Timing:
    seconds: float
    megabytes: float = 0


class Bench:
    def __init__(self, build: pathlib.Path, cache: pathlib.Path, only: str, patience: float):
        self.build, self.cache, self.only, self.patience = build, cache, only, patience
        self.sextant = build / "sextant"
        self.scratch = tempfile.TemporaryDirectory(dir=cache)
        self.peak = pathlib.Path(self.scratch.name, "peak")
        self.out = pathlib.Path(self.scratch.name, "out")  # for commands that write; removed before each run
        self.misses = 0
        self.timings: dict[tuple[str, ...], Timing] = {}

    def wants(self, name: str) -> bool:
        return self.only in name

    def peer(self, name: str) -> str:
        """A peer's path, or just its name if it is missing. SEXTANT_PEERS holds newer builds."""
        return shutil.which(name, path=os.environ.get("SEXTANT_PEERS", "")) or shutil.which(name) or name

    def shared(self, archive: str) -> pathlib.Path:
        """The folder into which an archive of the shared material is unpacked."""
        if not (SHARED / archive).exists():
            raise Missing(SHARED / archive)
        return self.made(archive.replace("/", "-"),
                         ["sh", "-c", 'mkdir "$1" && tar --zstd -xf "$0" -C "$1"', SHARED / archive, "{}"])

    def case(self, name: str) -> pathlib.Path:
        """A shared recording, such as case("bench/bench-perf")."""
        return self.shared(f"traces/{name}.tar.zst") / name.split("/")[-1]

    def made(self, name: str, command: Command) -> pathlib.Path:
        """An input that is kept between runs. The command writes it to the argument "{}"."""
        path = self.cache / name
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=self.cache) as folder:
                new = pathlib.Path(folder, "new")
                subprocess.run([str(new if word == "{}" else word) for word in command], check=True)
                new.rename(path)
        return path

    def scaled_perf(self, times: int = 1, cpus: int = 1, threads: int = 1) -> pathlib.Path:
        """bench-perf, with its length, its 4 CPUs or its threads multiplied."""
        return self.made(f"perf-{times}-{cpus}-{threads}.data",
                         [self.build / "bench" / "scale-perf", self.case("bench/bench-perf") / "perf.data",
                          "{}", times, cpus, threads])

    def scaled_ctf(self, times: int = 1, cpus: int = 1, threads: int = 1) -> pathlib.Path:
        """The same as an LTTng trace."""
        return self.made(f"ctf-{times}-{cpus}-{threads}",
                         [self.sextant, "convert", self.scaled_perf(times, cpus, threads), "-o", "{}"])

    def scaled_dat(self, times: int = 1) -> pathlib.Path:
        usual = self.case("bench/bench-ftrace") / "trace.dat"
        return usual if times == 1 else self.made(f"ftrace-{times}.dat", [
            sys.executable, PROJECT / "bench" / "lengthen_dat.py", self.peer("trace-cmd"), usual, "{}", times])

    def ftrace_text(self, times: int = 1) -> pathlib.Path:
        return self.made(f"ftrace-{times}.txt", ["sh", "-c", '"$0" print --format ftrace "$1" >"$2"', self.sextant,
                                                 self.scaled_dat(times), "{}"])

    def rtems_records(self, items: int = 5_000_000) -> pathlib.Path:
        simulator = SHARED / "rtems" / "make-records.py"
        if not simulator.exists():
            raise Missing(simulator)
        return self.made(f"rtems-{items}.bin", [sys.executable, simulator, "{}", "--items", items, "--cpus", 4,
                                       "--ring", 16384, "--gap-us", 20, "--seed", 5])

    def clear(self) -> None:
        if self.out.is_dir():
            shutil.rmtree(self.out)
        self.out.unlink(missing_ok=True)

    def run_once(self, words: Sequence[str]) -> float:
        self.clear()
        with tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            status = subprocess.call(words, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors)
            seconds = time.perf_counter() - start
            errors.seek(0)
            if status:
                raise RuntimeError(f"{' '.join(words)} exits {status}: {errors.read()[-300:]!r}")
        return seconds

    def measure(self, command: Command) -> Timing:
        """The best wall time of as many runs as patience allows, and the first one's peak memory."""
        words = tuple(str(word) for word in command)
        if not shutil.which(words[0]):
            raise Missing(words[0])
        if words not in self.timings:
            # A child of this program would inherit its peak, so time(1) starts the command.
            times = [self.run_once(["time", "-f", "%M", "-o", str(self.peak), *words])]
            while len(times) < 20 and (sum(times) < self.patience or len(times) < 3 and times[0] < 3 * self.patience):
                times.append(self.run_once(words))
            self.timings[words] = Timing(min(times), int(self.peak.read_text()) / 1024)
            self.clear()
        return self.timings[words]

    def row(self, name: str, ours: Command, peer: Optional[Command] = None, peer_name: str = "",
            target: float = 0, megabytes: float = 0) -> None:
        """Time sextant with these arguments beside a peer, which it should beat target times over."""
        if self.wants(name):
            self.report(name, self.measure([self.sextant, *ours]), peer and self.try_measure(peer),
                        peer_name, target, megabytes)

    def try_measure(self, command: Command) -> Optional[Timing]:
        try:
            return self.measure(command)
        except Missing:
            return None

    def report(self, name: str, ours: Timing, peer: Optional[Timing] = None, peer_name: str = "",
               target: float = 0, megabytes: float = 0) -> None:
        """Print a row of the table, for what row() cannot time."""
        ratio = peer.seconds / ours.seconds if peer else 0
        goals = [f"{target:g}×"] * bool(target) + [f"{megabytes:g} MB"] * bool(megabytes)
        is_missed = bool(peer and ratio < target or megabytes and ours.megabytes > megabytes)
        self.misses += is_missed
        cells = [name, f"{ours.seconds * 1e3:,.1f}", f"{ours.megabytes:.0f}" if ours.megabytes else "",
                 peer_name + (" (missing)" if peer_name and not peer else ""),
                 f"{peer.seconds * 1e3:,.1f}" if peer else "", f"{ratio:,.1f}×" if peer else "",
                 ", ".join(goals) + (" **missed**" if is_missed else "")]
        print("| " + " | ".join(cells) + " |", flush=True)


def parse_arguments(description: str, areas: Sequence[str] = ()) -> tuple[Bench, Sequence[str]]:
    parser = argparse.ArgumentParser(description=description)
    if areas:
        parser.add_argument("areas", nargs="*", metavar="AREA", help=f"of {', '.join(areas)}; all by default")
    parser.add_argument("--only", default="", metavar="TEXT", help="only rows whose name holds this")
    parser.add_argument("--build", type=pathlib.Path, default=PROJECT / "build", help="with SEXTANT_TESTS on")
    parser.add_argument("--cache", type=pathlib.Path, default=pathlib.Path(tempfile.gettempdir(), "sextant-bench"),
                        help="where inputs are unpacked and made: about 15 GB")
    parser.add_argument("--patience", type=float, default=2, metavar="SECONDS", help="to repeat each command for")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    return Bench(args.build.resolve(), args.cache, args.only, args.patience), areas and (args.areas or areas)
