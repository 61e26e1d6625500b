#include "unit.h"

#include "analysis/xml/order.h"
#include "analysis/xml/values.h"

static struct sx_state text(const char *chars)
{
	return sx_xml_borrow(sx_span_of(chars));
}

static void doubles_are_spelt_as_in_java(void **state)
{
	static const struct {
		double real;
		const char *text;
	} cases[] = {
		{ 0, "0.0" },
		{ 100, "100.0" },
		{ -0.1, "-0.1" },
		{ 0.001, "0.001" },
		{ 1e-4, "1.0E-4" },
		{ 1.5e10, "1.5E10" },
		{ 9999999, "9999999.0" },
	};
	char room[XML_NUMBER_ROOM];

	for (size_t i = 0; i < SX_COUNT(cases); i++)
		assert_true(sx_span_is(sx_xml_text(sx_state_double(cases[i].real), room),
				       cases[i].text));
}

static void the_left_side_decides_how_values_compare(void **state)
{
	assert_true(sx_xml_compare(sx_state_int(-1), sx_state_long(4294967295)) == 0);
	assert_true(sx_xml_compare(sx_state_long(4294967295), sx_state_int(-1)) > 0);
	assert_true(sx_xml_compare(sx_state_long(9), sx_state_long(10)) < 0);
	assert_true(sx_xml_compare(text("9"), sx_state_long(10)) > 0);
	assert_true(sx_xml_compare(SX_NULL_STATE, text("null")) == 0);
}

static void values_that_compare_equal_hash_alike(void **state)
{
	const struct sx_state values[] = {
		SX_NULL_STATE,	      text("null"), text("7"),	      text("7.0"),
		sx_state_int(7),      text("-1"),   sx_state_long(7), sx_state_double(7),
		sx_state_double(7.5), text("x"),    sx_state_int(-1), sx_state_long(4294967295),
	};

	for (size_t i = 0; i < SX_COUNT(values); i++)
		for (size_t j = 0; j < SX_COUNT(values); j++)
			if (!sx_xml_compare(values[i], values[j]))
				assert_int_equal(sx_xml_hash(values[i]), sx_xml_hash(values[j]));
}

static void an_ordered_set_agrees_with_an_array(void **state)
{
	enum { COUNT = 200 };
	struct xml_item items[COUNT], *root = NULL;
	bool is_in[COUNT] = {};
	uint64_t seed = 1;

	for (int step = 0; step < 20000; step++) {
		size_t at = random_next(&seed) % COUNT, next = random_next(&seed) % COUNT;

		if (is_in[at]) {
			sx_xml_order_remove(&root, &items[at]);
		} else {
			items[at] = (struct xml_item){ 0, at + 1 };
			sx_xml_order_add(&root, &items[at]);
		}
		is_in[at] = !is_in[at];

		const struct xml_item *found = sx_xml_order_after(root, next);

		while (next < COUNT && !is_in[next])
			next++;
		assert_ptr_equal(found, next < COUNT ? &items[next] : NULL);
		assert_ptr_equal(sx_xml_order_first(root), sx_xml_order_after(root, 0));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(doubles_are_spelt_as_in_java),
		cmocka_unit_test(the_left_side_decides_how_values_compare),
		cmocka_unit_test(values_that_compare_equal_hash_alike),
		cmocka_unit_test(an_ordered_set_agrees_with_an_array),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
