/* Errors. A function that can fail returns one, or NULL for success. */
#ifndef SEXTANT_ERROR_H
#define SEXTANT_ERROR_H

#ifdef __cplusplus
#define SX_API extern "C" __attribute__((visibility("default")))
#else
#define SX_API __attribute__((visibility("default")))
#endif

enum sx_error_code {
	SX_ERR_NOMEM = 1,
	SX_ERR_SYSTEM, /* a system call failed */
	SX_ERR_USAGE, /* an argument or option is wrong */
	SX_ERR_FORMAT, /* the input is invalid, or of a kind that is not supported */
	SX_ERR_TRUNCATED, /* the input ends too early */
	SX_ERR_LIMIT, /* the input is past a documented limit */
	SX_ERR_MISSING, /* the trace lacks what the request needs */
	SX_ERR_EXISTS, /* the output is already there */
	SX_ERR_STOPPED, /* cancelled, or the reader of the output went away */
};

struct sx_error;

/** Make an error of your own, with a copy of @message. */
SX_API struct sx_error *sx_error_make(enum sx_error_code code, const char *message);
SX_API enum sx_error_code sx_error_code(const struct sx_error *error);
/** What went wrong and where. The text lives as long as @error. */
SX_API const char *sx_error_message(const struct sx_error *error);
/** What the user can do about it, or NULL. */
SX_API const char *sx_error_hint(const struct sx_error *error);
/** A copy of @text that cannot control a terminal, or NULL. The caller frees it with free(). */
SX_API char *sx_text_for_terminal(const char *text);
/** The receiver of an error owns it. NULL is allowed. */
SX_API void sx_error_free(struct sx_error *error);

#endif
