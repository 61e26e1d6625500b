/* Events, their classes and fields, and the accessors that read a field from an event's bytes. */
#pragma once

#include <sextant/trace.h>
#include <stdatomic.h>

#include "base/buf.h"
#include "base/scan.h"
#include "model/type.h"

struct sx_event {
	int64_t ts; /* nanoseconds on the trace's timeline */
	const struct sx_class *cls;
	const uint8_t *data; /* the payload */
	const uint8_t *aux; /* the reader's: a record header, or notes in the batch's arena */
	uint32_t size; /* of @data; the reader makes sure that it covers every fixed-size field */
	int32_t cpu, tid, pid; /* -1: unknown */
};

/* What a field's offset counts from. */
enum __attribute__((packed)) sx_base {
	SX_BASE_DATA,
	SX_BASE_AUX,
	SX_BASE_SLOT, /* data + ((uint32_t *)aux)[slot]: a place that the reader noted */
};

enum __attribute__((packed)) sx_load {
	/* Integers, and the bits of a float. The first seven are in host order. */
	SX_LOAD_U8,
	SX_LOAD_S8,
	SX_LOAD_U16,
	SX_LOAD_S16,
	SX_LOAD_U32,
	SX_LOAD_S32,
	SX_LOAD_64,
	SX_LOAD_BITS, /* @size bytes, maybe swapped, then @shift down, then the type's bits and sign
		       */
	SX_LOAD_GET, /* computed by @get */
	/* Bytes. */
	SX_LOAD_FIXED, /* @size bytes */
	SX_LOAD_TAIL, /* up to the end of the payload */
	SX_LOAD_DATA_LOC, /* a u32 holds length << 16 | offset in the payload */
	SX_LOAD_REL_LOC, /* the same, counted from the end of that u32 */
	SX_LOAD_NOTED, /* an unaligned struct sx_span that the reader noted */
	SX_LOAD_STEP, /* up to the place in the slot @size, less a terminator of @shift bytes */
	SX_LOAD_GET_SPAN, /* computed by @get_span */
};

struct sx_access {
	enum sx_load load;
	enum sx_base base;
	bool swap;
	uint8_t shift;
	uint32_t slot, offset, size;
	union {
		int64_t (*get)(const struct sx_event *event, const struct sx_field *field);
		struct sx_span (*get_span)(const struct sx_event *event,
					   const struct sx_field *field);
		const struct sx_field *length; /* of an SX_LOAD_STEP array, or NULL */
	};
	const void *context; /* for the getter */
};

/* A class lists its fields in this order. */
enum __attribute__((packed)) sx_scope {
	SX_SCOPE_PACKET, /* CTF's packet context, such as cpu_id */
	SX_SCOPE_COMMON, /* CTF's stream event context; a tracepoint's common_* fields */
	SX_SCOPE_CONTEXT, /* CTF's event context; what a perf sample adds to a tracepoint */
	SX_SCOPE_PAYLOAD,
};

struct sx_field {
	const char *name;
	struct sx_type type;
	struct sx_access access;
	enum sx_scope scope;
	bool is_minor; /* bookkeeping, such as common_flags: not listed, and not in the LTTng view
			*/
	bool is_cast; /* the user chose its type, which then wins over a print fmt */
	bool is_enum; /* LTTng declares it with the labels that its print fmt has */
	const struct sx_meaning
		*implied; /* labels that the trace leaves out; never written to CTF */
	const struct sx_class *cls;
	const struct sx_field
		*origin; /* in the LTTng view: the native field with the same values */
};

/* Fields that mean the same in every format. */
enum sx_role {
	SX_ROLE_COMM, /* the current thread's name */
	SX_ROLE_IP,
	SX_ROLE_PERIOD,
	SX_ROLE_CALLCHAIN, /* addresses, innermost first, with perf's context markers among them */
	SX_ROLE_IRQ_FLAGS, /* a tracepoint's common_flags */
	SX_ROLE_PREEMPT_COUNT,
	SX_ROLE_PREV_TID, /* of LTTng's sched_switch; from here on, a role allows any cast */
	SX_ROLE_NEXT_TID,
	SX_ROLE_COUNT,
};

/* What a class works out only when asked. Any thread may call these; each may be NULL. */
struct sx_class_ops {
	const struct sx_meaning *(*meaning)(const struct sx_class *cls,
					    const struct sx_field *field);
	/* Append the event's own text, a tracepoint's print fmt. False, with nothing added: none.
	 */
	bool (*render)(const struct sx_class *cls, const struct sx_event *event,
		       struct sx_buf *out);
	void (*fini)(struct sx_class *cls);
	/* What the tracer's clock read at the event, in its own cycles. */
	uint64_t (*cycles)(const struct sx_event *event);
	/* Give a pending class its fields and roles, unless another thread has just done so. */
	void (*complete)(struct sx_class *cls);
};

/*
 * Fixed once the trace is open, except that a class may be pending: it has no fields or roles until
 * sx_class_complete(). The class of an event never is.
 */
struct sx_class {
	const char *name; /* "sched:sched_switch"; in the LTTng view, "sched_switch" */
	const char *short_name; /* without a tracepoint's "system:" */
	uint32_t index; /* in sx_trace.classes: the key of every table with a row for each class */
	uint32_t field_count;
	struct sx_field *fields;
	const struct sx_field *roles[SX_ROLE_COUNT];
	struct sx_source *source;
	const void *family; /* pending classes of one family will differ only in their own scopes */
	atomic_bool is_pending;
	bool is_tracepoint;
	bool is_record; /* a side-band record, not an event of its own: only the view passes it on
			 */
	bool is_made; /* made for the LTTng view, so never in a native stream */
	bool is_loss; /* the source's "lost_events", whose payload is a struct sx_loss */
	bool is_dump; /* part of a state dump that the view made */
	/*
	 * @native is the class whose accessors and text also work on this class's events: itself,
	 * unless the view made this class. @lttng is what a native class becomes in the view:
	 * itself if nothing changes, NULL if that depends on the event.
	 */
	const struct sx_class *native, *lttng;
	bool lacks_time; /* its events were recorded without one, and are at 0 */
	uint8_t declared_scopes; /* a bit for each that CTF's metadata has, even with no field */
	bool has_loglevel;
	int32_t loglevel; /* LTTng's, from 0 (emergency) to 14 (debug) */
	const char *emf_uri; /* CTF's link to a model, or NULL */
	uint64_t count; /* recorded events, if sx_source.is_counted */
	const struct sx_class_ops *ops;
	void *detail; /* for @ops: a struct sx_format on a native tracepoint */
};

static inline const struct sx_class *sx_class_complete(const struct sx_class *cls)
{
	if (SX_UNLIKELY(atomic_load_explicit(&cls->is_pending, memory_order_acquire)))
		cls->ops->complete((struct sx_class *)cls);
	return cls;
}

#define sx_class_each(field, cls)                                     \
	for (struct sx_field *field = sx_class_complete(cls)->fields; \
	     field < (cls)->fields + (cls)->field_count; field++)

/* The payload of a "lost_events" event, whose time is when the gap began, as far as is known. */
struct sx_loss {
	uint64_t events, packets; /* both 0: some were lost, and the tracer did not count them */
	int64_t duration_ns; /* of the gap; 0 if unknown */
};

/* An integer of @bytes at @offset in the payload. */
struct sx_access sx_access_int(uint32_t offset, unsigned bytes, bool is_signed, bool swap);

SX_INLINE const uint8_t *sx_access_place(const struct sx_event *event, const struct sx_access *a)
{
	if (SX_LIKELY(a->base == SX_BASE_DATA))
		return event->data + a->offset;
	if (a->base == SX_BASE_AUX)
		return event->aux + a->offset;
	return event->data + sx_load32(event->aux + (size_t)4 * a->slot, false) + a->offset;
}

int64_t sx_field_int_slow(const struct sx_event *event, const struct sx_field *field);

/* An integer field's value, or a float's bits. */
SX_INLINE int64_t sx_field_int(const struct sx_event *event, const struct sx_field *field)
{
	const struct sx_access *a = &field->access;

	if (a->load == SX_LOAD_S32)
		return (int32_t)sx_load32(sx_access_place(event, a), false);
	if (a->load == SX_LOAD_64)
		return sx_load64(sx_access_place(event, a), false);
	if (a->load == SX_LOAD_U32)
		return sx_load32(sx_access_place(event, a), false);
	return sx_field_int_slow(event, field);
}

struct sx_span sx_field_span_slow(const struct sx_event *event, const struct sx_field *field);

/* The bytes of a field that is not a number. Never outside the event, and never NULL. */
SX_INLINE struct sx_span sx_field_span(const struct sx_event *event, const struct sx_field *field)
{
	const struct sx_access *a = &field->access;

	if (a->load != SX_LOAD_STEP)
		return sx_field_span_slow(event, field);

	const uint8_t *start = sx_access_place(event, a);
	const uint8_t *end = event->data + sx_load32(event->aux + (size_t)4 * a->size, false);

	return (struct sx_span){ start, end - start - a->shift };
}

/* A string field's text, up to its first NUL. It need not be terminated. */
SX_INLINE struct sx_span sx_field_text(const struct sx_event *event, const struct sx_field *field)
{
	struct sx_span text = sx_field_span(event, field);

	text.size = strnlen((const char *)text.data, text.size);
	return text;
}

/* Up to where the bytes from @span on may be read, which is further if they are in the payload. */
SX_INLINE const uint8_t *sx_event_readable(const struct sx_event *event, struct sx_span span)
{
	uintptr_t offset = (uintptr_t)span.data - (uintptr_t)event->data;

	return span.data +
	       (offset < event->size ? SX_MAX(event->size - offset, span.size) : span.size);
}

/* Append sx_field_text(). */
SX_INLINE void sx_buf_field_text(struct sx_buf *out, const struct sx_event *event,
				 const struct sx_field *field)
{
	struct sx_span text = sx_field_span(event, field);
	char *at = sx_buf_room(out, text.size + 32);

	if (SX_LIKELY(at))
		out->size += sx_copy_plain(at, text, sx_event_readable(event, text), sx_nul_bytes);
}

/* The field of that name, or NULL. The innermost scope wins, so the payload comes first. */
const struct sx_field *sx_class_find(const struct sx_class *cls, const char *name);
/* The same, if it is of that kind. @name may be NULL. */
const struct sx_field *sx_class_find_kind(const struct sx_class *cls, const char *name,
					  enum sx_kind kind);
/* Whether @glob matches the class's name, with or without its "system:". */
bool sx_class_matches(const struct sx_class *cls, const char *glob);

/* Append the event's own text, unescaped. False, with nothing added: it has none. */
static inline bool sx_event_render(const struct sx_event *event, struct sx_buf *out)
{
	const struct sx_class *cls = event->cls->native;

	return cls->ops && cls->ops->render && cls->ops->render(cls, event, out);
}

/* The current thread's name; its data is NULL if unknown. */
struct sx_span sx_event_thread_name(const struct sx_event *event);
/* The same as a field's getter: empty if unknown. */
struct sx_span sx_get_thread_name(const struct sx_event *event, const struct sx_field *field);
