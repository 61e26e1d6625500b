"""Small CTF traces for the tests of print and report. Run it to make the fixture again."""
import collections
import struct

import support

KINDS = support.FIXTURES / "print" / "kinds"
HEAD = """/* CTF 1.8 */
typealias integer { size = 8; align = 8; signed = 0; } := u8;
typealias integer { size = 32; align = 8; signed = 0; } := u32;
typealias integer { size = 32; align = 8; signed = 1; } := s32;
typealias integer { size = 64; align = 8; signed = 0; } := u64;
typealias integer { size = 64; align = 8; signed = 1; } := s64;
trace { major = 1; minor = 8; byte_order = le; };
clock { name = monotonic; freq = 1000000000; };
stream {
    packet.context := struct { u32 cpu_id; };
    event.header := struct {
        u8 id;
        integer { size = 64; align = 8; signed = 0; map = clock.monotonic.value; } timestamp;
    };
};
"""
KERNEL = 'env { domain = "kernel"; tracer_name = "lttng-modules"; tracer_major = 2; tracer_minor = 13;' \
         ' kernel_release = "6.1.0-1-amd64"; };\n'


def write(folder, classes, events, env=""):
    """@classes maps a name to its fields in TSDL. An event is (ns, CPU, name, its bytes)."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "metadata").write_text(HEAD + env + "".join(
        f'event {{ name = "{name}"; id = {number}; fields := struct {{ {fields} }}; }};\n'
        for number, (name, fields) in enumerate(classes.items())))
    streams = collections.defaultdict(bytearray)
    for time, cpu, name, payload in events:
        streams[cpu] += struct.pack("<BQ", list(classes).index(name), time) + payload
    for cpu, data in streams.items():
        (folder / f"channel_{cpu}").write_bytes(struct.pack("<I", cpu) + data)
    return folder


def write_kernel(folder, events):
    """As LTTng records with no contexts. An event is (ns, CPU, name, a dict of its fields)."""
    classes = {name: " ".join(f"{'string' if isinstance(value, str) else 's64'} {key};" for key, value in fields.items())
               for _, _, name, fields in events}
    return write(folder, classes, [
        (time, cpu, name, b"".join(value.encode() + b"\0" if isinstance(value, str) else struct.pack("<q", value)
                                   for value in fields.values()))
        for time, cpu, name, fields in events], KERNEL)


def switch(time, cpu, prev, to, state=1):
    return time, cpu, "sched_switch", dict(prev_comm=f"t{prev}", prev_tid=prev, prev_prio=20, prev_state=state,
                                           next_comm=f"t{to}", next_tid=to, next_prio=20)


def write_kinds(folder):
    classes = {
        "numbers": "s32 small; u64 big; integer { size = 32; align = 8; base = 16; } mask;"
                   " floating_point { exp_dig = 11; mant_dig = 53; align = 8; } real;"
                   ' enum : u8 { "red" = 0, "green" = 1, "far blue" = 2 ... 9 } colour;',
        "nested": "struct { s32 x; string label; } point; u8 count; s32 list[count];"
                  " enum : u8 { number, word } kind; variant <kind> { u32 number; string word; } value;",
        "words": "string name; string text;",
    }
    return write(folder, classes, [
        (1_000_000_001, 0, "numbers", struct.pack("<iQIdB", -5, 2**64 - 1, 0xf0, 0.1, 1)),
        (1_000_000_002, 1, "numbers", struct.pack("<iQIdB", 7, 12, 0x0f, float("nan"), 5)),
        (1_099_999_999, 0, "numbers", struct.pack("<iQIdB", 0, 0, 0, -2.5, 77)),
        (1_100_000_000, 1, "nested", struct.pack("<i2sB2iBI", -1, b"a", 2, 3, -4, 0, 9)),
        (2_000_000_000, 0, "nested", struct.pack("<i2sBB3s", 2, b"b", 0, 1, b"hi")),
        (12_345_678_000_000_000, 1, "words", b"first\0two words\0"),
    ])


if __name__ == "__main__":
    write_kinds(KINDS)
