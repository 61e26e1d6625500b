/* A class for each recorded event, with the parts of its samples as fields named perf_*. */
#include <ctype.h>
#include <inttypes.h>

#include "read/perf/sample.h"

enum { MAX_COUNTERS = 256 };

enum shape { NUMBER, ADDRESS, ADDRESSES, BYTES };

/* The parts after the fixed ones. */
static const struct part {
	uint32_t bit;
	const char *name;
	enum shape shape;
} parts[] = {
	{ PERF_HAS_CALLCHAIN, "perf_callchain", ADDRESSES },
	{ PERF_HAS_RAW, "perf_raw", BYTES },
	{ PERF_HAS_BRANCHES, "perf_branches", ADDRESSES },
	{ PERF_HAS_USER_REGS, "perf_user_regs", ADDRESSES },
	{ PERF_HAS_USER_STACK, "perf_user_stack", BYTES },
	{ PERF_HAS_WEIGHT, "perf_weight", NUMBER },
	{ PERF_HAS_DATA_SOURCE, "perf_data_src", ADDRESS },
	{ PERF_HAS_TRANSACTION, "perf_transaction", ADDRESS },
	{ PERF_HAS_INTERRUPT_REGS, "perf_interrupt_regs", ADDRESSES },
	{ PERF_HAS_PHYSICAL_ADDRESS, "perf_phys_addr", ADDRESS },
	{ PERF_HAS_CGROUP, "perf_cgroup", NUMBER },
	{ PERF_HAS_DATA_PAGE_SIZE, "perf_data_page_size", NUMBER },
	{ PERF_HAS_CODE_PAGE_SIZE, "perf_code_page_size", NUMBER },
	{ PERF_HAS_AUX, "perf_aux", BYTES },
};

static const struct sx_type addresses[] = { { SX_INT, SX_SHOW_HEX, 64 },
					    { SX_INT, SX_SHOW_HEX, 64, .swap = true } };

struct builder {
	struct perf *perf;
	struct perf_event *event;
	SX_VEC(struct sx_field) fields;
};

static void builder_fini(struct builder *b)
{
	sx_vec_fini(&b->fields);
}

/* The access has the event as its context, and the part's bit as its slot. */
static struct sx_span get_part(const struct sx_event *event, const struct sx_field *field)
{
	struct sx_span part =
		sx_perf_sample_part(field->access.context, event->aux, field->access.slot);

	return part.data ? part : sx_span_of("");
}

static int64_t get_word(const struct sx_event *event, const struct sx_field *field)
{
	const struct sx_access *a = &field->access;
	struct sx_span part = get_part(event, field);

	if (part.size < a->offset + 8)
		return 0;
	return sx_extend(sx_load64(part.data + a->offset, a->swap) >> a->shift, field->type.bits,
			 field->type.is_signed);
}

static int64_t get_fixed_period(const struct sx_event *event, const struct sx_field *field)
{
	return ((const struct perf_event *)field->access.context)->period;
}

static struct sx_error *add_fixed(struct builder *b, const char *name, uint16_t at,
				  enum sx_show show, bool is_minor)
{
	struct sx_field field = { name, sx_type_int(64, false, show),
				  sx_access_int(at, 8, false, b->perf->swap),
				  .is_minor = is_minor };

	field.access.base = SX_BASE_AUX;
	SX_NEED(!at || sx_vec_push(&b->fields, field));
	return NULL;
}

static struct sx_error *add_word(struct builder *b, const char *name, uint32_t part, uint32_t word,
				 struct sx_type type, unsigned shift)
{
	SX_NEED(sx_vec_push(&b->fields, (struct sx_field){ name,
							   type,
							   { SX_LOAD_GET, .swap = b->perf->swap,
							     shift, part, 8 * word, .get = get_word,
							     .context = b->event } }));
	return NULL;
}

static struct sx_error *add_part(struct builder *b, const struct part *part)
{
	struct sx_field field = { part->name,
				  { SX_BLOB, .is_dynamic = true },
				  { SX_LOAD_GET_SPAN, .slot = part->bit, .get_span = get_part,
				    .context = b->event } };

	if (part->shape == NUMBER || part->shape == ADDRESS)
		return add_word(b, part->name, part->bit, 0,
				sx_type_int(64, false,
					    part->shape == ADDRESS ? SX_SHOW_HEX : SX_SHOW_DECIMAL),
				0);
	if (part->shape == ADDRESSES)
		field.type = (struct sx_type){ SX_ARRAY, .is_dynamic = true,
					       .element = &addresses[b->perf->swap] };
	SX_NEED(sx_vec_push(&b->fields, field));
	return NULL;
}

static struct sx_error *add_counter(struct builder *b, const struct perf_event *counter,
				    size_t number, uint32_t word)
{
	struct sx_arena *arena = &b->perf->source->arena;
	char *name = SX_NEED(counter ? sx_arena_printf(arena, "perf_count_%s", counter->name) :
				       sx_arena_printf(arena, "perf_count_%zu", number));

	for (char *c = name; *c; c++)
		*c = isalnum((unsigned char)*c) ? *c : '_';
	return add_word(b, name, PERF_HAS_READ, word, sx_type_int(64, false, SX_SHOW_DECIMAL), 0);
}

/* A group's counters come in the same order in every sample, so any one of them has their ids. */
static struct sx_error *add_counters(struct builder *b)
{
	const struct perf_event *event = b->event;
	const struct sx_type count = sx_type_int(64, false, SX_SHOW_DECIMAL);
	uint64_t format = event->read_format;
	uint32_t word = 0, each = 1 + __builtin_popcount(format & (PERF_READ_ID | PERF_READ_LOST));

	if (!(format & PERF_READ_GROUP))
		SX_TRY(add_counter(b, event, 0, word++));
	if (format & PERF_READ_ENABLED)
		SX_TRY(add_word(b, "perf_time_enabled", PERF_HAS_READ, word++, count, 0));
	if (format & PERF_READ_RUNNING)
		SX_TRY(add_word(b, "perf_time_running", PERF_HAS_READ, word++, count, 0));
	if (!(format & PERF_READ_GROUP) || !event->tally.count)
		return NULL;

	struct sx_span values = sx_perf_sample_part(
		event, perf_record_at(b->perf, event->tally.example), PERF_HAS_READ);

	for (size_t i = 0; i < MAX_COUNTERS && word + each <= values.size / 8; i++, word += each)
		SX_TRY(add_counter(
			b,
			format & PERF_READ_ID ?
				sx_perf_event_by_id(b->perf, sx_load64(values.data + 8 * word + 8,
								       event->is_swapped)) :
				NULL,
			i, word));
	return NULL;
}

/* A tracepoint's address is always the same, and its period 1, but for a few of the scheduler's. */
static struct sx_error *add_sample_fields(struct builder *b, bool has_format)
{
	const struct perf_event *event = b->event;

	SX_TRY(add_fixed(b, "perf_ip", event->ip_at, SX_SHOW_SYMBOL, has_format));
	SX_TRY(add_fixed(b, "perf_addr", event->address_at, SX_SHOW_HEX, false));
	SX_TRY(add_fixed(b, "perf_period", event->period_at, SX_SHOW_DECIMAL,
			 has_format && !event->tally.has_periods));
	if (!event->period_at && event->has_fixed_period)
		SX_NEED(sx_vec_push(
			&b->fields,
			(struct sx_field){
				"perf_period",
				sx_type_int(64, false, SX_SHOW_DECIMAL),
				{ SX_LOAD_GET, .get = get_fixed_period, .context = event },
				.is_minor = has_format && event->period == 1 }));
	if (event->sample_type & PERF_HAS_READ)
		SX_TRY(add_counters(b));
	if (event->sample_type & PERF_HAS_WEIGHTS) {
		SX_TRY(add_word(b, "perf_weight", PERF_HAS_WEIGHTS, 0,
				sx_type_int(32, false, SX_SHOW_DECIMAL), 0));
		SX_TRY(add_word(b, "perf_weight2", PERF_HAS_WEIGHTS, 0,
				sx_type_int(16, false, SX_SHOW_DECIMAL), 32));
		SX_TRY(add_word(b, "perf_weight3", PERF_HAS_WEIGHTS, 0,
				sx_type_int(16, false, SX_SHOW_DECIMAL), 48));
	}
	for (const struct part *part = parts; part < parts + SX_COUNT(parts); part++)
		if (event->sample_type & part->bit && !(has_format && part->bit == PERF_HAS_RAW))
			SX_TRY(add_part(b, part));
	return NULL;
}

static void report_faults(struct perf *perf, const struct perf_event *event, bool has_format)
{
	if (!event->tally.count || !event->is_tracepoint)
		return;
	if (!has_format)
		sx_source_note(
			perf->source, SX_NOTE_DAMAGE,
			"tracepoint formats are missing, so some events have only their bytes; "
			"name a copy of the machine's /sys/kernel/tracing/events with --formats");
	else if (~event->tally.shortfall < event->min_raw_size)
		sx_source_note(
			perf->source, SX_NOTE_DAMAGE,
			"samples of %s with fewer than the %u bytes of its format were left out",
			event->cls->name, event->min_raw_size);
	perf->source->is_counted &= ~event->tally.shortfall >= event->min_raw_size;
}

static struct sx_error *add_class(struct perf *perf, struct perf_event *event)
{
	SX_AUTO(builder_fini) struct builder b = { perf, event };
	struct sx_format *format = perf_format_of(perf, event);

	SX_TRY(add_sample_fields(&b, format));
	if (format)
		SX_TRY(sx_format_add_class(format, b.fields.count, &event->cls,
					   &event->min_raw_size));
	else
		SX_TRY(sx_source_add_class(perf->source, event->name, b.fields.count, &event->cls));

	struct sx_class *cls = event->cls;
	struct sx_field *field = cls->fields;

	sx_vec_each(made, &b.fields) {
		while (field->scope == SX_SCOPE_COMMON)
			field++;
		made->scope = field->scope;
		made->cls = cls;
		*field++ = *made;
	}
	cls->roles[SX_ROLE_IP] = sx_class_find(cls, "perf_ip");
	cls->roles[SX_ROLE_PERIOD] = sx_class_find(cls, "perf_period");
	cls->roles[SX_ROLE_CALLCHAIN] = sx_class_find(cls, "perf_callchain");
	cls->count = event->tally.count;
	report_faults(perf, event, format);
	return NULL;
}

/* For a recording that does not name its events. */
static const char *name_event(struct perf *perf, const struct perf_event *event)
{
	static const char *const names[][11] = {
		{ "cycles", "instructions", "cache-references", "cache-misses", "branches",
		  "branch-misses", "bus-cycles", "stalled-cycles-frontend",
		  "stalled-cycles-backend", "ref-cycles" },
		{ "cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
		  "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy",
		  "bpf-output" },
	};

	if (event->type < SX_COUNT(names) && event->config < SX_COUNT(*names) &&
	    names[event->type][event->config])
		return names[event->type][event->config];
	if (event->type == PERF_TYPE_TRACEPOINT)
		return sx_arena_printf(&perf->source->arena, "tracepoint_%" PRIu64, event->config);
	return sx_arena_printf(&perf->source->arena, "event_%u_0x%" PRIx64, event->type,
			       event->config);
}

struct sx_error *sx_perf_add_classes(struct perf *perf)
{
	perf->source->is_counted = true;
	sx_vec_each(event, &perf->events)
		if (!event->name || !*event->name)
			event->name = SX_NEED(name_event(perf, event));
	/* perf adds a dummy event to carry the task records. */
	sx_vec_each(event, &perf->events)
		if (event->tally.count || !sx_starts_with(event->name, "dummy"))
			SX_TRY(add_class(perf, event));
	return NULL;
}
