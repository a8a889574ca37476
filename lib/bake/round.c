#include "bake/round.h"

#define SIZE_SHARE 0x1p-14  // positions are rounded no coarser than this share of the mesh's size
#define NORMAL_GRID 0x1p-12 // a hundredth of a degree
#define UV_GRID 0x1p-17     // a sixty-fourth of a texel, either way, on an image 4096 across

// `grid` is a power of two, so the result is exact and rounding again changes nothing. Adding 0 turns -0 into 0.
static void round_to(float *numbers, int count, double grid) {
    for (int i = 0; i < count; i++)
        numbers[i] = (float)(nearbyint(numbers[i] / grid) * grid) + 0.0F;
}

void sb_mesh_round(sb_arena *arena, sb_mesh *mesh, double slack) {
    sb_box box = sb_mesh_box(mesh);
    double size = sb_length(sb_sub(box.max, box.min)), coarsest = fmin(slack * 2 / sqrt(3), size * SIZE_SHARE);
    if (!(coarsest > 1e-30 && size < 1e30))
        return;
    double grid = ldexp(1, ilogb(coarsest));
    SB_UNSHARE(arena, &mesh->vertices);
    SB_EACH (sb_vertex, vertex, mesh->vertices) {
        round_to(vertex->position, 3, grid);
        round_to(vertex->normal, 3, NORMAL_GRID);
        round_to(vertex->uv, 2, UV_GRID);
    }
}
