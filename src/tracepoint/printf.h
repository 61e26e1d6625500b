/* The conversions of the kernel's printf, which differ from the C library's in small ways. */
#pragma once

#include "tracepoint/format.h"

enum { SX_SPEC_NONE = -1, SX_SPEC_MAX = 4096 };

struct sx_spec {
	char conversion; /* one of "diuxXocsp%"; 0: not valid */
	uint8_t bytes; /* of an integer argument */
	bool is_left, is_zeroed, is_alternate;
	char sign; /* '+', ' ' or 0 */
	bool takes_width, takes_precision; /* from an argument */
	int16_t width, precision; /* or SX_SPEC_NONE */
	char extension[8]; /* what follows %p */
};

/* Take a conversion off @text, which starts after its '%'. */
struct sx_spec sx_spec_take(struct sx_span *text, unsigned long_bytes);
void sx_spec_set_width(struct sx_spec *spec, int32_t width);
void sx_spec_set_precision(struct sx_spec *spec, int32_t precision);

static inline bool sx_spec_is_bare(const struct sx_spec *spec)
{
	return spec->width == SX_SPEC_NONE && spec->precision == SX_SPEC_NONE && !spec->sign &&
	       !spec->is_alternate && !spec->takes_width && !spec->takes_precision;
}

/* Whether a %p reads what its argument points to. */
bool sx_spec_reads_memory(const struct sx_spec *spec);

static inline bool sx_spec_is_symbol(const struct sx_spec *spec)
{
	return spec->conversion == 'p' && *spec->extension && strchr("sSfFB", *spec->extension);
}

/* An integer, a character, or a pointer that is not followed. True: a name was found for it. */
bool sx_put_number(const struct sx_format *format, const struct sx_spec *spec, uint64_t value,
		   struct sx_buf *out);
/* Cut and pad the text that starts at @from. */
void sx_put_fit(const struct sx_spec *spec, size_t from, struct sx_buf *out);
/* "0x" and hexadecimal digits. */
void sx_put_address(struct sx_buf *out, uint64_t value);
/* At least @digits hexadecimal digits. */
void sx_put_padded(struct sx_buf *out, uint64_t value, unsigned digits);
/* As %ps, or with @with_offset as %pS. False: the address had no name. */
bool sx_put_symbol(const struct sx_source *source, uint64_t address, bool with_offset,
		   struct sx_buf *out);

/* A %p that reads @bytes. */
void sx_put_pointed(const struct sx_format *format, const struct sx_spec *spec,
		    struct sx_span bytes, struct sx_buf *out);
/* Two hexadecimal digits for each byte. */
void sx_put_bytes(struct sx_buf *out, struct sx_span bytes, const char *separator);
/* The first @bits of an array of longs, as groups of 32 from the highest down. */
void sx_put_bitmap(const struct sx_format *format, struct sx_span bytes, size_t bits,
		   struct sx_buf *out);

struct sx_dump {
	struct sx_span prefix;
	bool has_offsets;
	unsigned row_bytes, group_bytes;
	bool has_text;
};

void sx_put_dump(const struct sx_format *format, struct sx_span bytes, struct sx_dump style,
		 struct sx_buf *out);

/* The string at an address, if the printk formats list it; else the address, and false. */
bool sx_put_kernel_string(struct sx_tracepoints *set, uint64_t address, struct sx_buf *out);
/* What trace_printk() printed, from the address of its format and its packed arguments. */
void sx_put_printk(const struct sx_format *format, uint64_t address, struct sx_span arguments,
		   struct sx_buf *out);
