/* The calls that explain a range of time, which the protocol lacks. */
#include "analysis/why/why.h"
#include "server/experiment.h"
#include "server/routes.h"

struct sx_error *sx_serve_why(struct sx_request *request)
{
	const struct sx_group *group = request->experiment->kernel_group;
	struct sx_why_options options = { sizeof(options), "", .json = true };

	if (!group || !group->kernel)
		return sx_error_new(SX_ERR_MISSING, "the threads' states are not known");
	SX_TRY(sx_request_text(request, "thread", &options.thread));
	if (sx_json_member(request->parameters, "requested_timerange")) {
		struct sx_window window;

		SX_TRY(sx_request_window(request, &window));
		options.has_begin = options.has_end = true;
		options.begin = window.begin;
		options.end = window.end;
	}
	return sx_why_explain(group->kernel, &options, request->reply);
}
