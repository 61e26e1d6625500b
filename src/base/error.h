/* Making errors. */
#pragma once

#include <sextant/error.h>

#include "base/base.h"

struct sx_error *sx_error_new(enum sx_error_code code, const char *format, ...) SX_PRINTF(2, 3)
	__attribute__((returns_nonnull));
/* The text, then what errno says. */
struct sx_error *sx_error_errno(const char *format, ...) SX_PRINTF(1, 2)
	__attribute__((returns_nonnull));
struct sx_error *sx_error_nomem(void) __attribute__((returns_nonnull));
/* Put "text: " before the message. Takes and returns ownership; NULL stays NULL. */
struct sx_error *sx_error_wrap(struct sx_error *error, const char *format, ...) SX_PRINTF(2, 3);
/* Say what to do next. Takes and returns ownership; NULL stays NULL. */
struct sx_error *sx_error_advise(struct sx_error *error, const char *format, ...) SX_PRINTF(2, 3);

static inline void sx_error_freep(struct sx_error **error)
{
	sx_error_free(*error);
}

/* Return the error of @call, if there is one. */
#define SX_TRY(call)                              \
	do {                                      \
		struct sx_error *tried_ = (call); \
		if (SX_UNLIKELY(tried_))          \
			return tried_;            \
	} while (0)

/* The result of an allocation; if that is NULL, the calling function returns an error. Do not nest.
 */
#define SX_NEED(allocation)                         \
	({                                          \
		__auto_type needed_ = (allocation); \
		if (SX_UNLIKELY(!needed_))          \
			return sx_error_nomem();    \
		needed_;                            \
	})
