#include "model/error_names.h"

enum { FIRST_INTERNAL = 512 };

/* These never reach a program, but a tracer sees them. */
static const char *const internal[] = {
	"ERESTARTSYS",
	"ERESTARTNOINTR",
	"ERESTARTNOHAND",
	"ENOIOCTLCMD",
	"ERESTART_RESTARTBLOCK",
	"EPROBE_DEFER",
	"EOPENSTALE",
	"ENOPARAM",
	NULL,
	"EBADHANDLE",
	"ENOTSYNC",
	"EBADCOOKIE",
	"ENOTSUPP",
	"ETOOSMALL",
	"ESERVERFAULT",
	"EBADTYPE",
	"EJUKEBOX",
	"EIOCBQUEUED",
	"ERECALLCONFLICT",
	"ENOGRACE",
};

const char *sx_errno_name(int64_t number)
{
	if (number <= 0 || number >= FIRST_INTERNAL + (int64_t)SX_COUNT(internal))
		return NULL;
	return number < FIRST_INTERNAL ? strerrorname_np(number) :
					 internal[number - FIRST_INTERNAL];
}
