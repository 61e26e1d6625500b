/* One call of the protocol: reading its parameters and writing its reply. */
#pragma once

#include "base/buf.h"

enum { SX_MAX_BODY = 1 << 20, SX_MAX_REPLY = 256 << 20, SX_MAX_COLUMNS = 1 << 15 };

struct json_object;

struct sx_request {
	struct sx_catalog *catalog;
	struct sx_experiment *experiment; /* the trace or experiment that the path names */
	const struct sx_output *output; /* the output that it names */
	struct json_object *parameters; /* may be NULL */
	struct sx_buf *reply;
};

/* The times from @begin up to @end, which is later, cut into columns of at least 1 ns. */
struct sx_window {
	int64_t begin, end;
	uint32_t columns;
};

static inline uint64_t sx_window_span(const struct sx_window *window)
{
	return (uint64_t)window->end - window->begin;
}

/* Where a column starts. The one after the last starts at the end. */
static inline int64_t sx_window_edge(const struct sx_window *window, uint32_t column)
{
	uint64_t span = sx_window_span(window), count = window->columns;

	return sx_wrap_add(window->begin, span / count * column + span % count * column / count);
}

/* The column that holds @time, which must be inside. */
uint32_t sx_window_column(const struct sx_window *window, int64_t time);

/* A member of an object; NULL if there is none, or @object is something else. */
struct json_object *sx_json_member(struct json_object *object, const char *name);

/* These leave *@out alone if the parameter is not given, and fail if it has another type. */
struct sx_error *sx_request_int(const struct sx_request *request, const char *name, int64_t *out);
struct sx_error *sx_request_text(const struct sx_request *request, const char *name,
				 const char **out);
bool sx_request_flag(const struct sx_request *request, const char *name);

/* A checked list of integers or of strings, which is empty if it was not given. */
struct sx_list {
	struct json_object *array;
	size_t count;
};

struct sx_error *sx_request_ints(const struct sx_request *request, const char *name,
				 struct sx_list *out);
struct sx_error *sx_request_texts(const struct sx_request *request, const char *name,
				  struct sx_list *out);
int64_t sx_list_int(struct sx_list list, size_t index);
const char *sx_list_text(struct sx_list list, size_t index);
/* The whole list as text, which lives as long as the request. */
const char *sx_list_json(struct sx_list list);

/* "requested_timerange", which must be there. */
struct sx_error *sx_request_window(const struct sx_request *request, struct sx_window *out);

/*
 * Append JSON. In @format, ' stands for ", %s for an escaped string (NULL: ""), %d, %u, %jd and
 * %zu for integers, and %f for a double. A leading comma is left out where nothing is before it.
 */
void sx_reply(struct sx_buf *out, const char *format, ...) SX_PRINTF(2, 3);
/* A reply about an output starts with this, goes on with its model, and ends with "}". */
#define SX_COMPLETED "{'status':'COMPLETED','statusMessage':'Completed','model':"
/* Fails once the reply is too large. Loops whose length the client chooses call it. */
struct sx_error *sx_reply_check(const struct sx_buf *out);
