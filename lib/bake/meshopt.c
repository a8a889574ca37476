#include "bake/meshopt.h"

#include <meshoptimizer.h>

// Of the mesh's size. Past this a level no longer looks like the thing, however far away it is.
#define MOST_ERROR 0.05F

// meshoptimizer may not be given a null array, even an empty one.
static sb_mesh weld(sb_arena *arena, sb_arena *scratch, const sb_mesh *mesh, const uint32_t *tags) {
    sb_mesh out = {mesh->name, .parts = mesh->parts};
    if (!mesh->indices.count)
        return out;
    struct meshopt_Stream streams[3] = {{mesh->vertices.at, sizeof(sb_vertex), sizeof(sb_vertex)}};
    size_t stream_count = 1;
    if (mesh->colors.count)
        streams[stream_count++] = (struct meshopt_Stream){mesh->colors.at, sizeof(sb_rgba), sizeof(sb_rgba)};
    if (tags)
        streams[stream_count++] = (struct meshopt_Stream){tags, sizeof *tags, sizeof *tags};
    uint32_t *remap = SB_NEW(scratch, uint32_t, mesh->vertices.count);
    // It insists on whole triangles, which lines and points need not add up to.
    sb_indices used = {.at = mesh->indices.at, .count = mesh->indices.count};
    while (used.count % 3)
        SB_PUSH(scratch, &used, mesh->indices.at[0]);
    size_t count =
        meshopt_generateVertexRemapMulti(remap, used.at, used.count, mesh->vertices.count, streams, stream_count);
    meshopt_remapIndexBuffer(SB_EXTEND(arena, &out.indices, used.count), used.at, used.count, remap);
    out.indices.count = mesh->indices.count;
    meshopt_remapVertexBuffer(SB_EXTEND(arena, &out.vertices, count), mesh->vertices.at, mesh->vertices.count,
                              sizeof(sb_vertex), remap);
    if (mesh->colors.count)
        meshopt_remapVertexBuffer(SB_EXTEND(arena, &out.colors, count), mesh->colors.at, mesh->vertices.count,
                                  sizeof(sb_rgba), remap);
    return out;
}

sb_mesh sb_mesh_weld(sb_arena *arena, const sb_mesh *mesh) {
    sb_arena *scratch = sb_arena_child(arena);
    sb_mesh out = weld(arena, scratch, mesh, NULL);
    SB_UNSHARE(arena, &out.parts);
    sb_arena_free(scratch);
    return out;
}

// A copy in which no two parts share a vertex. The simplifier then sees their borders as seams, which it keeps closed.
static sb_mesh separate_parts(sb_arena *scratch, const sb_mesh *mesh) {
    sb_mesh apart = {mesh->name};
    sb_indices tags = {0};
    uint32_t *copies = SB_NEW(scratch, uint32_t, mesh->vertices.count); // each one's latest, plus 1
    for (uint32_t p = 0; p < mesh->parts.count; p++) {
        sb_part part = mesh->parts.at[p];
        uint32_t first_vertex = apart.vertices.count;
        SB_PUSH(scratch, &apart.parts, (sb_part){part.primitive, part.material, apart.indices.count, part.index_count});
        for (uint32_t i = 0; i < part.index_count; i++) {
            uint32_t v = mesh->indices.at[part.first_index + i];
            if (copies[v] <= first_vertex) {
                copies[v] = SB_PUSH(scratch, &apart.vertices, mesh->vertices.at[v]) + 1;
                SB_PUSH(scratch, &tags, p);
                if (mesh->colors.count)
                    SB_PUSH(scratch, &apart.colors, mesh->colors.at[v]);
            }
            SB_PUSH(scratch, &apart.indices, copies[v] - 1);
        }
    }
    return weld(scratch, scratch, &apart, tags.at);
}

sb_mesh sb_mesh_simplify(sb_arena *arena, const sb_mesh *mesh, double share, double *error) {
    sb_arena *scratch = sb_arena_child(arena);
    sb_mesh fine = separate_parts(scratch, mesh), coarse = {mesh->name, fine.vertices, fine.colors};
    sb_indices triangles = {0};
    uint32_t *part_of = SB_NEW(scratch, uint32_t, fine.vertices.count);
    for (uint32_t p = 0; p < fine.parts.count; p++) {
        const sb_part *part = &fine.parts.at[p];
        for (uint32_t i = 0; i < part->index_count && part->primitive == SB_TRIANGLES; i++) {
            SB_PUSH(scratch, &triangles, fine.indices.at[part->first_index + i]);
            part_of[SB_LAST(triangles)] = p;
        }
    }

    const float *positions = fine.vertices.at[0].position;
    float relative = 0;
    uint32_t *kept = SB_NEW(scratch, uint32_t, triangles.count);
    size_t count =
        meshopt_simplify(kept, triangles.at, triangles.count, positions, fine.vertices.count, sizeof(sb_vertex),
                         (size_t)(triangles.count * share / 3) * 3, MOST_ERROR, 0, &relative);
    *error = (double)relative * meshopt_simplifyScale(positions, fine.vertices.count, sizeof(sb_vertex));

    // The triangles that are left come in their old order, and so part by part.
    size_t next = 0;
    for (uint32_t p = 0; p < fine.parts.count; p++) {
        sb_part part = fine.parts.at[p];
        uint32_t first = coarse.indices.count;
        for (uint32_t i = 0; i < part.index_count && part.primitive != SB_TRIANGLES; i++)
            SB_PUSH(scratch, &coarse.indices, fine.indices.at[part.first_index + i]);
        for (; next < count && part_of[kept[next - next % 3]] == p; next++)
            SB_PUSH(scratch, &coarse.indices, kept[next]);
        if (coarse.indices.count > first)
            SB_PUSH(scratch, &coarse.parts,
                    (sb_part){part.primitive, part.material, first, coarse.indices.count - first});
    }
    coarse = sb_mesh_weld(arena, &coarse);
    sb_arena_free(scratch);
    return coarse;
}
