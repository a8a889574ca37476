#include "queue.h"

#include <stdlib.h>

typedef struct gatherer {
    sb_arena *arena;
    const sb_model *model;
    meshes *meshes;
    const textures *images;
    const view *view;
    uint32_t *first_use; // for each mesh, its first instance plus 1
    queue queue;
} gatherer;

// A mesh in view space.
typedef struct placed_mesh {
    const sb_draw *draw;
    sb_affine to_view;
    sb_affine box; // takes the cube from -1 to 1 to the mesh's bounds
    uint32_t instance;
} placed_mesh;

// ---- Culling

// The extent of the box along a direction.
static double reach(const sb_affine *box, sb_vec3 direction) {
    return sb_dot(box->origin, direction) + fabs(sb_dot(box->x, direction)) + fabs(sb_dot(box->y, direction)) +
           fabs(sb_dot(box->z, direction));
}

static bool is_in_view(const view *seen, const sb_affine *box) {
    const sb_vec3 inwards[] = {
        {1, 0, seen->left_edge},
        {-1, 0, -seen->right_edge},
        {0, 1, seen->bottom_edge},
        {0, -1, -seen->top_edge},
        {0, 0, -1},
    };
    for (size_t i = 0; i < SB_COUNT(inwards); i++)
        if (!(reach(box, inwards[i]) >= 0))
            return false;
    return true;
}

static placed_mesh place(const gatherer *g, const sb_draw *draw) {
    const sb_affine *world = &draw->pose->world;
    const gpu_mesh *mesh = &g->meshes->at[draw->mesh];
    sb_affine m = {view_vector(g->view, world->x), view_vector(g->view, world->y), view_vector(g->view, world->z),
                   view_vector(g->view, sb_sub(world->origin, g->view->eye))};
    sb_affine box = {sb_scale(m.x, mesh->half_size.x), sb_scale(m.y, mesh->half_size.y),
                     sb_scale(m.z, mesh->half_size.z), sb_affine_point(&m, mesh->centre)};
    return (placed_mesh){.draw = draw, .to_view = m, .box = box};
}

static gpu_instance instance_of(const placed_mesh *placed) {
    const sb_pose *pose = placed->draw->pose;
    gpu_instance out = {.emission = pose->emission, .node = (float)placed->draw->node};
    const sb_vec3 columns[] = {placed->to_view.x, placed->to_view.y, placed->to_view.z, placed->to_view.origin};
    for (int i = 0; i < 4; i++) {
        out.rows[0][i] = (float)columns[i].x;
        out.rows[1][i] = (float)columns[i].y;
        out.rows[2][i] = (float)columns[i].z;
    }
    memcpy(out.color, pose->color, sizeof out.color);
    memcpy(out.uv_offset, pose->uv_offset, sizeof out.uv_offset);
    return out;
}

// ---- Ordering

static coverage coverage_of(const gatherer *g, const sb_material *material, const sb_pose *pose, sb_primitive kind) {
    sb_alpha_mode mode = sb_model_alpha(g->model, material, g->images->alphas);
    if (mode == SB_ALPHA_ADD)
        return ADDED;
    if (kind == SB_POINTS || pose->color[3] < 1 || material->glow_half_distance_m > 0 || material->transmission > 0)
        return TRANSLUCENT;
    if (mode == SB_ALPHA_BLEND)
        return material->color[3] < 1 ? TRANSLUCENT : TRANSLUCENT_TEXELS;
    return mode == SB_ALPHA_MASK ? CUT_OUT : OPAQUE;
}

// Faces are sorted by the distance of their planes, as in OpenBVE: that is exact for layers on a pane or a dial,
// whatever their sizes. The mesh's own distance gives a lower bound, or a far face seen edge-on would sort as a near
// one.
static void add_blended(gatherer *g, const placed_mesh *placed, uint32_t part, item whole) {
    if (whole.primitive != SB_TRIANGLES) {
        whole.order[0] = -sb_length(placed->box.origin);
        SB_PUSH(g->arena, &g->queue.blended, whole);
        return;
    }
    double floor_m = -reach(&placed->box, (sb_vec3){0, 0, 1}) / 2;
    SB_EACH (const face, plane, *meshes_faces(g->meshes, placed->draw->mesh, part)) {
        sb_vec3 corner = sb_affine_point(&placed->to_view, sb_vec3_load(plane->corner));
        double distance_m = fabs(sb_dot(corner, sb_affine_normal(&placed->to_view, sb_vec3_load(plane->normal))));
        distance_m = round(sb_clamp(distance_m, 0, 1e9) * 1e4) / 1e4; // keeps coplanar layers at one distance
        item piece = whole;
        piece.first_index = g->meshes->at[placed->draw->mesh].first_index + plane->first_index;
        piece.index_count = plane->index_count;
        piece.order[0] = -SB_MAX(distance_m, floor_m);
        piece.order[1] = -distance_m;
        SB_PUSH(g->arena, &g->queue.blended, piece);
    }
}

static void add_part(gatherer *g, const placed_mesh *placed, const sb_part *part, uint32_t number) {
    const sb_draw *draw = placed->draw;
    item whole = {
        .first_index = g->meshes->at[draw->mesh].first_index + part->first_index,
        .index_count = part->index_count,
        .material = sb_draw_material(g->model, draw, part),
        .instance = placed->instance,
        .primitive = part->primitive,
        .reversed = draw->pose->reversed,
    };
    whole.covers = coverage_of(g, sb_model_material(g->model, whole.material), draw->pose, part->primitive);
    if (part->primitive == SB_TRIANGLES)
        g->queue.triangles += part->index_count / 3;
    if (whole.covers >= TRANSLUCENT_TEXELS)
        add_blended(g, placed, number, whole);
    if (whole.covers <= TRANSLUCENT_TEXELS) {
        whole.covers = SB_MIN(whole.covers, OPAQUE_TEXELS);
        whole.order[0] = g->first_use[draw->mesh];
        whole.order[1] = number * 0x1p26 + whole.material * 2.0 + whole.reversed;
        SB_PUSH(g->arena, &g->queue.solid, whole);
    }
}

static int by_order(const void *first, const void *second) {
    const item *a = first, *b = second;
    for (int i = 0; i < 2; i++)
        if (a->order[i] != b->order[i])
            return a->order[i] < b->order[i] ? -1 : 1;
    if (a->instance != b->instance)
        return a->instance < b->instance ? -1 : 1;
    return (a->first_index > b->first_index) - (a->first_index < b->first_index);
}

static void sort(items *list) {
    if (list->count)
        qsort(list->at, list->count, sizeof *list->at, by_order);
}

queue queue_gather(sb_arena *arena, sb_instance *instance, meshes *all, const textures *images, const view *seen) {
    gatherer g = {.arena = arena,
                  .model = sb_instance_model(instance),
                  .meshes = all,
                  .images = images,
                  .view = seen,
                  .first_use = SB_NEW(arena, uint32_t, all->list.count)};
    double nearest_m = 1e6;
    for (sb_draw draw = {0}; sb_instance_next_draw(instance, &draw);) {
        meshes_deform(all, instance, &draw);
        placed_mesh placed = place(&g, &draw);
        if (draw.pose->color[3] <= 0 || !is_in_view(seen, &placed.box)) {
            g.queue.culled++;
            continue;
        }
        nearest_m = SB_MIN(nearest_m, -reach(&placed.box, (sb_vec3){0, 0, 1}));
        placed.instance = SB_PUSH(arena, &g.queue.instances, instance_of(&placed));
        if (!g.first_use[draw.mesh])
            g.first_use[draw.mesh] = placed.instance + 1;
        const sb_mesh *mesh = &all->list.at[draw.mesh];
        for (uint32_t i = 0; i < mesh->parts.count; i++)
            add_part(&g, &placed, &mesh->parts.at[i], i);
    }
    sort(&g.queue.solid);
    sort(&g.queue.blended);
    // The further off the near plane is, the finer the depth buffer.
    g.queue.near_m = SB_MAX(nearest_m * 0.9, seen->nearest_m);
    return g.queue;
}
