"""Traces of random types and values."""
import itertools
import random

from traces import Array, Blob, Float, Int, Key, Optional, Struct, Text, Trace, Variant, VarInt


class Designer:
    """With @for_peer, only what babeltrace2 can read: no float of 16 or 128 bits, no empty BLOB,
    no signed selector in CTF 2, no integer of 61 to 63 bits."""

    def __init__(self, rng, version, for_peer):
        self.rng, self.version, self.for_peer = rng, version, for_peer
        self.big, self.names = rng.random() < 0.4, (f"f{i}" for i in itertools.count())
        self.is_flat = False

    def layout(self, sizes):
        """Only a number that has its bytes to itself may differ in their order."""
        rng = self.rng
        bits = rng.choice(sizes)
        align = rng.choice([8, 8, 8, 16, 32, 64] + ([] if self.is_flat else [1, 1, 2]))
        is_alone = bits % 8 == 0 and align >= 8
        return {"bits": bits, "align": align, "big": rng.random() < 0.5 if is_alone else self.big,
                "reverse": self.version == 2 and not self.is_flat and rng.random() < 0.1}

    def integer(self, **options):
        sizes = [8, 16, 32, 64] + ([] if self.is_flat else [self.rng.randint(4, 60 if self.for_peer else 64) for _ in range(3)])
        if self.version == 2 and not self.is_flat and self.rng.random() < 0.2:
            return VarInt(**options)
        return Int(**self.layout(sizes), **options)

    def scalar(self):
        rng = self.rng
        makers = [
            lambda: self.integer(signed=rng.random() < 0.5, base=rng.choice([10, 10, 16, 8, 2])),
            lambda: self.integer(signed=rng.random() < 0.5),
            lambda: self.integer(labels={"low": [[0, 2], [7, 7]], "mid dle": [[2, 5]], "a": [[1, 2]]}, values=range(8)),
            lambda: Float(**self.layout([32, 64] + ([] if self.for_peer or self.is_flat else [16, 128]))),
            Text,
            lambda: Text(rng.choice([1, 7, 16, 33])),
        ]
        if self.version == 2:
            makers += [
                lambda: Int(**self.layout([8, 32]), kind="boolean", values=[0, 1]),
                lambda: Int(**self.layout([8, 13, 64]), kind="bit-array"),
                lambda: Int(**self.layout([8, 16]), kind="bit-map", flags={"b": [[0, 1]], "a": [[3, 3], [7, 7]]}),
                lambda: Blob(rng.randint(self.for_peer, 5)),
                lambda: Text(rng.choice([None, 24]), rng.choice(["utf-16le", "utf-16be", "utf-32le", "utf-32be"])),
            ]
        return rng.choice(makers)()

    def wordy(self, depth):
        """As a rule, what is read in place although it is more than numbers."""
        rng, pick = self.rng, self.rng.random()
        if pick < 0.5 or depth > 3:
            return rng.choice([Text, Text, self.scalar, lambda: Int(rng.choice([8, 16, 32, 64]), True, rng.random() < 0.5)])()
        if pick < 0.58:
            name = next(self.names)
            counted = Blob(Key(name)) if self.version == 2 and rng.random() < 0.2 else Array(self.wordy(depth + 1), Key(name))
            return Struct({name: self.integer(values=range(4)), next(self.names): counted})
        if pick < 0.68:
            return Array(self.wordy(depth + 1), rng.randint(1, 3))
        return Struct({next(self.names): self.wordy(depth + 1) for _ in range(rng.randint(1, 3))})

    def field(self, depth, lengths):
        """@lengths are the keys that a field here can use."""
        rng, pick = self.rng, self.rng.random()
        if pick < 0.5 or depth > 3:
            return self.scalar()
        length = rng.choice(lengths) if lengths and rng.random() < 0.7 else rng.randint(1, 3)
        if pick < 0.6:
            return rng.choice([Text, Blob][:self.version])(length)
        if self.is_flat and pick < 0.9:
            return Array(self.integer() if pick < 0.7 else self.wordy(depth + 1), length)
        if self.is_flat:
            return self.wordy(depth + 1)
        if pick < 0.85:
            return Array(self.field(depth + 1, lengths), length)
        # babeltrace2 2.1 miscounts a path's second step out of a structure.
        reaches_out = not self.for_peer or self.version == 1 or depth == 0
        return self.struct(depth + 1, [key if key.origin else Key(key.name, key.up + 1)
                                       for key in lengths if key.origin or reaches_out])

    def choice(self, members, depth, lengths):
        rng, name = self.rng, next(self.names)
        if self.version == 2 and rng.random() < 0.4:
            ranges = rng.choice([None, [[1, 1], [3, 4]]])
            members[name] = self.integer(values=range(5)) if ranges else Int(8, kind="boolean", values=[0, 1])
            return Optional(Key(name), self.field(depth + 1, lengths), ranges)
        ranges = {"one": [[0, 0], [4, 5]], "two": [[1, 2]], "three": [[3, 3]]}
        labels = ranges if self.version == 1 or rng.random() < 0.5 else None
        members[name] = self.integer(labels=labels, values=range(6), signed=rng.random() < 0.3 and (self.version == 1 or not self.for_peer))
        return Variant(Key(name), ranges, {option: self.field(depth + 1, lengths) for option in ranges})

    def struct(self, depth, lengths):
        rng, members, lengths = self.rng, {}, list(lengths)
        for _ in range(rng.randint(1 if depth else 0, 6 if depth < 2 else 2)):
            name, pick = next(self.names), rng.random()
            if pick < 0.25:
                members[name] = self.integer(values=range(5))
                lengths.append(Key(name) if depth or rng.random() < 0.7 else Key(name, origin="event-record-payload"))
            elif pick < 0.4 and depth < 3 and not self.is_flat:
                members[name] = self.choice(members, depth, lengths)
            else:
                members[name] = self.field(depth, lengths)
        return Struct(members, rng.choice([1, 1, 8, 32]))


def write_random(folder, seed, version, for_peer=False):
    """Returns the Trace, with what it has written in time order."""
    rng = random.Random(seed)
    designer, lengths, context, packet_fields = Designer(rng, version, for_peer), [], None, None
    if rng.random() < 0.5:
        context = Struct({"vtid": Int(32, True, values=[7, 8]), "depth": Int(8, values=range(4)),
                          "procname": Text(rng.choice([None, 17]))})
        lengths.append(Key("depth", origin="event-record-common-context"))
    if rng.random() < 0.3:
        packet_fields = {"board": Text(), "lanes": Int(8, values=range(3))}
        lengths.append(Key("lanes", origin="packet-context"))
    classes = {}
    for id in rng.sample(range(60), 6):
        designer.is_flat = rng.random() < 0.5
        classes[id] = (f"test:e{id}", designer.struct(0, lengths))
    header = rng.choice(["compact", "large", "aligned", "plain", "serial", "bits", "varint"][:5 + version])
    trace = Trace(classes, version, designer.big, header, context, packet_fields=packet_fields,
                  frequency=rng.choice([10**9, 10**9, 10**6]), offset=rng.choice([0, 1700000000]),
                  env={"hostname": "random"})
    streams = []
    for cpu in range(2):
        # No two events share a time, and all are exact as doubles in nanoseconds.
        steps = (2 * rng.choice([1, 50, 2**16 if trace.frequency < 10**9 else 2**26]) for _ in itertools.count())
        times = itertools.accumulate(steps, initial=cpu)
        streams.append(b"".join(
            trace.packet([(next(times), rng.choice(list(classes)), None) for _ in range(rng.randint(1, 15))],
                         cpu, number, rng=rng) for number in range(3)))
    trace.write(folder, *streams)
    trace.written.sort(key=lambda event: event["ts"])
    return trace
