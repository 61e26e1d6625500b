/* The addresses that a probe's place stands for. */
#pragma once

#include "probe/scope.h"

enum { SX_MAX_PROBE_SITES = 1024 };

struct sx_site {
	uint64_t address;
	const char *function;
	Dwarf_Die die; /* the function, or the inlined copy, that was asked for; may be zeroed */
};

typedef SX_VEC(struct sx_site) sx_sites;

/* Finds at least one, or fails. The binary's symbols must be loaded. */
struct sx_error *sx_sites_find(struct sx_binary *binary, const struct sx_spec *spec, sx_sites *out);
/* The scopes as the site's own function sees them. */
void sx_site_scopes(struct sx_binary *binary, const struct sx_site *site, struct sx_scopes *out);
