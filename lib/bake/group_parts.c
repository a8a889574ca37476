#include "bake/group_parts.h"

#include "bake/draw_batches.h"
#include "bake/face_order.h"

// How many parts are left if all that are of one kind, and not blended, are joined.
static uint32_t fewest_parts(sb_arena *scratch, const sb_mesh *mesh, const bool *blended) {
    sb_map kinds = {.arena = scratch};
    uint32_t apart = 0;
    SB_EACH (const sb_part, part, mesh->parts) {
        const uint32_t kind[] = {part->primitive, part->material};
        if (blended[part->material])
            apart++;
        else
            sb_map_put(&kinds, SB_KEY(kind), 0);
    }
    return apart + kinds.count;
}

// Gives each part its batch, and returns how many there are.
static uint32_t assign_batches(sb_arena *scratch, const sb_mesh *mesh, const bool *blended, uint32_t *batches) {
    sb_draw_batches order = sb_draw_batches_begin(scratch);
    for (uint32_t p = 0; p < mesh->parts.count; p++) {
        const sb_part *part = &mesh->parts.at[p];
        const uint32_t kind[] = {part->primitive, part->material};
        batches[p] = sb_draw_batches_add(&order, blended[part->material] ? SB_STR("") : SB_KEY(kind), mesh, part, 1,
                                         &SB_AFFINE_IDENTITY);
    }
    return order.count;
}

// The mesh with only those triangles in each part that overlap a coplanar one: the others may be drawn in any order.
static sb_mesh layered_faces_of(sb_arena *scratch, const sb_mesh *mesh) {
    sb_indices triangles = {0};
    SB_EACH (const sb_part, part, mesh->parts)
        if (part->primitive == SB_TRIANGLES)
            memcpy(SB_EXTEND(scratch, &triangles, part->index_count), mesh->indices.at + part->first_index,
                   part->index_count * sizeof(uint32_t));
    const bool *layered = sb_find_layered_faces(scratch, mesh->vertices.at, triangles);
    sb_mesh out = {.vertices = mesh->vertices, .parts = mesh->parts};
    SB_UNSHARE(scratch, &out.parts);
    size_t face = 0;
    SB_EACH (sb_part, part, out.parts) {
        if (part->primitive != SB_TRIANGLES)
            continue;
        const uint32_t *corners = mesh->indices.at + part->first_index;
        part->first_index = out.indices.count;
        for (uint32_t i = 0; i < part->index_count; i += 3)
            if (layered[face++])
                memcpy(SB_EXTEND(scratch, &out.indices, 3), corners + i, 3 * sizeof *corners);
        part->index_count = out.indices.count - part->first_index;
    }
    return out;
}

static void join_batches(sb_arena *arena, sb_mesh *mesh, const uint32_t *batches, uint32_t count) {
    sb_mesh out = {.parts = {.at = SB_NEW(arena, sb_part, count), .count = count}};
    for (uint32_t p = 0; p < mesh->parts.count; p++) {
        sb_part joined = mesh->parts.at[p];
        joined.index_count += out.parts.at[batches[p]].index_count;
        out.parts.at[batches[p]] = joined;
    }
    size_t total = 0;
    SB_EACH (sb_part, part, out.parts) {
        part->first_index = (uint32_t)total;
        total += part->index_count;
        part->index_count = 0;
    }
    uint32_t *indices = SB_EXTEND(arena, &out.indices, total);
    for (uint32_t p = 0; p < mesh->parts.count; p++) {
        const sb_part *from = &mesh->parts.at[p];
        sb_part *to = &out.parts.at[batches[p]];
        memcpy(indices + to->first_index + to->index_count, mesh->indices.at + from->first_index,
               from->index_count * sizeof *indices);
        to->index_count += from->index_count;
    }
    mesh->indices = out.indices;
    mesh->parts = out.parts;
}

// Comparing planes alone is quick, and often enough. Only otherwise is it worth finding which faces overlap.
static void group_mesh(sb_arena *arena, sb_arena *scratch, sb_mesh *mesh, const bool *blended) {
    uint32_t fewest = fewest_parts(scratch, mesh, blended);
    if (fewest == mesh->parts.count)
        return;
    uint32_t *batches = SB_NEW(scratch, uint32_t, mesh->parts.count);
    uint32_t count = assign_batches(scratch, mesh, blended, batches);
    if (count > fewest) {
        sb_mesh layered = layered_faces_of(scratch, mesh);
        count = assign_batches(scratch, &layered, blended, batches);
    }
    join_batches(arena, mesh, batches, count);
}

void sb_group_mesh_parts(sb_arena *arena, sb_mesh *mesh, const bool *blended) {
    if (mesh->parts.count < 2)
        return;
    sb_arena *scratch = sb_arena_child(arena);
    group_mesh(arena, scratch, mesh, blended);
    sb_arena_free(scratch);
}

void sb_group_parts(sb_scene *scene) {
    sb_arena *scratch = sb_arena_child(scene->arena);
    const bool *blended = sb_blended_materials(scratch, scene);
    SB_EACH (sb_mesh, mesh, scene->meshes)
        sb_group_mesh_parts(scene->arena, mesh, blended);
    sb_arena_free(scratch);
}
