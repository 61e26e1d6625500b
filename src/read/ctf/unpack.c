#include "read/ctf/unpack.h"

#include <math.h>

/* A copy of this many bytes is quicker than one of just as many as are needed. */
enum { SHORT = 32 };

static void fail(struct ctf_unpacker *u, enum ctf_fault fault)
{
	u->fault = u->fault ?: fault;
}

/* Step over @count items of @bits each. False: they are not all there. */
SX_INLINE bool take(struct ctf_unpacker *u, uint64_t count, uint64_t bits)
{
	if (__builtin_mul_overflow(count, bits, &bits) || bits > u->end - u->at)
		fail(u, CTF_OVERRUN);
	if (!u->fault)
		u->at += bits;
	return !u->fault;
}

SX_INLINE bool align(struct ctf_unpacker *u, const struct ctf_type *type)
{
	return take(u, 1, sx_ctf_align(u->at, type->align) - u->at);
}

SX_INLINE void put_number(struct ctf_unpacker *u, unsigned bytes, uint64_t value)
{
	char *at = sx_buf_room(&u->out, bytes);

	if (at) {
		sx_store(at, bytes, value);
		u->out.size += bytes;
	}
}

/* Append the @size bytes at byte @start of the packet. */
SX_INLINE void copy_bytes(struct ctf_unpacker *u, size_t start, size_t size)
{
	char *to = sx_buf_room(&u->out, size + SHORT);

	if (SX_UNLIKELY(!to))
		return;
	if (SX_LIKELY(size <= SHORT && start + SHORT <= u->end / 8))
		memcpy(to, u->data + start, SHORT);
	else
		memcpy(to, u->data + start, size);
	u->out.size += size;
}

/* The @count bits of the number at bit @start, from its bit @low up. */
static uint64_t bits_of(const struct ctf_unpacker *u, const struct ctf_type *type, uint64_t start,
			uint64_t low, unsigned count)
{
	bool is_big = type->order == CTF_BIG;
	uint64_t at = start + (is_big != type->is_reversed ? type->bits - low - count : low);
	uint64_t value = 0, reversed = 0;

	for (unsigned done = 0, step; done < count; done += step, at += step) {
		unsigned byte = u->data[at / 8], skipped = at % 8;

		step = SX_MIN(8 - skipped, count - done);
		if (is_big)
			value = value << step | (byte >> (8 - skipped - step) & sx_ctf_mask(step));
		else
			value |= (byte >> skipped & sx_ctf_mask(step)) << done;
	}
	for (unsigned i = 0; type->is_reversed && i < count; i++)
		reversed = reversed << 1 | (value >> i & 1);
	return type->is_reversed ? reversed : value;
}

/* A float of any size as the bits of a double. */
static uint64_t widen_float(const struct ctf_unpacker *u, const struct ctf_type *type,
			    uint64_t start)
{
	uint64_t digits = type->bits - type->exponent_bits - 1, bits;
	int kept = SX_MIN(digits, 63), largest = sx_ctf_mask(type->exponent_bits);
	uint64_t fraction = bits_of(u, type, start, digits - kept, kept);
	int exponent = bits_of(u, type, start, digits, type->exponent_bits);
	double value = ldexp(fraction | (uint64_t) !!exponent << kept,
			     SX_MAX(exponent, 1) - largest / 2 - kept);

	if (exponent == largest)
		value = fraction ? NAN : INFINITY;
	value = copysign(value, bits_of(u, type, start, type->bits - 1, 1) ? -1 : 1);
	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

/* LEB128. *@bits is how many it had. */
static uint64_t read_varint(struct ctf_unpacker *u, bool is_signed, uint64_t *bits)
{
	uint64_t value = 0;
	uint8_t byte = 0x80;

	for (*bits = 0; byte & 0x80 && take(u, 1, 8); *bits += 7) {
		byte = u->data[u->at / 8 - 1];
		if (*bits < 64)
			value |= (uint64_t)(byte & 0x7f) << *bits;

		uint8_t excess = *bits < 63 ? 0 : (*bits == 63 ? 0x7e : 0x7f);

		if ((byte & excess) != (is_signed && value >> 63 ? excess : 0))
			fail(u, CTF_LONG_NUMBER);
	}
	return u->fault ? 0 : sx_extend(value, SX_MIN(*bits, 64), is_signed);
}

static void play_roles(struct ctf_unpacker *u, uint32_t roles, uint64_t value, uint64_t mask)
{
	u->seen |= roles;
	if (sx_ctf_has(roles, CTF_TIME))
		u->clock = sx_ctf_advance(u->clock, value, mask);
	for (; roles; roles &= roles - 1) {
		u->values[__builtin_ctz(roles)] = value & mask;
		u->masks[__builtin_ctz(roles)] = mask;
	}
}

static __attribute__((noinline)) void unpack_number(struct ctf_unpacker *u,
						    const struct ctf_type *type)
{
	const struct sx_type *model = &type->model;
	unsigned bytes = sx_type_bytes(model);
	uint64_t start = u->at, bits = type->bits, value;

	if (type->kind == CTF_VARINT)
		value = read_varint(u, model->is_signed, &bits);
	else if (!take(u, 1, bits))
		return;
	else if (type->is_plain && start % 8 == 0)
		value = sx_load(u->data + start / 8, bytes, model->swap);
	else if (type->kind == CTF_FLOAT && !sx_ctf_is_machine_float(type))
		value = widen_float(u, type, start);
	else
		value = bits_of(u, type, start, 0, bits);
	value = sx_extend(value, model->bits, model->is_signed);
	if (type->slot)
		u->values[type->slot] = value;
	if (type->roles)
		play_roles(u, type->roles, value, sx_ctf_mask(bits));
	put_number(u, bytes, model->swap ? __builtin_bswap64(value) >> (64 - 8 * bytes) : value);
}

/* Append UTF-16 or UTF-32 as UTF-8. */
static void convert_text(struct ctf_unpacker *u, const struct ctf_type *type, struct sx_span text)
{
	static const char *const encodings[] = { "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE" };
	size_t index = type->unit - 2 + (type->order == CTF_BIG), room = 2 * text.size;
	iconv_t converter = u->converters[index] ?: iconv_open("UTF-8", encodings[index]);
	char *from = (char *)text.data, *to = sx_buf_room(&u->out, room);

	if ((intptr_t)converter == -1) {
		fail(u, CTF_NO_CONVERTER);
		return;
	}
	u->converters[index] = converter;
	while (to && iconv(converter, &from, &text.size, &to, &room) && text.size >= type->unit) {
		to = mempcpy(to, "\xef\xbf\xbd", 3);
		room -= 3;
		from += type->unit;
		text.size -= type->unit;
	}
	if (to)
		u->out.size = to - u->out.data;
}

/* The bytes before the first code unit that is zero. */
static size_t text_size(struct sx_span bytes, unsigned unit)
{
	size_t size = 0;

	if (unit == 1)
		return strnlen((const char *)bytes.data, bytes.size);
	while (bytes.size - size >= unit && sx_load(bytes.data + size, unit, false))
		size += unit;
	return size;
}

static uint64_t length_of(const struct ctf_unpacker *u, const struct ctf_type *type)
{
	return type->key ? u->values[type->key->slot] : type->length;
}

static __attribute__((noinline)) void unpack_text(struct ctf_unpacker *u,
						  const struct ctf_type *type)
{
	struct sx_span text = { u->data + u->at / 8, SX_MIN((u->end - u->at) / 8, CTF_MAX_EVENT) };

	if (type->kind == CTF_BYTES)
		text.size = SX_MIN(text.size, length_of(u, type));
	if (type->model.is_dynamic)
		text.size = text_size(text, type->unit);
	if (type->kind == CTF_STRING)
		take(u, text.size, 8);
	if (!take(u, type->kind == CTF_STRING ? type->unit : length_of(u, type), 8))
		return;
	if (type->unit > 1)
		convert_text(u, type, text);
	else
		copy_bytes(u, text.data - u->data, text.size);
	if (type->model.is_dynamic)
		sx_buf_char(&u->out, 0);
}

/* Most values are recorded in their packed form, and need only be copied. */
SX_INLINE void unpack_part(struct ctf_unpacker *u, const struct ctf_type *type)
{
	size_t start = u->at / 8, left = (u->end - u->at) / 8, size = type->bits / 8;

	if (SX_UNLIKELY(u->fault))
		return;
	if (type->kind == CTF_STRING && type->is_wordy)
		size = strnlen((const char *)u->data + start, left) + 1;
	else if (!type->is_plain)
		size = SIZE_MAX;
	if (size > SX_MIN(left, CTF_MAX_EVENT) || u->at & ((type->align - 1) | 7) || type->roles) {
		sx_ctf_unpack(u, type);
		return;
	}
	if (type->slot)
		u->values[type->slot] = sx_extend(sx_load(u->data + start, size, type->model.swap),
						  type->bits, type->model.is_signed);
	copy_bytes(u, start, size);
	u->at += 8 * (uint64_t)size;
}

/* A BLOB or an array. */
static __attribute__((noinline)) void unpack_run(struct ctf_unpacker *u,
						 const struct ctf_type *type)
{
	const struct ctf_type *element = type->element;
	uint64_t count = length_of(u, type), start = u->at;

	if (type->model.is_dynamic && !type->model.counter)
		put_number(u, 4, count);
	if (!element || (sx_ctf_is_dense(element) && start % 8 == 0)) {
		if (take(u, count, element ? element->bits : 8))
			copy_bytes(u, start / 8, (u->at - start) / 8);
		return;
	}
	for (uint64_t i = 0; i < count && !u->fault; i++, start = u->at) {
		unpack_part(u, element);
		if ((u->at == start && ++u->hollow > CTF_MAX_HOLLOW) || u->out.size > CTF_MAX_EVENT)
			fail(u, CTF_TOO_LARGE);
	}
}

static __attribute__((noinline)) void unpack_choice(struct ctf_unpacker *u,
						    const struct ctf_type *type)
{
	const struct ctf_choice *choice = NULL;

	for (size_t i = 0; i < type->choice_count && !choice; i++)
		if (sx_label_covers(&type->choices[i].range, u->values[type->key->slot]))
			choice = &type->choices[i];
	if (type->kind == CTF_OPTIONAL) {
		sx_buf_char(&u->out, !!choice);
		sx_ctf_unpack(u, choice ? type->element : NULL);
	} else if (choice) {
		put_number(u, 4, choice->option);
		unpack_part(u, type->members[choice->option].type);
	} else {
		fail(u, CTF_NO_OPTION);
	}
}

void sx_ctf_unpack(struct ctf_unpacker *u, const struct ctf_type *type)
{
	if (!type || !align(u, type))
		return;
	if (type->kind <= CTF_FLOAT) {
		unpack_number(u, type);
	} else if (type->model.kind == SX_STRING) {
		unpack_text(u, type);
	} else if (type->kind <= CTF_ARRAY) {
		unpack_run(u, type);
	} else if (type->kind == CTF_STRUCT) {
		for (size_t i = 0; i < type->member_count; i++)
			unpack_part(u, type->members[i].type);
	} else {
		unpack_choice(u, type);
	}
	if (sx_ctf_has(type->roles, CTF_UUID) && !u->fault && !u->out.failed &&
	    u->out.size >= CTF_UUID_BYTES) {
		u->seen |= 1 << CTF_UUID;
		memcpy(u->uuid, u->out.data + u->out.size - CTF_UUID_BYTES, CTF_UUID_BYTES);
	}
}

/* The value is what the output holds from @start on. */
static void fill_cell(struct sx_buf *out, const struct sx_type *type, size_t start, size_t index)
{
	char *cell = out->data + index * CTF_CELL;
	size_t end = out->size;

	if (sx_type_is_number(type)) {
		sx_store(cell, end - start, sx_load(out->data + start, end - start, false));
		out->size = start;
		return;
	}
	/* A field's span says how long these are. */
	if (type->is_dynamic && type->kind == SX_STRING)
		end--;
	else if (type->is_dynamic && (type->kind == SX_BLOB || sx_type_is_number(type->element)))
		start += sizeof(uint32_t);
	sx_store32(cell, start);
	sx_store32(cell + 4, end - start);
}

void sx_ctf_unpack_record(struct ctf_unpacker *u, const struct ctf_type *const *roots, size_t count,
			  size_t cell_count)
{
	size_t index = 0;

	u->out.size = 0;
	sx_buf_repeat(&u->out, 0, cell_count * CTF_CELL);
	for (size_t i = 0; i < count; i++) {
		if (!roots[i] || !align(u, roots[i]))
			continue;
		for (size_t j = 0; j < roots[i]->member_count; j++) {
			const struct ctf_type *type = roots[i]->members[j].type;
			size_t start = u->out.size;

			unpack_part(u, type);
			if (u->out.size > CTF_MAX_EVENT)
				fail(u, CTF_TOO_LARGE);
			if (u->fault || u->out.failed)
				return;
			if (type->roles)
				u->out.size = start;
			else
				fill_cell(&u->out, &type->model, start, index++);
		}
	}
}

static struct sx_span cell_span(const struct sx_event *event, const struct sx_field *field)
{
	const uint8_t *record = sx_access_place(event, &field->access);
	const uint8_t *cell = record + field->access.slot * CTF_CELL;

	return (struct sx_span){ record + sx_load32(cell, false), sx_load32(cell + 4, false) };
}

struct sx_access sx_ctf_cell_access(const struct sx_type *type, enum sx_base base, uint32_t offset,
				    uint32_t index)
{
	struct sx_access access = { SX_LOAD_GET_SPAN, .slot = index, .offset = offset,
				    .get_span = cell_span };

	if (sx_type_is_number(type))
		access = sx_access_int(offset + index * CTF_CELL, sx_type_bytes(type),
				       type->is_signed, type->swap);
	access.base = base;
	return access;
}

void sx_ctf_unpacker_fini(struct ctf_unpacker *u)
{
	for (size_t i = 0; i < SX_COUNT(u->converters); i++)
		if (u->converters[i])
			iconv_close(u->converters[i]);
	sx_buf_fini(&u->out);
	free(u->values);
}
