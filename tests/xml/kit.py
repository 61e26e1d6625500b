"""Small CTF traces, and short ways to write XML."""
import struct
from xml.sax.saxutils import quoteattr

import support

METADATA = """/* CTF 1.8 */
typealias integer { size = 32; align = 8; signed = false; } := u32;
typealias integer { size = 64; align = 8; signed = false; } := u64;
typealias integer { size = 64; align = 8; signed = true; } := s64;
typealias floating_point { exp_dig = 11; mant_dig = 53; align = 8; } := f64;
trace { major = 1; minor = 8; byte_order = le; packet.header := struct { u32 magic; }; };
env { domain = "%s"; hostname = "box"; };
clock { name = monotonic; freq = 1000000000; };
typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := time;
stream {
    packet.context := struct { u64 content_size; u64 packet_size; u32 cpu_id; };
    event.header := struct { u32 id; time timestamp; };
    %s
};
"""


class Colour(int):
    """A field of an enumeration: 0 is RED and 1 is GREEN."""


def type_of(value):
    if isinstance(value, dict):
        return "struct { %s }" % " ".join(f"{type_of(v)} _{k};" for k, v in value.items())
    return {int: "s64", float: "f64", str: "string", Colour: "enum : s64 { RED, GREEN }"}[type(value)]


def bytes_of(value):
    if isinstance(value, dict):
        return b"".join(map(bytes_of, value.values()))
    if isinstance(value, str):
        return value.encode(errors="surrogateescape") + b"\0"
    return struct.pack("<d" if isinstance(value, float) else "<q", value)


def event(time, name, on=0, context=None, **fields):
    return time, name, on, context or {}, fields


def write_ctf(folder, events, domain="ust"):
    folder.mkdir()
    context = events[0][3]
    text = METADATA % (domain, f"event.context := {type_of(context)};" if context else "")
    ids, streams = {}, {}
    for time, name, cpu, context, fields in events:
        if name not in ids:
            ids[name] = len(ids)
            quoted = name.replace("\\", "\\\\").replace('"', '\\"')
            text += f'event {{ name = "{quoted}"; id = {ids[name]}; fields := {type_of(fields)}; }};\n'
        streams.setdefault(cpu, []).append(
            struct.pack("<IQ", ids[name], time) + bytes_of(context) + bytes_of(fields))
    (folder / "metadata").write_text(text)
    for cpu, records in streams.items():
        body = b"".join(records)
        bits = 8 * (24 + len(body))
        (folder / f"channel_{cpu}").write_bytes(struct.pack("<IQQI", 0xC1FC1FC1, bits, bits, cpu) + body)
    return folder


def tag(element, /, *children, **attributes):
    text = "".join(f" {name}={quoteattr(str(given))}" for name, given in attributes.items())
    return f"<{element}{text}>{''.join(children)}</{element}>"


def path(text):
    """Names joined by slashes: ".field", "@location", "+" for a pool, or a constant."""
    kinds = {".": "eventField", "@": "location", "+": "pool"}
    return "".join(tag("stateAttribute", type=kinds.get(name[0], "constant"),
                       value=name[name[0] in kinds:]) for name in text.split("/"))


def value(kind, given="", *children, **attributes):
    return tag("stateValue", *children, type=kind, value=given, **attributes)


def field(name, **attributes):
    return value("eventField", name, **attributes)


def query(text, **attributes):
    return value("query", "", path(text), **attributes)


def change(text, *parts):
    return tag("stateChange", path(text), *parts)


def condition(left, right, operator="eq"):
    return tag("condition", left, right, operator=operator)


def elapsed(word, since, nanoseconds):
    return tag("condition", tag("elapsedTime", tag(word, since=since, value=nanoseconds), unit="ns"))


def handler(name, *changes):
    return tag("eventHandler", *changes, eventName=name)


def provider(*parts, id="a"):
    return tag("stateProvider", *parts, id=id, version=1)


def pattern(*parts, before=""):
    return tag("pattern", before, tag("patternHandler", *parts), id="a", version=1)


def test(name, logic):
    return tag("test", tag("if", logic), id=name)


def segment(name, *parts):
    return tag("segment", tag("segType", segName=name), *parts)


def state(name, *transitions):
    return tag("state", *(tag("transition", **attributes) for attributes in transitions), id=name)


def view(*parts, kind="timeGraphView", of="a"):
    return tag(kind, tag("head", tag("analysis", id=of)), *parts, id="v")


def validate(case, *files):
    schema = support.SHARED / "tracecompass/xsd/xmlDefinition.xsd"
    if not schema.exists():
        support.missing(schema)
    case.run_program(support.peer("xmllint"), "--nonet", "--noout", "--schema", schema, *files)


class Case(support.Case):
    def trace(self, *events, domain="ust"):
        return write_ctf(self.tmp / f"trace{len(list(self.tmp.iterdir()))}", events, domain)

    def xml(self, *parts):
        file = self.tmp / "a.xml"
        file.write_text(tag("tmfxml", *parts))
        return file

    def rows(self, trace, xml, *options, warns=False):
        """The lines of TSV, with spaces for tabs. Warnings are left in self.warnings."""
        done = self.sextant("state", trace, "--xml", xml, "--format", "tsv", *options)
        self.warnings = done.stderr
        self.assertEqual(bool(done.stderr), warns, done.stderr)
        return done.stdout.replace("\t", " ").split("\n")[:-1]

    def values(self, trace, xml, *options, **more):
        """Each attribute's last type and value."""
        return {name: f"{kind} {last}" for name, _, _, kind, last in
                (row.split(" ", 4) for row in self.rows(trace, xml, *options, **more))}

    def refusal(self, trace, xml, *options, status=1):
        done = self.sextant("state", trace, "--xml", xml, *options, status=status)
        self.assertEqual(done.stdout, "")
        return done.stderr
