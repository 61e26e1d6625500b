#include "analysis/xml/output.h"

#include "base/escape.h"
#include "state/query.h"

enum { FLUSH_SIZE = 1 << 16 };

struct sx_error *sx_xml_output_init(struct xml_output *out,
				    const struct sx_xml_write_options *options,
				    const struct sx_history *history, int fd)
{
	struct sx_xml_write_options own;
	char time[SX_NUMBER_ROOM];

	sx_options_copy(&own, sizeof(own), options);
	*out = (struct xml_output){ fd, own.tsv, own.has_begin ? own.begin : INT64_MIN,
				    own.has_end ? own.end : INT64_MAX,
				    sx_put_seconds(time, history ? history->end : 0) - time };
	return history ? sx_history_check_times(history, out->begin, out->end) : NULL;
}

void sx_xml_output_fini(struct xml_output *out)
{
	sx_buf_fini(&out->text);
	sx_buf_fini(&out->cell);
}

void sx_xml_put_cell(struct xml_output *out, int width, const char *text)
{
	struct sx_span span = sx_span_of(text);
	size_t padding = SX_MAX((size_t)abs(width), span.size) - span.size;

	sx_buf_repeat(&out->text, ' ', width > 0 ? padding : 0);
	sx_escape_terminal(&out->text, span);
	sx_buf_repeat(&out->text, ' ', width > 0 ? 2 : padding + 2);
	out->cell.size = 0;
}

void sx_xml_put_time(struct xml_output *out, int64_t time)
{
	sx_buf_seconds(&out->cell, time);
	sx_xml_put_cell(out, out->time_width, sx_buf_string(&out->cell));
}

void sx_xml_put_duration(struct xml_output *out, int64_t duration)
{
	sx_buf_duration(&out->cell, duration);
	sx_xml_put_cell(out, XML_DURATION_WIDTH, sx_buf_string(&out->cell));
}

struct sx_error *sx_xml_end_line(struct xml_output *out)
{
	while (!out->tsv && out->text.size && out->text.data[out->text.size - 1] == ' ')
		out->text.size--;
	sx_buf_char(&out->text, '\n');
	return out->text.size < FLUSH_SIZE ? NULL : sx_xml_flush(out);
}

struct sx_error *sx_xml_flush(struct xml_output *out)
{
	return out->cell.failed ? sx_error_nomem() :
				  sx_buf_flush(&out->text, out->fd, "the output");
}
