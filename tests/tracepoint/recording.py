"""A trace.dat with any formats and records, and BTF with any enums."""
import re
import struct
import sys

import support

sys.path.append(str(support.PROJECT / "tests" / "ftrace"))
import tracedat  # noqa: E402

FORMATS = support.FIXTURES / "tracepoint" / "formats.txt"  # from Linux 6.1 on x86-64


class Recording(tracedat.Dat):
    def __init__(self, release="6.1.0", **layout):
        super().__init__(**layout)
        self.options = [(tracedat.UNAME, f"Linux box {release} x86_64\0".encode())]
        self.formats, self.printk, self.clock = {}, b"", "mono"

    def with_kernel_formats(self):
        for system, name, text in re.findall(r"==> events/(\w+)/(\w+)/format\n(.*?)(?=^==>|\Z)",
                                             FORMATS.read_text(), re.S | re.M):
            self.formats[name] = system, re.sub(r"ID: \d+", f"ID: {1000 + len(self.formats)}", text).encode()
        return self

    def with_format(self, name, fields, print_fmt):
        self.formats[name] = "demo", tracedat.format_file(name, 1000 + len(self.formats), fields, print_fmt)
        return self

    def descriptions(self):
        parts = super().descriptions()
        parts[2] = self.pack("I", len(self.formats)) + b"".join(
            system.encode() + b"\0" + self.pack("I", 1) + self.sized("Q", text) for system, text in self.formats.values())
        parts[4] = self.sized("I", self.printk)
        return parts

    def payload(self, event, values):
        text = self.formats[event][1].decode()
        fields = [(name, int(offset), int(size)) for name, offset, size in
                  re.findall(r"(\w+)(?:\[\w*\])?;\toffset:(\d+);\tsize:(\d+);", text)]
        body = bytearray(max(offset + size for _, offset, size in fields))
        for name, offset, size in fields:
            value = values.get(name, 0)
            if isinstance(value, int):
                value = (value % 256**size).to_bytes(size, "big" if self.order == ">" else "little")
            value = value.encode() if isinstance(value, str) else value
            body[offset:offset + len(value)] = value
        return int(re.search(r"ID: (\d+)", text)[1]), bytes(body[8:])

    def add(self, events):
        """Take (time, CPU, thread, event, values) in time order."""
        for cpu in sorted({event[1] for event in events}):
            records, stamp, last = b"", 0, 0
            for time, _, tid, name, values in (event for event in events if event[1] == cpu):
                if len(records) > self.page_size - 1024:
                    self.add_page(cpu, stamp, records)
                    records = b""
                if not records:
                    stamp = last = time
                records += self.record(time - last, *self.payload(name, values), tid=tid)
                last = time
            self.add_page(cpu, stamp, records)
            self.cpus = max(self.cpus, cpu + 1)
        return self

    def save(self, path):
        path.write_bytes(bytes(self))
        return path


def btf(*enums, order="<", first_string=b""):
    """Each enum is a dictionary of names and values."""
    types, strings = b"", first_string + b"\0"
    for enum in enums:
        is_wide = any(value >= 2**32 for value in enum.values())
        is_signed = any(value < 0 for value in enum.values())
        types += struct.pack(order + "III", 0, is_signed << 31 | (19 if is_wide else 6) << 24 | len(enum), 8 if is_wide else 4)
        for name, value in enum.items():
            types += struct.pack(order + "II", len(strings), value % 2**32)
            types += struct.pack(order + "I", value >> 32) if is_wide else b""
            strings += name.encode() + b"\0"
    return struct.pack(order + "HBBIIIII", 0xeb9f, 1, 0, 24, 0, len(types), len(types), len(strings)) + types + strings


if __name__ == "__main__":
    (support.FIXTURES / "tracepoint" / "enums.btf").write_bytes(
        btf({"MODE_OFF": 0, "MODE_ON": 7, "MODE_BAD": -2}, {"MODE_WIDE": 2**40}))
