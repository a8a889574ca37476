#include "builder/mesh.h"

void sb_mesh_close_part(sb_arena *arena, sb_mesh *mesh, sb_primitive primitive, uint32_t material) {
    sb_part *last = mesh->parts.count ? &SB_LAST(mesh->parts) : NULL;
    uint32_t first = last ? last->first_index + last->index_count : 0, count = mesh->indices.count - first;
    if (last && last->primitive == primitive && last->material == material)
        last->index_count += count;
    else if (count)
        SB_PUSH(arena, &mesh->parts,
                (sb_part){.primitive = primitive, .material = material, .first_index = first, .index_count = count});
}

void sb_mesh_reverse(sb_mesh *mesh) {
    SB_EACH (const sb_part, part, mesh->parts) {
        uint32_t *corners = mesh->indices.at + part->first_index;
        for (uint32_t i = 0; part->primitive == SB_TRIANGLES && i < part->index_count; i += 3) {
            uint32_t second = corners[i + 1];
            corners[i + 1] = corners[i + 2];
            corners[i + 2] = second;
        }
    }
}

double sb_mesh_radius(const sb_mesh *mesh) {
    double squared = 0;
    SB_EACH (const sb_vertex, vertex, mesh->vertices) {
        sb_vec3 p = sb_vec3_load(vertex->position);
        squared = SB_MAX(squared, sb_dot(p, p));
    }
    return sqrt(squared);
}
