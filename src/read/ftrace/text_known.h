/* What is known of events beyond their text: their systems, their forms and their labels. */
#pragma once

#include "model/meaning.h"
#include "read/ftrace/text_scan.h"

enum { SX_TEXT_MAX_FORMS = 5 };

/*
 * The forms of an event's text, which are tried in turn; text_fields.h has their syntax. A NULL
 * ends them. An event that has none, or matches none, is read as KEY=VALUE pairs.
 */
const char *const *sx_text_forms(const char *full_name);
/* The system of the event @name, or NULL. */
const char *sx_text_system(const char *name);
/* The labels of a field that is read with the conversion @letter, or NULL. */
const struct sx_meaning *sx_text_meaning(char letter);
/* A task state's letters as the number that kernels since 4.14 record. */
bool sx_text_take_state(struct sx_text *t, uint64_t *out);
