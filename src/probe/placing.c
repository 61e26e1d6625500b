/*
 * From a probe's address in memory to its address in a binary. Only perf records mappings. Without
 * them the clues are names, and that code is moved by whole pages.
 */
#include "probe/hits.h"
#include "probe/scope.h"

enum { PAGE = 4096, MOST_GUESSES = 256 };

static bool settle(struct sx_hit *hit, struct sx_binary *binary, uint64_t address)
{
	const struct sx_binary_symbol *symbol = sx_binary_symbol_at(binary, address);

	if (!symbol || !symbol->is_function || (hit->is_return && address - symbol->start > 16))
		return false;
	hit->place.binary = binary;
	hit->place.address = address;
	return hit->place.has_address = true;
}

/* The lowest address in the function that the hit can have come from. False: none. */
static bool fit_in(const struct sx_hit *hit, const struct sx_binary_symbol *symbol, uint64_t *out)
{
	*out = symbol->start + (hit->address - symbol->start) % PAGE;
	return symbol->is_function && *out - symbol->start < symbol->size;
}

static bool by_symbol(struct sx_hit *hit, struct sx_binary *binary)
{
	sx_vec_each(symbol, &binary->symbols) {
		uint64_t address = symbol->start + hit->offset;

		if (strcmp(symbol->name, hit->symbol))
			continue;
		if (!hit->address || binary->kind == SX_BINARY_MODULE ||
		    !((hit->address - address) % PAGE))
			return settle(hit, binary, address);
	}
	return false;
}

static bool by_name(struct sx_hit *hit, struct sx_binary *binary, bool *has_namesake)
{
	uint64_t address;

	sx_vec_each(symbol, &binary->symbols) {
		if (!symbol->is_function || !sx_hit_is_named_after(hit, symbol->name))
			continue;
		*has_namesake = true;
		if (binary->kind == SX_BINARY_MODULE)
			return settle(hit, binary, symbol->start);
		if (fit_in(hit, symbol, &address) && settle(hit, binary, address))
			return true;
	}
	return false;
}

static bool by_definition(struct sx_hit *hit, struct sx_binary *binary,
			  const struct sx_definition *definition)
{
	uint64_t address;

	return definition && definition->has_offset &&
	       !((hit->address - definition->offset) % PAGE) &&
	       sx_binary_address(binary, definition->offset, &address) &&
	       settle(hit, binary, address);
}

/* Another probe in the same thread, or the same kernel, shows how far the binary was moved. */
static bool by_neighbour(struct sx_hit *hit, struct sx_binary *binary, const sx_hits *hits)
{
	sx_vec_each(other, hits)
		if (other->place.has_address && other->place.binary == binary && other->address &&
		    (other->event.tid == hit->event.tid || binary->kind == SX_BINARY_KERNEL) &&
		    settle(hit, binary, hit->address - other->address + other->place.address))
			return true;
	return false;
}

static size_t count_named_fields(const struct sx_hit *hit, struct sx_binary *binary,
				 uint64_t address)
{
	SX_AUTO(sx_vec_fini) sx_variables locals = {};
	struct sx_scopes scopes;
	size_t count = 0;

	sx_scopes_find(binary, address, &scopes);
	sx_error_free(sx_scopes_locals(&scopes, &locals));
	for (size_t i = 0; i < hit->cls->field_count; i++)
		count += !!sx_variables_find(&locals, hit->cls->fields[i].name);
	return count;
}

/* In a small program, one page is the only one, or has most variables called like the fields. */
static bool by_fields(struct sx_hit *hit, struct sx_binary *binary)
{
	uint64_t guesses[MOST_GUESSES], address, best = 0;
	size_t count = 0, most = 0;

	sx_vec_each(symbol, &binary->symbols) {
		if (!fit_in(hit, symbol, &address) || (count && guesses[count - 1] == address))
			continue;
		if (count == MOST_GUESSES)
			return false;
		guesses[count++] = address;
	}
	while (count--) {
		size_t named = count_named_fields(hit, binary, guesses[count]);

		if (named >= most)
			best = named > most ? guesses[count] : 0;
		most = SX_MAX(most, named);
	}
	return best && settle(hit, binary, best);
}

static bool is_open(const struct sx_hit *hit, const struct sx_binary *binary)
{
	return !hit->place.has_address && (!hit->place.mapping || hit->place.binary == binary) &&
	       (!hit->symbol || binary->kind != SX_BINARY_PROGRAM);
}

static struct sx_error *place_in(sx_hits *hits, struct sx_binary *binary,
				 const struct sx_declarations *declared)
{
	const struct sx_hit *contrary = NULL;
	bool is_used = false;

	sx_vec_each(hit, hits) {
		bool has_namesake = false;

		if (is_open(hit, binary) && hit->symbol)
			has_namesake = !by_symbol(hit, binary) &&
				       sx_binary_symbol_named(binary, hit->symbol);
		else if (is_open(hit, binary) &&
			 !by_definition(hit, binary, sx_declarations_find(declared, hit->cls)))
			by_name(hit, binary, &has_namesake);
		if (has_namesake && !hit->place.has_address)
			contrary = hit;
		is_used |= hit->place.has_address && hit->place.binary == binary;
	}
	if (contrary && !is_used)
		return sx_error_new(
			SX_ERR_FORMAT,
			"%s does not match %s: the probe %s is not where this build has "
			"its function",
			binary->path, contrary->cls->source->path, contrary->cls->name);
	sx_vec_each(hit, hits) {
		if (!is_open(hit, binary) || hit->symbol || binary->kind == SX_BINARY_MODULE ||
		    by_neighbour(hit, binary, hits) || binary->kind == SX_BINARY_KERNEL)
			continue;
		if (binary->header.e_type == ET_EXEC)
			settle(hit, binary, hit->address);
		else
			by_fields(hit, binary);
	}
	return NULL;
}

static void ask_recording(struct sx_hit *hit, struct sx_images *images)
{
	struct sx_symbol symbol = {};
	const struct sx_binary *binary;

	hit->place = sx_images_locate(images, &hit->event, hit->address);
	if (hit->place.has_address || (hit->place.mapping && hit->place.mapping->pid >= 0) ||
	    !sx_source_resolve(hit->cls->source, NULL, hit->address, &symbol))
		return;
	for (size_t i = 0; (binary = sx_images_added(images, i)); i++)
		if (symbol.object == binary->path)
			return;
	hit->symbol = symbol.name;
	hit->offset = hit->address - symbol.start;
}

struct sx_error *sx_hits_place(sx_hits *hits, struct sx_images *images,
			       const struct sx_declarations *declared)
{
	struct sx_binary *binary;

	sx_vec_each(hit, hits)
		if (hit->address)
			ask_recording(hit, images);
	for (size_t i = 0; (binary = sx_images_added(images, i)); i++)
		SX_TRY(place_in(hits, binary, declared));
	/* A module that was found by its build id: its mapping does not say where its sections are.
	 */
	sx_vec_each(hit, hits) {
		binary = hit->place.binary;
		if (binary && !hit->place.has_address && binary->kind == SX_BINARY_MODULE)
			hit->symbol ? by_symbol(hit, binary) :
				      by_name(hit, binary, &(bool){ false });
	}
	return NULL;
}
