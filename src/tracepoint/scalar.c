#include "tracepoint/scalar.h"

#include "tracepoint/scan.h"

enum { LONG = 0 };

/* Names between spaces, without leading underscores. */
static const struct {
	const char *names;
	uint8_t bytes;
	bool is_signed;
} typedefs[] = {
	{ " u32 le32 be32 uint uint32_t u_int32_t u_int gfp_t dev_t uid_t gid_t kernel_dev_t nid_t "
	  "block_t tid_t fmode_t blk_opf_t isolate_mode_t slab_flags_t wsum poll_t ",
	  4 },
	{ " u64 le64 be64 uint64_t u_int64_t sector_t blkcnt_t ", 8 },
	{ " u8 uint8_t u_int8_t u_char unchar blk_status_t ", 1 },
	{ " u16 le16 be16 uint16_t u_int16_t ushort u_short umode_t sum16 ", 2 },
	{ " s32 int32_t pid_t clockid_t key_serial_t ", 4, true },
	{ " s64 int64_t loff_t ktime_t time64_t ", 8, true },
	{ " s8 int8_t ", 1, true },
	{ " s16 int16_t ", 2, true },
	{ " size_t ulong u_long uintptr_t ino_t pgoff_t kernel_size_t kernel_ulong_t vm_flags_t "
	  "cpumask_t ",
	  LONG },
	{ " ssize_t off_t ptrdiff_t intptr_t kernel_long_t ", LONG, true },
};

static bool is_among(const char *names, struct sx_span word)
{
	for (const char *at = names; word.size && (at = strchr(at + 1, *word.data));)
		if (at[-1] == ' ' && !strncmp(at, (const char *)word.data, word.size) &&
		    at[word.size] == ' ')
			return true;
	return false;
}

static int find_typedef(struct sx_span word)
{
	while (word.size && *word.data == '_')
		word = sx_span_from(word, 1);
	for (size_t i = 0; i < SX_COUNT(typedefs); i++)
		if (is_among(typedefs[i].names, word))
			return i;
	return -1;
}

bool sx_scalar_starts_with(struct sx_span word)
{
	return is_among(
		       " unsigned signed int long short char bool _Bool void const volatile static "
		       "struct union enum typeof __typeof__ __typeof __auto_type auto ",
		       word) ||
	       find_typedef(word) >= 0 ||
	       (word.size > 2 && !memcmp(word.data + word.size - 2, "_t", 2));
}

static void apply_word(struct sx_scalar *type, struct sx_span word, bool *has_sign)
{
	int row;

	if (sx_span_is(word, "unsigned") || sx_span_is(word, "signed")) {
		*has_sign = true;
		type->is_signed = *word.data == 's';
	} else if (sx_span_is(word, "int") || sx_span_is(word, "enum")) {
		type->bytes = type->bytes ? type->bytes : 4;
	} else if (sx_span_is(word, "long")) {
		type->is_long = type->bytes != 8;
		type->bytes = 8;
	} else if (sx_span_is(word, "short")) {
		type->bytes = 2;
	} else if (sx_span_is(word, "char")) {
		type->bytes = 1;
		type->is_char = true;
	} else if (sx_span_is(word, "bool") || sx_span_is(word, "_Bool")) {
		*type = (struct sx_scalar){ 1, .is_bool = true };
	} else if ((row = find_typedef(word)) >= 0) {
		*type = (struct sx_scalar){ typedefs[row].bytes, typedefs[row].is_signed,
					    .is_long = typedefs[row].bytes == LONG };
	}
}

struct sx_scalar sx_scalar_parse(struct sx_span name, unsigned long_bytes)
{
	struct sx_scalar type = { .is_signed = true };
	bool has_sign = false;

	while (name.size) {
		struct sx_span word = sx_take_word(&name);

		if (word.size) {
			apply_word(&type, word, &has_sign);
		} else if (name.size) {
			type.stars += *name.data == '*' && type.stars < UINT8_MAX;
			name = sx_span_from(name, 1);
		}
	}
	if (type.is_long)
		type.bytes = long_bytes;
	else if (has_sign && !type.bytes)
		type.bytes = 4;
	type.is_char &= !has_sign;
	return type;
}
