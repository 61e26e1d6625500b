#include "api/readers.h"

#include "read/formats/formats.h"

extern const struct sx_reader sx_perf_reader, sx_trace_dat_reader, sx_ctf_reader, sx_rtems_reader,
	sx_rtems_log_reader, sx_trace_text_reader;

static const struct sx_reader *const readers[] = {
	&sx_formats_reader, &sx_perf_reader,	   &sx_trace_dat_reader, &sx_ctf_reader,
	&sx_rtems_reader,   &sx_trace_text_reader, &sx_rtems_log_reader,
};

const struct sx_reader *sx_reader_for(const struct sx_input *input, bool with_text)
{
	for (size_t i = 0; i < SX_COUNT(readers); i++)
		if ((with_text || !readers[i]->is_text) && readers[i]->probe(input))
			return readers[i];
	return NULL;
}
