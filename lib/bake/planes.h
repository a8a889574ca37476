// Finding coplanar faces quickly. Each plane is filed in a cell of a grid over its normal and its offset in metres.
#pragma once

#include "scene/scene.h"

typedef struct sb_plane {
    sb_vec3 normal;
    double offset;
} sb_plane;

typedef struct sb_plane_cell {
    int32_t at[4];
} sb_plane_cell;

// Returns false if the triangle has no area.
bool sb_plane_of(const sb_vec3 corners[3], sb_plane *plane);

// The cell to file a plane in.
sb_plane_cell sb_plane_cell_of(const sb_plane *plane);

// The cells to search for faces that may be coplanar with it: its own, those that it lies close to, and the same for
// the opposite plane, whose faces show if they are double-sided. Returns how many there are.
enum { SB_MOST_NEARBY_CELLS = 32 };
uint32_t sb_plane_nearby_cells(const sb_plane *plane, sb_plane_cell cells[SB_MOST_NEARBY_CELLS]);
