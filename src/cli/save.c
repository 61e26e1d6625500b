/* Writing a short text to a file or to standard output. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"

static struct sx_error *failure(enum sx_error_code code, const char *path, const char *cause)
{
	char message[1024];

	snprintf(message, sizeof(message), "%.900s: %s", path, cause);
	return sx_error_make(code, message);
}

static bool put_and_close(FILE *file, const char *text)
{
	return file && (fputs(text, file) >= 0) + !fclose(file) == 2;
}

struct sx_error *cli_save(const char *path, const char *text, bool may_replace)
{
	struct stat status;
	char partial[4200];

	if (!may_replace && !stat(path, &status) && S_ISREG(status.st_mode))
		return failure(SX_ERR_EXISTS, path, "it exists, and only --force replaces it");
	if (!lstat(path, &status) && !S_ISREG(status.st_mode))
		return put_and_close(fopen(path, "we"), text) ?
			       NULL :
			       failure(SX_ERR_SYSTEM, path, strerror(errno));
	snprintf(partial, sizeof(partial), "%s.%d.partial", path, getpid());

	FILE *file = fopen(partial, "wxe");

	if (put_and_close(file, text) && !rename(partial, path))
		return NULL;

	struct sx_error *error = failure(SX_ERR_SYSTEM, path, strerror(errno));

	if (file)
		unlink(partial);
	return error;
}

struct sx_error *cli_put(const char *text)
{
	if (fputs(text, stdout) >= 0 && !fflush(stdout))
		return NULL;
	return failure(errno == EPIPE ? SX_ERR_STOPPED : SX_ERR_SYSTEM, "standard output",
		       strerror(errno));
}
