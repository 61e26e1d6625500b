"""Repeat a little-endian LTTng recording, each copy later than the last, up to a size.

usage: lengthen_ctf.py TRACE OUT MEGABYTES
"""
import pathlib
import re
import shutil
import struct
import sys

# LTTng's packet context, after a header of 32 bytes: begin, end, content, size, sequence number.
CONTEXT = struct.Struct("<5Q")
CONTEXT_AT = 32
# What may be an extended event header, up to its time: the mark of either kind, and an id.
EXTENDED = re.compile(rb"(?:\xff\xff|\x1f)..\0\0", re.DOTALL)


def changes(stream: bytes) -> tuple[list[int], list[int]]:
    """Where the stream has a full time, and where a sequence number."""
    times: list[int] = []
    numbers: list[int] = []
    at = 0
    while at < len(stream):
        begin, end, _, size, _ = CONTEXT.unpack_from(stream, at + CONTEXT_AT)
        numbers.append(at + CONTEXT_AT + 32)
        times += [at + CONTEXT_AT, at + CONTEXT_AT + 8]
        times += [found.end() for found in EXTENDED.finditer(stream, at, at + size // 8 - 8)
                  if begin <= struct.unpack_from("<Q", stream, found.end())[0] <= end]
        at += size // 8
    return times, numbers


def lengthen(trace: pathlib.Path, out: pathlib.Path, megabytes: int) -> None:
    streams = {path.name: bytearray(path.read_bytes()) for path in trace.glob("*_[0-9]*")}
    copies = (megabytes << 20) // sum(map(len, streams.values()))
    out.mkdir()
    shutil.copy(trace / "metadata", out)
    for name, stream in streams.items():
        times, numbers = changes(bytes(stream))
        with open(out / name, "wb") as file:
            for _ in range(copies):
                file.write(stream)
                # Compact times hold at most the low 32 bits, which stay as they are.
                for places, step in (times, 1 << 38), (numbers, len(numbers)):
                    for at in places:
                        struct.pack_into("<Q", stream, at, struct.unpack_from("<Q", stream, at)[0] + step)


if __name__ == "__main__":
    lengthen(pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2]), int(sys.argv[3]))
