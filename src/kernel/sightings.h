/* What the events of one stream tell about threads, for a recording with no task records. */
#pragma once

#include "kernel/parts.h"

struct sighting_rule {
	const struct sighting_kind *kind;
	const struct sx_field *texts[2], *numbers[3];
};

struct sightings {
	const struct view *view;
	unsigned kernel;
	/* Stretches in which a thread keeps its name, its process or its width. */
	SX_VEC(struct sighting_run {
		struct sx_task_change change;
		int64_t last;
	}) runs;
	struct sx_map open_runs; /* from a thread and a subject to an index of @runs, plus one */
	struct sx_pool names;
	int32_t executing; /* the thread whose next exit from a call ends its execve */
	int32_t settled; /* the thread that ran last, if its width was seen since it began to */
};

/* False: events of this class of the LTTng view tell nothing. */
bool sx_sighting_rule_for(const struct sx_class *cls, struct sighting_rule *out);

struct sightings sx_sightings_for(const struct view *view);
struct sx_error *sx_sightings_see(struct sightings *s, const struct sighting_rule *rule,
				  const struct sx_event *event);
struct sx_error *sx_sightings_weigh_call(struct sightings *s, const struct view_raw *raw,
					 const struct sx_event *event, uint64_t number);

SX_INLINE struct sx_error *sightings_see_call(struct sightings *s, const struct view_raw *raw,
					      const struct sx_event *event, uint64_t number)
{
	return event->tid == s->settled ? NULL : sx_sightings_weigh_call(s, raw, event, number);
}

struct sx_error *sx_sightings_note(const struct sightings *s, struct sx_tasks *tasks);
/* After all streams' notes: make @view->learnt. @counts is for each class of the trace. */
struct sx_error *sx_sightings_build(struct view *view, const uint64_t *counts);
void sx_sightings_fini(struct sightings *s);
