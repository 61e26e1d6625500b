/* Definitions of kprobes and uprobes, and the types of their values, from debug information. */
#ifndef SEXTANT_PROBE_H
#define SEXTANT_PROBE_H

#include <sextant/trace.h>

/** Zero is the default of every member. Set @size to the size of the structure. */
struct sx_probe_options {
	size_t size;
	const char *tracefs_readme; /* a copy of the target's: use only the types that it lists */
};

/** Text in lines, each ended by a newline. */
struct sx_probes {
	char *definitions; /* for tracefs's kprobe_events or uprobe_events */
	char *types; /* a type file, for sx_open_options.types */
	char *remarks; /* what was left out, and why */
};

/**
 * Work out probes on @binary, which is a program, a library, a vmlinux or a kernel module. Each
 * of @specs is in the syntax of `perf probe`. Nothing on the system changes. @options may be
 * NULL. On success the caller ends *@out with sx_probes_fini(); on failure it is untouched.
 */
SX_API struct sx_error *sx_probes_define(const char *binary, struct sx_strings specs,
					 const struct sx_probe_options *options,
					 struct sx_probes *out);
SX_API void sx_probes_fini(struct sx_probes *probes);

#endif
