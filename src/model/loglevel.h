/* LTTng's log levels, as CTF 2 names them. */
#pragma once

#include "base/base.h"

/* NULL: there is no such level, nor any higher one. */
static inline const char *sx_loglevel_name(int32_t level)
{
	static const char *const names[] = {
		"emergency",	"alert",      "critical",	"error",	 "warning",
		"notice",	"info",	      "debug:system",	"debug:program", "debug:process",
		"debug:module", "debug:unit", "debug:function", "debug:line",	 "debug",
	};

	return (uint32_t)level < SX_COUNT(names) ? names[level] : NULL;
}
