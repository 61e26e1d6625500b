#include "analysis/why/explanation.h"

static void explanation_fini(struct sx_explanation *explanation)
{
	sx_vec_fini(&explanation->namesakes);
	sx_vec_fini(&explanation->parts);
	sx_pool_fini(&explanation->descriptions);
	sx_vec_fini(&explanation->path);
}

struct sx_error *sx_why_explain(const struct sx_kernel *kernel,
				const struct sx_why_options *options, struct sx_buf *out)
{
	SX_AUTO(explanation_fini) struct sx_explanation explanation = { kernel };
	struct sx_why_options own;

	sx_options_copy(&own, sizeof(own), options);
	SX_TRY(sx_explanation_choose(&explanation, &own));
	SX_TRY(sx_explanation_build(&explanation));
	if (own.json)
		sx_explanation_json(&explanation, out);
	else
		sx_explanation_text(&explanation, own.all, out);
	return out->failed ? sx_error_nomem() : NULL;
}

struct sx_error *sx_why(struct sx_trace *trace, const struct sx_why_options *options, char **out)
{
	SX_AUTO(sx_kernel_closep) struct sx_kernel *kernel = NULL;
	SX_AUTO(sx_buf_fini) struct sx_buf text = {};

	SX_TRY(sx_kernel_open(trace, true, &kernel));
	SX_TRY(sx_why_explain(kernel, options, &text));
	*out = SX_NEED(strdup(sx_buf_string(&text)));
	return NULL;
}
