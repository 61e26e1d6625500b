/* Which thread ran on each CPU, for LTTng recordings without a `tid` context. */
#pragma once

#include "base/map.h"
#include "model/trace.h"

struct sx_sql_turn {
	int64_t since; /* it holds for the events after this time */
	int32_t tid, name; /* -1: unknown */
};

/* A zeroed one is empty. */
struct sx_sql_turns {
	struct sx_map places; /* from a source and a CPU to a place in @cpus, plus one */
	SX_VEC(struct sx_sql_cpu { SX_VEC(struct sx_sql_turn) turns; }) cpus;
	struct sx_pool names;
	bool is_loaded;
};

bool sx_sql_lacks_thread(const struct sx_class *cls);
/* Read the switches, unless that has been done. */
struct sx_error *sx_sql_turns_load(struct sx_sql_turns *turns, struct sx_trace *trace);
/* Any thread may call this. */
struct sx_sql_turn sx_sql_turn_of(const struct sx_sql_turns *turns, const struct sx_event *event);
void sx_sql_turns_fini(struct sx_sql_turns *turns);
