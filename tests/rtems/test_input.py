"""Recognizing streams, their wrappings, and damage."""
import base64
import gzip
import random
import zlib

import records
import support
from records import Stream

TIMES = sorted(random.Random(1).sample(range(10**9, 10**9 + 10**6), 300))


def sample(**options):
    return Stream(**options).cpu().uptime(10**9).marks(*TIMES)


def log(data, packed=False, prefix=b"", end=b"\r\n"):
    kind = b"BASE64 ZLIB" if packed else b"BASE64"
    lines = [b"\xff\x00boot", b"", b"*** BEGIN OF RECORDS %s ***" % kind,
             *base64.encodebytes(zlib.compress(data) if packed else data).split(),
             b"", b"*** END OF RECORDS %s ***" % kind, b"*** FATAL ***"]
    return [prefix + line + end for line in lines]


class Input(records.Case):
    def test_every_format(self):
        for version in (9, 10):
            for bits in (32, 64):
                for order in "<>":
                    stream = sample(version=version, bits=bits, order=order).put("SYSTEM_400", 2**bits - 2, TIMES[-1])
                    self.assertEqual(self.times(stream), TIMES)
                    last = self.events(self.save(stream))[-1]
                    self.assertEqual((last["name"], last["fields"]), ("SYSTEM_400", {"data": 2**bits - 2}))

    def test_every_wrapping(self):
        raw = bytes(sample().data)
        for packed in (False, True):
            data = zlib.compress(raw) if packed else raw
            text = base64.encodebytes(data)
            for name, content in {
                "binary": data, "base64": text, "one line": base64.b64encode(data),
                "crlf and bom": b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
                "blank lines": text.replace(b"\n", b"\n\n"), "text above": b"a dump:\n\n" + text,
                "text below": text + b"*** END OF RECORDS BASE64 ***\nfatal source: 5\n",
                "log": b"".join(log(raw, packed)), "gzip": gzip.compress(b"".join(log(raw, packed))),
                "two returns": b"".join(log(raw, packed, end=b"\r\r\n")),
                "stamped": b"".join(log(raw, packed, prefix=b"[2026-01-02 10:00:01.250000] ")),
                "long log": b"noise\n" * 500000 + b"".join(log(raw, packed)),
            }.items():
                with self.subTest(name, packed=packed):
                    self.assertEqual(self.times(content), TIMES)
                    self.assertEqual(self.messages(content), "")

    def test_last_line_of_any_length(self):
        for count in range(40, 98):
            data = bytes(Stream().cpu().uptime(10**9).marks(*TIMES[:count]).data)
            self.assertEqual(self.times(b"".join(log(data, prefix=b"[12:00:00.123456] "))), TIMES[:count])

    def test_standard_input(self):
        for content in (bytes(sample().data), b"".join(log(bytes(sample().data), True))):
            self.assertEqual([e["ts"] for e in self.events("-", "-e", "USER_0", input=content)], TIMES)

    def test_other_output_inside_a_dump_is_skipped(self):
        for at in (3, 9, -4, -3):
            for other in (b"eth0: link is down\r\n", b"done\r\n"):
                lines = log(bytes(sample().data))
                lines.insert(at, other)
                with self.subTest(at=at, other=other):
                    self.assertEqual(self.times(b"".join(lines)), TIMES)

    def test_garbled_line_ends_the_dump(self):
        for change in (lambda line: line[1:], lambda line: b"x" + line, lambda line: line[:30] + b"?" + line[31:]):
            lines = log(bytes(sample().data))
            lines[20] = change(lines[20])
            self.assertIn("line 21 is garbled", self.messages(b"".join(lines), status=3))
            times = self.times(b"".join(lines), status=3)
            self.assertEqual(times, TIMES[:max(len(times), 100)])

    def test_cut_dump_gives_its_start(self):
        for packed in (False, True):
            content = b"".join(log(bytes(sample().data), packed)[:20])[:-9]
            self.assertIn("no end marker", self.messages(content, status=3))
            times = self.times(content, status=3)
            self.assertEqual(times, TIMES[:max(len(times), 50)])

    def test_corrupt_zlib_is_reported(self):
        data = zlib.compress(sample().data)
        self.assertIn("corrupt", self.messages(data[:-1] + bytes([data[-1] ^ 1]), status=3))
        self.assertIn("cut short", self.messages(data[:-200], status=3))

    def test_further_dumps_are_mentioned(self):
        content = b"".join(log(bytes(sample().data)) * 2)
        self.assertEqual(self.times(content), TIMES)
        self.assertIn("several dumps", self.messages(content))

    def test_second_stream_is_not_read_as_items(self):
        for bits in (32, 64):
            content = bytes(sample(bits=bits).data) * 2
            self.assertEqual(self.times(content, status=3), TIMES)
            self.assertIn(f"starts at byte {len(content) // 2}", self.messages(content, status=3))

    def test_damage_keeps_what_came_before(self):
        self.assertEqual(self.times(bytes(sample().data[:-3]), status=3), TIMES[:-1])
        self.assertEqual(self.times(sample().cpu(1).marks(5), status=3), TIMES)

    def test_items_of_no_cpu_are_reported(self):
        self.assertIn("skipped 300 items", self.messages(Stream().marks(*TIMES), status=3))

    def test_refusals_say_why(self):
        good = bytes(sample().data)
        slow = Stream(frequency=1).cpu().marks(*range(0, 3000 * 2**21, 2**21))
        for content, reason in (
            (good[:4] + b"\0\1\2\3" + good[8:], "magic number at byte 4"),
            (good[:12] + b"\x0b" + good[13:], "version at byte 8 is 11"),
            (good[:28], "ends at byte 28, in its header"),
            (Stream(frequency=0), "FREQUENCY at byte 32 is 0"),
            (Stream(cpus=257), "PROCESSOR_MAXIMUM at byte 16 is 256, expected 0 to 255"),
            (Stream(cpus=2).cpu(2), "names CPU 2"),
            (slow, "146 years"),
            (b"3333 is a number\n", "not a trace"),
            (b"".join(log(b"some other bytes, which are no records" * 3)), "no record format"),
        ):
            with self.subTest(reason):
                self.assertIn(reason, self.messages(content, status=1))

    def test_header_alone_is_an_empty_trace(self):
        self.assertEqual(self.events(self.save(Stream(cpus=256))), [])


support.main()
