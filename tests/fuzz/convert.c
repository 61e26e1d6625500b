/*
 * Whatever opens must convert to CTF that reads back whole.
 * Seeds: tests/fixtures/perf/[a-z]*.data tests/fixtures/ftrace/[gpt]*.txt
 */
#include <ftw.h>
#include <sextant/convert.h>

#include "fuzz.h"

static void require_no_damage(enum sx_note_kind kind, const char *text, void *context)
{
	if (kind == SX_NOTE_DAMAGE) {
		fprintf(stderr, "%s\n", text);
		abort();
	}
}

static void read_back(const char *path, uint64_t events)
{
	struct sx_open_options options = { .jobs = 1 };
	struct sx_trace *trace;
	struct sx_iter *iter = NULL;
	struct sx_error *error =
		sx_trace_open_many((struct sx_strings){ &path, 1 }, &options, &trace);

	if (error || (error = sx_iter_open(trace, NULL, &iter)))
		require_no_damage(SX_NOTE_DAMAGE, sx_error_message(error), NULL);
	while (sx_iter_next(iter))
		events--;
	sx_trace_notes(trace, require_no_damage, NULL);
	if (events)
		require_no_damage(SX_NOTE_DAMAGE, "the number of events differs", NULL);
	sx_iter_close(iter);
	sx_trace_close(trace);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	return remove(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = fuzz_file(data, size);
	char folder[] = "/tmp/sextant-fuzz-XXXXXX";
	struct sx_open_options options = { .jobs = 1 };
	struct sx_trace *trace = NULL;
	uint64_t events;

	sx_error_free(sx_trace_open_many((struct sx_strings){ &path, 1 }, &options, &trace));
	if (trace && mkdtemp(folder)) {
		struct sx_convert_options format = { .format = size % 2 };
		SX_AUTO(sx_error_freep)
		struct sx_error *error = sx_trace_convert(trace, NULL, &format, folder, &events);

		if (!error)
			read_back(folder, events);
		nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	}
	sx_trace_close(trace);
	return 0;
}
