// Meshes as a package wants them: no vertex twice, faces in the order of the vertex cache, and numbers whose
// low bits are zero.
#include "bake/draw_batches.h"
#include "bake/face_order.h"
#include "bake/passes.h"
#include "bake/round.h"
#include "builder/meshopt.h"
#include "builder/vertices.h"

// Quantising a smaller mesh saves next to nothing, and such meshes often have decals just above a face.
#define ROUNDED_FROM_VERTICES 256U
#define POSITION_SHARE 0.25 // of the tolerance

// For each mesh, whether it is in an asset that has an opacity driver, or that lies below one that has.
static const bool *find_fading(sb_arena *scratch, const sb_scene *scene) {
    bool *assets = SB_NEW(scratch, bool, scene->assets.count), *meshes = SB_NEW(scratch, bool, scene->meshes.count);
    for (uint32_t a = scene->assets.count; a--;) {
        const sb_asset *asset = &scene->assets.at[a];
        SB_EACH (const sb_driver, driver, asset->drivers)
            assets[a] |= driver->channel == SB_CHANNEL_OPACITY;
        SB_EACH (const sb_placement, placement, asset->placements)
            assets[placement->asset] |= assets[a];
        SB_EACH (const sb_node, node, asset->nodes)
            if (node->mesh != SB_NONE)
                meshes[node->mesh] |= assets[a];
    }
    return meshes;
}

// Faces can be ordered only once they share vertices; welding again then puts those in the order of their first use.
static sb_mesh weld_and_order(sb_arena *arena, sb_arena *scratch, const sb_mesh *mesh, const bool *blended,
                              bool fades) {
    sb_mesh welded = sb_mesh_weld(scratch, mesh, NULL);
    bool reordered = false;
    if (!fades && !sb_mesh_has_vertex_alpha(&welded))
        SB_EACH (const sb_part, part, welded.parts)
            reordered |= !blended[part->material] && sb_order_faces(scratch, &welded, part);
    return reordered ? sb_mesh_weld(arena, &welded, NULL) : sb_mesh_clone(arena, &welded);
}

void sb_pack_meshes(sb_scene *scene, sb_node_bounds *const *bounds, double tolerance_m) {
    sb_arena *scratch = sb_arena_child(scene->arena);
    const bool *blended = sb_blended_materials(scratch, scene), *fading = find_fading(scratch, scene);
    double *stretches = SB_NEW(scratch, double, scene->meshes.count);
    for (uint32_t a = 0; a < scene->assets.count; a++) {
        for (uint32_t n = 0; n < scene->assets.at[a].nodes.count; n++) {
            uint32_t mesh = scene->assets.at[a].nodes.at[n].mesh;
            if (mesh != SB_NONE)
                stretches[mesh] = fmax(stretches[mesh], bounds[a][n].stretch);
        }
    }
    for (uint32_t m = 0; m < scene->meshes.count; m++) {
        sb_mesh mesh = scene->meshes.at[m];
        if (stretches[m] == 0 || !mesh.indices.count)
            continue;
        sb_arena *own = sb_arena_child(scratch);
        if (mesh.vertices.count >= ROUNDED_FROM_VERTICES && !sb_mesh_deforms(&mesh)) // joints may stretch it further
            sb_mesh_round(own, &mesh, tolerance_m * POSITION_SHARE / stretches[m]);
        scene->meshes.at[m] = weld_and_order(scene->arena, own, &mesh, blended, fading[m]);
        sb_arena_free(own);
    }
    sb_arena_free(scratch);
}
