"""lengthen_dat.py TRACE-CMD IN OUT TIMES: repeat a little-endian trace.dat with 4 KiB pages."""
import pathlib
import struct
import subprocess
import sys
from typing import Iterator

PAGE, HEAD = 4096, 16
PADDING, TIME_STAMP = 29, 31


def whole_stamps(data: bytes, page: int) -> Iterator[int]:
    """Where a page has records that give the time in full."""
    at, end = page + HEAD, page + HEAD + struct.unpack_from("<I", data, page + 8)[0] % 2**30
    while at + 8 <= end:
        word, extra = struct.unpack_from("<II", data, at)
        kind = word & 31
        if kind == TIME_STAMP:
            yield at
        at += 8 if kind > PADDING else 4 + (extra if kind in (0, PADDING) else 4 * kind)


def main(trace_cmd: str, source: str, target: pathlib.Path, times: int) -> None:
    subprocess.run([trace_cmd, "convert", "--file-version", "6", "--compression", "none", "-i", source, "-o", target],
                   check=True, capture_output=True)
    data = target.read_bytes()
    table = data.index(b"flyrecord\0") + len(b"flyrecord\0")
    cpus = struct.unpack_from("<I", data, data.index(b"options  \0") - 4)[0]
    rings = [struct.unpack_from("<QQ", data, table + 16 * cpu) for cpu in range(cpus)]
    stamps = [struct.unpack_from("<Q", data, at)[0] for start, size in rings for at in range(start, start + size, PAGE)]
    length = max(stamps) - min(stamps) + 10**9
    with open(target, "wb") as out:
        out.write(data[:rings[0][0]])
        places = b""
        for start, size in rings:
            places += struct.pack("<QQ", out.tell(), size * times)
            pages = range(start, start + size, PAGE)
            # A whole stamp has the record's type in its low 5 bits.
            steps = [(at, length) for at in pages] + [(at, length << 5) for page in pages
                                                      for at in whole_stamps(data, page)]
            ring = bytearray(data[start:start + size])
            for _ in range(times):
                out.write(ring)
                for at, step in steps:
                    struct.pack_into("<Q", ring, at - start, struct.unpack_from("<Q", ring, at - start)[0] + step)
        out.seek(table)
        out.write(places)


main(sys.argv[1], sys.argv[2], pathlib.Path(sys.argv[3]), int(sys.argv[4]))
