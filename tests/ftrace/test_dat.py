"""trace.dat: layouts, time options, losses, ftrace's own records, and damage."""
import itertools
import random
import re

import support
import tracedat
from tracedat import Dat

LAYOUTS = [(6, "none"), (7, "none"), (7, "zlib"), (7, "zstd")]


def random_ticks(seed, count=300):
    rng, time = random.Random(seed), 10**9
    return [(time := time + rng.choice([1, 1000, 2**27 + 5]), rng.randrange(-99, 99), "x" * rng.choice([0, 5, 200]))
            for _ in range(count)]


def two_cpus(*layout, **options):
    return Dat(*layout, **options).add_ticks(0, random_ticks(0)).add_ticks(1, random_ticks(1))


class DatCase(support.Case):
    def save(self, dat):
        (self.tmp / "trace.dat").write_bytes(bytes(dat))
        return self.tmp / "trace.dat"

    def ticks(self, dat, *arguments, **options):
        return [(e["ts"], e["fields"]["value"], e["fields"]["text"]) for e in self.events(self.save(dat), *arguments, **options)]

    def messages(self, dat, **options):
        return self.sextant("print", self.save(dat), **options).stderr


class Layouts(DatCase):
    def test_every_layout(self):
        for (version, packing), order, long in itertools.product(LAYOUTS, "<>", (4, 8)):
            with self.subTest(version=version, packing=packing, order=order, long=long):
                dat = two_cpus(version, order, long, packing)
                self.assertEqual(self.ticks(dat, "--cpu", "1"), random_ticks(1))
                self.assertEqual([t[0] for t in self.ticks(dat)], sorted(t[0] for t in random_ticks(0) + random_ticks(1)))

    def test_sub_buffers_larger_than_a_page(self):
        self.assertEqual(self.ticks(two_cpus(ring_page_size=16384), "--cpu", "0"), random_ticks(0))

    def test_an_event_names_its_instance(self):
        dat = Dat().add_ticks(0, [(10, 1, "")]).add_ticks(0, [(20, 2, "")], instance="calls")
        (self.tmp / "trace.dat").write_bytes(bytes(dat))
        self.assertEqual([event["fields"]["instance"] for event in self.events(self.tmp / "trace.dat")], ["", "calls"])
        self.assertEqual([event["ts"] for event in self.events(self.tmp / "trace.dat", "--filter", "instance == calls")], [20])

    def test_instances_merge(self):
        for version, packing in LAYOUTS:
            dat = Dat(version, packing=packing).add_ticks(0, [(10, 1, ""), (30, 3, "")])
            dat.add_ticks(0, [(20, 2, "")], instance="a").add_ticks(1, [(40, 4, "")], instance="b")
            self.assertEqual([t[1] for t in self.ticks(dat)], [1, 2, 3, 4])

    def test_thread_names(self):
        event = self.events(self.save(two_cpus()))[0]
        self.assertEqual((event["name"], event["tid"], event["comm"]), ("demo:tick", 7, "worker one"))

    def test_time_cut_equals_filtering(self):
        ticks = random_ticks(0)
        for version, packing in LAYOUTS[::2]:
            for begin in (0, 77, 150, 299):
                found = self.ticks(two_cpus(version, packing=packing), "--cpu", "0", "--begin", "%d.%09d" % divmod(ticks[begin][0], 10**9))
                self.assertEqual(found, ticks[begin:])

    def test_discarded_records_and_absolute_stamps(self):
        for order in "<>":
            dat = Dat(order=order)
            discarded = dat.word(29, 6) + dat.pack("I", 12) + bytes(8)
            absolute = dat.word(31, 5000 % 2**27) + dat.pack("I", 1)
            dat.add_page(0, 100, dat.tick(0, 1) + discarded + dat.tick(4, 2) + absolute + dat.tick(1, 3))
            self.assertEqual([t[0] for t in self.ticks(dat)], [100, 110, 2**27 + 5001])

    def test_latency_tracer(self):
        for version, packing in LAYOUTS:
            dat = Dat(version, packing=packing)
            dat.latency = b"# tracer: irqsoff\n  <idle>-0         1d..1.   12us : do_idle <-cpu_startup_entry\n"
            event, = self.events(self.save(dat))
            self.assertEqual((event["ts"], event["cpu"], event["fields"]["ip"]), (12000, 1, "do_idle"))

    def test_own_records(self):
        for order, long in (("<", 8), (">", 4)):
            events = self.events(self.save(tracedat.with_calls(Dat(order=order, long=long))))
            self.assertEqual([e["text"].rstrip("\n") for e in events], [
                "vfs_read <-ksys_read",
                "              |  ksys_read() {",
                "              |    vfs_read() {",
                "  1.250 us    |    } /* vfs_read */",
                "! 123.456 us  |  } /* ksys_read */",
                "<stack trace>\n => vfs_read\n => ksys_read",
                "<stack trace>" + "\n => vfs_read" * 12,
                "tracing_mark_write: hello"])


class Times(DatCase):
    def cases(self):
        dat = Dat()
        guest = dat.pack("QII", 1, 1, 2) + dat.pack("IQQQQQQ", 2, 0, 4 * 10**9, 1000, 5000, 1, 1) * 2
        for option, time in (((tracedat.OFFSET, b"-250\0"), 10**9 - 250),
                             ((tracedat.DATE, b"0x5f5e100\0"), 10**9 + 10**11),
                             ((tracedat.TSC2NSEC, dat.pack("IIQ", 3 << 20, 22, 0)), 750000000),
                             ((tracedat.TIME_SHIFT, guest), 10**9 + 2000)):
            dat = Dat().add_ticks(1, [(10**9, 0, "")])
            dat.options.append(option)
            yield dat, time

    def test_options(self):
        for dat, time in self.cases():
            self.assertEqual(self.ticks(dat)[0][0], time)

    def test_trace_cmd_agrees(self):
        for dat in [dat for dat, _ in self.cases()] + [two_cpus(6, ">", 4), two_cpus(7, packing="zstd")]:
            report = self.run_program(support.peer("trace-cmd"), "report", "-t", "-N", "-i", self.save(dat)).stdout
            self.assertEqual([t[0] for t in self.ticks(dat)], [int(a + b) for a, b in re.findall(r"(\d+)\.(\d{9}): tick", report)])

    def test_clock_without_a_rate_is_mentioned(self):
        for version in (6, 7):
            dat = two_cpus(version)
            dat.clock = "x86-tsc"
            self.assertIn("x86-tsc clock has no known rate", self.messages(dat))


class Faults(DatCase):
    def test_losses(self):
        for long in (4, 8):
            dat = Dat(long=long)
            dat.add_page(0, 100, dat.tick(0, 1)).add_page(0, 500, dat.tick(0, 2), lost=41)
            self.assertIn("lost 41 events", self.messages(dat))
            self.assertRegex(self.sextant("print", self.save(dat)).stdout, "lost_events +events=41 .*duration_ns=400")
        self.assertIn("unknown number", self.messages(Dat().add_page(0, 100, dat.tick(0, 1), lost=0)))

    def test_losses_that_only_the_statistics_show(self):
        dat = two_cpus()
        dat.options.append((tracedat.CPUSTAT, b"CPU: 1\nentries: 9\noverrun: 0\ndropped events: 12\n\0"))
        self.assertIn("lost 12 events", self.messages(dat))

    def test_bad_records_cost_only_themselves(self):
        dat = Dat()
        dat.add_page(0, 100, dat.record(0, 999, b"") + dat.record(0, tracedat.TICK, b"") + dat.tick(0, 1))
        dat.add_page(0, 200, dat.tick(0, 2) + dat.word(20, 0) + bytes(8)).add_page(0, 300, dat.tick(0, 3))
        self.assertEqual([t[1] for t in self.ticks(dat, status=3)], [1, 2, 3])
        for reason in ("id 999", "shorter than their format", "runs past the page"):
            self.assertIn(reason, self.messages(dat, status=3))

    def test_corrupt_chunk_costs_only_itself(self):
        data = bytearray(bytes(two_cpus(packing="zlib")))
        data[4096 + 40] ^= 0xff
        found = self.ticks(data, "--cpu", "0", status=3)
        self.assertEqual(found, random_ticks(0)[-max(len(found), 100):])

    def test_cut_file_gives_the_start_of_each_cpu(self):
        for version, packing in LAYOUTS[:3]:
            dat = two_cpus(version, packing=packing)
            dat.options += [(tracedat.CPUSTAT, b"CPU: %d\nentries: 300\n\0" % cpu) for cpu in (0, 1)]
            data = bytes(dat)
            for size in (12, 300, 900):
                self.assertRegex(self.messages(data[:size], status=1), r"byte \d+")
            found = self.ticks(data[:-5000 if packing == "none" else -300], "--cpu", "1", status=3)
            self.assertEqual(found, random_ticks(1)[:max(len(found), 50)])

    def test_refusals_say_why(self):
        good = bytes(two_cpus())
        for data, reason in ((good.replace(b"tracing7", b"tracing8"), "expected 6 or 7"),
                             (good.replace(b"none\0", b"lzma\0"), "expected zstd or zlib"),
                             (Dat().add_ticks(8192, [(1, 1, "")]), "limit of 8192 CPUs"),
                             (Dat(page_size=32).add_page(0, 1, b""), "page size is 32")):
            self.assertIn(reason, self.messages(data, status=1))


support.main()
