#include "probe/binary.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

struct sx_id_text sx_build_id_text(struct sx_span id, bool as_path)
{
	struct sx_id_text out = {};
	char *at = out.text;

	for (size_t i = 0; i < SX_MIN(id.size, 64); i++)
		at += sprintf(at, as_path && !i ? "%02x/" : "%02x", id.data[i]);
	return out;
}

/* libdwfl's own search would ask debuginfod servers, and a trace's paths must stay here. */
static int find_nothing(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
			const char *file, const char *link, GElf_Word crc, char **out)
{
	return -1;
}

static struct sx_error *elf_open(const char *path, struct sx_elf *out)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_nothing,
						  .section_address = dwfl_offline_section_address };
	struct stat status;
	GElf_Addr bias;

	/* The path may come from a trace, and merely opening a device can set it going. */
	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return sx_error_new(SX_ERR_FORMAT, "%s is not a regular file", path);

	SX_AUTO(sx_closep) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0)
		return sx_error_errno("%s", path);
	out->session = SX_NEED(dwfl_begin(&callbacks));
	out->module = dwfl_report_elf(out->session, path, path, fd, 0, true);
	if (out->module) {
		fd = -1;
		dwfl_report_end(out->session, NULL, NULL);
		out->elf = dwfl_module_getelf(out->module, &bias);
	}
	return out->elf ? NULL :
			  sx_error_new(SX_ERR_FORMAT, "%s cannot be read as ELF: %s", path,
				       dwfl_errmsg(-1));
}

static void elf_close(struct sx_elf *file)
{
	dwfl_end(file->session);
	*file = (struct sx_elf){};
}

static struct sx_span build_id_of(Elf *elf)
{
	const void *id;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &id);

	return size > 0 ? (struct sx_span){ id, size } : (struct sx_span){};
}

static bool has_section(Elf *elf, const char *wanted)
{
	size_t names;
	GElf_Shdr header;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, &header) ?
					   elf_strptr(elf, names, header.sh_name) :
					   NULL;

		if (name && !strcmp(name, wanted))
			return true;
	}
	return false;
}

static bool try_debug_file(struct sx_binary *binary, const char *format, ...) SX_PRINTF(2, 3);
static bool try_debug_file(struct sx_binary *binary, const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);

	SX_AUTO(sx_error_freep) struct sx_error *error = elf_open(path, &binary->debug);

	if (error || !sx_binary_has_id(binary, build_id_of(binary->debug.elf)))
		elf_close(&binary->debug);
	return binary->debug.elf;
}

/* The places where gdb looks, and the one beside a file in perf's build-id cache. */
static bool find_debug_file(struct sx_binary *binary)
{
	GElf_Word crc;
	const char *link = dwelf_elf_gnu_debuglink(binary->main.elf, &crc), *path = binary->path;
	int folder = basename(path) - path;

	if (try_debug_file(binary, "/usr/lib/debug/.build-id/%s.debug",
			   sx_build_id_text(binary->build_id, true).text) ||
	    try_debug_file(binary, "%.*sdebug", folder, path))
		return true;
	return link && (try_debug_file(binary, "%.*s%s", folder, path, link) ||
			try_debug_file(binary, "%.*s.debug/%s", folder, path, link) ||
			try_debug_file(binary, "/usr/lib/debug/%.*s%s", folder, path, link));
}

static struct sx_error *read_segments(struct sx_binary *binary)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->main.elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		/*
		 * A file of debug information alone has lost its segments' offsets and sizes.
		 * Linkers put code as far from the first segment in the file as in memory.
		 */
		if (!segment.p_filesz && segment.p_flags & PF_X) {
			segment.p_offset =
				binary->segments.count ?
					segment.p_vaddr - binary->segments.items->p_vaddr :
					0;
			segment.p_filesz = segment.p_memsz;
		}
		SX_NEED(sx_vec_push(&binary->segments, segment));
	}
	return NULL;
}

struct sx_error *sx_binary_open(const char *path, struct sx_binary **out)
{
	SX_AUTO(sx_binary_closep) struct sx_binary *binary = SX_NEED(calloc(1, sizeof(*binary)));

	binary->path = SX_NEED(strdup(path));
	SX_TRY(elf_open(path, &binary->main));

	Elf *elf = binary->main.elf;

	gelf_getehdr(elf, &binary->header);
	binary->build_id = build_id_of(elf);
	if (binary->header.e_type == ET_REL)
		binary->kind = SX_BINARY_MODULE;
	else if (has_section(elf, ".init.text") || has_section(elf, "__ksymtab"))
		binary->kind = SX_BINARY_KERNEL;
	if (binary->build_id.size && !has_section(elf, ".debug_info"))
		find_debug_file(binary);
	SX_TRY(read_segments(binary));
	*out = SX_MOVE(binary);
	return NULL;
}

void sx_binary_closep(struct sx_binary **binary)
{
	if (!*binary)
		return;
	elf_close(&(*binary)->main);
	elf_close(&(*binary)->debug);
	sx_vec_fini(&(*binary)->segments);
	sx_vec_fini(&(*binary)->symbols);
	free((*binary)->path);
	free(SX_MOVE(*binary));
}

static Dwfl_Module *fullest_module(const struct sx_binary *binary)
{
	return binary->debug.module ?: binary->main.module;
}

Dwarf *sx_binary_dwarf(struct sx_binary *binary)
{
	Dwarf_Addr bias;

	return dwfl_module_getdwarf(fullest_module(binary), &bias);
}

Dwarf_Frame *sx_binary_frame(struct sx_binary *binary, uint64_t address)
{
	Dwarf_Addr bias;
	Dwarf_CFI *unwinding = dwfl_module_eh_cfi(binary->main.module, &bias);
	Dwarf_Frame *frame;

	if (unwinding && !dwarf_cfi_addrframe(unwinding, address, &frame))
		return frame;
	unwinding = dwfl_module_dwarf_cfi(fullest_module(binary), &bias);
	return unwinding && !dwarf_cfi_addrframe(unwinding, address, &frame) ? frame : NULL;
}

bool sx_binary_address(const struct sx_binary *binary, uint64_t offset, uint64_t *out)
{
	sx_vec_each(segment, &binary->segments) {
		if (offset - segment->p_offset < segment->p_filesz && segment->p_flags & PF_X) {
			*out = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

bool sx_binary_offset(const struct sx_binary *binary, uint64_t address, uint64_t *out)
{
	sx_vec_each(segment, &binary->segments) {
		if (address - segment->p_vaddr < segment->p_filesz) {
			*out = address - segment->p_vaddr + segment->p_offset;
			return true;
		}
	}
	return false;
}

/* Of several names for one place, people know the sized, global one without underscores. */
static uint8_t rank_of(const GElf_Sym *symbol, const char *name)
{
	unsigned binding = GELF_ST_BIND(symbol->st_info);

	return !symbol->st_size << 6 | (binding == STB_WEAK) << 5 | (binding != STB_GLOBAL) << 4 |
	       SX_MIN(strspn(name, "_"), 15);
}

static int compare_symbols(const void *left, const void *right)
{
	const struct sx_binary_symbol *a = left, *b = right;

	return SX_CMP(a->start, b->start) ?: SX_CMP(b->rank, a->rank) ?: strcmp(b->name, a->name);
}

static uint64_t room_after(Elf *elf, size_t section, uint64_t address)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(elf, section), &header) ||
	    address - header.sh_addr >= header.sh_size)
		return 1;
	return header.sh_addr + header.sh_size - address;
}

struct sx_error *sx_binary_load_symbols(struct sx_binary *binary)
{
	Dwfl_Module *module = fullest_module(binary);
	int count = binary->has_symbols ? 0 : dwfl_module_getsymtab(module);

	binary->has_symbols = true;
	for (int i = 1; i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr start;
		GElf_Word section;
		Elf *elf;
		const char *name =
			dwfl_module_getsym_info(module, i, &symbol, &start, &section, &elf, NULL);

		/* Names that start with $ or .L mark kinds of code and local labels. */
		if (!name || !*name || *name == '$' || sx_starts_with(name, ".L") ||
		    section == SHN_UNDEF || section == SHN_ABS || section == (GElf_Word)-1)
			continue;

		unsigned type = GELF_ST_TYPE(symbol.st_info);
		bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;

		if (!is_function && type != STT_OBJECT && type != STT_NOTYPE)
			continue;
		if (is_function && binary->header.e_machine == EM_ARM)
			start &= ~1ULL; /* the mark of Thumb code */
		SX_NEED(sx_vec_push(&binary->symbols,
				    (struct sx_binary_symbol){
					    start, symbol.st_size,
					    symbol.st_size ?: room_after(elf, section, start), name,
					    rank_of(&symbol, name), is_function,
					    GELF_ST_BIND(symbol.st_info) == STB_LOCAL }));
	}
	if (count)
		sx_vec_sort(&binary->symbols, compare_symbols);
	return NULL;
}

const struct sx_binary_symbol *sx_binary_symbol_at(const struct sx_binary *binary, uint64_t address)
{
	const struct sx_binary_symbol *symbols = binary->symbols.items;
	size_t low = 0, high = binary->symbols.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address - symbols[low - 1].start < symbols[low - 1].reach ?
		       &symbols[low - 1] :
		       NULL;
}

const struct sx_binary_symbol *sx_binary_symbol_named(const struct sx_binary *binary,
						      const char *name)
{
	const struct sx_binary_symbol *found = NULL;

	sx_vec_each(symbol, &binary->symbols) {
		if (strcmp(symbol->name, name))
			continue;
		if (found && found->start != symbol->start)
			return NULL;
		found = symbol;
	}
	return found;
}
