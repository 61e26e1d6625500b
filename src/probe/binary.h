/* An ELF file: its identity, its segments, its symbols and its debug information. */
#pragma once

#include <elfutils/libdwfl.h>

#include "base/error.h"
#include "base/vec.h"

struct sx_elf {
	Dwfl *session; /* libdwfl, because a kernel module's DWARF needs relocating */
	Dwfl_Module *module;
	Elf *elf;
};

struct sx_binary_symbol {
	uint64_t start, size;
	uint64_t reach; /* its size; if it has none, the distance to the end of its section */
	const char *name;
	uint8_t rank; /* among symbols at one address, the lowest is the one to show */
	bool is_function, is_local;
};

/* Addresses are the linker's. Not for several threads, but for reading loaded symbols. */
struct sx_binary {
	char *path;
	struct sx_span build_id; /* empty if it has none */
	GElf_Ehdr header;
	enum { SX_BINARY_PROGRAM, SX_BINARY_KERNEL, SX_BINARY_MODULE } kind;
	struct sx_elf main, debug; /* @debug is a separate debug file, if there is one */
	SX_VEC(GElf_Phdr) segments;
	SX_VEC(struct sx_binary_symbol) symbols; /* by address, after sx_binary_load_symbols() */
	bool has_symbols;
};

struct sx_error *sx_binary_open(const char *path, struct sx_binary **out);
void sx_binary_closep(struct sx_binary **binary);

/* Its DWARF, or NULL. */
Dwarf *sx_binary_dwarf(struct sx_binary *binary);
/* The call frame at @address, which the caller frees, or NULL. */
Dwarf_Frame *sx_binary_frame(struct sx_binary *binary, uint64_t address);

/* Between an address and a place in the file. False: it is in no segment. */
bool sx_binary_address(const struct sx_binary *binary, uint64_t offset, uint64_t *out);
bool sx_binary_offset(const struct sx_binary *binary, uint64_t address, uint64_t *out);

struct sx_error *sx_binary_load_symbols(struct sx_binary *binary);
/* Both give NULL if there is none. A name must belong to exactly one address. */
const struct sx_binary_symbol *sx_binary_symbol_at(const struct sx_binary *binary,
						   uint64_t address);
const struct sx_binary_symbol *sx_binary_symbol_named(const struct sx_binary *binary,
						      const char *name);

static inline unsigned sx_binary_long_bits(const struct sx_binary *binary)
{
	return binary->header.e_ident[EI_CLASS] == ELFCLASS64 ? 64 : 32;
}

static inline bool sx_binary_is_big_endian(const struct sx_binary *binary)
{
	return binary->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

static inline bool sx_binary_has_id(const struct sx_binary *binary, struct sx_span id)
{
	size_t size = binary->build_id.size;

	/* Old versions of perf pad every id to 20 bytes with zeros. */
	while (id.size > size && !id.data[id.size - 1])
		id.size--;
	return size && size >= id.size && id.size >= SX_MIN(size, 20) &&
	       !memcmp(id.data, binary->build_id.data, id.size);
}

/* A build id in hexadecimal; as a path it has a slash after the first byte. */
struct sx_id_text {
	char text[2 * 64 + 2];
};

struct sx_id_text sx_build_id_text(struct sx_span id, bool as_path);
