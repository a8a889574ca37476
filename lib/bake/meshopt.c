#include "bake/meshopt.h"

#include "base/map.h"
#include "base/os/library.h"

#include <meshoptimizer.h>

// Of the mesh's size. Past this a level no longer looks like the thing, however far away it is.
#define MOST_ERROR 0.25F

#define SIZE_SHARE 0x1p-14  // positions are rounded no coarser than this share of the mesh's size
#define NORMAL_GRID 0x1p-12 // a hundredth of a degree
#define UV_GRID 0x1p-17     // a sixty-fourth of a texel, either way, on an image 4096 across

enum { FEWEST_IN_POLE = 5, MOST_IN_POLE = 2048 };

// clang-format off
#define FUNCTIONS(X) \
    X(meshopt_generateVertexRemapMulti) X(meshopt_remapIndexBuffer) X(meshopt_remapVertexBuffer) X(meshopt_simplify) \
    X(meshopt_simplifyScale)
// clang-format on
#ifdef SB_MESHOPTIMIZER_FILE
SB_LOADED_LIBRARY(sb_meshopt, SB_MESHOPTIMIZER_FILE, FUNCTIONS)
#else
SB_LINKED_LIBRARY(sb_meshopt, FUNCTIONS)
#endif

const sb_meshopt *sb_meshopt_open(sb_arena *arena, const char *file, sb_diags *diags) {
    sb_meshopt *lib = SB_NEW(arena, sb_meshopt, 1);
    return sb_meshopt_load(lib, file, diags) ? lib : NULL;
}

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

// Vertices with different `tags` stay apart.
static sb_mesh weld(const sb_meshopt *lib, sb_arena *arena, sb_arena *scratch, const sb_mesh *mesh,
                    const uint32_t *tags) {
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
        lib->meshopt_generateVertexRemapMulti(remap, used.at, used.count, mesh->vertices.count, streams, stream_count);
    lib->meshopt_remapIndexBuffer(SB_EXTEND(arena, &out.indices, used.count), used.at, used.count, remap);
    out.indices.count = mesh->indices.count;
    lib->meshopt_remapVertexBuffer(SB_EXTEND(arena, &out.vertices, count), mesh->vertices.at, mesh->vertices.count,
                                   sizeof(sb_vertex), remap);
    if (mesh->colors.count)
        lib->meshopt_remapVertexBuffer(SB_EXTEND(arena, &out.colors, count), mesh->colors.at, mesh->vertices.count,
                                       sizeof(sb_rgba), remap);
    return out;
}

sb_mesh sb_mesh_weld(const sb_meshopt *lib, sb_arena *arena, const sb_mesh *mesh) {
    sb_arena *scratch = sb_arena_child(arena);
    sb_mesh out = weld(lib, arena, scratch, mesh, NULL);
    SB_UNSHARE(arena, &out.parts);
    sb_arena_free(scratch);
    return out;
}

// A copy in which no two parts share a vertex. The simplifier then sees their borders as seams, which it keeps closed.
static sb_mesh separate_parts(const sb_meshopt *lib, sb_arena *scratch, const sb_mesh *mesh) {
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
    return weld(lib, scratch, scratch, &apart, tags.at);
}

// At the pole of a globe every face has its own texture coordinate, which would make a seam of every edge there. So the
// simplifier is shown one vertex, and each face that is left then takes the one that suits it.
typedef struct poles {
    uint32_t *first, *next; // by vertex: the list of those that differ from it only in texture coordinates
    uint32_t *sizes;        // of each list, at its first
} poles;

static poles find_poles(sb_arena *scratch, const sb_mesh *mesh, const uint32_t *part_of) {
    uint32_t count = mesh->vertices.count;
    poles p = {SB_NEW(scratch, uint32_t, count), SB_NEW(scratch, uint32_t, count), SB_NEW(scratch, uint32_t, count)};
    sb_map places = {.arena = scratch};
    for (uint32_t v = 0; v < count; v++) {
        struct {
            sb_vertex vertex;
            uint32_t part;
            sb_rgba color;
        } key = {mesh->vertices.at[v], part_of[v], mesh->colors.count ? mesh->colors.at[v] : (sb_rgba){0}};
        key.vertex.uv[0] = key.vertex.uv[1] = 0;
        uint32_t *first = sb_map_slot(&places, SB_KEY(key));
        p.next[v] = *first == SB_NONE ? SB_NONE : p.next[*first];
        if (*first == SB_NONE)
            *first = v;
        else
            p.next[*first] = v;
        p.first[v] = *first;
        p.sizes[*first]++;
    }
    return p;
}

static bool is_pole(const poles *p, uint32_t vertex) {
    return p->sizes[p->first[vertex]] >= FEWEST_IN_POLE && p->sizes[p->first[vertex]] <= MOST_IN_POLE;
}

static void suit_to_face(const poles *p, const sb_vertex *vertices, uint32_t *face, size_t corner) {
    const float *a = vertices[face[(corner + 1) % 3]].uv, *b = vertices[face[(corner + 2) % 3]].uv;
    double least = INFINITY;
    for (uint32_t v = p->first[face[corner]]; v != SB_NONE; v = p->next[v]) {
        double across = 2.0 * vertices[v].uv[0] - a[0] - b[0], down = 2.0 * vertices[v].uv[1] - a[1] - b[1];
        if (across * across + down * down < least) {
            least = across * across + down * down;
            face[corner] = v;
        }
    }
}

// The triangles that are left, in their old order and so part by part.
static sb_indices thin_out(const sb_meshopt *lib, sb_arena *scratch, const sb_mesh *mesh, const uint32_t *part_of,
                           double share, double *error) {
    poles p = find_poles(scratch, mesh, part_of);
    sb_indices all = {0};
    SB_EACH (const sb_part, part, mesh->parts) {
        for (uint32_t i = 0; i < part->index_count && part->primitive == SB_TRIANGLES; i++) {
            uint32_t v = mesh->indices.at[part->first_index + i];
            SB_PUSH(scratch, &all, is_pole(&p, v) ? p.first[v] : v);
        }
    }
    const float *positions = mesh->vertices.at[0].position;
    float relative = 0;
    sb_indices kept = {.at = SB_NEW(scratch, uint32_t, all.count)};
    kept.count =
        (uint32_t)lib->meshopt_simplify(kept.at, all.at, all.count, positions, mesh->vertices.count, sizeof(sb_vertex),
                                        (size_t)(all.count * share / 3) * 3, MOST_ERROR, 0, &relative);
    *error = (double)relative * lib->meshopt_simplifyScale(positions, mesh->vertices.count, sizeof(sb_vertex));
    for (uint32_t i = 0; i < kept.count; i++) {
        if (is_pole(&p, kept.at[i]))
            suit_to_face(&p, mesh->vertices.at, &kept.at[i - i % 3], i % 3);
    }
    return kept;
}

sb_mesh sb_mesh_simplify(const sb_meshopt *lib, sb_arena *arena, const sb_mesh *mesh, double share, double *error) {
    sb_arena *scratch = sb_arena_child(arena);
    sb_mesh fine = *mesh;
    sb_mesh_round(scratch, &fine, INFINITY); // so that a seam whose sides differ in their last bits is seen to be one
    fine = separate_parts(lib, scratch, &fine);
    assert(fine.indices.at && fine.parts.at);
    uint32_t *part_of = SB_NEW(scratch, uint32_t, fine.vertices.count);
    for (uint32_t p = 0; p < fine.parts.count; p++) {
        for (uint32_t i = 0; i < fine.parts.at[p].index_count; i++)
            part_of[fine.indices.at[fine.parts.at[p].first_index + i]] = p;
    }

    sb_indices kept = thin_out(lib, scratch, &fine, part_of, share, error);
    sb_mesh coarse = {mesh->name, fine.vertices, fine.colors};
    for (uint32_t p = 0, next = 0; p < fine.parts.count; p++) {
        sb_part part = fine.parts.at[p];
        uint32_t first = coarse.indices.count;
        for (uint32_t i = 0; i < part.index_count && part.primitive != SB_TRIANGLES; i++)
            SB_PUSH(scratch, &coarse.indices, fine.indices.at[part.first_index + i]);
        for (; next < kept.count && part_of[kept.at[next - next % 3]] == p; next++)
            SB_PUSH(scratch, &coarse.indices, kept.at[next]);
        if (coarse.indices.count > first)
            SB_PUSH(scratch, &coarse.parts,
                    (sb_part){part.primitive, part.material, first, coarse.indices.count - first});
    }
    coarse = sb_mesh_weld(lib, arena, &coarse);
    sb_arena_free(scratch);
    return coarse;
}
