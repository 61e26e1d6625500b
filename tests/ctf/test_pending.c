/* A CTF event class costs nothing until an event or a caller needs its fields. */
#include <sextant/sextant.h>

#include "model/scan.h"
#include "model/trace.h"
#include "unit.h"

static size_t count_complete(const struct sx_trace *trace)
{
	size_t count = 0;

	sx_vec_each(cls, &trace->classes)
		count += !(*cls)->is_pending && !(*cls)->is_loss;
	return count;
}

static void classes_are_completed_as_they_are_needed(void **state)
{
	SX_AUTO(sx_trace_closep) struct sx_trace *trace = NULL;
	SX_AUTO(sx_iter_closep) struct sx_iter *iter = NULL;

	assert_ok(sx_trace_open(FIXTURE("ctf/unused"), &trace));
	assert_int_equal(count_complete(trace), 1);

	assert_ok(sx_iter_open(trace, NULL, &iter));
	while (sx_iter_next(iter))
		continue;
	assert_int_equal(count_complete(trace), 2);

	assert_non_null(sx_class_field(sx_trace_class(trace, "by_name"), "x"));
	assert_string_equal(sx_field_name(sx_class_field_at(sx_trace_class(trace, "by_index"), 0)),
			    "x");
	assert_int_equal(count_complete(trace), 4);
	assert_true(sx_trace_class(trace, "never")->is_pending);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		classes_are_completed_as_they_are_needed) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
