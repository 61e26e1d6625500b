#include "analysis/report/spread.h"
#include "unit.h"

enum { MANY = 3 * SX_SPREAD_EXACT };

static int compare(const void *left, const void *right)
{
	return SX_CMP(*(const int64_t *)left, *(const int64_t *)right);
}

/* Fill three spreads, merge them, and hold the result against the sorted values. */
static void check(size_t count, unsigned bits, uint64_t seed, bool is_exact)
{
	static int64_t values[MANY];
	struct sx_spread parts[3] = {}, all = {};
	uint64_t bins[SX_SPREAD_BINS], total = 0;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		values[i] = random_next(&seed) >> (63 - random_next(&seed) % bits);
		total += values[i];
		assert_true(sx_spread_add(&parts[i % 7 % 3], i, values[i], &kept));
	}
	for (size_t i = 0; i < SX_COUNT(parts); i++) {
		assert_true(sx_spread_merge(&all, &parts[i], &kept));
		sx_spread_fini(&parts[i]);
	}
	assert_true(sx_spread_settle(&all));
	assert_int_equal(values[all.max_begin], all.max);
	qsort(values, count, sizeof(*values), compare);
	assert_int_equal(all.count, count);
	assert_int_equal(all.total, total);
	assert_int_equal(all.min, values[0]);
	assert_int_equal(all.max, values[count - 1]);
	for (unsigned percent = 1; percent <= 100; percent += 7) {
		int64_t wanted = values[(count * percent + 99) / 100 - 1];

		assert_true(llabs(sx_spread_percentile(&all, percent) - wanted) <=
			    (is_exact ? 0 : wanted / 256));
	}
	sx_spread_histogram(&all, bins);
	for (size_t bin = 0, at = 0; bin < SX_SPREAD_BINS; bin++) {
		size_t first = at;

		while (at < count && (uint64_t)values[at] < sx_spread_bin_start(bin + 1))
			at++;
		assert_int_equal(bins[bin], at - first);
	}
	sx_spread_fini(&all);
}

static void percentiles_are_exact_up_to_the_limit(void **state)
{
	for (size_t count = 1; count < 200; count++)
		check(count, 1 + count % 63, count, true);
	check(SX_SPREAD_EXACT, 40, 1, true);
	check(SX_SPREAD_EXACT, 1, 2, true);
}

static void percentiles_are_close_past_it(void **state)
{
	check(SX_SPREAD_EXACT + 1, 30, 3, false);
	check(MANY, 63, 4, false);
	check(MANY, 9, 5, false);
}

static void many_spreads_stay_within_the_budget(void **state)
{
	enum { SPREADS = 100 };
	struct sx_spread spreads[SPREADS] = {};
	size_t kept = 0;

	for (size_t i = 0; i < 2 * SX_SPREAD_BUDGET; i++) {
		assert_true(sx_spread_add(&spreads[i % SPREADS], 0, i, &kept));
		assert_true(kept <= SX_SPREAD_BUDGET);
	}
	for (size_t i = 0; i < SPREADS; i++)
		sx_spread_fini(&spreads[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_are_exact_up_to_the_limit),
		cmocka_unit_test(percentiles_are_close_past_it),
		cmocka_unit_test(many_spreads_stay_within_the_budget),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
