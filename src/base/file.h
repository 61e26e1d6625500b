/* Input files, mapped whole. They hold no descriptor, so any number can be open. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

enum { SX_RELEASE_STEP = 2 << 20 };

struct sx_file {
	char *path; /* for messages */
	const uint8_t *data; /* never NULL once open */
	size_t size;
	bool cut; /* a compressed copy that ended early or is corrupt; @data is what was whole */
};

/* Map the file as it is. "-" and pipes are copied to a spool first. */
struct sx_error *sx_file_open(const char *path, struct sx_file *out);
/* The same for an open descriptor, which stays open. @head is what was already read from it. */
struct sx_error *sx_file_open_fd(int fd, const char *name, struct sx_span head,
				 struct sx_file *out);
/* A file that holds a copy of @bytes. */
struct sx_error *sx_file_copy(const char *name, struct sx_span bytes, struct sx_file *out);
/* If @file is a gzip or zstd copy, replace it with what it holds. Text becomes UTF-8, with line
 * feeds. */
struct sx_error *sx_file_unpack(struct sx_file *file);
/* Open and unpack a text file. *@text is its content after any byte-order mark. */
struct sx_error *sx_file_open_text(const char *path, struct sx_file *out, struct sx_span *text);
/* A zeroed file may be closed too. */
void sx_file_close(struct sx_file *file);

/*
 * Give back the memory behind bytes that have been read, once they amount to a worthwhile
 * stretch. They stay readable. *@from is the reader's mark, which starts where its reading does.
 */
void sx_file_release(const struct sx_file *file, size_t *from, size_t to);
/* Give back the memory behind a range at once. */
void sx_file_drop(const struct sx_file *file, size_t from, size_t to);
/* The same for the whole huge pages that the range is in, since one touch can map all of one. */
void sx_file_drop_around(const struct sx_file *file, size_t from, size_t to);

static inline struct sx_cursor sx_file_cursor(const struct sx_file *file)
{
	return (struct sx_cursor){ file->data, file->size };
}

/* Cut the next line off *@text, without its LF or CRLF. False at the end. */
static inline bool sx_next_line(struct sx_span *text, struct sx_span *line)
{
	if (!text->size)
		return false;

	const uint8_t *end = memchr(text->data, '\n', text->size);
	size_t length = end ? (size_t)(end - text->data) : text->size;

	*line = (struct sx_span){ text->data, length - (length && text->data[length - 1] == '\r') };
	text->data += length + !!end;
	text->size -= length + !!end;
	return true;
}
