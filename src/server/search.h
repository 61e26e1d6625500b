/* The editor's search in the table: a regular expression for some columns, all of which must match.
 */
#pragma once

#include <regex.h>

#include "server/lines.h"

/* A zeroed one matches nothing. */
struct sx_search {
	unsigned columns; /* a bit for each pattern that is compiled */
	regex_t patterns[SX_CELL_COUNT];
	struct sx_buf cell;
};

/* From "table_search_expressions". Also needs sx_search_fini() after a failure. */
struct sx_error *sx_search_init(struct sx_search *search, const struct sx_request *request);
void sx_search_fini(struct sx_search *search);
bool sx_search_matches(struct sx_search *search, const struct sx_event *event);
/* Move *@row to the nearest match, which may be itself, or to the index's count if there is none.
 */
struct sx_error *sx_search_find(struct sx_search *search, const struct sx_experiment *experiment,
				const struct sx_index *index, bool is_backward, size_t *row);
