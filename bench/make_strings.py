"""Write a CTF 2 trace whose events are little but strings and sequences.

usage: make_strings.py sequences|logs|arrays|rows|variants OUT MEGABYTES
"""
import pathlib
import random
import struct
import sys
from typing import Optional

from harness import PROJECT

sys.path[:0] = [str(PROJECT / "tests"), str(PROJECT / "tests" / "ctf")]
from traces import Array, Bits, Int, Key, Struct, Text, Trace, Variant

CPUS, PACKETS, PACKET_EVENTS = 4, 4, 2500
# In a packet: its begin and end, and its sequence number.
TIMES_AT, NUMBER_AT = 32, 64


class Words(Text):
    """Text that seldom needs an escape, of 0 to 80 bytes."""

    def put(self, out: Bits, value: Optional[str] = None) -> str:
        size = out.rng.randrange(out.rng.choice([20, 20, 80]))
        return super().put(out, "".join(out.rng.choices("abcdefghij /._", k=size)))


class Message(Text):
    """A line of a log, with some of what needs an escape."""
    WORDS = ["request", "failed", "can't", "open", '"/etc/x"', "user=12", "é", "timeout", "after", "42ms", "the", "of"]

    def put(self, out: Bits, value: Optional[str] = None) -> str:
        return super().put(out, " ".join(out.rng.choices(self.WORDS, k=out.rng.randrange(3, 12))) + "\n")


def length(most: int) -> Int:
    return Int(32, values=range(most))


CHOICES = {"number": [[0, 0]], "word": [[1, 1]]}
PAYLOADS = {
    # What LTTng-UST can record.
    "sequences": Struct({"a": Words(), "b": Words(), "n": length(9), "q": Array(Int(32), Key("n")),
                         "m": length(40), "t": Words(Key("m"))}),
    "logs": Struct({"file": Words(), "line": Int(32, True, values=range(2000)), "msg": Message()}),
    "arrays": Struct({"x": Int(32), "n": length(9), "q": Array(Words(), Key("n")),
                      "p": Array(Struct({"a": Int(8), "b": Int(16)}), Key("n"))}),
    "rows": Struct({"n": length(5), "rows": Array(Struct({
        "name": Words(), "m": length(5), "items": Array(Int(16), Key("m"))}), Key("n"))}),
    "variants": Struct({"n": length(5), "rows": Array(Struct({
        "name": Words(), "m": length(5), "items": Array(Int(16), Key("m")), "kind": Int(8, labels=CHOICES, values=[0, 1]),
        "value": Variant(Key("kind"), CHOICES, {"number": Int(64), "word": Words()})}), Key("n"))}),
}


def make(kind: str, out: pathlib.Path, megabytes: int) -> None:
    rng = random.Random(1)
    trace = Trace({1: ("app:e", PAYLOADS[kind]), 2: ("app:f", PAYLOADS[kind])}, 2, env={"hostname": "h"})
    trace.write(out)
    for cpu in range(CPUS):
        packets = [bytearray(trace.packet([(1000 * i + rng.randrange(1000), rng.choice([1, 2]), None)
                                           for i in range(PACKET_EVENTS)], cpu, rng=rng)) for _ in range(PACKETS)]
        with open(out / f"chan_{cpu}", "wb") as file:
            for number in range((megabytes << 20) // CPUS // len(packets[0])):
                packet = packets[number % PACKETS]
                # Events hold only the low 32 bits of their times.
                times = (time % 2**32 + (number << 32) for time in struct.unpack_from("<2Q", packet, TIMES_AT))
                struct.pack_into("<2Q", packet, TIMES_AT, *times)
                struct.pack_into("<Q", packet, NUMBER_AT, number)
                file.write(packet)


if __name__ == "__main__":
    make(sys.argv[1], pathlib.Path(sys.argv[2]), int(sys.argv[3]))
