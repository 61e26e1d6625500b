"""Writes perf.data files of any layout. Run it to make the fixtures again."""
import struct
import subprocess

import support

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW = (1 << bit for bit in range(11))
BRANCHES, USER_REGS, USER_STACK, WEIGHT, DATA_SRC, IDENTIFIER = (1 << bit for bit in range(11, 17))
MONOTONIC = 1
COMM = "char {}[16]"
TRACEPOINTS = {
    "sched:sched_switch": [COMM.format("prev_comm"), "int prev_pid", "int prev_prio", "long prev_state",
                           COMM.format("next_comm"), "int next_pid", "int next_prio"],
    "sched:sched_waking": [COMM.format("comm"), "int pid", "int prio", "int target_cpu"],
    "sched:sched_process_fork": ["__data_loc char[] parent_comm", "int parent_pid",
                                 "__data_loc char[] child_comm", "int child_pid"],
    "sched:sched_process_exec": ["__data_loc char[] filename", "int pid", "int old_pid"],
    "raw_syscalls:sys_enter": ["long id", "unsigned long args[6]"],
    "raw_syscalls:sys_exit": ["long id", "long ret"],
    "syscalls:sys_enter_openat": ["int __syscall_nr", "unsigned long dfd", "unsigned long filename",
                                  "unsigned long flags", "unsigned long mode", "__data_loc char[] __filename_val"],
    "irq:irq_handler_entry": ["int irq", "__data_loc char[] name"],
    "irq:softirq_entry": ["unsigned int vec"],
    "block:block_rq_issue": ["unsigned int dev", "u64 sector", "unsigned int nr_sector", "unsigned int bytes",
                             "char rwbs[8]", COMM.format("comm"), "__data_loc char[] cmd"],
    "demo:tick": ["int value"],
}


class Recording:
    def __init__(self, order="<", long=8, machine="x86_64", sample_type=IDENTIFIER | IP | TID | TIME | CPU | PERIOD | RAW):
        self.order, self.long, self.sample_type = order, long, sample_type
        self.tracepoints, self.names = dict(TRACEPOINTS), []
        self.texts = {3: "box", 4: "6.1.0", 6: machine}
        self.attr_size, self.clock, self.wall, self.records = 128, None, None, []

    def pack(self, codes, *values):
        return struct.pack(self.order + codes, *values)

    def layout(self, name):
        """Yield (declaration, offset, size, count) for the common fields, then the event's own."""
        offset = 0
        for declaration in ["unsigned short common_type", "unsigned char common_flags",
                            "unsigned char common_preempt_count", "int common_pid", *self.tracepoints[name]]:
            sizes = {"__data_loc": 4, "char": 1, "short": 2, "int": 4, "long": self.long, "u64": 8}
            size = next(sizes[word] for word in declaration.split() if word in sizes)
            count = int(declaration.split("[")[-1][:-1]) if declaration.endswith("]") else 1
            offset += -offset % size
            yield declaration, offset, size, count
            offset += size * count

    def format_file(self, name):
        fields = "".join(f"\tfield:{d};\toffset:{offset};\tsize:{size * count};\tsigned:{int(d[0] != 'u')};\n"
                         for d, offset, size, count in self.layout(name))
        return f'name: {name.split(":")[1]}\nID: {self.number(name)}\nformat:\n{fields}\nprint fmt: ""\n'.encode()

    def number(self, name):
        if name not in self.names:
            self.names.append(name)
        return 100 + self.names.index(name)

    def payload(self, name, tid, values):
        rows = list(self.layout(name))
        data = bytearray(rows[-1][1] + rows[-1][2] * rows[-1][3])
        for (declaration, offset, size, count), value in zip(rows, [self.number(name), 0, 0, tid, *values]):
            if declaration.startswith("__data_loc"):
                text = value.encode() + b"\0"
                value = len(text) << 16 | len(data)
                data += text
            items = value.encode() if isinstance(value, str) else value if isinstance(value, list) else [value]
            for i, item in enumerate(items):
                data[offset + i * size:offset + (i + 1) * size] = (item % 256**size).to_bytes(
                    size, "little" if self.order == "<" else "big")
        return bytes(data) + bytes((4 - len(data)) % 8)

    def record(self, kind, body, misc=0):
        self.records.append(self.pack("IHH", kind, misc, 8 + len(body)) + body)
        return self

    def parts(self, parts):
        return b"".join(data for bit, data in parts if self.sample_type & bit)

    def sample(self, name, time, *values, cpu=0, tid=7, pid=None, chain=(), rest=b""):
        number, raw = self.pack("Q", self.number(name)), self.payload(name, tid, values)
        return self.record(9, self.parts([
            (IDENTIFIER, number), (IP, self.pack("Q", 0x1000)), (TID, self.pack("ii", pid or tid, tid)),
            (TIME, self.pack("Q", time)), (ADDR, self.pack("Q", 0x2000)), (ID, number), (STREAM_ID, number),
            (CPU, self.pack("II", cpu, 0)), (PERIOD, self.pack("Q", 1)), (READ, self.pack("Q", 55)),
            (CALLCHAIN, self.pack(f"Q{len(chain)}Q", len(chain), *chain)),
            (RAW, self.pack("I", len(raw)) + raw)]) + rest)

    def side(self, kind, body, time=0, cpu=0, tid=7, misc=0):
        first = self.pack("Q", 100)
        return self.record(kind, body + bytes(-len(body) % 8) + self.parts([
            (TID, self.pack("ii", tid, tid)), (TIME, self.pack("Q", time)), (ID, first), (STREAM_ID, first),
            (CPU, self.pack("II", cpu, 0)), (IDENTIFIER, first)]), misc)

    def name(self, tid, name, time=0, pid=None, is_exec=False):
        return self.side(3, self.pack("ii", pid or tid, tid) + name.encode() + b"\0", time, misc=is_exec << 13)

    def fork(self, tid, parent, time=0, pid=None):
        return self.side(7, self.pack("iiiiQ", pid or tid, parent, tid, parent, time), time)

    def exit(self, tid, time):
        return self.side(4, self.pack("iiiiQ", tid, 1, tid, 1, time), time)

    def vdso(self, tid, bits, time=0):
        address = 0xf7f00000 if bits == 32 else 0x7fff00000000
        return self.side(1, self.pack("iiQQQ", tid, tid, address, 4096, 0) + b"[vdso]\0", time, misc=2)

    def lost(self, count, time, cpu=0):
        return self.side(2, self.pack("QQ", 100, count), time, cpu)

    def call(self, time, number, *arguments, ret=0, **where):
        self.sample("raw_syscalls:sys_enter", time, number, list(arguments), **where)
        return self.sample("raw_syscalls:sys_exit", time + 1, number, ret, **where)

    def attr(self, name):
        flags = bytearray(8)
        for bit in [18] + [25] * (self.clock is not None):
            flags[bit // 8] |= 1 << (bit % 8 if self.order == "<" else 7 - bit % 8)
        attr = self.pack("IIQQQQ", 2, self.attr_size, self.number(name), 1, self.sample_type, 0) + flags
        attr = attr.ljust(80, b"\0") + self.pack("QIi", 0b101, 0, self.clock or 0)
        return attr.ljust(self.attr_size, b"\0")[:self.attr_size]

    def tracing_data(self):
        data = b"\x17\x08\x44tracing0.6\0" + self.pack("BBI", self.order == ">", self.long, 4096)
        data += b"header_page\0" + bytes(8) + b"header_event\0" + bytes(8) + self.pack("II", 0, len(self.names))
        for name in self.names:
            text = self.format_file(name)
            data += name.split(":")[0].encode() + b"\0" + self.pack("IQ", 1, len(text)) + text
        data += bytes(16)
        return data + bytes(-len(data) % 8)

    def features(self):
        features = {number: self.pack("I", 64) + text.encode().ljust(64, b"\0")
                    for number, text in self.texts.items() if text}
        if self.wall is not None:
            features[29] = self.pack("IIQQ", 1, self.clock or 0, self.wall, 0)
        return features

    def as_file(self):
        features = dict(sorted(({1: self.tracing_data()} | self.features()).items()))
        ids = b"".join(self.pack("Q", self.number(name)) for name in self.names)
        attrs = b"".join(self.attr(name) + self.pack("QQ", 104 + 8 * i, 8) for i, name in enumerate(self.names))
        data, start = b"".join(self.records), 104 + len(ids) + len(attrs)
        table, at = b"", start + len(data) + 16 * len(features)
        for feature in features.values():
            table += self.pack("QQ", at, len(feature))
            at += len(feature)
        header = self.pack("QQQQQQQ16xQ24x", 0x32454c4946524550, 104, self.attr_size + 16, 104 + len(ids), len(attrs),
                           start, len(data), sum(1 << number for number in features))
        return header + ids + attrs + data + table + b"".join(features.values())

    def as_pipe(self):
        records, self.records = self.records, []
        for name in self.names:
            self.record(64, self.attr(name) + self.pack("Q", self.number(name)))
        for number, feature in self.features().items():
            self.record(80, self.pack("Q", number) + feature)
        self.record(66, self.pack("II", len(self.tracing_data()), 0))
        head, self.records = b"".join(self.records), records
        return self.pack("QQ", 0x32454c4946524550, 16) + head + self.tracing_data() + b"".join(records)

    def save(self, path):
        path.write_bytes(self.as_file())
        return path


def everything(**layout):
    """A little of each kind of record."""
    recording = Recording(**layout).name(7, "app").vdso(7, 64).fork(8, 7, 1500).name(8, "old", 1600, is_exec=True)
    recording.vdso(8, 32, 1601).call(1000, 257, -100, 0x5000, 0o100, 0o644, ret=3).call(1700, 4, 1, 0x6000, 5, tid=8)
    recording.sample("sched:sched_process_fork", 1501, "app", 7, "app", 8, chain=[0x1000, 0x2000])
    recording.sample("sched:sched_switch", 1800, "app", 7, 120, 1, "old", 8, 49, cpu=1).lost(3, 1900, cpu=1)
    recording.sample("irq:irq_handler_entry", 2000, 11, "eth0", cpu=1).exit(8, 2050)
    recording.sample("syscalls:sys_enter_openat", 999, 257, -100, 0x5000, 0o100, 0o644, "/etc/motd")
    return recording.sample("block:block_rq_issue", 2100, 8 << 20 | 17, 64, 8, 4096, "FWFSM", "app", "")


if __name__ == "__main__":
    folder = support.FIXTURES / "perf"
    everything().save(folder / "file.data")
    (folder / "pipe.data").write_bytes(everything(order=">", long=4, machine="ppc").as_pipe())
    packed = everything()
    records, packed.records = b"".join(packed.records), []
    packed.record(81, subprocess.check_output(["zstd", "-c"], input=records)).save(folder / "packed.data")
    everything(machine=None, sample_type=0x1ffff & ~(BRANCHES | USER_REGS | USER_STACK | WEIGHT | DATA_SRC)).save(
        folder / "chains.data")
