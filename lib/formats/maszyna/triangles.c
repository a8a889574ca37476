#include "formats/maszyna/triangles.h"

#include "base/hash.h"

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

// For each vertex, the next one whose first `size` bytes are the same, or SB_NONE.
static uint32_t *link_equals(sb_arena *scratch, const sb_vertex *vertices, uint32_t count, size_t size) {
    size_t capacity = 16;
    while (capacity < (size_t)count * 2)
        capacity *= 2;
    uint32_t *table = memset(sb_alloc_raw(scratch, capacity, sizeof *table), 0xFF, capacity * sizeof *table);
    uint32_t *next = sb_alloc_raw(scratch, count, sizeof *next);
    for (uint32_t i = count; i--;) {
        size_t slot = sb_hash(&vertices[i], size) & (capacity - 1);
        while (table[slot] != SB_NONE && memcmp(&vertices[table[slot]], &vertices[i], size) != 0)
            slot = (slot + 1) & (capacity - 1);
        next[i] = table[slot];
        table[slot] = i;
    }
    return next;
}

// A corner takes the sum over the later faces at its place that share a group with its own, and hands it to them. A
// face that points against the sum stays out, so that the two sides of a sheet do not cancel.
void sb_mz_smooth(sb_arena *scratch, sb_vertex *corners, const uint32_t *masks, uint32_t triangle_count) {
    uint32_t count = 3 * triangle_count;
    for (uint32_t i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++)
            corners[i].position[axis] += 0.0F; // -0 is the same place as 0
    const uint32_t *next = link_equals(scratch, corners, count, sizeof corners->position);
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
        for (uint32_t other = mask ? next[i] : SB_NONE; other != SB_NONE; other = next[other]) {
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

sb_mesh sb_mz_weld(sb_arena *arena, sb_arena *scratch, const sb_vertex *corners, uint32_t count) {
    const uint32_t *next = link_equals(scratch, corners, count, sizeof *corners);
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < count; i++)
        distinct += next[i] == SB_NONE;
    sb_mesh mesh = {
        .vertices.at = sb_alloc_raw(arena, distinct, sizeof(sb_vertex)),
        .indices = {.at = sb_alloc_raw(arena, count, sizeof(uint32_t)), .count = count},
    };
    memset(mesh.indices.at, 0xFF, count * sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        if (mesh.indices.at[i] == SB_NONE) {
            mesh.indices.at[i] = mesh.vertices.count;
            mesh.vertices.at[mesh.vertices.count++] = corners[i];
        }
        if (next[i] != SB_NONE)
            mesh.indices.at[next[i]] = mesh.indices.at[i];
    }
    return mesh;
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
