/* Reports, for the rest of the library. */
#pragma once

#include <sextant/report.h>

#include "base/buf.h"

/*
 * Append the tables of the text form as JSON, for a page to lay out:
 *   {notes: [text], tables: [{title, columns: [{name, numeric}], more, rows: [row]}]}
 * A row has its "cells" as text, and may have a bar's "share" from 0 to 1, a "tid", and the
 * "begin_ns" and "end_ns" of an outlier or of its longest duration. "more" counts rows left out.
 */
struct sx_error *sx_report_tables(struct sx_trace *trace, const char *name,
				  const struct sx_iter_options *select, struct sx_buf *out);
