#include "formats/openbve/route/variants.h"

#include "builder/vertices.h"
#include "formats/openbve/common/polygons.h"

#define GLOW_HALF_DISTANCE_M 200.0F
#define GLOW_EXPONENT 4U
#define LEAST_EXTENT_M 0.001

bool sb_route_is_static(const sb_route *route, uint32_t asset) {
    const sb_asset *a = &route->importer->scene->assets.at[asset];
    return !a->signals.count && !a->drivers.count && !a->placements.count && !a->emitters.count && !a->machines.count;
}

static sb_box measure(const sb_route *route, const sb_asset *asset) {
    sb_affine *world = sb_alloc_raw(route->arena, asset->nodes.count, sizeof *world);
    sb_box box = SB_BOX_EMPTY;
    for (uint32_t i = 0; i < asset->nodes.count; i++) {
        const sb_node *node = &asset->nodes.at[i];
        sb_box own = node->mesh == SB_NONE ? SB_BOX_EMPTY : sb_mesh_box(&route->importer->scene->meshes.at[node->mesh]);
        world[i] = node->parent == SB_NONE ? node->rest : sb_affine_mul(&world[node->parent], &node->rest);
        sb_box_add_box(&box, &own, &world[i]);
    }
    SB_EACH (const sb_placement, placement, asset->placements)
        sb_box_add_box(&box, &route->bounds.at[placement->asset], &world[placement->node]);
    return box;
}

// An asset places only earlier ones.
sb_box sb_route_bounds(sb_route *route, uint32_t asset) {
    while (route->bounds.count <= asset) {
        sb_box box = measure(route, &route->importer->scene->assets.at[route->bounds.count]);
        SB_PUSH(route->arena, &route->bounds, box);
    }
    return route->bounds.at[asset];
}

// ---- Textures

static uint32_t overridden_mesh(sb_importer *importer, uint32_t index, const sb_route_override *override) {
    sb_scene *scene = importer->scene;
    sb_mesh mesh = sb_mesh_borrow(scene->arena, &scene->meshes.at[index]);
    for (uint32_t i = 0; i < mesh.parts.count; i++) {
        sb_material material = scene->materials.at[mesh.parts.at[i].material];
        material.image = override->images[SB_MIN(i, override->image_count - 1)];
        material.night_image = SB_NONE;
        material.crossfade = false;
        if (override->glows) {
            material.alpha_mode = SB_ALPHA_ADD;
            material.glow_half_distance_m = GLOW_HALF_DISTANCE_M;
            material.glow_exponent = GLOW_EXPONENT;
        }
        mesh.parts.at[i].material = sb_bve_add_material(importer, material);
    }
    return SB_PUSH(scene->arena, &scene->meshes, mesh);
}

void sb_route_copy_object(const sb_route *route, sb_builder *builder, uint32_t parent, uint32_t asset,
                          const sb_route_override *override) {
    uint32_t first = builder->asset.nodes.count;
    SB_EACH (const sb_node, from, builder->scene->assets.at[asset].nodes) {
        sb_node copy = *from;
        copy.parent = from->parent == SB_NONE ? parent : first + from->parent;
        copy.metadata.capacity = 0;
        if (override && copy.mesh != SB_NONE)
            copy.mesh = overridden_mesh(route->importer, copy.mesh, override);
        SB_PUSH(builder->arena, &builder->asset.nodes, copy);
    }
}

// ---- Stretching

// Across the track, at the near and the far end. The edge stays where it is, and the back moves to the other rail.
typedef struct outline {
    double edge_x[2], back_x[2], edge_z[2];
} outline;

// The leftmost and the rightmost of the points that lie furthest along `z_sign`; of equals, the first.
static void find_end(const sb_vec3 points[4], double z_sign, size_t *left, size_t *right) {
    *left = *right = 0;
    for (size_t i = 1; i < 4; i++) {
        if (points[i].z * z_sign > points[*left].z * z_sign) {
            *left = *right = i;
        } else if (points[i].z == points[*left].z) {
            *left = points[i].x < points[*left].x ? i : *left;
            *right = points[i].x > points[*right].x ? i : *right;
        }
    }
}

// Returns false unless the points are the four corners of something.
static bool outline_of(const sb_vec3 points[4], bool edge_is_right, outline *o) {
    size_t left[2], right[2];
    for (size_t end = 0; end < 2; end++) {
        find_end(points, end ? 1 : -1, &left[end], &right[end]);
        sb_vec3 edge = points[edge_is_right ? right[end] : left[end]];
        o->edge_x[end] = edge.x;
        o->edge_z[end] = edge.z;
        o->back_x[end] = points[edge_is_right ? left[end] : right[end]].x;
    }
    return (1U << left[0] | 1U << right[0] | 1U << left[1] | 1U << right[1]) == 0xF;
}

static double mix(const double ends[2], double share) {
    return ends[0] + (ends[1] - ends[0]) * share;
}

static double stretched_x(const outline *o, const double gaps_m[2], sb_vec3 point) {
    double length_m = o->edge_z[1] - o->edge_z[0];
    double share = length_m > LEAST_EXTENT_M ? (point.z - o->edge_z[0]) / length_m : 0;
    double edge = mix(o->edge_x, share), back = mix(o->back_x, share), new_back = mix(gaps_m, share) - edge;
    double x =
        fabs(back - edge) > LEAST_EXTENT_M ? edge + (point.x - edge) * (new_back - edge) / (back - edge) : point.x;
    return sb_clamp(x, -FLT_MAX, FLT_MAX);
}

static uint32_t stretched_mesh(sb_scene *scene, uint32_t index, const outline *o, const double gaps_m[2]) {
    sb_mesh mesh = sb_mesh_borrow(scene->arena, &scene->meshes.at[index]);
    SB_UNSHARE(scene->arena, &mesh.vertices);
    SB_EACH (sb_vertex, vertex, mesh.vertices)
        vertex->position[0] = (float)(0 - stretched_x(o, gaps_m, sb_bve_flip(sb_vec3_load(vertex->position))));
    return SB_PUSH(scene->arena, &scene->meshes, mesh);
}

static uint32_t add_stretched(sb_route *route, uint32_t asset, const double gaps_m[2]) {
    sb_scene *scene = route->importer->scene;
    const sb_vec3 *points = sb_bve_first_points(route->importer, asset);
    uint32_t mesh = points ? scene->assets.at[asset].nodes.at[0].mesh : SB_NONE;
    outline o;
    if (mesh == SB_NONE || !outline_of(points, gaps_m[0] < 0, &o))
        return asset;
    route->stretched_triangles += sb_mesh_triangles(&scene->meshes.at[mesh]);
    if (route->stretched_triangles > SB_LIMIT_STRETCHED_TRIANGLES) {
        SB_REPORT_LIMIT(route->diags, sb_in_file(route->path), SB_LIMIT_STRETCHED_TRIANGLES,
                        "triangles in stretched platforms and cracks");
        return SB_NONE;
    }
    sb_builder builder = sb_builder_begin(scene, scene->assets.at[asset].name);
    sb_route_copy_object(route, &builder, SB_NONE, asset, NULL);
    builder.asset.nodes.at[0].mesh = stretched_mesh(scene, mesh, &o, gaps_m);
    return sb_builder_finish(&builder);
}

uint32_t sb_route_stretched(sb_route *route, uint32_t asset, double near_gap_m, double far_gap_m) {
    const double key[] = {near_gap_m, far_gap_m, asset};
    uint32_t *copy = sb_map_slot(&route->stretched, SB_KEY(key));
    return *copy != SB_NONE ? *copy : (*copy = add_stretched(route, asset, key));
}
