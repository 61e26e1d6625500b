/* The calls that explain a range of time, which the protocol lacks. */
#include "analysis/report/report.h"
#include "analysis/why/why.h"
#include "server/experiment.h"
#include "server/routes.h"

static struct sx_error *take_range(const struct sx_request *request, bool *is_given, int64_t *begin,
				   int64_t *end)
{
	struct sx_window window = {};

	*is_given = sx_json_member(request->parameters, "requested_timerange");
	if (*is_given)
		SX_TRY(sx_request_window(request, &window));
	*begin = window.begin;
	*end = window.end;
	return NULL;
}

struct sx_error *sx_serve_report(struct sx_request *request)
{
	struct sx_iter_options select = { sizeof(select) };
	const char *kind = "";

	SX_TRY(sx_request_text(request, "kind", &kind));
	SX_TRY(take_range(request, &select.has_begin, &select.begin, &select.end));
	select.has_end = select.has_begin;
	return sx_report_tables(request->experiment->trace, kind, &select, request->reply);
}

struct sx_error *sx_serve_why(struct sx_request *request)
{
	const struct sx_group *group = request->experiment->kernel_group;
	struct sx_why_options options = { sizeof(options), "", .json = true };

	if (!group || !group->kernel)
		return sx_error_new(SX_ERR_MISSING, "the threads' states are not known");
	SX_TRY(sx_request_text(request, "thread", &options.thread));
	SX_TRY(take_range(request, &options.has_begin, &options.begin, &options.end));
	options.has_end = options.has_begin;
	return sx_why_explain(group->kernel, &options, request->reply);
}
