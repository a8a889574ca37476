// Names and numbers spelt so that every version of a simulator reads them.
#pragma once

#include "base/bytes.h"

// ASCII letters, digits, '-' and '_': nothing that is syntax, or that a code page could change.
SB_NEVER_NULL const char *sb_plain_name(sb_arena *arena, sb_str name);
// The same, with a hash after it if that changed the name, so that two names never get one spelling.
SB_NEVER_NULL const char *sb_distinct_name(sb_arena *arena, sb_str name);
// What an output's side files are called after: `door_csv` for `door.csv`.
SB_NEVER_NULL const char *sb_side_name(sb_arena *arena, const char *path);

// Nine digits, or fewer if they give the same float; never with an exponent. Each after the first follows `separator`.
void sb_put_decimals(sb_writer *out, const double *values, size_t count, const char *separator);

static inline void sb_put_vector(sb_writer *out, sb_vec3 v, const char *separator) {
    sb_put_decimals(out, (double[]){v.x, v.y, v.z}, 3, separator);
}
