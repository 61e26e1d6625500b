#include "probe/hits.h"

#include <ctype.h>

#include "base/letters.h"
#include "model/scan.h"
#include "model/trace.h"

static const struct sx_field *address_field(const struct sx_class *cls)
{
	return sx_class_find(cls, "__probe_func") ?: sx_class_find(cls, "__probe_ip");
}

/* A trace in text has no fields for the addresses, so any of its events may be a probe. */
static bool may_be_probe(const struct sx_class *cls)
{
	const struct sx_source *source = cls->source;

	return !cls->is_made && (cls->count || !source->is_counted) &&
	       (address_field(cls) || sx_class_is_text(cls));
}

/*
 * "(PLACE)" or "(CALLER <- FUNCTION)", as the kernel prints them. Other tools print bare digits,
 * and the function first.
 */
static struct sx_error *read_text(const struct sx_event *event, struct sx_hit *hit)
{
	SX_AUTO(sx_buf_fini) struct sx_buf buf = {};

	sx_event_render(event, &buf);

	const char *text = sx_buf_string(&buf), *close = strchr(text, ')');
	const char *arrow = strstr(text, " <- ");
	char *end;

	if (*text++ != '(' || !close)
		return NULL;
	hit->is_return = arrow && arrow < close;
	if (hit->is_return && text + strspn(text, "0123456789abcdef") != arrow)
		text = arrow + strlen(" <- ");

	uint64_t address = strtoull(text, &end, 16);
	size_t length = strcspn(text, "+ )");

	if (end == text + length && length > 4) {
		hit->address = address;
	} else if (sx_identifier_length(text) && (hit->is_return || text[length] == '+')) {
		hit->symbol = SX_NEED(sx_arena_copy(&hit->cls->source->arena, text, length));
		hit->offset = text[length] == '+' ? strtoull(text + length + 1, NULL, 16) : 0;
	}
	return NULL;
}

static struct sx_error *add_hit(const struct sx_event *event, sx_hits *out)
{
	struct sx_source *source = event->cls->source;
	struct sx_hit hit = { source->trace->classes.items[event->cls->index], *event };
	const struct sx_field *field = address_field(hit.cls);

	if (field) {
		hit.address = sx_field_int(event, field);
		hit.is_return = !strcmp(field->name, "__probe_func");
	} else {
		SX_TRY(read_text(event, &hit));
	}
	hit.event.data = hit.event.aux = NULL;
	if (!hit.address && !hit.symbol)
		return NULL;

	uint64_t *values = SX_NEED(sx_arena_new(&source->arena, uint64_t, hit.cls->field_count));

	for (size_t i = 0; i < hit.cls->field_count; i++)
		values[i] = sx_field_int(event, &hit.cls->fields[i]);
	hit.values = values;
	SX_NEED(sx_vec_push(out, hit));
	return NULL;
}

struct sx_error *sx_hits_find(struct sx_source *source, sx_hits *out)
{
	SX_AUTO(sx_freep) bool *is_wanted = SX_NEED(calloc(source->trace->classes.count + 1, 1));
	SX_AUTO(sx_iter_closep) struct sx_iter *iter = NULL;
	size_t left = 0;

	sx_vec_each(cls, &source->classes)
		left += is_wanted[(*cls)->index] = may_be_probe(*cls);
	if (left)
		SX_TRY(sx_iter_open(source->trace, NULL, &iter));
	/* If reading fails, it fails again for the command itself, which reports it. */
	for (const struct sx_event *event; left && (event = sx_iter_next(iter));) {
		if (!is_wanted[event->cls->index])
			continue;
		is_wanted[event->cls->index] = false;
		left--;
		SX_TRY(add_hit(event, out));
	}
	return NULL;
}

static const char *skip_number(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	if (!sx_starts_with(text, prefix) || !isdigit((uint8_t)text[length]))
		return text;
	return text + length + strspn(text + length, "0123456789");
}

bool sx_hit_is_named_after(const struct sx_hit *hit, const char *function)
{
	size_t length = function ? sx_identifier_length(function) : 0;

	if (!length || strncmp(hit->cls->short_name, function, length))
		return false;

	const char *rest = skip_number(hit->cls->short_name + length, "_L");

	rest += sx_starts_with(rest, "__return") ? strlen("__return") : 0;
	return !*skip_number(rest, "_");
}
