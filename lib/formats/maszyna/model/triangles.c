#include "formats/maszyna/model/triangles.h"

#include "builder/meshopt.h"

#include <string.h>

static const sb_vec3 nothing = {0, 0, 0}, up = {0, 1, 0};

uint32_t sb_mz_triangle_count(sb_mz_topology topology, uint32_t vertex_count) {
    return topology == SB_MZ_LIST ? vertex_count / 3 : SB_MAX(vertex_count, 2) - 2;
}

void sb_mz_triangle_corners(sb_mz_topology topology, uint32_t triangle, uint32_t corners[3]) {
    uint32_t first = topology == SB_MZ_LIST ? 3 * triangle : triangle;
    uint32_t flipped = topology == SB_MZ_STRIP && triangle % 2;
    corners[0] = topology == SB_MZ_FAN ? 0 : first + flipped;
    corners[1] = first + 1 - flipped;
    corners[2] = first + 2;
}

sb_vec3 sb_mz_face_normal(const sb_vertex *a, const sb_vertex *b, const sb_vertex *c) {
    sb_vec3 origin = sb_vec3_load(a->position);
    return sb_cross(sb_sub(sb_vec3_load(b->position), origin), sb_sub(sb_vec3_load(c->position), origin));
}

static bool has_normal(const sb_vertex *vertex) {
    return vertex->normal[0] != 0 || vertex->normal[1] != 0 || vertex->normal[2] != 0;
}

// Links corners by position: for each, the next one at the same position, or SB_NONE.
static uint32_t *link_places(sb_arena *scratch, const sb_vertex *corners, uint32_t count) {
    uint32_t *links = sb_alloc_raw(scratch, count, sizeof *links);
    uint32_t place_count = sb_number_corners(scratch, corners, count, sizeof corners->position, links);
    uint32_t *firsts = memset(sb_alloc_raw(scratch, place_count, sizeof *firsts), 0xFF, place_count * sizeof *firsts);
    for (uint32_t i = count; i--;) {
        uint32_t place = links[i];
        links[i] = firsts[place];
        firsts[place] = i;
    }
    return links;
}

void sb_mz_shade_flat(sb_vertex corners[3], sb_vec3 face_normal) {
    sb_vec3 once = sb_unit_or(face_normal, up), normal = sb_unit_or(once, once);
    for (int i = 0; i < 3; i++)
        if (!has_normal(&corners[i]))
            sb_vec3_store(corners[i].normal, normal);
}

// A corner's normal is the sum of its face's and those of later faces that share its position and a smoothing group;
// their corners get that normal too. A face that points against the sum is left out, so that the two sides of a sheet
// do not cancel.
void sb_mz_smooth(sb_arena *scratch, sb_vertex *corners, const uint32_t *masks, uint32_t triangle_count) {
    uint32_t count = 3 * triangle_count;
    const uint32_t *next = link_places(scratch, corners, count);
    sb_vec3 *faces = sb_alloc_raw(scratch, triangle_count, sizeof *faces);
    for (uint32_t i = 0; i < count; i += 3)
        faces[i / 3] = sb_unit_or(sb_mz_face_normal(&corners[i], &corners[i + 1], &corners[i + 2]), up);

    uint32_t *sharers = sb_alloc_raw(scratch, count, sizeof *sharers);
    for (uint32_t i = 0; i < count; i++) {
        if (has_normal(&corners[i]))
            continue;
        uint32_t mask = masks[i / 3], sharer_count = 1;
        sb_vec3 sum = faces[i / 3];
        sharers[0] = i;
        for (uint32_t other = next[i]; other != SB_NONE; other = next[other]) {
            if (masks[other / 3] & mask && sb_dot(sum, faces[other / 3]) > -0.99) {
                sum = sb_add(sum, faces[other / 3]);
                sharers[sharer_count++] = other;
            }
        }
        sum = sb_unit_or(sum, faces[i / 3]);
        while (sharer_count--)
            sb_vec3_store(corners[sharers[sharer_count]].normal, sum);
    }
}

void sb_mz_mend_normals(sb_mesh *mesh, sb_primitive primitive) {
    sb_vertex *vertices = mesh->vertices.at;
    for (uint32_t i = 0; primitive == SB_TRIANGLES && i < mesh->indices.count; i++) {
        const uint32_t *face = &mesh->indices.at[i - i % 3];
        sb_vertex *vertex = &vertices[mesh->indices.at[i]];
        if (has_normal(vertex))
            continue;
        sb_vec3 normal = sb_mz_face_normal(&vertices[face[0]], &vertices[face[1]], &vertices[face[2]]);
        sb_vec3_store(vertex->normal, sb_unit_or(normal, nothing));
    }
    SB_EACH (sb_vertex, vertex, mesh->vertices)
        sb_vec3_store(vertex->normal, sb_unit_or(sb_vec3_load(vertex->normal), up));
}

sb_mz_tangent *sb_mz_tangents(sb_arena *arena, const sb_mesh *mesh, sb_primitive primitive) {
    sb_mz_tangent *tangents = SB_NEW(arena, sb_mz_tangent, mesh->vertices.count);
    for (uint32_t i = 0; primitive == SB_TRIANGLES && i < mesh->indices.count; i += 3) {
        const uint32_t *face = &mesh->indices.at[i];
        const sb_vertex *a = &mesh->vertices.at[face[0]], *b = &mesh->vertices.at[face[1]];
        const sb_vertex *c = &mesh->vertices.at[face[2]];
        double rise_b = (double)a->uv[1] - b->uv[1], rise_c = (double)a->uv[1] - c->uv[1]; // the file's v runs upwards
        double area = ((double)b->uv[0] - a->uv[0]) * rise_c - ((double)c->uv[0] - a->uv[0]) * rise_b;
        sb_vec3 origin = sb_vec3_load(a->position);
        sb_vec3 along = sb_sub(sb_scale(sb_sub(sb_vec3_load(b->position), origin), rise_c),
                               sb_scale(sb_sub(sb_vec3_load(c->position), origin), rise_b));
        for (int k = 0; k < 3; k++) {
            tangents[face[k]].along_u = sb_add(tangents[face[k]].along_u, sb_scale(along, area < 0 ? -1 : 1));
            tangents[face[k]].handedness += area;
        }
    }
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        sb_vec3 normal = sb_vec3_load(mesh->vertices.at[i].normal);
        sb_vec3 any = sb_unit_or(sb_cross(up, normal), (sb_vec3){1, 0, 0});
        tangents[i].along_u = sb_unit_or(sb_cross(sb_cross(normal, tangents[i].along_u), normal), any);
        tangents[i].handedness = tangents[i].handedness < 0 ? -1 : 1;
    }
    return tangents;
}
