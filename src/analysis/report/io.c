/* Block requests: their time in the queue and at the device, and the bytes they moved. */
#include "analysis/report/survey.h"
#include "model/device.h"

enum { THREADS, PROCESSES, DEVICES, QUEUES };
enum { BYTES, BYTES_PER_SECOND, FAILED, MAJOR, MINOR };
enum { DEV, SECTOR, SECTORS, RWBS, TID, COMM, ERROR = TID, OLD_ERROR = COMM };
enum { SECTOR_BYTES = 512 };

/* With LTTng's rwbs bits for each. A write may ask for a flush as well, so it comes first. */
static const struct {
	const char *name;
	int64_t mask;
} directions[] = {
	{ "discard", 2 }, { "write", 1 }, { "read", 4 | 8 }, { "flush", 256 | 1024 }, { "other" },
};
enum { WRITE = 1, FLUSH = 3, OTHER };

struct place {
	uint64_t sector;
	uint32_t device, direction;
};

struct request {
	struct sx_timing timing;
	struct sx_survey_thread *owner;
	uint64_t first_sector, sectors, sectors_left;
	int32_t cpu;
	uint32_t direction, next;
	bool has_failed;
};

struct state {
	SX_VEC(struct request) requests; /* the first is not used */
	uint32_t spare; /* a list */
	/* By place, the newest of a ring of requests; its next one is the oldest. */
	struct sx_map queued, issued;
	struct sx_map disk_names;
};

/* A request with no data has no sector: a flush is issued at 0 and completes at -1. */
static struct place place_of(const struct sx_event *event, const struct sx_survey_binding *binding)
{
	int64_t rwbs = sx_survey_int(event, binding, RWBS, 0);
	struct place place = { sx_field_int(event, binding->fields[SECTOR]),
			       sx_field_int(event, binding->fields[DEV]) };

	while (place.direction < OTHER && !(rwbs & directions[place.direction].mask))
		place.direction++;
	if (!sx_field_int(event, binding->fields[SECTORS]))
		place.sector = UINT64_MAX;
	return place;
}

static uint64_t key_of(struct place place)
{
	return sx_hash(&place, sizeof(place)) >> 1;
}

static void put(struct sx_survey *survey, struct sx_map *waiting, struct place place,
		struct request request)
{
	struct state *state = survey->state;
	uint32_t index = state->spare ?: SX_MAX(state->requests.count, 1);
	uint64_t *newest = sx_vec_extend(&state->requests, (size_t)index + 1) ?
				   sx_map_insert(waiting, key_of(place)) :
				   NULL;
	struct request *requests = state->requests.items;

	survey->sheet.failed |= !newest;
	if (!newest)
		return;
	state->spare = requests[index].next;
	request.next = *newest ? requests[*newest].next : index;
	requests[index] = request;
	if (*newest)
		requests[*newest].next = index;
	*newest = index;
}

/* Take out the oldest request at @place; a zeroed one if there is none. */
static struct request take(struct state *state, struct sx_map *waiting, struct place place)
{
	const uint64_t *newest = sx_map_find(waiting, key_of(place));
	struct request *requests = state->requests.items;

	if (!newest)
		return (struct request){};

	uint32_t oldest = requests[*newest].next;
	struct request request = requests[oldest];

	requests[*newest].next = request.next;
	if (oldest == *newest)
		sx_map_remove(waiting, key_of(place));
	requests[oldest] = (struct request){ .next = state->spare };
	state->spare = oldest;
	return request;
}

/* The same, past those whose completions may have been lost. */
static struct request take_issued(struct sx_survey *survey, struct place place)
{
	struct state *state = survey->state;
	struct request request;

	while ((request = take(state, &state->issued, place)).owner &&
	       request.timing.begin <= survey->gap_end)
		sx_timing_drop(survey, &request.timing);
	return request;
}

static struct sx_survey_thread *submitter(struct sx_survey *survey, struct sx_survey_cpu *cpu,
					  const struct sx_event *event,
					  const struct sx_survey_binding *binding)
{
	struct sx_survey_thread *thread = sx_survey_current(survey, cpu, event);
	int32_t tid = sx_survey_int(event, binding, TID, -1);

	if (tid >= 0 && tid != thread->subject.tid)
		thread = sx_survey_thread(survey, cpu, event, tid, true);
	sx_survey_suggest_name(survey, thread, event, binding->fields[COMM]);
	return thread;
}

static struct sx_row *device_row(struct sx_survey *survey, unsigned table, uint32_t device,
				 unsigned direction)
{
	struct state *state = survey->state;
	struct sx_row *row = sx_table_row(&survey->sheet, &survey->sheet.tables[table],
					  (uint64_t)device << 8 | direction);

	if (row->names[0])
		return row;

	const uint64_t *name = sx_map_find(&state->disk_names, device);
	unsigned major = sx_device_major(device), minor = sx_device_minor(device);

	row->values[MAJOR] = major;
	row->values[MINOR] = minor;
	row->names[0] = name ? sx_pool_text(&survey->names, *name) :
			       sx_arena_printf(&survey->sheet.arena, "%u,%u", major, minor);
	row->names[1] = directions[direction].name;
	survey->sheet.failed |= !row->names[0];
	return row;
}

static struct sx_row *add_to_device(struct sx_survey *survey, unsigned table, uint32_t device,
				    const struct request *request, int64_t ns)
{
	struct sx_row *row = device_row(survey, table, device, request->direction);

	sx_table_add(&survey->sheet, &survey->sheet.tables[table], row,
		     (struct sx_sample){ request->timing.begin, ns, &request->owner->subject,
					 request->cpu, row->names[0], request->first_sector,
					 row->names[1] });
	return row;
}

/* A request that was merged into another is never issued, so a later one takes its place. */
static SX_SURVEY_HANDLER(on_insert)
{
	struct state *state = survey->state;
	struct place place = place_of(event, binding);
	struct request older = take(state, &state->queued, place);

	put(survey, &state->queued, place,
	    (struct request){ { event->ts },
			      older.timing.state && older.timing.begin > survey->gap_end ?
				      older.owner :
				      submitter(survey, cpu, event, binding) });
}

static SX_SURVEY_HANDLER(on_issue)
{
	struct state *state = survey->state;
	struct place place = place_of(event, binding);
	struct request queued = take(state, &state->queued, place);
	bool was_queued = queued.owner && queued.timing.begin > survey->gap_end;
	uint64_t sectors = (uint32_t)sx_field_int(event, binding->fields[SECTORS]);
	struct request request = {
		.owner = was_queued ? queued.owner : submitter(survey, cpu, event, binding),
		.first_sector = place.sector,
		.sectors = sectors,
		.sectors_left = sectors,
		.cpu = cpu->number,
		/* Old kernels flush with an empty write. */
		.direction = place.direction == WRITE && !sectors ? FLUSH : place.direction,
	};

	if (sx_timing_begin(survey, &request.timing, event,
			    cpu->is_selected && request.owner->is_selected) &&
	    was_queued && queued.timing.begin >= survey->sheet.begin &&
	    queued.timing.begin <= event->ts) {
		struct request waited = request;

		waited.timing.begin = queued.timing.begin;
		add_to_device(survey, QUEUES, place.device, &waited,
			      sx_wrap_sub(event->ts, queued.timing.begin));
	}
	put(survey, &state->issued, place, request);
}

/* The driver gave it back. It keeps its owner, and is timed from its next issue. */
static SX_SURVEY_HANDLER(on_requeue)
{
	struct state *state = survey->state;
	struct place place = place_of(event, binding);
	struct request request = take_issued(survey, place);

	take(state, &state->queued, place);
	if (request.owner)
		put(survey, &state->queued, place,
		    (struct request){ { event->ts, SX_TIMING_IGNORED }, request.owner });
}

static void add_bytes(struct sx_row *row, const struct request *request)
{
	row->values[BYTES] = sx_wrap_add(row->values[BYTES], request->sectors * SECTOR_BYTES);
	row->values[FAILED] += request->has_failed;
}

static SX_SURVEY_HANDLER(on_complete)
{
	struct sx_sheet *sheet = &survey->sheet;
	struct state *state = survey->state;
	struct place place = place_of(event, binding);
	struct request request = take_issued(survey, place);
	uint64_t sectors = (uint32_t)sx_field_int(event, binding->fields[SECTORS]);

	request.has_failed |= sx_survey_int(event, binding, ERROR, 0) ||
			      sx_survey_int(event, binding, OLD_ERROR, 0);
	if (sectors < request.sectors_left) {
		request.sectors_left -= sectors;
		place.sector += sectors;
		put(survey, &state->issued, place, request);
		return;
	}

	/* A write with a flush around it completes once more, empty, when that is done. */
	int64_t ns =
		sx_timing_end(survey, &request.timing, event->ts, survey->gap_end,
			      (sectors || place.direction != WRITE) &&
				      !survey->selected_cpus.count && !survey->selected_tids.count);

	if (ns < 0)
		return;

	struct sx_row *row = sx_table_subject_row(sheet, &sheet->tables[THREADS],
						  &request.owner->subject, request.direction);

	row->names[1] = directions[request.direction].name;
	sx_row_add(sheet, row, request.timing.begin, ns);
	add_bytes(row, &request);
	add_bytes(add_to_device(survey, DEVICES, place.device, &request, ns), &request);
}

static SX_SURVEY_HANDLER(on_dump_disk)
{
	struct state *state = survey->state;
	struct sx_span name = sx_field_text(event, binding->fields[1]);
	uint32_t id;

	sx_survey_keep(survey, name, &id);
	if (!name.size || survey->sheet.failed)
		return;

	uint64_t *kept = sx_map_insert(&state->disk_names,
				       (uint32_t)sx_field_int(event, binding->fields[DEV]));

	survey->sheet.failed |= !kept;
	if (kept)
		*kept = id;
}

static void finish(struct sx_survey *survey)
{
	struct sx_sheet *sheet = &survey->sheet;
	struct state *state = survey->state;
	double seconds = sx_wrap_sub(sheet->end, sheet->begin) / 1e9;

	sx_vec_each(request, &state->requests)
		sx_timing_drop(survey, &request->timing);
	sx_table_sum_processes(sheet, &sheet->tables[THREADS], &sheet->tables[PROCESSES]);
	for (size_t i = THREADS; i <= DEVICES && seconds > 0; i++) {
		sx_vec_each(row, &sheet->tables[i].rows) {
			double rate = (uint64_t)(*row)->values[BYTES] / seconds + 0.5;

			(*row)->values[BYTES_PER_SECOND] = SX_MIN(rate, 1e18);
		}
	}
}

static void release(struct sx_survey *survey)
{
	struct state *state = survey->state;

	sx_vec_fini(&state->requests);
	sx_map_fini(&state->queued);
	sx_map_fini(&state->issued);
	sx_map_fini(&state->disk_names);
}

#define REQUEST "dev", "sector", "nr_sector", "?rwbs"

static const struct sx_survey_rule rules[] = {
	{ "block_rq_insert", on_insert, false, { REQUEST, "?tid", "?$comm" } },
	{ "block_rq_issue", on_issue, true, { REQUEST, "?tid", "?$comm" } },
	{ "block_rq_requeue", on_requeue, false, { REQUEST } },
	{ "block_rq_complete", on_complete, false, { REQUEST, "?error", "?errors" } },
	{ "lttng_statedump_block_device", on_dump_disk, false, { "dev", "$diskname" } },
	{},
};

/* clang-format off */
#define DEVICE_COLUMNS \
	{ SX_COLUMN_NAME, "device", "device" }, \
	{ SX_COLUMN_NUMBER, "major", NULL, MAJOR }, \
	{ SX_COLUMN_NUMBER, "minor", NULL, MINOR }
#define DIRECTION_COLUMN { SX_COLUMN_NAME, "direction", "direction", 1 }
#define TRAFFIC_COLUMNS \
	DIRECTION_COLUMN, \
	{ SX_COLUMN_BYTES, "bytes", "size", BYTES }, \
	{ SX_COLUMN_BYTES, "bytes_per_second", "a second", BYTES_PER_SECOND }, \
	{ SX_COLUMN_COUNT, "errors", "errors", FAILED }, \
	{ SX_COLUMN_SPREAD, "count", "count" }

static const struct sx_column
	thread_columns[] = { { SX_COLUMN_THREAD, "tid", "tid" }, TRAFFIC_COLUMNS, {} },
	process_columns[] = { { SX_COLUMN_PROCESS, "pid", "pid" }, TRAFFIC_COLUMNS, {} },
	device_columns[] = { DEVICE_COLUMNS, TRAFFIC_COLUMNS, {} },
	queue_columns[] = { DEVICE_COLUMNS, DIRECTION_COLUMN,
			    { SX_COLUMN_SPREAD, "count", "count" }, {} },
	outlier_columns[] = { { SX_COLUMN_NAME, "device", "device" }, DIRECTION_COLUMN,
			      { SX_COLUMN_ID, "sector", "sector", SX_OUTLIER_DETAIL }, {} };
/* clang-format on */

const struct sx_topic sx_io_topic = {
	"io",
	SX_NEED_IO,
	SX_GROUP_DISK,
	rules,
	.tables = {
		[THREADS] = { "threads", NULL, thread_columns, SX_BY_TOTAL },
		[PROCESSES] = { "processes", "Block requests by process", process_columns,
				SX_BY_TOTAL },
		[DEVICES] = { "devices", "Block requests by device", device_columns, SX_BY_KEY,
			      NULL, "latency", "Latency", outlier_columns },
		[QUEUES] = { "queues", "Queue delay by device", queue_columns, SX_BY_KEY,
			     "block_rq_insert, and a device with a queue", "queue", "Queue delay",
			     outlier_columns },
	},
	.state_size = sizeof(struct state),
	.finish = finish,
	.release = release,
};
