/* What the writers of segments and of views share. */
#pragma once

#include "analysis/xml/result.h"
#include "base/number.h"

struct xml_output {
	int fd;
	bool tsv;
	int64_t begin, end; /* of what is wanted */
	int time_width;
	struct sx_buf text, cell;
};

enum { XML_DURATION_WIDTH = 10, XML_WIDEST_NAME = 48 };

/* Fails if the times that @options asks for are outside @history, which may be NULL. */
struct sx_error *sx_xml_output_init(struct xml_output *out,
				    const struct sx_xml_write_options *options,
				    const struct sx_history *history, int fd);
void sx_xml_output_fini(struct xml_output *out);

/* Cells of a table for people. A negative @width aligns to the left. */
void sx_xml_put_cell(struct xml_output *out, int width, const char *text);
void sx_xml_put_time(struct xml_output *out, int64_t time);
void sx_xml_put_duration(struct xml_output *out, int64_t duration);
/* End a line, and write the text if there is enough. */
struct sx_error *sx_xml_end_line(struct xml_output *out);
struct sx_error *sx_xml_flush(struct xml_output *out);
