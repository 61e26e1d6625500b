#include "server/experiment.h"

#include <errno.h>
#include <sextant/xml.h>

#include "base/workers.h"
#include "server/routes.h"

static struct sx_error *open_trace(struct sx_experiment *experiment, struct sx_strings paths)
{
	struct sx_open_options options;

	sx_options_copy(&options, sizeof(options), experiment->options->open);
	options.stop = &experiment->is_stopped;
	options.live = false;
	/* These name the first trace's files and events, and would be errors in any other. */
	if (experiment->options->trace)
		options.offsets = options.casts = (struct sx_strings){};
	return sx_trace_open_many(paths, &options, &experiment->trace);
}

struct sx_error *sx_experiment_open(const struct sx_server_options *options, const char *name,
				    struct sx_strings paths, struct sx_experiment **out)
{
	SX_AUTO(sx_experiment_dropp) struct sx_experiment *e = SX_NEED(malloc(sizeof(*e)));

	*e = (struct sx_experiment){
		.holders = 1,
		.options = options,
		.trace = paths.count ? NULL : options->trace,
		.indexes = { { PTHREAD_MUTEX_INITIALIZER }, { PTHREAD_MUTEX_INITIALIZER } },
		.slots_lock = PTHREAD_RWLOCK_INITIALIZER,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	e->name = SX_NEED(strdup(name));
	e->path = SX_NEED(strdup(paths.count ? paths.items[0] : name));
	if (paths.count)
		SX_TRY(open_trace(e, paths));
	SX_TRY(sx_trace_range(e->trace, &e->begin, &e->end));
	*out = SX_MOVE(e);
	return NULL;
}

static bool is_listed(struct sx_strings names, const char *name)
{
	for (size_t i = 0; i < names.count; i++)
		if (!strcmp(names.items[i], name))
			return true;
	return false;
}

/* The user's files come first, and the long list of threads last. */
struct sx_error *sx_experiment_start(struct sx_experiment *e)
{
	struct sx_strings files = e->options->xml;

	for (size_t i = 0; i < files.count; i++)
		SX_NEED(sx_vec_push(&e->slots, (struct sx_slot){ files.items[i] }));
	for (size_t i = 0; sx_xml_shipped(i); i++)
		if (!is_listed(files, sx_xml_shipped(i)))
			SX_NEED(sx_vec_push(&e->slots, (struct sx_slot){ sx_xml_shipped(i) }));
	SX_NEED(sx_vec_add(&e->slots));
	e->is_loading = true;
	errno = pthread_create(&e->loader, NULL, sx_experiment_load, e);
	e->has_loader = !errno;
	return e->has_loader ? NULL : sx_error_errno("cannot start a thread");
}

void sx_experiment_stop(struct sx_experiment *experiment)
{
	SX_LOCK(&experiment->lock);

	__atomic_store_n(&experiment->is_stopped, 1, __ATOMIC_RELAXED);
	pthread_cond_broadcast(&experiment->changed);
}

bool sx_experiment_wait(struct sx_experiment *e, int64_t revision, int milliseconds)
{
	struct timespec until;
	SX_LOCK(&e->lock);

	clock_gettime(CLOCK_MONOTONIC, &until);
	until.tv_nsec += milliseconds % 1000 * 1000000L;
	until.tv_sec += milliseconds / 1000 + until.tv_nsec / 1000000000;
	until.tv_nsec %= 1000000000;
	while (!e->is_stopped && e->revision == revision)
		if (pthread_cond_clockwait(&e->changed, &e->lock, CLOCK_MONOTONIC, &until))
			break;
	return !e->is_stopped;
}

struct sx_experiment *sx_experiment_hold(struct sx_experiment *experiment)
{
	experiment->holders++;
	return experiment;
}

void sx_members_fini(sx_members *members)
{
	sx_vec_each(member, members)
		sx_experiment_dropp(member);
	sx_vec_fini(members);
}

void sx_experiment_dropp(struct sx_experiment **experiment)
{
	struct sx_experiment *e = SX_MOVE(*experiment);

	if (!e || --e->holders)
		return;
	sx_experiment_stop(e);
	if (e->has_loader)
		pthread_join(e->loader, NULL);
	sx_vec_each(slot, &e->slots) {
		sx_group_closep(&slot->group);
		sx_error_free(slot->error);
	}
	sx_vec_fini(&e->slots);
	sx_index_fini(&e->indexes.all);
	sx_index_fini(&e->indexes.chosen);
	if (e->trace != e->options->trace)
		sx_trace_close(e->trace);
	sx_members_fini(&e->members);
	free(e->name);
	free(e->path);
	free(e);
}

static void unlock_slots(struct sx_experiment **experiment)
{
	pthread_rwlock_unlock(&(*experiment)->slots_lock);
}

/* Keep the slots as they are until the end of the scope. */
#define READ_SLOTS(experiment)                                   \
	SX_AUTO(unlock_slots)                                    \
	__attribute__((unused)) struct sx_experiment *reading_ = \
		(pthread_rwlock_rdlock(&(experiment)->slots_lock), (experiment))

/* These need no analysis. The histogram's one row is plotted from the index. */
static const struct sx_graph_row histogram_row = { "Events", NULL, -1,
						   -1,	     -1,   &(struct sx_row_kind){} };
static const struct sx_output fixed_outputs[] = {
	{ "events", "Events", "Every event, with its interpreted values", SX_OUTPUT_TABLE },
	{ SX_HISTOGRAM_ID, "Histogram", "The number of events over time", SX_OUTPUT_XY,
	  .open_depth = -1, .rows = { (struct sx_graph_row *)&histogram_row, 1 } },
};

static const struct sx_output *output_at(const struct sx_experiment *experiment, size_t place)
{
	if (place < SX_COUNT(fixed_outputs))
		return &fixed_outputs[place];
	place -= SX_COUNT(fixed_outputs);
	sx_vec_each(slot, &experiment->slots) {
		size_t count = slot->group ? slot->group->outputs.count : 0;

		if (place < count)
			return &slot->group->outputs.items[place];
		place -= count;
	}
	return NULL;
}

struct sx_error *sx_experiment_serve(struct sx_request *request, const char *id,
				     struct sx_error *(*serve)(struct sx_request *request))
{
	READ_SLOTS(request->experiment);

	for (size_t i = 0; (request->output = output_at(request->experiment, i)); i++)
		if (!strcmp(request->output->id, id))
			return serve(request);
	return sx_error_new(SX_ERR_MISSING, "no such output: %s", id);
}

static void put_outputs(const struct sx_experiment *experiment, struct sx_buf *reply)
{
	static const char *const types[] = { "TIME_GRAPH", "TREE_TIME_XY", "TABLE" };
	const struct sx_output *output;

	sx_reply(reply, "[");
	for (size_t i = 0; (output = output_at(experiment, i)); i++) {
		sx_reply(reply, ",{'id':%s,'name':%s,'description':%s,'type':%s", output->id,
			 output->name, output->description, types[output->type]);
		sx_reply(reply, ",'version':%u,'optional':%d}", output->version,
			 output->is_optional);
	}
	sx_reply(reply, "]");
}

static struct sx_error *closed_error(void)
{
	return sx_error_new(SX_ERR_MISSING, "the trace has been closed");
}

/* The editor asks only once, so it must wait for the whole list. */
struct sx_error *sx_serve_outputs(struct sx_request *request)
{
	struct sx_experiment *e = request->experiment;

	for (int64_t revision = e->revision; e->is_loading; revision = e->revision)
		if (!sx_experiment_wait(e, revision, 1000))
			return closed_error();

	READ_SLOTS(e);

	put_outputs(e, request->reply);
	return NULL;
}

static void put_remark(struct sx_buf *reply, struct sx_remark remark)
{
	sx_reply(reply, ",{'kind':%s,'text':%s,'hint':%s}", remark.kind, remark.text, remark.hint);
}

static void put_note(enum sx_note_kind kind, const char *text, void *reply)
{
	put_remark(reply,
		   (struct sx_remark){ kind == SX_NOTE_REMARK ? "remark" : "warning", text, "" });
}

/* A client that gives the revision it knows gets its reply when there is news, or soon anyway. */
struct sx_error *sx_serve_status(struct sx_request *request)
{
	struct sx_experiment *e = request->experiment;
	struct sx_buf *reply = request->reply;
	int64_t known = -1;

	SX_TRY(sx_request_int(request, "revision", &known));
	if (!sx_experiment_wait(e, known, e->is_loading ? 200 : 2000))
		return closed_error();

	READ_SLOTS(e);

	sx_reply(reply, "{'revision':%jd,'loading':%d,'hasTable':%d,'progress':%f,'notes':[",
		 (int64_t)e->revision, (int)e->is_loading, (int)e->has_table,
		 sx_trace_progress(e->trace));
	sx_trace_notes(e->trace, put_note, reply);
	sx_vec_each(slot, &e->slots) {
		if (slot->error)
			put_remark(reply,
				   (struct sx_remark){ "error", sx_error_message(slot->error),
						       sx_error_hint(slot->error) });
		if (slot->group)
			sx_vec_each(remark, &slot->group->remarks)
				put_remark(reply, *remark);
	}
	sx_reply(reply, "],'outputs':");
	put_outputs(e, reply);
	sx_reply(reply, "}");
	return NULL;
}
