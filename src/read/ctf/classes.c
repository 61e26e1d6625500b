#include "base/workers.h"
#include "read/ctf/trace.h"

enum { MAX_KEYS = 64 };

/* Placing a class's fields. Offsets count from the end of the last step. */
struct layout {
	struct sx_arena *arena;
	struct ctf_decoder *decoder;
	uint32_t known_align; /* in bits, of where offsets count from */
	uint64_t offset;
	struct ctf_step steps[CTF_MAX_STEPS];
	struct key {
		const struct ctf_type *type;
		struct ctf_step length;
	} keys[MAX_KEYS];
	size_t key_count;
};

static uint32_t last_slot(const struct ctf_decoder *decoder)
{
	return decoder->first_slot + decoder->step_count;
}

static bool add_step(struct layout *l, struct ctf_step step, uint32_t known_align)
{
	if (l->decoder->step_count == CTF_MAX_STEPS)
		return false;
	step.skip = l->offset;
	l->steps[l->decoder->step_count++] = step;
	l->known_align = known_align;
	l->offset = 0;
	return true;
}

static bool place_padding(struct layout *l, uint32_t align)
{
	if (!l->offset && !l->decoder->step_count) {
		l->decoder->align = SX_MAX(l->decoder->align, align);
		l->known_align = SX_MAX(l->known_align, align);
	} else if (align > l->known_align) {
		return add_step(l, (struct ctf_step){ CTF_STEP_PADDING, .bytes = align / 8 },
				align);
	} else {
		l->offset = sx_ctf_align(8 * l->offset, align) / 8;
	}
	return true;
}

static const struct key *find_key(const struct layout *l, const struct ctf_type *type)
{
	for (size_t i = 0; i < l->key_count; i++)
		if (l->keys[i].type == type->key)
			return &l->keys[i];
	return NULL;
}

/* The length as the step reads it, whatever its own field is cast to. NULL: out of memory. */
static const struct sx_field *describe_length(const struct layout *l, const struct ctf_step *step)
{
	struct sx_field length = {
		.type = sx_type_int(8 * step->length_bytes, false, SX_SHOW_DECIMAL),
		.access = sx_access_int(step->length_offset, step->length_bytes, false,
					step->length_swap),
	};

	length.access.base = SX_BASE_SLOT;
	length.access.slot = l->decoder->first_slot + step->length_slot;
	return sx_arena_copy(l->arena, &length, sizeof(length));
}

static bool place_sequence(struct layout *l, const struct ctf_type *type, struct sx_access *out)
{
	const struct ctf_type *element = type->element;
	const struct key *key = find_key(l, type);

	if (!key || (element ? !sx_ctf_is_dense(element) && !element->is_wordy : type->unit != 1))
		return false;

	struct ctf_step step = key->length;

	step.bytes = element ? element->bits / 8 : 1;
	if (element && element->is_wordy) {
		step.kind = CTF_STEP_WORDY;
		step.element = element;
	}
	if (element && element->kind > CTF_FLOAT && !(out->length = describe_length(l, &step)))
		return false;
	return add_step(l, step, 8);
}

static bool place_field(struct layout *l, const struct ctf_type *type, struct sx_access *out)
{
	const struct ctf_decoder *decoder = l->decoder;
	const struct sx_type *model = &type->model;

	if (!place_padding(l, type->align) || l->known_align < 8 || l->offset > CTF_MAX_EVENT / 2)
		return false;
	if (!type->is_plain)
		*out = (struct sx_access){ SX_LOAD_STEP, .shift = type->kind == CTF_STRING,
					   .size = last_slot(decoder) + 1 };
	else if (sx_type_is_number(model))
		*out = sx_access_int(0, type->bits / 8, model->is_signed, model->swap);
	else
		*out = (struct sx_access){ SX_LOAD_FIXED, .size = type->bits / 8 };
	out->base = decoder->step_count ? SX_BASE_SLOT : SX_BASE_DATA;
	out->slot = decoder->step_count ? last_slot(decoder) : 0;
	out->offset = l->offset;

	if (type->is_wordy)
		return add_step(l,
				(struct ctf_step){ type->kind == CTF_STRING ? CTF_STEP_STRING :
									      CTF_STEP_WORDY,
						   .element = type },
				8);
	if (!type->is_plain)
		return type->key && type->kind <= CTF_ARRAY && place_sequence(l, type, out);
	if (type->slot && l->key_count < MAX_KEYS)
		l->keys[l->key_count++] = (struct key){
			type,
			{ CTF_STEP_SEQUENCE, .length_slot = decoder->step_count,
			  .length_offset = l->offset, type->bits / 8, model->swap },
		};
	l->offset += type->bits / 8;
	return true;
}

/* Bind @field and those after it to the recorded bytes. False: they cannot be read in place. */
static bool place_fields(struct layout *l, struct sx_field *field)
{
	for (size_t i = 0; i < SX_COUNT(l->decoder->roots); i++) {
		const struct ctf_type *root = l->decoder->roots[i];

		if (root && !place_padding(l, root->align))
			return false;
		for (size_t j = 0; root && j < root->member_count; j++)
			if (!place_field(l, root->members[j].type, &field++->access))
				return false;
	}
	return true;
}

static void bind_cells(struct sx_field *fields, size_t count, enum sx_base base, uint32_t offset)
{
	for (size_t i = 0; i < count; i++)
		fields[i].access = sx_ctf_cell_access(&fields[i].type, base, offset, i);
}

static struct sx_error *bind_fields(struct sx_arena *arena, const struct ctf_stream_class *stream,
				    struct ctf_decoder *decoder)
{
	struct sx_class *cls = decoder->cls;
	size_t packet_fields = cls->field_count - decoder->cell_count;
	struct layout l;

	l.arena = arena;
	l.decoder = decoder;
	l.known_align = stream->is_whole ? 8 : 1;
	l.offset = l.key_count = 0;
	decoder->first_slot = sx_ctf_notes_cycles(stream) ? 2 : 0;
	decoder->is_in_place = place_fields(&l, cls->fields + packet_fields);
	if (!decoder->is_in_place) {
		decoder->step_count = l.offset = 0;
		decoder->align = 1;
		bind_cells(cls->fields + packet_fields, decoder->cell_count, SX_BASE_DATA, 0);
	}
	decoder->tail = l.offset;
	decoder->padding_mask = (decoder->align - 1) / 8;
	decoder->note_bytes = 4 * (last_slot(decoder) + !!decoder->step_count);
	if (decoder->step_count)
		decoder->steps = SX_NEED(
			sx_arena_copy(arena, l.steps, decoder->step_count * sizeof(*l.steps)));
	bind_cells(cls->fields, packet_fields, SX_BASE_AUX, decoder->note_bytes);
	return NULL;
}

static struct sx_field *name_fields(struct sx_field *field, const struct ctf_type *root,
				    enum sx_scope scope)
{
	for (size_t i = 0; root && i < root->member_count; i++) {
		if (root->members[i].type->roles)
			continue;
		field->name = root->members[i].name;
		field->type = root->members[i].type->model;
		field++->scope = scope;
	}
	return field;
}

/* The last such field up to the scope @last. sx_class_find() would wait for the class. */
static const struct sx_field *find_field(const struct sx_class *cls, enum sx_scope last,
					 const char *name, enum sx_kind kind)
{
	const struct sx_field *found = NULL;

	for (size_t i = 0; i < cls->field_count && cls->fields[i].scope <= last; i++)
		if (cls->fields[i].type.kind == kind && !strcmp(cls->fields[i].name, name))
			found = &cls->fields[i];
	return found;
}

static const struct sx_field *find_context(const struct sx_class *cls, const char *name,
					   enum sx_kind kind)
{
	return find_field(cls, SX_SCOPE_CONTEXT, name, kind);
}

/* LTTng's context, else its twin within a namespace, else what `perf data convert` writes. */
static const struct sx_field *find_id(const struct sx_class *cls, const char *name,
				      const char *in_namespace, const char *from_perf)
{
	const struct sx_field *field =
		find_context(cls, name, SX_INT) ?: find_context(cls, in_namespace, SX_INT);

	if (!field && cls->source->tracer == SX_TRACER_OTHER)
		field = find_field(cls, SX_SCOPE_PAYLOAD, from_perf, SX_INT);
	return field;
}

static void find_roles(struct ctf_decoder *decoder)
{
	struct sx_class *cls = decoder->cls;
	const struct sx_field *cpu = find_context(cls, "cpu_id", SX_INT);

	decoder->cpu = cpu && cpu->scope != SX_SCOPE_PACKET ? cpu : NULL;
	decoder->tid = find_id(cls, "tid", "vtid", "perf_tid");
	decoder->pid = find_id(cls, "pid", "vpid", "perf_pid");
	decoder->has_ids = decoder->cpu || decoder->tid || decoder->pid;
	cls->roles[SX_ROLE_COMM] = find_context(cls, "procname", SX_STRING);
	cls->roles[SX_ROLE_IP] = find_context(cls, "ip", SX_INT);
}

static struct sx_error *compile(struct ctf_metadata *meta, struct ctf_event_class *event)
{
	const struct ctf_type *packet = event->stream->packet_context;
	struct ctf_decoder *decoder = SX_NEED(sx_arena_new(&meta->arena, struct ctf_decoder, 1));
	struct sx_class *cls = event->cls;

	SX_TRY(sx_ctf_settle(meta, event->context));
	SX_TRY(sx_ctf_settle(meta, event->payload));
	*decoder = (struct ctf_decoder){
		cls,
		.align = 1,
		.roots = { event->stream->common_context, event->context, event->payload },
	};
	for (size_t i = 0; i < SX_COUNT(decoder->roots); i++)
		decoder->cell_count += sx_ctf_field_count(decoder->roots[i]);
	SX_TRY(sx_class_add_fields(cls, &meta->arena,
				   sx_ctf_field_count(packet) + decoder->cell_count));

	struct sx_field *field = name_fields(cls->fields, packet, SX_SCOPE_PACKET);

	for (size_t i = 0; i < SX_COUNT(decoder->roots); i++) {
		field = name_fields(field, decoder->roots[i], SX_SCOPE_COMMON + i);
		cls->declared_scopes |= !!decoder->roots[i] << (SX_SCOPE_COMMON + i);
	}
	SX_TRY(bind_fields(&meta->arena, event->stream, decoder));
	find_roles(decoder);
	event->decoder = decoder;
	return NULL;
}

/* The metadata has been checked, so only memory can be lacking. */
static void complete(struct sx_class *cls)
{
	struct ctf_trace *trace = cls->source->state;
	struct ctf_event_class *event = cls->detail;
	struct ctf_channel *channel = sx_ctf_channel_of(trace, event);

	SX_LOCK(&trace->lock);

	if (!cls->is_pending)
		return;

	SX_AUTO(sx_error_freep) struct sx_error *error = compile(&trace->meta, event);

	if (error) {
		cls->field_count = 0;
		sx_source_note(cls->source, SX_NOTE_DAMAGE, "the fields of %s are missing: %s",
			       cls->name, sx_error_message(error));
	}
	cls->is_pending = false;
	if (!error && event->id < channel->decoder_count &&
	    (event->decoder->is_in_place || !event->stream->has_header_keys))
		channel->decoders[event->id] = event->decoder;
}

static uint64_t cycles_of(const struct sx_event *event)
{
	const struct ctf_event_class *declared = event->cls->native->detail;
	const struct ctf_stream_class *stream = declared->stream;

	if (sx_ctf_notes_cycles(stream))
		return sx_load64(event->aux, false);
	return (uint64_t)event->ts - event->cls->source->shift - stream->clock->zero_ns;
}

struct sx_error *sx_ctf_add_class(struct sx_source *source, struct ctf_event_class *event)
{
	static const struct sx_class_ops timed = { .cycles = cycles_of, complete },
					 timeless = { .complete = complete };

	SX_TRY(sx_source_add_class(source, event->name ?: "<unknown>", 0, &event->cls));

	struct sx_class *cls = event->cls;

	atomic_init(&cls->is_pending, true);
	cls->family = event->stream;
	cls->has_loglevel = event->has_loglevel;
	cls->loglevel = event->loglevel;
	cls->emf_uri = event->emf_uri;
	cls->lacks_time = !event->stream->clock;
	cls->ops = cls->lacks_time ? &timeless : &timed;
	cls->detail = event;
	return NULL;
}
