/* The options of a trace.dat that describe the machine, its clock and its losses. */
#include <inttypes.h>
#include <stdio.h>

#include "read/ftrace/dat.h"

enum {
	OPTION_DATE = 1,
	OPTION_CPUSTAT = 2,
	OPTION_TRACECLOCK = 4,
	OPTION_UNAME = 5,
	OPTION_OFFSET = 7,
	OPTION_CPUCOUNT = 8,
	OPTION_VERSION = 9,
	OPTION_PROCMAPS = 10,
	OPTION_TIME_SHIFT = 12,
	OPTION_TSC2NSEC = 14,
};

struct sx_error *sx_dat_set_clock(struct sx_dat *dat, const char *name)
{
	struct sx_clock *clock = &dat->source->clock;

	clock->is_monotonic = !strcmp(name, "mono");
	clock->name = clock->is_monotonic ? "monotonic" :
					    SX_NEED(sx_arena_strdup(&dat->source->arena, name));
	return NULL;
}

struct sx_error *sx_dat_choose_clock(struct sx_dat *dat, struct sx_span text)
{
	const uint8_t *open = memchr(text.data, '[', text.size);
	const uint8_t *close = open ? memchr(open, ']', text.data + text.size - open) : NULL;
	char name[32];

	if (!close)
		return NULL;
	snprintf(name, sizeof(name), "%.*s", (int)SX_MIN(close - open - 1, 31), open + 1);
	return sx_dat_set_clock(dat, name);
}

static uint64_t statistic(const char *text, const char *label)
{
	const char *at = strstr(text, label);

	return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

/* An instance's entries follow one that only names it. */
static struct sx_error *read_stats(struct sx_dat *dat, char *text)
{
	const char *instance =
		dat->stats.count ? dat->stats.items[dat->stats.count - 1].instance : NULL;
	struct sx_dat_stats *stats = SX_NEED(sx_vec_add(&dat->stats));
	char *name = strstr(text, "Buffer: ");

	if (name) {
		name += strlen("Buffer: ");
		name[strcspn(name, "\n")] = '\0';
		*stats = (struct sx_dat_stats){ name, -1, .is_empty = true };
		return NULL;
	}
	stats->instance = instance;
	stats->cpu = statistic(text, "CPU: ");
	stats->lost = statistic(text, "\noverrun: ") + statistic(text, "\ncommit overrun: ") +
		      statistic(text, "\ndropped events: ");
	stats->is_empty = strstr(text, "\nread events: ") && !statistic(text, "\nread events: ") &&
			  !statistic(text, "\nentries: ");
	return NULL;
}

/* "Linux HOST RELEASE MACHINE" */
static void read_uname(struct sx_source *source, char *text)
{
	strsep(&text, " ");
	source->hostname = strsep(&text, " ");
	source->kernel_release = strsep(&text, " ");
	source->machine = strsep(&text, " \n");
}

/* For each process "PID COUNT NAME", then COUNT times "START END PATH"; all numbers are hex. */
static struct sx_error *read_maps(struct sx_source *source, char *text)
{
	uint64_t pid = 0, left = 0, first, second;

	for (char *line; (line = strsep(&text, "\n"));) {
		int rest = 0;

		if (sscanf(line, "%" SCNx64 " %" SCNx64 " %n", &first, &second, &rest) != 2)
			break;
		if (left) {
			left--;
			SX_NEED(sx_vec_push(&source->mappings,
					    (struct sx_mapping){ SX_ALWAYS, first, second - first,
								 .path = line + rest,
								 .pid = pid }));
		} else {
			pid = first;
			left = second;
		}
	}
	return NULL;
}

static struct sx_error *read_text_option(struct sx_dat *dat, unsigned id, struct sx_cursor c)
{
	struct sx_source *source = dat->source;
	char *text = SX_NEED(sx_arena_copy(&source->arena, c.data, c.size));

	switch (id) {
	case OPTION_DATE:
		source->clock.has_wall = true;
		source->clock.zero_ns = source->clock.wall_ns = strtoull(text, NULL, 0) * 1000;
		dat->time.offset = sx_wrap_add(dat->time.offset, source->clock.wall_ns);
		return NULL;
	case OPTION_OFFSET:
		dat->time.offset = sx_wrap_add(dat->time.offset, strtoll(text, NULL, 0));
		return NULL;
	case OPTION_CPUSTAT:
		return read_stats(dat, text);
	case OPTION_UNAME:
		read_uname(source, text);
		return NULL;
	case OPTION_PROCMAPS:
		return read_maps(source, text);
	default:
		return sx_source_add_setting(source,
					     (struct sx_setting){ "trace_cmd_version", text });
	}
}

struct sx_error *sx_dat_read_option(struct sx_dat *dat, unsigned id, struct sx_cursor c)
{
	switch (id) {
	case OPTION_DATE:
	case OPTION_OFFSET:
	case OPTION_CPUSTAT:
	case OPTION_UNAME:
	case OPTION_PROCMAPS:
	case OPTION_VERSION:
		return read_text_option(dat, id, c);
	case OPTION_TRACECLOCK:
		return sx_dat_choose_clock(dat, (struct sx_span){ c.data, c.size });
	case OPTION_CPUCOUNT:
		dat->source->cpu_count = sx_cursor_u32(&c);
		break;
	case OPTION_TIME_SHIFT:
		SX_TRY(sx_dat_time_read_guest(&dat->time, &c));
		break;
	case OPTION_TSC2NSEC:
		dat->time.tsc_multiplier = sx_cursor_u32(&c);
		dat->time.tsc_shift = sx_cursor_u32(&c);
		break;
	}
	return c.overrun ? sx_error_new(SX_ERR_FORMAT, "option %u is too short, at %zu bytes", id,
					c.size) :
			   NULL;
}
