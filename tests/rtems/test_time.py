"""Dating items: wraps, losses, and counters or uptimes that misbehave."""
import random
import re

import records
import support
from records import WRAP, Stream

START = 7 * 10**9


class Time(records.Case):
    def doubts(self, stream):
        return [e["fields"]["items"] for e in self.events(self.save(stream)) if e["name"] == "UNRELIABLE_TIME"]

    def test_exact_at_any_frequency_for_many_wraps_on_both_sides_of_one_uptime(self):
        for frequency in (1, 32768, 10**6, 33333333, 1500000000, 2**32 - 1):
            with self.subTest(frequency):
                rng, ticks = random.Random(frequency), [100]
                for _ in range(400):
                    ticks.append(ticks[-1] + rng.randrange(WRAP * 9 // 10))
                stream = Stream(frequency=frequency).cpu().marks(*ticks[:200]).uptime(ticks[200]).marks(*ticks[200:])
                errors = {ours - true * 10**9 // frequency for ours, true in zip(self.times(stream), ticks, strict=True)}
                self.assertLessEqual(errors, {0, 1})

    def test_pair_split_between_chunks(self):
        stream = Stream(cpus=2).cpu(0).marks(START - 50).put("UPTIME_LOW", 0, START)
        stream.cpu(1).uptime(START).cpu(0).put("UPTIME_HIGH", 7, START).marks(START + 9)
        self.assertEqual(self.times(stream), [START - 50, START + 9])

    def test_halves_of_different_pairs_are_not_joined_over_a_loss(self):
        later = START + 3 * 10**9 + 77
        stream = Stream().cpu().uptime(START).put("UPTIME_LOW", 12345678, START + 5)
        stream.cpu(lost=9).put("UPTIME_HIGH", 10, later).marks(later + 1).uptime(later + 100)
        self.assertEqual(self.times(stream), [later + 1])

    def test_early_uptime_keeps_order_and_intervals(self):
        stream = Stream().cpu().uptime(START).marks(START + 990).uptime(START + 1000, early=500)
        stream.marks(START + 1001, START + 1004)
        self.assertEqual(self.times(stream), [START + 990, START + 991, START + 994])
        self.assertEqual(self.messages(stream), "")

    def test_step_back_is_no_wrap(self):
        for closed in (True, False):
            stream = Stream().cpu().uptime(START).marks(START + 3000000, START + 2999700, START + 3000100)
            if closed:
                stream.uptime(START + 4000000)
            self.assertEqual(self.times(stream), [START + 3000000, START + 3000000, START + 3000400])
            self.assertIn("the counter steps back 1 time", self.messages(stream))

    def test_long_pause_is_no_step_back(self):
        stream = Stream().cpu().uptime(START).marks(START + WRAP - 9).uptime(START + WRAP - 4)
        self.assertEqual(self.times(stream), [START + WRAP - 9])
        self.assertEqual(self.messages(stream), "")

    def test_wrap_that_no_item_shows_is_reported(self):
        stream = Stream().cpu().uptime(START).marks(START + WRAP + 5).uptime(START + WRAP + 9)
        self.assertEqual(self.doubts(stream.marks(START + WRAP + 20)), [3])
        self.assertEqual(self.times(stream)[1], START + WRAP + 20)
        self.assertIn("3 items cannot be dated", self.messages(stream))

    def test_uptime_that_goes_back_is_reported(self):
        stream = Stream().cpu().uptime(START).uptime(START + 100, early=10**9).marks(START + 200)
        self.assertEqual(self.doubts(stream), [3])
        self.assertGreaterEqual(self.times(stream)[0], START)

    def test_run_between_losses_is_exact_only_if_one_place_fits(self):
        for pause, doubts in ((9000, []), (5 * WRAP, [2])):
            stream = Stream().cpu().uptime(START).cpu(lost=4).marks(START + 700, START + 800)
            stream.cpu(lost=5).uptime(START + pause)
            self.assertEqual(self.times(stream), [START + 700, START + 800])
            self.assertEqual(self.doubts(stream), doubts)

    def test_cpu_without_uptime_is_put_beside_the_others(self):
        stream = Stream(cpus=2).cpu(0).marks(START - 300).cpu(1).uptime(START)
        self.assertEqual(self.times(stream), [START - 300])
        self.assertEqual(self.doubts(stream), [1])

    def test_no_uptime_keeps_intervals(self):
        stream = Stream().cpu().marks(START, START + 40)
        first, second = self.times(stream)
        self.assertEqual(second - first, 40)
        self.assertIn("no uptime", self.messages(stream))

    def test_time_is_never_negative(self):
        stream = Stream().cpu().marks(WRAP - 2000000).uptime(10)
        self.assertEqual(self.times(stream), [0])
        self.assertEqual(self.doubts(stream), [1])

    def test_losses_have_their_count_and_extent(self):
        stream = Stream().cpu().uptime(START).cpu(lost=4).cpu(lost=3).uptime(START + 900).cpu(lost=2)
        losses = re.findall(r"(7\.\d+).* lost_events +events=(\d+).* duration_ns=(\d+)",
                            self.sextant("print", self.save(stream)).stdout)
        self.assertEqual(losses, [("7.000000000", "7", "900"), ("7.000000900", "2", "0")])
        self.assertIn("lost 9 events, in 2 places", self.messages(stream))

    def test_time_cut_equals_filtering(self):
        stream, ticks = Stream(cpus=2), range(START, START + 50000 * 1000, 1000)
        for at in range(0, len(ticks), 500):
            stream.cpu(at // 500 % 2).uptime(ticks[at]).marks(*ticks[at:at + 500])
            stream.cpu(at // 500 % 2).marks(*[ticks[at + 499]] * 1000)
        found = self.events(self.save(stream), "-e", "USER_0", "--begin", "7.0451", "--end", "7.045110")
        self.assertEqual([e["ts"] for e in found], list(range(7045100000, 7045110001, 1000)))


class LiveRing(records.Case):
    """Version 9, with a ring of 16 items."""

    def chunk(self, stream, tail, head):
        return stream.cpu().put("PER_CPU_TAIL", tail % 2**32).put("PER_CPU_HEAD", head % 2**32)

    def test_overflow_is_counted_across_the_wrap_of_the_index(self):
        stream = self.chunk(Stream(version=9, ring=16), -10, 30).uptime(START).marks(*range(START, START + 13))
        self.assertIn("lost 25 events", self.messages(stream))

    def test_items_from_the_next_lap_are_dropped(self):
        stream = self.chunk(Stream(version=9, ring=16), 0, 12).marks(START + 16, START + 17)
        stream.marks(*range(START + 2, START + 10)).uptime(START + 10)
        self.chunk(stream, 12, 20).marks(*range(START + 12, START + 20))
        self.assertEqual(self.times(stream), [*range(START + 2, START + 10), *range(START + 12, START + 20)])
        self.assertRegex(self.messages(stream), r"^[^\n]*lost 2 events\n$")

    def test_uptime_from_a_later_lap_is_dropped(self):
        stream = self.chunk(Stream(version=9, ring=16), 0, 6).uptime(START + 10**9).uptime(START).marks(START + 1, START + 2)
        self.chunk(stream, 6, 900).uptime(START + 2 * 10**9).marks(*[START + 2 * 10**9] * 13)
        self.assertEqual(self.times(stream)[:2], [START + 1, START + 2])
        self.assertIn("may have overwritten up to 4 items", self.messages(stream))


support.main()
