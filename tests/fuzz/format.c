/*
 * Format files, whose text also serves as a record of each.
 * Seeds: tests/fixtures/tracepoint/formats.txt tests/fixtures/tracepoint/corners.txt
 */
#include <sextant/format.h>

#include "fuzz.h"

static void try_class(const struct sx_class *cls, const uint8_t *data, size_t size)
{
	SX_AUTO(sx_buffer_fini) struct sx_buffer text = {};
	const struct sx_event *event = NULL;
	const struct sx_field *field;
	struct sx_record record;

	sx_error_free(sx_record_event(&record, cls, data, size, &event));
	for (size_t i = 0; (field = sx_class_field_at(cls, i)); i++) {
		sx_field_label(field, -1);
		if (event) {
			sx_event_label(event, field);
			sx_event_json(event, field, &text);
		}
	}
	if (event)
		sx_event_text(event, &text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct sx_format_options options = { .swap = size & 1, .long_bytes = size & 2 ? 4 : 8 };
	const struct sx_class *cls = NULL;
	struct sx_trace *trace = NULL;
	size_t tail = SX_MIN(size, 160);

	sx_error_free(sx_formats_parse((const char *)data, size, &options, &trace));
	while (trace && (cls = sx_trace_next_class(trace, SX_NAMES_NATIVE, NULL, cls)))
		try_class(cls, data + size - tail, tail);
	sx_trace_close(trace);
	return 0;
}
