"""Writes RTEMS record streams item by item, and reads the simulator's truth."""
import collections
import csv
import struct

import support

FIXTURES = support.FIXTURES / "rtems"
WRAP = 1 << 22
IDLE, TASK = 0x09010001, 0x0A010001
NUMBERS = {  # in versions 9 and 10
    "VERSION": (1, 1), "ARCH": (7, 2), "BSP": (20, 3), "FREQUENCY": (44, 4), "PER_CPU_COUNT": (110, 6),
    "PER_CPU_HEAD": (111, None), "PER_CPU_OVERFLOW": (112, 8), "PER_CPU_TAIL": (113, None),
    "PROCESSOR": (118, 9), "PROCESSOR_MAXIMUM": (119, 10), "THREAD_ID": (277, 11), "THREAD_NAME": (278, 12),
    "VERSION_CONTROL_KEY": (322, 16), "CALLER": (22, 35), "FATAL_SOURCE": (35, 48), "FUNCTION_ENTRY": (51, 63),
    "INTERRUPT_ENTRY": (59, 71), "INTERRUPT_EXIT": (60, 72), "THREAD_CREATE": (271, 276),
    "THREAD_DELETE": (272, 277), "THREAD_SWITCH_IN": (302, 305), "THREAD_SWITCH_OUT": (303, 306),
    "THREAD_TERMINATE": (304, 307), "UPTIME_HIGH": (320, 322), "UPTIME_LOW": (321, 323),
    "SYSTEM_400": (400, 400), "USER_0": (512, 512),
}


def read_truth(path):
    """Each CPU's rows, and each thread's name."""
    rows, names, thread = collections.defaultdict(list), {}, {}
    with open(path) as file:
        for row in csv.DictReader(file, delimiter="\t"):
            cpu, event, data = int(row["cpu"]), row["event"], int(row["data"], 16)
            if event in ("THREAD_ID", "THREAD_CREATE"):
                thread[cpu], names[data] = data, ""
            elif event != "THREAD_NAME":
                thread[cpu] = None
            elif thread.get(cpu):
                names[thread[cpu]] += data.to_bytes(8, "little").rstrip(b"\0").decode()
            if row["ns"] != "-":
                rows[cpu].append((int(row["ns"]), event, data))
    return rows, names


class Stream:
    """Times are counter ticks since boot."""

    def __init__(self, version=10, bits=32, order="<", cpus=1, frequency=10**9, ring=4096, threads=()):
        self.version, self.word, self.frequency = version, bits // 8, frequency
        self.item = struct.Struct(order + ("II" if bits == 32 else "IQ"))
        kind = 1 + (bits == 64) + 2 * (order == ">")
        self.data = bytearray(struct.pack(order + "II", 0x11111111 * kind, 0x82E14EC1))
        self.put("VERSION", version).put("PROCESSOR_MAXIMUM", cpus - 1)
        self.put("PER_CPU_COUNT", ring).put("FREQUENCY", frequency)
        self.text("ARCH", "SPARC").text("BSP", "leon3").text("VERSION_CONTROL_KEY", "6.1-abcdef")
        for thread, name in threads:
            self.put("THREAD_ID", thread).text("THREAD_NAME", name)

    def put(self, event, data, time=0):
        self.data += self.item.pack(time % WRAP << 10 | NUMBERS[event][self.version - 9], data)
        return self

    def text(self, event, text, time=0):
        raw = text.encode()
        for at in range(0, len(raw), self.word):
            self.put(event, int.from_bytes(raw[at:at + self.word], "little"), time)
        return self

    def cpu(self, number=0, lost=0):
        self.put("PROCESSOR", number)
        return self.put("PER_CPU_OVERFLOW", lost) if lost else self

    def uptime(self, time, early=0):
        value = (time - early << 32) // self.frequency
        return self.put("UPTIME_LOW", value % 2**32, time).put("UPTIME_HIGH", value >> 32, time)

    def marks(self, *times):
        """Items whose data is the low half of their true time."""
        for time in times:
            self.put("USER_0", time % 2**32, time)
        return self

    def switch(self, time, previous, following):
        return self.put("THREAD_SWITCH_OUT", previous, time).put("THREAD_SWITCH_IN", following, time)

    def create(self, time, thread, name):
        return self.put("THREAD_CREATE", thread, time).text("THREAD_NAME", name, time)


class Case(support.Case):
    def save(self, content, name="records"):
        path = self.tmp / name
        path.write_bytes(content.data if isinstance(content, Stream) else content)
        return path

    def times(self, stream, **options):
        return [e["ts"] for e in self.events(self.save(stream), "-e", "USER_0", **options)]

    def messages(self, content, **options):
        return self.sextant("print", self.save(content), **options).stderr
