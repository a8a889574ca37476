#include "bake/simplify.h"

#include "bake/round.h"
#include "base/map.h"
#include "builder/meshopt.h"
#include "builder/vertices.h"

// The largest error of a level of detail, as a share of the mesh's size. Beyond it the shape is lost at any distance.
#define MOST_ERROR 0.25F

enum { FEWEST_IN_POLE = 5, MOST_IN_POLE = 2048 };

// A copy in which no two parts share a vertex. The simplifier then sees their borders as seams, which it keeps closed.
static sb_mesh separate_parts(sb_arena *scratch, const sb_mesh *mesh) {
    sb_mesh faces = {0};
    sb_indices sources = {0}, tags = {0};
    uint32_t *copies = SB_NEW(scratch, uint32_t, mesh->vertices.count); // each one's latest, plus 1
    for (uint32_t p = 0; p < mesh->parts.count; p++) {
        sb_part part = mesh->parts.at[p];
        uint32_t first_vertex = sources.count;
        SB_PUSH(scratch, &faces.parts, (sb_part){part.primitive, part.material, faces.indices.count, part.index_count});
        for (uint32_t i = 0; i < part.index_count; i++) {
            uint32_t v = mesh->indices.at[part.first_index + i];
            if (copies[v] <= first_vertex) {
                copies[v] = SB_PUSH(scratch, &sources, v) + 1;
                SB_PUSH(scratch, &tags, p);
            }
            SB_PUSH(scratch, &faces.indices, copies[v] - 1);
        }
    }
    sb_mesh apart = sb_mesh_gather(scratch, mesh, sources.at, sources.count);
    apart.indices = faces.indices;
    apart.parts = faces.parts;
    return sb_mesh_weld(scratch, &apart, tags.at);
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
        } key = {mesh->vertices.at[v], part_of[v], sb_vertex_color(mesh, v)};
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
static sb_indices thin_out(sb_arena *scratch, const sb_mesh *mesh, const uint32_t *part_of, double share,
                           double *error) {
    poles p = find_poles(scratch, mesh, part_of);
    sb_indices all = {0};
    SB_EACH (const sb_part, part, mesh->parts) {
        for (uint32_t i = 0; i < part->index_count && part->primitive == SB_TRIANGLES; i++) {
            uint32_t v = mesh->indices.at[part->first_index + i];
            SB_PUSH(scratch, &all, is_pole(&p, v) ? p.first[v] : v);
        }
    }
    sb_indices kept = sb_simplify_triangles(scratch, mesh, all, share, MOST_ERROR, error);
    for (uint32_t i = 0; i < kept.count; i++) {
        if (is_pole(&p, kept.at[i]))
            suit_to_face(&p, mesh->vertices.at, &kept.at[i - i % 3], i % 3);
    }
    return kept;
}

sb_mesh sb_mesh_simplify(sb_arena *arena, const sb_mesh *mesh, double share, double *error) {
    sb_arena *scratch = sb_arena_child(arena);
    sb_mesh fine = *mesh;
    sb_mesh_round(scratch, &fine, INFINITY); // so that a seam whose sides differ in their last bits is seen to be one
    fine = separate_parts(scratch, &fine);
    assert(fine.indices.at && fine.parts.at);
    uint32_t *part_of = SB_NEW(scratch, uint32_t, fine.vertices.count);
    for (uint32_t p = 0; p < fine.parts.count; p++) {
        for (uint32_t i = 0; i < fine.parts.at[p].index_count; i++)
            part_of[fine.indices.at[fine.parts.at[p].first_index + i]] = p;
    }

    sb_indices kept = thin_out(scratch, &fine, part_of, share, error);
    sb_mesh coarse = fine;
    coarse.indices = (sb_indices){0};
    memset(&coarse.parts, 0, sizeof coarse.parts);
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
    coarse = sb_mesh_weld(arena, &coarse, NULL);
    sb_arena_free(scratch);
    return coarse;
}
