/* Format files and raw records, without a recording. */
#include <sextant/format.h>

#include "model/trace.h"
#include "read/formats/formats.h"
#include "tracepoint/format.h"

_Static_assert(sizeof(struct sx_event) <= sizeof(struct sx_record), "an event fits its room");

/* A trace of one source, whose formats are those at @path, or in @text if that has data. */
static struct sx_error *open_bare(const char *path, struct sx_span text,
				  const struct sx_format_options *given, struct sx_trace **out)
{
	SX_AUTO(sx_trace_closep) struct sx_trace *trace = NULL;
	struct sx_format_options options;

	sx_options_copy(&options, sizeof(options), given);
	if (options.long_bytes && options.long_bytes != 4 && options.long_bytes != 8)
		return sx_error_new(SX_ERR_USAGE, "a long has 4 or 8 bytes, not %u",
				    options.long_bytes);
	SX_TRY(sx_trace_open_many((struct sx_strings){}, NULL, &trace));
	SX_NEED(sx_vec_reserve(&trace->sources, 1));

	struct sx_source *source = SX_NEED(malloc(sizeof(*source)));

	trace->sources.items[trace->sources.count++] = source;
	SX_TRY(sx_source_init(source, trace, path));
	SX_TRY(sx_source_add_loss_class(source));
	source->reader = &sx_formats_reader;
	source->format = sx_formats_reader.name;
	source->long_bytes = options.long_bytes;
	if (options.kernel_release)
		source->kernel_release =
			SX_NEED(sx_arena_strdup(&source->arena, options.kernel_release));
	SX_TRY(sx_tracepoints_open(source, &(struct sx_open_options){
						   .formats = { &path, !text.data },
						   .kallsyms = options.kallsyms,
						   .btf = options.btf,
					   }));
	source->tracepoints->swap = options.swap;
	if (text.data) {
		text.data = SX_NEED(sx_arena_copy(&source->arena, text.data, text.size));
		SX_TRY(sx_error_wrap(sx_tracepoints_add_listing(source->tracepoints, "", text),
				     "%s", path));
		SX_TRY(sx_tracepoints_require(source->tracepoints, 0, path));
	}
	SX_TRY(sx_error_wrap(sx_formats_add_classes(source), "%s", path));
	*out = SX_MOVE(trace);
	return NULL;
}

struct sx_error *sx_formats_open(const char *path, const struct sx_format_options *options,
				 struct sx_trace **out)
{
	return open_bare(path, (struct sx_span){}, options, out);
}

struct sx_error *sx_formats_parse(const char *text, size_t size,
				  const struct sx_format_options *options, struct sx_trace **out)
{
	return open_bare("the text", (struct sx_span){ (const uint8_t *)(text ?: ""), size },
			 options, out);
}

int64_t sx_class_id(const struct sx_class *cls)
{
	const struct sx_format *format = cls ? sx_class_format(cls) : NULL;

	return format ? (int64_t)format->id : -1;
}

struct sx_error *sx_record_event(struct sx_record *record, const struct sx_class *cls,
				 const void *data, size_t size, const struct sx_event **out)
{
	const struct sx_format *format = cls ? sx_class_format(cls) : NULL;

	if (!format)
		return sx_error_new(SX_ERR_USAGE, "%s is no tracepoint with a format file",
				    cls ? cls->name : "a NULL class");
	/* Such fields are read from a sample, which a bare record lacks. */
	if (cls->field_count != format->member_count)
		return sx_error_advise(
			sx_error_new(SX_ERR_USAGE, "%s has fields outside its record", cls->name),
			"take the class from sx_formats_open()");
	if (size < format->min_size || size > SX_MAX_RECORD)
		return sx_error_new(size > SX_MAX_RECORD ? SX_ERR_LIMIT : SX_ERR_TRUNCATED,
				    "a record of %s has %u to %d bytes, not %zu", cls->name,
				    format->min_size, SX_MAX_RECORD, size);

	struct sx_event *event = (struct sx_event *)record;

	*event = (struct sx_event){ 0, cls, data ?: "", NULL, size, -1, -1, -1 };
	if (format->thread)
		event->tid = sx_field_int(event, format->thread);
	*out = event;
	return NULL;
}
