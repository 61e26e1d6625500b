#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

struct sx_error {
	enum sx_error_code code;
	char *message, *hint;
};

static const struct sx_error out_of_memory = { SX_ERR_NOMEM, "out of memory" };

#define FORMAT(format)                                    \
	({                                                \
		va_list args_;                            \
		char *text_;                              \
		va_start(args_, format);                  \
		if (vasprintf(&text_, format, args_) < 0) \
			text_ = NULL;                     \
		va_end(args_);                            \
		text_;                                    \
	})

struct sx_error *sx_error_nomem(void)
{
	return (struct sx_error *)&out_of_memory;
}

struct sx_error *sx_error_new(enum sx_error_code code, const char *format, ...)
{
	SX_AUTO(sx_freep) char *message = SX_NEED(FORMAT(format));
	struct sx_error *error = SX_NEED(malloc(sizeof(*error)));

	*error = (struct sx_error){ code, SX_MOVE(message) };
	return error;
}

struct sx_error *sx_error_errno(const char *format, ...)
{
	int number = errno;
	char reason[128];
	SX_AUTO(sx_freep) char *text = SX_NEED(FORMAT(format));

	return sx_error_new(number == EPIPE ? SX_ERR_STOPPED : SX_ERR_SYSTEM, "%s: %s", text,
			    strerror_r(number, reason, sizeof(reason)));
}

struct sx_error *sx_error_wrap(struct sx_error *error, const char *format, ...)
{
	if (!error || error == &out_of_memory)
		return error;

	SX_AUTO(sx_freep) char *place = FORMAT(format);
	char *message;

	if (place && asprintf(&message, "%s: %s", place, error->message) >= 0) {
		free(error->message);
		error->message = message;
	}
	return error;
}

struct sx_error *sx_error_advise(struct sx_error *error, const char *format, ...)
{
	if (error && error != &out_of_memory) {
		free(error->hint);
		error->hint = FORMAT(format);
	}
	return error;
}

enum sx_error_code sx_error_code(const struct sx_error *error)
{
	return error->code;
}

const char *sx_error_message(const struct sx_error *error)
{
	return error->message;
}

const char *sx_error_hint(const struct sx_error *error)
{
	return error->hint;
}

void sx_error_free(struct sx_error *error)
{
	if (!error || error == &out_of_memory)
		return;
	free(error->message);
	free(error->hint);
	free(error);
}

struct sx_error *sx_error_make(enum sx_error_code code, const char *message)
{
	return sx_error_new(code, "%s", message);
}
