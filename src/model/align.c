#include "model/align.h"

/* One boot's monotonic clock and the wall clock drift apart by no more, unless the date is set. */
#define SAME_BOOT_NS 2000000000LL

struct member {
	struct sx_source *source;
	int64_t offset;
	bool has_offset, is_placed;
};

/* A converted trace that has no wall clock says that its clock started with the epoch. */
static bool has_wall(const struct sx_source *source)
{
	return source->clock.has_wall &&
	       (source->clock.wall_ns || !sx_source_setting(source, "converted_from"));
}

/* A made-up UUID has version 8, and stands for no boot. */
static bool is_boot_id(const char *id)
{
	return id && strlen(id) > 14 && id[14] != '8';
}

static bool differ(const char *a, const char *b)
{
	return a && b && strcmp(a, b) != 0;
}

static bool are_near(int64_t a, int64_t b, int64_t distance)
{
	return (a > b ? (uint64_t)a - b : (uint64_t)b - a) <= (uint64_t)distance;
}

/* Why two sources do not count on one clock, or NULL if they do. */
static const char *why_apart(const struct sx_source *a, const struct sx_source *b)
{
	const struct sx_clock *x = &a->clock, *y = &b->clock;

	if (x->boot_id && y->boot_id && !strcmp(x->boot_id, y->boot_id))
		return NULL;
	if (!x->is_monotonic || !y->is_monotonic)
		return "they are not both on the monotonic clock";
	if (differ(a->hostname, b->hostname) || differ(a->kernel_release, b->kernel_release))
		return "they come from different machines or kernels";
	if ((is_boot_id(x->boot_id) && is_boot_id(y->boot_id)) ||
	    (has_wall(a) && has_wall(b) && !are_near(x->wall_ns, y->wall_ns, SAME_BOOT_NS)))
		return "they come from different boots";
	return NULL;
}

/* CTF traces keep their own wall-clock times, as in babeltrace. So do those with no clock at all.
 */
static bool find_shift(const struct sx_source *placed, const struct sx_source *source,
		       bool is_all_ctf, bool by_wall, int64_t *out)
{
	const struct sx_clock *x = &placed->clock, *y = &source->clock;
	bool have_walls = has_wall(placed) && has_wall(source);

	*out = sx_wrap_add(placed->shift, sx_wrap_sub(x->zero_ns, y->zero_ns));
	if (!(is_all_ctf && have_walls) && !why_apart(placed, source))
		return true;
	*out = sx_wrap_add(*out, sx_wrap_sub(y->wall_ns, x->wall_ns));
	return by_wall && (have_walls || (is_all_ctf && !x->name && !y->name));
}

/* Place one more source by a placed one, and say whether there was any. */
static bool place_next(struct member *members, size_t count, bool is_all_ctf, bool by_wall)
{
	for (struct member *m = members; m < members + count; m++) {
		for (const struct member *by = members; !m->is_placed && by < members + count;
		     by++) {
			int64_t shift;

			if (by->is_placed &&
			    find_shift(by->source, m->source, is_all_ctf, by_wall, &shift)) {
				m->source->shift = shift;
				return m->is_placed = true;
			}
		}
	}
	return false;
}

/* A folder names all the traces in it. */
static bool is_named(const char *path, const char *name, size_t length)
{
	while (length > 1 && name[length - 1] == '/')
		length--;
	return !strncmp(path, name, length) && (!path[length] || path[length] == '/');
}

static struct sx_error *take_offset(struct member *members, size_t count, const char *text)
{
	const char *equals = strrchr(text, '=');
	bool is_used = false;
	int64_t offset;

	SX_TRY(sx_error_wrap(sx_duration_parse(equals ? equals + 1 : text, &offset), "--offset"));
	for (size_t i = 0; i < count; i++) {
		if (equals ? is_named(members[i].source->path, text, equals - text) :
			     i || count == 1) {
			members[i].offset = offset;
			is_used = members[i].has_offset = true;
		}
	}
	return is_used ? NULL :
			 sx_error_new(SX_ERR_USAGE, "--offset %s names none of the traces", text);
}

static struct sx_error *refuse(const struct sx_source *first, const struct sx_source *source)
{
	return sx_error_advise(
		sx_error_new(
			SX_ERR_MISSING,
			"cannot line up %s (clock %s) with %s (clock %s): %s, and %s has no wall-clock time",
			source->path, source->clock.name ?: "unknown", first->path,
			first->clock.name ?: "unknown", why_apart(first, source),
			has_wall(first) ? source->path : first->path),
		"record with `perf record -k mono` or `trace-cmd record -C mono`, or say what to add to its times with --offset %s=SECONDS",
		source->path);
}

/* The timeline has the first source's clock, with what the others add to that. */
static void describe_timeline(struct sx_trace *trace, const struct member *members)
{
	const struct sx_source *first = members->source;
	struct sx_clock *clock = &trace->clock;

	*clock = first->clock;
	clock->has_wall = has_wall(first);
	for (const struct member *m = members + 1; m < members + trace->sources.count; m++) {
		const struct sx_source *source = m->source;

		if (m->has_offset || why_apart(first, source))
			continue;
		clock->boot_id = clock->boot_id ?: source->clock.boot_id;
		if (!clock->has_wall && has_wall(source)) {
			clock->has_wall = true;
			clock->wall_ns = source->clock.wall_ns;
		}
	}
}

struct sx_error *sx_trace_align(struct sx_trace *trace, struct sx_strings offsets)
{
	size_t count = trace->sources.count;
	SX_AUTO(sx_freep) struct member *members = SX_NEED(calloc(count + 1, sizeof(*members)));
	bool is_all_ctf = true;

	if (!count)
		return NULL;
	for (size_t i = 0; i < count; i++) {
		members[i].source = trace->sources.items[i];
		is_all_ctf &= members[i].source->is_ctf;
	}
	for (size_t i = 0; i < offsets.count; i++)
		SX_TRY(take_offset(members, count, offsets.items[i]));
	members->is_placed = true;
	while (place_next(members, count, is_all_ctf, is_all_ctf) ||
	       place_next(members, count, is_all_ctf, true))
		;
	for (struct member *m = members; m < members + count; m++) {
		if (!m->is_placed && !m->has_offset && !members->has_offset)
			return refuse(members->source, m->source);
		m->source->shift = sx_wrap_add(m->source->shift, m->offset);
	}
	describe_timeline(trace, members);
	return NULL;
}
