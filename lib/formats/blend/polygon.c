#include "formats/blend/polygon.h"

#include <stdlib.h>
#include <string.h>

sb_vec3 sb_polygon_normal(const sb_vec3 *corners, uint32_t count) {
    sb_vec3 sum = {0};
    for (uint32_t i = 2; i < count; i++)
        sum = sb_add(sum, sb_cross(sb_sub(corners[i - 1], corners[0]), sb_sub(corners[i], corners[0])));
    return sb_unit_or(sum, (sb_vec3){0, 0, 1});
}

// Positive if the path from a through b to c turns left, seen from the front.
static double bend(sb_vec3 a, sb_vec3 b, sb_vec3 c, sb_vec3 normal) {
    return sb_dot(sb_cross(sb_sub(b, a), sb_sub(c, b)), normal);
}

static bool is_convex(const sb_vec3 *corners, uint32_t count, sb_vec3 normal) {
    for (uint32_t i = 0; i < count; i++)
        if (bend(corners[i], corners[(i + 1) % count], corners[(i + 2) % count], normal) < 0)
            return false;
    return true;
}

static bool coincide(sb_vec3 a, sb_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

// Whether the corner after `first` can be cut off: it is convex, and no other corner lies in its triangle.
static bool is_ear(const sb_vec3 *corners, const uint32_t *next, uint32_t first, sb_vec3 normal) {
    uint32_t last = next[next[first]];
    sb_vec3 a = corners[first], b = corners[next[first]], c = corners[last];
    if (bend(a, b, c, normal) <= 0)
        return false;
    for (uint32_t i = next[last]; i != first; i = next[i]) {
        sb_vec3 p = corners[i];
        if (bend(a, b, p, normal) >= 0 && bend(b, c, p, normal) >= 0 && bend(c, a, p, normal) >= 0 && !coincide(p, a) &&
            !coincide(p, b) && !coincide(p, c))
            return false;
    }
    return true;
}

static void add_triangle(sb_arena *arena, sb_indices *triangles, uint32_t a, uint32_t b, uint32_t c) {
    memcpy(SB_EXTEND(arena, triangles, 3), (uint32_t[]){a, b, c}, 3 * sizeof a);
}

void sb_polygon_cut(sb_arena *arena, const sb_vec3 *corners, uint32_t count, uint64_t *steps, sb_indices *triangles) {
    sb_vec3 normal = count > 3 ? sb_polygon_normal(corners, count) : (sb_vec3){0};
    if (is_convex(corners, count, normal)) {
        for (uint32_t i = 2; i < count; i++)
            add_triangle(arena, triangles, 0, i - 1, i);
        return;
    }
    uint32_t *next = SB_NEW(arena, uint32_t, count), at = 0;
    for (uint32_t i = 0; i < count; i++)
        next[i] = (i + 1) % count;
    for (uint32_t left = count; left > 2; left--) {
        // A self-intersecting polygon may have no ear, so after a whole round without one any corner is cut.
        for (uint32_t tries = 0; tries < left && *steps; tries++, at = next[at]) {
            *steps -= SB_MIN(*steps, left);
            if (is_ear(corners, next, at, normal))
                break;
        }
        add_triangle(arena, triangles, at, next[at], next[next[at]]);
        next[at] = next[next[at]];
    }
}

// ---- Outlines with holes

// An edge, and where it passes the middle of a strip.
typedef struct crossing {
    double x;
    uint32_t edge;
} crossing;

static int by_height(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static int from_the_left(const void *a, const void *b) {
    const crossing *p = a, *q = b;
    return p->x != q->x ? (p->x > q->x) - (p->x < q->x) : (p->edge > q->edge) - (p->edge < q->edge);
}

static sb_vec3 at_height(const sb_polygon_edge *edge, double y) {
    return (sb_vec3){sb_lerp(edge->from, edge->to, (y - edge->from.y) / (edge->to.y - edge->from.y)).x, y, 0};
}

typedef struct filler {
    sb_arena *arena;
    const sb_polygon_edge *edges;
    sb_polygon_corners *quads;
    struct {
        uint32_t right, end; // `end` is the index after its last corner, or 0
    } * last;                // for each edge, the last trapezoid that has it on its left
} filler;

// A trapezoid that carries on one of the strip below makes that one taller.
static void add_trapezoid(filler *f, uint32_t left, uint32_t right, double low, double high) {
    uint32_t end = f->last[left].end;
    if (!end || f->last[left].right != right || f->quads->at[end - 1].y != low) {
        sb_vec3 *quad = SB_EXTEND(f->arena, f->quads, 4);
        quad[0] = at_height(&f->edges[left], low);
        quad[1] = at_height(&f->edges[right], low);
        f->last[left].right = right;
        f->last[left].end = end = f->quads->count;
    }
    f->quads->at[end - 2] = at_height(&f->edges[right], high);
    f->quads->at[end - 1] = at_height(&f->edges[left], high);
}

void sb_polygon_fill(sb_arena *arena, const sb_polygon_edge *edges, uint32_t count, uint64_t *steps,
                     sb_polygon_corners *quads) {
    filler f = {.arena = arena, .edges = edges, .quads = quads, .last = sb_alloc(arena, count, sizeof *f.last)};
    crossing *crossings = SB_NEW(arena, crossing, count);
    double *heights = SB_NEW(arena, double, count);
    for (uint32_t i = 0; i < count; i++)
        heights[i] = edges[i].from.y;
    qsort(heights, count, sizeof *heights, by_height);
    for (uint32_t strip = 1; strip < count && *steps; strip++) {
        double low = heights[strip - 1], high = heights[strip], middle = (low + high) / 2;
        uint32_t found = 0;
        for (uint32_t i = 0; i < count && low < high; i++)
            if ((edges[i].from.y < middle) != (edges[i].to.y < middle))
                crossings[found++] = (crossing){at_height(&edges[i], middle).x, i};
        *steps -= SB_MIN(*steps, count + 100 * (uint64_t)found);
        qsort(crossings, found, sizeof *crossings, from_the_left);
        int winding = 0;
        for (uint32_t i = 0, left = 0; i < found; i++) {
            left = winding ? left : crossings[i].edge;
            winding += edges[crossings[i].edge].from.y < middle ? 1 : -1;
            if (!winding)
                add_trapezoid(&f, left, crossings[i].edge, low, high);
        }
    }
}
