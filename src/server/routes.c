#include "server/routes.h"

#include <json.h>
#include <sys/utsname.h>

#include "server/catalog.h"

enum { MAX_DEPTH = 16, MAX_NAME = 256 };

static struct sx_error *serve_health(struct sx_request *request)
{
	sx_reply(request->reply, "{'status':'UP'}");
	return NULL;
}

static struct sx_error *serve_identifier(struct sx_request *request)
{
	struct utsname system = {};

	uname(&system);
	sx_reply(request->reply, "{'productId':'sextant','version':%s,'os':%s,'osArch':%s}",
		 sx_version(), system.sysname, system.machine);
	return NULL;
}

static struct sx_error *serve_marker_sets(struct sx_request *request)
{
	sx_reply(request->reply, SX_COMPLETED "[]}");
	return NULL;
}

#define OUTPUTS "experiments/*/outputs"

/* The first * is a UUID, and the second an output's id. */
static const struct route {
	const char *method, *pattern;
	sx_handler *serve;
} routes[] = {
	{ "GET", "health", serve_health },
	{ "GET", "identifier", serve_identifier },
	{ "GET", "traces", sx_serve_traces },
	{ "POST", "traces", sx_serve_open_trace },
	{ "GET", "traces/*", sx_serve_one },
	{ "DELETE", "traces/*", sx_serve_delete },
	{ "GET", "experiments", sx_serve_experiments },
	{ "POST", "experiments", sx_serve_open_experiment },
	{ "GET", "experiments/*", sx_serve_one },
	{ "DELETE", "experiments/*", sx_serve_delete },
	{ "GET", OUTPUTS, sx_serve_outputs },
	{ "GET", OUTPUTS "/markerSets", serve_marker_sets },
	{ "POST", OUTPUTS "/*/style", sx_serve_styles },
	{ "GET", OUTPUTS "/*/annotations", sx_serve_categories },
	{ "POST", OUTPUTS "/*/annotations", sx_serve_annotations },
	{ "POST", OUTPUTS "/timeGraph/*/tree", sx_serve_tree },
	{ "POST", OUTPUTS "/timeGraph/*/states", sx_serve_states },
	{ "POST", OUTPUTS "/timeGraph/*/arrows", sx_serve_arrows },
	{ "POST", OUTPUTS "/timeGraph/*/tooltip", sx_serve_tooltip },
	{ "POST", OUTPUTS "/XY/*/tree", sx_serve_tree },
	{ "POST", OUTPUTS "/XY/*/xy", sx_serve_xy },
	{ "POST", OUTPUTS "/table/*/columns", sx_serve_columns },
	{ "POST", OUTPUTS "/table/*/lines", sx_serve_lines },
	/* What the protocol lacks. */
	{ "POST", OUTPUTS "/timeGraph/*/active", sx_serve_active },
	{ "POST", "experiments/*/status", sx_serve_status },
	{ "POST", "experiments/*/report", sx_serve_report },
	{ "POST", "experiments/*/why", sx_serve_why },
};

struct names {
	char items[2][MAX_NAME];
	size_t count;
};

static bool matches(const char *pattern, const char *path, struct names *names)
{
	for (names->count = 0; *pattern; pattern++) {
		size_t length = *pattern == '*' ? strcspn(path, "/") : *pattern == *path;

		if (!length || length >= MAX_NAME)
			return false;
		if (*pattern == '*')
			*(char *)mempcpy(names->items[names->count++], path, length) = '\0';
		path += length;
	}
	return !*path;
}

static void json_putp(struct json_object **object)
{
	json_object_put(*object);
}

static struct sx_error *parse(const char *body, struct json_object **out)
{
	struct json_tokener *tokener = SX_NEED(json_tokener_new_ex(MAX_DEPTH));
	struct sx_error *error = NULL;

	*out = json_tokener_parse_ex(tokener, body, strlen(body) + 1);
	if (json_tokener_get_error(tokener) != json_tokener_success)
		error = sx_error_new(SX_ERR_USAGE, "the request is not JSON: %s at byte %zu",
				     json_tokener_error_desc(json_tokener_get_error(tokener)),
				     json_tokener_get_parse_end(tokener));
	json_tokener_free(tokener);
	return error;
}

static struct sx_error *follow(const struct route *route, const struct names *names,
			       const char *body, struct sx_request *request)
{
	SX_AUTO(json_putp) struct json_object *document = NULL;
	SX_AUTO(sx_experiment_dropp) struct sx_experiment *experiment = NULL;

	if (*body)
		SX_TRY(parse(body, &document));
	request->parameters = sx_json_member(document, "parameters");
	if (names->count)
		SX_TRY(sx_catalog_find(request->catalog, sx_starts_with(route->pattern, "traces"),
				       names->items[0], &experiment));
	request->experiment = experiment;
	if (names->count < 2)
		return route->serve(request);
	return sx_experiment_serve(request, names->items[1], route->serve);
}

static struct sx_error *dispatch(const char *method, const char *path, const char *body,
				 struct sx_request *request)
{
	struct names names;

	for (const struct route *route = routes; route < routes + SX_COUNT(routes); route++)
		if (!strcmp(route->method, method) && matches(route->pattern, path, &names))
			return follow(route, &names, body, request) ?:
								      sx_reply_check(request->reply);
	return sx_error_new(SX_ERR_MISSING, "no such call: %s %s", method, path);
}

/* The editor retries for ever after 409, and takes the server for dead above 501. */
static int status_of(enum sx_error_code code)
{
	switch (code) {
	case SX_ERR_USAGE:
	case SX_ERR_LIMIT:
		return 400;
	case SX_ERR_MISSING:
		return 404;
	case SX_ERR_FORMAT:
	case SX_ERR_TRUNCATED:
		return 406;
	default:
		return 500;
	}
}

int sx_route(struct sx_catalog *catalog, const char *method, const char *path, const char *body,
	     struct sx_buf *reply)
{
	struct sx_request request = { catalog, .reply = reply };
	SX_AUTO(sx_error_freep) struct sx_error *error = dispatch(method, path, body, &request);

	if (!error)
		return 200;
	sx_buf_fini(reply);
	sx_reply(reply, "{'title':%s,'details':%s}", sx_error_message(error), sx_error_hint(error));
	return status_of(sx_error_code(error));
}
