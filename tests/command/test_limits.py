"""Input far past a limit is refused within 10 seconds of CPU and 1 GB, by a message that says so."""
import json
import resource
import subprocess

import perfdata
import support

EXAMPLE = support.PROJECT / "examples" / "perf.data"
DEEP = 200_000


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


class Limits(support.Case):
    def refused(self, cause, *arguments, status=1):
        self.assertRegex(self.sextant(*arguments, "-j", 2, status=status, preexec_fn=cap).stderr, cause)

    def save(self, name, content):
        (self.tmp / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.tmp / name

    def test_a_file_that_unpacks_without_end(self):
        frame = subprocess.check_output(["zstd", "-c"], input=bytes(2**26))
        self.refused("over 1000 times", "info", self.save("bomb", frame * 1000))

    def test_nested_tsdl(self):
        self.save("metadata", "/* CTF 1.8 */ trace { major = 1; minor = 8; byte_order = le; };"
                              "event { name = a; fields := " + "struct { " * DEEP)
        self.refused("nest", "info", self.tmp)

    def test_tsdl_aliases_that_double(self):
        self.save("metadata", "/* CTF 1.8 */ trace { major = 1; minor = 8; byte_order = le; };"
                              "typealias integer { size = 8; } := t0;" +
                  "".join(f"typealias struct {{ t{i} a; t{i} b; }} := t{i + 1};" for i in range(60)) +
                  "event { name = a; fields := struct { t60 x; }; };")
        self.refused("fields", "info", self.tmp)

    def test_nested_ctf_2(self):
        self.save("metadata", "\x1e" + json.dumps({"type": "preamble", "version": 2}) + '\x1e{"a":' + "[" * DEEP)
        self.refused("nest", "info", self.tmp)

    def test_a_nested_filter(self):
        self.refused("nest", "print", EXAMPLE, "--filter", "(" * 20000 + "cpu == 0" + ")" * 20000, status=2)

    def test_nested_xml_and_entities_that_double(self):
        nested = '<tmfxml><stateProvider id="a"><eventHandler eventName="*"><stateChange><if>' + "<not>" * DEEP
        self.refused("nest|deep", "state", EXAMPLE, "--xml", self.save("deep.xml", nested))
        entities = "".join(f'<!ENTITY e{i + 1} "&e{i};&e{i};">' for i in range(60))
        self.refused("amplification|entit", "state", EXAMPLE, "--xml",
                     self.save("wide.xml", f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]><tmfxml a="&e60;"/>'))

    def test_a_format_with_too_many_fields(self):
        recording = perfdata.Recording()
        recording.tracepoints["demo:wide"] = [f"int f{i}" for i in range(5000)]
        self.refused("over 1024 fields", "info", recording.sample("demo:wide", 1).save(self.tmp / "perf.data"))

    def test_a_nested_print_fmt_costs_only_its_text(self):
        text = perfdata.Recording().format_file("demo:tick").replace(b'""', b'"%d", ' + b"(" * DEEP + b"1")
        self.assertIn("value", self.sextant("formats", self.save("format", text), preexec_fn=cap).stdout)

    def test_a_huge_type_file(self):
        self.refused("16 MiB", "print", EXAMPLE, "--types", self.save("types", "#\n" * 2**24))


support.main()
