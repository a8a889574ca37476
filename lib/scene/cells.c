#include "scene/cells.h"

#include <stdlib.h>

// ---- Cutting

// A site's key is its class, and then the Morton code of its place on a grid of metres.
enum { GRID_BITS = 28, CLASS_SHIFT = 2 * GRID_BITS };
// A cell is no wider than 2 to this power, in metres, so that sparse objects do not load from afar.
enum { WIDEST_BITS = 11 };

typedef struct keyed_site {
    uint64_t key;
    uint32_t site;
} keyed_site;

// Reaches within a factor of four share a class, so that a far one does not keep a cell of near ones in view.
static uint64_t class_of(const sb_site *site) {
    uint64_t reach = site->reach_m < SB_ANY_DISTANCE ? (uint64_t)ilogb(fmax(site->reach_m, 64)) / 2 : 0;
    return reach << 2 | (uint64_t)site->is_still << 1 | (site->span.to_m < FLT_MAX);
}

static uint64_t key_of(const sb_site *site) {
    const double half = 1 << (GRID_BITS - 1);
    uint64_t x = (uint64_t)sb_clamp(site->origin.x + half, 0, 2 * half - 1);
    uint64_t z = (uint64_t)sb_clamp(site->origin.z + half, 0, 2 * half - 1);
    uint64_t key = class_of(site) << CLASS_SHIFT;
    for (int bit = 0; bit < GRID_BITS; bit++)
        key |= ((x >> bit & 1) | (z >> bit & 1) << 1) << 2 * bit;
    return key;
}

static int by_site(const void *first, const void *second) {
    const keyed_site *a = first, *b = second;
    return (a->site > b->site) - (a->site < b->site);
}

static int by_key(const void *first, const void *second) {
    const keyed_site *a = first, *b = second;
    return a->key == b->key ? by_site(a, b) : a->key < b->key ? -1 : 1;
}

static sb_sight joined(sb_sight a, const sb_sight *b) {
    sb_box_add(&a.bounds, b->bounds.min);
    sb_box_add(&a.bounds, b->bounds.max);
    sb_box_add(&a.origins, b->origins.min);
    sb_box_add(&a.origins, b->origins.max);
    a.reach_m = SB_MAX(a.reach_m, b->reach_m);
    a.span = (sb_track_span){SB_MIN(a.span.from_m, b->span.from_m), SB_MAX(a.span.to_m, b->span.to_m)};
    return a;
}

static sb_sight sight_of(const sb_site *site) {
    sb_box point = {site->origin, site->origin};
    return (sb_sight){.bounds = point, .origins = point, .reach_m = site->reach_m, .span = site->span};
}

typedef struct cutter {
    sb_arena *arena;
    const sb_site *sites;
    sb_cutting cutting;
} cutter;

static void add_cell(cutter *c, keyed_site *keyed, uint32_t count) {
    qsort(keyed, count, sizeof *keyed, by_site);
    SB_PUSH(c->arena, &c->cutting.cells, (sb_cell){.first = c->cutting.sites.count, .count = count});
    sb_sight sight = sight_of(&c->sites[keyed->site]);
    for (uint32_t i = 0; i < count; i++) {
        SB_PUSH(c->arena, &c->cutting.sites, c->sites[keyed[i].site]);
        sb_sight own = sight_of(&SB_LAST(c->cutting.sites));
        sight = joined(sight, &own);
    }
    SB_PUSH(c->arena, &c->cutting.sights, sight);
}

// Halves a sorted run at the highest bit in which its keys differ, or in the middle if they are all equal.
static void cut(cutter *c, keyed_site *keyed, uint32_t count) {
    uint64_t differences = keyed[0].key ^ keyed[count - 1].key;
    if (count <= SB_CELL_SITES && !(differences >> 2 * WIDEST_BITS)) {
        add_cell(c, keyed, count);
        return;
    }
    uint32_t half = differences ? 1 : count / 2;
    while (differences & (differences - 1))
        differences &= differences - 1;
    while (differences && !(keyed[half].key & differences))
        half++;
    cut(c, keyed, half);
    cut(c, keyed + half, count - half);
}

sb_cutting sb_cut_cells(sb_arena *arena, sb_sites sites) {
    cutter c = {.arena = arena, .sites = sites.at};
    if (!sites.count)
        return c.cutting;
    sb_arena *scratch = sb_arena_child(arena);
    keyed_site *keyed = sb_alloc_raw(scratch, sites.count, sizeof *keyed);
    for (uint32_t i = 0; i < sites.count; i++)
        keyed[i] = (keyed_site){.key = key_of(&sites.at[i]), .site = i};
    qsort(keyed, sites.count, sizeof *keyed, by_key);
    SB_RESERVE(arena, &c.cutting.sites, sites.count);
    cut(&c, keyed, sites.count);
    sb_arena_free(scratch);
    return c.cutting;
}

// ---- Finding

static const sb_sight *add_branch(sb_cell_tree *tree, const sb_sight *sights, uint32_t first, uint32_t count) {
    sb_cell_branch *branch = &tree->at[tree->count++];
    if (count == 1) {
        branch->sight = sights[first];
    } else {
        const sb_sight *left = add_branch(tree, sights, first, count / 2);
        branch->sight = joined(*left, add_branch(tree, sights, first + count / 2, count - count / 2));
    }
    branch->cell = count == 1 ? first : SB_NONE;
    branch->end = tree->count;
    return &branch->sight;
}

sb_cell_tree sb_cell_tree_of(sb_arena *arena, const sb_sight *sights, uint32_t count) {
    sb_cell_tree tree = {.at = sb_alloc_raw(arena, 2 * (size_t)count, sizeof *tree.at)};
    if (count)
        add_branch(&tree, sights, 0, count);
    return tree;
}

sb_vec3 sb_box_nearest(const sb_box *box, sb_vec3 point) {
    return (sb_vec3){sb_clamp(point.x, box->min.x, box->max.x), sb_clamp(point.y, box->min.y, box->max.y),
                     sb_clamp(point.z, box->min.z, box->max.z)};
}

static bool is_behind(const sb_eye *eye, sb_vec3 inwards, const sb_box *box) {
    sb_vec3 corner = {(inwards.x < 0 ? box->min : box->max).x, (inwards.y < 0 ? box->min : box->max).y,
                      (inwards.z < 0 ? box->min : box->max).z};
    double depth = sb_dot(sb_sub(corner, eye->position), inwards);
    return depth < 0 && depth + eye->margin_m * sb_length(inwards) < 0;
}

static bool sees(const sb_eye *eye, const sb_sight *sight) {
    if (!sb_eye_sees_span(eye, sight->span) ||
        !sb_eye_reaches(eye, sb_box_nearest(&sight->origins, eye->position), sight->reach_m))
        return false;
    for (uint32_t i = 0; i < eye->plane_count; i++)
        if (is_behind(eye, eye->inwards[i], &sight->bounds))
            return false;
    return true;
}

bool sb_next_cell(const sb_cell_tree *tree, const sb_eye *eye, const sb_cell_branch **at) {
    for (uint32_t i = *at ? (*at)->end : 0; i < tree->count;) {
        *at = &tree->at[i];
        bool seen = sees(eye, &(*at)->sight);
        if (seen && (*at)->cell != SB_NONE)
            return true;
        i = seen ? i + 1 : (*at)->end;
    }
    return false;
}
