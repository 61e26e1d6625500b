/* The history against a plain list of intervals. */
#include "state/query.h"
#include "unit.h"

enum { BEGIN = -1000, ATTRIBUTES = 4 };

typedef SX_VEC(struct sx_interval) intervals;

struct model {
	struct sx_history *history;
	int32_t attributes[ATTRIBUTES];
	intervals lists[ATTRIBUTES];
	int64_t end;
};

static void model_fini(struct model *model)
{
	sx_history_close(model->history);
	for (size_t i = 0; i < ATTRIBUTES; i++)
		sx_vec_fini(&model->lists[i]);
}

static bool same_value(struct sx_state a, struct sx_state b)
{
	return a.type == b.type &&
	       (a.type == SX_STATE_STRING ? !strcmp(a.text, b.text) : a.integer == b.integer);
}

static void assert_same_interval(const struct sx_interval *a, const struct sx_interval *b)
{
	assert_int_equal(a->start, b->start);
	assert_int_equal(a->end, b->end);
	assert_int_equal(a->count, b->count);
	assert_true(same_value(a->value, b->value));
}

/* A number of up to @most bits, as likely small as large. */
static int64_t random_bits(uint64_t *seed, unsigned most)
{
	unsigned bits = 1 + random_next(seed) % most;

	return random_next(seed) >> (64 - bits);
}

/* Each attribute has its own type. Values and durations come in every packed size. */
static struct sx_state random_value(struct sx_history *history, size_t index, uint64_t *seed)
{
	int64_t sign = -(int64_t)(random_next(seed) % 2), bits = random_bits(seed, 63) ^ sign;

	if (random_next(seed) % 4 == 0)
		return SX_NULL_STATE;
	if (index == 0)
		return sx_state_int(bits % 4);
	if (index == 1)
		return sx_state_long(bits);
	return index == 2 ? sx_state_double((double)bits / 7) :
			    sx_history_number(history, bits % 300);
}

static void change(struct model *model, size_t index, int64_t time, struct sx_state value)
{
	intervals *list = &model->lists[index];
	struct sx_interval *last = &list->items[list->count - 1];

	sx_history_set(model->history, model->attributes[index], time, value);
	if (time == last->start) {
		last->value = value;
	} else if (!same_value(last->value, value)) {
		last->end = time - 1;
		assert_true(sx_vec_push(list, (struct sx_interval){ time, 0, value, 1 }));
	}
}

static void build(struct model *model, uint64_t seed, size_t changes, size_t memory_limit)
{
	int64_t time = BEGIN;

	assert_ok(sx_history_open(BEGIN, &model->history));
	model->history->store.memory_limit = memory_limit;
	for (size_t i = 0; i < ATTRIBUTES; i++) {
		model->attributes[i] = sx_attribute_add(model->history, SX_ROOT_ATTRIBUTE,
							sx_history_number(model->history, i));
		assert_true(
			sx_vec_push(&model->lists[i], (struct sx_interval){ BEGIN, .count = 1 }));
	}
	for (size_t i = 0; i < changes; i++) {
		size_t index = random_next(&seed) % ATTRIBUTES;
		unsigned bits = random_next(&seed) % 500 ? 6 : random_next(&seed) % 40;

		time += random_next(&seed) % (1ULL << bits);
		change(model, index, time, random_value(model->history, index, &seed));
	}
	model->end = time + seed % 2;
	assert_ok(sx_history_finish(model->history, model->end));
	for (size_t i = 0; i < ATTRIBUTES; i++)
		model->lists[i].items[model->lists[i].count - 1].end = model->end;
}

static struct sx_error *collect(const struct sx_interval *interval, void *context)
{
	return sx_vec_push((intervals *)context, *interval) ? NULL : sx_error_nomem();
}

static int64_t time_in(const struct sx_interval *interval, uint64_t *seed)
{
	return interval->start + random_next(seed) % (interval->end - interval->start + 1);
}

static void check_points(const struct model *model, size_t index)
{
	struct sx_interval found;

	assert_int_equal(sx_history_size(model->history, model->attributes[index]),
			 model->lists[index].count);
	sx_vec_each(interval, &model->lists[index]) {
		assert_ok(sx_history_at(model->history, model->attributes[index], interval->start,
					&found));
		assert_same_interval(&found, interval);
		assert_ok(sx_history_at(model->history, model->attributes[index], interval->end,
					&found));
		assert_same_interval(&found, interval);
	}
}

static void check_seeks(const struct model *model, size_t index, uint64_t seed)
{
	const intervals *list = &model->lists[index];
	struct sx_history_cursor cursor = { model->history, model->attributes[index] };
	size_t at = 0;

	for (int i = 0; i < 2000; i++) {
		at = (at + random_next(&seed) % (i % 3 ? 5 : list->count)) % list->count;
		assert_ok(sx_history_seek(&cursor, time_in(&list->items[at], &seed)));
		assert_same_interval(&cursor.interval, &list->items[at]);
		assert_ok(sx_history_next(&cursor));
		assert_int_equal(cursor.is_done, ++at == list->count);
		if (!cursor.is_done)
			assert_same_interval(&cursor.interval, &list->items[at]);
	}
}

/* @joined stands for the @joined->count intervals from @first on. */
static void check_joined(const struct sx_interval *joined, const struct sx_interval *first,
			 int64_t resolution)
{
	int64_t longest = -1, longest_of_value = -1;

	assert_int_equal(joined->start, first->start);
	assert_int_equal(joined->end, first[joined->count - 1].end);
	for (const struct sx_interval *at = first; at < first + joined->count; at++) {
		int64_t span = at->end - at->start;

		assert_true(joined->count == 1 || span + 1 < resolution);
		if (at->value.type)
			longest = SX_MAX(longest, span);
		if (at->value.type && same_value(at->value, joined->value))
			longest_of_value = SX_MAX(longest_of_value, span);
	}
	assert_int_equal(longest_of_value, longest);
}

static void check_range(const struct model *model, size_t index, uint64_t *seed)
{
	const intervals *list = &model->lists[index];
	size_t first = random_next(seed) % list->count;
	size_t last = first + random_next(seed) % (list->count - first);
	int64_t begin = time_in(&list->items[first], seed), end = list->items[last].end;
	int64_t resolution = random_bits(seed, 36);
	SX_AUTO(sx_vec_fini) intervals found = {};

	assert_ok(sx_history_query(model->history, model->attributes[index], begin, end, resolution,
				   collect, &found));
	if (resolution > 1)
		assert_true(found.count <= 2 * ((uint64_t)(end - begin) / resolution + 1) + 1);
	sx_vec_each(joined, &found) {
		check_joined(joined, &list->items[first], resolution);
		first += joined->count;
	}
	assert_int_equal(first, last + 1);
}

static void check_model(uint64_t seed, size_t changes, size_t memory_limit)
{
	SX_AUTO(model_fini) struct model model = {};

	build(&model, seed, changes, memory_limit);
	assert_int_equal(model.history->store.size > memory_limit, memory_limit < SX_STORE_MEMORY);
	for (size_t i = 0; i < ATTRIBUTES; i++) {
		check_points(&model, i);
		check_seeks(&model, i, seed);
		for (int j = 0; j < 100; j++)
			check_range(&model, i, &seed);
	}
}

static void queries_give_what_was_set(void **state)
{
	for (uint64_t seed = 0; seed < 30; seed++)
		check_model(seed, seed * seed * 10, SX_STORE_MEMORY);
}

static void queries_are_the_same_after_a_spill(void **state)
{
	check_model(1, 8000, 0);
	check_model(2, 10000, (size_t)8 * SX_BLOCK_SIZE);
}

static void amend_list(intervals *list, struct sx_amendment amendment)
{
	sx_vec_each(interval, list)
		if (interval->start >= amendment.begin && interval->end < amendment.end &&
		    interval->value.type && interval->value.integer >= 0 &&
		    amendment.from >> interval->value.integer & 1)
			interval->value = sx_state_int(amendment.to);
}

static void amendments_reach_every_block(void **state)
{
	for (uint64_t round = 0, seed = 1; round < 20; round++) {
		SX_AUTO(model_fini) struct model model = {};
		intervals *list = &model.lists[0];

		build(&model, round, 5000, round * SX_BLOCK_SIZE * 4);

		struct sx_amendment amendment = { .from = random_next(&seed), .to = round % 5 };

		amendment.begin = time_in(&list->items[round * 7], &seed);
		amendment.end = time_in(&list->items[list->count - 2 - round * 11], &seed);

		sx_history_amend(model.history, model.attributes[0], amendment);
		amend_list(list, amendment);
		for (size_t i = 0; i < ATTRIBUTES; i++)
			check_points(&model, i);
	}
}

static struct sx_history *open_history(void)
{
	struct sx_history *history;

	assert_ok(sx_history_open(0, &history));
	return history;
}

static struct sx_interval interval_at(const struct sx_history *history, const char *path,
				      int64_t time)
{
	struct sx_interval interval;

	assert_ok(sx_history_at(history, sx_attribute_find(history, path), time, &interval));
	return interval;
}

static void a_long_history_is_read_back_from_its_file(void **state)
{
	SX_AUTO(sx_history_closep) struct sx_history *history = open_history();
	int32_t attribute = sx_attribute_add_text(history, SX_ROOT_ATTRIBUTE, "a");

	history->store.memory_limit = 0;
	for (int64_t time = 0; time < 1000000; time++)
		sx_history_set(history, attribute, time, sx_state_long(time));
	assert_ok(sx_history_finish(history, 0));
	assert_true(history->store.spool.is_open);
	for (int64_t time = 0; time < 999999; time += 997)
		assert_int_equal(interval_at(history, "a", time).value.integer, time);
}

static void outside_the_history_everything_is_null(void **state)
{
	SX_AUTO(sx_history_closep) struct sx_history *history = open_history();

	sx_history_set(history, sx_attribute_add_text(history, SX_ROOT_ATTRIBUTE, "a"), 0,
		       sx_state_int(1));
	assert_ok(sx_history_finish(history, 10));
	assert_int_equal(interval_at(history, "a", 10).value.type, SX_STATE_INT);
	assert_int_equal(interval_at(history, "a", 11).value.type, SX_STATE_NULL);
	assert_int_equal(interval_at(history, "a", -1).value.type, SX_STATE_NULL);
	assert_int_equal(interval_at(history, "b", 5).value.type, SX_STATE_NULL);
}

static void times_may_span_all_64_bits(void **state)
{
	SX_AUTO(sx_history_closep) struct sx_history *history = NULL;
	SX_AUTO(sx_vec_fini) intervals found = {};

	assert_ok(sx_history_open(INT64_MIN, &history));

	int32_t attribute = sx_attribute_add_text(history, SX_ROOT_ATTRIBUTE, "a");

	sx_history_set(history, attribute, INT64_MIN + 1, sx_state_long(INT64_MIN));
	sx_history_set(history, attribute, INT64_MAX, sx_state_long(INT64_MAX));
	assert_ok(sx_history_finish(history, INT64_MAX));
	assert_ok(sx_history_query(history, attribute, INT64_MIN, INT64_MAX, INT64_MAX, collect,
				   &found));
	assert_int_equal(found.count, 3);
	assert_same_interval(&found.items[1], &(struct sx_interval){ INT64_MIN + 1, INT64_MAX - 1,
								     sx_state_long(INT64_MIN), 1 });
}

static void paths_find_names_with_special_characters(void **state)
{
	SX_AUTO(sx_history_closep) struct sx_history *history = open_history();
	static const char *const names[] = { "4/ttyS0", "a\\", "\t\n\r", "\\t", "/" };
	int32_t attribute = SX_ROOT_ATTRIBUTE;

	for (size_t i = 0; i < SX_COUNT(names); i++) {
		SX_AUTO(sx_buf_fini) struct sx_buf path = {};

		attribute = sx_attribute_add_text(history, attribute, names[i]);
		sx_attribute_path(history, attribute, &path);
		assert_int_equal(sx_attribute_find(history, sx_buf_string(&path)), attribute);
		assert_string_equal(sx_attribute_name(history, attribute), names[i]);
	}
	assert_int_equal(sx_attribute_find(history, "4\\/ttyS0"), 1);
	assert_int_equal(sx_attribute_find(history, "4/ttyS0"), SX_NO_ATTRIBUTE);
}

static void assert_failure(struct sx_history *history, const char *message)
{
	SX_AUTO(sx_error_freep) struct sx_error *error = sx_history_check(history);

	assert_non_null(error);
	assert_string_equal(sx_error_message(error), message);
}

static void an_attribute_keeps_its_type(void **state)
{
	SX_AUTO(sx_history_closep) struct sx_history *history = open_history();
	int32_t attribute = sx_attribute_add_text(history, SX_ROOT_ATTRIBUTE, "a");

	sx_history_set(history, attribute, 1, sx_state_int(1));
	sx_history_set(history, attribute, 2, SX_NULL_STATE);
	sx_history_set(history, attribute, 3, sx_state_long(1));
	assert_failure(history,
		       "attribute a: it holds values of type int, and cannot take type long");
}

static void a_stack_has_its_depth_and_numbered_children(void **state)
{
	SX_AUTO(sx_history_closep) struct sx_history *history = open_history();
	int32_t stack = sx_attribute_add_text(history, SX_ROOT_ATTRIBUTE, "s");

	sx_history_push(history, stack, 1, sx_state_int(10));
	sx_history_push(history, stack, 2, sx_state_int(20));
	assert_int_equal(sx_history_pop(history, stack, 3).integer, 20);
	assert_int_equal(sx_history_pop(history, stack, 4).integer, 10);
	assert_int_equal(sx_history_pop(history, stack, 5).type, SX_STATE_NULL);
	assert_ok(sx_history_finish(history, 9));
	assert_int_equal(interval_at(history, "s", 2).value.integer, 2);
	assert_int_equal(interval_at(history, "s/2", 2).value.integer, 20);
	assert_int_equal(interval_at(history, "s/1", 2).end, 3);
	assert_int_equal(interval_at(history, "s", 4).value.type, SX_STATE_NULL);
}

static void a_stack_past_its_limit_is_refused(void **state)
{
	SX_AUTO(sx_history_closep) struct sx_history *history = open_history();
	int32_t stack = sx_attribute_add_text(history, SX_ROOT_ATTRIBUTE, "s");

	for (int i = 0; i <= SX_MAX_STACK_DEPTH; i++) {
		assert_ok(sx_history_check(history));
		sx_history_push(history, stack, i, sx_state_int(i));
	}
	assert_failure(history, "attribute s: a stack can be at most 100000 deep");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(queries_give_what_was_set),
		cmocka_unit_test(queries_are_the_same_after_a_spill),
		cmocka_unit_test(amendments_reach_every_block),
		cmocka_unit_test(a_long_history_is_read_back_from_its_file),
		cmocka_unit_test(outside_the_history_everything_is_null),
		cmocka_unit_test(times_may_span_all_64_bits),
		cmocka_unit_test(paths_find_names_with_special_characters),
		cmocka_unit_test(an_attribute_keeps_its_type),
		cmocka_unit_test(a_stack_has_its_depth_and_numbered_children),
		cmocka_unit_test(a_stack_past_its_limit_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
