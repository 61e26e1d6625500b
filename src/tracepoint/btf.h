/* The kernel's type information, for the values of enum names and the parameters of functions. */
#pragma once

#include "tracepoint/format.h"

struct sx_btf;

/* Narrow a user's file, raw BTF or ELF, to the kernel's BTF. */
struct sx_error *sx_btf_extract(struct sx_span *bytes);
void sx_btf_close(struct sx_btf *btf);
/* The value of an enumerator that the text @user names. The caller holds the set's lock. */
bool sx_btf_enumerator(struct sx_tracepoints *set, struct sx_span name, struct sx_span user,
		       int64_t *out);
