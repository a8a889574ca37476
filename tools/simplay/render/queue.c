#include "queue.h"

#include <stdlib.h>

// What a pass has found out about a material.
typedef struct material_use {
    const sb_material *material; // after any variant
    uint32_t state;              // SB_NONE while it lacks an image
    sb_alpha_mode alpha;
} material_use;

typedef struct gatherer {
    sb_arena *arena;
    const queue_source *source;
    const sb_model *model;
    const view *view;
    sb_map states, materials; // to the queue's states, and to `uses`
    SB_ARRAY(material_use) uses;
    queue queue;
} gatherer;

// ---- Culling

// The transform that takes the cube from -1 to 1 to a box of the mesh, in view space.
static sb_affine box_in_view(const sb_affine *to_view, const sb_box *box) {
    sb_vec3 half = sb_scale(sb_sub(box->max, box->min), 0.5);
    return (sb_affine){sb_scale(to_view->x, half.x), sb_scale(to_view->y, half.y), sb_scale(to_view->z, half.z),
                       sb_affine_point(to_view, sb_add(box->min, half))};
}

// The extent of the box along a direction.
static double reach(const sb_affine *box, sb_vec3 direction) {
    return sb_dot(box->origin, direction) + fabs(sb_dot(box->x, direction)) + fabs(sb_dot(box->y, direction)) +
           fabs(sb_dot(box->z, direction));
}

static double nearest_depth(const sb_affine *box) {
    return -reach(box, (sb_vec3){0, 0, 1});
}

static bool is_in_view(const view *seen, const sb_affine *box) {
    const sb_vec3 sides[] = {
        {1, 0, seen->left_edge}, {-1, 0, -seen->right_edge}, {0, 1, seen->bottom_edge}, {0, -1, -seen->top_edge}};
    for (size_t i = 0; i < SB_COUNT(sides); i++) {
        sb_vec3 inwards = {sides[i].x, sides[i].y, seen->orthographic ? 0 : sides[i].z};
        if (!(reach(box, inwards) >= (seen->orthographic ? sides[i].z : 0)))
            return false;
    }
    return reach(box, (sb_vec3){0, 0, -1}) >= 0;
}

// A box that reaches behind the eye may cover any of the picture.
static void find_area(const view *seen, const sb_affine *box, float area[4]) {
    sb_box bounds = SB_BOX_EMPTY;
    for (int i = 0; i < 8; i++) {
        sb_vec3 corner = sb_affine_point(box, (sb_vec3){i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1});
        if (corner.z >= 0) {
            bounds = (sb_box){{-INFINITY, -INFINITY}, {INFINITY, INFINITY}};
            break;
        }
        sb_box_add(&bounds, seen->orthographic ? corner : sb_scale(corner, -1 / corner.z));
    }
    memcpy(area, (float[4]){(float)bounds.min.x, (float)bounds.min.y, (float)bounds.max.x, (float)bounds.max.y},
           sizeof(float[4]));
}

// ---- Materials

static const sb_material *variant_of(const gatherer *g, const sb_material *material) {
    SB_EACH (const sb_variant, variant, material->variants)
        if (g->source->variant && sb_str_is_nocase(sb_str_of(variant->name), g->source->variant))
            return sb_model_material(g->model, variant->material);
    return material;
}

static material_use use_of(gatherer *g, uint32_t index) {
    uint32_t *known = sb_map_slot(&g->materials, SB_KEY(index));
    if (*known != SB_NONE)
        return g->uses.at[*known];
    const queue_source *from = g->source;
    material_use use = {.material = variant_of(g, sb_model_material(g->model, index)), .state = SB_NONE};
    use.alpha = sb_model_alpha(g->model, use.material, from->images->alphas);
    material_state state;
    if (material_state_of(from->materials, use.material, from->darkness, from->plain, &state)) {
        uint32_t *equal = sb_map_slot(&g->states, SB_KEY(state));
        use.state = *equal = *equal == SB_NONE ? SB_PUSH(g->arena, &g->queue.states, state) : *equal;
    }
    *known = SB_PUSH(g->arena, &g->uses, use);
    return use;
}

static coverage coverage_of(const material_use *use, const sb_pose *pose, sb_primitive kind) {
    const sb_material *material = use->material;
    if (use->alpha == SB_ALPHA_ADD)
        return ADDED;
    if (kind == SB_POINTS || pose->color[3] < 1 || material->glow_half_distance_m > 0 || material->transmission > 0)
        return TRANSLUCENT;
    if (use->alpha == SB_ALPHA_BLEND)
        return material->color[3] < 1 ? TRANSLUCENT : TRANSLUCENT_TEXELS;
    return use->alpha == SB_ALPHA_MASK ? CUT_OUT : OPAQUE;
}

// ---- Items

// Faces are sorted by the distance of their planes, as in OpenBVE: that is exact for layers on a pane or a dial,
// whatever their sizes. The mesh's own distance gives a lower bound, or a far face seen edge-on would sort as a near
// one. An orthographic view has no eye to measure from, and goes by the depth of a face's middle.
static void add_faces(gatherer *g, const placed_mesh *placed, item whole, double floor_m) {
    bool one_sided = !whole.material->double_sided && !g->source->both_sides;
    double front = placed->pose.reversed ? -1 : 1;
    SB_EACH (const face, plane, *mesh_faces(placed->prepared, whole.part)) {
        sb_affine box = box_in_view(&placed->to_view, &plane->box);
        sb_vec3 corner = sb_affine_point(&placed->to_view, sb_vec3_load(plane->corner));
        sb_vec3 normal = sb_affine_normal(&placed->to_view, sb_vec3_load(plane->normal));
        double facing = g->view->orthographic ? normal.z : -sb_dot(corner, normal);
        double winding = sb_affine_determinant(&placed->to_view) < 0 ? -front : front;
        if ((one_sided && plane->flat && facing * winding < -0.02 * sb_length(corner)) || !is_in_view(g->view, &box))
            continue;
        double distance_m = g->view->orthographic ? -box.origin.z : fabs(facing);
        distance_m = round(sb_clamp(distance_m, 0, 1e9) * 1e4) / 1e4; // keeps coplanar layers at one distance
        item piece = whole;
        piece.first_index = plane->first_index;
        piece.index_count = plane->index_count;
        piece.order[0] = (float)-SB_MAX(distance_m, floor_m);
        piece.order[1] = (float)-distance_m;
        find_area(g->view, &box, piece.area);
        SB_PUSH(g->arena, &g->queue.lists[LIST_BLENDED], piece);
    }
}

// Points and lines are wider in the picture than their boxes.
static void add_points_or_lines(gatherer *g, item whole, const sb_affine *mesh_box) {
    whole.order[0] = (float)-sb_length(mesh_box->origin);
    memcpy(whole.area, (float[4]){-INFINITY, -INFINITY, INFINITY, INFINITY}, sizeof whole.area);
    SB_PUSH(g->arena, &g->queue.lists[LIST_BLENDED], whole);
}

static void add_part(gatherer *g, const sb_draw *draw, const sb_affine *mesh_box, uint32_t number) {
    const placed_mesh *placed = &SB_LAST(g->queue.placed);
    const sb_part *part = &placed->prepared->mesh.parts.at[number];
    sb_affine box = box_in_view(&placed->to_view, &placed->prepared->parts[number].box);
    if (!part->index_count || !is_in_view(g->view, &box))
        return;
    material_use use = use_of(g, sb_draw_material(g->model, draw, part));
    if (use.state == SB_NONE)
        return;
    item whole = {.placed = g->queue.placed.count - 1,
                  .part = number,
                  .first_index = part->first_index,
                  .index_count = part->index_count,
                  .material = use.material,
                  .state = use.state,
                  .covers = coverage_of(&use, draw->pose, part->primitive)};
    if (part->primitive == SB_TRIANGLES)
        g->queue.triangles += part->index_count / 3;
    if (whole.covers >= TRANSLUCENT_TEXELS && part->primitive == SB_TRIANGLES)
        add_faces(g, placed, whole, nearest_depth(mesh_box) / 2);
    else if (whole.covers >= TRANSLUCENT_TEXELS)
        add_points_or_lines(g, whole, mesh_box);
    if (whole.covers <= TRANSLUCENT_TEXELS) {
        whole.covers = SB_MIN(whole.covers, OPAQUE_TEXELS);
        whole.order[0] = -(float)placed->prepared->parts[number].first_of_material;
        SB_PUSH(g->arena, &g->queue.lists[whole.covers == OPAQUE ? LIST_OPAQUE : LIST_KEYED], whole);
    }
}

static int by_order(const void *first, const void *second) {
    const item *a = first, *b = second;
    for (int i = 0; i < 2; i++)
        if (a->order[i] != b->order[i])
            return a->order[i] < b->order[i] ? -1 : 1;
    if (a->placed != b->placed)
        return a->placed < b->placed ? -1 : 1;
    return (a->first_index > b->first_index) - (a->first_index < b->first_index);
}

static void sort_from(items *list, uint32_t first) {
    if (list->count > first + 1)
        qsort(list->at + first, list->count - first, sizeof *list->at, by_order);
}

static bool same_place(const sb_affine *a, const sb_affine *b) {
    const sb_vec3 gaps[] = {sb_sub(a->origin, b->origin), sb_sub(a->x, b->x), sb_sub(a->y, b->y), sb_sub(a->z, b->z)};
    for (size_t i = 0; i < SB_COUNT(gaps); i++)
        if (sb_dot(gaps[i], gaps[i]) > 0)
            return false;
    return true;
}

static void add_mesh(gatherer *g, const sb_draw *draw) {
    queue *q = &g->queue;
    const sb_affine *world = &draw->pose->world;
    sb_affine to_view = {view_vector(g->view, world->x), view_vector(g->view, world->y), view_vector(g->view, world->z),
                         view_vector(g->view, sb_sub(world->origin, g->view->eye))};
    prepared_mesh *prepared = meshes_get(g->source->meshes, g->arena, sb_world_instance(g->source->world), draw);
    sb_affine box = box_in_view(&to_view, &prepared->box);
    if (draw->pose->color[3] <= 0 || !is_in_view(g->view, &box)) {
        q->culled++;
        return;
    }
    q->near_m = SB_MIN(q->near_m, nearest_depth(&box));
    q->far_m = SB_MAX(q->far_m, reach(&box, (sb_vec3){0, 0, -1}));
    prepared->uses = prepared->pass == g->source->pass ? prepared->uses + 1 : 1;
    prepared->pass = g->source->pass;
    bool stays = q->placed.count && same_place(&SB_LAST(q->placed).to_view, &to_view);
    uint32_t space = stays ? SB_LAST(q->placed).space : q->placed.count, first_opaque = q->lists[LIST_OPAQUE].count;
    SB_PUSH(g->arena, &q->placed, (placed_mesh){prepared, to_view, *draw->pose, draw->node, space});
    for (uint32_t i = 0; i < prepared->mesh.parts.count; i++)
        add_part(g, draw, &box, i);
    sort_from(&q->lists[LIST_OPAQUE], first_opaque);
}

queue queue_gather(sb_arena *arena, const queue_source *source, const view *seen) {
    gatherer g = {.arena = arena,
                  .source = source,
                  .model = sb_world_model(source->world),
                  .view = seen,
                  .states.arena = arena,
                  .materials.arena = arena,
                  .queue.near_m = 1e6};
    sb_world_look(source->world, source->frustum);
    for (sb_draw draw = {0}; sb_world_next_draw(source->world, &draw);)
        add_mesh(&g, &draw);
    sort_from(&g.queue.lists[LIST_BLENDED], 0);
    // The further off the near plane is, the finer the depth buffer.
    g.queue.near_m = SB_MAX(g.queue.near_m * 0.9, seen->nearest_m);
    g.queue.far_m = SB_MAX(g.queue.far_m, g.queue.near_m) * 1.1;
    return g.queue;
}
