// Meshes as a package wants them: few parts, no vertex twice, and numbers whose low bits are zero.
#include "bake/draw_batches.h"
#include "bake/passes.h"
#include "bake/weld.h"

// Rounding a smaller mesh saves next to nothing, and such meshes are where decals lie a hair above a face.
#define ROUNDED_FROM_VERTICES 256U
#define POSITION_SHARE 0.25 // of the tolerance

// The index arrays are new; the vertices are borrowed.
static sb_mesh group_parts(sb_arena *scratch, const sb_mesh *mesh, const bool *blended) {
    sb_draw_batches layers = sb_draw_batches_begin(scratch);
    sb_mesh out = {mesh->name, mesh->vertices, mesh->colors, .parts.at = SB_NEW(scratch, sb_part, mesh->parts.count)};
    uint32_t *batches = SB_NEW(scratch, uint32_t, mesh->parts.count);
    for (uint32_t p = 0; p < mesh->parts.count; p++) {
        const sb_part *part = &mesh->parts.at[p];
        const uint32_t kind[] = {part->primitive, part->material};
        batches[p] = sb_draw_batches_add(&layers, blended[part->material] ? SB_STR("") : SB_KEY(kind), mesh, part, 1,
                                         &SB_AFFINE_IDENTITY);
        if (batches[p] == out.parts.count)
            out.parts.at[out.parts.count++] = (sb_part){part->primitive, part->material};
        out.parts.at[batches[p]].index_count += part->index_count;
    }
    SB_EACH (sb_part, part, out.parts) {
        part->first_index = out.indices.count;
        (void)SB_EXTEND(scratch, &out.indices, part->index_count);
        part->index_count = 0;
    }
    for (uint32_t p = 0; p < mesh->parts.count; p++) {
        const sb_part *from = &mesh->parts.at[p];
        sb_part *to = &out.parts.at[batches[p]];
        for (uint32_t i = 0; i < from->index_count; i++)
            out.indices.at[to->first_index + to->index_count++] = mesh->indices.at[from->first_index + i];
    }
    return out;
}

static bool repeats_material(sb_arena *scratch, const sb_mesh *mesh) {
    sb_map seen = {.arena = scratch};
    SB_EACH (const sb_part, part, mesh->parts)
        sb_map_put(&seen, SB_KEY(part->material), 0);
    return seen.count < mesh->parts.count;
}

void sb_pack_meshes(sb_scene *scene, sb_reach *const *reach, double tolerance_m) {
    sb_arena *scratch = sb_arena_child(scene->arena);
    const bool *blended = sb_blended_materials(scratch, scene);
    double *stretches = SB_NEW(scratch, double, scene->meshes.count);
    for (uint32_t a = 0; a < scene->assets.count; a++) {
        for (uint32_t n = 0; n < scene->assets.at[a].nodes.count; n++) {
            uint32_t mesh = scene->assets.at[a].nodes.at[n].mesh;
            if (mesh != SB_NONE)
                stretches[mesh] = fmax(stretches[mesh], reach[a][n].stretch);
        }
    }
    for (uint32_t m = 0; m < scene->meshes.count; m++) {
        sb_mesh mesh = scene->meshes.at[m];
        if (stretches[m] == 0 || !mesh.indices.count)
            continue;
        sb_arena *own = sb_arena_child(scratch);
        if (repeats_material(own, &mesh))
            mesh = group_parts(own, &mesh, blended);
        if (mesh.vertices.count >= ROUNDED_FROM_VERTICES)
            sb_mesh_round(own, &mesh, tolerance_m * POSITION_SHARE / stretches[m]);
        scene->meshes.at[m] = sb_mesh_weld(scene->arena, &mesh, NULL);
        sb_arena_free(own);
    }
    sb_arena_free(scratch);
}
