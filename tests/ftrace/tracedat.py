"""Writes trace.dat files of any layout. Run it to make the fixtures again."""
import struct
import subprocess
import zlib

import support

FUNCTION, STACK, PRINT, GRAPH_EXIT, GRAPH_ENTRY, TICK = 1, 4, 5, 10, 11, 300
DATE, CPUSTAT, BUFFER, UNAME, OFFSET, CPUCOUNT, TIME_SHIFT, TSC2NSEC = 1, 2, 3, 5, 7, 8, 12, 14
KALLSYMS = b"c0001000 T vfs_read\nc0002000 T ksys_read\nc0003000 t tracing_mark_write\nc0004000 T _etext\n"
RING_HEADER = (b"# compressed entry header\n\ttype_len    :    5 bits\n\ttime_delta  :   27 bits\n"
               b"\tarray       :   32 bits\n\n\tpadding     : type == 29\n\ttime_extend : type == 30\n"
               b"\ttime_stamp : type == 31\n\tdata max type_len  == 28\n")


def format_file(name, number, fields, text):
    def lines(rows, offset):
        for declaration, size in rows:
            yield f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{int(declaration[0] != 'u')};\n"
            offset += size

    common = [("unsigned short common_type", 2), ("unsigned char common_flags", 1),
              ("unsigned char common_preempt_count", 1), ("int common_pid", 4)]
    return (f"name: {name}\nID: {number}\nformat:\n{''.join(lines(common, 0))}\n"
            f"{''.join(lines(fields, 8))}\nprint fmt: {text}\n").encode()


class Dat:
    def __init__(self, version=7, order="<", long=8, packing="none", page_size=4096, ring_page_size=None):
        self.version, self.order, self.long, self.packing = version, order, long, packing
        self.page_size, self.ring_page_size = page_size, ring_page_size or page_size
        self.clock, self.cpus, self.latency = "local", 2, None
        self.options = [(UNAME, b"Linux box 6.1.0 x86_64\0")]
        self.rings = {"": {}}  # instance: CPU: pages

    def pack(self, codes, *values):
        return struct.pack(self.order + codes.replace("L", "Q" if self.long == 8 else "I"), *values)

    def word(self, kind, delta):
        return self.pack("I", kind << 27 | delta if self.order == ">" else delta << 5 | kind)

    def record(self, delta, number, body, tid=7):
        payload = self.pack("HBBi", number, 0, 0, tid) + body
        payload += bytes(-len(payload) % 4)
        extend = self.word(30, delta % 2**27) + self.pack("I", delta >> 27) if delta >> 27 else b""
        delta = 0 if extend else delta
        if len(payload) > 112:
            return extend + self.word(0, delta) + self.pack("I", len(payload) + 4) + payload
        return extend + self.word(len(payload) // 4, delta) + payload

    def tick(self, delta, value, text=""):
        return self.record(delta, TICK, self.pack("iI", value, len(text) + 1 << 16 | 16) + text.encode() + b"\0")

    def add_page(self, cpu, stamp, records, lost=None, instance=""):
        """@lost is a count, or 0 for a loss that the page has no room to count."""
        flags = 0 if lost is None else 3 << 30 if lost else 1 << 31
        page = self.pack("QL", stamp, len(records) | flags) + records + (self.pack("L", lost) if lost else b"")
        self.rings.setdefault(instance, {}).setdefault(cpu, []).append(page.ljust(self.ring_page_size, b"\0"))
        return self

    def add_ticks(self, cpu, ticks, instance=""):
        """Fill pages with (time, value, text)."""
        records = b""
        for time, value, text in ticks:
            if records and len(records) + len(text) + 64 > self.ring_page_size:
                self.add_page(cpu, stamp, records, instance=instance)
                records = b""
            if not records:
                stamp = last = time
            records += self.tick(time - last, value, text)
            last = time
        return self.add_page(cpu, stamp, records, instance=instance)

    def sized(self, code, data):
        return self.pack(code, len(data)) + data

    def descriptions(self):
        """The parts that describe events, in the order of version 6."""
        long, address = self.long, "unsigned long"
        page = (f"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                f"\tfield: local_t commit;\toffset:8;\tsize:{long};\tsigned:1;\n"
                f"\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
                f"\tfield: char data;\toffset:{8 + long};\tsize:{self.ring_page_size - 8 - long};\tsigned:1;\n")
        call = [(f"{address} func", long), ("int depth", 4)]
        own = [format_file("function", FUNCTION, [(f"{address} ip", long), (f"{address} parent_ip", long)],
                           '" %ps <-- %ps", (void *)REC->ip, (void *)REC->parent_ip'),
               format_file("kernel_stack", STACK, [("int size", 4), ("int pad", 4), (f"{address} caller[8]", 8 * long)],
                           '"%ps", (void *)REC->caller[0]'),
               format_file("print", PRINT, [(f"{address} ip", long), ("char buf[]", 0)],
                           '"%ps: %s", (void *)REC->ip, REC->buf'),
               format_file("funcgraph_entry", GRAPH_ENTRY, call, '"--> %ps", (void *)REC->func'),
               format_file("funcgraph_exit", GRAPH_EXIT, call + [("u64 calltime", 8), ("u64 rettime", 8)],
                           '"<-- %ps", (void *)REC->func')]
        tick = format_file("tick", TICK, [("int value", 4), ("__data_loc char[] text", 4)],
                           '"value=%d text=%s", REC->value, __get_str(text)')
        return [b"header_page\0" + self.sized("Q", page.encode()) + b"header_event\0" + self.sized("Q", RING_HEADER),
                self.pack("I", len(own)) + b"".join(self.sized("Q", text) for text in own),
                self.pack("I", 1) + b"demo\0" + self.pack("I", 1) + self.sized("Q", tick),
                self.sized("I", KALLSYMS), self.sized("I", b""), self.sized("Q", b"7 worker one\n")]

    def option(self, number, data):
        return self.pack("H", number) + self.sized("I", data)

    def align(self, out):
        out += bytes(-len(out) % self.page_size)

    def write_6(self, out):
        out += b"".join(self.descriptions()) + self.pack("I", self.cpus) + b"options  \0"
        out += b"".join(self.option(*option) for option in self.options) + self.option(4, b"")
        pointers = {}
        for name in filter(None, self.rings):
            pointers[name] = len(out) + 6
            out += self.option(BUFFER, bytes(8) + name.encode() + b"\0")
        out += self.pack("H", 0)
        if self.latency:
            out += b"latency  \0" + self.latency
            return
        for name, cpus in self.rings.items():
            if name:
                out[pointers[name]:pointers[name] + 8] = self.pack("Q", len(out))
            out += b"flyrecord\0"
            table = len(out)
            out += bytes(16 * self.cpus) + self.sized("Q", f"global [{self.clock}] uptime\n".encode())
            for cpu in range(self.cpus):
                self.align(out)
                pages = b"".join(cpus.get(cpu, []))
                out[table + 16 * cpu:table + 16 * cpu + 16] = self.pack("QQ", len(out), len(pages))
                out += pages

    def chunk(self, data):
        packed = zlib.compress(data) if self.packing == "zlib" else subprocess.run(
            [support.peer("zstd")], input=data, capture_output=True, check=True).stdout
        return self.pack("II", len(packed), len(data)) + packed

    def chunks(self, pieces):
        if self.packing == "none":
            return b"".join(pieces)
        groups = [b"".join(pieces[at:at + 3]) for at in range(0, len(pieces), 3)]
        return self.pack("I", len(groups)) + b"".join(map(self.chunk, groups))

    def write_7(self, out):
        is_packed = self.packing != "none"

        def section(number, content, flags):
            out.extend(self.pack("HHI", number, flags, 0) + self.sized("Q", content))
            return len(out) - len(content) - 16

        def options(content):
            """Link a new section of options to the last."""
            nonlocal link
            start = section(0, content + self.option(0, bytes(8)), 0)
            out[link:link + 8] = self.pack("Q", start)
            link = len(out) - 8

        out += self.packing.encode() + b"\0" + b"1\0" + bytes(8)
        link = len(out) - 8
        listed = [(CPUCOUNT, self.pack("I", self.cpus)), *self.options]
        for number, content in enumerate(self.descriptions(), 16):
            listed.append((number, self.pack("Q", section(number, self.chunk(content) if is_packed else content, is_packed))))
        if self.latency:
            start = section(22, self.chunks([self.latency]), is_packed)
            listed.append((22, self.pack("Q", start) + b"\0local\0"))
        options(b"".join(self.option(*option) for option in listed))
        for name, cpus in {} if self.latency else self.rings.items():
            start, table = section(BUFFER, b"", is_packed), b""
            for cpu, pages in sorted(cpus.items()):
                self.align(out)
                data = self.chunks(pages)
                table += self.pack("IQQ", cpu, len(out), len(data))
                out += data
            out[start + 8:start + 16] = self.pack("Q", len(out) - start - 16)
            options(self.option(BUFFER, self.pack("Q", start) + f"{name}\0{self.clock}\0".encode() +
                                self.pack("II", self.ring_page_size, len(cpus)) + table))

    def __bytes__(self):
        out = bytearray(b"\x17\x08Dtracing%d\0" % self.version)
        out += self.pack("BBI", self.order == ">", self.long, self.page_size)
        (self.write_6 if self.version == 6 else self.write_7)(out)
        return bytes(out)


def with_calls(dat):
    """A page with each of ftrace's own records."""
    return dat.add_page(0, 10**9, b"".join([
        dat.record(0, FUNCTION, dat.pack("LL", 0xc0001000, 0xc0002044)),
        dat.record(1, GRAPH_ENTRY, dat.pack("Li", 0xc0002000, 0)),
        dat.record(1, GRAPH_ENTRY, dat.pack("Li", 0xc0001000, 1)),
        dat.record(1, GRAPH_EXIT, dat.pack("LiQQ", 0xc0001000, 1, 100, 1350)),
        dat.record(1, GRAPH_EXIT, dat.pack("LiQQ", 0xc0002000, 0, 50, 123506)),
        dat.record(1, STACK, dat.pack("iiLL", 2, 0, 0xc0001008, 0xc0002010)),
        dat.record(1, STACK, dat.pack("ii", 12, 0) + dat.pack("L", 0xc0001008) * 12),
        dat.record(1, PRINT, dat.pack("L", 0xc0003010) + b"hello\n\0")]))


if __name__ == "__main__":
    for name, layout in {"6.dat": (6, ">", 4), "7.dat": (7,), "7-zlib.dat": (7, "<", 8, "zlib")}.items():
        dat = with_calls(Dat(*layout, page_size=512)).add_page(0, 2 * 10**9, b"", lost=3)
        dat.add_ticks(1, [(10**9 + n**7, n, "x" * 9 * n) for n in range(16)], instance="second")
        dat.options += [(CPUSTAT, b"CPU: 0\nentries: 8\noverrun: 3\nread events: 8\n\0"), (OFFSET, b"5\0"),
                        (TIME_SHIFT, dat.pack("QIIIQQQQQQ", 1, 1, 1, 2, 0, 10**10, 5, 9, 1, 1))]
        (support.FIXTURES / "ftrace" / name).write_bytes(bytes(dat))
