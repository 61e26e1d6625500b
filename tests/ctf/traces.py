"""Writing CTF by the specifications, independently of sextant: types, packets and traces.

A type's put() appends a value to a Bits, and returns it as `print --format jsonl` shows it.
Where the value is None it draws one. `known` holds the integers so far, by name.
"""
import json
import struct
import subprocess

import support

UUID = bytes(range(16))
MAGIC = 0xC1FC1FC1


class Bits:
    def __init__(self, rng=None):
        self.data, self.size, self.rng, self.known, self.is_big = bytearray(), 0, rng, {}, False

    def align(self, bits):
        self.size += -self.size % bits
        self.data += bytes((self.size + 7) // 8 - len(self.data))

    def number(self, value, bits, is_big):
        assert self.size % 8 == 0 or is_big == self.is_big, "one byte cannot have two orders"
        self.is_big, value = is_big, value % (1 << bits)
        if self.size % 8 == 0 and bits % 8 == 0:
            return self.raw(value.to_bytes(bits // 8, "big" if is_big else "little"))
        for i in range(bits):
            if self.size % 8 == 0:
                self.data.append(0)
            bit = value >> (bits - 1 - i if is_big else i) & 1
            self.data[-1] |= bit << (7 - self.size % 8 if is_big else self.size % 8)
            self.size += 1

    def raw(self, data):
        self.align(8)
        self.data += data
        self.size += 8 * len(data)


class Type:
    align = 8

    def declare(self, name):
        return f"{self.tsdl()} {name}"


class Int(Type):
    def __init__(self, bits=32, signed=False, big=False, align=None, base=10, labels=None,
                 role=None, values=None, reverse=False, kind=None, flags=None):
        self.bits, self.signed, self.big, self.base, self.labels = bits, signed, big, base, labels
        self.role, self.values, self.reverse, self.kind, self.flags = role, values, reverse, kind, flags
        self.align = align or (1 if bits % 8 else 8)

    def layout(self):
        order = {"bit-order": "first-to-last" if self.big else "last-to-first"} if self.reverse else {}
        return order | {"length": self.bits, "alignment": self.align,
                        "byte-order": "big-endian" if self.big else "little-endian"}

    def json(self):
        if self.kind:
            return self.layout() | {"type": f"fixed-length-{self.kind}"} | ({"flags": self.flags} if self.flags else {})
        return (self.layout() | {"type": f"fixed-length-{'' if self.signed else 'un'}signed-integer",
                                 "preferred-display-base": self.base}
                | ({"mappings": self.labels} if self.labels else {})
                | ({"roles": [self.role]} if self.role else {}))

    def tsdl(self):
        clock = " map = clock.monotonic.value;" if self.role and "clock" in self.role else ""
        text = (f"integer {{ size = {self.bits}; align = {self.align}; signed = {int(self.signed)}; "
                f"base = {self.base}; byte_order = {'be' if self.big else 'le'};{clock} }}")
        if not self.labels:
            return text
        listed = ", ".join(f'"{name}" = {low} ... {high}' for name, ranges in self.labels.items()
                           for low, high in ranges)
        return f"enum : {text} {{ {listed} }}"

    def draw(self, rng):
        low = -(1 << self.bits - 1) if self.signed else 0
        high = low + (1 << self.bits) - 1
        return rng.choice(self.values or [low, high, 0, rng.randint(low, high), rng.randint(0, min(high, 9))])

    def put(self, out, value=None):
        value = self.draw(out.rng) if value is None else value
        out.align(self.align)
        self.put_bits(out, value)
        return value

    def put_bits(self, out, value):
        if self.reverse:
            value = int(f"{value % (1 << self.bits):0{self.bits}b}"[::-1], 2)
        out.number(value, self.bits, self.big)


class VarInt(Int):
    def __init__(self, signed=False, **options):
        super().__init__(64, signed, **options)

    def layout(self):
        return {}

    def json(self):
        return super().json() | {"type": f"variable-length-{'' if self.signed else 'un'}signed-integer"}

    def put_bits(self, out, value):
        while not (-64 <= value < 64 if self.signed else value < 128):
            out.raw(bytes([value & 127 | 128]))
            value >>= 7
        out.raw(bytes([value & 127]))


class Float(Int):
    """Drawn values are exact in every size, and short in decimal."""

    def json(self):
        return self.layout() | {"type": "fixed-length-floating-point-number"}

    def tsdl(self):
        exponent = {16: 5, 32: 8, 64: 11, 128: 15}[self.bits]
        return (f"floating_point {{ exp_dig = {exponent}; mant_dig = {self.bits - exponent}; "
                f"align = {self.align}; byte_order = {'be' if self.big else 'le'}; }}")

    def draw(self, rng):
        return rng.randint(-2000, 2000) / 8

    def put_bits(self, out, value):
        bits = int.from_bytes(struct.pack(">" + {16: "e", 32: "f"}.get(self.bits, "d"), value), "big")
        if self.bits == 128 and bits:
            bits = bits >> 63 << 127 | ((bits & (1 << 63) - 1) << 60) + (16383 - 1023 << 112)
        super().put_bits(out, bits)


def sized(kind, length):
    """A static length is a number, and a dynamic one a Key."""
    if isinstance(length, int):
        return {"type": f"static-length-{kind}", "length": length}
    return {"type": f"dynamic-length-{kind}", "length-field-location": length.json()}


def count(out, length):
    return length if isinstance(length, int) else out.known[length.name]


class Key:
    """An earlier integer: a member of the structure @up levels out, or of a scope's root."""
    SCOPES = {"packet-context": "stream.packet.context.", "event-record-payload": "event.fields.",
              "event-record-common-context": "stream.event.context.", None: ""}

    def __init__(self, name, up=0, origin=None):
        self.name, self.up, self.origin = name, up, origin

    def json(self):
        return {"path": [None] * self.up + [self.name]} | ({"origin": self.origin} if self.origin else {})

    def __str__(self):
        return self.SCOPES[self.origin] + self.name


class Text(Type):
    def __init__(self, length=None, encoding="utf-8"):
        self.length, self.encoding = length, encoding

    def json(self):
        shape = {"type": "null-terminated-string"} if self.length is None else sized("string", self.length)
        return shape | {"encoding": self.encoding}

    def declare(self, name):
        if self.length is None:
            return f"string {name}"
        return f"integer {{ size = 8; align = 8; encoding = UTF8; }} {name}[{self.length}]"

    def put(self, out, value=None):
        if value is None:
            value = "".join(out.rng.choices("abc xyz019'\"\\?\n\t\x1b\x7fé€😀", k=out.rng.choice([0, 1, 5, 16, 40])))
        if self.length is None:
            out.raw((value + "\0").encode(self.encoding))
            return value
        size = count(out, self.length)
        while len(value.encode(self.encoding)) > size:
            value = value[:-1]
        out.raw(value.encode(self.encoding).ljust(size, b"\0"))
        return value


class Blob(Type):
    def __init__(self, length, role=None):
        self.length, self.role = length, role

    def json(self):
        return sized("blob", self.length) | ({"roles": [self.role]} if self.role else {})

    def declare(self, name):
        return Array(Int(8), self.length).declare(name)

    def put(self, out, value=None):
        value = out.rng.randbytes(count(out, self.length)) if value is None else value
        out.raw(value)
        return value.hex()


class Array(Type):
    def __init__(self, element, length):
        self.element, self.length, self.align = element, length, element.align

    def json(self):
        return sized("array", self.length) | {"element-field-class": self.element.json()}

    def declare(self, name):
        return self.element.declare(f"{name}[{self.length}]")

    def put(self, out, value=None):
        out.align(self.align)
        return [self.element.put(out, item) for item in value or [None] * count(out, self.length)]


class Struct(Type):
    def __init__(self, members, align=1):
        self.members, self.least = members, align
        self.align = max([align] + [member.align for member in members.values()])

    def json(self):
        return {"type": "structure", "minimum-alignment": self.least,
                "member-classes": [{"name": n, "field-class": t.json()} for n, t in self.members.items()]}

    def tsdl(self):
        return f"struct {{\n{''.join(t.declare(n) + ';' + chr(10) for n, t in self.members.items())}}} align({self.least})"

    def put(self, out, value=None):
        out.align(self.align)
        result = {}
        for name, member in self.members.items():
            out.known[name] = result[name] = member.put(out, (value or {}).get(name))
        return result


class Variant(Type):
    """@ranges gives each option's name its values of the selector."""
    align = 1

    def __init__(self, key, ranges, options):
        self.key, self.ranges, self.options = key, ranges, options

    def json(self):
        return {"type": "variant", "selector-field-location": self.key.json(),
                "options": [{"name": n, "field-class": t.json(), "selector-field-ranges": self.ranges[n]}
                            for n, t in self.options.items()]}

    def tsdl(self):
        return f"variant <{self.key}> {{ {' '.join(t.declare(n) + ';' for n, t in self.options.items())} }}"

    def put(self, out, value=None):
        name = next(n for n in self.options if covers(self.ranges[n], out.known[self.key.name]))
        return {name: self.options[name].put(out, value)}


class Optional(Type):
    align = 1

    def __init__(self, key, element, ranges=None):
        self.key, self.element, self.ranges = key, element, ranges

    def json(self):
        return ({"type": "optional", "selector-field-location": self.key.json(), "field-class": self.element.json()}
                | ({"selector-field-ranges": self.ranges} if self.ranges else {}))

    def put(self, out, value=None):
        selector = out.known[self.key.name]
        return self.element.put(out, value) if (covers(self.ranges, selector) if self.ranges else selector) else None


def covers(ranges, value):
    return any(low <= value <= high for low, high in ranges)


def event_header(style, big):
    """LTTng's two, "aligned" as it is on ARM, and the plain ones of other tracers."""
    def number(bits, role, align=None, labels=None):
        return Int(bits, big=big, role=role, labels=labels, align=align or (bits if style == "aligned" else None))

    def forms(bits, time):
        last = (1 << bits) - 1
        ranges = {"compact": [[0, last - 1]], "extended": [[last, last]]}
        options = {"compact": Struct({"timestamp": number(time, "default-clock-timestamp")}),
                   "extended": Struct({"id": number(32, "event-record-class-id"),
                                       "timestamp": number(64, "default-clock-timestamp")})}
        return Struct({"id": number(bits, "event-record-class-id", labels=ranges),
                       "v": Variant(Key("id"), ranges, options)}, 8)

    if style in ("compact", "large", "aligned"):
        return forms(5, 27) if style == "compact" else forms(16, 32)
    if style == "varint":
        return Struct({"id": VarInt(role="event-record-class-id"), "timestamp": number(64, "default-clock-timestamp")})
    time, bits = {"plain": (64, 16), "serial": (32, 8), "bits": (37, 6)}[style]
    return Struct({"timestamp": number(time, "default-clock-timestamp"), "id": number(bits, "event-record-class-id")})


class Trace:
    """One stream class. @classes maps an id to a name and a payload. Without @packets, a stream is only events."""

    def __init__(self, classes, version=1, big=False, header="large", context=None, packets=True,
                 frequency=10**9, offset=0, env=None, packet_fields=None):
        self.classes, self.version, self.big, self.context, self.packets = classes, version, big, context, packets
        self.frequency, self.offset, self.env = frequency, offset, env or {}
        self.header = event_header(header, big)
        self.packet_header = Struct({
            "magic": Int(32, big=big, role="packet-magic-number"), "uuid": Blob(16, "metadata-stream-uuid"),
            "stream_id": Int(32, big=big, role="data-stream-class-id"),
            "stream_instance_id": Int(64, big=big, role="data-stream-id")})
        roles = {"timestamp_begin": "default-clock-timestamp", "timestamp_end": "packet-end-default-clock-timestamp",
                 "content_size": "packet-content-length", "packet_size": "packet-total-length",
                 "packet_seq_num": "packet-sequence-number",
                 "events_discarded": "discarded-event-record-counter-snapshot"}
        self.packet_context = Struct({name: Int(64, big=big, role=role) for name, role in roles.items()}
                                     | {"cpu_id": Int(32, big=big)} | (packet_fields or {}))
        self.written = []

    def tsdl(self):
        def scope(name, root):
            return f"\t{name} := {root.tsdl()};\n" if root else ""

        uuid = "00010203-0405-0607-0809-0a0b0c0d0e0f"
        return (f'/* CTF 1.8 */\ntrace {{\n\tmajor = 1; minor = 8; uuid = "{uuid}";\n'
                f"\tbyte_order = {'be' if self.big else 'le'};\n"
                f"{scope('packet.header', self.packets and self.packet_header)}}};\n"
                f"env {{ {' '.join(f'{k} = {json.dumps(v)};' for k, v in self.env.items())} }};\n"
                f"clock {{ name = monotonic; freq = {self.frequency}; offset_s = {self.offset}; absolute = true; }};\n"
                f"stream {{\n\tid = 0;\n{scope('packet.context', self.packets and self.packet_context)}"
                f"{scope('event.header', self.header)}{scope('event.context', self.context)}}};\n"
                + "".join(f'event {{\n\tname = "{name}"; id = {id}; stream_id = 0;\n{scope("fields", payload)}}};\n'
                          for id, (name, payload) in self.classes.items()))

    def fragments(self):
        def scope(name, root):
            return {f"{name}-field-class": root.json()} if root else {}

        return [
            {"type": "preamble", "version": 2, "uuid": list(UUID)},
            {"type": "trace-class", "environment": self.env} | scope("packet-header", self.packets and self.packet_header),
            {"type": "clock-class", "id": "monotonic", "frequency": self.frequency, "origin": "unix-epoch",
             "offset-from-origin": {"seconds": self.offset}},
            {"type": "data-stream-class", "default-clock-class-id": "monotonic"}
            | scope("packet-context", self.packets and self.packet_context)
            | scope("event-record-header", self.header) | scope("event-record-common-context", self.context),
        ] + [{"type": "event-record-class", "id": id, "name": name} | scope("payload", payload)
             for id, (name, payload) in self.classes.items()]

    def metadata(self):
        return (self.tsdl() if self.version == 1 else sequence(self.fragments())).encode()

    def put_header(self, out, id, time, previous):
        if "v" not in self.header.members:
            return self.header.put(out, {"id": id, "timestamp": time})
        last = (1 << self.header.members["id"].bits) - 1
        bits = self.header.members["v"].options["compact"].members["timestamp"].bits
        is_near = 0 <= time - previous < 1 << bits
        return self.header.put(out, {"id": id if id < last and is_near else last, "v": {"id": id, "timestamp": time}})

    def packet(self, events, cpu=0, number=0, discarded=0, rng=None, **overrides):
        """@events are (cycles, id, values). What each should read as is added to self.written."""
        out, times = Bits(rng), [time for time, _, _ in events] or [0]
        head = {"timestamp_begin": times[0], "timestamp_end": max(times), "content_size": 0, "packet_size": 0,
                "packet_seq_num": number, "events_discarded": discarded, "cpu_id": cpu} | overrides

        def put_head(into):
            self.packet_header.put(into, {"magic": MAGIC, "uuid": UUID, "stream_id": 0, "stream_instance_id": cpu} | overrides)
            return self.packet_context.put(into, head)

        if self.packets:
            head = put_head(out)
        previous = head["timestamp_begin"] if self.packets else 0
        for time, id, values in events:
            self.put_header(out, id, time, previous)
            name, payload = self.classes[id]
            fields = {k: v for root in (self.context, payload) if root for k, v in root.put(out, values).items()}
            self.written.append({"ts": self.offset * 10**9 + time * 10**9 // self.frequency, "name": name, "fields": fields})
            previous = time
        if self.packets:
            head |= {"content_size": out.size, "packet_size": out.size + -out.size % 64} | overrides
            out.align(64)
            again = Bits()
            put_head(again)
            out.data[:again.size // 8] = again.data[:again.size // 8]
        return bytes(out.data)

    def write(self, folder, *streams, **named):
        folder.mkdir(parents=True)
        (folder / "metadata").write_bytes(self.metadata())
        for name, data in ({f"chan_{i}": data for i, data in enumerate(streams)} | named).items():
            (folder / name).write_bytes(data)
        return folder


def sequence(fragments):
    return "".join(f"\x1e{json.dumps(fragment, indent=1)}\n" for fragment in fragments)


def counter(**options):
    """A trace whose events carry one number, n."""
    return Trace({1: ("tick", Struct({"n": Int(32)}))}, **options)


def ticks(times):
    """For counter(): events whose number is their time."""
    return [(time, 1, {"n": time % 2**32}) for time in times]


def essence(events):
    return [{key: event[key] for key in ("ts", "name", "fields")} for event in events]


def babeltrace_2_1():
    """The first version that reads CTF 2."""
    path = support.peer("babeltrace2")
    if b" 2.0." in subprocess.run([path, "--version"], capture_output=True).stdout:
        support.missing("babeltrace2 2.1")
    return path
