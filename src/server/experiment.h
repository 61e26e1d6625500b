/*
 * An experiment, which is the protocol's word for traces on one timeline. A thread of its own
 * runs the analyses, publishes each one's outputs when they are whole, and then watches the XML
 * files. What the protocol calls a trace is the same thing, never started.
 */
#pragma once

#include <sextant/server.h>

#include "server/index.h"
#include "server/output.h"

/* The editor shows its overview only for this id. */
#define SX_HISTOGRAM_ID "org.eclipse.tracecompass.internal.tmf.core.histogram.HistogramDataProvider"

typedef SX_VEC(struct sx_experiment *) sx_members;

/* The place of one analysis among the outputs. */
struct sx_slot {
	const char *name; /* of an XML file or a shipped analysis; NULL for the kernel's state */
	struct sx_group *group; /* the last that was made, or NULL */
	struct sx_error *error; /* of the last attempt */
	uint64_t stamp; /* of the file when it was read */
};

struct sx_experiment {
	atomic_int holders;
	char uuid[40];
	char *name;
	char *path;
	bool is_trace;
	sx_members members; /* none in the one that the server was opened with */
	const struct sx_server_options *options;
	struct sx_trace *trace;
	int64_t begin, end;
	atomic_size_t event_count; /* 0 until known */
	struct sx_indexes indexes;
	_Atomic(const struct sx_group *) kernel_group; /* never replaced once set */

	pthread_t loader;
	bool has_loader;
	atomic_bool is_loading, has_table;
	pthread_rwlock_t slots_lock; /* held while an output is read */
	SX_VEC(struct sx_slot) slots;

	pthread_mutex_t lock; /* for the next three */
	pthread_cond_t changed;
	_Atomic int64_t revision; /* counts changes of the slots */
	volatile sig_atomic_t is_stopped;
};

/* Open @paths or, if there are none, borrow @options->trace. @options is borrowed too. */
struct sx_error *sx_experiment_open(const struct sx_server_options *options, const char *name,
				    struct sx_strings paths, struct sx_experiment **out);
struct sx_error *sx_experiment_start(struct sx_experiment *experiment);
void sx_experiment_stop(struct sx_experiment *experiment);
struct sx_experiment *sx_experiment_hold(struct sx_experiment *experiment);
/* The last holder's drop closes it. Leaves NULL behind. */
void sx_experiment_dropp(struct sx_experiment **experiment);
void sx_members_fini(sx_members *members);

/* The loader's thread. */
void *sx_experiment_load(void *experiment);
/* Wait until the revision is no longer @revision. False: the experiment was stopped. */
bool sx_experiment_wait(struct sx_experiment *experiment, int64_t revision, int milliseconds);

/* Call @serve with @request->output set to the output @id, which cannot go away meanwhile. */
struct sx_error *sx_experiment_serve(struct sx_request *request, const char *id,
				     struct sx_error *(*serve)(struct sx_request *request));
