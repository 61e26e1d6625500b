#include "server/request.h"

#include <json.h>
#include <math.h>
#include <stdarg.h>

#include "base/escape.h"
#include "base/number.h"

uint32_t sx_window_column(const struct sx_window *window, int64_t time)
{
	double share = (double)((uint64_t)time - window->begin) / sx_window_span(window);
	uint32_t column = SX_MIN((uint32_t)(share * window->columns), window->columns - 1);

	while (sx_window_edge(window, column) > time)
		column--;
	while (sx_window_edge(window, column + 1) <= time)
		column++;
	return column;
}

struct json_object *sx_json_member(struct json_object *object, const char *name)
{
	struct json_object *member = NULL;

	json_object_object_get_ex(object, name, &member);
	return member;
}

static struct sx_error *check(struct json_object *value, const char *name, json_type type)
{
	if (json_object_is_type(value, type))
		return NULL;
	return sx_error_new(SX_ERR_USAGE, "%s: expected %s, found %s", name,
			    json_type_to_name(type),
			    json_type_to_name(json_object_get_type(value)));
}

static struct sx_error *take_int(struct json_object *object, const char *name, int64_t *out)
{
	struct json_object *value = sx_json_member(object, name);

	if (value) {
		SX_TRY(check(value, name, json_type_int));
		*out = json_object_get_int64(value);
	}
	return NULL;
}

struct sx_error *sx_request_int(const struct sx_request *request, const char *name, int64_t *out)
{
	return take_int(request->parameters, name, out);
}

struct sx_error *sx_request_text(const struct sx_request *request, const char *name,
				 const char **out)
{
	struct json_object *value = sx_json_member(request->parameters, name);

	if (value) {
		SX_TRY(check(value, name, json_type_string));
		*out = json_object_get_string(value);
	}
	return NULL;
}

bool sx_request_flag(const struct sx_request *request, const char *name)
{
	return json_object_get_boolean(sx_json_member(request->parameters, name));
}

static struct sx_error *take_list(const struct sx_request *request, const char *name,
				  json_type type, struct sx_list *out)
{
	*out = (struct sx_list){ sx_json_member(request->parameters, name) };
	if (!out->array)
		return NULL;
	SX_TRY(check(out->array, name, json_type_array));
	for (; out->count < json_object_array_length(out->array); out->count++)
		SX_TRY(check(json_object_array_get_idx(out->array, out->count), name, type));
	return NULL;
}

struct sx_error *sx_request_ints(const struct sx_request *request, const char *name,
				 struct sx_list *out)
{
	return take_list(request, name, json_type_int, out);
}

struct sx_error *sx_request_texts(const struct sx_request *request, const char *name,
				  struct sx_list *out)
{
	return take_list(request, name, json_type_string, out);
}

int64_t sx_list_int(struct sx_list list, size_t index)
{
	return json_object_get_int64(json_object_array_get_idx(list.array, index));
}

const char *sx_list_text(struct sx_list list, size_t index)
{
	return json_object_get_string(json_object_array_get_idx(list.array, index));
}

const char *sx_list_json(struct sx_list list)
{
	return list.count ? json_object_to_json_string(list.array) : "[]";
}

struct sx_error *sx_request_window(const struct sx_request *request, struct sx_window *out)
{
	struct json_object *range = sx_json_member(request->parameters, "requested_timerange");
	int64_t begin = INT64_MAX, end = INT64_MIN, columns = 1;

	SX_TRY(take_int(range, "start", &begin));
	SX_TRY(take_int(range, "end", &end));
	SX_TRY(take_int(range, "nbSamples", &columns));
	SX_TRY(take_int(range, "nbTimes", &columns));
	if (begin > end || begin == INT64_MAX)
		return sx_error_new(SX_ERR_USAGE,
				    "requested_timerange needs a start, and an end after it");
	if (columns < 1 || columns > SX_MAX_COLUMNS)
		return sx_error_new(SX_ERR_USAGE, "nbTimes must be from 1 to %d", SX_MAX_COLUMNS);
	*out = (struct sx_window){ begin, SX_MAX(end, begin + 1) };
	out->columns = SX_MIN((uint64_t)columns, sx_window_span(out));
	return NULL;
}

/* The editor's JSON parser refuses a fraction of over 15 characters, and has no infinity. */
static void put_real(struct sx_buf *out, double value)
{
	if (fabs(value) < 1e15 && value == (int64_t)value)
		sx_buf_i64(out, value);
	else
		sx_buf_printf(out, "%.8g", isfinite(value) ? value : 0);
}

void sx_reply(struct sx_buf *out, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (*format == ',' && (!out->size || strchr("[{", out->data[out->size - 1])))
		format++;
	for (; *format; format++) {
		if (*format != '%') {
			sx_buf_char(out, *format == '\'' ? '"' : *format);
			continue;
		}
		switch (*++format) {
		case 's':
			sx_escape_json(out, sx_span_of(va_arg(arguments, const char *) ?: ""));
			break;
		case 'd':
			sx_buf_i64(out, va_arg(arguments, int));
			break;
		case 'u':
			sx_buf_u64(out, va_arg(arguments, unsigned));
			break;
		case 'j':
			sx_buf_i64(out, va_arg(arguments, intmax_t));
			format++;
			break;
		case 'z':
			sx_buf_u64(out, va_arg(arguments, size_t));
			format++;
			break;
		default:
			put_real(out, va_arg(arguments, double));
		}
	}
	va_end(arguments);
}

struct sx_error *sx_reply_check(const struct sx_buf *out)
{
	if (out->size > SX_MAX_REPLY)
		return sx_error_advise(sx_error_new(SX_ERR_LIMIT, "the reply would exceed %d MB",
						    SX_MAX_REPLY >> 20),
				       "ask for fewer rows or times");
	return out->failed ? sx_error_nomem() : NULL;
}
