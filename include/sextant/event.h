/*
 * Classes of events, their fields, and what the values mean.
 *
 * Classes, fields, names and labels belong to their trace and live until it is closed. Any thread
 * may call these functions. A field reads the events of its class, and more slowly those of other
 * classes of that name. For any other event, and if the field is NULL, it reads as 0 or NULL.
 */
#ifndef SEXTANT_EVENT_H
#define SEXTANT_EVENT_H

#include <sextant/trace.h>

/**
 * The first class called @name, or NULL. "system:" is optional. Native names are tried first,
 * then those of the LTTng view. Each recording, and each LTTng channel, has classes of its own.
 */
SX_API const struct sx_class *sx_trace_class(struct sx_trace *trace, const char *name);
/**
 * The next class after @previous (NULL: the first) that an iterator with these @names can yield,
 * and that is called @name unless that is NULL.
 */
SX_API const struct sx_class *sx_trace_next_class(struct sx_trace *trace, enum sx_names names,
						  const char *name,
						  const struct sx_class *previous);
SX_API const char *sx_class_name(const struct sx_class *cls);
/** The field called @name, or NULL. @cls may be NULL. The payload wins over a context. */
SX_API const struct sx_field *sx_class_field(const struct sx_class *cls, const char *name);
/** The field at @index, or NULL past the last. */
SX_API const struct sx_field *sx_class_field_at(const struct sx_class *cls, size_t index);

enum sx_field_kind {
	SX_FIELD_INT,
	SX_FIELD_FLOAT,
	SX_FIELD_STRING,
	SX_FIELD_BLOB,
	SX_FIELD_ARRAY,
	SX_FIELD_STRUCT,
	SX_FIELD_VARIANT,
	SX_FIELD_OPTIONAL,
};

SX_API const char *sx_field_name(const struct sx_field *field);
SX_API enum sx_field_kind sx_field_kind(const struct sx_field *field);
/** The width of a number, or of an array's numbers; else 0. */
SX_API unsigned sx_field_bits(const struct sx_field *field);
SX_API bool sx_field_is_signed(const struct sx_field *field);

/**
 * What @value stands for in this field: "NET_RX", "GFP_KERNEL|__GFP_ZERO", "-ENOENT". NULL if
 * it has no label. Each label that had to be put together is kept until the trace is closed.
 */
SX_API const char *sx_field_label(const struct sx_field *field, int64_t value);
/** The value of an enumerator, a flag, or flags joined as in a label. False: it is not known. */
SX_API bool sx_field_label_value(const struct sx_field *field, const char *label, int64_t *out);
/**
 * Store the names of up to @capacity flags that are set in @value, as its label lists them, and
 * return how many are set: at most 64. *@rest, unless it is NULL, gets the bits without a name.
 */
SX_API size_t sx_field_flags(const struct sx_field *field, int64_t value, const char **names,
			     size_t capacity, uint64_t *rest);

enum sx_table { SX_TABLE_ENUM, SX_TABLE_FLAGS };

struct sx_table_row {
	const char *label;
	int64_t value, last; /* a flag's mask, or an inclusive range; only CTF has wide ones */
	bool is_known; /* if not, the trace lists the name and nothing gives its value */
};

/** Copy the row at @index of one of the field's tables. False past the last. */
SX_API bool sx_field_table(const struct sx_field *field, enum sx_table table, size_t index,
			   struct sx_table_row *out);

SX_API const struct sx_class *sx_event_class(const struct sx_event *event);
/** In nanoseconds. */
SX_API int64_t sx_event_time(const struct sx_event *event);
/** These three give -1 if the recording does not say. */
SX_API int32_t sx_event_cpu(const struct sx_event *event);
SX_API int32_t sx_event_tid(const struct sx_event *event);
SX_API int32_t sx_event_pid(const struct sx_event *event);

/** An integer, widened with its sign; cast an unsigned 64-bit one to uint64_t. */
SX_API int64_t sx_event_int(const struct sx_event *event, const struct sx_field *field);
/** A float, or an integer as one. */
SX_API double sx_event_double(const struct sx_event *event, const struct sx_field *field);
/** The label of this event's value; see sx_field_label(). */
SX_API const char *sx_event_label(const struct sx_event *event, const struct sx_field *field);
/** The number of elements of an array, or of bytes of a blob. */
SX_API size_t sx_event_count(const struct sx_event *event, const struct sx_field *field);
/** One of them, if they are integers and @index is below their number; else 0. */
SX_API int64_t sx_event_item(const struct sx_event *event, const struct sx_field *field,
			     size_t index);
/**
 * The *@size bytes of a string, a blob or an array of numbers, in the recording's byte order.
 * They live as long as the event, and no NUL need follow them.
 */
SX_API const void *sx_event_bytes(const struct sx_event *event, const struct sx_field *field,
				  size_t *size);

/** Room for a text, used again by each call that takes it. Start it zeroed. */
struct sx_buffer {
	char *data;
	size_t size, capacity; /* @size is that of the last text, without its NUL */
};

SX_API void sx_buffer_fini(struct sx_buffer *buffer);

/*
 * These return @buffer's data, terminated, or NULL when out of memory. The text is the trace's
 * own: pass it through sx_text_for_terminal() before showing it.
 */

/** A string as it is, and any other value as `sextant print` shows it. */
SX_API const char *sx_event_string(const struct sx_event *event, const struct sx_field *field,
				   struct sx_buffer *buffer);
/** The raw value as JSON, which reaches into structures and variants. */
SX_API const char *sx_event_json(const struct sx_event *event, const struct sx_field *field,
				 struct sx_buffer *buffer);
/** What the kernel prints for a tracepoint; for other events, "name=value" for each field. */
SX_API const char *sx_event_text(const struct sx_event *event, struct sx_buffer *buffer);
/** The name of the current thread; NULL also if it is not known. */
SX_API const char *sx_event_comm(const struct sx_event *event, struct sx_buffer *buffer);

#endif
