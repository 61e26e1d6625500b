#include "probe/sites.h"

#include <dwarf.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "base/nearest.h"

struct search {
	struct sx_binary *binary;
	const struct sx_spec *spec;
	sx_sites *sites;
	bool is_glob;
	bool needs_variables;
	bool is_known; /* DWARF has a function of that name */
	bool is_inlined;
	Dwarf_Die unit;
};

static bool name_matches(const struct search *search, const char *name)
{
	const char *wanted = search->spec->function;

	return name && !(search->is_glob ? fnmatch(wanted, name, 0) : strcmp(wanted, name));
}

/* Whether @path ends with the whole components of @wanted. */
static bool file_matches(const char *path, const char *wanted)
{
	size_t length = path ? strlen(path) : 0, tail = strlen(wanted);

	return path && length >= tail && !strcmp(path + length - tail, wanted) &&
	       (length == tail || path[length - tail - 1] == '/');
}

/* dwarf_decl_file() takes number 0 for no file, but in DWARF 5 that is the unit's own. */
static const char *file_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word number;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, number, NULL, NULL);
}

static struct sx_error *add_site(struct search *search, struct sx_site site)
{
	uint64_t offset;

	/* The linker leaves the DWARF of functions that it discards, with addresses near 0. */
	if (search->binary->kind != SX_BINARY_MODULE &&
	    !(sx_binary_offset(search->binary, site.address, &offset) &&
	      offset >= search->binary->header.e_ehsize))
		return NULL;
	sx_vec_each(other, search->sites)
		if (other->address == site.address)
			return NULL;
	if (search->sites->count == SX_MAX_PROBE_SITES)
		return sx_error_new(SX_ERR_LIMIT, "it stands for more than %d places",
				    SX_MAX_PROBE_SITES);
	SX_NEED(sx_vec_push(search->sites, site));
	return NULL;
}

struct row {
	Dwarf_Addr address;
	const char *file;
	int line;
	bool is_statement, ends_prologue, ends_sequence;
};

static bool read_row(Dwarf_Die *unit, size_t index, struct row *out)
{
	Dwarf_Lines *lines;
	size_t count;

	if (dwarf_getsrclines(unit, &lines, &count) || index >= count)
		return false;

	Dwarf_Line *line = dwarf_onesrcline(lines, index);

	out->file = dwarf_linesrc(line, NULL, NULL);
	return !dwarf_lineaddr(line, &out->address) && !dwarf_lineno(line, &out->line) &&
	       !dwarf_linebeginstatement(line, &out->is_statement) &&
	       !dwarf_lineprologueend(line, &out->ends_prologue) &&
	       !dwarf_lineendsequence(line, &out->ends_sequence);
}

/* What the variables under @die say about optimisation: some move about, or sit in registers. */
enum { HAS_FRAME_SLOT = 1, IS_OPTIMISED = 2 };

static unsigned survey(Dwarf_Die *die, unsigned depth)
{
	Dwarf_Attribute location;
	unsigned found = 0;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_attr(die, DW_AT_location, &location)) {
		if (dwarf_getlocation(&location, &ops, &count))
			return IS_OPTIMISED;
		if (count && (ops->atom == DW_OP_fbreg ||
			      (ops->atom >= DW_OP_breg0 && ops->atom <= DW_OP_breg31)))
			return HAS_FRAME_SLOT;
	}
	if (depth < SX_MAX_DWARF_DEPTH)
		sx_die_each_child(child, die) if ((found |= survey(child, depth + 1)) &
						  IS_OPTIMISED) break;
	return found;
}

/* Code without optimisation says where its variables will be once the prologue has run. */
static uint64_t skip_prologue(struct search *search, Dwarf_Die *function, uint64_t entry)
{
	uint64_t second = 0;
	struct row row;

	if (!search->needs_variables || survey(function, 0) != HAS_FRAME_SLOT ||
	    survey(&search->unit, 0) & IS_OPTIMISED)
		return entry;
	for (size_t i = 0; read_row(&search->unit, i, &row); i++) {
		if (row.address < entry || row.ends_sequence ||
		    dwarf_haspc(function, row.address) <= 0)
			continue;
		if (row.ends_prologue)
			return row.address;
		if (!second && row.address > entry)
			second = row.address;
	}
	return second ?: entry;
}

static bool is_taken(const struct search *search, Dwarf_Die *function)
{
	sx_vec_each(site, search->sites)
		if (site->die.addr == function->addr)
			return true;
	return false;
}

/* The innermost function of @scopes whose text holds the row. */
static Dwarf_Die *function_of(struct sx_scopes *scopes, const struct row *row)
{
	Dwarf_Die *best = NULL;
	int line, best_line = 0;

	for (Dwarf_Die *die = scopes->nest; die < scopes->nest + scopes->count; die++) {
		if (dwarf_tag(die) != DW_TAG_lexical_block && !dwarf_decl_line(die, &line) &&
		    line <= row->line && line >= best_line &&
		    !strcmp(file_of(die, DW_AT_decl_file) ?: "", row->file)) {
			best = die;
			best_line = line;
		}
	}
	return best ?: &scopes->nest[sx_scopes_function(scopes)];
}

static struct sx_error *add_row(struct search *search, struct row row, Dwarf_Die *only)
{
	struct sx_scopes scopes;
	uint64_t entry;

	if (only && !sx_die_holds(only, row.address))
		return NULL;
	sx_scopes_find(search->binary, row.address, &scopes);

	Dwarf_Die *function = only ?: (scopes.count ? function_of(&scopes, &row) : NULL);

	if (!function || is_taken(search, function))
		return NULL;
	if (sx_die_entry(function, &entry) && entry == row.address)
		row.address = skip_prologue(search, function, entry);
	return add_site(search,
			(struct sx_site){ row.address, dwarf_diename(function), *function });
}

static bool read_call(Dwarf_Die *copy, struct row *out)
{
	Dwarf_Attribute attribute;
	Dwarf_Word line;

	if (dwarf_formudata(dwarf_attr(copy, DW_AT_call_line, &attribute), &line))
		return false;
	*out = (struct row){ 0, file_of(copy, DW_AT_call_file), line };
	return sx_die_entry(copy, &out->address);
}

/* A line whose only code is a call that was inlined may have no row of its own. */
static struct sx_error *add_calls(struct search *search, const struct row *wanted, Dwarf_Die *only,
				  Dwarf_Die *parent, unsigned depth)
{
	struct row row;

	sx_die_each_child(child, parent)
	{
		if (dwarf_tag(child) == DW_TAG_inlined_subroutine && read_call(child, &row) &&
		    row.line == wanted->line && file_matches(row.file, wanted->file))
			SX_TRY(add_row(search, row, only));
		else if (depth < SX_MAX_DWARF_DEPTH)
			SX_TRY(add_calls(search, wanted, only, child, depth + 1));
	}
	return NULL;
}

/* Add the first statement of a line in each copy of its function, or only in @only. */
static struct sx_error *add_line(struct search *search, const char *file, int line, Dwarf_Die *only)
{
	struct row row;

	for (size_t i = 0; read_row(&search->unit, i, &row); i++)
		if (row.line == line && row.is_statement && !row.ends_sequence &&
		    file_matches(row.file, file))
			SX_TRY(add_row(search, row, only));
	return add_calls(search, &(struct row){ 0, file, line }, only, only ?: &search->unit, 0);
}

static struct sx_error *add_function(struct search *search, Dwarf_Die *die)
{
	const struct sx_spec *spec = search->spec;
	bool is_copy = dwarf_tag(die) == DW_TAG_inlined_subroutine;
	uint64_t address;
	int first;

	if (!sx_die_entry(die, &address) || (is_copy && (spec->is_return || spec->offset)))
		return NULL;
	if (spec->line) {
		if (dwarf_decl_line(die, &first) || !file_of(die, DW_AT_decl_file))
			return NULL;
		return add_line(search, file_of(die, DW_AT_decl_file), (unsigned)first + spec->line,
				die);
	}

	/* gcc splits the rest of a function off its first test: calls that get there were seen. */
	const struct sx_binary_symbol *symbol = sx_binary_symbol_at(search->binary, address);

	if (symbol && symbol->start == address && strstr(symbol->name, ".part.") &&
	    sx_starts_with(symbol->name, dwarf_diename(die) ?: ".") && !spec->is_return)
		return NULL;
	if (spec->offset && dwarf_haspc(die, address += spec->offset) <= 0)
		return sx_error_new(SX_ERR_USAGE, "the offset is past the end of the function");
	if (!spec->offset && !spec->is_return && !is_copy)
		address = skip_prologue(search, die, address);
	return add_site(search, (struct sx_site){ address, dwarf_diename(die), *die });
}

static bool is_wanted(const struct search *search, Dwarf_Die *die)
{
	Dwarf_Attribute linkage;
	const char *file = search->spec->file;

	if (!name_matches(search, dwarf_diename(die)) &&
	    !(sx_starts_with(search->spec->function, "_Z") &&
	      name_matches(search, dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name,
									 &linkage)))))
		return false;
	return !file || file_matches(file_of(die, DW_AT_decl_file), file);
}

/* Visit the entries under @parent that have the tag: functions, or their inlined copies. */
static struct sx_error *walk(struct search *search, Dwarf_Die *parent, int wanted, unsigned depth)
{
	sx_die_each_child(child, parent)
	{
		int tag = dwarf_tag(child);
		bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
			       tag == DW_TAG_lexical_block;

		if (tag == wanted && !dwarf_hasattr(child, DW_AT_declaration) &&
		    is_wanted(search, child)) {
			search->is_known = true;
			search->is_inlined |= !sx_die_entry(child, &(uint64_t){ 0 }) ||
					      dwarf_hasattr(child, DW_AT_inline);
			SX_TRY(add_function(search, child));
		} else if (depth < SX_MAX_DWARF_DEPTH &&
			   (tag == DW_TAG_namespace || (is_code && wanted != DW_TAG_subprogram))) {
			SX_TRY(walk(search, child, wanted, depth + 1));
		}
	}
	return NULL;
}

static bool unit_has_file(Dwarf_Die *unit, const char *file)
{
	Dwarf_Files *files;
	size_t count;

	if (dwarf_getsrcfiles(unit, &files, &count))
		return false;
	while (count--)
		if (file_matches(dwarf_filesrc(files, count, NULL, NULL), file))
			return true;
	return false;
}

static struct sx_error *search_units(struct search *search)
{
	const struct sx_spec *spec = search->spec;
	Dwarf *dwarf = sx_binary_dwarf(search->binary);

	for (Dwarf_CU *unit = NULL; sx_next_unit(dwarf, &unit, &search->unit);) {
		if (spec->function) {
			SX_TRY(walk(search, &search->unit, DW_TAG_subprogram, 0));
		} else if (unit_has_file(&search->unit, spec->file)) {
			search->is_known = true;
			SX_TRY(add_line(search, spec->file, spec->line, NULL));
		}
	}
	/*
	 * Link-time optimisation puts copies in other units than the original, and dwz moves the
	 * original to another file.
	 */
	if (!search->is_inlined && !(spec->function && dwarf && dwarf_getalt(dwarf)))
		return NULL;
	for (Dwarf_CU *unit = NULL; sx_next_unit(dwarf, &unit, &search->unit);)
		SX_TRY(walk(search, &search->unit, DW_TAG_inlined_subroutine, 0));
	return NULL;
}

static struct sx_error *search_symbols(struct search *search)
{
	sx_vec_each(symbol, &search->binary->symbols) {
		if (!symbol->is_function || !name_matches(search, symbol->name))
			continue;
		if (symbol->size && search->spec->offset >= symbol->size)
			return sx_error_new(SX_ERR_USAGE,
					    "the offset is past the end of the function");
		SX_TRY(add_site(search, (struct sx_site){ symbol->start + search->spec->offset,
							  symbol->name }));
	}
	return NULL;
}

static struct sx_error *explain_nothing(const struct search *search)
{
	const struct sx_spec *spec = search->spec;
	const char *path = search->binary->path;
	struct sx_nearest nearest = { spec->function };

	if ((spec->has_line || spec->file) && !sx_binary_dwarf(search->binary))
		return sx_error_new(SX_ERR_MISSING, "%s has no debug information", path);
	if (search->is_known && spec->has_line)
		return sx_error_new(SX_ERR_MISSING, "no statement starts on that line");
	if (search->is_known && !spec->is_return && !spec->offset)
		return sx_error_new(SX_ERR_MISSING, "the function is optimised out");
	if (search->is_known)
		return sx_error_new(SX_ERR_MISSING, "the function has no code of its own, which "
						    "%%return and an offset need: it is inlined");
	if (!spec->function)
		return sx_error_new(SX_ERR_MISSING, "%s has no code from there", path);
	sx_vec_each(symbol, &search->binary->symbols)
		if (symbol->is_function)
			sx_nearest_offer(&nearest, symbol->name);
	return sx_nearest_advise(
		&nearest, sx_error_new(SX_ERR_MISSING, "%s has no function %s%s%s", path,
				       spec->function, spec->file ? " in " : "", spec->file ?: ""));
}

struct sx_error *sx_sites_find(struct sx_binary *binary, const struct sx_spec *spec, sx_sites *out)
{
	struct search search = { binary, spec, out, strpbrk(spec->function ?: "", "*?[") };

	for (size_t i = 0; i < spec->argument_count; i++)
		search.needs_variables |=
			spec->arguments[i].variable || sx_argument_is_list(&spec->arguments[i]);
	if (spec->function || spec->file) {
		SX_TRY(search_units(&search));
	} else {
		const struct sx_binary_symbol *symbol = sx_binary_symbol_at(binary, spec->offset);

		SX_TRY(add_site(&search,
				(struct sx_site){ spec->offset, symbol ? symbol->name : NULL }));
	}
	if (!out->count && spec->function && !spec->file && !spec->has_line)
		SX_TRY(search_symbols(&search));
	return out->count ? NULL : explain_nothing(&search);
}

void sx_site_scopes(struct sx_binary *binary, const struct sx_site *site, struct sx_scopes *out)
{
	size_t own = 0;

	sx_scopes_find(binary, site->address, out);
	while (own < out->count && site->die.addr && out->nest[own].addr != site->die.addr)
		own++;
	/* Several inlined calls can claim one address, and the search found another of them. */
	if (own == out->count && own) {
		own = 1;
		out->nest[own] = site->die;
		out->count = 2;
	}
	sx_scopes_stay_in(out, own);
}
