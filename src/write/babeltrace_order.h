/*
 * The order in which babeltrace2 2.1 lists the labels of a value that has several. It is that of
 * a hash table of GNU's C++ library on a 64-bit machine, through which CTF 2's labels go twice.
 */
#pragma once

#include "base/memo.h"
#include "model/meaning.h"

/*
 * The indexes of all enumerators, each an unaligned uint32_t, with those of one name together.
 * @memo keeps them. NULL: out of memory.
 */
const void *sx_bt_label_order(struct sx_memo *memo, const struct sx_meaning *meaning, bool is_ctf2);
