/* The sources of types, in their order of authority. A field keeps the first cast that it gets. */
#include "probe/retype.h"

#include <sys/stat.h>

#include "probe/infer.h"
#include "probe/rules.h"
#include "probe/text_casts.h"
#include "probe/ust_loads.h"
#include "tracepoint/tracepoints.h"

struct type_file {
	const char *path;
	size_t first_rule, rule_count;
	bool has_more; /* than rules */
};

struct retyping {
	struct sx_trace *trace;
	struct sx_caster caster;
	struct sx_declarations declared;
	SX_VEC(struct type_file) files;
	SX_VEC(struct sx_images *) images; /* for each source */
};

static void retyping_fini(struct retyping *r)
{
	sx_declarations_fini(&r->declared);
	sx_pool_fini(&r->caster.members);
	sx_vec_fini(&r->files);
	sx_vec_fini(&r->images);
}

/* It is enough that one of the sources ran the binary. */
static struct sx_error *add_binary(struct retyping *r, const char *path)
{
	SX_AUTO(sx_error_freep) struct sx_error *refusal = NULL;
	bool is_taken = false;

	sx_vec_each(images, &r->images) {
		sx_error_free(SX_MOVE(refusal));
		SX_TRY(sx_images_add(*images, path, &refusal));
		is_taken |= !refusal;
	}
	return is_taken ? NULL : SX_MOVE(refusal);
}

static bool exists(const char *path, mode_t kind)
{
	struct stat status;

	return !stat(path, &status) && (status.st_mode & S_IFMT) == kind;
}

/* A type file, or perf's cache: the whole of it, one binary's folder, or its file of probes. */
static struct sx_error *add_types(struct retyping *r, const char *path)
{
	struct sx_declarations *set = &r->declared;
	size_t others = set->constants.count + set->definitions.count + set->names.casts.count;
	const char *ids = SX_NEED(sx_arena_printf(set->arena, "%s/.build-id", path));

	if (exists(ids, S_IFDIR)) {
		sx_vec_each(images, &r->images)
			SX_TRY(sx_images_add_cache(*images, path));
		return NULL;
	}
	if (exists(path, S_IFDIR))
		path = SX_NEED(sx_arena_printf(set->arena, "%s/probes", path));

	struct type_file file = { path, set->rules.count };
	const char *name = basename(path);
	const char *elf = SX_NEED(sx_arena_printf(set->arena, "%.*self", (int)(name - path), path));

	SX_TRY(sx_declarations_read(set, path));
	file.rule_count = set->rules.count - file.first_rule;
	file.has_more =
		others != set->constants.count + set->definitions.count + set->names.casts.count;
	SX_NEED(sx_vec_push(&r->files, file));
	return !strcmp(name, "probes") && exists(elf, S_IFREG) ? add_binary(r, elf) : NULL;
}

static struct sx_error *apply_casts(struct retyping *r, struct sx_strings casts)
{
	size_t first = r->declared.rules.count;

	for (size_t i = 0; i < casts.count; i++)
		SX_TRY(sx_declarations_add_cast(&r->declared, casts.items[i]));
	for (size_t i = casts.count; i--;)
		SX_TRY(sx_error_wrap(
			sx_rule_apply(&r->declared.rules.items[first + i], &r->caster, NULL),
			"cast '%.200s'", casts.items[i]));
	return NULL;
}

/* A file may describe more events than one recording holds, but not only other events. */
static struct sx_error *apply_file(struct retyping *r, const struct type_file *file)
{
	const struct sx_rule *absent = NULL;
	size_t absent_count = 0;

	for (size_t i = file->rule_count; i--;) {
		const struct sx_rule *rule = &r->declared.rules.items[file->first_rule + i];
		bool is_absent = false,
		     is_last_chance = !i && !file->has_more && absent_count + 1 == file->rule_count;

		SX_TRY(sx_error_wrap(
			sx_rule_apply(rule, &r->caster, is_last_chance ? NULL : &is_absent),
			"%s:%u", file->path, rule->line));
		absent_count += is_absent;
		absent = is_absent ? rule : absent;
	}
	if (absent)
		sx_source_note(
			r->trace->sources.items[0], SX_NOTE_REMARK,
			"nothing matches %zu of the declarations in %s, the first on line %u (%s)",
			absent_count, file->path, absent->line, absent->target);
	return NULL;
}

static struct sx_error *define_constants(struct retyping *r)
{
	sx_vec_each(source, &r->trace->sources)
		sx_vec_each(constant, &r->declared.constants)
			if ((*source)->tracepoints)
				SX_TRY(sx_tracepoints_define((*source)->tracepoints, constant->name,
							     constant->value));
	return NULL;
}

/* What perf cached for the binaries that the probes are in. A damaged cache only loses hints. */
static struct sx_error *read_caches(struct sx_images *images, const sx_hits *hits,
				    struct sx_declarations *out)
{
	SX_AUTO(sx_map_fini) struct sx_map seen = {};
	SX_AUTO(sx_buf_fini) struct sx_buf path = {};

	sx_vec_each(hit, hits) {
		if (!hit->place.has_address ||
		    (*SX_NEED(sx_map_insert(&seen, (uintptr_t)hit->place.binary)))++ ||
		    !sx_images_find_probes(images, hit->place.binary, &path))
			continue;

		SX_AUTO(sx_error_freep)
		struct sx_error *error = sx_declarations_read(out, path.data);

		if (error)
			sx_source_note(hit->cls->source, SX_NOTE_REMARK, "%s",
				       sx_error_message(error));
	}
	return NULL;
}

/* An event's name may have been used again for a probe elsewhere. */
static const struct sx_definition *definition_of(const struct sx_hit *hit,
						 const struct sx_declarations *set)
{
	const struct sx_definition *definition = sx_declarations_find(set, hit->cls);
	uint64_t address;

	if (definition && definition->has_offset &&
	    !(sx_binary_address(hit->place.binary, definition->offset, &address) &&
	      address == hit->place.address))
		return NULL;
	return definition;
}

static void remark_on(const struct sx_hit *hit, const struct sx_images *images)
{
	struct sx_source *source = hit->cls->source;

	if (!hit->place.binary && hit->place.is_rebuilt)
		sx_source_note(
			source, SX_NOTE_REMARK,
			"%s is not the build that was recorded, so it gives its probes no types",
			hit->place.mapping->path);
	for (size_t i = 0; hit->place.binary && sx_images_added(images, i); i++)
		if (sx_images_added(images, i) == hit->place.binary &&
		    !sx_binary_dwarf(hit->place.binary))
			sx_source_note(
				source, SX_NOTE_REMARK,
				"%s has no debug information, so it gives its probes no types",
				hit->place.binary->path);
}

static struct sx_error *apply_dwarf(struct retyping *r, struct sx_source *source,
				    struct sx_images *images)
{
	SX_AUTO(sx_declarations_fini) struct sx_declarations cached = { &source->arena };
	SX_AUTO(sx_vec_fini) sx_hits hits = {};
	size_t placed = 0;

	if (source->is_live || (!source->mappings.count && !sx_images_added(images, 0)))
		return NULL;
	SX_TRY(sx_hits_find(source, &hits));
	SX_TRY(sx_hits_place(&hits, images, &r->declared));
	SX_TRY(read_caches(images, &hits, &cached));
	sx_vec_each(hit, &hits) {
		remark_on(hit, images);
		placed += hit->place.has_address;
		if (hit->place.has_address)
			SX_TRY(sx_hit_infer_types(hit, definition_of(hit, &r->declared) ?:
							       definition_of(hit, &cached)));
	}
	if (hits.count && !placed && sx_images_added(images, 0))
		sx_source_note(source, SX_NOTE_REMARK, "none of its probes was found in %s%s",
			       sx_images_added(images, 0)->path,
			       sx_images_added(images, 1) ? " or the other binaries" : "");
	return NULL;
}

struct sx_error *sx_trace_retype(struct sx_trace *trace, const struct sx_open_options *options)
{
	if (!trace->sources.count)
		return NULL;

	SX_AUTO(retyping_fini)
	struct retyping r = { trace, { trace }, { &trace->sources.items[0]->arena } };

	SX_NEED(sx_vec_extend(&r.images, trace->sources.count));
	for (size_t i = 0; i < trace->sources.count; i++) {
		if (options->debuginfo.count)
			SX_TRY(sx_source_add_ust_loads(trace->sources.items[i]));
		SX_TRY(sx_images_open(trace->sources.items[i], &r.images.items[i]));
	}
	for (size_t i = 0; i < options->types.count; i++)
		SX_TRY(add_types(&r, options->types.items[i]));
	for (size_t i = 0; i < options->debuginfo.count; i++)
		SX_TRY(add_binary(&r, options->debuginfo.items[i]));
	SX_TRY(define_constants(&r));
	SX_TRY(apply_casts(&r, options->casts));
	for (size_t i = r.files.count; i--;)
		SX_TRY(apply_file(&r, &r.files.items[i]));
	for (size_t i = 0; i < trace->sources.count; i++)
		SX_TRY(apply_dwarf(&r, trace->sources.items[i], r.images.items[i]));
	sx_vec_each(cls, &trace->classes)
		if (sx_class_is_text(*cls))
			SX_TRY(sx_text_class_recast(*cls, sx_declarations_find(&r.declared, *cls)));
	sx_rules_pass_to_view(trace);
	return NULL;
}
