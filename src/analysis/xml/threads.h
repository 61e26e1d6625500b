/* Which thread runs on each CPU, for events that do not say. */
#pragma once

#include "model/trace.h"
#include "state/history.h"

struct xml_thread {
	int32_t tid, pid; /* -1: unknown */
	int32_t priority;
	bool has_priority;
	struct sx_state name;
};

/* What an event says about one thread. Any field may be NULL. */
struct xml_thread_fields {
	const struct sx_field *tid, *pid, *priority, *name;
};

/* What the events of a class say about threads. */
struct xml_thread_news {
	struct xml_thread_fields threads[2];
	bool is_switch; /* the second thread runs from now on */
	uint32_t host; /* the source whose threads and CPUs the class means */
};

/* A zeroed table is empty. */
struct xml_threads {
	SX_VEC(struct xml_thread) all;
	struct sx_map by_id, by_cpu; /* host << 32 | the id or CPU, to a place in @all plus one */
};

/* False: the class says nothing. *@out is filled either way. */
bool sx_xml_thread_news(const struct sx_class *cls, struct xml_thread_news *out);
/* Names go into @history, and so does a failure. */
void sx_xml_threads_learn(struct xml_threads *threads, const struct xml_thread_news *news,
			  const struct sx_event *event, struct sx_history *history);
/* The thread of @event. As in Trace Compass, that of a switch is the one that comes in. */
struct xml_thread sx_xml_thread_of(const struct xml_threads *threads,
				   const struct xml_thread_news *news,
				   const struct sx_event *event);
void sx_xml_threads_fini(struct xml_threads *threads);
