#include "formats/formation/discs.h"

#include "base/map.h"
#include "builder/mesh.h"

#define WELD_M 1e-4
#define LARGEST_WHEEL_M 1.1 // radii
#define SMALLEST_WHEEL_M 0.15
#define FLANGE_M 0.08
enum { FEWEST_CORNERS = 8 };

// A connected piece of the mesh. Vertices that share a position count once.
typedef struct piece {
    sb_box box;
    sb_vec3 sum;
    uint32_t count, on_rim;
    double radius_m;
    uint32_t disc;
} piece;

typedef struct splitter {
    sb_vec3 *points;  // by vertex
    bool *is_first;   // of those at its position
    uint32_t *parent; // a forest whose roots stand for the pieces
    piece *pieces;    // by root
} splitter;

static uint32_t root_of(const splitter *s, uint32_t vertex) {
    while (s->parent[vertex] != vertex)
        vertex = s->parent[vertex] = s->parent[s->parent[vertex]];
    return vertex;
}

static void connect(splitter *s, sb_arena *arena, const sb_mesh *mesh, const sb_affine *world) {
    sb_map welded = {.arena = arena};
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        sb_vec3 p = s->points[i] = sb_affine_point(world, sb_vec3_load(mesh->vertices.at[i].position));
        const double key[] = {rint(p.x / WELD_M) + 0.0, rint(p.y / WELD_M) + 0.0, rint(p.z / WELD_M) + 0.0};
        uint32_t *first = sb_map_slot(&welded, SB_KEY(key));
        s->is_first[i] = *first == SB_NONE;
        s->parent[i] = *first = SB_MIN(*first, i);
        s->pieces[i] = (piece){.box = SB_BOX_EMPTY, .disc = SB_NONE};
    }
    SB_EACH (const sb_part, part, mesh->parts) {
        const uint32_t *corners = mesh->indices.at + part->first_index;
        for (uint32_t i = 0; part->primitive == SB_TRIANGLES && i < part->index_count; i++) {
            uint32_t own = root_of(s, corners[i]), first = root_of(s, corners[i - i % 3]);
            s->parent[own] = first;
        }
    }
}

static sb_vec3 centre_of(const piece *p) {
    return sb_scale(p->sum, 1.0 / p->count);
}

static double distance_from_axis(const splitter *s, const piece *p, uint32_t vertex) {
    sb_vec3 offset = sb_sub(s->points[vertex], centre_of(p));
    return hypot(offset.y, offset.z);
}

// The corners of a box are all as far from its centre too, but its sides are nearer.
static bool is_round(const piece *p) {
    sb_vec3 size = sb_sub(p->box.max, p->box.min);
    return p->on_rim >= FEWEST_CORNERS && fmin(size.y, size.z) > 1.8 * p->radius_m && p->radius_m < LARGEST_WHEEL_M &&
           centre_of(p).y < LARGEST_WHEEL_M;
}

static void measure(splitter *s, uint32_t count) {
    for (int pass = 0; pass < 3; pass++) {
        for (uint32_t i = 0; i < count; i++) {
            piece *p = &s->pieces[root_of(s, i)];
            if (s->is_first[i] && pass == 0) {
                sb_box_add(&p->box, s->points[i]);
                p->sum = sb_add(p->sum, s->points[i]);
                p->count++;
            } else if (s->is_first[i] && pass == 1) {
                p->radius_m = fmax(p->radius_m, distance_from_axis(s, p, i));
            } else if (s->is_first[i]) {
                p->on_rim += distance_from_axis(s, p, i) > 0.97 * p->radius_m;
            }
        }
    }
}

sb_discs sb_discs_of(sb_arena *arena, const sb_mesh *mesh, const sb_affine *world) {
    sb_box own = sb_mesh_box(mesh), box = SB_BOX_EMPTY;
    if (!sb_box_is_empty(&own))
        sb_box_add_box(&box, &own, world);
    if (box.min.y > LARGEST_WHEEL_M)
        return (sb_discs){0};
    uint32_t count = mesh->vertices.count;
    sb_arena *scratch = sb_arena_child(arena);
    splitter s = {.points = SB_NEW(scratch, sb_vec3, count),
                  .is_first = SB_NEW(scratch, bool, count),
                  .parent = SB_NEW(scratch, uint32_t, count),
                  .pieces = SB_NEW(scratch, piece, count)};
    connect(&s, scratch, mesh, world);
    measure(&s, count);
    sb_discs discs = {.of_vertex = SB_NEW(arena, uint32_t, count)};
    for (uint32_t i = 0; i < count; i++) {
        piece *p = &s.pieces[root_of(&s, i)];
        if (p->disc == SB_NONE && is_round(p))
            p->disc = SB_PUSH(arena, &discs.list, (sb_disc){centre_of(p), p->radius_m});
        discs.of_vertex[i] = p->disc;
    }
    sb_arena_free(scratch);
    return discs;
}

bool sb_disc_is_wheel(const sb_disc *disc) {
    return disc->radius_m > SMALLEST_WHEEL_M && fabs(disc->centre.y - disc->radius_m) < FLANGE_M;
}

bool sb_disc_is_on_axle(const sb_disc *disc, sb_vec3 centre) {
    return hypot(disc->centre.y - centre.y, disc->centre.z - centre.z) < 0.01;
}

sb_mesh sb_mesh_select(sb_arena *arena, const sb_mesh *mesh, const uint32_t *labels, uint32_t label) {
    sb_mesh chosen = {.name = mesh->name, .vertices = mesh->vertices, .colors = mesh->colors};
    SB_EACH (const sb_part, part, mesh->parts) {
        const uint32_t *corners = mesh->indices.at + part->first_index;
        uint32_t width = part->primitive == SB_TRIANGLES ? 3 : part->primitive == SB_LINES ? 2 : 1;
        for (uint32_t i = 0; i < part->index_count; i++)
            if (labels[corners[i - i % width]] == label)
                SB_PUSH(arena, &chosen.indices, corners[i]);
        sb_mesh_close_part(arena, &chosen, part->primitive, part->material);
    }
    return chosen;
}
