#include "model/event.h"

#include <fnmatch.h>

#include "model/source.h"

struct sx_access sx_access_int(uint32_t offset, unsigned bytes, bool is_signed, bool swap)
{
	enum sx_load load = bytes == 8 ? SX_LOAD_64 : 2 * __builtin_ctz(bytes) + is_signed;

	swap &= bytes > 1;
	return (struct sx_access){ swap ? SX_LOAD_BITS : load, .swap = swap, .offset = offset,
				   .size = bytes };
}

int64_t sx_field_int_slow(const struct sx_event *event, const struct sx_field *field)
{
	const struct sx_access *a = &field->access;

	if (a->load == SX_LOAD_GET)
		return a->get(event, field);
	if (a->load > SX_LOAD_GET)
		return 0;

	const uint8_t *at = sx_access_place(event, a);

	switch (a->load) {
	case SX_LOAD_U8:
		return *at;
	case SX_LOAD_S8:
		return (int8_t)*at;
	case SX_LOAD_U16:
		return sx_load16(at, false);
	case SX_LOAD_S16:
		return (int16_t)sx_load16(at, false);
	default:
		return sx_extend(sx_load(at, a->size, a->swap) >> a->shift, field->type.bits,
				 field->type.is_signed);
	}
}

static struct sx_span within_payload(const struct sx_event *event, size_t offset, size_t size)
{
	offset = SX_MIN(offset, event->size);
	return (struct sx_span){ event->data + offset, SX_MIN(size, event->size - offset) };
}

struct sx_span sx_field_span_slow(const struct sx_event *event, const struct sx_field *field)
{
	const struct sx_access *a = &field->access;

	if (a->load == SX_LOAD_GET_SPAN)
		return a->get_span(event, field);
	if (a->load < SX_LOAD_FIXED)
		return sx_span_of("");

	const uint8_t *at = sx_access_place(event, a);
	struct sx_span span = { at, a->size };

	if (a->load == SX_LOAD_NOTED) {
		memcpy(&span, at, sizeof(span));
	} else if (a->load == SX_LOAD_TAIL) {
		span = within_payload(event, at - event->data, SIZE_MAX);
	} else if (a->load != SX_LOAD_FIXED) {
		uint32_t word = sx_load32(at, a->swap);
		size_t from = a->load == SX_LOAD_REL_LOC ? at + 4 - event->data : 0;

		span = within_payload(event, from + (word & 0xffff), word >> 16);
	}
	return span;
}

const struct sx_field *sx_class_find(const struct sx_class *cls, const char *name)
{
	for (size_t i = sx_class_complete(cls)->field_count; i--;)
		if (!strcmp(cls->fields[i].name, name))
			return &cls->fields[i];
	return NULL;
}

const struct sx_field *sx_class_find_kind(const struct sx_class *cls, const char *name,
					  enum sx_kind kind)
{
	const struct sx_field *field = name ? sx_class_find(cls, name) : NULL;

	return field && field->type.kind == kind ? field : NULL;
}

bool sx_class_matches(const struct sx_class *cls, const char *glob)
{
	const char *colon = strchr(cls->name, ':');

	return !strcmp(glob, cls->name) || !fnmatch(glob, cls->name, 0) ||
	       (colon && !fnmatch(glob, colon + 1, 0));
}

struct sx_span sx_event_thread_name(const struct sx_event *event)
{
	const struct sx_class *cls = event->cls;

	if (cls->roles[SX_ROLE_COMM])
		return sx_field_text(event, cls->roles[SX_ROLE_COMM]);

	const struct sx_task *task = sx_tasks_at(&cls->source->tasks, event->tid,
						 sx_wrap_sub(event->ts, cls->source->shift));

	if (task && task->name.data)
		return task->name;
	return event->tid ? (struct sx_span){} : sx_span_of("swapper");
}

struct sx_span sx_get_thread_name(const struct sx_event *event, const struct sx_field *field)
{
	struct sx_span name = sx_event_thread_name(event);

	return name.data ? name : sx_span_of("");
}
