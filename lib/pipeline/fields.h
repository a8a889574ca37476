// The fields that job results, build logs and the cache's entries are made of. What is taken points into the reader's
// bytes.
#pragma once

#include "base/bytes.h"
#include "base/hash.h"

void sb_put_digest(sb_writer *out, sb_digest digest);
sb_digest sb_take_digest(sb_reader *in);
void sb_put_sized(sb_writer *out, sb_bytes bytes);
sb_bytes sb_take_sized(sb_reader *in);
// NULL is written as "".
void sb_put_terminated(sb_writer *out, const char *text);
SB_NEVER_NULL const char *sb_take_terminated(sb_reader *in);
