#include <sextant/sextant.h>

#include "probe/cast.h"
#include "probe/mappings.h"
#include "unit.h"

static struct sx_cast parse(const char *text, struct sx_arena *arena)
{
	struct sx_cast_parser parser = { text, arena };
	struct sx_cast cast;

	assert_ok(sx_cast_parse(&parser, &cast));
	return cast;
}

static void types_are_written_as_they_are_read(void **state)
{
	static const char *const texts[] = {
		"u8",
		"s64",
		"x16[4]",
		"o32[]",
		"char",
		"u8 bool",
		"u64 symbol",
		"s32 errno",
		"pointer",
		"float",
		"double[2]",
		"string",
		"b3@1/32",
		"sb5@16/32 enum(A=-1, B=2..4)",
		"x8 flags(R=1, \"read write\"=3)",
		"u64 enum(TOP=18446744073709551615)[2]",
	};
	SX_AUTO(sx_arena_fini) struct sx_arena arena = {};

	for (size_t i = 0; i < SX_COUNT(texts); i++) {
		SX_AUTO(sx_buf_fini) struct sx_buf text = {};
		struct sx_cast cast = parse(texts[i], &arena);

		sx_cast_format(&cast, &text);
		assert_string_equal(sx_buf_string(&text), texts[i]);
	}
}

static void a_bitfield_is_a_shift_and_a_mask_in_any_field(void **state)
{
	struct sx_source source = {};
	struct sx_class cls = { .source = &source };
	uint64_t seed = 6;

	for (int round = 0; round < 20000; round++) {
		unsigned bytes = 1U << random_next(&seed) % 4, container = 8 * bytes;
		unsigned bits = 1 + random_next(&seed) % container;
		unsigned shift = random_next(&seed) % (container - bits + 1);
		uint64_t data = random_next(&seed), choices = random_next(&seed);
		bool swap = choices & 1, was_signed = choices & 2, is_signed = choices & 4;
		struct sx_field field = { "f", sx_type_int(container, was_signed, SX_SHOW_DECIMAL),
					  sx_access_int(0, bytes, was_signed, swap), .cls = &cls };
		struct sx_event event = { .data = (const uint8_t *)&data, .size = sizeof(data) };
		int64_t wanted = sx_extend(sx_load(&data, bytes, swap) >> shift, bits, is_signed);
		struct sx_cast cast =
			parse(sx_arena_printf(&source.arena, "%sb%u@%u/%u", is_signed ? "s" : "",
					      bits, shift, container),
			      &source.arena);

		assert_ok(sx_cast_apply(&cast, &field));
		assert_int_equal(sx_field_int(&event, &field), wanted);
	}
	sx_arena_fini(&source.arena);
}

static void the_newest_mapping_over_an_address_holds_it(void **state)
{
	struct sx_source source = {};
	struct sx_class cls = { .source = &source };
	SX_AUTO(sx_mapping_index_fini) struct sx_mapping_index index = {};
	uint64_t seed = 6;

	for (int64_t ts = 0; ts < 300; ts++) {
		struct sx_mapping *mapping = sx_vec_add(&source.mappings);

		mapping->since = ts / 2;
		mapping->start = random_next(&seed) % 16 * 16;
		mapping->size = random_next(&seed) % 4 * 16;
		mapping->pid = 1 + random_next(&seed) % 3;
	}
	assert_ok(sx_mapping_index_init(&index, &source));
	for (int round = 0; round < 5000; round++) {
		struct sx_event event = { random_next(&seed) % 160, &cls };
		uint64_t address = random_next(&seed) % 330;
		const struct sx_mapping *wanted = NULL;

		event.pid = 1 + random_next(&seed) % 4;
		sx_vec_each(own, &source.mappings)
			if (own->pid == event.pid && own->since <= event.ts &&
			    address - own->start < own->size)
				wanted = own;
		assert_ptr_equal(sx_mapping_find(&index, &event, address), wanted);
	}
	sx_vec_fini(&source.mappings);
}

static void note_fork(struct sx_source *source, int64_t ts, int32_t child, int32_t parent)
{
	struct sx_task_change change = SX_TASK_CHANGE(SX_TASK_FORK, ts, child);

	change.pid = child;
	change.ppid = change.parent = parent;
	assert_ok(sx_tasks_note(&source->tasks, change));
}

static void a_child_has_its_parents_mappings_and_not_its_namesakes(void **state)
{
	struct sx_mapping mappings[] = {
		{ 0, 0x1000, 0x1000, .path = "parent", .pid = 1 },
		{ 15, 0x1000, 0x1000, .path = "parent later", .pid = 1 },
		{ 20, 0x1000, 0x1000, .path = "after exec", .pid = 2 },
		{ 0, 0x9000, 0x1000, .path = "kernel", .pid = -1 },
	};
	struct sx_source source = { .mappings = { mappings, SX_COUNT(mappings) } };
	SX_AUTO(sx_mapping_index_fini) struct sx_mapping_index index = {};
	static const struct {
		int64_t ts;
		uint64_t address;
		const char *path;
	} cases[] = { { 17, 0x1000, "parent" },
		      { 25, 0x1fff, "after exec" },
		      { 45, 0x1000, "parent later" },
		      { 45, 0x9000, "kernel" } };

	note_fork(&source, 10, 2, 1);
	assert_ok(sx_tasks_note(&source.tasks, SX_TASK_CHANGE(SX_TASK_EXIT, 30, 2)));
	note_fork(&source, 40, 2, 1);
	assert_ok(sx_tasks_build(&source.tasks));
	assert_ok(sx_mapping_index_init(&index, &source));
	for (size_t i = 0; i < SX_COUNT(cases); i++)
		assert_string_equal(sx_mapping_find(&index,
						    &(struct sx_event){ cases[i].ts, .pid = 2 },
						    cases[i].address)
					    ->path,
				    cases[i].path);
	sx_tasks_fini(&source.tasks);
}

static void the_api_sees_casts_and_debug_information(void **state)
{
	const char *path = FIXTURE("probe/probe-demo.data.zst"),
		   *binary = FIXTURE("probe/probe-demo");
	const char *cast = "take_misc.port=s8";
	struct sx_open_options options = { sizeof(options), .casts = { &cast, 1 },
					   .debuginfo = { &binary, 1 } };
	const struct sx_event *event;
	struct sx_trace *trace;
	struct sx_iter *iter;

	assert_ok(sx_trace_open_many((struct sx_strings){ &path, 1 }, &options, &trace));

	const struct sx_class *cls = sx_trace_class(trace, "probe_probe:take_misc");

	assert_string_equal(sx_field_label(sx_class_field(cls, "colour"), 7), "BLUE");
	assert_ok(sx_iter_open(trace, NULL, &iter));
	do
		assert_non_null(event = sx_iter_next(iter));
	while (sx_event_class(event) != cls);
	assert_int_equal(sx_event_int(event, sx_class_field(cls, "port")), 8000 & 0xff);
	assert_string_equal(sx_event_label(event, sx_class_field(cls, "colour")), "COLOUR_NONE");
	sx_iter_close(iter);
	sx_trace_close(trace);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(types_are_written_as_they_are_read),
		cmocka_unit_test(a_bitfield_is_a_shift_and_a_mask_in_any_field),
		cmocka_unit_test(the_newest_mapping_over_an_address_holds_it),
		cmocka_unit_test(a_child_has_its_parents_mappings_and_not_its_namesakes),
		cmocka_unit_test(the_api_sees_casts_and_debug_information),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
