/* System calls under their own names, with named arguments. */
#include <stdio.h>

#include "kernel/parts.h"

enum { REGISTERS = 6 };

/* The argument registers of an entry, as fields; the rest have no name. */
struct registers {
	const struct sx_field *items[REGISTERS];
	bool are_recorded; /* they are fields of the native class */
	bool is_64, has_high_first;
};

static const char *event_name(const struct sx_class *cls, const char *system)
{
	size_t length = strlen(system);

	if (!strchr(cls->name, ':'))
		return cls->is_tracepoint ? cls->name : "";
	return !strncmp(cls->name, system, length) ? cls->name + length : "";
}

struct sx_error *sx_view_note_syscall(struct view *view, struct sx_class *native)
{
	/* The first LTTng 2 releases recorded the raw events, too. */
	const char *raw = view->is_lttng ? native->name : event_name(native, "raw_syscalls:");
	const char *named = event_name(native, "syscalls:");
	struct view_raw found = { native, .is_exit = !strcmp(raw, "sys_exit") };

	if (found.is_exit || !strcmp(raw, "sys_enter")) {
		found.id = sx_payload_field(native, "id", SX_INT);
		found.args = sx_payload_field(native, "args", SX_ARRAY);
	}
	if (found.args && found.args->type.element->kind != SX_INT)
		found.args = NULL;
	if (found.id && (found.is_exit || found.args)) {
		native->lttng = NULL;
		SX_NEED(sx_vec_push(&view->raws, found));
	} else if (sx_starts_with(named, "sys_enter_") || sx_starts_with(named, "sys_exit_")) {
		SX_NEED(sx_vec_push(&view->named, (struct view_named){ native }));
	}
	return NULL;
}

uint64_t sx_view_register(const struct sx_event *event, const struct sx_field *args, size_t index)
{
	const struct sx_type *element = args->type.element;
	struct sx_span span = sx_field_span(event, args);
	unsigned bytes = sx_type_bytes(element);

	return (index + 1) * bytes <= span.size ?
		       sx_load(span.data + index * bytes, bytes, element->swap) :
		       0;
}

static int64_t get_register(const struct sx_event *event, const struct sx_field *field)
{
	return sx_view_register(event, field->access.context, field->access.slot);
}

static int64_t get_pair(const struct sx_event *event, const struct sx_field *field)
{
	const struct sx_field *const *halves = field->access.context;

	return (uint64_t)sx_field_int(event, halves[0]) << 32 |
	       (uint32_t)sx_field_int(event, halves[1]);
}

static struct sx_span get_unknown_text(const struct sx_event *event, const struct sx_field *field)
{
	return (struct sx_span){ (const uint8_t *)SX_UNKNOWN_TEXT, sizeof(SX_UNKNOWN_TEXT) - 1 };
}

static struct sx_type type_of(char letter, bool is_64)
{
	unsigned bits = strchr("iuX", letter) || (!is_64 && !strchr("qQ", letter)) ? 32 : 64;

	return sx_type_int(letter == 'H' ? 16 : bits, strchr("ilqX", letter),
			   strchr("xXs", letter) ? SX_SHOW_HEX : SX_SHOW_DECIMAL);
}

/* Only the named calls of new kernels record a string's text. */
static void add_text(struct sx_maker *maker, const struct sx_field *address, const char *name)
{
	const struct sx_field *text = NULL;
	char native[80];

	if (address->name) {
		snprintf(native, sizeof(native), "__%s_val", address->name);
		text = sx_payload_field(maker->native, native, SX_STRING);
	}
	if (text)
		sx_maker_copy(maker, name, text);
	else
		sx_maker_add(maker, name, SX_TYPE_STRING,
			     (struct sx_access){ SX_LOAD_GET_SPAN, .get_span = get_unknown_text });
}

static struct sx_error *add_number(struct sx_maker *maker, const struct registers *registers,
				   const char *name, char letter, size_t index)
{
	const struct sx_field *from = registers->items[index];
	struct sx_type type = type_of(letter, registers->is_64);

	if (!registers->is_64 && type.bits == 64) {
		const struct sx_field *next = registers->items[index + 1];
		const struct sx_field *halves[] = { registers->has_high_first ? from : next,
						    registers->has_high_first ? next : from };

		/* A named call on a 32-bit kernel records too few registers. */
		if (next && !registers->are_recorded)
			sx_maker_compute(maker, name, type, get_pair,
					 SX_NEED(sx_arena_copy(&maker->native->source->arena,
							       halves, sizeof(halves))));
		return NULL;
	}

	struct sx_field *field = sx_maker_copy(maker, name, from);

	if (from->type.kind == SX_INT)
		sx_field_narrow(field, type);
	if (!registers->are_recorded)
		field->origin = NULL;
	return NULL;
}

/* A string's address has no twin in LTTng, so it comes in a second round, after the others. */
static struct sx_error *add_arguments(struct sx_maker *maker, const struct registers *registers,
				      const char *words, bool are_addresses)
{
	struct sx_arena *arena = &maker->native->source->arena;

	for (const char *colon; (colon = strchr(words, ':')); words = colon + 3 + !!colon[3]) {
		size_t index = colon[2] - '0', length = colon - words;
		bool is_text = colon[1] == 's';

		if (!registers->items[index] || (are_addresses && !is_text))
			continue;

		char *name = SX_NEED(sx_arena_take(arena, length + sizeof("_address")));

		stpcpy(mempcpy(name, words, length), are_addresses ? "_address" : "");
		if (is_text && !are_addresses)
			add_text(maker, registers->items[index], name);
		else
			SX_TRY(add_number(maker, registers, name, colon[1], index));
	}
	return NULL;
}

static struct sx_error *make_call(struct sx_maker *maker, const struct registers *registers,
				  const char *prefix, struct sx_syscall call, struct sx_class **out)
{
	const struct sx_field *ret = sx_payload_field(maker->native, "ret", SX_INT);

	if (registers) {
		SX_TRY(add_arguments(maker, registers, call.arguments, false));
		SX_TRY(add_arguments(maker, registers, call.arguments, true));
	} else if (ret && (!strcmp(call.name, "mmap") || !strcmp(call.name, "mmap2"))) {
		sx_field_narrow(sx_maker_copy(maker, "ret", ret),
				sx_type_int(ret->type.bits, false, SX_SHOW_HEX));
	}
	return sx_maker_finish(maker, prefix, call.name, out);
}

static struct sx_error *split_registers(const struct view_raw *raw, struct registers *out)
{
	const struct sx_field *args = raw->args;
	const struct sx_type *element = args->type.element;
	unsigned bytes = sx_type_bytes(element);
	struct sx_field *fields =
		SX_NEED(sx_arena_new(&raw->native->source->arena, struct sx_field, REGISTERS));

	for (unsigned i = 0; i < REGISTERS; i++) {
		struct sx_access *a = &fields[i].access;

		fields[i] = (struct sx_field){ NULL, *element, .scope = SX_SCOPE_PAYLOAD };
		if (args->access.load == SX_LOAD_FIXED && (i + 1) * bytes <= args->access.size) {
			*a = sx_access_int(args->access.offset + i * bytes, bytes,
					   element->is_signed, element->swap);
			a->base = args->access.base;
			a->slot = args->access.slot;
		} else {
			*a = (struct sx_access){ SX_LOAD_GET, .slot = i, .get = get_register,
						 .context = args };
		}
		out->items[i] = &fields[i];
	}
	return NULL;
}

static struct sx_error *add_raw_calls(struct view *view, struct sx_maker *maker,
				      struct view_raw *raw, bool is_compat)
{
	const struct sx_abi *abi = view->abis[is_compat];
	const char *prefix = (raw->is_exit ? "compat_syscall_exit_" : "compat_syscall_entry_") +
			     (is_compat ? 0 : strlen("compat_"));
	struct registers registers = { .is_64 = abi && abi->is_64 };
	struct view_calls *calls = &raw->calls[is_compat];
	struct sx_class *cls, *unknown;

	if (!raw->is_exit) {
		SX_TRY(split_registers(raw, &registers));
		registers.has_high_first = raw->args->type.element->swap != SX_HOST_BIG_ENDIAN;
	}
	calls->count = abi ? abi->count : 0;
	calls->classes = SX_NEED(
		sx_arena_new(&view->source->arena, const struct sx_class *, calls->count + 1));
	sx_maker_start(maker, raw->native);
	sx_field_narrow(sx_maker_copy(maker, "id", raw->id), SX_TYPE_S32);
	SX_TRY(sx_maker_finish(maker, prefix, "unknown", &unknown));
	for (size_t number = 0; number <= calls->count; number++) {
		const struct sx_syscall *call = abi ? sx_abi_call(abi, number) : NULL;

		cls = unknown;
		if (call) {
			sx_maker_start(maker, raw->native);
			sx_maker_use(maker, raw->id);
			if (*call->arguments != '?')
				sx_maker_use(maker, raw->args);
			SX_TRY(make_call(maker, raw->is_exit ? NULL : &registers, prefix, *call,
					 &cls));
		}
		calls->classes[number] = cls;
	}
	return NULL;
}

static struct sx_error *add_named_call(struct view *view, struct sx_maker *maker,
				       struct sx_class *native)
{
	const char *name = event_name(native, "syscalls:");
	bool is_exit = sx_starts_with(name, "sys_exit_");
	const char *function = name + strlen(is_exit ? "sys_exit_" : "sys_enter_");
	const struct sx_syscall *call = sx_abi_find(view->abis[0], function);
	struct registers registers = { .are_recorded = true,
				       .is_64 = !view->abis[0] || view->abis[0]->is_64 };
	size_t count = 0;
	struct sx_class *twin;

	sx_maker_start(maker, native);
	sx_class_each(f, native) {
		if (f->scope != SX_SCOPE_PAYLOAD)
			continue;
		/* Before Linux 4.5 the number was "nr", like one of io_submit's arguments. */
		if (!strcmp(f->name, "__syscall_nr") ||
		    (!strcmp(f->name, "nr") && (f == native->fields || f[-1].scope != f->scope)))
			sx_maker_use(maker, f);
		else if (count < REGISTERS && !sx_starts_with(f->name, "__"))
			registers.items[count++] = f;
	}
	SX_TRY(make_call(maker, is_exit ? NULL : &registers,
			 is_exit ? "syscall_exit_" : "syscall_entry_",
			 call ? *call : (struct sx_syscall){ function, "?" }, &twin));
	native->lttng = twin;
	return NULL;
}

struct sx_error *sx_view_add_syscalls(struct view *view, struct sx_maker *maker)
{
	sx_vec_each(raw, &view->raws) {
		SX_TRY(add_raw_calls(view, maker, raw, false));
		if (view->abis[1])
			SX_TRY(add_raw_calls(view, maker, raw, true));
	}
	sx_vec_each(named, &view->named)
		SX_TRY(add_named_call(view, maker, (struct sx_class *)named->native));
	return NULL;
}

/* The named events win, for their strings, unless a filter or a late start left out many. */
static void drop_double(struct view *view, struct view_raw *raw, size_t number,
			const uint64_t *counts, uint64_t raw_count)
{
	const struct sx_class **cls = &raw->calls[0].classes[number];
	uint64_t named_count = 0;

	sx_vec_each(named, &view->named)
		if (counts[named->native->index] &&
		    !strcmp(named->native->lttng->name, (*cls)->name))
			named_count += counts[named->native->index];
	if (!named_count)
		return;
	view->source->view_drops = true;
	if (named_count >= 0.9 * raw_count) {
		*cls = NULL;
		return;
	}
	view->drops_named = true;
	sx_vec_each(named, &view->named)
		named->is_dropped |= !strcmp(named->native->lttng->name, (*cls)->name);
}

void sx_view_drop_doubles(struct view *view, struct view_raw *raw, const uint64_t *counts,
			  const uint64_t *raw_counts)
{
	for (size_t number = 0; number < raw->calls[0].count; number++)
		if (raw_counts[number])
			drop_double(view, raw, number, counts, raw_counts[number]);
}
