/* Names for addresses. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "model/event.h"

struct sx_symbol {
	const char *name; /* NULL if only the object is known */
	const char *object; /* a kernel module or a binary's path; NULL: the kernel itself */
	uint64_t start, size; /* @size is 0 if unknown */
	uint64_t file_base; /* where offset 0 of a process's binary would be; 0 if unknown */
};

/* A range of a process's addresses, as perf records it. */
struct sx_mapping {
	int64_t since; /* on the source's own clock; SX_ALWAYS if from before the recording */
	uint64_t start, size, file_offset;
	const char *path;
	struct sx_span build_id; /* empty if unknown */
	int32_t pid; /* -1: the kernel or a module */
};

/* One way of naming addresses, such as kallsyms or an ELF file. Any thread may call @find. */
struct sx_resolver {
	/* @event gives the process and the time, and may be NULL. False: not known here. */
	bool (*find)(struct sx_resolver *resolver, const struct sx_event *event, uint64_t address,
		     struct sx_symbol *out);
	void (*close)(struct sx_resolver *resolver);
	struct sx_resolver *next;
};

/* The source takes ownership. The newest resolver is asked first. */
void sx_source_add_resolver(struct sx_source *source, struct sx_resolver *resolver);
bool sx_source_resolve(const struct sx_source *source, const struct sx_event *event,
		       uint64_t address, struct sx_symbol *out);
