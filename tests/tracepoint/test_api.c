/* The public API for classes, labels, events and bare records. */
#include <sextant/sextant.h>

#include "base/workers.h"
#include "unit.h"

static int open_formats(void **state)
{
	struct sx_trace *trace;

	assert_ok(sx_formats_open(FIXTURE("tracepoint/formats.txt"), NULL, &trace));
	*state = trace;
	return 0;
}

static int close_formats(void **state)
{
	sx_trace_close(*state);
	return 0;
}

static const struct sx_field *find(void **state, const char *cls, const char *name)
{
	const struct sx_field *field = sx_class_field(sx_trace_class(*state, cls), name);

	assert_non_null(field);
	return field;
}

static void assert_fails(struct sx_error *error, enum sx_error_code code, const char *part)
{
	assert_non_null(error);
	assert_int_equal(sx_error_code(error), code);
	assert_non_null(strstr(sx_error_message(error), part));
	sx_error_free(error);
}

static void classes_are_found_with_or_without_their_system(void **state)
{
	const struct sx_class *cls = sx_trace_class(*state, "softirq_entry");
	size_t count = 0;

	assert_ptr_equal(cls, sx_trace_class(*state, "irq:softirq_entry"));
	assert_string_equal(sx_class_name(cls), "irq:softirq_entry");
	assert_string_equal(sx_field_name(sx_class_field_at(cls, 4)), "vec");
	assert_null(sx_class_field_at(cls, 5));
	assert_null(sx_trace_class(*state, "softirq_*"));
	assert_null(sx_class_field(sx_trace_class(*state, "none"), "vec"));
	for (cls = NULL; (cls = sx_trace_next_class(*state, SX_NAMES_NATIVE, NULL, cls));)
		count += sx_class_id(cls) > 0;
	assert_int_equal(count, 13);
}

static void labels_and_values_map_both_ways(void **state)
{
	const struct sx_field *vec = find(state, "softirq_entry", "vec");
	struct sx_table_row row;
	int64_t value = -1;
	size_t count = 0;

	assert_string_equal(sx_field_label(vec, 3), "NET_RX");
	assert_null(sx_field_label(vec, 10));
	assert_null(sx_field_label(vec, (1LL << 32) + 3));
	assert_false(sx_field_label_value(vec, "NET", &value));
	assert_false(sx_field_label_value(vec, "0x3", &value));
	for (; sx_field_table(vec, SX_TABLE_ENUM, count, &row); count++) {
		assert_true(row.is_known && sx_field_label_value(vec, row.label, &value));
		assert_int_equal(value, row.value);
		assert_string_equal(sx_field_label(vec, value), row.label);
	}
	assert_int_equal(count, 10);
	assert_false(sx_field_table(vec, SX_TABLE_FLAGS, 0, &row));
	assert_null(sx_field_label(find(state, "sched_switch", "next_pid"), 1));
	assert_null(sx_field_label(find(state, "sched_switch", "next_comm"), 1));
	assert_null(sx_field_label(NULL, 1));
}

static void a_choice_gives_labels_too(void **state)
{
	const struct sx_field *prev_state = find(state, "sched_switch", "prev_state");
	int64_t value;

	assert_string_equal(sx_field_label(prev_state, 0), "R");
	assert_string_equal(sx_field_label(prev_state, 256), "R+");
	assert_string_equal(sx_field_label(prev_state, 3), "S|D");
	assert_true(sx_field_label_value(prev_state, "R+", &value) && value == 256);
	assert_string_equal(sx_field_label(find(state, "irq_handler_exit", "ret"), 2), "handled");
}

static void flags_come_apart_as_the_kernel_lists_them(void **state)
{
	const struct sx_field *gfp = find(state, "mm_page_alloc", "gfp_flags");
	const char *first = sx_field_label(gfp, 0xdc0), *names[2] = {};
	uint64_t seed = 1, rest;
	int64_t value;

	assert_int_equal(sx_field_flags(gfp, 1ULL << 40 | 0xdc0, names, 1, &rest), 2);
	assert_string_equal(names[0], "GFP_KERNEL");
	assert_null(names[1]);
	assert_int_equal(rest, 1ULL << 40);
	for (int i = 0; i < 10000; i++) {
		int64_t flags = (random_next(&seed) & 0xffffffff) | 1;

		assert_true(sx_field_label_value(gfp, sx_field_label(gfp, flags), &value));
		assert_int_equal(value, flags);
	}
	assert_string_equal(first, "GFP_KERNEL|__GFP_ZERO");
}

static struct sx_error *ask_labels(void *field, size_t index, unsigned worker)
{
	for (int64_t flags = 1, value; flags < 2000; flags++)
		if (!sx_field_label_value(field, sx_field_label(field, flags), &value) ||
		    value != flags)
			return sx_error_new(SX_ERR_FORMAT, "a wrong label for %d", (int)flags);
	return NULL;
}

static void threads_share_a_field(void **state)
{
	assert_ok(sx_workers_run(4, 4, ask_labels,
				 (void *)find(state, "mm_page_alloc", "gfp_flags")));
}

static void a_bare_record_is_an_event(void **state)
{
	const struct sx_class *cls = sx_trace_class(*state, "softirq_entry");
	const struct sx_field *vec = sx_class_field(cls, "vec");
	const struct sx_field *foreign = find(state, "sched_switch", "next_prio");
	SX_AUTO(sx_buffer_fini) struct sx_buffer text = {};
	const uint32_t data[] = { 0, 42, 3 };
	const struct sx_event *event;
	struct sx_record record;

	assert_ok(sx_record_event(&record, cls, data, sizeof(data), &event));
	assert_ptr_equal(sx_event_class(event), cls);
	assert_int_equal(sx_event_tid(event), 42);
	assert_int_equal(sx_event_cpu(event), -1);
	assert_int_equal(sx_event_int(event, vec), 3);
	assert_true(sx_event_double(event, vec) == 3);
	assert_string_equal(sx_event_label(event, vec), "NET_RX");
	assert_string_equal(sx_event_json(event, vec, &text), "3");
	assert_string_equal(sx_event_text(event, &text), "vec=3 [action=NET_RX]");
	assert_int_equal(text.size, strlen(text.data));
	assert_null(sx_event_comm(event, &text));
	assert_int_equal(sx_event_int(event, foreign), 0);
	assert_null(sx_event_string(event, foreign, &text));
	assert_null(sx_event_label(event, NULL));
	assert_fails(sx_record_event(&record, cls, data, 11, &event), SX_ERR_TRUNCATED, "not 11");
	assert_fails(sx_record_event(&record, NULL, data, 12, &event), SX_ERR_USAGE, "NULL");
}

static void text_without_a_format_is_refused(void **state)
{
	static const char bad[] = "name: x\nID: 1\nformat:\n\tfield:int a;\toffset:oops;\n";
	struct sx_trace *trace = NULL;

	assert_fails(sx_formats_parse("hello", 5, NULL, &trace), SX_ERR_FORMAT, "no tracepoint");
	assert_fails(sx_formats_parse(NULL, 0, NULL, &trace), SX_ERR_FORMAT, "no tracepoint");
	assert_fails(sx_formats_parse(bad, strlen(bad), NULL, &trace), SX_ERR_FORMAT, "field 1");
	assert_fails(sx_formats_open("/no/such/file", NULL, &trace), SX_ERR_SYSTEM,
		     "/no/such/file");
	assert_null(trace);
}

/* Two copies of a big-endian recording, so that each name has two classes. */
static void one_handle_reads_strings_and_arrays_of_every_recording(void **state)
{
	const char *paths[] = { FIXTURE("ftrace/6.dat"), FIXTURE("ftrace/6.dat") };
	SX_AUTO(sx_buffer_fini) struct sx_buffer text = {};
	struct sx_open_options options = { .offsets = { (const char *[]){ "0" }, 1 } };
	size_t ticks = 0, stacks = 0, size;
	struct sx_trace *trace;
	struct sx_iter *iter;

	assert_ok(sx_trace_open_many((struct sx_strings){ paths, 2 }, &options, &trace));
	assert_ok(sx_iter_open(trace, NULL, &iter));

	const struct sx_class *tick = sx_trace_class(trace, "tick");
	const struct sx_field *value = sx_class_field(tick, "value");
	const struct sx_field *string = sx_class_field(tick, "text");
	const struct sx_field *caller =
		sx_class_field(sx_trace_class(trace, "kernel_stack"), "caller");

	assert_non_null(sx_trace_next_class(trace, SX_NAMES_NATIVE, "tick", tick));
	assert_true(sx_field_kind(caller) == SX_FIELD_ARRAY && sx_field_bits(caller) == 32);
	assert_true(sx_field_is_signed(value) && !sx_field_is_signed(caller));
	for (const struct sx_event *event; (event = sx_iter_next(iter));) {
		if (sx_event_bytes(event, string, &size)) {
			assert_int_equal(size, 9 * sx_event_int(event, value));
			assert_int_equal(strspn(sx_event_string(event, string, &text), "x"), size);
			assert_string_equal(sx_event_comm(event, &text), "worker one");
			ticks++;
		} else if (sx_event_count(event, caller) == 2) {
			assert_int_equal(sx_event_item(event, caller, 1), 0xc0002010);
			assert_int_equal(sx_event_item(event, caller, 2), 0);
			assert_string_equal(sx_event_label(event, caller),
					    "{vfs_read+0x8,ksys_read+0x10}");
			assert_string_equal(sx_field_label(caller, 0xc0001000), "vfs_read");
			stacks++;
		}
	}
	assert_null(sx_iter_error(iter));
	assert_int_equal(ticks, 32);
	assert_int_equal(stacks, 2);
	sx_iter_close(iter);
	sx_trace_close(trace);
}

#define WITH_FORMATS(test) cmocka_unit_test_setup_teardown(test, open_formats, close_formats)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FORMATS(classes_are_found_with_or_without_their_system),
		WITH_FORMATS(labels_and_values_map_both_ways),
		WITH_FORMATS(a_choice_gives_labels_too),
		WITH_FORMATS(flags_come_apart_as_the_kernel_lists_them),
		WITH_FORMATS(threads_share_a_field),
		WITH_FORMATS(a_bare_record_is_an_event),
		cmocka_unit_test(text_without_a_format_is_refused),
		cmocka_unit_test(one_handle_reads_strings_and_arrays_of_every_recording),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
