/* The viewer: a page and the Trace Server Protocol, served on the loopback address. */
#ifndef SEXTANT_SERVER_H
#define SEXTANT_SERVER_H

#include <sextant/trace.h>

struct sx_server;

/** Zero is the default of every member. Set @size as for sx_open_options. */
struct sx_server_options {
	size_t size;
	unsigned port; /* 0: any free one */
	const char
		*secret; /* the first part of every path: letters, digits, - and _; NULL: random */
	/* These are borrowed until the server closes. */
	struct sx_trace *trace; /* to show at once, or NULL; clients can open more */
	struct sx_strings paths; /* from which @trace was opened, for its name */
	struct sx_strings xml; /* XML files or names of shipped analyses, for every trace */
	const struct sx_open_options *open; /* for the traces that clients open */
	enum sx_names names; /* of the events in the table */
};

/** Start to serve, on threads of the server's own. @options may be NULL. */
SX_API struct sx_error *sx_server_open(const struct sx_server_options *options,
				       struct sx_server **out);
/** "http://127.0.0.1:PORT/SECRET/", which lives as long as @server. */
SX_API const char *sx_server_url(const struct sx_server *server);
/** Waits for work on the borrowed trace, so set its stop flag first. NULL is allowed. */
SX_API void sx_server_close(struct sx_server *server);

#endif
