#include <math.h>
#include <stdio.h>

#include "base/number.h"
#include "unit.h"

static void check(double value, bool is_single)
{
	SX_AUTO(sx_buf_fini) struct sx_buf ours = {};
	char theirs[32];

	for (int digits = is_single ? 6 : 15; digits <= 17; digits++) {
		snprintf(theirs, sizeof(theirs), "%.*g", digits, value);
		if ((is_single ? strtof(theirs, NULL) : strtod(theirs, NULL)) == value)
			break;
	}
	sx_buf_real(&ours, value, is_single);
	assert_string_equal(sx_buf_string(&ours), theirs);
}

static void check_both(double value)
{
	volatile float single = value;

	check(value, false);
	check(single, true);
}

static void random_reals_get_the_digits_of_printf(void **state)
{
	uint64_t seed = 1;

	for (int i = 0; i < 50000; i++) {
		uint64_t bits = random_next(&seed);

		check_both(ldexp(bits >> 11, (int)(bits % 80) - 72));
		check_both(-(double)(bits >> (10 + bits % 53)) / pow(10, bits % 19));
	}
}

static void so_do_those_at_the_edges(void **state)
{
	static const double odd[] = { 0.0, -0.0, INFINITY, -INFINITY, NAN, 5e-324, 1.7e308 };

	for (size_t i = 0; i < SX_COUNT(odd); i++)
		check(odd[i], false);
	for (int power = -20; power < 60; power++) {
		const double edges[] = { ldexp(1, power), pow(10, power % 20) };

		for (size_t i = 0; i < SX_COUNT(edges); i++) {
			check_both(edges[i]);
			check_both(nextafter(edges[i], 0));
			check_both(nextafter(edges[i], INFINITY));
			check_both(nextafterf(edges[i], 0));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_reals_get_the_digits_of_printf),
		cmocka_unit_test(so_do_those_at_the_edges),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
