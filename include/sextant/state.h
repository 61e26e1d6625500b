/* State histories: a tree of attributes, each of which has one value at any time. */
#ifndef SEXTANT_STATE_H
#define SEXTANT_STATE_H

#include <sextant/trace.h>

/** Once made it never changes, so threads may share it. It does not borrow its trace. */
struct sx_history;

/** Attributes are numbered from the nameless root, parents before their children. */
enum { SX_NO_ATTRIBUTE = -1, SX_ROOT_ATTRIBUTE = 0 };

enum sx_state_type { SX_STATE_NULL, SX_STATE_INT, SX_STATE_LONG, SX_STATE_DOUBLE, SX_STATE_STRING };

/** A zeroed value is null. */
struct sx_state {
	enum sx_state_type type;
	uint32_t text_id; /* of a string: small, and the same for equal strings of one history */
	union {
		int64_t integer; /* an int or a long */
		double real;
		const char *text; /* lives as long as the history */
	};
};

struct sx_interval {
	int64_t start, end; /* inclusive */
	struct sx_state value;
	uint64_t count; /* 1, unless a query at a resolution joined several intervals */
};

/** Work out the states of threads, CPUs and interrupts. End *@out with sx_history_close(). */
SX_API struct sx_error *sx_kernel_history(struct sx_trace *trace, struct sx_history **out);
/** NULL is allowed. */
SX_API void sx_history_close(struct sx_history *history);

/** The first and last nanosecond that the history covers. */
SX_API void sx_history_range(const struct sx_history *history, int64_t *begin, int64_t *end);

/** The number of attributes, with the root. */
SX_API int32_t sx_attribute_count(const struct sx_history *history);
/** The attribute at @path, such as "CPUs/0/Current_thread". A slash inside a name is "\/". */
SX_API int32_t sx_attribute_find(const struct sx_history *history, const char *path);
/** The child of @parent with that name. A @parent of SX_NO_ATTRIBUTE has none. */
SX_API int32_t sx_attribute_child(const struct sx_history *history, int32_t parent,
				  const char *name);
SX_API const char *sx_attribute_name(const struct sx_history *history, int32_t attribute);
SX_API int32_t sx_attribute_parent(const struct sx_history *history, int32_t attribute);
/** Children come in the order in which they were made, and end with SX_NO_ATTRIBUTE. */
SX_API int32_t sx_attribute_first(const struct sx_history *history, int32_t parent);
SX_API int32_t sx_attribute_next(const struct sx_history *history, int32_t attribute);

/**
 * The interval that holds @time. Outside the history, and for SX_NO_ATTRIBUTE, it is a null one
 * of that nanosecond alone.
 */
SX_API struct sx_error *sx_history_at(const struct sx_history *history, int32_t attribute,
				      int64_t time, struct sx_interval *out);

/**
 * Call @visit for each interval that overlaps @begin to @end, null ones too, whole and in order.
 * An error from @visit ends the query and is returned.
 *
 * With a @resolution above 1, time is cut into cells of that many nanoseconds from @begin on.
 * Intervals shorter than a cell that start in the same cell are joined into one, which has the
 * value of the longest that is not null. So a cell costs at most two calls whatever it holds,
 * and a short state between long ones is never lost.
 */
SX_API struct sx_error *
sx_history_query(const struct sx_history *history, int32_t attribute, int64_t begin, int64_t end,
		 int64_t resolution,
		 struct sx_error *(*visit)(const struct sx_interval *interval, void *context),
		 void *context);

enum sx_state_format { SX_STATE_TEXT, SX_STATE_TSV };

/** Zero writes every interval, for people. Set @size to the size of the structure. */
struct sx_state_options {
	size_t size;
	enum sx_state_format format;
	struct sx_strings paths; /* globs over whole paths, in which * also matches a slash */
	bool has_begin, has_end;
	int64_t begin, end; /* only intervals that overlap these times */
};

/** Write the intervals that are not null to @fd, by path and then by time. */
SX_API struct sx_error *sx_history_write(const struct sx_history *history,
					 const struct sx_state_options *options, int fd);

#endif
