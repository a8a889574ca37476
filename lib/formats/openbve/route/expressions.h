// A route's text as a list of expressions: cut apart, with directives such as $If and $Include carried out.
#pragma once

#include "formats/import.h"

#define SB_LIMIT_ROUTE_TEXT_BYTES 134217728U // of a route, with each file counted as often as it is included
#define SB_LIMIT_ROUTE_INCLUDES 1000000U

// A command or a track position. It is trimmed, and neither empty nor a comment.
typedef struct sb_route_expression {
    sb_str text;
    sb_location where;
    double offset_m; // what the includes that led here add to a track position
} sb_route_expression;

typedef SB_ARRAY(sb_route_expression) sb_route_expressions;

// The expressions live in `arena`. `seed` decides $Rnd and weighted includes. Returns false after saying why.
bool sb_route_expand(sb_importer *importer, sb_arena *arena, const char *path, uint64_t seed,
                     sb_route_expressions *expressions);

// The size of the group in parentheses that `text` begins with, both of them included; 0 if it is not closed.
size_t sb_route_group_size(sb_str text);
