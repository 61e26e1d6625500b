#include "tracepoint/btf.h"

#include <gelf.h>

#include "base/number.h"
#include "base/workers.h"
#include "tracepoint/printf.h"
#include "tracepoint/scan.h"

enum { MAGIC = 0xeb9f, INT_SIGNED = 1 << 24, MAX_MODIFIERS = 32 };

enum kind {
	KIND_INT = 1,
	KIND_ARRAY = 3,
	KIND_STRUCT,
	KIND_UNION,
	KIND_ENUM,
	KIND_TYPEDEF = 8,
	KIND_VOLATILE,
	KIND_CONST,
	KIND_RESTRICT,
	KIND_FUNC,
	KIND_FUNC_PROTO,
	KIND_VAR,
	KIND_DATASEC,
	KIND_DECL_TAG = 17,
	KIND_TYPE_TAG,
	KIND_ENUM64,
	KIND_COUNT,
};

/* What follows a type's header: once, and for each of its items. */
static const struct {
	uint8_t once, each;
} extra_bytes[KIND_COUNT] = {
	[KIND_INT] = { 4 },	   [KIND_ARRAY] = { 12 },      [KIND_STRUCT] = { 0, 12 },
	[KIND_UNION] = { 0, 12 },  [KIND_ENUM] = { 0, 8 },     [KIND_FUNC_PROTO] = { 0, 8 },
	[KIND_VAR] = { 4 },	   [KIND_DATASEC] = { 0, 12 }, [KIND_DECL_TAG] = { 4 },
	[KIND_ENUM64] = { 0, 12 },
};

struct type {
	uint32_t name, reference;
	enum kind kind;
	uint16_t count;
	bool is_signed;
	const uint8_t *extra;
};

/* An enumerator, and the one before it whose name has the same hash, plus one. */
struct enumerator {
	uint32_t type, item, previous;
};

struct sx_btf {
	bool swap;
	struct sx_span strings;
	SX_VEC(struct type) types; /* by id */
	SX_VEC(struct enumerator) enumerators;
	struct sx_map enumerator_names; /* from a hash to an index, plus one */
	struct sx_map function_names; /* from a hash to a type */
	bool has_enumerators;
	atomic_bool has_functions;
};

static bool read_header(struct sx_span bytes, struct sx_cursor *types, struct sx_span *strings)
{
	struct sx_cursor c = { bytes.data, bytes.size };
	uint16_t magic = sx_cursor_u16(&c);

	c.swap = magic != MAGIC;
	sx_cursor_seek(&c, 4);

	uint64_t start = sx_cursor_u32(&c);
	uint32_t types_at = sx_cursor_u32(&c), types_size = sx_cursor_u32(&c);
	uint32_t strings_at = sx_cursor_u32(&c), strings_size = sx_cursor_u32(&c);

	sx_cursor_seek(&c, start + strings_at);
	*strings = sx_cursor_span(&c, strings_size);
	sx_cursor_seek(&c, start + types_at);
	*types = sx_cursor_sub(&c, types_size);
	return (magic == MAGIC || magic == __builtin_bswap16(MAGIC)) && !c.overrun &&
	       strings->size && !strings->data[strings->size - 1];
}

/* The section .BTF of an ELF file, or else all of @file. */
static struct sx_span find_section(struct sx_span file)
{
	Elf *elf = elf_version(EV_CURRENT) ? elf_memory((char *)file.data, file.size) : NULL;
	struct sx_span found = file;
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) ||
		    strcmp(elf_strptr(elf, names, header.sh_name) ?: "", ".BTF") != 0)
			continue;
		found = sx_span_from(file, SX_MIN(header.sh_offset, file.size));
		found.size = SX_MIN(found.size, header.sh_size);
	}
	elf_end(elf);
	return found;
}

struct sx_error *sx_btf_extract(struct sx_span *bytes)
{
	struct sx_cursor types;
	struct sx_span strings;

	*bytes = find_section(*bytes);

	bool is_btf = read_header(*bytes, &types, &strings);

	/* A module's strings go on from the kernel's, so they lack the empty one at the start. */
	if (is_btf && !*strings.data)
		return NULL;
	return sx_error_advise(
		sx_error_new(SX_ERR_FORMAT, is_btf ? "a module's BTF, which is of no use alone" :
						     "not BTF, or cut short"),
		"give vmlinux, or a copy of /sys/kernel/btf/vmlinux, from the traced machine");
}

/* Types are read up to one of an unknown kind, whose size is unknown too. */
static struct sx_btf *open_btf(struct sx_tracepoints *set)
{
	struct sx_btf *btf = set->btf;
	struct sx_cursor c;

	if (btf || !(btf = calloc(1, sizeof(*btf))))
		return btf;
	set->btf = btf;
	if (!set->btf_bytes.size || !read_header(set->btf_bytes, &c, &btf->strings))
		return btf;
	btf->swap = c.swap;
	for (struct type type = {}; !c.overrun && sx_vec_push(&btf->types, type);) {
		uint32_t name = sx_cursor_u32(&c), info = sx_cursor_u32(&c);

		type = (struct type){ name, sx_cursor_u32(&c), info >> 24 & 0x1f, info,
				      info >> 31 };
		if (type.kind >= KIND_COUNT)
			break;
		type.extra = sx_cursor_take(&c, extra_bytes[type.kind].once +
							(size_t)extra_bytes[type.kind].each *
								type.count);
	}
	return btf;
}

void sx_btf_close(struct sx_btf *btf)
{
	if (!btf)
		return;
	sx_vec_fini(&btf->types);
	sx_vec_fini(&btf->enumerators);
	sx_map_fini(&btf->enumerator_names);
	sx_map_fini(&btf->function_names);
	free(btf);
}

static const char *string_at(const struct sx_btf *btf, uint32_t offset)
{
	return offset < btf->strings.size ? (const char *)btf->strings.data + offset : "";
}

/* The @word-th word of a type's @item. */
static uint32_t item_word(const struct sx_btf *btf, const struct type *type, size_t item,
			  size_t word)
{
	return sx_load32(type->extra + item * extra_bytes[type->kind].each + 4 * word, btf->swap);
}

static const char *item_name(const struct sx_btf *btf, const struct type *type, size_t item)
{
	return string_at(btf, item_word(btf, type, item, 0));
}

static uint64_t hash_name(struct sx_span name)
{
	return sx_hash(name.data, name.size) >> 1;
}

static void index_enumerators(struct sx_btf *btf)
{
	btf->has_enumerators = true;
	sx_vec_each(type, &btf->types) {
		for (uint32_t i = 0;
		     (type->kind == KIND_ENUM || type->kind == KIND_ENUM64) && i < type->count;
		     i++) {
			uint64_t *last =
				sx_map_insert(&btf->enumerator_names,
					      hash_name(sx_span_of(item_name(btf, type, i))));

			if (!last ||
			    !sx_vec_push(&btf->enumerators,
					 (struct enumerator){ type - btf->types.items, i, *last }))
				return;
			*last = btf->enumerators.count;
		}
	}
}

static int64_t enumerator_value(const struct sx_btf *btf, const struct type *type, size_t item)
{
	uint32_t low = item_word(btf, type, item, 1);

	if (type->kind == KIND_ENUM64)
		return (uint64_t)item_word(btf, type, item, 2) << 32 | low;
	/* Before 6.0 BTF did not say which enums are signed; a small negative is one that is. */
	return sx_extend(low, 32, type->is_signed || low >= (uint32_t)-4095);
}

static bool names_neighbour(const struct sx_btf *btf, const struct type *type, size_t item,
			    struct sx_span user)
{
	for (size_t i = item ? item - 1 : 1; i <= item + 1 && i < type->count; i += 2) {
		const char *name = item_name(btf, type, i);

		if (*name && memmem(user.data, user.size, name, strlen(name)))
			return true;
	}
	return false;
}

/*
 * Names are not unique: a module's DATA is not the kernel's. So a plain word, or a name with
 * several values, counts only from an enum of which the text also names a neighbour.
 */
bool sx_btf_enumerator(struct sx_tracepoints *set, struct sx_span name, struct sx_span user,
		       int64_t *out)
{
	struct sx_btf *btf = open_btf(set);
	bool is_plain = !memchr(name.data, '_', name.size), is_found = false;

	if (btf && !btf->has_enumerators)
		index_enumerators(btf);

	const uint64_t *last = btf ? sx_map_find(&btf->enumerator_names, hash_name(name)) : NULL;

	for (size_t at = last ? *last : 0; at; at = btf->enumerators.items[at - 1].previous) {
		const struct enumerator *e = &btf->enumerators.items[at - 1];
		const struct type *type = &btf->types.items[e->type];
		int64_t value = enumerator_value(btf, type, e->item);

		if (!sx_span_is(name, item_name(btf, type, e->item)))
			continue;
		if (names_neighbour(btf, type, e->item, user)) {
			*out = value;
			return true;
		}
		is_plain |= is_found && value != *out;
		is_found = true;
		*out = value;
	}
	return is_found && !is_plain;
}

static void index_functions(struct sx_tracepoints *set)
{
	SX_LOCK(&set->lock);
	struct sx_btf *btf = open_btf(set);

	if (!btf || btf->has_functions)
		return;
	sx_vec_each(type, &btf->types) {
		uint64_t *id =
			type->kind != KIND_FUNC ?
				NULL :
				sx_map_insert(&btf->function_names,
					      hash_name(sx_span_of(string_at(btf, type->name))));

		if (id && !*id)
			*id = type->reference;
	}
	btf->has_functions = true;
}

static const struct type *type_at(const struct sx_btf *btf, uint64_t id)
{
	static const struct type none;

	return id < btf->types.count ? &btf->types.items[id] : &none;
}

static const struct type *find_prototype(struct sx_tracepoints *set, const char *function)
{
	if (!set->btf || !set->btf->has_functions)
		index_functions(set);

	const struct sx_btf *btf = set->btf;
	const uint64_t *id = btf && function ? sx_map_find(&btf->function_names,
							   hash_name(sx_span_of(function))) :
					       NULL;

	return id && type_at(btf, *id)->kind == KIND_FUNC_PROTO ? type_at(btf, *id) : NULL;
}

static bool is_signed(const struct sx_btf *btf, uint32_t id)
{
	const struct type *type = type_at(btf, id);

	for (int i = 0;
	     i < MAX_MODIFIERS && (type->kind == KIND_TYPE_TAG ||
				   (type->kind >= KIND_TYPEDEF && type->kind <= KIND_RESTRICT));
	     i++)
		type = type_at(btf, type->reference);
	return type->kind == KIND_ENUM ||
	       (type->kind == KIND_INT && item_word(btf, type, 0, 0) & INT_SIGNED);
}

void sx_tracepoints_render_args(struct sx_tracepoints *set, const char *function,
				struct sx_span args, struct sx_buf *out)
{
	const struct type *prototype = find_prototype(set, function);
	unsigned bytes = sx_tracepoints_long_bytes(set);
	size_t recorded = args.size / bytes;

	sx_buf_char(out, '(');
	for (size_t i = 0; i < (prototype ? prototype->count : recorded); i++) {
		sx_buf_text(out, i ? ", " : "");
		if (i == recorded) {
			sx_buf_text(out, "...");
			break;
		}

		uint64_t value = sx_load(args.data + i * bytes, bytes, set->swap);

		if (prototype) {
			sx_buf_text(out, item_name(set->btf, prototype, i));
			sx_buf_char(out, '=');
		}
		if (prototype && is_signed(set->btf, item_word(set->btf, prototype, i, 1)))
			sx_buf_i64(out, sx_extend(value, 8 * bytes, true));
		else
			sx_put_address(out, value);
	}
	sx_buf_char(out, ')');
}
