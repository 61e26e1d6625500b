/* The parser of TSDL, the language of CTF 1.8's metadata. */
#pragma once

#include "read/ctf/metadata.h"

/* A word's id. Keywords come first, and among them first the words of C's type names. */
enum tsdl_word {
	TSDL_LAST_C_TYPE = 11,
	TSDL_ALIGN,
	TSDL_CALLSITE,
	TSDL_CLOCK,
	TSDL_CONST,
	TSDL_ENUM,
	TSDL_ENV,
	TSDL_EVENT,
	TSDL_FLOATING_POINT,
	TSDL_INTEGER,
	TSDL_STREAM,
	TSDL_STRING,
	TSDL_STRUCT,
	TSDL_TRACE,
	TSDL_TYPEALIAS,
	TSDL_TYPEDEF,
	TSDL_VARIANT,
	TSDL_KEYWORD_COUNT,
};

/* Any other token is its own character. */
enum {
	TOKEN_END = 256,
	TOKEN_BAD,
	TOKEN_WORD,
	TOKEN_NUMBER,
	TOKEN_TEXT,
	TOKEN_IS_TYPE,
	TOKEN_DOTS
};

struct tsdl_token {
	int kind;
	size_t where;
	int32_t id; /* of a word or a text in the metadata's names; else -1 */
	uint64_t number;
	const char *fault; /* of a bad one */
};

/* The kinds of name that a type can have. */
enum tsdl_space { SPACE_ALIAS, SPACE_STRUCT, SPACE_VARIANT, SPACE_ENUM, SPACE_COUNT };

struct tsdl_binding {
	uint64_t key; /* word id * SPACE_COUNT + space */
	struct ctf_type *type;
	uint64_t hidden; /* what the key gave before */
};

struct tsdl {
	struct ctf_metadata *meta;
	const char *text; /* ends with a NUL */
	size_t at; /* after @token */
	struct tsdl_token token;
	struct sx_buf scratch;
	unsigned depth;

	SX_VEC(struct tsdl_binding) bindings; /* a stack */
	struct sx_map bound; /* key to one more than its index in @bindings */
	uint64_t epoch; /* counts the changes to @bound */
	size_t block_start; /* the first binding of the innermost block */
	SX_VEC(struct ctf_member) members; /* a stack, of all the structures that are open */
};

/* The right side of `name = value;`. A dotted name is one word. */
struct tsdl_value {
	int kind;
	size_t where;
	const char *name, *text; /* interned */
	uint64_t number;
	bool is_negative;
	struct ctf_type *type; /* after := */
};

struct sx_error *sx_tsdl_init(struct tsdl *p, struct ctf_metadata *meta, size_t from);
void sx_tsdl_fini(struct tsdl *p);
void sx_tsdl_next(struct tsdl *p);
/* An error that says what is here in place of @wanted. */
struct sx_error *sx_tsdl_unexpected(const struct tsdl *p, const char *wanted)
	__attribute__((returns_nonnull));
/* Read a word, or several joined by dots. */
struct sx_error *sx_tsdl_dotted(struct tsdl *p, const char **out);
struct sx_error *sx_tsdl_value(struct tsdl *p, struct tsdl_value *out);

static inline bool sx_tsdl_accept(struct tsdl *p, int kind)
{
	if (p->token.kind != kind)
		return false;
	sx_tsdl_next(p);
	return true;
}

static inline struct sx_error *sx_tsdl_expect(struct tsdl *p, char c)
{
	return sx_tsdl_accept(p, c) ? NULL : sx_tsdl_unexpected(p, (char[]){ '\'', c, '\'', 0 });
}

static inline bool sx_tsdl_is(const struct tsdl *p, enum tsdl_word word)
{
	return p->token.kind == TOKEN_WORD && p->token.id == (int32_t)word;
}

/* How one attribute of a block is read into the structure that the block fills. */
struct tsdl_attribute {
	const char *name;
	enum {
		TSDL_UNSIGNED, /* uint64_t */
		TSDL_SIGNED, /* int64_t */
		TSDL_NAME, /* const char *, from a word or a text */
		TSDL_TYPE, /* struct ctf_type * */
		TSDL_CHOICE, /* int, from @choices */
	} form;
	size_t offset;
	const struct tsdl_choice {
		const char *words; /* each between spaces */
		int value;
	} * choices;
};

extern const struct tsdl_choice sx_tsdl_booleans[], sx_tsdl_orders[];

/*
 * Read `{ name = value; ... }` into @target. @attributes ends with a NULL name, and bit i of
 * *@given says whether its entry i occurred. Without it, the values go to the environment.
 */
struct sx_error *sx_tsdl_block(struct tsdl *p, const struct tsdl_attribute *attributes,
			       void *target, uint32_t *given);

struct sx_error *sx_tsdl_type(struct tsdl *p, struct ctf_type **out);
struct sx_error *sx_tsdl_scalar(struct tsdl *p, struct ctf_type **out);
struct sx_error *sx_tsdl_enumerators(struct tsdl *p, const struct ctf_type *base,
				     struct ctf_type **out);
/* Whether a declaration that only names a type starts here. */
bool sx_tsdl_at_declaration(const struct tsdl *p);
/* Read a typedef, a typealias, or a type with any members that it declares, up to its ';'. */
struct sx_error *sx_tsdl_declaration(struct tsdl *p, bool takes_members);
/* Read a '{'. Names declared from here last until the matching leave, which takes *@outer. */
struct sx_error *sx_tsdl_enter(struct tsdl *p, size_t *outer);
void sx_tsdl_leave(struct tsdl *p, size_t outer);
