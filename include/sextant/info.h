/* What a trace holds. */
#ifndef SEXTANT_INFO_H
#define SEXTANT_INFO_H

#include <sextant/trace.h>

/**
 * Write to @fd where the trace comes from, its events and losses, the analyses that it can feed,
 * and the record commands for the others: as text for people, or as one JSON object.
 */
SX_API struct sx_error *sx_trace_info(struct sx_trace *trace, bool as_json, int fd);

#endif
