#include "probe/images.h"

#include "base/workers.h"

#define KERNEL "[kernel.kallsyms]"

/* The file behind mappings of one path and build id. */
struct image {
	struct sx_binary *binary;
	bool is_rebuilt;
	const struct sx_binary_symbol *anchor; /* of a kernel: the symbol that perf located */
};

struct sx_images {
	struct sx_resolver resolver;
	struct sx_source *source;
	SX_VEC(const char *) caches;
	SX_VEC(struct sx_binary *) added;

	pthread_mutex_t lock; /* for what is made on first use: all that follows */
	struct sx_mapping_index index;
	const struct image *_Atomic *_Atomic images; /* for each mapping */
	struct sx_pool keys; /* a build id and a path */
	SX_VEC(struct image *) known; /* by key */
	SX_VEC(struct sx_binary *) found;
	struct sx_arena arena;
};

static bool is_kernel(const struct sx_mapping *mapping)
{
	return mapping->pid < 0 && sx_starts_with(mapping->path, KERNEL);
}

/* Whether the names agree, apart from what follows a dot, as in x.debug or x.ko.xz. */
static bool is_namesake(const struct sx_binary *binary, const struct sx_mapping *mapping)
{
	const char *own = basename(binary->path), *recorded = basename(mapping->path);
	size_t length = strcspn(own, ".");

	if (is_kernel(mapping))
		return binary->kind == SX_BINARY_KERNEL;
	return (mapping->pid < 0) == (binary->kind != SX_BINARY_PROGRAM) &&
	       length == strcspn(recorded, ".") && !strncmp(own, recorded, length);
}

static bool is_mapped(const struct sx_binary *binary, const struct sx_mapping *mapping)
{
	return mapping->build_id.size ? sx_binary_has_id(binary, mapping->build_id) :
					is_namesake(binary, mapping);
}

/* Take the file at the path in @path, which is emptied, if it is the one that was mapped. */
static bool try_file(struct sx_images *images, const struct sx_mapping *mapping,
		     struct sx_buf *path, struct image *image)
{
	SX_AUTO(sx_binary_closep) struct sx_binary *binary = NULL;

	sx_error_free(sx_binary_open(sx_buf_string(path), &binary));
	path->size = 0;
	if (!binary)
		return false;
	image->is_rebuilt = !sx_binary_has_id(binary, mapping->build_id);
	if (image->is_rebuilt || !sx_vec_push(&images->found, binary))
		return false;
	image->binary = SX_MOVE(binary);
	return true;
}

static void search(struct sx_images *images, const struct sx_mapping *mapping, struct image *image)
{
	static const char *const in_cache[] = { "/elf", "/vdso", "/debug", "" };
	static const char *const kernels[][2] = { { "/usr/lib/debug/boot/vmlinux-", "" },
						  { "/lib/modules/", "/build/vmlinux" },
						  { "/boot/vmlinux-", "" } };
	SX_AUTO(sx_buf_fini) struct sx_buf path = {};
	struct sx_id_text id = sx_build_id_text(mapping->build_id, true);
	const char *release = images->source->kernel_release;

	sx_vec_each(cache, &images->caches) {
		for (size_t i = 0; i < SX_COUNT(in_cache); i++) {
			sx_buf_printf(&path, "%s/.build-id/%s%s", *cache, id.text, in_cache[i]);
			if (try_file(images, mapping, &path, image))
				return;
		}
	}
	for (size_t i = 0; is_kernel(mapping) && release && i < SX_COUNT(kernels); i++) {
		sx_buf_printf(&path, "%s%s%s", kernels[i][0], release, kernels[i][1]);
		if (try_file(images, mapping, &path, image))
			return;
	}
	sx_buf_text(&path, *mapping->path == '/' ? mapping->path : "");
	if (try_file(images, mapping, &path, image))
		return;
	sx_buf_printf(&path, "/usr/lib/debug/.build-id/%s.debug", id.text);
	try_file(images, mapping, &path, image);
}

static struct sx_error *find_image(struct sx_images *images, const struct sx_mapping *mapping,
				   struct image *image)
{
	sx_vec_each(binary, &images->added)
		if (is_mapped(*binary, mapping))
			image->binary = *binary;
	if (!image->binary && mapping->build_id.size)
		search(images, mapping, image);
	if (!image->binary)
		return NULL;
	SX_TRY(sx_binary_load_symbols(image->binary));
	if (is_kernel(mapping))
		image->anchor =
			sx_binary_symbol_named(image->binary, mapping->path + strlen(KERNEL));
	return NULL;
}

static struct sx_error *load_image(struct sx_images *images, const struct sx_mapping *mapping)
{
	SX_LOCK(&images->lock);
	SX_AUTO(sx_buf_fini) struct sx_buf key = {};

	sx_buf_printf(&key, "%s %s", sx_build_id_text(mapping->build_id, false).text,
		      mapping->path);

	int32_t id = sx_pool_add(&images->keys, sx_span_of(sx_buf_string(&key)));

	SX_NEED(!key.failed && id >= 0 && sx_vec_extend(&images->known, id + 1));
	if (!images->known.items[id]) {
		struct image *image = SX_NEED(sx_arena_new(&images->arena, struct image, 1));

		SX_TRY(find_image(images, mapping, image));
		images->known.items[id] = image;
	}
	images->images[mapping - images->source->mappings.items] = images->known.items[id];
	return NULL;
}

static struct sx_error *make_index(struct sx_images *images)
{
	SX_LOCK(&images->lock);

	if (!images->index.entries)
		SX_TRY(sx_mapping_index_init(&images->index, images->source));
	if (!images->images)
		images->images = SX_NEED(sx_arena_zero(
			&images->arena, images->source->mappings.count, sizeof(void *)));
	return NULL;
}

struct sx_place sx_images_locate(struct sx_images *images, const struct sx_event *event,
				 uint64_t address)
{
	if (!images->images && images->source->mappings.count)
		sx_error_free(make_index(images));

	const struct sx_mapping *mapping =
		images->images ? sx_mapping_find(&images->index, event, address) : NULL;

	if (!mapping)
		return (struct sx_place){};

	const struct image *_Atomic *slot =
		&images->images[mapping - images->source->mappings.items];

	if (!*slot)
		sx_error_free(load_image(images, mapping));

	const struct image *image = *slot ?: &(struct image){};
	struct sx_place place = { mapping, image->binary, image->is_rebuilt };

	/* In place of a file offset, the kernel's mapping has the address of its anchor. */
	if (image->anchor) {
		place.address = address - mapping->file_offset + image->anchor->start;
		place.has_address = mapping->file_offset;
	} else if (image->binary && images->source->tracer == SX_TRACER_LTTNG) {
		/* LTTng's mapping is the whole binary, from its first segment on. */
		place.has_address = image->binary->segments.count;
		if (place.has_address)
			place.address =
				address - mapping->start + image->binary->segments.items->p_vaddr;
	} else if (image->binary && mapping->pid >= 0) {
		place.has_address = sx_binary_address(
			image->binary, address - mapping->start + mapping->file_offset,
			&place.address);
	}
	return place;
}

static bool name_address(const struct sx_binary *binary, uint64_t linked, uint64_t address,
			 struct sx_symbol *out)
{
	const struct sx_binary_symbol *symbol = sx_binary_symbol_at(binary, linked);

	if (symbol)
		*out = (struct sx_symbol){ symbol->name,
					   binary->kind == SX_BINARY_KERNEL ? NULL : binary->path,
					   address - (linked - symbol->start), symbol->size };
	return symbol;
}

/* Without mappings, a program is taken to be where it was linked. A Linux kernel seldom is. */
static bool find_as_linked(const struct sx_images *images, uint64_t address, struct sx_symbol *out)
{
	sx_vec_each(binary, &images->added)
		if ((*binary)->kind == SX_BINARY_PROGRAM &&
		    name_address(*binary, address, address, out))
			return true;
	return false;
}

static bool find(struct sx_resolver *resolver, const struct sx_event *event, uint64_t address,
		 struct sx_symbol *out)
{
	struct sx_images *images = (struct sx_images *)resolver;

	if (!images->source->mappings.count)
		return find_as_linked(images, address, out);

	struct sx_place place = sx_images_locate(images, event, address);
	bool is_named =
		place.has_address && name_address(place.binary, place.address, address, out);

	if (!place.mapping || place.mapping->pid < 0)
		return is_named;
	if (!is_named)
		*out = (struct sx_symbol){};
	out->object = place.mapping->path;
	if (*out->object == '/' ? out->object[1] != '/' : !strcmp(out->object, "[vdso]"))
		out->file_base = place.mapping->start - place.mapping->file_offset;
	return true;
}

static void close_images(struct sx_resolver *resolver)
{
	struct sx_images *images = (struct sx_images *)resolver;

	sx_vec_each(binary, &images->added)
		sx_binary_closep(binary);
	sx_vec_each(binary, &images->found)
		sx_binary_closep(binary);
	sx_vec_fini(&images->added);
	sx_vec_fini(&images->found);
	sx_vec_fini(&images->known);
	sx_vec_fini(&images->caches);
	sx_pool_fini(&images->keys);
	sx_mapping_index_fini(&images->index);
	sx_arena_fini(&images->arena);
	free(images);
}

struct sx_error *sx_images_open(struct sx_source *source, struct sx_images **out)
{
	struct sx_images *images = SX_NEED(calloc(1, sizeof(*images)));
	const char *cache = secure_getenv("PERF_BUILDID_DIR"), *home = secure_getenv("HOME");

	*images = (struct sx_images){ { find, close_images },
				      source,
				      .lock = PTHREAD_MUTEX_INITIALIZER };
	sx_source_add_resolver(source, &images->resolver);
	*out = images;
	if (!cache && home)
		cache = SX_NEED(sx_arena_printf(&images->arena, "%s/.debug", home));
	return cache ? sx_images_add_cache(images, cache) : NULL;
}

struct sx_error *sx_images_add_cache(struct sx_images *images, const char *folder)
{
	const char *copy = SX_NEED(sx_arena_strdup(&images->arena, folder));

	SX_NEED(sx_vec_push(&images->caches, copy));
	return NULL;
}

/* NULL if @binary may be one that the source ran. */
static struct sx_error *check(struct sx_source *source, const struct sx_binary *binary)
{
	const struct sx_mapping *namesake = NULL, *unchecked = NULL;

	sx_vec_each(mapping, &source->mappings) {
		if (mapping->build_id.size && is_mapped(binary, mapping))
			return NULL;
		if (is_namesake(binary, mapping))
			*(mapping->build_id.size ? &namesake : &unchecked) = mapping;
	}
	if (unchecked)
		sx_source_note(source, SX_NOTE_REMARK,
			       "it has no build id for %s, so %s is taken on trust",
			       unchecked->path, binary->path);
	if (unchecked || !source->mappings.count)
		return NULL;

	struct sx_error *error = sx_error_new(
		SX_ERR_FORMAT, "%s does not match %s, which ran nothing with its build id (%s)",
		binary->path, source->path,
		binary->build_id.size ? sx_build_id_text(binary->build_id, false).text : "none");

	if (namesake)
		return sx_error_advise(error, "the recorded %s has the build id %s", namesake->path,
				       sx_build_id_text(namesake->build_id, false).text);
	return sx_error_advise(error, "give the build that was recorded, or its debug file");
}

struct sx_error *sx_images_add(struct sx_images *images, const char *path,
			       struct sx_error **refusal)
{
	SX_AUTO(sx_binary_closep) struct sx_binary *binary = NULL;

	SX_TRY(sx_binary_open(path, &binary));
	*refusal = check(images->source, binary);
	if (*refusal)
		return NULL;
	SX_TRY(sx_binary_load_symbols(binary));
	SX_NEED(sx_vec_push(&images->added, binary));
	binary = NULL;
	return NULL;
}

struct sx_binary *sx_images_added(const struct sx_images *images, size_t index)
{
	return index < images->added.count ? images->added.items[index] : NULL;
}

bool sx_images_find_probes(const struct sx_images *images, const struct sx_binary *binary,
			   struct sx_buf *out)
{
	sx_vec_each(cache, &images->caches) {
		out->size = 0;
		sx_buf_printf(out, "%s/.build-id/%s/probes", *cache,
			      sx_build_id_text(binary->build_id, true).text);
		if (!access(sx_buf_string(out), R_OK))
			return true;
	}
	return false;
}
