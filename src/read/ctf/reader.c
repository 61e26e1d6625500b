/* Opening a CTF trace: a folder with a metadata file and a file for each stream. */
#include <dirent.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "model/trace.h"
#include "read/ctf/describe.h"
#include "read/ctf/trace.h"

#define METADATA "metadata"

static bool is_stream(const struct sx_file *file)
{
	return file->size >= 4 && (sx_load32(file->data, false) == CTF_PACKET_MAGIC ||
				   sx_load32(file->data, true) == CTF_PACKET_MAGIC);
}

/* Map a file of a folder. *@out stays zeroed if that is not a regular file. */
static struct sx_error *open_member(const char *folder, const char *name, struct sx_file *out)
{
	char path[PATH_MAX];
	struct stat status;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return NULL;
	return sx_file_open(path, out);
}

static bool is_metadata_file(const struct sx_input *input)
{
	const char *slash = strrchr(input->path, '/');

	return !strcmp(slash ? slash + 1 : input->path, METADATA) &&
	       sx_ctf_is_metadata(input->file);
}

static bool probe(const struct sx_input *input)
{
	if (input->file)
		return is_stream(input->file) || is_metadata_file(input);

	SX_AUTO(sx_file_close) struct sx_file file = {};
	SX_AUTO(sx_error_freep) struct sx_error *error = open_member(input->path, METADATA, &file);

	return error || (file.path && sx_ctf_is_metadata(&file));
}

static int is_stream_name(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && strcmp(entry->d_name, METADATA);
}

static struct sx_error *add_file(struct ctf_trace *trace, const char *folder, const char *name)
{
	SX_AUTO(sx_file_close) struct sx_file file = {};

	SX_TRY(open_member(folder, name, &file));
	if (!file.size)
		return NULL;

	/* Messages start with the first folder's path. */
	const char *shown =
		folder == trace->folders.items[0] ? strrchr(file.path, '/') + 1 : file.path;

	SX_NEED(sx_vec_push(&trace->files, (struct ctf_file){ file, shown }));
	file = (struct sx_file){};
	return NULL;
}

static struct sx_error *add_files(struct ctf_trace *trace, const char *folder)
{
	struct sx_error *error = NULL;
	struct dirent **entries;
	int count = scandir(folder, &entries, is_stream_name, NULL);

	if (count < 0)
		return sx_error_errno("cannot list %s", folder);
	for (int i = 0; i < count; i++) {
		error = error ?: add_file(trace, folder, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return error;
}

static bool is_cpu(const struct ctf_member *member)
{
	return member->type->kind <= CTF_VARINT && !strcmp(member->name, "cpu_id");
}

static bool has_cpu(const struct ctf_type *root)
{
	for (size_t i = 0; root && i < root->member_count; i++)
		if (is_cpu(&root->members[i]))
			return true;
	return false;
}

static bool is_padded(const struct ctf_type *root)
{
	return root && root->align > 8;
}

static struct sx_error *prepare_channel(struct sx_arena *arena, const struct ctf_stream_class *cls,
					struct ctf_channel *out)
{
	const struct ctf_type *context = cls->packet_context;
	struct ctf_header header = sx_ctf_compile_header(cls);

	*out = (struct ctf_channel){ cls, header };
	out->is_packed = !header.padding_mask && !header.forms[0].skip && !header.forms[1].skip &&
			 !sx_ctf_notes_cycles(cls) && !is_padded(cls->common_context);
	/* LTTng's ids have gaps, for the events that were not enabled. */
	sx_map_each(slot, &cls->events)
		if (header.is_simple && slot->key_plus_one <= 4 * cls->events.count + 4096)
			out->decoder_count = SX_MAX(out->decoder_count, slot->key_plus_one);
	out->decoders = SX_NEED(sx_arena_zero(arena, out->decoder_count, sizeof(*out->decoders)));
	out->has_event_cpus = has_cpu(cls->common_context);
	for (size_t i = 0; context && i < context->member_count; i++) {
		const struct ctf_member *member = &context->members[i];
		const struct sx_type *type = &member->type->model;

		if (member->type->roles)
			continue;
		if (is_cpu(member))
			out->cpu = (struct sx_field){ member->name, *type,
						      sx_ctf_cell_access(type, SX_BASE_AUX, 0,
									 out->cell_count) };
		out->cell_count++;
	}
	return NULL;
}

static void enter_event(struct ctf_channel *channel, const struct ctf_event_class *event)
{
	if (channel->cls->events.count == 1)
		channel->default_id = event->id;
	channel->is_packed &= !is_padded(event->context) && !is_padded(event->payload);
	channel->has_event_cpus |= has_cpu(event->context);
}

static struct sx_error *add_classes(struct ctf_trace *trace)
{
	const struct ctf_metadata *meta = &trace->meta;
	struct sx_arena *arena = &trace->source->arena;

	trace->channels = SX_NEED(sx_arena_new(arena, struct ctf_channel, meta->streams.count));
	for (size_t i = 0; i < meta->streams.count; i++)
		SX_TRY(prepare_channel(arena, &meta->streams.items[i], &trace->channels[i]));
	sx_vec_each(event, &meta->events) {
		SX_TRY(sx_ctf_add_class(trace->source, event));
		enter_event(sx_ctf_channel_of(trace, event), event);
	}
	return NULL;
}

static void find_magic(struct ctf_trace *trace)
{
	const struct ctf_type *header = trace->meta.packet_header;
	const struct ctf_type *first =
		header && header->member_count ? header->members[0].type : NULL;

	trace->has_magic = first && sx_ctf_has(first->roles, CTF_MAGIC) && first->is_plain &&
			   first->bits == 32;
	if (trace->has_magic)
		sx_store32(trace->magic, first->model.swap ? __builtin_bswap32(CTF_PACKET_MAGIC) :
							     CTF_PACKET_MAGIC);
}

static struct sx_error *finish(struct sx_source *source)
{
	struct ctf_trace *trace = source->state;

	sx_buf_fini(&trace->meta.text);
	if (trace->meta.damage)
		sx_source_note(source, SX_NOTE_DAMAGE, "%s", trace->meta.damage);
	SX_TRY(sx_ctf_describe(source, &trace->meta));

	const struct sx_setting *pid = sx_source_setting(source, "vpid");

	trace->pid = pid && !pid->text ? pid->number : -1;
	find_magic(trace);
	SX_TRY(add_classes(trace));
	sx_vec_each(folder, &trace->folders)
		SX_TRY(add_files(trace, *folder));
	return sx_ctf_index(trace);
}

static struct sx_error *refuse_stream(const char *folder)
{
	SX_AUTO(sx_file_close) struct sx_file file = {};

	SX_TRY(open_member(folder, METADATA, &file));
	if (!file.path)
		return sx_error_advise(
			sx_error_new(
				SX_ERR_FORMAT,
				"this is a CTF stream, but no file named metadata is beside it"),
			"only that file says how to read the stream; LTTng writes it by `lttng stop` or `lttng destroy`");
	if (!sx_ctf_is_metadata(&file))
		return sx_error_new(SX_ERR_FORMAT, "this is a CTF stream, but %s %s", file.path,
				    file.size ? "is neither TSDL nor CTF 2 from line 1 on" :
						"is empty");
	return sx_error_advise(sx_error_new(SX_ERR_FORMAT, "this is one stream of a CTF trace"),
			       "name its folder, %s", folder);
}

/* A tracer only appends to the metadata, so that of a later part starts with an earlier one's. */
static bool is_same_trace(const struct ctf_metadata *a, const struct ctf_metadata *b)
{
	return a->has_uuid && b->has_uuid && !memcmp(a->uuid, b->uuid, CTF_UUID_BYTES) &&
	       sx_ctf_has(a->header_roles, CTF_STREAM_ID) &&
	       !memcmp(a->text.data, b->text.data, SX_MIN(a->text.size, b->text.size));
}

/* If @part is a chunk or snapshot of a trace that is open, make it part of that. */
static struct sx_error *join(struct ctf_trace *part)
{
	struct sx_source *source = part->source;

	sx_vec_each(other, &source->trace->sources) {
		struct ctf_trace *whole = (*other)->state;

		if (*other == source || (*other)->reader != source->reader ||
		    !is_same_trace(&whole->meta, &part->meta))
			continue;

		const char *folder =
			SX_NEED(sx_arena_strdup(&(*other)->arena, part->folders.items[0]));

		SX_NEED(sx_vec_push(&whole->folders, folder));
		if (part->meta.text.size > whole->meta.text.size) {
			struct ctf_metadata shorter = whole->meta;

			whole->meta = part->meta;
			part->meta = shorter;
		}
		source->has_joined = true;
		break;
	}
	return NULL;
}

static struct sx_error *open_trace(struct sx_source *source, const struct sx_input *input)
{
	struct ctf_trace *trace = source->state = SX_NEED(calloc(1, sizeof(*trace)));
	char *folder = SX_NEED(sx_arena_strdup(&source->arena, input->path));
	SX_AUTO(sx_file_close) struct sx_file file = {};

	trace->source = source;
	pthread_mutex_init(&trace->lock, NULL);
	if (input->file)
		folder = dirname(folder);
	if (input->file && is_stream(input->file))
		return refuse_stream(folder);
	SX_NEED(sx_vec_push(&trace->folders, folder));
	SX_TRY(open_member(folder, METADATA, &file));
	SX_TRY(sx_ctf_metadata_read(&file, &trace->meta));
	return join(trace);
}

static void sweep(const struct sx_source *source)
{
	const struct ctf_trace *trace = source->state;

	sx_vec_each(file, &trace->files)
		sx_file_drop(&file->file, 0, SIZE_MAX);
}

static void close_trace(struct sx_source *source)
{
	struct ctf_trace *trace = source->state;

	if (!trace)
		return;
	sx_vec_each(file, &trace->files)
		sx_file_close(&file->file);
	sx_vec_each(run, &trace->runs)
		sx_ctf_run_fini(run);
	sx_vec_fini(&trace->files);
	sx_vec_fini(&trace->runs);
	sx_vec_fini(&trace->folders);
	sx_ctf_metadata_fini(&trace->meta);
	free(trace);
}

const struct sx_reader sx_ctf_reader = {
	.name = "ctf",
	.probe = probe,
	.open = open_trace,
	.seek = sx_ctf_seek,
	.seek_part = sx_ctf_seek_part,
	.fill = sx_ctf_fill,
	.stop = sx_ctf_stop,
	.finish = finish,
	.sweep = sweep,
	.close = close_trace,
};
