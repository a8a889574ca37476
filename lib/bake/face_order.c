#include "bake/face_order.h"

#include "bake/planes.h"
#include "base/map.h"
#include "builder/meshopt.h"

#include <stdlib.h>

#define FEWEST_TRIANGLES 256U
#define WORTHWHILE_SHARE 0.9 // of the cache misses that the part had
#define TESTS_A_FACE 256U    // at most, on average; the rest of a crowded cell are then taken to overlap
#define TOUCHING 1e-6        // faces that reach into each other by less than this share of an edge only touch

typedef struct interval {
    float from, to;
} interval;

// A face, as filed in one plane cell. Each cell is swept along one direction, so only nearby faces are compared.
typedef struct entry {
    uint32_t cell, face;
    interval along, across; // the sweep
} entry;
typedef SB_ARRAY(entry) entries;

typedef struct face_list {
    const sb_vertex *vertices;
    uint32_t *indices;
    uint32_t count;
} face_list;

static void load_corners(const face_list *faces, uint32_t face, sb_vec3 corners[3]) {
    for (size_t i = 0; i < 3; i++)
        corners[i] = sb_vec3_load(faces->vertices[faces->indices[3 * (size_t)face + i]].position);
}

static bool has_separating_edge(const sb_vec3 a[3], const sb_vec3 b[3]) {
    sb_vec3 normal = sb_unit_or(sb_cross(sb_sub(a[1], a[0]), sb_sub(a[2], a[0])), (sb_vec3){0});
    for (int i = 0; i < 3; i++) {
        sb_vec3 edge = sb_sub(a[(i + 1) % 3], a[i]), inward = sb_cross(normal, edge);
        bool reaches_in = false;
        for (int k = 0; k < 3; k++)
            reaches_in |= sb_dot(inward, sb_sub(b[k], a[i])) > TOUCHING * sb_dot(edge, edge);
        if (!reaches_in)
            return true;
    }
    return false;
}

static bool overlap(const face_list *faces, uint32_t first, uint32_t second) {
    sb_vec3 a[3], b[3];
    load_corners(faces, first, a);
    load_corners(faces, second, b);
    return !has_separating_edge(a, b) && !has_separating_edge(b, a);
}

static interval reach_of(const sb_vec3 corners[3], sb_vec3 direction) {
    double a = sb_dot(corners[0], direction), b = sb_dot(corners[1], direction), c = sb_dot(corners[2], direction);
    return (interval){(float)sb_clamp(fmin(a, fmin(b, c)), -1e30, 1e30),
                      (float)sb_clamp(fmax(a, fmax(b, c)), -1e30, 1e30)};
}

// Files each face in those of its nearby cells that are some face's own.
static entries file_faces(sb_arena *scratch, const face_list *faces) {
    // These follow no axis or diagonal, so that few planes lie across them.
    static const sb_vec3 along = {0.53, 0.62, 0.58}, across = {0.79, -0.11, -0.6};
    sb_map numbers = {.arena = scratch};
    sb_vec3 corners[3];
    sb_plane plane;
    for (uint32_t face = 0; face < faces->count; face++) {
        load_corners(faces, face, corners);
        sb_plane_of(corners, &plane);
        sb_plane_cell own = sb_plane_cell_of(&plane);
        sb_map_put(&numbers, SB_KEY(own), face);
    }
    entries all = {0};
    for (uint32_t face = 0; face < faces->count; face++) {
        load_corners(faces, face, corners);
        entry next = {.face = face, .along = reach_of(corners, along), .across = reach_of(corners, across)};
        sb_plane_cell cells[SB_MOST_NEARBY_CELLS];
        for (uint32_t i = sb_plane_of(corners, &plane) ? sb_plane_nearby_cells(&plane, cells) : 0; i--;)
            if ((next.cell = sb_map_get(&numbers, SB_KEY(cells[i]))) != SB_NONE)
                SB_PUSH(scratch, &all, next);
    }
    return all;
}

static int compare_entries(const void *left, const void *right) {
    const entry *a = left, *b = right;
    if (a->cell != b->cell)
        return a->cell < b->cell ? -1 : 1;
    if (a->along.from != b->along.from)
        return a->along.from < b->along.from ? -1 : 1;
    return (a->face > b->face) - (a->face < b->face);
}

static void sweep_cell(const face_list *faces, const entry *first, const entry *end, bool *layered) {
    uint64_t tests = (uint64_t)(end - first) * TESTS_A_FACE;
    for (const entry *a = first; a < end; a++) {
        for (const entry *b = a + 1; b < end && b->along.from <= a->along.to && tests; b++, tests--)
            if (b->across.from <= a->across.to && a->across.from <= b->across.to &&
                !(layered[a->face] && layered[b->face]) && overlap(faces, a->face, b->face))
                layered[a->face] = layered[b->face] = true;
        layered[a->face] |= !tests;
    }
}

const bool *sb_find_layered_faces(sb_arena *scratch, const sb_vertex *vertices, sb_indices triangles) {
    const face_list *faces = &(face_list){.vertices = vertices, .indices = triangles.at, .count = triangles.count / 3};
    bool *layered = SB_NEW(scratch, bool, faces->count);
    entries all = file_faces(scratch, faces);
    if (all.count)
        qsort(all.at, all.count, sizeof *all.at, compare_entries);
    for (uint32_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.at[end].cell == all.at[first].cell)
            end++;
        sweep_cell(faces, all.at + first, all.at + end, layered);
    }
    return layered;
}

static void take_faces(sb_arena *scratch, sb_indices *to, const face_list *faces, const bool *layered, bool wanted) {
    for (size_t face = 0; face < faces->count; face++)
        if (layered[face] == wanted)
            memcpy(SB_EXTEND(scratch, to, 3), &faces->indices[3 * face], 3 * sizeof *to->at);
}

// The library's work grows with the count of vertices, so each part's indices are counted from its lowest.
static face_list own_faces(sb_arena *scratch, const sb_mesh *mesh, const sb_part *part, uint32_t *vertex_count) {
    uint32_t *indices = sb_clone(scratch, mesh->indices.at + part->first_index, part->index_count, sizeof *indices);
    uint32_t low = UINT32_MAX, high = 0;
    for (uint32_t i = 0; i < part->index_count; i++) {
        low = SB_MIN(low, indices[i]);
        high = SB_MAX(high, indices[i]);
    }
    for (uint32_t i = 0; i < part->index_count; i++)
        indices[i] -= low;
    *vertex_count = high - low + 1;
    return (face_list){.vertices = mesh->vertices.at + low, .indices = indices, .count = part->index_count / 3};
}

bool sb_order_faces(sb_arena *arena, sb_mesh *mesh, const sb_part *part) {
    if (part->primitive != SB_TRIANGLES || part->index_count / 3 < FEWEST_TRIANGLES)
        return false;
    sb_arena *scratch = sb_arena_child(arena);
    uint32_t vertex_count;
    face_list faces = own_faces(scratch, mesh, part, &vertex_count);
    double aim = WORTHWHILE_SHARE * sb_cache_misses(scratch, faces.indices, part->index_count, vertex_count);
    bool better = false;
    if (aim * faces.count > vertex_count) { // no order transforms a vertex less than once
        const bool *layered = sb_find_layered_faces(scratch, faces.vertices,
                                                    (sb_indices){.at = faces.indices, .count = part->index_count});
        sb_indices ordered = {0};
        take_faces(scratch, &ordered, &faces, layered, false);
        sb_order_for_cache(scratch, ordered.at, ordered.count, vertex_count);
        take_faces(scratch, &ordered, &faces, layered, true);
        better = sb_cache_misses(scratch, ordered.at, ordered.count, vertex_count) < aim;
        for (uint32_t i = 0; better && i < ordered.count; i++)
            mesh->indices.at[part->first_index + i] = ordered.at[i] + (uint32_t)(faces.vertices - mesh->vertices.at);
    }
    sb_arena_free(scratch);
    return better;
}
