/* The times of chosen events, by row number: for the table, the overview and the events' marks. */
#pragma once

#include "base/spool.h"
#include "model/scan.h"
#include "server/request.h"

struct sx_index_row {
	int64_t ts;
	int32_t cpu, tid;
};

struct sx_index_loss {
	int64_t ts;
	int32_t cpu;
	struct sx_loss loss;
};

struct sx_index {
	pthread_mutex_t lock;
	bool is_built;
	struct sx_buf key; /* stands for @choice */
	struct sx_iter_options choice;
	struct sx_arena arena; /* for @choice */
	struct sx_file file; /* a temporary one, so that the rows need not stay in memory */
	const struct sx_index_row *rows;
	size_t count;
	SX_VEC(struct sx_index_loss) losses; /* which are rows too, unless events are chosen */
};

/* An experiment keeps the index of all events, and that of the last choice. */
struct sx_indexes {
	struct sx_index all, chosen;
};

/* Lock the index of all events, and build it if need be. *@out is set even after a failure. */
struct sx_error *sx_index_of_all(struct sx_experiment *experiment, struct sx_index **out);
/* The same for the events that the parameters "events", "filter", "tids" and "cpus" choose. */
struct sx_error *sx_index_of_request(const struct sx_request *request, struct sx_index **out);
void sx_index_unlockp(struct sx_index **index);
void sx_index_fini(struct sx_index *index);

/* The first row at or after @time; the count if there is none. */
size_t sx_index_find(const struct sx_index *index, int64_t time);
