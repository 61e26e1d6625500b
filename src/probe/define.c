/* From probes as people describe them to the kernel's definitions and a type file. */
#include <ctype.h>
#include <inttypes.h>
#include <sextant/probe.h>

#include "base/file.h"
#include "base/letters.h"
#include "probe/fetch.h"
#include "probe/location.h"
#include "probe/sites.h"

/* The kernel's limits on the names of events and of fields. */
enum { MOST_EVENT_NAME = 63, MOST_FIELD_NAME = 32 };

struct definer {
	struct sx_binary *binary;
	struct sx_arena arena;
	const char *readme;
	const char *path; /* absolute */
	struct sx_pool events;
	struct sx_buf definitions, types, remarks;
};

/* One line of the definitions. */
struct probe {
	struct definer *definer;
	const struct sx_spec *spec;
	const char *group, *event;
	struct sx_scopes scopes;
	sx_variables locals;
	struct sx_pool fields;
};

static void definer_fini(struct definer *definer)
{
	sx_binary_closep(&definer->binary);
	sx_arena_fini(&definer->arena);
	sx_pool_fini(&definer->events);
	sx_buf_fini(&definer->definitions);
	sx_buf_fini(&definer->types);
	sx_buf_fini(&definer->remarks);
}

static void probe_fini(struct probe *probe)
{
	sx_vec_fini(&probe->locals);
	sx_pool_fini(&probe->fields);
}

/* Add a name to @taken, with _1, _2 and so on after it if it is there already. */
static struct sx_error *take_name(struct sx_pool *taken, const char *wanted, int most,
				  struct sx_arena *arena, const char **out)
{
	*out = SX_NEED(sx_arena_printf(arena, "%.*s", most, wanted));
	for (unsigned i = 1; sx_pool_find(taken, sx_span_of(*out)) >= 0; i++)
		*out = SX_NEED(sx_arena_printf(arena, "%.*s_%u", most - 5, wanted, i));
	return sx_pool_add(taken, sx_span_of(*out)) < 0 ? sx_error_nomem() : NULL;
}

static struct sx_error *name_probe(struct probe *probe, const struct sx_site *site)
{
	const struct sx_spec *spec = probe->spec;
	struct definer *definer = probe->definer;
	struct sx_arena *arena = &definer->arena;
	const char *file = basename(definer->path), *name = spec->event ?: site->function ?: "";
	int length = sx_identifier_length(name), file_length = 0;

	while (file_length < 50 && sx_is_word(file[file_length]))
		file_length++;
	probe->group = spec->group ?: "probe";
	if (!spec->group && definer->binary->kind == SX_BINARY_PROGRAM)
		probe->group = SX_NEED(sx_arena_printf(arena, "probe_%.*s", file_length, file));
	if (!length)
		name = SX_NEED(sx_arena_printf(arena, "abs_%" PRIx64, site->address));
	else if (!spec->event && spec->function && spec->line)
		name = SX_NEED(sx_arena_printf(arena, "%.*s_L%d", length, name, spec->line));
	else
		name = SX_NEED(sx_arena_printf(arena, "%.*s%s", length, name,
					       spec->is_return ? "__return" : ""));
	return take_name(&definer->events, name, MOST_EVENT_NAME, arena, &probe->event);
}

static struct sx_error *put_kernel_place(struct definer *definer, uint64_t address)
{
	const struct sx_binary *binary = definer->binary;
	const struct sx_binary_symbol *symbol = sx_binary_symbol_at(binary, address);
	struct sx_buf *out = &definer->definitions;

	if (binary->kind == SX_BINARY_MODULE) {
		for (const char *at = basename(definer->path); *at && *at != '.'; at++)
			sx_buf_char(out, *at == '-' ? '_' : *at);
		sx_buf_char(out, ':');
	} else if (!symbol || !sx_binary_symbol_named(binary, symbol->name)) {
		/* The kernel would take the first of several functions with one name, or refuse. */
		symbol = sx_binary_symbol_named(binary, "_text");
	}
	if (!symbol)
		return sx_error_new(SX_ERR_MISSING, "no symbol covers 0x%" PRIx64, address);
	sx_buf_printf(out, "%s+%" PRIu64, symbol->name, address - symbol->start);
	return NULL;
}

static struct sx_error *put_place(struct probe *probe, uint64_t address)
{
	struct definer *definer = probe->definer;
	uint64_t offset = 0;

	sx_buf_printf(&definer->definitions, "%c:%s/%s ", probe->spec->is_return ? 'r' : 'p',
		      probe->group, probe->event);
	if (definer->binary->kind != SX_BINARY_PROGRAM)
		return put_kernel_place(definer, address);
	if (strpbrk(definer->path, " \t\n#"))
		return sx_error_new(SX_ERR_USAGE,
				    "the kernel takes no path with a blank or a # in it");
	sx_binary_offset(definer->binary, address, &offset);
	sx_buf_printf(&definer->definitions, "%s:0x%" PRIx64, definer->path, offset);
	return NULL;
}

static struct sx_error *list_available(struct probe *probe, struct sx_error *error)
{
	SX_AUTO(sx_buf_fini) struct sx_buf names = {};

	if (!sx_binary_dwarf(probe->definer->binary))
		return sx_error_advise(error, "%s has no debug information: build it with -g",
				       probe->definer->binary->path);
	sx_vec_each(local, &probe->locals) {
		struct sx_location at;
		struct sx_error *absent = sx_location_find(&probe->scopes, &local->die, 0, 1, &at);

		if (!absent)
			sx_buf_printf(&names, "%s%s", names.size ? ", " : "", local->name);
		sx_error_free(absent);
	}
	return sx_error_advise(error, "variables available here: %s",
			       names.size ? sx_buf_string(&names) : "none");
}

/* The kernel refuses a field that has the name of one of its own. */
static bool is_reserved(const char *name)
{
	return sx_starts_with(name, "common_") || sx_starts_with(name, "__probe_");
}

static struct sx_error *put_fetch(struct probe *probe, const char *name, struct sx_fetch *fetch)
{
	struct definer *definer = probe->definer;
	struct sx_arena *arena = &definer->arena;
	size_t place = probe->fields.strings.count + 1;
	const char *field = name;

	if (place > SX_MAX_PROBE_ARGUMENTS)
		return sx_error_new(SX_ERR_LIMIT, "more than %d values", SX_MAX_PROBE_ARGUMENTS);
	if (!name)
		field = SX_NEED(sx_arena_printf(arena, "arg%zu", place));
	else if (is_reserved(name))
		field = SX_NEED(sx_arena_printf(arena, "_%s", name));
	SX_TRY(take_name(&probe->fields, field, MOST_FIELD_NAME, arena, &field));
	sx_buf_printf(&definer->definitions, " %s%s%s%s%s", name ? field : "", name ? "=" : "",
		      fetch->value, fetch->type ? ":" : "", fetch->type ?: "");
	if (fetch->has_cast) {
		sx_buf_printf(&definer->types, "%s:%s.%s = ", probe->group, probe->event, field);
		sx_cast_format(&fetch->cast, &definer->types);
		sx_buf_char(&definer->types, '\n');
	}
	return NULL;
}

static struct sx_error *add_value(struct probe *probe, const struct sx_argument *argument)
{
	struct definer *definer = probe->definer;
	struct sx_fetch_context context = { &probe->scopes, &definer->arena, definer->readme,
					    probe->spec->is_return };
	const char *name = argument->variable;
	struct sx_variable *local = name ? sx_variables_find(&probe->locals, name) : NULL;
	Dwarf_Die die = local ? local->die : (Dwarf_Die){};
	struct sx_fetch fetch;

	if (name && !local && !sx_scopes_global(&probe->scopes, name, true, &die))
		return list_available(
			probe, sx_error_new(SX_ERR_MISSING, "no variable is called %s", name));
	if (local && probe->spec->is_return)
		return sx_error_new(SX_ERR_USAGE, "%s is gone once the function has returned",
				    name);

	struct sx_error *error = sx_fetch_make(&context, argument, name ? &die : NULL, &fetch);

	if (!error)
		return put_fetch(probe, argument->name, &fetch);
	if (name && sx_error_code(error) == SX_ERR_MISSING && !sx_error_hint(error))
		error = list_available(probe, error);
	return sx_error_wrap(error, "%s", argument->text);
}

/* Go on without a value that is out of reach. *@first keeps the first such error. */
static struct sx_error *leave_out(struct probe *probe, struct sx_error *error,
				  struct sx_error **first)
{
	if (!error || sx_error_code(error) != SX_ERR_MISSING)
		return error;
	sx_buf_printf(&probe->definer->remarks, "%s leaves out a value: %s\n", probe->event,
		      sx_error_message(error));
	if (first && !*first)
		*first = error;
	else
		sx_error_free(error);
	return NULL;
}

static struct sx_error *add_list(struct probe *probe, const struct sx_argument *list)
{
	if (!probe->scopes.count)
		return list_available(probe,
				      sx_error_new(SX_ERR_FORMAT, "%s is unknown", list->text));
	sx_vec_each(local, &probe->locals) {
		struct sx_argument one = { local->name, local->name, .variable = local->name };

		if (local->is_parameter || !strcmp(list->text, "$vars"))
			SX_TRY(leave_out(probe, add_value(probe, &one), NULL));
	}
	return NULL;
}

/* For each of a spec's values: whether some site has it, and why the first that lacks it does. */
struct outcomes {
	bool is_found[SX_MAX_PROBE_ARGUMENTS];
	struct sx_error *errors[SX_MAX_PROBE_ARGUMENTS];
};

static void outcomes_fini(struct outcomes *outcomes)
{
	for (size_t i = 0; i < SX_MAX_PROBE_ARGUMENTS; i++)
		sx_error_free(outcomes->errors[i]);
}

static struct sx_error *define_site(struct definer *definer, const struct sx_spec *spec,
				    const struct sx_site *site, struct outcomes *outcomes)
{
	SX_AUTO(probe_fini) struct probe probe = { definer, spec };

	sx_site_scopes(definer->binary, site, &probe.scopes);
	SX_TRY(sx_scopes_locals(&probe.scopes, &probe.locals));
	SX_TRY(name_probe(&probe, site));
	SX_TRY(put_place(&probe, site->address));
	for (size_t i = 0; i < spec->argument_count; i++) {
		const struct sx_argument *argument = &spec->arguments[i];
		struct sx_error *error = sx_argument_is_list(argument) ?
						 add_list(&probe, argument) :
						 add_value(&probe, argument);

		outcomes->is_found[i] |= !error;
		SX_TRY(leave_out(&probe, error, &outcomes->errors[i]));
	}
	sx_buf_char(&definer->definitions, '\n');
	return NULL;
}

/* A value may be missing from some inlined copies, but not from all. */
static struct sx_error *define_spec(struct definer *definer, const char *text)
{
	SX_AUTO(outcomes_fini) struct outcomes outcomes = {};
	SX_AUTO(sx_vec_fini) sx_sites sites = {};
	struct sx_spec spec;

	SX_TRY(sx_spec_parse(text, &definer->arena, &spec));
	SX_TRY(sx_sites_find(definer->binary, &spec, &sites));
	sx_vec_each(site, &sites)
		SX_TRY(define_site(definer, &spec, site, &outcomes));
	for (size_t i = 0; i < spec.argument_count; i++)
		if (!outcomes.is_found[i])
			return SX_MOVE(outcomes.errors[i]);
	return NULL;
}

static struct sx_error *read_readme(struct definer *definer, const char *path)
{
	SX_AUTO(sx_file_close) struct sx_file file = {};
	struct sx_span text;

	SX_TRY(sx_file_open_text(path, &file, &text));

	char *readme = SX_NEED(sx_arena_copy(&definer->arena, text.data, text.size));

	for (char *at = readme; *at; at++)
		*at = *at == '\t' ? ' ' : tolower((uint8_t)*at);
	definer->readme = readme;
	if (!strstr(readme, "mini-howto") && !strstr(readme, "type: s8"))
		return sx_error_new(SX_ERR_FORMAT, "%s is not the README of tracefs", path);
	return NULL;
}

static char *take_text(struct sx_buf *buf)
{
	const char *text = sx_buf_string(buf);

	return buf->failed ? NULL : strdup(text);
}

struct sx_error *sx_probes_define(const char *binary, struct sx_strings specs,
				  const struct sx_probe_options *options, struct sx_probes *out)
{
	SX_AUTO(definer_fini) struct definer definer = {};
	struct sx_probe_options own;

	sx_options_copy(&own, sizeof(own), options);
	if (own.tracefs_readme)
		SX_TRY(read_readme(&definer, own.tracefs_readme));
	SX_TRY(sx_binary_open(binary, &definer.binary));
	SX_TRY(sx_binary_load_symbols(definer.binary));

	SX_AUTO(sx_freep) char *path = realpath(binary, NULL);

	definer.path = path ?: binary;
	sx_buf_text(&definer.types, "# Types of probe values, for sextant --types.\n");
	for (size_t i = 0; i < specs.count; i++)
		SX_TRY(sx_error_wrap(define_spec(&definer, specs.items[i]), "'%.200s'",
				     specs.items[i]));

	struct sx_probes probes = { take_text(&definer.definitions), take_text(&definer.types),
				    take_text(&definer.remarks) };

	if (!probes.definitions || !probes.types || !probes.remarks) {
		sx_probes_fini(&probes);
		return sx_error_nomem();
	}
	*out = probes;
	return NULL;
}

void sx_probes_fini(struct sx_probes *probes)
{
	free(probes->definitions);
	free(probes->types);
	free(probes->remarks);
	*probes = (struct sx_probes){};
}
