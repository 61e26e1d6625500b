/* Files that the build puts into the library; see cmake/embed.cmake. */
#pragma once

#include "base/base.h"

/* A table of these ends with a NULL name. A NUL follows each file's bytes. */
struct sx_embedded {
	const char *name; /* without its folder */
	const uint8_t *begin, *end;
};

static inline struct sx_span sx_embedded_bytes(const struct sx_embedded *file)
{
	return (struct sx_span){ file->begin, file->end - file->begin };
}

#define SX_EMBED(label, path)                                                      \
	__asm__(".pushsection .rodata\n" #label ":\n.incbin \"" path "\"\n" #label \
		"_end:\n.byte 0\n.popsection");                                    \
	extern __attribute__((visibility("hidden"))) const uint8_t label[], label##_end[]
