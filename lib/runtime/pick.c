// Where an instance's visible meshes are: the box round them, and the face that a ray meets.
#include "runtime/expanded.h"

static bool is_within(const sb_model *model, uint32_t node, uint32_t root) {
    while (node != SB_NONE && node > root)
        node = sb_model_parent(model, node);
    return node == root;
}

sb_box sb_instance_bounds(sb_instance *instance, uint32_t node) {
    const sb_model *model = sb_instance_model(instance);
    sb_box bounds = SB_BOX_EMPTY;
    for (sb_draw draw = {0}; sb_instance_next_draw(instance, &draw);) {
        if (node != SB_NONE && !is_within(model, draw.node, node))
            continue;
        sb_box own = sb_mesh_box(sb_model_mesh(model, draw.mesh));
        sb_box_add_box(&bounds, &own, &draw.pose->world);
    }
    return bounds;
}

// A ray in a mesh's space. Its direction is a metre long in the model's, so distances along it are still in metres.
typedef struct ray {
    sb_vec3 origin, direction;
    double least_m;
    double facing; // 1 where the faces that are counter-clockwise in this space are drawn, -1 the others, and 0 all
} ray;

// The Möller-Trumbore test. Shortens the hit, and sets its coordinates, if the triangle is nearer.
static bool meet_triangle(const ray *r, const sb_mesh *mesh, uint32_t first_index, sb_hit *hit) {
    const uint32_t *corners = mesh->indices.at + first_index;
    const sb_vertex *a = &mesh->vertices.at[corners[0]], *b = &mesh->vertices.at[corners[1]],
                    *c = &mesh->vertices.at[corners[2]];
    sb_vec3 start = sb_vec3_load(a->position), from_start = sb_sub(r->origin, start);
    sb_vec3 to_b = sb_sub(sb_vec3_load(b->position), start), to_c = sb_sub(sb_vec3_load(c->position), start);
    sb_vec3 p = sb_cross(r->direction, to_c), q = sb_cross(from_start, to_b);
    double area = sb_dot(to_b, p);
    if (area == 0 || area * r->facing < 0)
        return false;
    double u = sb_dot(from_start, p) / area, v = sb_dot(r->direction, q) / area, distance_m = sb_dot(to_c, q) / area;
    if (!(u >= 0 && v >= 0 && u + v <= 1 && distance_m > r->least_m && distance_m < hit->distance_m))
        return false;
    hit->distance_m = distance_m;
    hit->triangle = first_index;
    for (int i = 0; i < 2; i++)
        hit->uv[i] = (float)((1 - u - v) * a->uv[i] + u * b->uv[i] + v * c->uv[i]);
    return true;
}

static void meet_mesh(const sb_model *model, const sb_draw *draw, ray r, sb_hit *hit) {
    const sb_mesh *mesh = sb_model_mesh(model, draw->mesh);
    double front = (sb_affine_determinant(&draw->pose->world) < 0) == draw->pose->reversed ? 1 : -1;
    SB_EACH (const sb_part, part, mesh->parts) {
        uint32_t material = sb_draw_material(model, draw, part);
        r.facing = sb_model_material(model, material)->double_sided ? 0 : front;
        for (uint32_t i = 0; part->primitive == SB_TRIANGLES && i < part->index_count; i += 3) {
            if (!meet_triangle(&r, mesh, part->first_index + i, hit))
                continue;
            hit->node = draw->node;
            hit->mesh = draw->mesh;
            hit->material = material;
            hit->uv[0] += draw->pose->uv_offset[0];
            hit->uv[1] += draw->pose->uv_offset[1];
        }
    }
}

bool sb_instance_pick(sb_instance *instance, sb_vec3 origin, sb_vec3 direction, double least_m, sb_hit *hit) {
    *hit = (sb_hit){.node = SB_NONE, .distance_m = INFINITY};
    for (sb_draw draw = {0}; sb_instance_next_draw(instance, &draw);) {
        sb_affine to_mesh;
        if (sb_affine_invert(&draw.pose->world, &to_mesh))
            meet_mesh(sb_instance_model(instance), &draw,
                      (ray){sb_affine_point(&to_mesh, origin), sb_affine_vector(&to_mesh, direction), least_m}, hit);
    }
    return hit->node != SB_NONE;
}
