"""lengthen_dat.py TRACE-CMD IN OUT TIMES: repeat a little-endian trace.dat with 4 KiB pages."""
import pathlib
import struct
import subprocess
import sys

PAGE = 4096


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
            for turn in range(times):
                for at in range(start, start + size, PAGE):
                    out.write(struct.pack("<Q", struct.unpack_from("<Q", data, at)[0] + turn * length))
                    out.write(data[at + 8:at + PAGE])
        out.seek(table)
        out.write(places)


main(sys.argv[1], sys.argv[2], pathlib.Path(sys.argv[3]), int(sys.argv[4]))
