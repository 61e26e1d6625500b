/* An experiment's thread: it runs the analyses, and runs an XML file again when it is saved. */
#include <sys/resource.h>
#include <sys/stat.h>

#include "analysis/xml/result.h"
#include "base/workers.h"
#include "server/experiment.h"

enum { WATCH_MS = 100, BACKGROUND_NICENESS = 19 };

static void announce(struct sx_experiment *experiment)
{
	SX_LOCK(&experiment->lock);

	experiment->revision++;
	pthread_cond_broadcast(&experiment->changed);
}

/* After an error the slot keeps its views, so that a slip in an edit does not blank the page. */
static void publish(struct sx_experiment *experiment, struct sx_slot *slot, struct sx_group *group,
		    struct sx_error *error)
{
	struct sx_group *unused = error ? group : slot->group;

	if (!error)
		sx_vec_each(output, &group->outputs)
			output->version = experiment->revision;
	pthread_rwlock_wrlock(&experiment->slots_lock);
	sx_error_free(slot->error);
	slot->error = error;
	if (!error)
		slot->group = group;
	pthread_rwlock_unlock(&experiment->slots_lock);
	sx_group_closep(&unused);
	if (!error && !slot->name)
		experiment->kernel_group = group;
	announce(experiment);
}

static struct sx_error *say_unfit(struct sx_group *group, const char *name)
{
	SX_AUTO(sx_buf_fini) struct sx_buf text = {}, hint = {};

	sx_buf_printf(&text, "%s (%s) is not shown: the trace lacks its events",
		      sx_xml_title(group->xml), name);
	sx_buf_text(&hint, "record ");
	sx_xml_describe_events(group->xml, &hint);
	return sx_group_remark(group, "remark", sx_buf_string(&text), sx_buf_string(&hint));
}

/* With @counts, an analysis that nobody asked for runs only if the trace has its events. */
static struct sx_error *fill(struct sx_experiment *e, const struct sx_slot *slot,
			     const uint64_t *counts, struct sx_group *group)
{
	const struct sx_group *kernel_group = e->kernel_group;

	if (!slot->name)
		return sx_group_of_kernel(group, e->trace);
	SX_TRY(sx_xml_open(slot->name, &group->xml));
	if (counts && !sx_xml_fits(group->xml, e->trace, counts))
		return say_unfit(group, slot->name);
	SX_TRY(sx_group_of_xml(group, e->trace, slot - e->slots.items, !counts));

	struct sx_strings warnings = sx_xml_warnings(group->result);

	sx_vec_each(output, &group->outputs)
		output->is_optional = counts && kernel_group && kernel_group->kernel;
	for (size_t i = 0; i < warnings.count; i++)
		SX_TRY(sx_group_remark(group, counts ? "remark" : "warning", warnings.items[i],
				       NULL));
	return NULL;
}

static void load(struct sx_experiment *e, struct sx_slot *slot, const uint64_t *counts)
{
	if (sx_trace_is_stopped(e->trace))
		return;

	struct sx_group *group = calloc(1, sizeof(*group));

	publish(e, slot, group,
		group ? fill(e, slot, counts, group) ?: sx_group_finish(group, e->trace->jobs) :
			sx_error_nomem());
}

/* Editors save in place or by renaming, and either changes one of these. */
static uint64_t stamp_of(const char *path)
{
	struct stat status = {};

	stat(path, &status);

	int64_t facts[] = { status.st_ino, status.st_size, status.st_mtim.tv_sec,
			    status.st_mtim.tv_nsec };

	return sx_hash(facts, sizeof(facts)) | 1;
}

static void load_changed_files(struct sx_experiment *e)
{
	for (struct sx_slot *slot = e->slots.items; slot < e->slots.items + e->options->xml.count;
	     slot++) {
		uint64_t stamp = stamp_of(slot->name);

		if (stamp != slot->stamp)
			load(e, slot, NULL);
		slot->stamp = stamp;
	}
}

/* A failure here comes up again, and is reported, when the table is asked for. */
static void prepare_table(struct sx_experiment *experiment)
{
	SX_AUTO(sx_index_unlockp) struct sx_index *index = NULL;

	sx_error_free(sx_index_of_all(experiment, &index));
	experiment->has_table = true;
	announce(experiment);
}

static void load_shipped(struct sx_experiment *e, struct sx_slot *slot, struct sx_slot *end)
{
	SX_AUTO(sx_freep) uint64_t *counts = NULL;
	struct sx_error *error =
		slot < end ? sx_trace_count(e->trace, SX_NAMES_LTTNG, &counts) : NULL;

	if (error)
		publish(e, slot, NULL, error);
	for (; !error && slot < end; slot++)
		load(e, slot, counts);
}

void *sx_experiment_load(void *experiment)
{
	struct sx_experiment *e = experiment;
	struct sx_slot *kernel_slot = &e->slots.items[e->slots.count - 1];

	load(e, kernel_slot, NULL);
	prepare_table(e);
	load_changed_files(e);
	/* What nobody has asked for yet must not slow the first picture. This is for one thread. */
	setpriority(PRIO_PROCESS, gettid(), BACKGROUND_NICENESS);
	load_shipped(e, e->slots.items + e->options->xml.count, kernel_slot);
	e->is_loading = false;
	announce(e);
	while (e->options->xml.count && sx_experiment_wait(e, e->revision, WATCH_MS))
		load_changed_files(e);
	return NULL;
}
