/*
 * Learn what a field's value means in many records: labels sextant|libtraceevent FORMAT FIELD COUNT
 * VALUE... With libtraceevent, the only way is to render the event.
 */
#include <event-parse.h>
#include <sextant/sextant.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RECORDS = 64, RECORD_BYTES = 128, FIRST_VALUE = 5 };

static unsigned char records[RECORDS][RECORD_BYTES];

static size_t with_sextant(const char *format, size_t size, const char *name, long count)
{
	const struct sx_event *event;
	struct sx_record record;
	struct sx_trace *trace;
	size_t sum = 0;

	if (sx_formats_parse(format, size, NULL, &trace))
		return 0;

	const struct sx_class *cls = sx_trace_next_class(trace, SX_NAMES_NATIVE, NULL, NULL);
	const struct sx_field *field = sx_class_field(cls, name);

	for (long i = 0; i < count; i++) {
		if (sx_record_event(&record, cls, records[i % RECORDS], RECORD_BYTES, &event))
			return 0;
		sum += *(sx_event_label(event, field) ?: "");
	}
	sx_trace_close(trace);
	return sum;
}

static size_t with_libtraceevent(struct tep_handle *tep, long count)
{
	struct trace_seq text;
	size_t sum = 0;

	trace_seq_init(&text);
	for (long i = 0; i < count; i++) {
		struct tep_record record = { .data = records[i % RECORDS], .size = RECORD_BYTES };

		trace_seq_reset(&text);
		tep_print_event(tep, &text, &record, "%s", TEP_PRINT_INFO);
		sum += text.len;
	}
	trace_seq_destroy(&text);
	return sum;
}

static void store(unsigned char *record, const struct tep_format_field *field, uint64_t value)
{
	for (int i = 0; i < field->size; i++)
		record[field->offset + i] = value >> 8 * i;
}

int main(int argc, char **argv)
{
	static char format[1 << 16];
	FILE *file = argc > FIRST_VALUE ? fopen(argv[2], "r") : NULL;
	size_t size = file ? fread(format, 1, sizeof(format), file) : 0;
	struct tep_handle *tep = tep_alloc();
	struct tep_format_field *field;
	struct tep_event *event;

	tep_set_long_size(tep, 8);
	tep_set_file_bigendian(tep, TEP_LITTLE_ENDIAN);
	if (!size || tep_parse_format(tep, &event, format, size, "bench") ||
	    !(field = tep_find_field(event, argv[3]))) {
		fputs("usage: labels sextant|libtraceevent FORMAT FIELD COUNT VALUE...\n", stderr);
		return 2;
	}
	for (int i = 0; i < RECORDS; i++) {
		store(records[i], tep_find_common_field(event, "common_type"), event->id);
		store(records[i], field,
		      strtoull(argv[FIRST_VALUE + i % (argc - FIRST_VALUE)], NULL, 0));
	}

	long count = strtol(argv[4], NULL, 10);
	size_t sum = strcmp(argv[1], "sextant") ? with_libtraceevent(tep, count) :
						  with_sextant(format, size, argv[3], count);

	tep_free(tep);
	return !sum;
}
