/*
 * A thread's name may hold anything, so a line is read backwards from the colon after its time:
 *
 *   [INSTANCE: ]COMM-TID [(TGID)] [CPU] [FLAGS] SECONDS:     the kernel, trace-cmd, Android
 *   COMM-TID CPUFLAGS MICROSECONDSus[MARK]:                  the latency format
 *   COMM [PID/]TID [[CPU]] SECONDS:                          perf script
 *
 * The function graph has its own form: SECONDS | CPU) [COMM-TID |]
 */
#include "read/ftrace/text_head.h"

#include "model/source.h"

enum { MAX_HEAD = 256, MIN_FLAGS = 4, MAX_FLAGS = 7, FLAG_COLUMNS = 3 };

/* clang-format off */
const uint8_t sx_hex_values[256] = {
	['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
	['a'] = 11, 12, 13, 14, 15, 16,
	['A'] = 11, 12, 13, 14, 15, 16,
};
/* clang-format on */

/* The letters of the columns for interrupts off, rescheduling and context, as common_flags. */
static const uint8_t flag_bits[FLAG_COLUMNS][256] = {
	{ ['d'] = 0x01, ['X'] = 0x02, ['b'] = 0x80, ['D'] = 0x81 },
	{ ['l'] = 0x02,
	  ['n'] = 0x04,
	  ['b'] = 0x06,
	  ['p'] = 0x20,
	  ['L'] = 0x22,
	  ['N'] = 0x24,
	  ['B'] = 0x26 },
	{ ['h'] = 0x08, ['s'] = 0x10, ['H'] = 0x18, ['z'] = 0x40, ['Z'] = 0x48 },
};

static const uint64_t powers[] = { 1e0,	 1e1,  1e2,  1e3,  1e4,	 1e5,  1e6,  1e7,  1e8, 1e9,
				   1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18 };

SX_INLINE bool drop(struct sx_text *t, uint8_t c)
{
	bool found = t->at < t->end && t->end[-1] == c;

	t->end -= found;
	return found;
}

SX_INLINE bool drop_blanks(struct sx_text *t)
{
	const uint8_t *end = t->end;

	while (t->at < t->end && sx_is_blank(t->end[-1]))
		t->end--;
	return t->end != end;
}

/* Returns how many digits it dropped, at most @limit. */
SX_INLINE unsigned drop_number(struct sx_text *t, unsigned limit, uint64_t *out)
{
	unsigned count = 0;

	for (*out = 0; count < limit && t->at < t->end && sx_is_digit(t->end[-1]); count++)
		*out += (*--t->end - '0') * powers[count];
	return count;
}

SX_INLINE bool drop_id(struct sx_text *t, int32_t *out)
{
	uint64_t value;
	bool found = drop_number(t, 10, &value) && value <= INT32_MAX;

	*out = value;
	return found;
}

/* Without decimals it is a counter, whose ticks stand for nanoseconds. */
SX_INLINE bool drop_time(struct sx_text *t, int64_t *ts, unsigned *decimals)
{
	uint64_t low, seconds;
	unsigned digits = drop_number(t, SX_COUNT(powers), &low);

	*decimals = 0;
	if (SX_UNLIKELY(!digits)) {
		/* The latency format marks a long delay to the next event. */
		t->end -= t->at < t->end && t->end[-1] != 's';
		if (!drop(t, 's') || !drop(t, 'u') || !drop_number(t, 15, &low))
			return false;
		*ts = low * 1000;
	} else if (digits <= 9 && drop(t, '.')) {
		if (!drop_number(t, 10, &seconds) || seconds >= INT64_MAX / powers[9])
			return false;
		*ts = seconds * powers[9] + low * powers[9 - digits];
		*decimals = digits;
	} else {
		*ts = low & INT64_MAX;
	}
	return true;
}

SX_INLINE bool read_flags(struct sx_text word, struct sx_text_head *out)
{
	size_t count = word.end - word.at;

	if (count < MIN_FLAGS || count > MAX_FLAGS)
		return false;

	/* Real-time kernels have a further column for lazy rescheduling. */
	const uint8_t *context = word.at + 2 + (count > 5);
	unsigned depth = sx_hex_values[context[1]] ?: 1;
	unsigned migration = (count > 4 ? sx_hex_values[word.end[-1]] : 0) ?: 1;

	out->flags = flag_bits[0][word.at[0]] | flag_bits[1][word.at[1]] | flag_bits[2][*context];
	out->preempt_count = (migration - 1) << 4 | (depth - 1);
	return out->has_flags = true;
}

/* "[CPU]-0xFLAGS", in a raw report. */
static bool read_raw_cpu(struct sx_text word, struct sx_text_head *out)
{
	uint64_t cpu, flags;

	if (!sx_text_take(&word, "[") || !sx_text_take_decimal(&word, &cpu) || cpu >= SX_MAX_CPUS ||
	    !sx_text_take(&word, "]-") || !sx_text_take_hex(&word, &flags))
		return false;
	out->cpu = cpu;
	out->flags = flags;
	return out->has_flags = true;
}

/* What stands between the thread and the time. Only perf may have nothing there. */
SX_INLINE bool drop_cpu(struct sx_text *t, struct sx_text_head *out)
{
	if (t->at < t->end && t->end[-1] != ']') {
		struct sx_text rest = *t;
		uint64_t cpu;

		while (rest.at < rest.end && !sx_is_blank(rest.end[-1]))
			rest.end--;

		struct sx_text word = { rest.end, t->end };

		if (SX_UNLIKELY(word.at < word.end && *word.at == '['))
			return read_raw_cpu(word, out) && (*t = rest, drop_blanks(t));
		drop_blanks(&rest);
		if (rest.at == rest.end || rest.end[-1] != ']' || !read_flags(word, out)) {
			if (!sx_text_take_decimal(&word, &cpu) || word.at == word.end ||
			    *word.at == '/')
				return true;
			*t = rest;
			out->cpu = cpu;
			out->is_latency = true;
			return cpu < SX_MAX_CPUS && read_flags(word, out);
		}
		*t = rest;
	}
	if (!drop(t, ']') || !drop_id(t, &out->cpu))
		return false;
	if (SX_UNLIKELY(drop(t, '-')))
		out->cpu = -1;
	return drop(t, '[') && drop_blanks(t) && out->cpu < SX_MAX_CPUS;
}

static bool drop_tgid(struct sx_text *t, struct sx_text_head *out)
{
	if (!drop_id(t, &out->pid))
		out->pid = -1;
	while (drop(t, '-') || drop(t, ' '))
		;
	return drop(t, '(') && drop_blanks(t);
}

/* perf writes -1 for a thread that is gone. */
static bool drop_perf_id(struct sx_text *t, int32_t *out)
{
	if (!drop_id(t, out))
		return false;
	if (drop(t, '-'))
		*out = -1;
	return true;
}

SX_INLINE bool drop_thread(struct sx_text *t, struct sx_text_head *out)
{
	if (drop(t, ')') && !drop_tgid(t, out))
		return false;
	if (SX_UNLIKELY(!out->has_flags && (sx_text_ends(*t, " -1") || sx_text_ends(*t, "/-1")))) {
		t->end -= 2;
	} else {
		if (!drop_id(t, &out->tid))
			return false;
		if (drop(t, '-'))
			return out->cpu >= 0;
	}
	out->is_perf = true;
	if (drop(t, '/') && !drop_perf_id(t, &out->pid))
		return false;
	return drop_blanks(t) && !out->has_flags;
}

/* trace-cmd puts an instance's name before the thread's, which it pads to a fixed width. */
SX_INLINE void skip_instance(struct sx_text *comm, ptrdiff_t width)
{
	if (SX_UNLIKELY(comm->end - comm->at > width + 2) &&
	    !memcmp(comm->end - width - 2, ": ", 2)) {
		comm->at = comm->end - width;
		sx_text_skip_blanks(comm);
	}
}

SX_INLINE bool read_columns(struct sx_text t, struct sx_text_head *out)
{
	unsigned decimals;

	*out = (struct sx_text_head){ .cpu = -1, .tid = -1, .pid = -1 };
	if (!drop_time(&t, &out->ts, &decimals) || !drop_blanks(&t) || !drop_cpu(&t, out))
		return false;

	if (!drop_thread(&t, out) || (out->is_perf && decimals != 6 && decimals != 9))
		return false;
	skip_instance(&t, out->is_latency ? 8 : 16);
	out->comm = t;
	return true;
}

static bool read_graph(struct sx_text line, struct sx_text_head *out)
{
	struct sx_text time = { line.at, sx_text_until(line, '|') };
	unsigned decimals;
	uint64_t cpu;

	*out = (struct sx_text_head){ .tid = -1, .pid = -1, .comm = { line.at, line.at } };
	line.at = time.end;
	if (!drop_blanks(&time) || !drop_time(&time, &out->ts, &decimals) || time.at != time.end ||
	    !decimals || !sx_text_take(&line, "|"))
		return false;
	sx_text_skip_blanks(&line);
	if (!sx_text_take_decimal(&line, &cpu) || cpu >= SX_MAX_CPUS || !sx_text_take(&line, ") "))
		return false;
	out->cpu = cpu;

	struct sx_text thread = { line.at, sx_text_until(line, '|') }, comm = thread;
	int32_t tid;

	drop_blanks(&comm);
	if (drop_id(&comm, &tid) && drop(&comm, '-')) {
		sx_text_skip_blanks(&comm);
		out->tid = tid;
		out->comm = comm;
		line.at = thread.end;
		/* Unless durations are off, this bar is not the one before the tree. */
		if (sx_text_starts(line, "| ") && memchr(line.at + 1, '|', line.end - line.at - 1))
			line.at += 2;
	}
	out->rest = line;
	out->is_graph = true;
	/* Other events are comments in the tree. */
	line.at = sx_text_until(line, '|');
	sx_text_take(&line, "|");
	sx_text_skip_blanks(&line);
	if (sx_text_take(&line, "/* ") && sx_text_ends(line, " */")) {
		out->rest = (struct sx_text){ line.at, line.end - 3 };
		out->is_graph = false;
	}
	return true;
}

bool sx_text_parse_head(struct sx_text line, struct sx_text_head *out)
{
	sx_text_skip_blanks(&line);

	struct sx_text search = { line.at, line.at + SX_MIN(line.end - line.at, MAX_HEAD) };

	if (SX_UNLIKELY(line.at < line.end && sx_is_digit(*line.at)) && read_graph(line, out))
		return true;
	for (const uint8_t *colon; (colon = sx_text_until(search, ':')) != search.end;) {
		search.at = colon + 1;
		if ((search.at == line.end || *search.at == ' ') &&
		    read_columns((struct sx_text){ line.at, colon }, out)) {
			out->rest = (struct sx_text){ search.at, line.end };
			sx_text_skip_blanks(&out->rest);
			return true;
		}
	}
	return false;
}
