#include "bake/planes.h"

#define CELLS_PER_UNIT 64
#define NEAR 5e-4 // planes that differ by no more than this in each number count as one

bool sb_plane_of(const sb_vec3 corners[3], sb_plane *plane) {
    sb_vec3 area = sb_cross(sb_sub(corners[1], corners[0]), sb_sub(corners[2], corners[0]));
    plane->normal = sb_unit_or(area, (sb_vec3){0});
    plane->offset = sb_dot(plane->normal, corners[0]);
    return sb_dot(plane->normal, plane->normal) > 0;
}

// The offset keeps planes at round coordinates away from the boundaries of the cells.
static int32_t cell_of(double coordinate) {
    return (int32_t)sb_clamp(floor(coordinate * CELLS_PER_UNIT + 0.4142), INT32_MIN, INT32_MAX);
}

sb_plane_cell sb_plane_cell_of(const sb_plane *plane) {
    const sb_vec3 n = plane->normal;
    return (sb_plane_cell){{cell_of(n.x), cell_of(n.y), cell_of(n.z), cell_of(plane->offset)}};
}

static uint32_t cells_on_side(const sb_plane *plane, double side, sb_plane_cell *cells) {
    const double numbers[] = {plane->normal.x, plane->normal.y, plane->normal.z, plane->offset};
    for (int i = 0; i < 4; i++)
        cells[0].at[i] = cell_of(side * numbers[i] - NEAR);
    uint32_t count = 1;
    for (int i = 0; i < 4; i++) {
        if (cell_of(side * numbers[i] + NEAR) == cells[0].at[i])
            continue;
        for (uint32_t k = 0; k < count; k++) {
            cells[count + k] = cells[k];
            cells[count + k].at[i]++;
        }
        count *= 2;
    }
    return count;
}

uint32_t sb_plane_nearby_cells(const sb_plane *plane, sb_plane_cell cells[SB_MOST_NEARBY_CELLS]) {
    uint32_t count = cells_on_side(plane, 1, cells);
    return count + cells_on_side(plane, -1, cells + count);
}
