// The three files of a path network, checked. Points are counted from 0 here, and lie in the scene's space.
#pragma once

#include "formats/import.h"

typedef struct sb_point_use {
    uint32_t point;
    sb_location where;
} sb_point_use;
typedef SB_ARRAY(sb_point_use) sb_point_uses;

// At least two points, with no two neighbours equal. A closed line ends in its first point.
typedef sb_point_uses sb_polyline;

typedef struct sb_path_switch {
    uint32_t row; // in the file, from 1
    sb_point_use at;
    sb_point_uses ways;
    uint32_t initial; // from 0
} sb_path_switch;

typedef struct sb_layout {
    SB_ARRAY(sb_vec3) points;
    SB_ARRAY(sb_polyline) lines;       // at least one
    SB_ARRAY(sb_path_switch) switches; // at most one on a point
    uint32_t base;                     // the index that the files give the first point
} sb_layout;

// Reads the files that share `path`'s stem, into `arena`. Returns false after saying why.
bool sb_layout_read(sb_importer *importer, sb_arena *arena, const char *path, sb_layout *layout);
