/* Kernel symbols from the text of /proc/kallsyms, indexed at the first lookup. */
#include "base/workers.h"
#include "tracepoint/format.h"
#include "tracepoint/scan.h"

/* The list gives no sizes, and an address this far past a symbol is in something else. */
enum { MAX_SYMBOL_SIZE = 1 << 20 };

struct entry {
	uint64_t address;
	const char *name, *module;
};

struct kallsyms {
	struct sx_resolver resolver;
	struct sx_span text;
	pthread_mutex_t lock;
	atomic_bool is_indexed;
	char *copy; /* of the text, with the names terminated */
	SX_VEC(struct entry) entries;
};

/* False unless a type and a name follow. */
static bool take_address(struct sx_span *line, uint64_t *out)
{
	*line = sx_span_trim(*line);
	return sx_take_number(line, 16, out) && line->size >= 4 && line->data[0] <= ' ' &&
	       line->data[2] <= ' ';
}

/* "ADDRESS TYPE NAME[\t[MODULE]]", in a copy that may be written to. */
static bool parse_line(struct sx_span line, struct entry *out)
{
	if (!take_address(&line, &out->address) || !out->address || (line.data[1] | 0x20) == 'a' ||
	    line.data[3] == '$')
		return false;

	char *name = (char *)line.data + 3;

	name[line.size - 3] = '\0';

	char *end = name + strcspn(name, " \t");
	char *module = *end ? strchr(end, '[') : NULL;

	*end = '\0';
	if (module)
		*strchrnul(++module, ']') = '\0';
	out->name = name;
	out->module = module;
	return true;
}

/* Of several names for an address, the kernel prints the one that it lists first. */
static int by_address(const void *a, const void *b)
{
	const struct entry *x = a, *y = b;

	return x->address != y->address ? SX_CMP(x->address, y->address) : SX_CMP(x->name, y->name);
}

static void build_index(struct kallsyms *symbols)
{
	SX_LOCK(&symbols->lock);
	struct sx_span text = symbols->text, line;
	struct entry entry, *entries;
	size_t sorted = 0, count = 0;

	if (symbols->is_indexed || !(symbols->copy = malloc(text.size + 1)))
		return;
	text.data = memcpy(symbols->copy, text.data, text.size);
	while (sx_next_line(&text, &line))
		if (parse_line(line, &entry) && !sx_vec_push(&symbols->entries, entry))
			break;
	entries = symbols->entries.items;
	while (sorted + 1 < symbols->entries.count &&
	       entries[sorted].address <= entries[sorted + 1].address)
		sorted++;
	if (sorted + 1 < symbols->entries.count) {
		/* Only modules are out of order as a rule, so sort no more than they reach into. */
		uint64_t lowest = UINT64_MAX;

		for (size_t i = sorted; i < symbols->entries.count; i++)
			lowest = SX_MIN(lowest, entries[i].address);
		while (sorted && entries[sorted - 1].address > lowest)
			sorted--;
		qsort(entries + sorted, symbols->entries.count - sorted, sizeof(entry), by_address);
	}
	for (size_t i = 0; i < symbols->entries.count; i++)
		if (!count || entries[count - 1].address != entries[i].address)
			entries[count++] = entries[i];
	symbols->entries.count = count;
	symbols->is_indexed = true;
}

static bool find(struct sx_resolver *resolver, const struct sx_event *event, uint64_t address,
		 struct sx_symbol *out)
{
	struct kallsyms *symbols = (struct kallsyms *)resolver;

	if (!symbols->is_indexed)
		build_index(symbols);
	if (!symbols->is_indexed || !symbols->entries.count)
		return false;

	const struct entry *entry = symbols->entries.items, *end = entry + symbols->entries.count;

	for (size_t count = symbols->entries.count; count > 1; count -= count / 2)
		entry += entry[count / 2].address <= address ? count / 2 : 0;
	if (address - entry->address >= MAX_SYMBOL_SIZE)
		return false;

	uint64_t size = entry + 1 < end ? entry[1].address - entry->address : 0;

	*out = (struct sx_symbol){ entry->name, entry->module, entry->address,
				   size < MAX_SYMBOL_SIZE ? size : 0 };
	return true;
}

static void close_kallsyms(struct sx_resolver *resolver)
{
	struct kallsyms *symbols = (struct kallsyms *)resolver;

	sx_vec_fini(&symbols->entries);
	free(symbols->copy);
	free(symbols);
}

struct sx_error *sx_kallsyms_check(struct sx_span text)
{
	bool is_hidden = false;

	for (struct sx_span line; sx_next_line(&text, &line);) {
		uint64_t address;

		if (!take_address(&line, &address))
			continue;
		if (address)
			return NULL;
		is_hidden = true;
	}
	if (is_hidden)
		return sx_error_advise(
			sx_error_new(SX_ERR_FORMAT, "every address is 0"),
			"copy /proc/kallsyms as root, since others get no addresses");
	return sx_error_new(SX_ERR_FORMAT, "no line is like \"ADDRESS TYPE NAME\"");
}

struct sx_error *sx_tracepoints_add_kallsyms(struct sx_tracepoints *set, struct sx_span text)
{
	if (!text.size)
		return NULL;

	struct kallsyms *symbols = SX_NEED(calloc(1, sizeof(*symbols)));
	struct sx_resolver **last = &set->source->resolvers;

	*symbols = (struct kallsyms){ { find, close_kallsyms }, text, PTHREAD_MUTEX_INITIALIZER };
	/* At the end, so that the user's list, which is added first, is also asked first. */
	while (*last)
		last = &(*last)->next;
	*last = &symbols->resolver;
	return NULL;
}
