// Names and numbers spelt so that every version of a simulator reads them.
#pragma once

#include "base/bytes.h"

// Reduces a name to ASCII letters, digits, '-' and '_', which are never syntax and which no code page changes.
SB_NEVER_NULL const char *sb_plain_name(sb_arena *arena, sb_str name);
// The same, with a hash after it if that changed the name, so that two names never get one spelling.
SB_NEVER_NULL const char *sb_distinct_name(sb_arena *arena, sb_str name);
// The name for an output's side files: `door_csv` for `door.csv`.
SB_NEVER_NULL const char *sb_side_name(sb_arena *arena, const char *path);

// Writes numbers with nine digits, or fewer if they give the same float, and never with an exponent. `separator` goes
// between them.
void sb_put_decimals(sb_writer *out, const double *values, size_t count, const char *separator);

static inline void sb_put_vector(sb_writer *out, sb_vec3 v, const char *separator) {
    sb_put_decimals(out, (double[]){v.x, v.y, v.z}, 3, separator);
}
