/* The Trace Server Protocol, apart from HTTP. docs/protocol.md describes it. */
#pragma once

#include "server/request.h"

/* Answer a call, with JSON in @reply and an HTTP status. @path is what follows "tsp/api/". */
int sx_route(struct sx_catalog *catalog, const char *method, const char *path, const char *body,
	     struct sx_buf *reply);

typedef struct sx_error *sx_handler(struct sx_request *request);

/* catalog.c */
sx_handler sx_serve_traces, sx_serve_open_trace, sx_serve_experiments, sx_serve_open_experiment,
	sx_serve_one, sx_serve_delete;
/* experiment.c */
sx_handler sx_serve_outputs, sx_serve_status;
/* graph.c */
sx_handler sx_serve_tree, sx_serve_styles, sx_serve_states, sx_serve_arrows, sx_serve_tooltip,
	sx_serve_active;
/* chart.c */
sx_handler sx_serve_xy;
/* marks.c */
sx_handler sx_serve_categories, sx_serve_annotations;
/* table.c */
sx_handler sx_serve_columns, sx_serve_lines;
/* explain.c */
sx_handler sx_serve_report, sx_serve_why;
