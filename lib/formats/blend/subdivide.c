// One level of Catmull-Clark subdivision, with creases. The new points are the old ones, then one for each face, and
// then one for each edge.
#include "formats/blend/mesh.h"

#include "base/map.h"

typedef struct edge {
    uint32_t ends[2], faces[2];
    uint32_t face_count;
    float crease;
} edge;

// What meets at an old point.
typedef struct hub {
    uint32_t edges, faces, sharp_edges;
    float sharpness;   // the sum over its sharp edges
    uint32_t along[2]; // the far ends of the first two of those
} hub;

typedef struct subdivider {
    const sb_blend_mesh *from;
    sb_blend_mesh to;
    SB_ARRAY(edge) edges; // with room for one after each corner
    uint32_t *edge_after; // for each corner
    hub *hubs;
    uint32_t first_face_point, first_edge_point;
} subdivider;

static void add_row(const subdivider *s, uint32_t point, const float *row, double weight) {
    float *sum = sb_blend_row(&s->to, point);
    for (uint32_t i = 0, width = sb_blend_row_width(&s->to); i < width; i++)
        sum[i] += (float)weight * row[i];
}

static void add_old(const subdivider *s, uint32_t point, uint32_t old, double weight) {
    add_row(s, point, sb_blend_row(s->from, old), weight);
}

static void add_middle(const subdivider *s, uint32_t point, uint32_t face, double weight) {
    add_row(s, point, sb_blend_row(&s->to, s->first_face_point + face), weight);
}

static void find_edges(subdivider *s, sb_arena *scratch) {
    sb_map numbers = {.arena = scratch};
    for (uint32_t f = 0; f < s->from->faces.count; f++) {
        const sb_blend_face *face = &s->from->faces.at[f];
        for (uint32_t i = 0; i < face->count; i++) {
            const sb_blend_corner *corner = sb_blend_corner_of(s->from, face, i);
            uint32_t a = corner->point, b = sb_blend_corner_of(s->from, face, i + 1)->point;
            const uint32_t key[] = {SB_MIN(a, b), SB_MAX(a, b)};
            uint32_t *number = sb_map_slot(&numbers, SB_KEY(key));
            if (*number == SB_NONE) {
                *number = s->edges.count++;
                s->edges.at[*number] = (edge){.ends = {a, b}, .crease = corner->crease};
            }
            edge *e = &s->edges.at[s->edge_after[face->first + i] = *number];
            e->faces[e->face_count++ % 2] = f;
            s->hubs[a].faces++;
        }
    }
}

// A rim is as sharp as a full crease.
static float sharpness_of(const edge *e) {
    return e->face_count == 2 ? e->crease : 1;
}

static void survey_hubs(subdivider *s) {
    SB_EACH (const edge, e, s->edges)
        for (uint32_t end = 0; end < 2; end++) {
            hub *h = &s->hubs[e->ends[end]];
            h->edges++;
            h->sharpness += sharpness_of(e);
            if (sharpness_of(e) > 0)
                h->along[h->sharp_edges++ % 2] = e->ends[!end];
        }
}

// The share of a point's place that its creases decide.
static double sharp_share(const hub *h, bool smooth) {
    return !smooth || !h->edges ? 1 : h->sharp_edges < 2 ? 0 : h->sharpness / (double)h->sharp_edges;
}

static void place_edge_points(const subdivider *s, bool smooth) {
    for (uint32_t i = 0; i < s->edges.count; i++) {
        const edge *e = &s->edges.at[i];
        double soft = smooth ? 1 - sharpness_of(e) : 0;
        for (uint32_t end = 0; end < 2; end++) {
            add_old(s, s->first_edge_point + i, e->ends[end], 0.5 - soft / 4);
            add_middle(s, s->first_edge_point + i, e->faces[end], soft / 4);
            const hub *h = &s->hubs[e->ends[end]];
            add_old(s, e->ends[end], e->ends[!end], (1 - sharp_share(h, smooth)) / h->edges / h->edges);
        }
    }
}

// place_edge_points() has added the neighbours' part.
static void place_old_points(const subdivider *s, bool smooth) {
    for (uint32_t f = 0; f < s->from->faces.count; f++)
        for (uint32_t i = 0; i < s->from->faces.at[f].count; i++) {
            uint32_t point = sb_blend_corner_of(s->from, &s->from->faces.at[f], i)->point;
            const hub *h = &s->hubs[point];
            add_middle(s, point, f, (1 - sharp_share(h, smooth)) / h->edges / h->faces);
        }
    for (uint32_t point = 0; point < s->first_face_point; point++) {
        const hub *h = &s->hubs[point];
        double sharp = sharp_share(h, smooth), slide = smooth && h->sharp_edges == 2 ? sharp / 8 : 0;
        add_old(s, point, point, sharp - 2 * slide + (1 - sharp) * (1 - 2.0 / SB_MAX(h->edges, 1)));
        add_old(s, point, h->along[0], slide);
        add_old(s, point, h->along[1], slide);
    }
}

static sb_blend_corner between(const sb_blend_corner *a, const sb_blend_corner *b, uint32_t point, float crease) {
    sb_blend_corner corner = {.point = point, .crease = crease};
    for (size_t i = 0; i < SB_COUNT(corner.values); i++)
        corner.values[i] = (a->values[i] + b->values[i]) / 2;
    return corner;
}

static void cut_face(subdivider *s, uint32_t index) {
    const sb_blend_face *face = &s->from->faces.at[index];
    sb_blend_corner middle = {.point = s->first_face_point + index};
    for (uint32_t i = 0; i < face->count; i++) {
        const sb_blend_corner *corner = sb_blend_corner_of(s->from, face, i);
        add_old(s, middle.point, corner->point, 1.0 / face->count);
        for (size_t n = 0; n < SB_COUNT(middle.values); n++)
            middle.values[n] += corner->values[n] / (float)face->count;
    }
    for (uint32_t i = 0; i < face->count; i++) {
        const sb_blend_corner *corner = sb_blend_corner_of(s->from, face, i),
                              *before = sb_blend_corner_of(s->from, face, i + face->count - 1);
        const sb_blend_corner quad[] = {
            *corner,
            between(corner, sb_blend_corner_of(s->from, face, i + 1),
                    s->first_edge_point + s->edge_after[corner - s->from->corners.at], 0),
            middle,
            between(before, corner, s->first_edge_point + s->edge_after[before - s->from->corners.at], before->crease),
        };
        SB_PUSH(s->to.arena, &s->to.faces, (sb_blend_face){s->to.corners.count, 4, face->material, face->smooth});
        memcpy(SB_EXTEND(s->to.arena, &s->to.corners, 4), quad, sizeof quad);
    }
}

void sb_blend_subdivide(sb_blend_mesh *mesh, bool smooth) {
    sb_arena *scratch = sb_arena_child(mesh->arena);
    subdivider s = {.from = mesh,
                    .to = {.arena = mesh->arena,
                           .shapes = mesh->shapes,
                           .joints = mesh->joints,
                           .sharp_rad = mesh->sharp_rad,
                           .painted = mesh->painted},
                    .edges.at = SB_NEW(scratch, edge, mesh->corners.count),
                    .edge_after = SB_NEW(scratch, uint32_t, mesh->corners.count),
                    .hubs = SB_NEW(scratch, hub, sb_blend_point_count(mesh)),
                    .first_face_point = sb_blend_point_count(mesh),
                    .first_edge_point = sb_blend_point_count(mesh) + mesh->faces.count};
    find_edges(&s, scratch);
    survey_hubs(&s);
    sb_blend_add_points(&s.to, s.first_edge_point + s.edges.count);
    for (uint32_t face = 0; face < mesh->faces.count; face++)
        cut_face(&s, face);
    place_edge_points(&s, smooth);
    place_old_points(&s, smooth);
    *mesh = s.to;
    sb_arena_free(scratch);
}
