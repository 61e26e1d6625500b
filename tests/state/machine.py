"""Traces as ftrace text: by hand, or from a toy kernel that also knows the true states."""
import bisect
import collections
import random

import support

UNKNOWN, BLOCKED, USER, SYSCALL, INTERRUPTED, WAIT_CPU, WAIT_UNKNOWN = range(7)
CPU_IDLE, CPU_USER, CPU_SYSCALL, CPU_SOFTIRQ, CPU_IRQ = 0, 2, 4, 8, 16
CALLS = {"read": 0, "write": 1, "nanosleep": 35, "clone": 56, "execve": 59, "futex": 202}
SOFTIRQS = {1: "TIMER", 3: "NET_RX", 4: "BLOCK"}
START = 100 * 10**9
X86 = ("--machine", "x86_64")

Line = collections.namedtuple("Line", "time cpu tid text")


def name(tid):
    return f"t{tid}" if tid else "swapper"


def switch(prev, state, to):
    return (f"sched_switch: prev_comm={name(prev)} prev_pid={prev} prev_prio=120 prev_state={state}"
            f" ==> next_comm={name(to)} next_pid={to} next_prio=120")


def waking(tid, cpu, event="sched_waking"):
    return f"{event}: comm={name(tid)} pid={tid} prio=120 target_cpu={cpu:03}"


def wakeup(tid, cpu):
    return waking(tid, cpu, "sched_wakeup")


def migrate(tid, origin, to):
    return f"sched_migrate_task: comm={name(tid)} pid={tid} prio=120 orig_cpu={origin} dest_cpu={to}"


def fork(parent, child):
    return (f"sched_process_fork: comm={name(parent)} pid={parent}"
            f" child_comm={name(parent)} child_pid={child}")


def process(what, tid):
    return f"sched_process_{what}: comm={name(tid)} pid={tid} prio=120"


def enter(call):
    return f"sys_enter: NR {CALLS[call]} (0, 0, 0, 0, 0, 0)"


def leave(call):
    return f"sys_exit: NR {CALLS[call]} = 0"


def irq_entry(number):
    return f"irq_handler_entry: irq={number} name=dev{number}"


def irq_exit(number):
    return f"irq_handler_exit: irq={number} ret=handled"


def softirq(what, vector):
    return f"softirq_{what}: vec={vector} [action={SOFTIRQS[vector]}]"


def lost(cpu):
    return Line(None, cpu, None, None)


def render(lines):
    """Each line is (nanoseconds after START, CPU, running thread, event), or from lost()."""
    text = ["# tracer: nop"]
    for time, cpu, tid, event in lines:
        if event is None:
            text.append(f"CPU:{cpu} [LOST 7 EVENTS]")
        else:
            seconds, ns = divmod(START + time, 10**9)
            text.append(f"{name(tid) if tid else '<idle>':>16}-{tid:<5} [{cpu:03}] {seconds}.{ns:09}: {event}")
    return "\n".join(text) + "\n"


class History:
    """The output of `state --format tsv`, with times counted from @start."""

    def __init__(self, tsv, start=START):
        self.runs = collections.defaultdict(list)
        for line in tsv.splitlines():
            path, begin, end, kind, value = line.split("\t")
            run = [int(begin) - start, int(end) - start, value if kind == "string" else int(value)]
            runs = self.runs[path]
            if runs and runs[-1][1:] == [run[0] - 1, run[2]]:
                runs[-1][1] = run[1]
            else:
                runs.append(run)

    def at(self, path, time):
        runs = self.runs[path]
        index = bisect.bisect_right(runs, time, key=lambda run: run[0]) - 1
        return runs[index][2] if index >= 0 and runs[index][1] >= time else None

    def changes(self, path):
        """(time, value) for each change, with None for null."""
        runs, result = self.runs[path], []
        last = max(runs[-1][1] for runs in self.runs.values() if runs)
        for index, (begin, end, value) in enumerate(runs):
            result.append((begin, value))
            if end < last and (index + 1 == len(runs) or runs[index + 1][0] > end + 1):
                result.append((end + 1, None))
        return result


class TraceCase(support.Case):
    def write(self, *lines):
        path = self.tmp / "trace.txt"
        path.write_text(render(lines))
        return path

    def history(self, *lines):
        return History(self.sextant("state", self.write(*lines), "--format", "tsv", *X86).stdout)


class Thread:
    def __init__(self, tid, state, queue=0, call=None):
        self.tid, self.state, self.queue, self.call = tid, state, queue, call


class Cpu:
    def __init__(self, number):
        self.number, self.thread, self.irq, self.softirq = number, None, None, None


class Machine:
    """Random but lawful work. truth[i] holds the states that follow lines[i]."""

    def __init__(self, seed, steps, cpus=3, tids=range(10, 18)):
        self.random = random.Random(seed)
        self.cpus = [Cpu(number) for number in range(cpus)]
        self.tids = tids
        self.threads = {tid: Thread(tid, WAIT_CPU, tid % cpus) for tid in tids[:5]}
        self.time, self.lines, self.truth, self.wakers = 0, [], [], {}
        while len(self.lines) < steps:
            cpu = self.random.choice(self.cpus)
            self.random.choice(self.moves(cpu))(cpu)

    def moves(self, cpu):
        if cpu.irq:
            return [self.end_irq, self.end_irq, self.wake]
        if cpu.softirq:
            return [self.end_softirq, self.end_softirq, self.wake, self.begin_irq]
        anywhere = [self.begin_irq, self.begin_softirq, self.preempt, self.preempt]
        if not cpu.thread:
            return anywhere
        if not cpu.thread.call:
            return anywhere + [self.enter] * 4
        return anywhere + [self.leave, self.sleep, self.wake] * 2 + [self.fork, self.race, self.die]

    def states(self):
        states = {f"Threads/{tid}": thread.state for tid, thread in self.threads.items()}
        states |= {f"Threads/{tid}/System_call": thread.call for tid, thread in self.threads.items()}
        for cpu in self.cpus:
            thread = cpu.thread
            state = CPU_IDLE if not thread else CPU_SYSCALL if thread.call else CPU_USER
            states[f"CPUs/{cpu.number}"] = CPU_IRQ if cpu.irq else CPU_SOFTIRQ if cpu.softirq else state
            states[f"CPUs/{cpu.number}/Current_thread"] = thread.tid if thread else 0
            if thread:
                states[f"Threads/{thread.tid}"] = (INTERRUPTED if cpu.irq or cpu.softirq else
                                                   SYSCALL if thread.call else USER)
        return states

    def emit(self, cpu, text, tid=None):
        self.time += self.random.randrange(10, 5000)
        current = cpu.thread.tid if cpu.thread else 0
        self.lines.append(Line(self.time, cpu.number, current if tid is None else tid, text))
        self.truth.append(self.states())

    def pick(self, state):
        fitting = [thread for thread in self.threads.values() if thread.state == state]
        return self.random.choice(fitting) if fitting else None

    def begin_irq(self, cpu):
        cpu.irq = self.random.choice([4, 24])
        self.emit(cpu, irq_entry(cpu.irq))

    def end_irq(self, cpu):
        number, cpu.irq = cpu.irq, None
        self.emit(cpu, irq_exit(number))

    def begin_softirq(self, cpu):
        cpu.softirq = self.random.choice(list(SOFTIRQS))
        self.emit(cpu, softirq("entry", cpu.softirq))

    def end_softirq(self, cpu):
        vector, cpu.softirq = cpu.softirq, None
        self.emit(cpu, softirq("exit", vector))

    def enter(self, cpu):
        cpu.thread.call = self.random.choice(["read", "write", "futex"])
        self.emit(cpu, enter(cpu.thread.call))

    def leave(self, cpu):
        call, cpu.thread.call = cpu.thread.call, None
        self.emit(cpu, leave(call))

    def wake(self, cpu):
        if thread := self.pick(BLOCKED):
            thread.state, thread.queue = WAIT_CPU, self.random.randrange(len(self.cpus))
            self.emit(cpu, waking(thread.tid, thread.queue))
            self.wakers[thread.tid, self.time] = (
                "irq" if cpu.irq else "softirq" if cpu.softirq else cpu.thread.tid)

    def switch(self, cpu, letter, state):
        prev, to = cpu.thread, self.pick(WAIT_CPU)
        if not prev and not to:
            return
        if to and to.queue != cpu.number:
            origin, to.queue = to.queue, cpu.number
            self.emit(cpu, migrate(to.tid, origin, cpu.number))
        if prev:
            prev.state = state
        if to:
            to.state = USER
        if prev and state is None:
            del self.threads[prev.tid]
        cpu.thread = to
        tid = prev.tid if prev else 0
        self.emit(cpu, switch(tid, letter if prev else "R", to.tid if to else 0), tid)

    def preempt(self, cpu):
        if self.pick(WAIT_CPU):
            self.switch(cpu, self.random.choice(["R", "R+"]), WAIT_CPU)

    def sleep(self, cpu):
        self.switch(cpu, self.random.choice("SD"), BLOCKED)

    def race(self, cpu):
        """A wake-up overtakes its sleeper's switch, so that it is never blocked."""
        if others := [other for other in self.cpus if other.irq]:
            self.emit(others[0], waking(cpu.thread.tid, cpu.number))
            self.switch(cpu, "S", WAIT_CPU)

    def fork(self, cpu):
        if free := [tid for tid in self.tids if tid not in self.threads]:
            child = self.threads[free[0]] = Thread(free[0], WAIT_CPU, cpu.number, cpu.thread.call)
            self.emit(cpu, fork(cpu.thread.tid, child.tid))

    def die(self, cpu):
        if len(self.threads) > 4:
            tid = cpu.thread.tid
            self.emit(cpu, process("exit", tid))
            self.switch(cpu, "X", None)
            self.emit(cpu, process("free", tid))
