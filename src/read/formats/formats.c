#include "read/formats/formats.h"

#include "tracepoint/format.h"
#include "tracepoint/scan.h"

enum { PROBED_BYTES = 1 << 16 };

static bool probe(const struct sx_input *input)
{
	if (!input->options->take_formats)
		return false;
	if (!input->file)
		return sx_folder_has_formats(input->path);

	struct sx_span text = { input->file->data, SX_MIN(input->file->size, PROBED_BYTES) }, line;

	/* A recording holds format files too, among binary data. */
	if (memchr(text.data, '\0', text.size))
		return false;
	while (sx_next_line(&text, &line))
		if (sx_take_prefix(&line, "ID:") && sx_take_prefix(&text, "format:"))
			return true;
	return false;
}

struct sx_error *sx_formats_add_classes(struct sx_source *source)
{
	source->tracer = SX_TRACER_FTRACE;
	source->domain = "kernel";
	source->is_counted = true;
	sx_vec_each(format, &source->tracepoints->formats) {
		struct sx_class *cls;
		uint32_t min_size;
		SX_AUTO(sx_error_freep)
		struct sx_error *error = sx_format_add_class(*format, 0, &cls, &min_size);

		if (error && (sx_error_code(error) == SX_ERR_NOMEM ||
			      source->tracepoints->formats.count == 1))
			return SX_MOVE(error);
		if (error)
			sx_source_note(source, SX_NOTE_DAMAGE, "%s", sx_error_message(error));
	}
	return NULL;
}

static struct sx_error *open_formats(struct sx_source *source, const struct sx_input *input)
{
	struct sx_open_options options = *input->options;

	options.formats = (struct sx_strings){ &input->path, !input->file };
	SX_TRY(sx_tracepoints_open(source, &options));
	if (input->file)
		SX_TRY(sx_tracepoints_add_listing(
			source->tracepoints, input->path,
			(struct sx_span){ input->file->data, input->file->size }));
	SX_TRY(sx_tracepoints_require(source->tracepoints, 0, "the text"));
	return sx_formats_add_classes(source);
}

static void close_formats(struct sx_source *source)
{
}

const struct sx_reader sx_formats_reader = { "formats", .probe = probe, .open = open_formats,
					     .close = close_formats };
