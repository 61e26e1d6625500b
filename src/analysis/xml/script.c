/*
 * MuJS cannot be interrupted, and a regular expression can spin in it as well as a loop can. So
 * scripts run on a thread that may be cancelled while it is inside MuJS and nowhere else, and all
 * of MuJS's memory is on a list that can be freed without its help.
 */
#include "analysis/xml/script.h"

#include <ctype.h>
#include <math.h>
#include <mujs.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum { TICKS_PER_SECOND = 10 };

struct block {
	struct block *previous, *next;
	size_t size;
} __attribute__((aligned(16)));

struct xml_scripts {
	js_State *js;
	struct sx_history *history;
	struct block blocks;
	size_t bytes;
	bool is_full, is_running;
	uint32_t last;
	atomic_ulong beat; /* odd while a script runs, and new for each */
	struct sx_error *(*work)(void *context);
	void *context;
};

static void allow_cancel(bool is_allowed)
{
	/* NOLINTNEXTLINE(cert-pos47-c,concurrency-thread-canceltype-asynchronous) */
	pthread_setcanceltype(is_allowed ? PTHREAD_CANCEL_ASYNCHRONOUS : PTHREAD_CANCEL_DEFERRED,
			      NULL);
}

static void *resize(struct xml_scripts *s, struct block *old, size_t size)
{
	size_t others = s->bytes - (old ? old->size : 0);

	if (size && others + size > XML_SCRIPT_MEMORY) {
		s->is_full = true;
		return NULL;
	}

	struct block *block = size ? malloc(sizeof(*block) + size) : NULL;

	if (size && !block)
		return NULL;
	if (block) {
		*block = (struct block){ &s->blocks, s->blocks.next, size };
		block->next->previous = s->blocks.next = block;
	}
	if (old) {
		if (block)
			memcpy(block + 1, old + 1, SX_MIN(size, old->size));
		old->previous->next = old->next;
		old->next->previous = old->previous;
		free(old);
	}
	s->bytes = others + size;
	return block ? block + 1 : NULL;
}

static void *allocate(void *context, void *memory, int size)
{
	struct xml_scripts *s = context;

	if (s->is_running)
		allow_cancel(false);
	memory = resize(s, memory ? (struct block *)memory - 1 : NULL, (unsigned)size);
	if (s->is_running)
		allow_cancel(true);
	return memory;
}

struct sx_error *sx_xml_scripts_open(struct sx_history *history, struct xml_scripts **out)
{
	struct xml_scripts *s = SX_NEED(calloc(1, sizeof(*s)));

	s->history = history;
	s->blocks.next = s->blocks.previous = &s->blocks;
	s->js = js_newstate(allocate, s, 0);
	if (!s->js) {
		sx_xml_scripts_close(s);
		return sx_error_nomem();
	}
	js_setreport(s->js, NULL);
	*out = s;
	return NULL;
}

void sx_xml_scripts_close(struct xml_scripts *s)
{
	for (struct block *next, *at = s ? s->blocks.next : NULL; at && at != &s->blocks;
	     at = next) {
		next = at->next;
		free(at);
	}
	free(s);
}

struct sx_error *sx_xml_script_check(const char *source)
{
	struct xml_scripts *s = NULL;
	struct sx_error *error = sx_xml_scripts_open(NULL, &s);

	if (!error && js_ploadstring(s->js, "script", source))
		error = sx_error_advise(
			sx_error_new(SX_ERR_FORMAT, "%s", js_trystring(s->js, -1, "error")),
			"scripts are JavaScript (ES5)");
	sx_xml_scripts_close(s);
	return error;
}

bool sx_xml_script_only_selects(const char *source)
{
	for (const char *at = source; *at; at++) {
		if (*at == '"' || *at == '\'')
			at = strchr(at + 1, *at) ?: at;
		else if (*at == '&' || *at == '|') {
			if (at[1] != *at)
				return false;
			at++;
		} else if (strchr("+-*/%^~.", *at) ||
			   ((*at == '<' || *at == '>') && at[1] == *at) ||
			   (isalnum((unsigned char)*at) && at[1] == '('))
			return false;
	}
	return true;
}

static void push(js_State *js, struct sx_state value)
{
	if (value.type == SX_STATE_NULL)
		js_pushnull(js);
	else if (value.type == SX_STATE_STRING)
		js_pushstring(js, value.text);
	else
		js_pushnumber(js, value.type == SX_STATE_DOUBLE ? value.real : value.integer);
}

/* Leave null, a number or a string on the stack, or return false and leave the exception. */
static bool call(js_State *js, const struct xml_script *script, const struct sx_state *inputs)
{
	char key[8] = {};

	for (size_t i = 0; i < sizeof(key) - 1; i++)
		key[i] = 'a' + (script->key >> 4 * i & 15);
	if (js_try(js)) {
		js_trystring(js, -1, "error");
		return false;
	}
	for (size_t i = 0; i < script->count; i++) {
		push(js, inputs[i]);
		js_setglobal(js, script->names[i]);
	}
	js_getregistry(js, key);
	if (js_isundefined(js, -1)) {
		js_loadstring(js, "script", script->source);
		js_copy(js, -1);
		js_setregistry(js, key);
	}
	js_pushundefined(js);
	js_call(js, 0);
	if (js_isboolean(js, -1) || js_isobject(js, -1))
		js_pushstring(js, js_tostring(js, -1));
	js_endtry(js);
	return true;
}

/* Java keeps the type, and all 64 bits, of an input or a whole literal that is returned as it is.
 */
static struct sx_state selected(const struct xml_script *script, const struct sx_state *inputs,
				double number)
{
	for (size_t i = 0; i < script->count; i++) {
		struct sx_state input = inputs[i];
		bool is_whole = input.type == SX_STATE_INT || input.type == SX_STATE_LONG;

		if (is_whole ? (double)input.integer == number :
			       input.type == SX_STATE_DOUBLE && input.real == number)
			return input;
	}
	return fabs(number) <= INT32_MAX && number == floor(number) ? sx_state_int(number) :
								      sx_state_double(number);
}

struct sx_error *sx_xml_script_run(struct xml_scripts *s, const struct xml_script *script,
				   const struct sx_state *inputs, struct sx_state *out)
{
	js_State *js = s->js;
	unsigned long beat = atomic_load_explicit(&s->beat, memory_order_relaxed);
	struct sx_error *error = NULL;

	s->last = script->key;
	s->is_running = true;
	atomic_store_explicit(&s->beat, beat + 1, memory_order_relaxed);
	pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
	allow_cancel(true);

	bool is_done = call(js, script, inputs);

	allow_cancel(false);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
	atomic_store_explicit(&s->beat, beat + 2, memory_order_relaxed);
	s->is_running = false;

	if (s->is_full)
		error = sx_error_new(SX_ERR_LIMIT, "the script needs more than %d MiB",
				     XML_SCRIPT_MEMORY >> 20);
	else if (!is_done)
		error = sx_error_new(SX_ERR_FORMAT, "the script failed: %s",
				     js_isstring(js, -1) ? js_tostring(js, -1) :
							   "it threw a value");
	else if (js_isstring(js, -1))
		*out = sx_history_string(s->history, sx_span_of(js_tostring(js, -1)));
	else if (!js_isnumber(js, -1))
		*out = SX_NULL_STATE;
	else if (script->only_selects)
		*out = selected(script, inputs, js_tonumber(js, -1));
	else
		*out = sx_state_double(js_tonumber(js, -1));
	js_pop(js, js_gettop(js));
	return error;
}

bool sx_xml_scripts_were_cut(const struct xml_scripts *s, uint32_t *key)
{
	*key = s->last;
	return s->is_running;
}

static void *serve(void *context)
{
	struct xml_scripts *s = context;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
	return s->work(s->context);
}

static bool has_ended_within_tick(pthread_t thread, void **result)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_nsec += 1000000000 / TICKS_PER_SECOND;
	until.tv_sec += until.tv_nsec / 1000000000;
	until.tv_nsec %= 1000000000;
	return !pthread_timedjoin_np(thread, result, &until);
}

/* Processor time, so that a busy or suspended machine does not fail a script. */
static double seconds_used(pthread_t thread)
{
	struct timespec used = {};
	clockid_t clock;

	if (!pthread_getcpuclockid(thread, &clock))
		clock_gettime(clock, &used);
	return used.tv_sec + used.tv_nsec / 1e9;
}

struct sx_error *sx_xml_scripts_guard(struct xml_scripts *s,
				      struct sx_error *(*work)(void *context), void *context)
{
	unsigned long seen = 0;
	double since = 0;
	pthread_t thread;
	void *result;

	s->work = work;
	s->context = context;
	if (pthread_create(&thread, NULL, serve, s))
		return sx_error_new(SX_ERR_SYSTEM, "cannot start a thread for scripts");
	while (!has_ended_within_tick(thread, &result)) {
		unsigned long beat = s->beat;

		if (beat != seen || beat % 2 == 0)
			since = seconds_used(thread);
		else if (seconds_used(thread) - since >= XML_SCRIPT_SECONDS)
			pthread_cancel(thread);
		seen = beat;
	}
	if (result == PTHREAD_CANCELED)
		return sx_error_new(SX_ERR_LIMIT,
				    "the script ran for more than %d seconds on one event",
				    XML_SCRIPT_SECONDS);
	return result;
}
