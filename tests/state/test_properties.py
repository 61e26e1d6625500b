"""Whatever part of a toy kernel's trace is left, states are true or unknown, and `why` adds up."""
import collections
import random

import support
from machine import *

SEEDS = range(12)


def cut_start(machine, chance):
    return machine.lines[chance.randrange(50, 300):]


def overwrite(machine, chance):
    """Each CPU's ring buffer has wrapped, and starts at a time of its own."""
    starts = {cpu.number: chance.randrange(50, 300) for cpu in machine.cpus}
    return drop(machine, lambda index, line: index < starts[line.cpu])


def lose(machine, chance):
    gaps = [(chance.randrange(len(machine.cpus)), chance.randrange(50, 800)) for _ in range(4)]
    return drop(machine, lambda index, line: any(
        line.cpu == cpu and start <= index < start + 60 for cpu, start in gaps))


def drop(machine, is_lost):
    lines, losing = [], set()
    for index, line in enumerate(machine.lines):
        if is_lost(index, line):
            losing.add(line.cpu)
            continue
        if line.cpu in losing:
            losing.remove(line.cpu)
            lines.append(lost(line.cpu))
        lines.append(line)
    return lines


def paths(machine):
    """Each attribute, and its kind."""
    for tid in machine.tids:
        yield from ((f"Threads/{tid}", "thread"), (f"Threads/{tid}/System_call", "call"))
    for cpu in machine.cpus:
        yield from ((f"CPUs/{cpu.number}", "cpu"), (f"CPUs/{cpu.number}/Current_thread", "current"))


def tree(parts):
    for part in parts:
        yield part
        yield from tree(part.get("parts", []))


class Properties(TraceCase):
    def compare(self, damage):
        """Count the moments between events at which a state is true, unknown or (kind, truth, ours)."""
        counts = collections.Counter()
        for seed in SEEDS:
            machine = Machine(seed, 1000)
            lines = damage(machine, random.Random(seed))
            history = self.history(*lines)
            times = [line.time for line in lines if line.text]
            for line, truth in zip(machine.lines, machine.truth):
                for path, kind in paths(machine) if times[0] <= line.time < times[-1] else ():
                    ours = history.at(path, line.time + 5)
                    # A dead thread keeps its attributes until it is freed.
                    if truth.get(path) == ours or (kind == "call" and path not in truth):
                        counts["true"] += 1
                    elif ours is None or (kind == "thread" and ours in (UNKNOWN, WAIT_UNKNOWN)):
                        counts["unknown"] += 1
                    else:
                        counts[kind, truth.get(path), ours] += 1
        return counts

    def check(self, damage, true_share):
        counts = self.compare(damage)
        total = counts.total()
        self.assertGreater(counts.pop("true") / total, true_share)
        del counts["unknown"]
        return counts, total

    def test_a_whole_trace_gives_the_truth(self):
        self.assertEqual(self.check(lambda machine, chance: machine.lines, 0.99)[0], {})

    def test_a_damaged_trace_gives_true_or_unknown_states(self):
        for damage in cut_start, overwrite, lose:
            with self.subTest(damage.__name__):
                counts, total = self.check(damage, 0.75)
                # A call whose entry and exit are both missing is plain running.
                del counts["thread", SYSCALL, USER], counts["cpu", CPU_SYSCALL, CPU_USER]
                # Nothing at all may be left of a wake-up that overtook a switch.
                self.assertLess(counts.pop(("thread", WAIT_CPU, BLOCKED), 0), total / 10000)
                self.assertEqual(counts, {})

    def check_sums(self, answer):
        self.assertEqual(sum(part["duration_ns"] for part in answer["parts"]),
                         answer["end_ns"] - answer["begin_ns"])
        for part in tree(answer["parts"]):
            if "parts" in part:
                self.assertEqual(sum(child["duration_ns"] for child in part["parts"]), part["duration_ns"])
        self.assertEqual([segment["begin_ns"] for segment in answer["path"]] + [answer["end_ns"]],
                         [answer["begin_ns"]] + [segment["end_ns"] for segment in answer["path"]])

    def test_why_adds_up_whatever_is_missing(self):
        for seed in SEEDS:
            machine, chance = Machine(seed, 1000), random.Random(seed)
            lines = [line for line in lose(machine, chance) if chance.random() > seed / 50]
            trace = self.write(*lines)
            for words in [], ["--begin", "+0"], ["--begin", "+31%", "--end", "+77%"]:
                self.check_sums(self.json("why", trace, "--thread", 10 + seed % 5, "--json", *words))

    def test_events_in_any_order_give_an_answer(self):
        for seed in SEEDS:
            machine, chance = Machine(seed, 600), random.Random(seed)
            texts = [line.text for line in machine.lines] + [
                f"sched_process_exec: filename=/bin/x pid={tid} old_pid={tid + 1}" for tid in machine.tids] + [
                f"sched_pi_setprio: comm=x pid={tid} oldprio=120 newprio={tid * 9}" for tid in machine.tids] * 5
            lines = [(time // 3, chance.randrange(3), chance.choice([0, *machine.tids]),
                      chance.choice(texts) if chance.random() > 0.01 else None) for time in range(3000)]
            trace = self.write(*lines)
            for tid in machine.tids[:3]:
                self.check_sums(self.json("why", trace, "--thread", tid, "--json", "--begin", "+0"))

    def test_why_names_the_true_wakers(self):
        for seed in SEEDS:
            machine, tid = Machine(seed, 1000), 10 + seed % 5
            truth, since = collections.Counter(), None
            for line, states in zip(machine.lines, machine.truth):
                if states.get(f"Threads/{tid}") == BLOCKED:
                    since = since or line.time
                elif since:
                    truth[machine.wakers[tid, line.time]] += line.time - since
                    since = None
            ours = collections.Counter()
            answer = self.json("why", self.write(*machine.lines), "-t", tid, "--begin", "+0", "--json")
            for part in answer["parts"]:
                if part["state"] == "blocked" and "by" in part:
                    ours[part.get("tid", part["by"])] += part["duration_ns"]
            self.assertEqual(ours, truth)


if __name__ == "__main__":
    support.main()
