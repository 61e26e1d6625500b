/* Reports, for the rest of the library. */
#pragma once

#include <sextant/report.h>

#include "base/buf.h"

/* sx_report_write(), appending to @out. */
struct sx_error *sx_report_format(struct sx_trace *trace, const struct sx_iter_options *select,
				  const struct sx_report_options *options, struct sx_buf *out);
