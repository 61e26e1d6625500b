/* JavaScript values, run by MuJS within limits on time and memory. */
#pragma once

#include "state/history.h"

enum { XML_SCRIPT_SECONDS = 2, XML_SCRIPT_MEMORY = 64 << 20, XML_SCRIPT_INPUTS = 64 };

struct xml_scripts;

struct xml_script {
	const char *source;
	const char *const *names; /* of its inputs */
	size_t count;
	uint32_t key; /* the same for the same source */
	bool only_selects; /* see sx_xml_script_only_selects() */
};

/* Fails if @source is not JavaScript. */
struct sx_error *sx_xml_script_check(const char *source);
/* Whether a script computes no number, so that it returns an input or a literal as it is. */
bool sx_xml_script_only_selects(const char *source);

/* Strings that scripts return go into @history. */
struct sx_error *sx_xml_scripts_open(struct sx_history *history, struct xml_scripts **out);
void sx_xml_scripts_close(struct xml_scripts *scripts);

/*
 * Call @work on a thread of its own. If one script in it takes too long, that thread is ended
 * there, with SX_ERR_LIMIT; so @work must hold no lock or memory of its own while one runs.
 */
struct sx_error *sx_xml_scripts_guard(struct xml_scripts *scripts,
				      struct sx_error *(*work)(void *context), void *context);
/* Only from within such work. An exception gives SX_ERR_FORMAT, and leaves *@out alone. */
struct sx_error *sx_xml_script_run(struct xml_scripts *scripts, const struct xml_script *script,
				   const struct sx_state *inputs, struct sx_state *out);
/* Whether the guard had to end a script, and if so its key. */
bool sx_xml_scripts_were_cut(const struct xml_scripts *scripts, uint32_t *key);
