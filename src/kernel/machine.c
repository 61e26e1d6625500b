/* Finding the architecture whose system calls a recording holds. */
#include <fcntl.h>

#include "kernel/parts.h"
#include "kernel/view.h"
#include "model/scan.h"

enum { ABI_LIMIT = 16, ENOUGH_VOTES = 32, EVENT_LIMIT = 1 << 20 };

/* Distributions name the machine in the kernel's release and in the folders of libraries. */
static const struct sx_abi *abi_named_in(const char *text, const char *separators)
{
	const struct sx_abi *abi = NULL;

	while (text && !abi && (text = strpbrk(text, separators)))
		abi = sx_abi_of(++text);
	return abi;
}

static const struct sx_abi *abi_in_names(const struct sx_source *source)
{
	const struct sx_abi *abi = abi_named_in(source->kernel_release, "-.");

	sx_vec_each(mapping, &source->mappings)
		if (!abi && strstr(mapping->path, "-linux-"))
			abi = abi_named_in(strstr(mapping->path, "/lib"), "/");
	return abi;
}

/* Programs call openat all the time, and its number gives the machine away. */
static void vote(const struct view_raw *raw, const struct sx_event *event, unsigned *votes,
		 size_t *best)
{
	if ((int32_t)sx_view_register(event, raw->args, 0) != AT_FDCWD)
		return;
	for (size_t i = 0; sx_abis[i].machines; i++) {
		const struct sx_syscall *call =
			sx_abi_call(&sx_abis[i], sx_field_int(event, raw->id));

		if (call && !strcmp(call->name, "openat") && ++votes[i] > votes[*best])
			*best = i;
	}
}

static struct sx_error *abi_in_events(const struct view *view, const struct sx_abi **out)
{
	struct sx_source *source = view->source;
	SX_AUTO(sx_batch_fini) struct sx_batch batch = {};
	unsigned votes[ABI_LIMIT] = {};
	size_t best = 0, seen = 0;

	for (size_t stream = 0; stream < source->streams.count; stream++) {
		struct sx_error *error = NULL;
		void *cursor;

		SX_TRY(source->reader->seek(source, stream, INT64_MIN, &cursor));
		while (votes[best] < ENOUGH_VOTES && seen < EVENT_LIMIT &&
		       !(error = sx_batch_fill(&batch, source, cursor)) && batch.events.count) {
			seen += batch.events.count;
			sx_vec_each(event, &batch.events)
				sx_vec_each(raw, &view->raws)
					if (event->cls == raw->native && !raw->is_exit)
						vote(raw, event, votes, &best);
		}
		source->reader->stop(cursor);
		SX_TRY(error);
	}
	*out = votes[best] ? &sx_abis[best] : NULL;
	return NULL;
}

/* A 32-bit tracer can name its own machine on a 64-bit kernel, but the registers are the kernel's.
 */
static bool is_64(const struct view *view, const struct sx_abi *abi)
{
	sx_vec_each(raw, &view->raws)
		if (view->source->tracepoints)
			return raw->id->type.bits == 64;
	return abi->is_64;
}

struct sx_error *sx_view_find_abis(struct view *view, const char *machine)
{
	const struct sx_source *source = view->source;
	const struct sx_setting *setting = sx_source_setting(source, "machine");
	const char *named = machine ?: source->machine ?: setting ? setting->text : NULL;
	const struct sx_abi *abi = sx_abi_of(named);

	if (machine && !abi)
		return sx_error_advise(
			sx_error_new(SX_ERR_USAGE, "the system calls of '%s' are not known",
				     machine),
			"the machines are x86_64, i686, aarch64, arm, s390x, s390, ppc64, ppc, riscv64 and riscv32");
	if (!named)
		abi = abi_in_names(source);
	if (!named && !abi && view->raws.count)
		SX_TRY(abi_in_events(view, &abi));
	if (!abi)
		return NULL;

	const struct sx_abi *wide = abi - !abi->is_64;

	view->abis[0] = is_64(view, abi) ? wide : wide + 1;
	view->abis[1] = view->abis[0]->is_64 ? wide + 1 : NULL;
	for (size_t i = 0; i < 2 && view->abis[i]; i++)
		view->execve[i] = sx_abi_number(view->abis[i], "execve");
	return NULL;
}

const char *sx_view_syscall_name(const struct sx_source *source, uint64_t number, bool is_compat)
{
	const struct view *view = source->tracer == SX_TRACER_LTTNG ? source->view_state : NULL;
	const struct sx_abi *abi = view ? view->abis[is_compat] : NULL;
	const struct sx_syscall *call = abi ? sx_abi_call(abi, number) : NULL;

	return call ? call->name : NULL;
}
